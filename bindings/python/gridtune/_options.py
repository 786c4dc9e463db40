"""Turns keyword arguments into the library's options."""

from __future__ import annotations

import ctypes
import datetime
import functools
import json
import numbers
import os
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from ._arrays import address
from ._calls import Handle, call, decode, encode, run_interruptibly
from ._errors import InputError
from ._library import SPELL_PYTHON, Metric, lib

T = TypeVar("T")


@functools.cache
def _joiners() -> dict[str, str]:
    """What separates the items of each option that takes a list; "" for the others."""
    joiners, index = {}, 0
    while option := lib.option_at(index):
        joiners[decode(option.contents.name).replace("-", "_")] = decode(option.contents.joiner)
        index += 1
    return joiners


def _costs_as_text(costs: Any) -> str:
    """A matrix with a row for each actual class: an array, or a data frame or dicts with labels."""
    if hasattr(costs, "index") and hasattr(costs, "columns"):
        costs = costs.to_dict("index")
    try:
        if not isinstance(costs, Mapping):
            return ";".join(",".join(map(repr, row)) for row in np.asarray(costs, float).tolist())
        if not any(isinstance(row, Mapping) for row in costs.values()):
            return ",".join(f"{kind}={float(cost)!r}" for kind, cost in costs.items())
        return json.dumps(
            {str(a): {str(p): float(c) for p, c in row.items()} for a, row in costs.items()}
        )
    except (TypeError, ValueError, AttributeError):
        raise InputError(
            f'costs= takes {{"fp": 100, "fn": 500}} or a matrix of numbers, not {costs!r:.60}'
        ) from None


def _as_text(name: str, value: Any) -> bytes:
    if name == "costs" and not isinstance(value, str | os.PathLike):
        return encode(_costs_as_text(value))
    if isinstance(value, bool | np.bool_):
        return b"true" if value else b"false"
    if isinstance(value, os.PathLike):
        return os.fsencode(value)
    if isinstance(value, datetime.timedelta | np.timedelta64):
        seconds = np.timedelta64(value) / np.timedelta64(1, "s")
        return _as_text(name, float(seconds)) + (b"s" if name == "gap" else b"")
    if isinstance(value, numbers.Real):
        is_whole = isinstance(value, numbers.Integral) or float(value).is_integer()
        return (f"{value:.0f}" if isinstance(value, float) and is_whole else str(value)).encode()
    if isinstance(value, str):
        return encode(value)
    if isinstance(value, Mapping):
        return b",".join(encode(f"{key}=") + _as_text(name, item) for key, item in value.items())
    if _joiners().get(name) and hasattr(value, "__iter__"):
        joiner = encode(_joiners()[name])
        items = [_as_text(name, item) for item in value]
        return joiner.join(b"`%s`" % item if joiner in item else item for item in items)
    if name not in _joiners():
        raise InputError(f'there is no option "{name}"; values to try go in params={{...}}')
    raise InputError(f"{name}= takes a number, a word or a boolean, not {value!r:.60}")


class Options(Handle):
    """A gridtune_options, with whatever must live as long as it does."""

    def __init__(self, **values: Any):
        super().__init__(lib.options_free, lib.options_new())
        self._kept: list[object] = []
        lib.options_set_spelling(self, SPELL_PYTHON)
        for name, value in values.items():
            self.set(name, value)

    def set(self, name: str, value: Any) -> None:
        """Sets an option by its keyword. None leaves it at its default."""
        if value is not None:
            call(lib.options_set, self, encode(name), _as_text(name, value))

    def keep(self, value: object) -> None:
        """Keeps something alive for as long as the options are."""
        self._kept.append(value)

    def attach(self, setter: Callable[..., None], value: object, *more: object) -> None:
        """Gives the options something that they borrow, such as a table, a grid or a callback."""
        self.keep(value)
        setter(self, value, *more)

    def add_split(self, train: Any, held_out: Any) -> None:
        """Adds a split, given as the numbers of its rows or as masks."""
        parts = [_row_numbers(train), _row_numbers(held_out)]
        first, second = ((address(rows), len(rows)) for rows in parts)
        call(lib.options_add_split, self, *first, *second)

    def add_score(self, name: str, higher_is_better: bool) -> None:
        """Names the next of the scores that an evaluator returns. The first one selects."""
        metric = Metric(name=encode(name), higher_is_better=higher_is_better)
        lib.options_add_metric(self, ctypes.byref(metric))

    def run(self, work: Callable[[], T], tick: Callable[[], None] | None = None) -> T:
        """Runs a long call that uses these options, so that Ctrl-C cancels it."""
        self._token = Handle(lib.cancel_token_free, lib.cancel_token_new())
        self.attach(lib.options_set_cancel_token, self._token)
        return run_interruptibly(work, self.cancel, tick)

    def cancel(self) -> None:
        """Ends the call that `run` is waiting for."""
        lib.cancel(self._token)


def _row_numbers(rows: Any) -> Any:
    array = np.asarray(rows)
    if array.dtype == bool:
        array = np.flatnonzero(array)
    if array.ndim != 1 or (array.size and (array.dtype.kind not in "iu" or array.min() < 0)):
        raise InputError("each split must be two lists of row numbers, which count from 0")
    return np.ascontiguousarray(array, np.uintp)
