"""A Python function as the metric of a search."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import view
from ._calls import decode, encode
from ._errors import InputError
from ._labels import labels_for
from ._library import Metric, ScoreFunction, lib
from ._options import Options


class FunctionMetric:
    """Calls a function as scikit-learn calls its metrics, on the searching thread.

    An exception cannot pass through the library, so it cancels the search and waits in `failure`.
    """

    def __init__(
        self, function: Callable[..., Any], response: Any, maximize: Any, probabilities: Any
    ):
        name = getattr(getattr(function, "func", function), "__name__", "")
        self.name = name if name.isidentifier() else "custom"
        self.failure: BaseException | None = None
        self._function, self._response = function, response
        self._maximize, self._probabilities = bool(maximize), bool(probabilities)
        self._labels: NDArray[Any] | None = None
        self._knows_direction = maximize is not None

    def add_to(self, options: Options) -> None:
        def score(outcome: Any, _user: None) -> float:
            try:
                return math.nan if self.failure else self._score(outcome.contents)
            except BaseException as failure:
                self.failure = failure
                options.cancel()
                return math.nan

        callback = ScoreFunction(score)
        options.keep(callback)
        address = ctypes.cast(callback, ctypes.c_void_p)
        metric = Metric(encode(self.name), address, None, self._maximize, self._probabilities)
        lib.options_add_metric(options, ctypes.byref(metric))

    def _score(self, outcome: Any) -> float:
        n_rows, n_classes = outcome.n_rows, outcome.n_classes
        if n_classes and self._labels is None:
            names = [decode(name) for name in outcome.class_names[:n_classes]]
            self._labels = labels_for(names, self._response)
        truth = view(outcome.truth, n_rows)
        if self._probabilities:
            predicted = view(outcome.probabilities, n_rows, n_classes)
        else:
            predicted = view(outcome.predicted, n_rows)
        weights = {"sample_weight": view(outcome.weights, n_rows).copy()} if outcome.weights else {}

        def score_of(numbers: NDArray[Any]) -> float:
            return float(self._function(self._decoded(truth), self._decoded(numbers), **weights))

        score = score_of(predicted)
        if not self._knows_direction:
            perfect = np.equal.outer(truth, range(n_classes)) if self._probabilities else truth
            perfect_score = score_of(perfect.astype(np.float64))
            if perfect_score > score:
                raise InputError(
                    f"{self.name} is higher for perfect predictions, but the lowest score wins; "
                    "pass maximize=True, or maximize=False if that is meant"
                )
            self._knows_direction = perfect_score != score
        return score

    def _decoded(self, numbers: NDArray[Any]) -> NDArray[Any]:
        if self._labels is None:
            return numbers.copy()
        if numbers.ndim == 1:
            return self._labels[numbers.astype(np.intp)]
        order = np.argsort(self._labels)
        return numbers[:, order[1] if len(order) == 2 else order].copy()
