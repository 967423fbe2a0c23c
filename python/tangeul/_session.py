"""A quest with its Log."""

import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

from _tangeul.native import OpenSession

from ._errors import BusyError
from ._functions import Function, FunctionCalls, ModelFunction
from ._records import Next, Result, Scanned, Submitted, Summary, read_json
from ._values import Item, Reply
from ._waiting import Waiter

StrPath = str | os.PathLike[str]


class Session:
    """The quest at `path`, with the Log that the `reins` command uses for it.

    `log`, `out`, `turn` and `adopt` are the command's `--session`, `--out`, `--turn` and `--adopt`.

    It may be shared between threads, whose calls take turns. After a fork or a pickle, each process reads the
    documents again, and has its own connection to the Log.
    """

    _opened: OpenSession | None

    def __init__(
        self,
        path: StrPath,
        *,
        log: StrPath | None = None,
        out: StrPath | None = None,
        turn: StrPath | None = None,
        adopt: bool = False,
    ) -> None:
        self.path = Path(path).absolute()
        self._log = (os.environ.get("REINS_SESSION") or None) if log is None else os.fspath(log)
        self._out = None if out is None else Path(out).absolute()
        self._turn = None if turn is None else Path(turn).absolute()
        self._adopt = adopt
        self._start_afresh()
        self._log = self._open().log_file or self._log

    def scan(self, source: Iterable[Item] | Iterable[StrPath] | StrPath | None = None) -> Scanned:
        """Adds the new items among some dicts, a DataFrame's rows or some files', or else the front matter's.

        An open item whose row has changed takes the new one. If any row is bad, none is added.
        """
        session = self._when_idle()
        entries = _entries_of(source)
        first = list(islice(entries, 1))
        if source is None or (first and isinstance(first[0], str | os.PathLike)):
            task = session.scan_files([*first, *entries])
        else:
            task = session.scan_rows(chain(first, entries))
        return Scanned(read_json(Waiter(task).result()))

    def next(self, key: str | int | None = None, *, claim: bool = False) -> Next | None:
        """The prompt for the item `key`, or for the first open item. There is none once all are concluded.

        `claim` keeps the item from other threads and processes until a reply is submitted.
        """
        task = self._when_idle().next(None if key is None else str(key), claim)
        found = read_json(Waiter(task).result())
        return None if found is None else Next(found)

    def submit(self, key: str | int, reply: Reply) -> Submitted:
        """Has the gate judge a reply to the item `key`, and records the attempt."""
        verdict, key, state, tries = Waiter(self._when_idle().submit(str(key), reply)).result()
        return Submitted(verdict.to_dict(), key=key, state=state, tries=tries)

    def run(
        self,
        model: str | ModelFunction | None = None,
        *,
        escalate_to: str | ModelFunction | None = None,
        jobs: int | None = None,
        max_items: int | None = None,
        max_tokens: int | None = None,
        max_cost: Decimal | float | None = None,
        rpm: int | None = None,
        timeout: float | None = None,
        patience: float | None = None,
        base_url: str | None = None,
        batch: bool = False,
    ) -> Summary:
        """Works on the open items until none is left, as `reins loop` does with the flags of these names.

        A model is a name such as `ollama:gemma4:e4b`, or a function from a `Prompt` to a reply, plain or async.
        An exception in the function stops the run and is raised here, and that item loses no try. Times are in
        seconds.
        """
        name, function = _name_or_function(model)
        stronger_name, stronger = _name_or_function(escalate_to)
        options: dict[str, object] = {
            "model": name,
            "function": None if function is None else Function.of(function),
            "escalate_to": stronger_name,
            "stronger_function": None if stronger is None else Function.of(stronger),
            "jobs": jobs,
            "max_items": max_items,
            "max_tokens": max_tokens,
            "max_cost": max_cost,
            "rpm": rpm,
            "timeout": timeout,
            "patience": patience,
            "base_url": base_url,
            "batch": batch,
        }
        calls = None if function is None and stronger is None else FunctionCalls(function, stronger)
        session = self._when_idle()
        with self._running:
            return Summary(read_json(Waiter(session.run(options), calls).result()))

    def results(self) -> list[Result]:
        """Each concluded item, in the order in which they were locked or last decided."""
        lines = Waiter(self._open().results()).result().split("\n")
        results = (Result(read_json(line)) for line in lines if line)
        # An item that is decided while they are being read comes twice.
        return list({result.key: result for result in results}.values())

    def status(self) -> dict[str, int]:
        """How many items are in each state, and their `TOTAL`."""
        return dict(read_json(Waiter(self._open().status()).result()))

    def close(self) -> None:
        """Lets go of the Log. A later call opens the quest again."""
        self._opened = None

    def __enter__(self) -> "Session":  # noqa: PYI034 (`Self` needs Python 3.11)
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Session({str(self.path)!r})"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_opened": None, "_running": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._opened = None
        self._running = threading.Lock()
        _SESSIONS.add(self)

    def _open(self) -> OpenSession:
        opened = self._opened or OpenSession(self.path, self._log, self._out, self._turn, self._adopt)
        self._opened = opened
        return opened

    def _when_idle(self) -> OpenSession:
        """Refuses to wait for a run, which may be waiting for the caller."""
        if self._running.locked():
            raise BusyError("this session is running", "Wait for `run` to return, or open another Session.")
        return self._open()


def _entries_of(source: Any) -> Iterator[Any]:
    """The rows or the paths that `scan` was given."""
    if source is None:
        return iter([])
    if isinstance(source, str | os.PathLike):
        return iter([source])
    if isinstance(source, Mapping):
        raise TypeError("scan takes a list of dicts, not one dict")
    if hasattr(source, "iterrows"):
        # `iterrows` alone would make floats of the ints that are beside floats.
        return (row for _, row in source.astype(object).iterrows())
    entries: Iterator[Any] = iter(source)
    return entries


def _name_or_function(model: str | ModelFunction | None) -> tuple[str | None, ModelFunction | None]:
    if model is None or isinstance(model, str):
        return model, None
    if not callable(model):
        raise TypeError(f"a model must be a name or a function, not {type(model).__name__}")
    return None, model


_SESSIONS: weakref.WeakSet[Session] = weakref.WeakSet()


def _close_sessions() -> None:
    """A connection must not cross a fork: SQLite in the child would count on locks that only the parent holds."""
    for session in list(_SESSIONS):
        session.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_sessions)
