"""Reading a file into numbers and factors.

The score is the sum of the predictors' magnitudes. A factor's value is its place among the sorted
levels, from 0, and a word's is 1 in each row that has it.
"""

import importlib
from collections.abc import Callable
from typing import Any

import pandas as pd
from case import Case
from timing import fastest

# Each takes a file, and its columns of text. It returns a job, and how to make pandas' frame of the
# job's answer.
Reading = tuple[Callable[[], Any], Callable[[Any], pd.DataFrame]]


def is_parquet(path: str) -> bool:
    return path.endswith(".parquet")


def by_pandas(path: str, texts: list[str]) -> Reading:
    return lambda: pd.read_csv(path, dtype=dict.fromkeys(texts, "category")), pd.DataFrame


def by_polars(path: str, texts: list[str]) -> Reading:
    polars = importlib.import_module("polars")
    types = dict.fromkeys(texts, polars.Categorical)
    if is_parquet(path):
        return lambda: polars.read_parquet(path).cast(types), polars.DataFrame.to_pandas
    return lambda: polars.read_csv(path, schema_overrides=types), polars.DataFrame.to_pandas


def by_pyarrow(path: str, texts: list[str]) -> Reading:
    pyarrow = importlib.import_module("pyarrow")
    if is_parquet(path):
        parquet = importlib.import_module("pyarrow.parquet")
        return lambda: parquet.read_table(path, read_dictionary=texts), pyarrow.Table.to_pandas
    csv = importlib.import_module("pyarrow.csv")
    types = dict.fromkeys(texts, pyarrow.dictionary(pyarrow.int32(), pyarrow.string()))
    options = csv.ConvertOptions(column_types=types)
    return lambda: csv.read_csv(path, convert_options=options), pyarrow.Table.to_pandas


def by_duckdb(path: str, _texts: list[str]) -> Reading:
    """The library that gridtune wraps. It leaves text as text."""
    duckdb = importlib.import_module("duckdb")
    return lambda: duckdb.read_parquet(path).to_arrow_table(), lambda table: table.to_pandas()


READERS = {"pandas": by_pandas, "Polars": by_polars, "PyArrow": by_pyarrow, "DuckDB": by_duckdb}


def time_table(path: str, peer: str) -> tuple[float, float]:
    head = pd.read_parquet(path) if is_parquet(path) else pd.read_csv(path, nrows=100)
    texts = list(head.select_dtypes(exclude="number"))
    job, to_frame = READERS[peer](path, texts)
    seconds, table = fastest(job)
    frame = to_frame(table).drop(columns=["y", "fold"])
    for name in frame.columns.intersection(texts):
        frame[name] = pd.factorize(frame[name].astype(str), sort=True)[0]
    return seconds, abs(frame.to_numpy(float)).sum()


def time_case(case: Case, peer: str) -> tuple[float, float]:
    if case.is_sparse():
        datasets = importlib.import_module("sklearn.datasets")
        seconds, (x, _) = fastest(lambda: datasets.load_svmlight_file(case.file()))
    elif "words" in case.formula():
        text = importlib.import_module("sklearn.feature_extraction.text")
        counter = text.CountVectorizer(max_features=100, binary=True)
        seconds, x = fastest(lambda: counter.fit_transform(pd.read_csv(case.file())["text"]))
    else:
        return time_table(case.file(), peer)
    return seconds, abs(x).sum()
