"""Hands a table to the library: a data frame, an array, a sparse matrix or a file."""

from __future__ import annotations

import ctypes
import functools
import importlib
import itertools
import os
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import address, first_column, readable
from ._calls import Handle, call, encode_all
from ._columns import add_column, as_array, is_instance
from ._errors import InputError
from ._library import lib

# Below this many rows, one copy of several columns of numbers costs less than a call for each.
_FEW_ROWS = 2000
_SEVERAL_COLUMNS = 4

# A model that predicts row by row passes the same names again and again.
_encode_names = functools.lru_cache(maxsize=8)(encode_all)

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Data(Handle):
    """A gridtune_data: the library's own copy of a table."""

    def __init__(self, n_rows: int | None = None, names: Sequence[str] = ()):
        super().__init__(lib.data_free, None if n_rows is None else lib.data_new(n_rows))
        self.names = list(names)
        """The table's columns, where Python knows them."""

    @property
    def n_rows(self) -> int:
        return int(lib.data_n_rows(self))

    def add(self, name: str, column: Any) -> str:
        """Adds a column under a name that no other has, and returns that name."""
        taken = {other.strip() for other in self.names}
        while name.strip() in taken:
            name += "_"
        add_column(self, name, as_column(column))
        self.names.append(name)
        return name


def as_column(values: Any) -> Any:
    """Takes a table or a matrix of one column for that column."""
    if len(getattr(values, "shape", ())) != 2 or values.shape[1] != 1:
        return values
    if is_instance(values, "pandas", "DataFrame"):
        return values.iloc[:, 0]
    if is_instance(values, "pyarrow", "Table"):
        return values.column(0)
    return np.asarray(values)[:, 0] if isinstance(values, np.matrix) else values[:, 0]


def collected(table: Any) -> Any:
    """A table whose columns can be looked at more than once, in place of a query or a stream."""
    if is_instance(table, "polars", "LazyFrame"):
        return table.collect()
    return table.read_all() if is_instance(table, "pyarrow", "RecordBatchReader") else table


def is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)


def is_sparse(table: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(table))


def column_names(table: Any) -> list[str] | None:
    """The names that a table gives its columns; None for an array or a file."""
    if is_instance(table, "pandas", "DataFrame"):
        return list(map(str, table.columns.tolist()))
    if isinstance(table, np.ndarray):
        return list(table.dtype.names) if table.dtype.names else None
    if is_sparse(table):
        return None
    if isinstance(table, Mapping):
        return list(map(str, table))
    names = getattr(table, "column_names", None) or getattr(table, "columns", None)
    return None if names is None else list(map(str, names))


def column_named(table: Any, name: str) -> Any:
    """A column as its table holds it, or None if it cannot be had."""
    names = column_names(table) or []
    if name not in names or not hasattr(table, "__getitem__"):
        return None
    if is_instance(table, "pandas", "DataFrame"):
        return table.iloc[:, names.index(name)]
    return table[list(table)[names.index(name)] if isinstance(table, Mapping) else name]


def to_data(
    table: Any,
    options: Handle | None = None,
    *,
    names: Sequence[str] | None = None,
    only: Collection[str] | None = None,
) -> Data:
    """Copies a table into the library.

    `options` say how a file is read. `names` are for an array, whose columns are otherwise V1, V2
    and so on. With `only`, other columns of a data frame may be left out.
    """
    if is_instance(table, "pandas", "DataFrame"):
        return _from_pandas(table, only)
    if is_instance(table, "pandas", "Series"):
        raise InputError(
            "the data must be a table, and not a Series; for one row pass frame.iloc[[i]], and for "
            "one column frame[[name]]"
        )
    if is_path(table):
        data = Data()
        call(lib.data_read, os.fsencode(table), options, data.out)
        return data
    if is_sparse(table):
        return _from_sparse(table)
    if hasattr(table, "__arrow_c_stream__") and len(getattr(table, "shape", (0, 0))) == 2:
        return _from_arrow(table)
    if isinstance(table, Mapping):
        return _from_columns(list(map(str, table)), list(table.values()))
    if isinstance(table, np.ndarray) and table.dtype.names:
        return _from_columns(table.dtype.names, [table[name] for name in table.dtype.names])
    if isinstance(table, list | tuple) and table and isinstance(table[0], Mapping):
        keys = dict.fromkeys(key for row in table for key in row)
        return to_data({key: [row.get(key) for row in table] for key in keys})
    return _from_matrix(as_array(table), names)


def _from_columns(names: Sequence[str], columns: Sequence[Any]) -> Data:
    for name, column in zip(names, columns, strict=True):
        if isinstance(column, str) or not hasattr(column, "__len__"):
            raise InputError(f'"{name}" must be a column of values; for one row, pass [row]')
    data = Data(len(columns[0]) if columns else 0, names)
    for name, column in zip(names, columns, strict=True):
        add_column(data, name, column)
    return data


def _from_matrix(matrix: NDArray[Any], names: Sequence[str] | None) -> Data:
    if matrix.ndim != 2:
        raise InputError(
            f"the data must be a table of rows and columns, but its shape is {matrix.shape}; "
            "use reshape(-1, 1) for one column, or reshape(1, -1) for one row"
        )
    n_rows, n_columns = matrix.shape
    if names is not None and len(names) != n_columns:
        raise InputError(f"the data has {n_columns} columns, but the model expects {len(names)}")
    if names is None:
        names = [f"V{j + 1}" for j in range(n_columns)]
    if matrix.dtype.kind not in "fiub":
        return _from_columns(names, list(matrix.T))
    data = Data(n_rows, names)
    _add_matrix(data, names, matrix)
    return data


def _add_matrix(data: Data, names: Sequence[str], matrix: NDArray[Any]) -> None:
    matrix, encoded = readable(matrix), _encode_names(tuple(names))
    first = first_column(matrix)
    call(lib.data_add_strided_matrix, data, len(names), encoded, first, matrix.strides[1])


def _from_pandas(frame: Any, only: Collection[str] | None) -> Data:
    names = list(map(str, frame.columns.tolist()))
    # If any is lacking, the library gets them all, since it also matches names spelt otherwise.
    if only is not None and len(only) < len(names) and (needed := set(only)).issubset(names):
        wanted = [j for j, name in enumerate(names) if name in needed]
        frame, names = frame.take(wanted, axis=1), [names[j] for j in wanted]
    data, start = Data(len(frame), names), 0
    for are_numbers, run in itertools.groupby(map(_is_plain_number, frame.dtypes.values)):
        end = start + len(list(run))
        if are_numbers and (matrix := _as_small_matrix(frame, start, end)) is not None:
            _add_matrix(data, names[start:end], matrix)
        else:
            for j in range(start, end):
                add_column(data, names[j], frame.iloc[:, j])
        start = end
    return data


def _as_small_matrix(frame: Any, start: int, end: int) -> NDArray[np.float64] | None:
    """Those columns; or None if a copy would be slow, or could round numbers such as long IDs."""
    is_whole = end - start == frame.shape[1]
    if len(frame) >= _FEW_ROWS or not (is_whole or end - start >= _SEVERAL_COLUMNS):
        return None
    numbers = frame if is_whole else frame.iloc[:, start:end]
    matrix: NDArray[np.float64] = numbers.to_numpy(np.float64)
    return None if (np.abs(matrix) >= 2**53).any() else matrix


def _is_plain_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiu"


def _from_arrow(table: Any) -> Data:
    data = Data(names=column_names(table) or ())
    capsule = table.__arrow_c_stream__()
    call(lib.data_from_arrow, _capsule_pointer(capsule, b"arrow_array_stream"), data.out)
    return data


def to_sparse_data(table: Any, n_columns: int | None) -> Data:
    """Copies rows for a model that was fitted to a sparse matrix, perhaps of a known width."""
    if not is_sparse(table):
        table = importlib.import_module("scipy.sparse").csr_array(np.asarray(table, np.float64))
    if n_columns not in (None, table.shape[-1]):
        raise InputError(
            f"the data has {table.shape[-1]} columns, but the model expects {n_columns}"
        )
    return _from_sparse(table)


def _from_sparse(matrix: Any) -> Data:
    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise InputError("a sparse matrix must have rows and columns of real numbers")
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    starts = np.ascontiguousarray(rows.indptr, np.uintp)
    columns = np.ascontiguousarray(rows.indices, np.int32)
    entries = np.ascontiguousarray(rows.data, np.float64)
    data = Data(rows.shape[0])
    parts = (address(starts), address(columns), address(entries))
    call(lib.data_add_sparse, data, rows.shape[1], *parts)
    return data
