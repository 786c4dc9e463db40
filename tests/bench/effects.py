"""Times the web report beside its search, and `effects` on long, wide and slow cases."""

from __future__ import annotations

import pathlib
import time
import warnings
from typing import Any

import numpy as np

import gridtune

EXAMPLES = pathlib.Path(__file__).resolve().parents[2] / "examples/data"


def time_report(model: str, name: str, formula: str) -> None:
    started = time.perf_counter()
    result = gridtune.search(model, EXAMPLES / name, formula)
    searched = time.perf_counter()
    result.to_html()
    written = time.perf_counter()
    print(
        f"{model} on {name}: search {searched - started:.3f} s, report {written - searched:.3f} s"
    )


def time_effects(model: str, n_rows: int, n_columns: int, params: dict[str, Any]) -> None:
    """The response depends on the first, the middle and the last column."""
    x = np.random.default_rng(1).normal(size=(n_rows, n_columns))
    y = 3 * x[:, 0] + 2 * x[:, n_columns // 2] + x[:, -1] ** 2
    fitted = gridtune.fit(model, x[:50_000], y[:50_000], params=params)
    started = time.perf_counter()
    effects = fitted.effects(x, y)
    seconds = time.perf_counter() - started
    leading = ", ".join(effects.importance["predictor"][:3])
    print(f"{model} on {n_rows} x {n_columns}: effects {seconds:.2f} s, led by {leading}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", gridtune.GridtuneWarning)
    time_report("glm", "attrition.csv", "Attrition ~ .")
    time_report("ksvm", "attrition.csv", "Attrition ~ .")
    time_report("gbm", "attrition.csv", "Attrition ~ .")
    time_report("ranger", "attrition.csv", "Attrition ~ .")
    time_effects("gbm", 1_000_000, 20, {"n.trees": 300})
    time_effects("gbm", 1000, 5000, {"n.trees": 50})
    time_effects("knn", 50_000, 50, {})
