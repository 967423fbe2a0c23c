from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NoReturn, final

from tangeul._records import Fact, Outcome
from tangeul._values import Item, Reply

__all__ = ["VERSION", "Call", "OpenSession", "Referee", "Task", "Verdict", "restore_verdict", "run_command"]

VERSION: str

@final
class Verdict:
    """What a gate made of a reply. It is true only if that is PASS."""

    @property
    def verdict(self) -> Outcome | None:
        """PASS, REVIEW, FAIL, SKIPPED or BLOCKED. It is None if there was trouble."""

    @property
    def root_cause(self) -> str | None:
        """The rule that gave the verdict. A PASS has none."""

    @property
    def facts(self) -> list[Fact]:
        """Why each rule counted, with the root cause first."""

    @property
    def feedback(self) -> str:
        """The verdict and its facts, as a model is shown them."""

    @property
    def trouble(self) -> str | None:
        """Why there is no verdict: the item or a ground is at fault, and not the reply."""

    def to_dict(self) -> dict[str, Any]:
        """Every attribute by its name, as for JSON or a row of a table."""

    def __bool__(self) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Referee:
    """The gate at `path`, to judge replies with. It records nothing.

    It may be shared between threads, and used after a fork. A pickled one reads its path again.
    """

    def __new__(cls, path: str | PathLike[str]) -> Referee: ...
    @property
    def path(self) -> Path:
        """The gate's absolute path."""

    def judge(self, item: Item | None, reply: Reply, *, now: str | None = None) -> Verdict:
        """Judges a reply to an item. `now` is the time that the gate reads, in RFC 3339."""

    def judge_many(self, pairs: Iterable[tuple[Item | None, Reply]], *, now: str | None = None) -> list[Verdict]:
        """Judges each pair of an item and a reply, on every core, and gives the verdicts in order."""

@final
class OpenSession:
    def __new__(cls, quest: Path, log: str | None, out: Path | None, turn: Path | None, adopt: bool) -> OpenSession: ...
    @property
    def log_file(self) -> str | None: ...
    def scan_files(self, files: Sequence[str | PathLike[str]]) -> Task: ...
    def scan_rows(self, source: Iterable[Item]) -> Task: ...
    def next(self, key: str | None, claim: bool) -> Task: ...
    def submit(self, key: str, reply: Reply) -> Task: ...
    def run(self, options: dict[str, object]) -> Task: ...
    def status(self) -> Task: ...
    def results(self) -> Task: ...

@final
class Task:
    def next_event(
        self, seconds: float
    ) -> tuple[Literal["notice", "started", "call", "done", "failed"], Any] | None: ...
    def stop(self) -> None: ...
    def give_up(self) -> None: ...

@final
class Call:
    @property
    def key(self) -> str: ...
    @property
    def system(self) -> str: ...
    @property
    def prompt(self) -> str: ...
    @property
    def schema(self) -> str | None: ...
    @property
    def workspace(self) -> Path | None: ...
    @property
    def is_stronger(self) -> bool: ...
    def reply(self, reply: Reply) -> None: ...
    def fail(self) -> None: ...

def restore_verdict(json: str) -> Verdict: ...
def run_command(arguments: Sequence[str], launcher: Sequence[str]) -> NoReturn: ...
