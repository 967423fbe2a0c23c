"""Calling the functions that stand in for models."""

import asyncio
import concurrent.futures
import contextvars
import inspect
import json
import os
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, NamedTuple

from _tangeul.native import Call

from ._values import Reply

# As many as for a hosted model.
ASYNC_JOBS = 8


class Prompt(str):
    """All that a model is to be shown: the quest's manual, a blank line, and the task with any feedback."""

    key: str
    """The item's key."""
    system: str
    """The manual alone, for a chat's system message. It may be empty."""
    user: str
    """The task and the feedback alone."""
    schema: dict[str, Any] | None
    """The JSON Schema of the reply, if the quest declares a shape."""
    workspace: Path | None
    """In a quest on a repository, the folder in which to make the change."""


ModelFunction = Callable[[Prompt], Reply | Awaitable[Reply]]


class Function(NamedTuple):
    """What the loop must know of a function. `name` is recorded with each attempt."""

    name: str
    default_jobs: int

    @classmethod
    def of(cls, function: ModelFunction) -> "Function":
        name = getattr(function, "__name__", type(function).__name__)
        return cls(f"python:{name}", ASYNC_JOBS if _is_async(function) else 1)


class FunctionCalls:
    """The calls of one run. The first exception stops the run, and is kept as its `failure`."""

    def __init__(self, function: ModelFunction | None, stronger: ModelFunction | None) -> None:
        self.jobs = 1
        self.failure: BaseException | None = None
        self._function = function
        self._stronger = stronger
        self._is_stopped = False
        self._awaited: set[concurrent.futures.Future[None]] = set()

    def make(self, call: Call) -> None:
        """Starts a call. A single job has the caller's thread, which a connection or a debugger may need."""
        function = self._stronger if call.is_stronger else self._function
        if function is None or self._is_stopped:
            call.fail()
        elif self.jobs == 1 or _is_async(function):
            self._call(function, call, catching=Exception)
        else:
            arguments = (self._call, function, call, BaseException)
            threading.Thread(target=contextvars.copy_context().run, args=arguments, daemon=True).start()

    def stop(self) -> None:
        """Makes no further call."""
        self._is_stopped = True

    def cancel(self) -> None:
        """Cancels the calls that are still being awaited."""
        self.stop()
        for future in self._awaited.copy():
            future.cancel()

    def _call(self, function: ModelFunction, call: Call, catching: type[BaseException]) -> None:
        try:
            reply = function(_prompt_of(call))
            if isinstance(reply, Awaitable):
                future = asyncio.run_coroutine_threadsafe(self._await(reply, call), _event_loop())
                self._awaited.add(future)
                future.add_done_callback(self._awaited.discard)
            else:
                call.reply(reply)
        except catching as error:
            self._fail(call, error)
        except BaseException:
            call.fail()
            raise

    async def _await(self, reply: Awaitable[Reply], call: Call) -> None:
        try:
            call.reply(await reply)
        except BaseException as error:  # noqa: BLE001 (`run` raises it)
            self._fail(call, error)

    def _fail(self, call: Call, error: BaseException) -> None:
        if not self._is_stopped:
            self.failure = error
        self.stop()
        call.fail()


def _is_async(function: ModelFunction) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def _prompt_of(call: Call) -> Prompt:
    system, user, schema = call.system, call.prompt, call.schema
    prompt = Prompt(f"{system}\n\n{user}" if system else user)
    prompt.key = call.key
    prompt.system = system
    prompt.user = user
    prompt.schema = json.loads(schema) if schema else None
    prompt.workspace = call.workspace
    return prompt


# By process id, as a fork has none of its parent's threads.
_EVENT_LOOPS: dict[int, asyncio.AbstractEventLoop] = {}


def _event_loop() -> asyncio.AbstractEventLoop:
    """The loop on which functions are awaited.

    It has a thread of its own, since the caller's may be inside a loop already, as in a notebook. It outlasts the
    run, since a client's connections belong to the loop on which they were opened.
    """
    process = os.getpid()
    if process not in _EVENT_LOOPS:
        loop = asyncio.new_event_loop()
        if _EVENT_LOOPS.setdefault(process, loop) is loop:
            threading.Thread(target=loop.run_forever, name="tangeul event loop", daemon=True).start()
        else:
            loop.close()
    return _EVENT_LOOPS[process]
