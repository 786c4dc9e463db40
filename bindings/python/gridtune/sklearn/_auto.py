"""The model string "auto" as scikit-learn estimators."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from .._data import collected, column_names, is_sparse
from .._search import search
from ._search import n_workers

# Up to this many rows, whole weights are written out as copies.
_FEW_ROWS = 200


class _Auto(BaseEstimator):  # type: ignore[misc]
    """Tries the installed models on the table, and keeps the best ensemble of them.

    Parameters
    ----------
    time_budget
        The seconds to spend. Without it the work follows from the table's size, and the same data
        gives the same model.
    metric
        What to optimise, as in `gridtune.search`. The default is "cross_entropy" or "rmse".
    n_jobs
        The number of worker processes. None means all cores.
    random_state
        The seed of the splits and of every other random choice.
    options
        Any other keywords of `gridtune.search`, such as {"cv": 10, "memory": "4G"}.

    Attributes
    ----------
    result_
        The search's `gridtune.Result`.
    model_
        The fitted `gridtune.Model`.
    """

    _task: str
    _default_metric: str

    def __init__(
        self,
        *,
        time_budget: float | None = None,
        metric: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 1,
        options: dict[str, Any] | None = None,
    ):
        self.time_budget = time_budget
        self.metric = metric
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.options = options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.non_deterministic = self.time_budget is not None
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _checked(self, table: Any, reset: bool) -> Any:
        """A data frame keeps its columns' types, and anything else becomes numbers."""
        table = collected(table)
        if column_names(table) is not None:
            return validate_data(self, table, reset=reset, skip_check_array=True)
        rules = {"accept_sparse": "csr", "ensure_all_finite": "allow-nan"}
        return validate_data(
            self, table, reset=reset, ensure_min_samples=2 if reset else 1, **rules
        )

    def _checked_response(self, y: Any, dtype: Any) -> NDArray[Any]:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        y = check_array(y, ensure_2d=False, dtype=dtype, input_name="y")
        return np.asarray(column_or_1d(y, warn=True))

    def _fit(self, table: Any, y: NDArray[Any], weights: Any, groups: Any) -> None:
        check_consistent_length(table, y, groups)
        if weights is not None:
            weights = _check_sample_weight(weights, y, dtype=np.float64, ensure_non_negative=True)
        options = self.options or {}
        refers_to_rows = not all(isinstance(v, str | numbers.Real) for v in options.values())
        if column_names(table) is None and groups is None and not refers_to_rows:
            table, y, weights = _in_standard_form(table, y, weights)
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        defaults = {
            "task": self._task,
            "time_budget": self.time_budget,
            "metric": self.metric or self._default_metric,
            "workers": n_workers(self.n_jobs),
            "seed": seed,
            "sample_weight": weights,
            "groups": groups,
            "progress": False,
        }
        result = search("auto", table, y, **(defaults | options))
        if result.model is None:
            raise ValueError("an estimator needs a final model, so it cannot take no_refit")
        self.result_, self.model_ = result, result.model


def _in_standard_form(table: Any, y: NDArray[Any], weights: Any) -> tuple[Any, NDArray[Any], Any]:
    """Sorts the rows of a small matrix, and repeats each by its weight if all weights are whole.

    On so few rows the luck of the splits matters most. This way neither their order decides it, nor
    whether a row is repeated or weighted, which scikit-learn expects to be the same.
    """
    counts = np.ones(len(y)) if weights is None else weights
    if not 0 < counts.sum() <= _FEW_ROWS or (counts % 1).any():
        return table, y, weights
    rows = np.repeat(np.arange(len(y)), counts.astype(np.intp))
    order = sorted(rows, key=lambda row: (_bytes_of(table[row : row + 1]), str(y[row])))
    return table[order], y[order], None


def _bytes_of(row: Any) -> bytes:
    return bytes(row.data.tobytes() + row.indices.tobytes() if is_sparse(row) else row.tobytes())


class AutoClassifier(ClassifierMixin, _Auto):  # type: ignore[misc]
    __doc__ = _Auto.__doc__
    _task, _default_metric = "classification", "cross_entropy"

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> AutoClassifier:
        """Rows with the same value of `groups` stay on one side of every split."""
        table, labels = self._checked(X, reset=True), self._checked_response(y, None)
        check_classification_targets(labels)
        self._fit(table, labels, sample_weight, groups)
        self.classes_ = np.unique(labels)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        return self.model_.predict(self._checked(X, reset=False)).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`. A class whose rows all weighed 0 gets 0."""
        check_is_fitted(self)
        known = self.model_.predict_proba(self._checked(X, reset=False))
        probabilities = np.zeros((len(known), len(self.classes_)))
        probabilities[:, np.searchsorted(self.classes_, self.model_.classes_)] = known
        return probabilities


class AutoRegressor(RegressorMixin, _Auto):  # type: ignore[misc]
    __doc__ = _Auto.__doc__
    _task, _default_metric = "regression", "rmse"

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> AutoRegressor:
        """Rows with the same value of `groups` stay on one side of every split."""
        table = self._checked(X, reset=True)
        self._fit(table, self._checked_response(y, np.float64), sample_weight, groups)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.model_.predict(self._checked(X, reset=False))
