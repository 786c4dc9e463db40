#!/usr/bin/env python3
"""Trials on large tables, which it makes. It needs NumPy, and scikit-learn for `halving`.

budget   Every model's default search must end with a model, within 1.2 times --time-budget
         and within --memory.
halving  Times --halving beside the full grid and HalvingGridSearchCV.
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
MODELS = ["gbm", "glm", "knn", "ksvm", "lightgbm", "linear", "mlp", "ranger", "rpart", "svm", "xgboost"]
GRID = {"minsplit": [2 ** (k + 1) for k in range(9)], "minbucket": [2**k for k in range(9)]}


def write_table(path: Path, n_rows: int, n_columns: int, n_classes: int, seed: int) -> None:
    """The classes are equal bands of a noisy function of the first five columns."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n_rows, n_columns))
    signal = x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + x[:, 3] - abs(x[:, 4]) / 2
    signal += 0.4 * random.normal(size=n_rows)
    y = np.searchsorted(np.quantile(signal, np.arange(1, n_classes) / n_classes), signal)
    header = ",".join([*(f"x{j}" for j in range(n_columns)), "y"])
    row = "%.3f," * n_columns + "c%d"
    np.savetxt(path, np.column_stack([x, y]), fmt=row, header=header, comments="")


def memory_in_use(pid: int) -> int:
    """The bytes of a process and its workers, with each shared page counted once."""
    try:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    own = sum(1024 * int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return own + sum(memory_in_use(int(child)) for child in children)


def search(gridtune: Path, model: str, data: Path, *arguments: str) -> dict[str, Any]:
    """The result, with the run's `seconds` and `bytes`. It has no more if the run failed."""
    command = [str(gridtune), "search", model, str(data), "y ~ .", "--json", *arguments]
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        peak = 0
        with subprocess.Popen(command, stdout=output) as run:
            while run.poll() is None:
                peak = max(peak, memory_in_use(run.pid))
                time.sleep(min(0.25, 0.01 + (time.monotonic() - started) / 50))
        measured = {"seconds": time.monotonic() - started, "bytes": peak}
        output.seek(0)
        return {**(json.load(output) if run.returncode == 0 else {}), **measured}


def check_budget(given: argparse.Namespace, data: Path) -> bool:
    n_failed = 0
    for model in given.model or MODELS:
        with tempfile.TemporaryDirectory() as folder:
            limits = [f"--time-budget={given.seconds}", f"--memory={given.megabytes}M"]
            result = search(given.gridtune, model, data, *limits, f"--out={folder}")
            journal = sum(file.stat().st_size for file in Path(folder).glob("journal.*"))
        in_time = result["seconds"] <= 1.2 * given.seconds
        passed = in_time and result["bytes"] <= given.megabytes << 20 and result.get("final")
        n_failed += not passed
        line = f"{model}: {result['seconds']:.1f} s, {result['bytes'] >> 20} MB"
        if result.get("final"):
            line += f", journal {journal >> 20} MB, error {result['best']['score']:.4f}"
            line += f", final fit on {result['final']['rows']} rows"
        print("ok    " if passed else "FAILED", line, flush=True)
    return n_failed == 0


def time_peer(data: Path) -> float:
    importlib.import_module("sklearn.experimental.enable_halving_search_cv")
    from sklearn.model_selection import HalvingGridSearchCV
    from sklearn.tree import DecisionTreeClassifier

    table = np.loadtxt(data, delimiter=",", skiprows=1, dtype=str)
    x, y = table[:, :-1].astype(float), np.unique(table[:, -1], return_inverse=True)[1]
    grid = {"min_samples_split": GRID["minsplit"], "min_samples_leaf": GRID["minbucket"]}
    started = time.monotonic()
    peer = HalvingGridSearchCV(DecisionTreeClassifier(), grid, n_jobs=-1, random_state=1).fit(x, y)
    seconds = time.monotonic() - started
    print(f"HalvingGridSearchCV: {seconds:.2f} s, error {1 - peer.best_score_:.4f}")
    return seconds


def check_halving(given: argparse.Namespace, data: Path) -> bool:
    grid = [f"{name}={','.join(map(str, values))}" for name, values in GRID.items()]
    grid.append("cp=0")
    full = search(given.gridtune, "rpart", data, *grid)
    halved = search(given.gridtune, "rpart", data, *grid, "--halving")
    for name, result in ("full grid", full), ("--halving", halved):
        score, se = result["best"]["score"], result["best"]["se"]
        print(f"{name}: {result['seconds']:.2f} s, error {score:.4f}, se {se:.4f}", flush=True)
    is_close = halved["best"]["score"] <= full["best"]["score"] + full["best"]["se"]
    return bool(5 * halved["seconds"] <= min(full["seconds"], time_peer(data)) and is_close)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trial", choices=["budget", "halving"])
    parser.add_argument("--gridtune", type=Path, default=ROOT / "build/bin/gridtune")
    parser.add_argument("--model", action="append", help="for budget; by default all")
    parser.add_argument("--rows", type=int, help="by default 1,000,000, or 100,000 for halving")
    parser.add_argument("--columns", type=int, default=28)
    parser.add_argument("--classes", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1, help="of the table")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--megabytes", type=int, default=4096)
    parser.add_argument("--data", type=Path, help="keeps the table here, or uses the one there")
    given = parser.parse_args()
    is_budget = given.trial == "budget"
    with tempfile.TemporaryDirectory() as folder:
        data = given.data or Path(folder) / "table.csv"
        if not data.exists():
            n_rows = given.rows or (1_000_000 if is_budget else 100_000)
            write_table(data, n_rows, given.columns, given.classes, given.seed)
        return 0 if (check_budget if is_budget else check_halving)(given, data) else 1


if __name__ == "__main__":
    sys.exit(main())
