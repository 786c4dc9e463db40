"""Times gridtune on one case, through the command line and through the library."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from cases import Case


@dataclass
class Timing:
    seconds: float
    score: float
    megabytes: float = 0  # the peak of the largest process


def run(command: list, folder: Path, environment: dict[str, str]) -> tuple[float, str, float]:
    """The seconds, output and peak megabytes of a whole command."""
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=os.environ | environment, text=True,
                          stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if status != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed")
    return seconds, output, usage.ru_maxrss / 1024


def best_of(command: list, folder: Path, environment: dict[str, str]) -> tuple[float, str, float]:
    """The fastest of up to three runs; a slow command runs once."""
    runs = [run(command, folder, environment)]
    while len(runs) < 3 and sum(seconds for seconds, _, _ in runs) < 1:
        runs.append(run(command, folder, environment))
    return min(runs)


def holdout_files(name: str, folder: Path) -> tuple[str, str]:
    train, test = f"{name}.train.csv", f"{name}.test.csv"
    if not (folder / test).exists():
        with open(folder / f"{name}.csv") as rows, open(folder / train, "w") as first, \
                open(folder / test, "w") as second:
            second.write(header := next(rows))
            first.write(header)
            for row in rows:
                (second if row.endswith(",0\n") else first).write(row)
    return train, test


def arguments(case: Case, folder: Path) -> tuple[str, str, list[str], dict[str, str]]:
    """The file, the formula, the values and the options."""
    values = [f"{name}={','.join(map(str, items))}" for name, items in case.grid.items()]
    options = case.options | ({"metric": case.metric} if case.metric else {})
    if case.data.startswith("sparse"):
        return f"{case.data}.svm", "", values, options
    path = f"{case.data}.csv"
    if case.job == "search" and case.splits == "holdout":
        path, options["validation"] = holdout_files(case.data, folder)
    elif case.job == "search":
        options |= {"loo": "true"} if case.splits == "loo" else {"fold-column": "fold"}
    return path, "y ~ . - fold", values, options


def through_library(case: Case, build: Path, folder: Path) -> Timing:
    path, formula, values, options = arguments(case, folder)
    # As the command line and the peers do, it fits no probabilities that nothing asks for.
    options["no-calibration"] = "true"
    _, output, megabytes = run(
        [build / "tests/bench_library", case.job, case.model, path, formula, " ".join(values),
         *(word for option in options.items() for word in option)], folder, case.environment)
    return Timing(**json.loads(output), megabytes=megabytes)


def through_files(case: Case, build: Path, folder: Path) -> Timing:
    """A whole `fit --save` or `predict`. The score is the model's error on its own rows."""
    path, formula, values, _ = arguments(case, folder)
    program, model = build / "bin/gridtune", "command.gtm"
    seconds, _, megabytes = best_of(
        [program, "fit", case.model, path, formula, *values, "--save", model, "--no-calibration",
         "--quiet"], folder, {})
    if case.job == "predict-file":
        seconds, _, megabytes = best_of([program, "predict", model, path, "--quiet"], folder, {})
    scores = json.loads(run([program, "score", model, path, "--json", "--quiet"], folder, {})[1])["scores"]
    return Timing(seconds, scores.get("error", scores.get("rmse")), megabytes)


def through_command(case: Case, build: Path, folder: Path) -> Timing | None:
    """A search, whole, with its start, reading and final fit; or None for the library's jobs."""
    if case.job.endswith("-file"):
        return through_files(case, build, folder)
    if case.job != "search":
        return None
    path, formula, values, options = arguments(case, folder)
    flags = [f"--{name}" if value == "true" else f"--{name}={value}" for name, value in options.items()]
    seconds, output, megabytes = best_of(
        [build / "bin/gridtune", case.job, case.model, path, *filter(None, [formula]), *values,
         *flags, "--json", "--quiet"], folder, case.environment)
    return Timing(seconds, json.loads(output)["best"]["score"], megabytes)
