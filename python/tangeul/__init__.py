"""A model generates, a gate judges, a ratchet records.

A `Referee` judges replies against a gate, and records nothing. A `Session` works a quest, with its turn and its Log.
"""

from _tangeul.native import VERSION as __version__
from _tangeul.native import Referee, Verdict

from ._errors import (
    BusyError,
    Diagnostic,
    DiskFullError,
    DocumentError,
    DocumentsEditedError,
    Error,
    HostError,
    InputError,
    IoError,
    LimitError,
    LockedError,
    LogDamagedError,
    LogUnavailableError,
    ModelError,
    NotFoundError,
    PermissionDeniedError,
    UnsupportedError,
    UsageError,
    WouldOverwriteError,
)
from ._functions import Prompt
from ._records import Fact, Next, Result, Scanned, Submitted, Summary
from ._session import Session

__all__ = [
    "BusyError",
    "Diagnostic",
    "DiskFullError",
    "DocumentError",
    "DocumentsEditedError",
    "Error",
    "Fact",
    "HostError",
    "InputError",
    "IoError",
    "LimitError",
    "LockedError",
    "LogDamagedError",
    "LogUnavailableError",
    "ModelError",
    "Next",
    "NotFoundError",
    "PermissionDeniedError",
    "Prompt",
    "Referee",
    "Result",
    "Scanned",
    "Session",
    "Submitted",
    "Summary",
    "UnsupportedError",
    "UsageError",
    "Verdict",
    "WouldOverwriteError",
    "__version__",
]
