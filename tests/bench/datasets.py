"""Makes the benchmarks' data: datasets.py FOLDER FILE...

A table is NAME.csv or NAME.parquet, whose last columns are the response `y` and the row's `fold`.
Sparse data is NAME.svm, and for R NAME.mtx with the response last. Real data sets come from R's and
scikit-learn's packages. The rest are seeded, and named for their kind and shape: "two-1000x20".
"""

import subprocess
import sys
import warnings
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io, sparse
from sklearn import datasets

# The package, the response, and columns that are no predictors.
IN_R = {
    "attrition": ("modeldata", "Attrition", []),
    "spam": ("kernlab", "type", []),
    "Satellite": ("mlbench", "classes", []),
    "cells": ("modeldata", "class", ["case"]),
    "mlc_churn": ("modeldata", "churn", ["state"]),
    "musk": ("kernlab", "Class", []),
    "Vowel": ("mlbench", "Class", ["V1"]),
    "concrete": ("modeldata", "compressive_strength", []),
    "lending_club": ("modeldata", "Class", []),
    "DNA": ("mlbench", "Class", []),
    "Chicago": ("modeldata", "ridership", ["date"]),
    "meats": ("modeldata", "fat", ["water", "protein"]),
}


def read_r_table(package: str, name: str) -> pd.DataFrame:
    code = f"data({name}, package='{package}'); write.csv({name}, row.names=FALSE)"
    text = subprocess.run(["Rscript", "-e", code], check=True, capture_output=True).stdout
    return pd.read_csv(BytesIO(text))


def from_r(name: str) -> pd.DataFrame:
    package, response, unused = IN_R[name]
    table = read_r_table(package, name).drop(columns=unused).dropna()
    y = table.pop(response)
    table["y"] = "c" + y.astype(str) if name == "musk" else y  # its classes are 0 and 1
    return table


def as_table(x: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(x.round(5)).add_prefix("x")
    table["y"] = y.round(5) if y.dtype.kind == "f" else np.char.add("c", y.astype(str))
    return table


def classes(n_rows: int, n_columns: int, n_classes: int) -> pd.DataFrame:
    return as_table(
        *datasets.make_classification(
            n_rows,
            n_columns,
            n_informative=10,
            n_classes=n_classes,
            flip_y=0.04,
            class_sep=1.5,
            random_state=1,
        )
    )


def numbers(n_rows: int, n_columns: int) -> pd.DataFrame:
    return as_table(*datasets.make_friedman1(n_rows, n_columns, noise=1, random_state=1))


def made_words(count: int) -> np.ndarray:
    random = np.random.default_rng(2)
    syllables = [consonant + vowel for consonant in "bdgklmprstvz" for vowel in "aeiou"]
    return np.array(
        ["".join(random.choice(syllables, random.integers(2, 6))) for _ in range(count)]
    )


def with_factors(n_rows: int, n_columns: int, share: float, joint: str) -> pd.DataFrame:
    """That share of the columns is cut into 2 to 50 levels. Every other factor has levels of two
    words, with `joint` between."""
    table, words = classes(n_rows, n_columns, 2), iter(made_words(100 * n_columns))
    for j, name in enumerate(table.columns[: round(share * n_columns)]):
        levels = [
            next(words) + (joint + next(words) if j % 2 else "")
            for _ in range([2, 5, 12, 3, 50][j % 5])
        ]
        table[name] = np.array(levels, object)[pd.qcut(table[name], len(levels), labels=False)]
    return table


def prose(n_rows: int, n_words: int) -> pd.DataFrame:
    """Sentences whose words are as unevenly used as a language's."""
    random, words = np.random.default_rng(1), made_words(20_000).astype(object)
    chosen = words[(len(words) ** random.random((n_rows, n_words))).astype(int) - 1]
    chosen[:, n_words // 2] += ","
    texts = [" ".join(row).capitalize() + "." for row in chosen]
    return pd.DataFrame({"text": texts, "y": random.choice(["c0", "c1"], n_rows)})


SEEDED = {
    "two": lambda *size: classes(*size, 2),
    "many": lambda *size: classes(*size, 5),
    "numbers": numbers,
    "mixed": lambda *size: with_factors(*size, 0.25, "_"),
    "text": lambda *size: with_factors(*size, 0.9, " "),
    "quoted": lambda *size: with_factors(*size, 0.9, ", "),
    "prose": prose,
}


def write_sparse(path: Path, n_rows: int, n_columns: int) -> None:
    """Up to 50 values a row, in columns that are as unevenly used as words are."""
    random = np.random.default_rng(1)
    columns = (n_columns * random.random(50 * n_rows) ** 4).astype(np.int32)
    x = sparse.csr_matrix(
        (
            random.random(50 * n_rows).round(3) + 0.001,
            columns,
            np.arange(0, 50 * n_rows + 1, 50, dtype=np.int32),
        ),
        (n_rows, n_columns),
    )
    x.sum_duplicates()
    margin = x @ random.normal(size=n_columns)
    y = margin > np.median(margin)
    datasets.dump_svmlight_file(x, y, str(path), zero_based=False)
    io.mmwrite(path.with_suffix(".mtx"), sparse.hstack([x, y[:, None]]))


def make(path: Path) -> None:
    name = path.stem
    kind, _, shape = name.partition("-")
    size = [int(side) for side in shape.split("x") if side]
    if kind == "sparse":
        write_sparse(path, *size)
        return
    if name == "heart":
        table = pd.read_csv(Path(__file__).parents[2] / "examples/data/heart.csv")
        table["y"] = table.pop("class")
    elif name == "wine":
        table = as_table(*datasets.load_wine(return_X_y=True))
    elif name in IN_R:
        table = from_r(name)
    else:
        table = SEEDED[kind](*size)
    table["fold"] = np.random.default_rng(1).permutation(len(table)) % 5
    (table.to_parquet if path.suffix == ".parquet" else table.to_csv)(path, index=False)


if __name__ == "__main__":
    warnings.simplefilter("ignore", pd.errors.PerformanceWarning)
    for wanted in sys.argv[2:]:
        make(Path(sys.argv[1], wanted))
