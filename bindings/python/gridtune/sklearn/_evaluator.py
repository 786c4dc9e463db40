"""The plugin that the library's workers serve."""

from __future__ import annotations

import math
import numbers
import os
import pickle
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import sklearn

from .._workers import pickling
from .._workers.plugin import Call, Choices, Evaluator
from ._cells import Report, report_cell
from ._problem import Problem
from ._space import Key, Space, key_of
from ._steps import StepMemory

_STOP = "stop"


class CellEvaluator(Evaluator):
    """Runs the cells that the library hands to a worker.

    The library takes only numbers: the one that it ranks by, the two times, and the scores. It
    keeps those for a resumed run. Whole reports go to files in `folder`, for `reports` to read.
    """

    def __init__(self, problem: Problem, space: Space, selecting: str, folder: str):
        super().__init__(type(problem.estimator).__name__, Choices())
        self.problem = problem
        self.space = space
        self.selecting = selecting
        self.folder = folder
        self.done: set[tuple[Key, int]] = set()
        """Cells that are not to be run again."""
        self.may_fail = False
        """Whether a split with no finite score ends its candidate."""
        self._config = sklearn.get_config()
        self._filters = list(warnings.filters)
        self._memory = StepMemory()

    def identity(self) -> object:
        problem = {**vars(self.problem), "verbose": 0}
        return problem, self.space.identity(), self.selecting, self._config

    def evaluate(self, call: Call, split: int) -> Sequence[float]:
        key, names = key_of(call.params), list(self.problem.scorers)
        if (key, split) in self.done:
            return [0] * (3 + len(names) * len(self.problem.parts))
        stop = os.path.join(self.folder, _STOP)
        if os.path.exists(stop):
            raise RuntimeError("another fit has ended the search")
        report = self._run(key, split)
        if report.failure is not None:
            open(stop, "w").close()
            raise report.failure
        outcome = report.outcome
        selecting = _numbers(outcome["test_scores"], [self.selecting])[0]
        if not math.isfinite(selecting) and self.may_fail:
            raise ValueError((outcome["fit_error"] or "no finite score").strip().splitlines()[-1])
        scores = [score for part in self.problem.parts for score in _numbers(outcome[part], names)]
        times = outcome["fit_time"], outcome["score_time"]
        return [selecting if math.isfinite(selecting) else 0, *times, *scores]

    def _run(self, key: Key, split: int) -> Report:
        with sklearn.config_context(**self._config), warnings.catch_warnings():
            warnings.filters[:] = self._filters  # type: ignore[index]
            report = report_cell(self.problem, self.space.candidate(key), split, self._memory)
        with open(os.path.join(self.folder, f"{os.getpid()}.cells"), "ab") as file:
            file.write(pickling.dumps(((key, split), report)))
        return report

    def reports(self) -> Iterator[tuple[tuple[Key, int], Report]]:
        for entry in os.scandir(self.folder):
            with open(entry, "rb") as file:
                while True:
                    try:
                        yield pickle.load(file)
                    except (EOFError, pickle.UnpicklingError):  # a killed worker may leave a part
                        break


def _numbers(scores: Any, names: list[str]) -> list[float]:
    values = [scores.get(name) if isinstance(scores, dict) else scores for name in names]
    return [float(value) if isinstance(value, numbers.Real) else math.nan for value in values]
