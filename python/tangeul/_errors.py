"""An exception for each kind of error, under one base class."""

from collections.abc import Sequence
from typing import NamedTuple


class Diagnostic(NamedTuple):
    """One error in a document. `line` and `column` count from 1."""

    code: str
    file: str
    line: int
    column: int
    message: str
    help: str


class Error(Exception):
    """Something that stopped a call: its `cause`, and as `help` the next step. A FAIL is no error."""

    def __init__(self, cause: str, help: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(cause, help)
        self.cause = cause
        self.help = help
        self.diagnostics = list(diagnostics)

    def __init_subclass__(cls) -> None:
        # Tracebacks then show the name by which it is caught.
        if cls.__module__ == __name__:
            cls.__module__ = "tangeul"

    def __str__(self) -> str:
        return f"{self.cause}\n  help: {self.help}"


class UsageError(Error, ValueError):
    """An argument, an option or a variable is wrong or missing."""


class DocumentError(Error):
    """A document is of the wrong kind, or has errors, which are its `diagnostics`."""


class DocumentsEditedError(Error):
    """The documents are not the Log's current ones."""


class InputError(Error, ValueError):
    """An item, a reply or a file cannot be read as it is."""


class LimitError(Error):
    """Something is past a stated limit."""


class NotFoundError(Error, LookupError):
    """There is no such file, Log or item."""


class LockedError(Error):
    """The item's state does not allow this, usually because it is locked."""


class BusyError(Error):
    """Something else has the item, the Log or the session for now."""


class WouldOverwriteError(Error):
    """A file or a Log holds something that would be lost."""


class PermissionDeniedError(Error):
    """A file, a folder or a database may not be read or written."""


class DiskFullError(Error):
    """The disk is full."""


class IoError(Error):
    """Any other failure to read, write or start something."""


class LogUnavailableError(Error):
    """The Log's server cannot be reached or refuses, or its file was removed or replaced."""


class LogDamagedError(Error):
    """What is stored is not what reins wrote."""


class UnsupportedError(Error):
    """This release cannot do it, as when the Log's format is a newer one."""


class ModelError(Error):
    """The named model cannot be used until something is changed."""


class HostError(Error):
    """The gate calls a host function, and only the command can be given a host."""


def error_of_kind(
    kind: str, cause: str, help: str, diagnostics: Sequence[tuple[str, str, int, int, str, str]]
) -> Error:
    """The exception for an error of the library's. Each class above is named for its `ErrorKind`."""
    error_class: type[Error] = globals().get(f"{kind}Error", Error)
    return error_class(cause, help, [Diagnostic(*found) for found in diagnostics])
