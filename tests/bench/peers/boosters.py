"""Searches by LightGBM and XGBoost, which fit once for all numbers of rounds."""

import importlib
from collections.abc import Callable
from itertools import pairwise, product

import numpy as np
from case import Case
from joblib import Parallel, delayed
from peers.tables import CORES, Data, Split, loss, splits


def lightgbm_settings(case: Case, data: Data) -> tuple[list[dict], list[int]]:
    """The parameters of each fit, and the numbers of rounds to score."""
    grid, n_classes = case.grid, 0 if data.regression else int(data.y.max()) + 1
    leaves = grid.get("num_leaves") or [depth + 1 for depth in grid["interaction.depth"]]
    rates = grid.get("learning_rate") or grid["shrinkage"]
    common = {
        "objective": {0: "regression", 2: "binary"}.get(n_classes, "multiclass"),
        "num_class": n_classes if n_classes > 2 else 1,
        "min_data_in_leaf": 10,
        "bagging_fraction": 0.5,
        "bagging_freq": 1,
        "num_threads": CORES,
        "verbosity": -1,
        "force_col_wise": True,
        "metric": "none",
    }
    fits = [common | {"num_leaves": n, "learning_rate": rate} for n, rate in product(leaves, rates)]
    return fits, grid.get("num_iterations") or grid["n.trees"]


def answers_of(raw: np.ndarray, data: Data) -> np.ndarray:
    if data.regression:
        return raw
    odds = np.exp(np.column_stack([-raw / 2, raw / 2]) if raw.ndim == 1 else raw)
    return odds / odds.sum(axis=1, keepdims=True)


def fit_on_one_core(
    case: Case, data: Data, split: Split, settings: dict, rounds: list[int]
) -> list[float]:
    lightgbm = importlib.import_module("lightgbm")
    train, test = split
    rows = lightgbm.Dataset(data.x[train], data.y[train])
    booster = lightgbm.train(settings | {"num_threads": 1}, rows, max(rounds))
    x, raw, losses = data.x[test], 0, []
    for start, end in pairwise([0, *rounds]):
        raw = raw + booster.predict(x, start, end - start, raw_score=True, num_threads=1)
        losses.append(loss(case, data.y[test], answers_of(raw, data)))
    return losses


def lightgbm_search(case: Case, peer: str, data: Data) -> Callable[[], float]:
    """One fit for each split, size of tree and rate, two at a time."""
    lightgbm = importlib.import_module("lightgbm")
    fits, rounds = lightgbm_settings(case, data)
    folds = splits(case, data)

    def best() -> float:
        tasks = product(folds, fits)
        each = Parallel(CORES)(delayed(fit_on_one_core)(case, data, *t, rounds) for t in tasks)
        losses = np.reshape(each, (len(folds), -1)).mean(axis=0)
        if peer.endswith("refit"):
            fit, stage = divmod(losses.argmin(), len(rounds))
            lightgbm.train(fits[fit], lightgbm.Dataset(data.x, data.y), rounds[stage])
        return losses.min()

    return best


def xgboost_search(case: Case, _peer: str, data: Data) -> Callable[[], float]:
    """For two classes: `xgboost.cv` on both cores for each depth and rate, and the final fit."""
    xgboost = importlib.import_module("xgboost")
    rounds, folds = case.grid["nrounds"], splits(case, data)
    common = {"objective": "binary:logistic", "eval_metric": "error", "nthread": CORES}
    pairs = product(case.grid["max_depth"], case.grid["eta"])
    fits = [common | {"max_depth": depth, "eta": eta} for depth, eta in pairs]

    def best() -> float:
        matrix = xgboost.DMatrix(data.x, data.y, nthread=CORES)
        curves = [xgboost.cv(fit, matrix, max(rounds), folds=folds) for fit in fits]
        least, n_rounds, winner = min(
            (curve["test-error-mean"][n - 1], n, fit)
            for fit, curve in enumerate(curves)
            for n in rounds
        )
        xgboost.train(fits[winner], matrix, n_rounds)
        return least

    return best
