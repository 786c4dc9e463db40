#!/usr/bin/env python3
"""Measures what share of unseen rows the intervals cover, on real tables from R's packages.

    interval_coverage.py GRIDTUNE [MODEL OPTIONS...]

Each table is cut at random into a half to search on and a half to predict, of up to 1,500 rows
each. A coverage varies with both halves, so its standard error is that of two samples. It passes
if every coverage is within three of those of its level.
"""

import csv
import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

# The package, the response's column, and the formula.
TABLES = {
    "BostonHousing": ("mlbench", "medv", "medv ~ ."),
    "concrete": ("modeldata", "compressive_strength", "compressive_strength ~ ."),
    "ames": ("modeldata", "Sale_Price", "log(Sale_Price) ~ ."),
    "Sacramento": ("modeldata", "price", "log(price) ~ ."),
    "Chicago": ("modeldata", "ridership", "ridership ~ . - date"),
    "car_prices": ("modeldata", "Price", "Price ~ ."),
    "biomass": ("modeldata", "HHV", "HHV ~ . - sample - dataset"),
}
LEVELS = (0.8, 0.95)
MAX_ROWS = 1500


def run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def write_halves(name: str, folder: Path) -> tuple[int, list[dict[str, str]]]:
    """Returns how many rows there are to search on, and those to predict."""
    code = f"data({name}, package='{TABLES[name][0]}'); write.csv({name}, row.names=FALSE)"
    rows = list(csv.DictReader(run("Rscript", "-e", code).splitlines()))
    random.Random(1).shuffle(rows)
    half = min(len(rows) // 2, MAX_ROWS)
    for file_name, part in (("train.csv", rows[:half]), ("new.csv", rows[half : 2 * half])):
        with (folder / file_name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(part)
    return half, rows[half : 2 * half]


def try_table(program: str, search: list[str], name: str, folder: Path) -> bool:
    _, response, formula = TABLES[name]
    n_train, new = write_halves(name, folder)
    model = folder / "model.gtm"
    run(program, "search", search[0], folder / "train.csv", formula, *search[1:], "--save", model)
    passed = True
    print(f"{name:14} {len(new):5} rows", end="")
    for level in LEVELS:
        output = run(program, "predict", model, folder / "new.csv", f"--interval={level}", "--json")
        pairs = zip(json.loads(output)["predictions"], new, strict=True)
        covered = sum(ends["lower"] <= float(row[response]) <= ends["upper"] for ends, row in pairs)
        error = math.sqrt(level * (1 - level) * (1 / len(new) + 1 / n_train))
        passed &= abs(covered / len(new) - level) <= 3 * error
        print(f"   {level:.0%}: {covered / len(new):.1%} (se {error:.1%})", end="")
    print()
    return passed


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    search = sys.argv[2:] or ["gbm"]
    with tempfile.TemporaryDirectory() as folder:
        passed = [try_table(sys.argv[1], search, name, Path(folder)) for name in TABLES]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
