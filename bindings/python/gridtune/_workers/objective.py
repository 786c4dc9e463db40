"""A function that returns a score, as the model of `minimize`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from .plugin import Call, Choices, Evaluator


def name_of(model: Any) -> str:
    """The name under which a function, a class or an estimator appears in reports."""
    model = getattr(model, "func", model)  # of functools.partial
    return str(getattr(model, "__name__", type(model).__name__))


class Objective(Evaluator):
    def __init__(self, function: Callable[..., Any], choices: Choices, takes_dict: bool):
        super().__init__(name_of(function), choices)
        self._function = function
        self._takes_dict = takes_dict

    def evaluate(self, call: Call, split: int) -> Sequence[float]:
        value = self._function(call.params) if self._takes_dict else self._function(**call.params)
        if not hasattr(value, "__float__"):
            raise TypeError(f"the function must return a number, but returned {value!r:.60}")
        if not math.isfinite(value):
            raise ValueError(f"the function returned {float(value)}")
        return [float(value)]
