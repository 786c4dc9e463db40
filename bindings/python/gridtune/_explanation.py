"""What each predictor adds to each of a model's predictions."""

from __future__ import annotations

import dataclasses
import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import view
from ._calls import Handle, decode, take_record
from ._library import lib


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Shapley values, as `Model.explain` gives them: `base + values.sum(axis=1)` is `total`."""

    __module__ = "gridtune"

    predictors: list[str]
    values: NDArray[np.float64]
    """A row for each row of the data, and a column for each of `predictors`."""
    base: NDArray[np.float64]
    total: NDArray[np.float64]
    meaning: str
    """What the totals are, such as 'the log odds that churn is "yes"'."""
    exact: bool
    """False if the values were sampled."""
    classes: NDArray[Any] | None
    """The class that each row is explained for; None in a regression."""
    reasons: list[list[str]] | None
    """With `top=`, each row's main reasons in words, the strongest first."""

    def to_frame(self) -> Any:
        """The values as a pandas DataFrame, with a column for each predictor."""
        return importlib.import_module("pandas").DataFrame(self.values, columns=self.predictors)

    def __repr__(self) -> str:
        n_rows, n_predictors = self.values.shape
        method = "exact" if self.exact else "sampled"
        return f"<{n_rows} x {n_predictors} {method} Shapley values of {self.meaning}>"


def _reasons(handle: Handle, row: int) -> list[str]:
    reasons: list[str] = []
    while reason := lib.explanation_reason(handle, row, len(reasons)):
        reasons.append(decode(reason))
    return reasons


def read_explanation(handle: Handle, labels: NDArray[Any] | None, in_words: bool) -> Explanation:
    """Copies a gridtune_explanation. `labels` are the model's classes."""
    facts = take_record(lib.explanation_record(handle))
    n_rows = facts["rows"]
    classes = view(lib.explanation_classes(handle), n_rows, dtype=np.uintp)
    return Explanation(
        predictors=facts["predictors"],
        values=view(lib.explanation_values(handle), n_rows, len(facts["predictors"])).copy(),
        base=view(lib.explanation_bases(handle), n_rows).copy(),
        total=view(lib.explanation_totals(handle), n_rows).copy(),
        meaning=facts["total"],
        exact=facts["exact"],
        classes=None if labels is None else labels[classes.astype(np.intp)],
        reasons=[_reasons(handle, row) for row in range(n_rows)] if in_words else None,
    )
