#!/usr/bin/env python3
"""Scores gbm's default search on twelve public tables, beside as many candidates of lightgbm and
xgboost. The tables come from R's packages mlbench and modeldata."""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

# The package, the response, and the metric.
TABLES = {
    "BostonHousing": ("mlbench", "medv", "rmse"),
    "Sacramento": ("modeldata", "price", "rmse"),
    "concrete": ("modeldata", "compressive_strength", "rmse"),
    "Servo": ("mlbench", "Class", "rmse"),
    "attrition": ("modeldata", "Attrition", "cross_entropy"),
    "Sonar": ("mlbench", "Class", "cross_entropy"),
    "Ionosphere": ("mlbench", "Class", "cross_entropy"),
    "Vehicle": ("mlbench", "Class", "cross_entropy"),
    "car_prices": ("modeldata", "Price", "rmse"),
    "biomass": ("modeldata", "HHV", "rmse"),
    "Glass": ("mlbench", "Type", "cross_entropy"),
    "PimaIndiansDiabetes": ("mlbench", "diabetes", "cross_entropy"),
}
GRIDS = {
    "gbm": "",
    "lightgbm": "num_iterations=50:1000:50 learning_rate=0.02,0.1 num_leaves=2,3,5,9,17,33 "
    "min_data_in_leaf=10 bagging_fraction=0.5 bagging_freq=1",
    "xgboost": "nrounds=50:1000:50 eta=0.02,0.1 max_depth=1:6 subsample=0.5",
}


def write_table(name: str, path: Path) -> None:
    script = f"data({name}, package='{TABLES[name][0]}'); "
    script += f"write.csv({name}, commandArgs(TRUE), row.names=FALSE)"
    subprocess.run(["Rscript", "-e", script, str(path)], check=True)


def best_score(gridtune: str, model: str, table: Path) -> float:
    _, response, metric = TABLES[table.stem]
    task = "regression" if metric == "rmse" else "classification"
    command = [gridtune, "search", model, str(table), *GRIDS[model].split(), "--target", response]
    command += ["--task", task, "--metric", metric, "--cv", "5", "--no-refit", "--json", "--quiet"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return float(json.loads(done.stdout)["best"]["score"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gridtune", default="build/bin/gridtune")
    parser.add_argument("--only", nargs="+", choices=GRIDS, default=list(GRIDS))
    given = parser.parse_args()
    print("| Table | Metric |", *(f"`{model}` |" for model in given.only))
    print("|---|---|" + "--:|" * len(given.only))
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (_, _, metric) in TABLES.items():
            write_table(name, table := Path(folder, f"{name}.csv"))
            rows.append([best_score(given.gridtune, model, table) for model in given.only])
            print(f"| {name} | `{metric}` |", *(f"{score:.5g} |" for score in rows[-1]), flush=True)
    means = [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]
    print("| Geometric mean, over the first's | |", *(f"{mean / means[0]:.3f} |" for mean in means))


if __name__ == "__main__":
    main()
