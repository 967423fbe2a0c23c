"""What a session gives back: the objects that the commands print with `--json`."""

import json
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal

Outcome = Literal["PASS", "REVIEW", "FAIL", "SKIPPED", "BLOCKED"]
State = Literal["TODO", "PASS", "REVIEW", "DONE", "SKIPPED", "BLOCKED"]

_DECODER = json.JSONDecoder(parse_float=Decimal)


def read_json(text: str) -> Any:
    """Reads a number with a fraction as a `Decimal`, so that no digit is lost."""
    return _DECODER.decode(text)


class Record(dict[str, Any]):
    """A dict whose fields can also be read as attributes. A declared field that it lacks is None."""

    if not TYPE_CHECKING:  # A type checker is to know only the declared fields.

        def __getattr__(self, name: str) -> Any:
            if name in self or name in type(self).__annotations__:
                return self.get(name)
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")

        def __setattr__(self, name: str, value: Any) -> None:
            self[name] = value


class Fact(Record):
    """Why one rule counted. `where` is the path of the offending value."""

    rule: str
    where: str
    expected: str
    actual: str
    evidence: list[str]


class Scanned(Record):
    """What a scan did. Known rows are `skipped`; of those that have `changed`, the open ones are `corrected`."""

    added: int
    skipped: int
    changed: int
    changed_keys: list[str]
    corrected: int


class Next(Record):
    """What a model would be shown for an open item."""

    key: str
    tries: int
    system: str
    prompt: str
    workspace: str | None
    attachments: list[dict[str, Any]] | None


class Submitted(Record):
    """A reply's verdict, and where it left the item. Like a `Verdict`, it is true only for PASS."""

    verdict: Outcome | None
    root_cause: str | None
    facts: list[Fact]
    feedback: str
    trouble: str | None
    key: str
    state: State
    tries: int

    def __bool__(self) -> bool:
        return self.verdict == "PASS"


class Summary(Record):
    """How a run ended. `status` counts the Log's items by state, and the other figures are this run's."""

    stopped: str
    status: dict[str, int]
    attempts: int
    tokens: int
    tokens_estimated: bool
    cost: Decimal | int | None
    last_trouble: str | None
    rechecked: dict[str, Any] | None


class Result(Record):
    """An item's line of the results file, and its `answer`: a PASS that nobody rejected, or what people settled on."""

    key: str
    state: State
    tries: int
    verdict: Outcome | None
    root_cause: str | None
    reason: str
    collected_at: str | None
    log: list[dict[str, Any]]
    payload: dict[str, Any]
    gate: str | None
    submission: Any
    review: dict[str, Any] | None
    stale: bool | None
    answer: Any
