#!/usr/bin/env python3
"""Times the Python package: handing over a table, predicting one row, and a whole search.

It needs pandas, Polars, PyArrow and LightGBM, and prints the tables of docs/benchmarks.md.
"""

import subprocess
import tempfile
import timeit
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import gridtune
from gridtune._data import to_data
from gridtune._paths import command_path

HEART = Path(__file__).resolve().parents[2] / "examples/data/heart.csv"


def best(work, repeat=5, number=1):
    return min(timeit.repeat(work, repeat=repeat, number=number)) / number


def make_frame(n_rows, n_numbers, n_categories):
    random = np.random.default_rng(0)
    columns = {f"x{j}": random.normal(size=n_rows) for j in range(n_numbers)}
    for j in range(n_categories):
        codes = random.integers(0, 10, n_rows)
        columns[f"c{j}"] = pd.Categorical.from_codes(codes, [f"level {k}" for k in range(10)])
    return pd.DataFrame(columns)


def labels(frame):
    return (frame["x0"] + frame["x1"] * frame["x2"] > 0).to_numpy()


def time_hand_over():
    frame = make_frame(1_000_000, 15, 5)
    # Polars and Arrow share memory in place of copying it, so all are held against pandas.
    copying = best(frame.copy)
    print("| Table | Handed over, s | `DataFrame.copy`, s | Ratio |\n|---|--:|--:|--:|")
    polars = pl.from_pandas(frame)
    levels = pl.Enum(frame["c0"].cat.categories.tolist())
    tables = {
        "pandas": frame,
        "Arrow": pa.table(frame),
        "Polars, with `Enum`": polars.cast({pl.Categorical: levels}),
        "Polars, with `Categorical`": polars,
    }
    for name, table in tables.items():
        seconds = best(lambda table=table: to_data(table))
        print(f"| {name} | {seconds:.3g} | {copying:.3g} | {seconds / copying:.2f} |")


def time_one_row():
    print("\n| One row of | gridtune, µs | LightGBM, µs | Speed-up |\n|---|--:|--:|--:|")
    for n_numbers, n_categories in ((20, 0), (15, 5), (200, 0), (195, 5)):
        frame = make_frame(2000, n_numbers, n_categories)
        ours = gridtune.fit("gbm", frame, labels(frame), {"n.trees": 100, "interaction.depth": 30})
        settings = {"objective": "binary", "verbose": -1}
        peer = lightgbm.train(settings, lightgbm.Dataset(frame, labels(frame)), 100)
        rows = {f"A frame of {n_numbers} numbers and {n_categories} categories": frame[:1]}
        if not n_categories:
            rows[f"An array of {n_numbers} numbers"] = frame[:1].to_numpy()
        for name, row in rows.items():
            mine = 1e6 * best(lambda row=row, ours=ours: ours.predict_proba(row), number=100)
            theirs = 1e6 * best(lambda row=row, peer=peer: peer.predict(row), number=100)
            print(f"| {name} | {mine:.1f} | {theirs:.1f} | {theirs / mine:.1f}x |")


def time_search(name, model, frame, values):
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        frame.to_csv(file.name, index=False)
        # The command line calibrates only a model that it saves, and Python's is always kept.
        words = [command_path(), "search", model, file.name, "class ~ .", *values.split()]
        words += ["--no-calibration=false"]
        command = best(lambda: subprocess.run(words, check=True, capture_output=True))
    python = best(lambda: gridtune.search(model, frame, "class ~ .", values, quiet=True))
    print(f"| `{model}`, {name} | {python:.3g} | {command:.3g} |")


def time_searches():
    print("\n| Search | Python, s | Command line, s |\n|---|--:|--:|")
    time_search("heart", "ksvm", pd.read_csv(HEART), "cost=0.01,0.1,1,10 kernel=linear,radial")
    frame = make_frame(20_000, 15, 5)
    frame["class"] = labels(frame)
    time_search("20,000 rows", "gbm", frame, "n.trees=50,100 interaction.depth=2,4")


if __name__ == "__main__":
    time_hand_over()
    time_one_row()
    time_searches()
