#!/usr/bin/env python3
"""Runs `auto`, or another tool that chooses a model by itself, on real tables.

A table is a folder with train.csv and test.csv, whose response `y` is text for classes. Each run
adds a line to the results: the test log loss or RMSE, and the times to fit and to predict. The
tool's Python package has to be installed.
"""

import argparse
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from automl_tools import TOOLS, has_classes
from sklearn.metrics import log_loss, root_mean_squared_error


def measure(table: Path, tool: str, seconds: float) -> dict[str, object]:
    train, test = pd.read_csv(table / "train.csv"), pd.read_csv(table / "test.csv")
    truth = test.pop("y")
    start = time.perf_counter()
    fitted = TOOLS[tool](train, seconds)
    fit_seconds = time.perf_counter() - start

    predictions = np.asarray(fitted.predict(test), dtype=float)
    if has_classes(train):
        loss = log_loss(truth, predictions, labels=sorted(train["y"].unique()))
    else:
        loss = root_mean_squared_error(truth, predictions)
    row = test.head(1)
    return {
        "group": table.resolve().parent.name,
        "table": table.name,
        "tool": tool,
        "budget": seconds,
        "fit_seconds": fit_seconds,
        "loss": loss,
        "reported_loss": fitted.reported_loss,
        "batch_seconds": min(timeit.repeat(lambda: fitted.predict(test), number=1, repeat=1)),
        "row_seconds": min(timeit.repeat(lambda: fitted.predict(row), number=1, repeat=3)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--tool", choices=TOOLS, default="auto")
    parser.add_argument("--seconds", type=float, default=12, help="0 gives auto no budget")
    parser.add_argument("--results", type=Path, required=True, help="a CSV file to add to")
    arguments = parser.parse_args()
    for table in arguments.tables:
        line = pd.DataFrame([measure(table, arguments.tool, arguments.seconds)])
        is_new = not arguments.results.exists()
        line.to_csv(arguments.results, mode="a", header=is_new, index=False, float_format="%.6g")
        print(line.to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
