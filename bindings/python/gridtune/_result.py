"""What a search found."""

from __future__ import annotations

import functools
import json
import math
import numbers
import os
import pathlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ._calls import Handle, decode, take_record, written
from ._library import HTML_REPORT, NO_INDEX, lib
from ._model import Model
from ._options import Options
from ._tables import number, table_of

Restore = Callable[[str, Any], Any]

_SCIKIT_LEARN_NAMES = {
    "best_params_": "params",
    "best_score_": "score",
    "best_estimator_": "model",
    "cv_results_": "candidates",
}


def _unchanged(_name: str, value: Any) -> Any:
    return value


class Result:
    """What `search` or `minimize` found.

    Printed, it gives the command line's report, and a notebook shows the report with its figures.
    It can be pickled.
    """

    __module__ = "gridtune"

    params: dict[str, Any]
    """The best value of each parameter that was given or searched."""
    score: float
    """The mean score on held-out rows of the best candidate, or of the ensemble."""
    metric: str
    """What `score` measures, such as "error"."""
    model: Model | None
    """The best candidate or the ensemble, fitted; None after `no_refit=True` or `minimize`."""

    def __init__(self, handle: Handle, model: Model | None = None, restore: Restore = _unchanged):
        self._handle = handle
        self._restore = restore
        self.model = model
        self.score = lib.result_score(handle)
        self.metric = decode(lib.result_metric(handle))
        self.params = {}
        best = lib.result_best(handle)
        if best != NO_INDEX:
            shown = " " + decode(lib.result_params(handle))
            values = take_record(lib.result_candidate_record(handle, best))["params"]
            self.params = {k: restore(k, v) for k, v in values.items() if f" {k}=" in shown}

    @functools.cached_property
    def details(self) -> dict[str, Any]:
        """All that the search knows: the members of `gridtune search --json`.

        Among them are "corrected", "baseline", "test" and "warnings".
        """
        return dict(json.loads(written(lib.write_result, self._handle, Options(json=True))))

    @functools.cached_property
    def candidates(self) -> Any:
        """A row for each candidate, in the order in which they were proposed.

        The columns are `rank`, `model`, the parameters, `score`, `se`, any further metrics,
        `status`, `reason`, `converged`, and `split_1` and so on. It is a pandas DataFrame or, where
        pandas is not installed, a NumPy record array.
        """
        return table_of(self._columns)

    @functools.cached_property
    def ensemble(self) -> Any:
        """Each member's `weight`, `model`, `score` and `params`, in a table like `candidates`.

        It is None unless the model was "auto" or `ensemble=True`. If no blend beat the best
        candidate, that is the one member.
        """
        if not self.details.get("ensemble"):
            return None
        members = self.details["ensemble"]["members"]
        columns = {name: [row[name] for row in members] for name in ("weight", "model", "score")}
        columns["params"] = [
            {name: self._restore(name, value) for name, value in row["params"].items()}
            for row in members
        ]
        return table_of(columns)

    @functools.cached_property
    def _columns(self) -> dict[str, Any]:
        rows = self.details["candidates"]
        ranks: list[float] = [math.nan] * len(rows)
        for rank, index in enumerate(self.details["ranking"], 1):
            ranks[index] = rank
        front = {"rank": ranks, "model": [row["model"] for row in rows]}
        back = {name: [number(row[name]) for row in rows] for name in ("score", "se")}
        for metric in self.details["metrics"][1:]:
            back[metric["name"]] = [number(row["scores"][metric["name"]]) for row in rows]
        for name in ("status", "reason", "converged"):
            back[name] = [row.get(name) for row in rows]
        for split in range(self.details["splits"]["count"]):
            back[f"split_{split + 1}"] = [number(row["folds"][split]) for row in rows]
        searched = [name for model in self.details["models"] for name in model["searched"]]
        for name in dict.fromkeys([*self.params, *searched]):
            title = f"param_{name}" if name in ("rank", "model", *back) else name
            front[title] = self._values_of(name)
        return front | back

    def _values_of(self, name: str) -> Any:
        """A parameter's column, which is missing where the parameter has no effect."""
        given = [row["params"] for row in self.details["candidates"]]
        values = [self._restore(name, row[name]) if name in row else math.nan for row in given]
        kinds = set(map(type, values))
        # An estimator may tell 1 from 1.0, and None from a missing value.
        is_numeric = all(kind is not bool and issubclass(kind, numbers.Real) for kind in kinds)
        if is_numeric and len(set(values)) == len({(type(value), value) for value in values}):
            return np.array(values)
        return np.array(values) if kinds == {bool} else np.fromiter(values, object, len(values))

    @functools.cached_property
    def _text(self) -> str:
        return decode(written(lib.write_result, self._handle, Options())).rstrip()

    @functools.cached_property
    def _html(self) -> str:
        return decode(written(lib.write_html, self._handle, HTML_REPORT, Options()))

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """The report, as one web page that needs no network. With a path, it is also saved."""
        if path is not None:
            pathlib.Path(path).write_text(self._html, encoding="utf-8")
        return self._html

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            of_model = not name.startswith("_") and hasattr(Model, name)
            meant = f"model.{name}" if of_model else _SCIKIT_LEARN_NAMES.get(name)
            if meant and not hasattr(type(self), name):
                raise AttributeError(f"a result has no {name}; use result.{meant}")
            return object.__getattribute__(self, name)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        # In a frame, the page's styles and the notebook's do not meet.
        page = self._html.replace("&", "&amp;").replace('"', "&quot;")
        return (
            f'<iframe sandbox title="gridtune report" srcdoc="{page}" '
            'style="width:100%;height:720px;border:0;resize:vertical"></iframe>'
        )

    def __getstate__(self) -> dict[str, Any]:
        names = ("params", "score", "metric", "model", "details", "_columns", "_text", "_html")
        return {name: getattr(self, name) for name in (*names, "ensemble")}
