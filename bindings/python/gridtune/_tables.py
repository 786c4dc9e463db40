"""Tables that the package gives back."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np


def table_of(columns: dict[str, Any]) -> Any:
    """A pandas DataFrame or, where pandas is not installed, a NumPy record array."""
    try:
        pandas = importlib.import_module("pandas")
    except ImportError:
        arrays = [_as_field(column) for column in columns.values()]
        return np.rec.fromarrays(arrays, names=list(columns))
    return pandas.DataFrame(columns)


def number(value: float | None) -> float:
    """A number of a JSON report, where null stands for NaN."""
    return np.nan if value is None else float(value)


def _as_field(column: Any) -> Any:
    if isinstance(column, np.ndarray):
        return column
    is_plain = all(isinstance(value, int | float) for value in column)
    return np.array(column) if is_plain else np.fromiter(column, object, len(column))
