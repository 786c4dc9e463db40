"""GridSearchCV and RandomizedSearchCV. scikit-learn's classes check the arguments, lay out the
results and pass calls on to the best estimator; these replace only the running of the fits."""

from __future__ import annotations

import numbers
import os
import time
import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import joblib
import numpy as np
from sklearn import model_selection
from sklearn.base import _fit_context, clone, is_classifier
from sklearn.model_selection import ParameterGrid, ParameterSampler, check_cv
from sklearn.model_selection._validation import (
    _insert_error_scores,
    _warn_or_raise_about_fit_failures,
)
from sklearn.utils import check_random_state, indexable
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import _check_method_params

from . import _general, _native, _supervised
from ._problem import Candidate, Cell, NotNativeError, Outcome, Problem

_SECONDS = [Interval(numbers.Real, 0, None, closed="neither"), None]
_CONSTRAINTS = {
    "native": ["boolean"],
    "workers": [Interval(numbers.Integral, 0, None, closed="left"), None],
    "fit_timeout": _SECONDS,
    "time_budget": _SECONDS,
    "race": ["boolean"],
    "out": [str, os.PathLike, None],
}
_LIBRARY_OPTIONS = ("fit_timeout", "time_budget", "race", "out")
_OWN_STRATEGIES = (
    model_selection.GridSearchCV._run_search,
    model_selection.RandomizedSearchCV._run_search,
)


def n_workers(n_jobs: int | None) -> int:
    if n_jobs is None:
        # Within another parallel loop, the cores are taken already.
        backend, n_jobs = joblib.parallel.get_active_backend()
        n_jobs = n_jobs or (1 if backend.nesting_level else -1)
    if n_jobs == 0:
        raise ValueError("n_jobs=0 has no meaning; workers=0 runs the fits in this process")
    return n_jobs if n_jobs > 0 else max(1, int(joblib.cpu_count()) + 1 + n_jobs)


class _Search(model_selection._search.BaseSearchCV):  # type: ignore[misc]
    native_: bool
    fallback_reason_: str | None

    def _candidates(self) -> list[Candidate]:
        raise NotImplementedError

    @_fit_context(prefer_skip_nested_validation=False)  # type: ignore[untyped-decorator]
    def fit(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Scores every candidate on every split, and fits the best on all rows.

        `params` go to the estimator's `fit`, the scorer and the splitter, as in scikit-learn.
        """
        self.native_, self.fallback_reason_ = False, None
        if type(self)._run_search not in _OWN_STRATEGIES or getattr(self, "_skl_callbacks", None):
            return self._fit_by_scikit_learn(X, y, params)
        scorer, selecting = self._get_scorers()
        X, y = indexable(X, y)
        routed = self._get_routed_params_for_fit(_check_method_params(X, params=params))
        candidates = self._candidates()
        problem = Problem(
            estimator=clone(self.estimator),
            x=X,
            y=y,
            splits=self._splits(X, y, routed.splitter.split),
            scorer=scorer,
            fit_params=dict(routed.estimator.fit),
            score_params=dict(routed.scorer.score),
            error_score=self.error_score,
            return_train_score=self.return_train_score,
            verbose=self.verbose,
        )
        outcomes = self._collect(problem, *self._evaluate(problem, candidates))
        self.multimetric_ = isinstance(outcomes[0]["test_scores"], dict)
        if callable(self.scoring) and self.multimetric_:
            self._check_refit_for_multimetric(outcomes[0]["test_scores"])
            selecting = self.refit
        self.scorer_ = problem.scorers if hasattr(scorer, "_scorers") else scorer
        if self.refit or not self.multimetric_:
            self._select(selecting)
        if self.refit:
            self._refit(problem)
        return self

    def _fit_by_scikit_learn(self, X: Any, y: Any, params: dict[str, Any]) -> Any:
        self.fallback_reason_ = "callbacks, or a _run_search of one's own, need scikit-learn's loop"
        if extras := sorted(set(self._options()) - {"workers"}):
            raise ValueError(f"{self.fallback_reason_}, which has no {extras[0]}")
        return super().fit(X, y, **params)

    def _splits(self, X: Any, y: Any, params: Mapping[str, Any]) -> list[tuple[Any, Any]]:
        cv = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        self.n_splits_ = cv.get_n_splits(X, y, **params)
        splits = list(cv.split(X, y, **params))
        if len(splits) != self.n_splits_:
            raise ValueError(
                "cv.split and cv.get_n_splits return inconsistent results. "
                f"Expected {self.n_splits_} splits, got {len(splits)}"
            )
        return splits

    def _options(self) -> dict[str, Any]:
        """The library's options: `workers`, and those others that the user has set."""
        options = {name: getattr(self, name) for name in _LIBRARY_OPTIONS if getattr(self, name)}
        if self.workers is not None:
            return {**options, "workers": int(self.workers)}
        return {**options, "workers": n_workers(self.n_jobs)}

    def _selecting(self, problem: Problem) -> str:
        """The score that the library races by."""
        names = list(problem.scorers)
        if isinstance(self.refit, str) and (self.refit in names or callable(self.scoring)):
            return self.refit
        return names[0]

    def _announce(self, n_candidates: int) -> None:
        if self.verbose > 0:
            print(
                f"Fitting {self.n_splits_} folds for each of {n_candidates} candidates, "
                f"totalling {self.n_splits_ * n_candidates} fits"
            )
        if not n_candidates or not self.n_splits_:
            raise ValueError(
                "No fits were performed. Was the CV iterator empty? Were there no candidates?"
            )

    def _evaluate(
        self, problem: Problem, candidates: list[Candidate]
    ) -> tuple[list[Candidate], dict[Cell, Outcome]]:
        self._announce(len(candidates))
        options, done = self._options(), {}
        try:
            if not self.native:
                raise NotNativeError("native=False")
            if extras := sorted(set(options) - {"workers"}):
                raise NotNativeError(f"{extras[0]} is set")
            done = _native.search(problem, candidates, max(1, options["workers"]))
            if n_left := len(candidates) - len(done) // len(problem.splits):
                raise NotNativeError(
                    f"the score depends on the solver in {n_left} of the candidates"
                )
        except NotNativeError as reason:
            self.fallback_reason_ = str(reason)
        self.native_ = bool(done)
        _general.search(problem, candidates, done, self._selecting(problem), options)
        return candidates, done

    def _collect(
        self, problem: Problem, candidates: list[Candidate], done: dict[Cell, Outcome]
    ) -> list[Outcome]:
        """Reports failures, sets `cv_results_`, and returns the outcomes in its order."""
        outcomes = [done[cell] for cell in sorted(done)]
        _warn_or_raise_about_fit_failures(outcomes, self.error_score)
        if callable(self.scoring):
            _insert_error_scores(outcomes, self.error_score)
        with warnings.catch_warnings():
            if self.race or self.time_budget:  # these leave candidates unfinished on purpose
                warnings.filterwarnings("ignore", "One or more of the .* scores are non-finite")
            self.cv_results_ = self._format_results(candidates, len(problem.splits), outcomes)
        return outcomes

    def _select(self, selecting: str) -> None:
        results = self.cv_results_
        self.best_index_ = self._select_best_index(self.refit, selecting, results)
        self.best_params_ = results["params"][self.best_index_]
        if not callable(self.refit):
            self.best_score_ = results[f"mean_test_{selecting}"][self.best_index_]

    def _refit(self, problem: Problem) -> None:
        best = clone(problem.estimator).set_params(**clone(self.best_params_, safe=False))
        data = (problem.x,) if problem.y is None else (problem.x, problem.y)
        start = time.perf_counter()
        best.fit(*data, **problem.fit_params)
        self.best_estimator_, self.refit_time_ = best, time.perf_counter() - start
        if hasattr(best, "feature_names_in_"):
            self.feature_names_in_ = best.feature_names_in_


class GridSearchCV(_Search, model_selection.GridSearchCV):  # type: ignore[misc]
    """scikit-learn's GridSearchCV, run by gridtune.

    It has the arguments, attributes and methods of `sklearn.model_selection.GridSearchCV`, and
    those below. `n_jobs=None` means all cores, and `pre_dispatch` has no effect.

    Parameters
    ----------
    native : bool, default=True
        Whether gridtune's own solvers may score the candidates.
    workers : int, optional
        The number of worker processes, in place of `n_jobs`. 0 fits the estimator in this process.
    fit_timeout : float, optional
        Seconds after which a fit is stopped, and its candidate gets `error_score`.
    time_budget : float, optional
        Seconds after which the search ends with the best complete candidate.
    race : bool, default=False
        Whether to drop candidates that are clearly behind after some splits. They score NaN.
    out : path, optional
        A folder that keeps each score as it comes. The same search with it resumes.

    Attributes
    ----------
    native_ : bool
        Whether the search ran on gridtune's own solver.
    fallback_reason_ : str or None
        Why the estimator itself was fitted, for all candidates or for some.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **model_selection.GridSearchCV._parameter_constraints,
        **_CONSTRAINTS,
    }

    def __init__(
        self,
        estimator: Any,
        param_grid: Any,
        *,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        native: bool = True,
        workers: int | None = None,
        fit_timeout: float | None = None,
        time_budget: float | None = None,
        race: bool = False,
        out: str | os.PathLike[str] | None = None,
    ):
        _keep_arguments(self, locals())

    def _candidates(self) -> list[Candidate]:
        return list(ParameterGrid(self.param_grid))


class RandomizedSearchCV(_Search, model_selection.RandomizedSearchCV):  # type: ignore[misc]
    """scikit-learn's RandomizedSearchCV, run by gridtune. It draws the same candidates.

    It has the further arguments and attributes of `gridtune.sklearn.GridSearchCV`, and one more.

    Parameters
    ----------
    strategy : {"random", "tpe"}, default="random"
        Under "tpe", later candidates are drawn near the best so far.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **model_selection.RandomizedSearchCV._parameter_constraints,
        **_CONSTRAINTS,
        "strategy": [StrOptions({"random", "tpe"})],
    }

    def __init__(
        self,
        estimator: Any,
        param_distributions: Any,
        *,
        n_iter: int = 10,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: Any = None,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        strategy: str = "random",
        native: bool = True,
        workers: int | None = None,
        fit_timeout: float | None = None,
        time_budget: float | None = None,
        race: bool = False,
        out: str | os.PathLike[str] | None = None,
    ):
        _keep_arguments(self, locals())

    def _candidates(self) -> list[Candidate]:
        sampler = ParameterSampler(
            self.param_distributions, self.n_iter, random_state=self.random_state
        )
        return [] if self.strategy == "tpe" else list(sampler)

    def _options(self) -> dict[str, Any]:
        options = super()._options()
        return {**options, "strategy": "tpe"} if self.strategy == "tpe" else options

    def _evaluate(
        self, problem: Problem, candidates: list[Candidate]
    ) -> tuple[list[Candidate], dict[Cell, Outcome]]:
        if self.strategy != "tpe":
            return super()._evaluate(problem, candidates)
        spaces = self.param_distributions
        spaces = [spaces] if isinstance(spaces, Mapping) else spaces
        if len(spaces) != 1:
            raise ValueError("strategy='tpe' takes one dict of distributions, not several")
        self._announce(self.n_iter)
        self.fallback_reason_ = "strategy is 'tpe'"
        # Without a random_state the library's own seed stands, so that a run can resume.
        seed = (
            None
            if self.random_state is None
            else check_random_state(self.random_state).randint(2**31)
        )
        options = {**self._options(), "trials": self.n_iter, "seed": seed}
        return _supervised.run_tpe(problem, spaces[0], self._selecting(problem), options)


def _keep_arguments(search: _Search, arguments: dict[str, Any]) -> None:
    """Stores a constructor's arguments unchanged, as scikit-learn requires."""
    for name, value in arguments.items():
        if name != "self":
            setattr(search, name, value)
