"""The searches of peers that are programs."""

import csv
import os
import re
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

from case import Case
from ours import Gridtune
from timing import Timing, fastest, run


def prepare_rows(case: Case, gridtune: Gridtune, model: str, tables: list[str]) -> list[str]:
    """LIBSVM files of the tables' rows, as that model prepares them after a fit to the first."""
    gridtune.command(case, "fit", model, tables[0], case.formula(), "--save", "prepared.gtm")
    for table in tables:
        rows = gridtune.command(case, "export", "prepared.gtm", "--prepared", table).output
        (gridtune.folder / f"{table}.prepared").write_text(rows)
    return [f"{table}.prepared" for table in tables]


def libsvm_search(case: Case, gridtune: Gridtune) -> Timing:
    """LIBSVM's own programs on one holdout, two at a time, and then the final fit."""
    tables = [*gridtune.holdout_files(case.data), case.file()]
    train, test, whole = prepare_rows(case, gridtune, "ksvm", tables)

    def fit(values: tuple, rows: str) -> str:
        cost, gamma = map(str, values)
        settings = ["-q", "-s", "3" if case.is_regression() else "0", "-c", cost, "-g", gamma]
        run(["svm-train", *settings, rows, model := f"{cost}-{gamma}.model"], gridtune.folder)
        return model

    def loss(values: tuple) -> float:
        output = run(["svm-predict", test, fit(values, train), os.devnull], gridtune.folder).output
        number = float(re.findall(r"= ([\d.]+)", output)[0])
        return number**0.5 if case.is_regression() else 1 - number / 100

    def search() -> float:
        candidates = list(product(case.grid["cost"], case.grid["gamma"]))[::-1]  # slowest first
        with ThreadPoolExecutor(2) as pool:
            least, winner = min(zip(pool.map(loss, candidates), candidates, strict=True))
        fit(winner, whole)
        return least

    seconds, least = fastest(search)
    if case.is_regression():  # the prepared response is standardised
        with open(gridtune.folder / tables[0]) as rows:
            least *= statistics.stdev(float(row["y"]) for row in csv.DictReader(rows))
    return Timing(seconds, least)


def liblinear_search(case: Case, gridtune: Gridtune) -> Timing:
    """LIBLINEAR's own search over costs."""
    (rows,) = prepare_rows(case, gridtune, "linear", [case.file()])
    settings = f"-q -s 0 -B 1 -C -v 5 -c {min(case.grid['cost'])}".split()
    seconds, finished = fastest(lambda: run(["liblinear-train", *settings, rows], gridtune.folder))
    return Timing(
        seconds, 1 - float(re.findall(r"accuracy = ([\d.]+)%", finished.output)[-1]) / 100
    )


SEARCHES = {
    "svm-train": libsvm_search,
    "liblinear -C": liblinear_search,
    "gridtune's svm": lambda case, gridtune: gridtune.search(replace(case, model="svm")),
    "the command": lambda case, gridtune: gridtune.search(case),
}
