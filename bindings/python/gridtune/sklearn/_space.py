"""The candidates of a search, as the library knows them: by a number or a word for each value."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from .._calls import encode
from .._library import lib
from .._workers.grid import ObjectGrid
from ._problem import Candidate
from ._steps import is_for

Key = frozenset[tuple[str, Any]]

# The ends are left out, since most distributions are infinite there.
_QUANTILES = "0.0005..0.9995"


def key_of(values: Mapping[str, Any]) -> Key:
    return frozenset(values.items())


class Space:
    """Fills a grid, and turns what the library proposes from it back into candidates."""

    def __init__(self, grid: ObjectGrid):
        self._choices = grid.choices
        self._distributions: dict[str, Any] = {}

    def add_candidate(self, grid: ObjectGrid, candidate: Candidate) -> Key:
        grid.add_row(candidate)
        return key_of({name: grid.key_for(name, value) for name, value in candidate.items()})

    def add_distributions(self, grid: ObjectGrid, distributions: Mapping[str, Any]) -> None:
        """The library draws from a list's items, and from a distribution's quantiles."""
        for name, values in distributions.items():
            if not hasattr(values, "rvs"):
                for value in values:
                    grid.add(name, value)
                continue
            if not hasattr(values, "ppf"):
                raise ValueError(
                    f"strategy='tpe' needs a list or a distribution with a ppf method for {name!r}"
                )
            self._distributions[name] = values
            lib.grid_add_syntax(grid, encode(name), encode(_QUANTILES))

    def mark_keys(self, grid: ObjectGrid, last_step: list[str]) -> None:
        """Keeps candidates together in a worker if they differ only in a pipeline's last step."""
        for name in (*self._choices.objects, *self._distributions):
            if not is_for(name, last_step):
                lib.grid_mark_key(grid, encode(name))

    def candidate(self, key: Key) -> Candidate:
        return {name: self._value(name, value) for name, value in sorted(key)}

    def _value(self, name: str, value: Any) -> Any:
        if name not in self._distributions:
            return self._choices.restore(name, value)
        distribution = self._distributions[name]
        quantile = float(distribution.ppf(value))
        return math.floor(quantile) if hasattr(distribution, "pmf") else quantile

    def identity(self) -> object:
        """What the library's numbers and words do not say, and so a resumed run must check."""
        quantiles = {name: d.ppf([0.1, 0.5, 0.9]) for name, d in self._distributions.items()}
        return self._choices.identity(), quantiles
