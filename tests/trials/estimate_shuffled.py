#!/usr/bin/env python3
"""Tunes on labels that mean nothing, where the true error of every candidate is 0.5.

    estimate_shuffled.py GRIDTUNE [MODEL NAME=VALUES...]

The predictors are those of the attrition data, and the labels are two equal classes, shuffled anew
for each of 20 seeds. It passes if the corrected error averages 0.5 within 0.02, the winner's own
error averages less, and at least 18 searches draw the baseline warning. With
--ensemble among the values, the cross-fitted error stands for the corrected one.
"""

import csv
import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

DATA = Path(__file__).resolve().parents[2] / "examples" / "data" / "attrition.csv"
N_SEEDS = 20


def write_shuffled(path: Path, seed: int) -> None:
    with DATA.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    labels = ["Yes", "No"] * (len(rows) // 2)
    random.Random(seed).shuffle(labels)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"Attrition": label} for row, label in zip(rows, labels))


def search(program: str, model: str, values: list[str], seed: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shuffled.csv"
        write_shuffled(path, seed)
        command = [program, "search", model, str(path), "Attrition ~ .", *values,
                   "--seed", str(seed), "--no-refit", "--json", "--quiet"]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    model, *values = sys.argv[2:] or ["knn", "k=1:200"]
    results = [search(sys.argv[1], model, values, seed) for seed in range(1, N_SEEDS + 1)]
    raw = statistics.mean(result["best"]["score"] for result in results)
    honest = "ensemble" if "ensemble" in results[0] else "corrected"
    corrected = statistics.mean(result[honest]["score"] for result in results)
    n_warned = sum(any(warning["code"] == "baseline" for warning in result["warnings"])
                   for result in results)
    print(f"{model}: {results[0]['rows']} rows, {len(results[0]['candidates'])} candidates; "
          f"best {raw:.4f}, {honest} {corrected:.4f}, warned {n_warned} of {N_SEEDS} times")
    return 0 if abs(corrected - 0.5) <= 0.02 and raw < corrected and n_warned >= 18 else 1


if __name__ == "__main__":
    sys.exit(main())
