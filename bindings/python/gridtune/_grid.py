"""Hands the values to try to the library."""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._calls import Handle, encode
from ._errors import InputError
from ._library import lib

Params = Mapping[str, Any] | Sequence[Mapping[str, Any]] | str | None


def is_listing(values: object) -> bool:
    """Whether these are several values to try, as opposed to one value or value syntax."""
    if isinstance(values, np.ndarray):
        return values.ndim > 0
    is_estimator = hasattr(values, "get_params")
    return isinstance(values, Iterable) and not (
        isinstance(values, str | bytes | Mapping) or is_estimator
    )


def _listed(name: str, values: Any) -> list[Any]:
    if not is_listing(values):
        return [values]
    # A set's order changes from one process to the next.
    listed = sorted(values, key=repr) if isinstance(values, set | frozenset) else list(values)
    if not listed:
        raise InputError(f'the parameter "{name}" has no values to try')
    return listed


class Grid(Handle):
    """A gridtune_grid."""

    def __init__(self) -> None:
        super().__init__(lib.grid_free, lib.grid_new())
        self.names: set[str] = set()
        """The parameters that `add_params` has been given."""

    def add(self, name: str, value: Any) -> None:
        """Adds one value. Text is a word, and is not read as value syntax."""
        key = encode(name)
        if isinstance(value, bool | np.bool_):
            lib.grid_add_boolean(self, key, bool(value))
        elif isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
            lib.grid_add_integer(self, key, int(value))
        elif isinstance(value, numbers.Real):
            lib.grid_add_number(self, key, float(value))
        elif isinstance(value, Mapping):
            lib.grid_add_word(self, key, encode("/".join(f"{k}:{v}" for k, v in value.items())))
        elif isinstance(value, str) or value is None:
            lib.grid_add_word(self, key, encode("none" if value is None else value))
        elif isinstance(value, tuple):
            # As in hidden_layer_sizes, for which the library knows the name to use.
            lib.grid_add_word(self, key, encode(repr(value)))
        else:
            raise InputError(
                f'the parameter "{name}" cannot take a {type(value).__name__}; give numbers, words '
                'or booleans, or a range as text, such as "1e-3..10:log"'
            )

    def add_row(self, candidate: Mapping[str, Any]) -> None:
        """Adds one explicit candidate."""
        lib.grid_add_row(self)
        for name, value in candidate.items():
            self.add(name, value)

    def add_params(self, params: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> None:
        """Adds the values of a dict, or every combination within each dict of a list."""
        if isinstance(params, Mapping):
            self.names.update(params)
            for name, values in params.items():
                self._add_values(name, values)
            return
        for block in params:
            if not isinstance(block, Mapping):
                raise InputError(f"params must be a dict or a list of dicts, but holds {block!r}")
            self.names.update(block)
            for values in itertools.product(*itertools.starmap(_listed, block.items())):
                self.add_row(dict(zip(block, values, strict=True)))

    def _add_values(self, name: str, values: Any) -> None:
        if isinstance(values, str):
            lib.grid_add_syntax(self, encode(name), encode(values))
            return
        for value in _listed(name, values):
            self.add(name, value)

    def restore(self, name: str, value: Any) -> Any:
        """The Python value for one that the library gives back."""
        return value
