"""What stands in for the Python values that JSON has no type for."""

import datetime
import enum
import math
import sys
import uuid
from collections.abc import Mapping
from decimal import Decimal
from pathlib import PurePath
from typing import Any

Item = Mapping[str, Any]
Reply = str | Mapping[str, Any]


def plain(value: Any) -> object:
    """A value of a simpler type that says the same, or `value` itself if there is none."""
    # Whoever has a value of theirs has imported them.
    pandas = sys.modules.get("pandas")
    numpy = sys.modules.get("numpy")

    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if pandas and isinstance(value, pandas.Series):
        # Two cells with one label are refused, as a dict would drop one.
        return value.to_dict() if value.index.is_unique else value
    if numpy and isinstance(value, numpy.ndarray):
        return list(value) if value.ndim else value[()]
    if numpy and isinstance(value, numpy.generic):
        return _plain_numpy_scalar(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, PurePath | uuid.UUID):
        return str(value)
    return value


def _plain_numpy_scalar(value: Any) -> object:
    match value.dtype.kind:
        case "b" | "i" | "u":
            return value.item()
        case "f":
            # As a Python float, `float32(0.1)` would be 0.10000000149011612.
            return math.nan if math.isnan(value) else Decimal(str(value))
        case "M":
            # In nanoseconds, `item` would give a count of them.
            is_fine = value.dtype.name.endswith(("[ns]", "[ps]", "[fs]", "[as]"))
            return (value.astype("datetime64[us]") if is_fine else value).item()
        case _:
            return value
