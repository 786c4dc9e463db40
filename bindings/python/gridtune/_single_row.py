"""Predicts a table of one row without handing the table over, which would take most of the time.

It serves rows of plain numbers and known levels. Any other gets None, and goes the usual way, which
has the rules, warnings and messages for it.
"""

from __future__ import annotations

import ctypes
import math
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._calls import Handle
from ._columns import is_instance, level_name
from ._library import lib

_DOUBLE = np.dtype(np.float64)
_ONE_DOUBLE = ctypes.c_double * 1


class RowPredictor:
    def __init__(
        self, handle: Handle, details: dict[str, Any], array_names: list[str] | None, by_name: bool
    ):
        """`array_names` are the columns of an array, if they are not just the model's inputs."""
        self._handle = handle
        self._by_name = by_name
        self._names = [variable["name"] for variable in details["variables"]]
        self._codes = {
            place: {level: code for code, level in enumerate(variable["levels"])}
            for place, variable in enumerate(details["variables"])
            if "levels" in variable
        }
        self._probabilities = ctypes.c_double * len(details.get("classes", ()))
        self._pack = struct.Struct(f"{len(self._names)}d").pack
        self._is_plain = bool(self._names) and self._names == details["inputs"]
        takes_arrays = self._is_plain and not self._codes and array_names in (None, self._names)
        self._array_shape = (1, len(self._names)) if takes_arrays else None

    def value(self, table: Any) -> float | None:
        """The response, or the class's number."""
        value = _ONE_DOUBLE()
        return value[0] if self._predict(table, value, None) else None

    def probabilities(self, table: Any) -> NDArray[np.float64] | None:
        row = self._probabilities()
        if not self._predict(table, None, row):
            return None
        return np.ndarray((1, len(row)), _DOUBLE, row)

    def _predict(self, table: Any, value: Any, probabilities: Any) -> bool:
        if type(table) is not np.ndarray:
            row = self._from_frame(table) if self._is_plain else None
        elif table.shape == self._array_shape and table.dtype.kind in "fiu":
            row = (table if table.dtype is _DOUBLE else table.astype(_DOUBLE)).tobytes()
        else:
            return False
        if row is None:
            return False
        return not lib.predict_row(self._handle, len(self._names), row, value, probabilities, None)

    def _from_frame(self, frame: Any) -> bytes | None:
        columns, fields = _only_row(frame)
        if columns != self._names:
            named = dict(zip(columns, fields, strict=True))
            if not self._by_name or len(named) < len(columns):
                return None
            fields = [named.get(name, ...) for name in self._names]
        for place, codes in self._codes.items():
            fields[place] = _code_of(fields[place], codes)
        return self._pack(*fields) if set(map(type, fields)) <= {float, int} else None


def _code_of(field: Any, codes: dict[str, int]) -> float | None:
    if type(field) in (str, int, bool):
        return codes.get(level_name(field))
    return math.nan if field is None or (type(field) is float and math.isnan(field)) else None


def _only_row(frame: Any) -> tuple[list[Any], list[Any]]:
    """The names and fields of a data frame of one row. Anything else has none."""
    if is_instance(frame, "pandas", "DataFrame") and len(frame) == 1:
        row = frame.to_numpy()[0]
        if row.dtype.kind in "fiuO":
            return np.asarray(frame.columns).tolist(), row.tolist()
    elif is_instance(frame, "polars", "DataFrame") and len(frame) == 1:
        return frame.columns, [math.nan if field is None else field for field in frame.row(0)]
    return [], []
