"""Searches by scikit-learn, its Intel extension and Optuna. Each job returns its best score."""

import importlib
import tempfile
import time
from collections.abc import Callable

import numpy as np
from case import Case
from joblib import Parallel, delayed
from peers import boosters
from peers.estimators import Scaler, chain, estimator, estimator_class, nystroem_chain, package_of
from peers.tables import CORES, Data, load, loss, splits
from sklearn import linear_model, model_selection, preprocessing
from timing import fastest

Job = Callable[[], float]
SCORINGS = {"auc": "roc_auc", "cross_entropy": "neg_log_loss"}


def scoring_of(case: Case, data: Data) -> str:
    return SCORINGS.get(
        case.metric, "neg_root_mean_squared_error" if data.regression else "accuracy"
    )


def as_score(scoring: str, best: float) -> float:
    return 1 - best if scoring == "accuracy" else abs(best)


def grid_search(case: Case, peer: str, data: Data) -> Job:
    model, grid = (chain if "+" in case.model else estimator)(case, peer, data)
    spread = data.y.std(ddof=1) if data.regression else 1  # gridtune scales the response too
    y = (data.y - data.y.mean()) / spread if data.regression else data.y
    scoring = scoring_of(case, data)
    common = {"cv": splits(case, data), "scoring": scoring, "n_jobs": CORES}
    n_trials = int(case.options.get("trials", 0))

    def by_optuna() -> float:
        def objective(trial: optuna.Trial) -> float:
            places = {name: trial.suggest_int(name, 0, len(grid[name]) - 1) for name in grid}
            model.set_params(**{name: grid[name][place] for name, place in places.items()})
            return model_selection.cross_val_score(model, data.x, y, **common).mean()

        study = optuna.create_study(
            direction="maximize", sampler=optuna.samplers.TPESampler(seed=1)
        )
        study.optimize(objective, n_trials=n_trials)
        return study.best_value

    def by_sklearn() -> float:
        kind, more = model_selection.GridSearchCV, {}
        if peer.endswith("random"):
            kind, more = model_selection.RandomizedSearchCV, {"n_iter": n_trials, "random_state": 1}
        elif peer.endswith("halving"):
            importlib.import_module("sklearn.experimental.enable_halving_search_cv")
            kind, more = model_selection.HalvingGridSearchCV, {"random_state": 1}
        with tempfile.TemporaryDirectory() as memory:
            model.memory = memory if peer.endswith("cached") else None
            return kind(model, grid, refit=False, **common, **more).fit(data.x, y).best_score_

    if peer == "Optuna":
        optuna = importlib.import_module("optuna")
        optuna.logging.disable_default_handler()
    best = by_optuna if peer == "Optuna" else by_sklearn
    return lambda: as_score(scoring, best()) * spread


def whole_search(case: Case, data: Data, kind: type = model_selection.GridSearchCV) -> Job:
    """A script as users write it, final fit included, with either package's `GridSearchCV`."""
    model, grid = estimator(case, "scikit-learn", data)
    if "scale" in model.named_steps:
        model.set_params(scale=preprocessing.StandardScaler())
    scoring, folds = scoring_of(case, data), model_selection.PredefinedSplit(data.folds)
    search = kind(model, grid, cv=folds, scoring=scoring, n_jobs=CORES)
    start_workers("sklearn.ensemble")
    return lambda: as_score(scoring, search.fit(data.x, data.y).best_score_)


def neighbours_once(case: Case, peer: str, data: Data) -> Job:
    """One search for the largest k, on both cores, serves every k."""
    ks = case.grid["k"]
    finder = estimator_class(peer, "neighbors", "NearestNeighbors")

    def losses(train: np.ndarray, test: np.ndarray) -> list[float]:
        x = data.x
        if data.numeric.any():
            x = Scaler(data.numeric).fit(x[train]).transform(x)
        fitted = finder(n_neighbors=max(ks), algorithm="brute").fit(x[train])
        nearest = data.y[train][fitted.kneighbors(x[test], return_distance=False)]
        sums = (nearest if data.regression else np.eye(data.y.max() + 1)[nearest]).cumsum(axis=1)
        return [loss(case, data.y[test], sums[:, k - 1] / k) for k in ks]

    return lambda: np.mean([losses(*split) for split in splits(case, data)], axis=0).min()


def logistic_path(case: Case, _peer: str, data: Data) -> Job:
    folds = splits(case, data)
    costs = sorted(1 / (len(folds[0][0]) * penalty) for penalty in case.grid["lambda"])

    def best() -> float:
        x = Scaler(data.numeric).fit_transform(data.x)
        search = linear_model.LogisticRegressionCV(Cs=costs, cv=folds, n_jobs=CORES, refit=False)
        return 1 - search.fit(x, data.y).scores_[1].mean(axis=0).max()

    return best


def nystroem_path(case: Case, _peer: str, data: Data) -> Job:
    """On one holdout, the features are made once, and each penalty starts from the one before."""
    pipeline, grid = nystroem_chain(case, data)
    step, model = pipeline[:-1], pipeline[-1]
    ((train, test),) = splits(case, data)

    def best() -> float:
        x, held_out = step.fit_transform(data.x[train]), step.transform(data.x[test])
        errors = []
        for cost in grid["model__C"]:
            model.set_params(C=cost, warm_start=bool(errors)).fit(x, data.y[train])
            errors.append(1 - model.score(held_out, data.y[test]))
        return min(errors)

    return best


def load_modules(names: tuple[str, ...]) -> None:
    for name in names:
        importlib.import_module(name)
    time.sleep(0.01)  # so that one worker does not take every turn


def start_workers(*modules: str) -> None:
    turns = (delayed(load_modules)(modules) for _ in range(2 * CORES))
    Parallel(CORES, batch_size=1)(turns)


# By the last word of the peer's name.
SEARCHES = {
    "LightGBM": boosters.lightgbm_search,
    "refit": boosters.lightgbm_search,
    "xgboost.cv": boosters.xgboost_search,
    "shared": neighbours_once,
    "path": logistic_path,
    "warm": nystroem_path,
    "estimator": lambda case, _peer, data: whole_search(case, data),
    "whole": lambda case, _peer, data: whole_search(case, data),
}


def time_case(case: Case, peer: str) -> tuple[float, float]:
    job = SEARCHES.get(peer.split()[-1], grid_search)(case, peer, load(case.data))
    modules = [f"{package_of(peer)}.{module}" for module in ("svm", "ensemble", "neighbors")]
    start_workers(*modules, *(["lightgbm"] if peer.startswith("LightGBM") else []))
    return fastest(job)
