#!/usr/bin/env python3
"""Times the Shapley values of tree models against the shap package and the libraries' own.

    GRIDTUNE_LIBRARY=build/lib/libgridtune.so PYTHONPATH=bindings/python tests/bench/explain.py

gridtune fits each model and exports it, so every tool explains the same trees, on the same rows
held in memory. Each time is the best of `--repeats`, and leaves out loading the model. It fails if
the values differ.
"""

from __future__ import annotations

import argparse
import dataclasses
import pathlib
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np
import shap
import xgboost
from numpy.typing import NDArray

import gridtune
from gridtune._paths import command_path

Values = NDArray[np.float64]  # classes by rows by predictors


@dataclasses.dataclass
class Case:
    model: str
    params: dict[str, int]
    n_columns: int
    n_classes: int  # 0 for a regression
    n_explained: int


CASES = [
    Case("lightgbm", {"num_iterations": 300, "num_leaves": 8}, 20, 2, 4000),
    Case("lightgbm", {"num_iterations": 100, "num_leaves": 31}, 20, 2, 2000),
    Case("lightgbm", {"num_iterations": 50, "num_leaves": 255}, 50, 0, 300),
    Case("lightgbm", {"num_iterations": 40, "num_leaves": 31}, 20, 4, 1000),
    Case("xgboost", {"nrounds": 100, "max_depth": 6}, 20, 2, 2000),
]


def make_table(case: Case) -> tuple[Values, NDArray[Any]]:
    """10,000 rows whose response has interactions, with a twentieth of the values missing."""
    random = np.random.default_rng(1)
    x = random.normal(size=(10_000, case.n_columns)).astype(np.float32).astype(np.float64)
    y = np.sin(2 * x[:, :8]).sum(axis=1) + x[:, 0] * x[:, 8] + (x[:, 9] > 0) * x[:, 10]
    y += x[:, 11:] @ random.normal(size=case.n_columns - 11) / 4 + random.normal(size=len(x))
    x[random.random(x.shape) < 0.05] = np.nan
    if case.n_classes:
        return x, np.digitize(y, np.quantile(y, np.arange(1, case.n_classes) / case.n_classes))
    return x, y


def export(model: gridtune.Model, folder: pathlib.Path) -> bytes:
    model.save(folder / "model.gtm")
    return subprocess.check_output([command_path(), "export", folder / "model.gtm"])


def peers_of(case: Case, exported: bytes, x: Values, threads: int) -> dict[str, Callable[[], Any]]:
    """Each gives rows by classes by predictors."""
    shape = (len(x), -1, case.n_columns + 1)
    booster: Any
    if case.model == "lightgbm":
        booster = lightgbm.Booster(model_str=exported.decode())
        data, options = x, {"pred_contrib": True, "num_threads": threads}
    else:
        booster = xgboost.Booster({"nthread": threads}, model_file=bytearray(exported))
        booster.feature_names = None
        data, options = x, {"pred_contribs": True}
    wrap = xgboost.DMatrix if case.model == "xgboost" else np.asarray
    explainer = shap.TreeExplainer(booster)
    if case.n_classes <= 2:  # its own code cannot read the classes of a LightGBM booster
        explainer.model.model_type = "internal"  # or shap would only call the library
    return {
        case.model: lambda: booster.predict(wrap(data), **options).reshape(shape)[:, :, :-1],
        "shap": lambda: np.atleast_3d(explainer.shap_values(x, check_additivity=False)).swapaxes(
            1, 2
        ),
    }


def best_time(work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), answer


def run(case: Case, threads: int, repeats: int) -> str:
    x, y = make_table(case)
    task = "classification" if case.n_classes else "regression"
    model = gridtune.fit(case.model, x, y, params=case.params, task=task)
    with tempfile.TemporaryDirectory() as folder:
        exported = export(model, pathlib.Path(folder))
    x = x[: case.n_explained]
    classes = list(model.classes_) if case.n_classes > 2 else [None]
    ours, values = best_time(
        lambda: [model.explain(x, class_=k, workers=threads).values for k in classes], repeats
    )
    times, differences = [], []
    for name, work in peers_of(case, exported, x, threads).items():
        seconds, theirs = best_time(work, repeats)
        times.append(seconds)
        differences.append(np.abs(np.stack(values, axis=1) - theirs).max())
        if differences[-1] > (1e-9 if case.model == "lightgbm" else 1e-4):
            raise SystemExit(f"{case}: the values differ from {name}'s by {differences[-1]:g}")
    params = " ".join(f"{name}={value}" for name, value in case.params.items())
    cells = [f"`{case.model} {params}`", case.n_classes or "-", f"{len(x)} x {case.n_columns}"]
    cells += [f"{seconds:.3f} s" for seconds in (ours, *times)]
    cells += [f"{min(times) / ours:.0f}x", f"{max(differences):.0e}"]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="shap")
    print("| Model | Classes | Rows | gridtune | Library | shap | Speed-up | Largest difference |")
    print("|---" * 8 + "|")
    for case in CASES:
        print(run(case, arguments.threads, arguments.repeats), flush=True)


if __name__ == "__main__":
    main()
