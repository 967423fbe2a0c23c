"""Waiting for the library, in steps short enough for Ctrl-C to be noticed."""

import logging
import math
import threading
import time
from typing import Any

from _tangeul.native import Task

from ._functions import FunctionCalls

LOGGER = logging.getLogger("tangeul")

STEP_SECONDS = 0.05
# How long Ctrl-C waits for the replies that are on their way.
GRACE_SECONDS = 1.0


class Waiter:
    """Follows one task to its end, making the calls that it asks of `functions`."""

    def __init__(self, task: Task, functions: FunctionCalls | None = None) -> None:
        self._task = task
        self._functions = functions
        self._ending: tuple[str, Any] | None = None

    def result(self) -> Any:
        """What the task gives. An exception, such as that of Ctrl-C, stops the task before it is passed on."""
        try:
            self._follow(math.inf)
        except BaseException:
            self._wind_down()
            raise
        finally:
            if self._functions:
                self._task.give_up()
                self._functions.cancel()

        if self._functions and self._functions.failure is not None:
            raise self._functions.failure
        assert self._ending is not None
        kind, content = self._ending
        if kind == "failed":
            raise content
        return content

    def _wind_down(self) -> None:
        self._task.stop()
        if self._functions:
            self._functions.stop()
        self._follow(GRACE_SECONDS)
        if self._functions:
            self._task.give_up()
            self._follow(GRACE_SECONDS)
        if self._ending is None:
            LOGGER.warning("The calls in flight are still being recorded. Python waits for them before it exits.")
            threading.Thread(target=self._follow, args=(math.inf,), name="tangeul stopping", daemon=False).start()

    def _follow(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._ending is None and time.monotonic() < deadline:
            match self._task.next_event(STEP_SECONDS):
                case ("notice", line):
                    LOGGER.warning("%s", line)
                case ("started", jobs) if self._functions:
                    self._functions.jobs = jobs
                case ("call", call) if self._functions:
                    self._functions.make(call)
                case ("done" | "failed", _) as ending:
                    self._ending = ending
