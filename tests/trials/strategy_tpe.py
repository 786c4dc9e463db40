#!/usr/bin/env python3
"""Compares `tpe` with `random` and with Optuna's TPE, at 60 trials in batches of 4. Optuna's trials
are scored by gridtune, on the same folds. Fails unless `tpe` beats `random` on average, and is at
most two standard errors behind Optuna. Needs the package optuna."""

import csv
import statistics
import sys
import tempfile
import warnings
from dataclasses import dataclass

import optuna

from strategy_common import Problem, read_arguments

N_TRIALS = 60
BATCH = 4


@dataclass(frozen=True)
class Interval:
    name: str
    low: float
    high: float
    log: bool = False

    def typed(self) -> str:
        return f"{self.name}={self.low}..{self.high}{':log' if self.log else ''}"

    def suggest(self, trial: optuna.Trial) -> float:
        pick = trial.suggest_int if isinstance(self.low, int) else trial.suggest_float
        return pick(self.name, self.low, self.high, log=self.log)


KERNEL_SPACE = [Interval("cost", 1e-2, 1e3, log=True), Interval("gamma", 1e-5, 10.0, log=True)]
SPACES = {
    "ksvm": KERNEL_SPACE,
    "svm": KERNEL_SPACE,
    "gbm": [
        Interval("shrinkage", 1e-3, 1.0, log=True),
        Interval("interaction.depth", 1, 8),
        Interval("n.minobsinnode", 1, 20),
        Interval("bag.fraction", 0.3, 1.0),
    ],
}


def own_best(problem: Problem, seed: int, strategy: str) -> float:
    values = [interval.typed() for interval in SPACES[problem.model]]
    options = ["--strategy", strategy, "--trials", str(N_TRIALS), "--seed", str(seed)]
    return problem.search(*values, *options)["best"]["score"]


def score_batch(problem: Problem, seed: int, rows: list[dict[str, float]]) -> list[float]:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
        file.flush()
        candidates = problem.search("--grid", file.name, "--seed", str(seed))["candidates"]
    found = [next(c for c in candidates if row.items() <= c["params"].items()) for row in rows]
    return [c["score"] if c["status"] == "ok" else float("inf") for c in found]


def optuna_best(problem: Problem, seed: int, multivariate: bool) -> float:
    sampler = optuna.samplers.TPESampler(seed=seed, constant_liar=True, multivariate=multivariate)
    study = optuna.create_study(sampler=sampler)
    for _ in range(N_TRIALS // BATCH):
        trials = [study.ask() for _ in range(BATCH)]
        rows = [{part.name: part.suggest(t) for part in SPACES[problem.model]} for t in trials]
        for trial, score in zip(trials, score_batch(problem, seed, rows)):
            study.tell(trial, score)
    return study.best_value


def errors_behind(ours: list[float], theirs: list[float]) -> float:
    """The mean of the paired differences, in its standard errors; negative if ours are better."""
    differences = [round(a - b, 12) for a, b in zip(ours, theirs)]
    spread = statistics.stdev(differences) / len(differences) ** 0.5
    return statistics.mean(differences) / max(spread, 1e-12)


def compare(problem: Problem, seeds: range) -> bool:
    ours = [own_best(problem, seed, "tpe") for seed in seeds]
    rivals = {
        "random": [own_best(problem, seed, "random") for seed in seeds],
        "Optuna": [optuna_best(problem, seed, multivariate=False) for seed in seeds],
        "Optuna, multivariate": [optuna_best(problem, seed, multivariate=True) for seed in seeds],
    }
    behind = {name: errors_behind(ours, scores) for name, scores in rivals.items()}
    print(f"{problem.model} on {problem.data.stem}: tpe {statistics.mean(ours):.5g}")
    for name, scores in rivals.items():
        print(f"  {name:22}{statistics.mean(scores):<10.5g}tpe is {behind[name]:+.1f} SE from it")
    return behind["random"] < 0 and max(behind.values()) <= 2


def main() -> int:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    problems, seeds = read_arguments(__doc__, list(SPACES), seeds=10)
    return 0 if all([compare(problem, seeds) for problem in problems]) else 1


if __name__ == "__main__":
    sys.exit(main())
