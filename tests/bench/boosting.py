#!/usr/bin/env python3
"""Times gbm on a million rows beside LightGBM, XGBoost and scikit-learn.

Each starts from the same array, bins it once, and grows trees best leaf first on all the cores.
A fit has 200 trees. A search scores 10, 20, ... 100 trees at two rates on held-out rows, with one
fit for each rate, and gbm also hands back its winner's model. It needs the Python package, and
prints the times that docs/benchmarks.md shows.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import lightgbm
import numpy as np
import xgboost
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss

import gridtune

N_ROWS, N_HELD_OUT, N_COLUMNS = 1_000_000, 50_000, 28
N_TREES, RATE, MIN_ROWS = 200, 0.1, 20
SEARCHED_TREES, SEARCHED_RATES = range(10, 101, 10), [0.1, 0.2]
WARMED_BYTES = 2 << 30


@dataclass
class Task:
    x: np.ndarray
    y: np.ndarray
    held_out: tuple[np.ndarray, np.ndarray]
    leaves: int
    bag: float
    is_search: bool

    def loss(self, probabilities: np.ndarray) -> float:
        return float(log_loss(self.held_out[1], probabilities))


# Each program returns a function for its held-out cross-entropy, so that scoring a single fit is
# not timed. A search has found its scores by then.
Loss = Callable[[], float]


def best_of(curves: list[list[float]]) -> Loss:
    """Each curve has the loss after every tree."""
    return lambda: min(curve[n - 1] for curve in curves for n in SEARCHED_TREES)


def run_gbm(task: Task) -> Loss:
    values = {"n.trees": N_TREES, "shrinkage": RATE, "n.minobsinnode": MIN_ROWS}
    values |= {"interaction.depth": task.leaves - 1, "bag.fraction": task.bag, "second.order": True}
    if not task.is_search:
        model = gridtune.fit("gbm", task.x, task.y, values)
        return lambda: task.loss(np.asarray(model.predict_proba(task.held_out[0]))[:, 1])
    grid = values | {"n.trees": list(SEARCHED_TREES), "shrinkage": SEARCHED_RATES}
    options = {"validation": task.held_out, "metric": "cross_entropy", "no_refit": True}
    result = gridtune.search("gbm", task.x, task.y, grid, as_given=True, **options)
    return lambda: result.score


def run_lightgbm(task: Task, quantized: bool = False) -> Loss:
    settings = {"objective": "binary", "min_data_in_leaf": MIN_ROWS, "num_leaves": task.leaves}
    settings |= {"bagging_fraction": task.bag, "bagging_freq": int(task.bag < 1)}
    settings |= {"use_quantized_grad": quantized, "verbose": -1}
    rows = lightgbm.Dataset(task.x, task.y)
    if not task.is_search:
        model = lightgbm.train(settings | {"learning_rate": RATE}, rows, N_TREES)
        return lambda: task.loss(model.predict(task.held_out[0]))
    watched, curves = [rows.create_valid(*task.held_out)], []
    for rate in SEARCHED_RATES:
        log: dict[str, dict[str, list[float]]] = {}
        options = {"valid_sets": watched, "callbacks": [lightgbm.record_evaluation(log)]}
        lightgbm.train(settings | {"learning_rate": rate}, rows, SEARCHED_TREES[-1], **options)
        curves.append(log["valid_0"]["binary_logloss"])
    return best_of(curves)


def run_xgboost(task: Task) -> Loss:
    settings = {"objective": "binary:logistic", "subsample": task.bag}
    settings |= {"grow_policy": "lossguide", "max_leaves": task.leaves, "max_depth": 0}
    rows = xgboost.QuantileDMatrix(task.x, task.y)
    if not task.is_search:
        model = xgboost.train(settings | {"eta": RATE}, rows, N_TREES)
        return lambda: task.loss(model.inplace_predict(task.held_out[0]))
    watched, curves = [(xgboost.DMatrix(*task.held_out), "held_out")], []
    for rate in SEARCHED_RATES:
        log: dict[str, dict[str, list[float]]] = {}
        options = {"evals": watched, "evals_result": log, "verbose_eval": False}
        xgboost.train(settings | {"eta": rate}, rows, SEARCHED_TREES[-1], **options)
        curves.append(log["held_out"]["logloss"])
    return best_of(curves)


def run_sklearn(task: Task) -> Loss:
    """It cannot keep its bins from one fit to the next."""
    new = partial(
        HistGradientBoostingClassifier, max_leaf_nodes=task.leaves, min_samples_leaf=MIN_ROWS
    )
    if not task.is_search:
        model = new(learning_rate=RATE, max_iter=N_TREES, early_stopping=False).fit(task.x, task.y)
        return lambda: task.loss(model.predict_proba(task.held_out[0])[:, 1])
    n_trees, losses = SEARCHED_TREES[-1], []
    for rate in SEARCHED_RATES:
        model = new(learning_rate=rate, max_iter=n_trees, early_stopping=False).fit(task.x, task.y)
        stages = list(model.staged_predict_proba(task.held_out[0]))
        losses += [task.loss(stages[n - 1][:, 1]) for n in SEARCHED_TREES]
    return lambda: min(losses)


PROGRAMS: dict[str, Callable[[Task], Loss]] = {
    "gbm": run_gbm,
    "LightGBM": run_lightgbm,
    "quantized": partial(run_lightgbm, quantized=True),
    "XGBoost": run_xgboost,
    "scikit-learn": run_sklearn,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--job", nargs="+", choices=["fit", "search"], default=["fit", "search"])
    parser.add_argument("--leaves", type=int, nargs="+", default=[49, 255])
    parser.add_argument("--bag", type=float, nargs="+", default=[1, 0.5])
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    options = parser.parse_args()
    x, y = make_classification(
        N_ROWS + N_HELD_OUT, N_COLUMNS, n_informative=20, n_clusters_per_class=8, random_state=1
    )
    print("| Job | Leaves | Bag | Program | Seconds | Held-out cross-entropy |")
    print("|---|--:|--:|---|--:|--:|")
    for job, leaves, bag, name in product(options.job, options.leaves, options.bag, options.only):
        if name == "scikit-learn" and bag < 1:  # it has no bagging
            continue
        task = Task(x[:N_ROWS], y[:N_ROWS], (x[N_ROWS:], y[N_ROWS:]), leaves, bag, job == "search")
        # A virtual machine is slow to hand back pages that have lain idle, and whichever program
        # came first would pay for that.
        np.ones(WARMED_BYTES, np.uint8)
        start = time.perf_counter()
        loss = PROGRAMS[name](task)
        seconds = time.perf_counter() - start
        print(f"| {job} | {leaves} | {bag} | {name} | {seconds:.2f} | {loss():.4f} |", flush=True)


if __name__ == "__main__":
    main()
