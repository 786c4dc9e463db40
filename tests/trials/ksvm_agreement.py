#!/usr/bin/env python3
"""Compares ksvm with svm: ksvm_agreement.py GRIDTUNE TABLE.csv...

The response is each table's last column. For linear, radial and polynomial kernels, the dual
objectives must agree to 1e-3, and the errors of converged candidates to 0.005 or two rows. In a
regression the error is the RMSE as a share of the baseline's.
"""
import csv
import json
import re
import subprocess
import sys
from typing import Any

GRIDS = (
    ["kernel=linear", "cost=0.01,0.1,1"],
    ["kernel=radial", "cost=0.25,4,64", "gamma=0.25/p,1/p,4/p"],
    ["kernel=polynomial", "cost=0.25,4", "degree=2,3", "coef0=1"],
)


def run(gridtune: str, *arguments: str) -> Any:
    done = subprocess.run([gridtune, *arguments, "--json", "--quiet"], check=True,
                          stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def objective(gridtune: str, model: str, data: list[str], values: list[str]) -> float:
    summary = run(gridtune, "fit", model, *data, *values)["summary"]
    return float(re.findall(r"Dual objective: (\S+)", summary)[0])


def compare(gridtune: str, table: str) -> bool:
    with open(table, newline="", encoding="utf-8") as file:
        data = [table, "--target", next(csv.reader(file))[-1]]
    worst_error = worst_objective = 0.0
    for grid in GRIDS:
        ours, theirs = (run(gridtune, "search", model, *data, *grid, "--no-refit")
                        for model in ("ksvm", "svm"))
        unit = ours["baseline"] if ours["task"] == "regression" else 1
        allowed = max(0.005, 2 / ours["rows"])
        for mine in ours["candidates"]:
            other = next(c for c in theirs["candidates"] if c["params"] == mine["params"])
            if not (mine["converged"] and other["converged"]):
                print(f"{table}: not converged: {mine['params']}")
                continue
            worst_error = max(worst_error, abs(mine["score"] - other["score"]) / unit / allowed)
            values = [f"{name}={value}" for name, value in mine["params"].items()]
            ratio = (objective(gridtune, "ksvm", data, values)
                     / objective(gridtune, "svm", data, values))
            worst_objective = max(worst_objective, abs(ratio - 1))
    print(f"{table}: objectives within {worst_objective:.1e}, "
          f"errors within {worst_error:.0%} of what is allowed")
    return worst_objective <= 1e-3 and worst_error <= 1


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(0 if all([compare(sys.argv[1], table) for table in sys.argv[2:]]) else 1)
