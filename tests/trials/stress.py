#!/usr/bin/env python3
"""Runs gridtune's features on large tables and on bad input, under caps on time and memory.

long, wide, classes  A table with many rows, many columns, or many classes and levels.
sparse               Sparse rows with 200,000 columns.
candidates           Thousands of candidates on a small table.
bad                  Bad input, which must get a quick refusal that names the cause.
files                Each table of --files, which must give a result or a refusal.

It makes its own tables, and needs NumPy and Polars. It takes about four minutes on one core.
"""

import argparse
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from large_data import ROOT, memory_in_use

MEGABYTES = 2048  # each search is told so too
REFUSAL_SECONDS = 5
N_LONG = 1_000_000
N_NEW = 5  # rows to explain, which takes a second each on a wide table


@dataclass
class Outcome:
    status: int
    out: str
    err: str
    seconds: float
    megabytes: int


# Says what is wrong with an outcome, or nothing.
Check = Callable[[Outcome], str]


@dataclass
class Case:
    command: str
    check: Check
    seconds: float = 40


def succeeds(outcome: Outcome) -> str:
    return f"status {outcome.status}: {outcome.err[-300:]}" if outcome.status else ""


def learns(outcome: Outcome) -> str:
    """The search ended with a model that beats the baseline, and none of its fits failed."""
    if outcome.status:
        return succeeds(outcome)
    result = json.loads(outcome.out)
    for candidate in result["candidates"]:
        if candidate["status"] in ("failed", "crashed", "timeout"):
            return f"{candidate['model']}: {candidate['reason']}"
    score = (result.get("ensemble") or result["best"])["score"]
    if not result["final"] or score >= result["baseline"]:
        return f"no model beats the baseline: {score} against {result['baseline']}"
    return ""


def writes_rows(count: int) -> Check:
    def check(outcome: Outcome) -> str:
        n_rows = outcome.out.count("\n") - 1
        return succeeds(outcome) or ("" if n_rows == count else f"{n_rows} rows, not {count}")

    return check


def refuses(cause: str) -> Check:
    def check(outcome: Outcome) -> str:
        if outcome.status in (1, 2) and cause in outcome.err:
            return ""
        return f"status {outcome.status}, and no word of {cause!r}: {outcome.err[-300:]}"

    return check


def answers_or_refuses(outcome: Outcome) -> str:
    is_clear = outcome.status in (1, 2) and "gridtune: " in outcome.err
    return succeeds(outcome) if not is_clear or "crash" in outcome.err else ""


def search(arguments: str, seconds: float = 40) -> Case:
    return Case(f"search {arguments} --memory {MEGABYTES}M --json", learns, seconds)


def budgeted(arguments: str, seconds: float) -> Case:
    return search(f"{arguments} --time-budget {seconds}", 1.2 * seconds + 0.5)


def write_tables(name: str, n_rows: int, n_columns: int, n_classes: int, n_levels: int) -> None:
    """Writes NAME.csv and NAME.parquet, with the responses `y` and `amount`, and NAME-new.csv.

    The responses follow four of the numbers and the factor `town`. One column has gaps.
    """
    random = np.random.default_rng(1)
    x = random.normal(size=(n_rows, n_columns)).round(3)
    town = random.integers(n_levels, size=n_rows)
    amount = 2 * x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + np.cos(town) / 2
    amount += 0.3 * random.normal(size=n_rows)
    y = np.searchsorted(np.quantile(amount, np.arange(1, n_classes) / n_classes), amount)
    x[random.random(n_rows) < 0.05, 4] = np.nan
    table = pl.DataFrame(x, schema=[f"x{j}" for j in range(n_columns)]).fill_nan(None)
    table = table.with_columns(
        town=pl.Series([f"t{level}" for level in town]),
        colour=pl.Series(random.choice(["red", "green", "blue"], n_rows)),
        amount=pl.Series(amount.round(3)),
        y=pl.Series([f"c{label}" for label in y]),
    )
    table.write_csv(f"{name}.csv")
    table.write_parquet(f"{name}.parquet")
    table.head(N_NEW).write_csv(f"{name}-new.csv")


def classes_of(name: str) -> str:
    return f"{name}.csv --target y --drop amount"


def amounts_of(name: str) -> str:
    return f"{name}.parquet --target amount --drop y"


def uses_of(run: str, name: str) -> Iterator[Case]:
    yield Case(f"show {run}", succeeds)
    yield Case(f"explain {run} {name}-new.csv", writes_rows(N_NEW))
    yield Case(f"explain {run} {name}.csv --effects", succeeds)


def long_table() -> Iterator[Case]:
    write_tables("long", N_LONG, 12, 2, 20_000)
    classes, amounts = classes_of("long"), amounts_of("long")
    yield budgeted(f"auto {classes} --costs fp=1,fn=4 --out long-auto", 12)
    yield from uses_of("long-auto", "long")
    yield Case("predict long-auto long.parquet --probabilities", writes_rows(N_LONG))
    yield search(f"gbm,glm {amounts} n.trees=20,60 --as-given --cv 3 --ensemble --out long-sum")
    yield Case("predict long-sum long.csv --interval 0.9", writes_rows(N_LONG))
    yield search(f"encode+gbm {amounts} n.trees=40 --as-given --cv 3 --out long-gbm")
    yield Case("explain long-sum long.parquet --top 2", writes_rows(N_LONG))
    yield from uses_of("long-gbm", "long")
    yield Case("compare long-sum long-gbm --metric mae", succeeds)
    yield search(f"rpart {classes} minsplit=2^1:8 minbucket=2^0:7 cp=0 --halving")
    yield search(f"normalize+balance+pca+glm {classes} components=8,14 --as-given --cv 2")
    yield budgeted(f"ksvm {amounts} --out long-svm", 6)
    yield Case("predict long-svm long-new.csv --interval 0.9", writes_rows(N_NEW))
    for model in "mlp", "xgboost", "nystroem+glm", "select+ksvm":
        yield budgeted(f"{model} {classes}", 6)


def wide_table() -> Iterator[Case]:
    write_tables("wide", 500, 3000, 3, 5)
    classes, amounts = classes_of("wide"), amounts_of("wide")
    yield budgeted(f"auto {amounts} --out wide-auto", 6)
    yield from uses_of("wide-auto", "wide")
    yield search(f"select+ksvm {classes} top=2,20 cost=1,4 --as-given --ensemble --out wide-svm")
    yield from uses_of("wide-svm", "wide")
    yield search(f"normalize+pls+glm {amounts} components=1,3 --as-given --cv 3")
    yield search(f"xgboost {classes} nrounds=5,10 max_depth=2 --as-given --cv 3")
    for model in "mlp", "pca+glm", "nystroem+glm", "encode+glm":  # these need not find the signal
        yield Case(f"search {model} {classes} --time-budget 3 --memory {MEGABYTES}M", succeeds, 4.1)


def many_classes() -> Iterator[Case]:
    write_tables("classes", 10_000, 8, 100, 1000)
    classes = classes_of("classes")
    costs = [{"actual": f"c{a}", **{f"c{b}": abs(a - b) for b in range(100)}} for a in range(100)]
    pl.DataFrame(costs).write_csv("costs.csv")
    yield budgeted(f"auto {classes} --out classes-auto", 6)
    yield from uses_of("classes-auto", "classes")
    yield budgeted(f"mlp {classes} --costs costs.csv --out classes-mlp", 3)
    yield Case("score classes-mlp classes.csv", succeeds)
    yield Case("compare classes-auto classes-mlp", succeeds)


def sparse_rows() -> Iterator[Case]:
    """The first column gives the class, with noise, and each row has 30 others."""
    random = np.random.default_rng(1)
    lines = []
    for x in random.normal(size=20_000):
        others = " ".join(f"{j}:1" for j in np.unique(random.integers(2, 200_000, size=30)))
        lines.append(f"{1 if x > random.normal() / 2 else -1} 1:{x:.3f} {others}\n")
    Path("sparse.txt").write_text("".join(lines))
    Path("sparse-new.txt").write_text("".join(lines[:N_NEW]))
    yield budgeted("auto sparse.txt --out sparse-auto", 6)
    yield Case("explain sparse-auto sparse-new.txt --top 2", writes_rows(N_NEW))
    yield Case("explain sparse-auto sparse.txt --effects", succeeds)
    yield budgeted("select+glm sparse.txt top=10,1000 --ensemble", 3)
    for model in "mlp", "pca+glm", "normalize+glm", "encode+glm", "interact+glm", "nystroem+glm":
        command = f"search {model} sparse.txt --time-budget 3 --memory {MEGABYTES}M"
        yield Case(command, answers_or_refuses, 10)


def many_candidates() -> Iterator[Case]:
    write_tables("small", 400, 6, 2, 5)
    classes, amounts = classes_of("small"), amounts_of("small")
    trees = "n.trees=1:100 interaction.depth=1:5 shrinkage=0.02:0.3:0.02"
    yield search(f"gbm {classes} {trees} --ensemble --out many-sum")
    yield search(f"gbm {classes} {trees} --costs fp=1,fn=3 --out many-costs")
    yield Case("compare many-sum many-costs --metric error", succeeds)
    yield Case("show many-costs", succeeds)
    yield search("--from many-sum shrinkage=0.4")
    yield Case("fit --from many-costs --rank 20000", succeeds)
    yield search(f"rpart {amounts} minsplit=2:201 minbucket=1:100 --as-given --halving")
    yield search(f"normalize+select+pca+knn {amounts} top=4:10 components=1:4 k=1:50 --ensemble")
    yield search(f"xgboost {amounts} nrounds=1:100 max_depth=1:4 eta=0.1,0.3 --ensemble")
    yield budgeted(f"mlp {classes} --strategy tpe --trials 5000 dropout=0..0.5 width=4..64", 3)


def write_bad_files() -> None:
    parquet = Path("few.parquet").read_bytes()
    Path("cut.parquet").write_bytes(parquet[: len(parquet) // 2])
    Path("holed.parquet").write_bytes(parquet[:100] + bytes(2000) + parquet[2100:])
    pl.read_parquet("few.parquet").head(0).write_parquet("empty.parquet")
    pl.DataFrame({"x": [[1], [2]] * 20, "y": ["a", "b"] * 20}).write_parquet("lists.parquet")
    Path("one-class.csv").write_text("x,y\n" + "".join(f"{i},a\n" for i in range(40)))
    Path("three-rows.csv").write_text("x,y\n1,a\n2,b\n3,a\n")
    Path("other.csv").write_text("p,q\n1,2\n")
    Path("gap-costs.csv").write_text("actual,c0,c1\nc0,0,\nc1,1,0\n")
    Path("no-run").mkdir()
    model = Path("few-classes/model.gtm").read_bytes()
    Path("cut.gtm").write_bytes(model[: len(model) // 2])


def bad_input() -> Iterator[Case]:
    write_tables("few", 200, 6, 2, 5)
    classes, amounts = classes_of("few"), amounts_of("few")
    yield search(f"glm,rpart {classes} --ensemble --out few-classes")
    yield search(f"glm {amounts} --out few-amounts")
    write_bad_files()
    causes = {
        "search auto one-class.csv --target y": "class",
        "search auto three-rows.csv --target y": "rows",
        f"search auto {classes} --time-budget -1": "--time-budget",
        f"search auto {classes} --time-budget nan": "--time-budget",
        f"search auto {classes} --memory 1K": "memory",
        f"search auto {classes} cost=1": "auto",
        f"search auto+glm {classes}": "auto",
        f"search auto {classes} --cv 1000000": "folds",
        f"search mlp {classes} width=4096 layers=8 networks=100": "memory",
        f"search mlp {classes} epochs=1:100000 width=1:4096": "candidates",
        f"search encode+glm {classes} columns=1000000": "columns",
        f"search nystroem+glm {classes} gamma=0": "gamma",
        f"search pca+glm {classes} components=100000": "components",
        f"search balance+glm {amounts}": "balance",
        f"search pca+pca {classes}": "pca",
        f"search xgboost {classes} objective=reg:gamma": "objective",
        f"search glm {classes} --costs fp=1e308,fn=1": "cost",
        f"search glm {classes} --costs fp=0,fn=0": "cost",
        f"search glm {classes} --costs gap-costs.csv": "cost",
        f"search glm {classes} --costs few.parquet": "--costs",
        f"search glm {amounts} --costs fp=1,fn=2": "--costs",
        "search glm cut.parquet --target y": "cut.parquet",
        "search glm holed.parquet --target y": "holed.parquet",
        "search glm empty.parquet --target y": "empty.parquet",
        "search glm lists.parquet --target y": '"x"',
        "predict few-classes few.csv --interval 0.9": "regression",
        "predict few-amounts few.csv --interval 1": "--interval",
        "predict few-amounts few.csv --interval 0.999999": "held-out",
        "explain few-classes other.csv": "no columns",
        "explain few-classes other.csv --effects": "no columns",
        "explain few-classes few.csv --class c9": "c9",
        "explain few-classes few.csv --top -1": "--top",
        "explain cut.gtm few.csv": "damaged",
        "compare few-classes few-amounts --metric auc": "few-amounts",
        "compare few-classes no-run": "no-run",
        "show no-run": "no-run",
        "fit --from few-classes --rank 999999999": "rank",
    }
    for command, cause in causes.items():
        yield Case(command, refuses(cause), REFUSAL_SECONDS)


def given_files(folder: Path) -> Iterator[Case]:
    """The response is the column `y`, or else the last."""
    for path in sorted(folder.glob("*.csv")):
        names = path.read_text().splitlines()[0].replace('"', "").split(",")
        table, run = shlex.quote(str(path)), shlex.quote(f"file-{path.stem}")
        target = shlex.quote("y" if "y" in names else names[-1])
        for command in (
            f"search auto {table} --target {target} --time-budget 0.3 --out {run}",
            f"explain {run} {table} --top 2",
            f"explain {run} {table} --effects",
        ):
            yield Case(command, answers_or_refuses, 10)


def run_capped(gridtune: Path, case: Case) -> Outcome:
    """Ends the command and its workers once they pass either cap."""
    command = [str(gridtune), *shlex.split(case.command)]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.monotonic()
        seconds, megabytes = 0.0, 0
        with subprocess.Popen(command, stdout=out, stderr=err, process_group=0) as run:
            while run.poll() is None:
                megabytes = max(megabytes, memory_in_use(run.pid) >> 20)
                if seconds > case.seconds or megabytes > MEGABYTES:
                    os.killpg(run.pid, signal.SIGKILL)
                time.sleep(min(0.1, 0.005 + seconds / 20))
                seconds = time.monotonic() - started
        out.seek(0)
        err.seek(0)
        return Outcome(run.returncode, out.read(), err.read(), seconds, megabytes)


def passes(gridtune: Path, case: Case) -> bool:
    outcome = run_capped(gridtune, case)
    if outcome.status == -signal.SIGKILL:
        fault = f"it passed the cap of {case.seconds:g} s or of {MEGABYTES} MB"
    else:
        fault = case.check(outcome).strip()
    measured = f"{outcome.seconds:5.1f} s {outcome.megabytes:5} MB"
    print("FAILED" if fault else "ok    ", measured, case.command, flush=True)
    if fault:
        print("      ", fault, flush=True)
    return not fault


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trials", nargs="*", help="by default all")
    parser.add_argument("--gridtune", type=Path, default=ROOT / "build/bin/gridtune")
    parser.add_argument("--files", type=Path, default=ROOT / "examples/data")
    parser.add_argument("--keep", type=Path, help="an empty folder to leave the tables and runs in")
    given = parser.parse_args()
    gridtune = given.gridtune.resolve()
    trials = {
        "long": long_table(),
        "wide": wide_table(),
        "classes": many_classes(),
        "sparse": sparse_rows(),
        "candidates": many_candidates(),
        "bad": bad_input(),
        "files": given_files(given.files.resolve()),
    }
    if not set(given.trials) <= set(trials):
        parser.error(f"the trials are {', '.join(trials)}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(given.keep or folder)
        cases = (case for name in given.trials or trials for case in trials[name])
        n_failed = sum(not passes(gridtune, case) for case in cases)
    print(f"{n_failed} failed")
    return 1 if n_failed else 0


if __name__ == "__main__":
    sys.exit(main())
