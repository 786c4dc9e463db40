#!/usr/bin/env python3
"""Races grids of 100 candidates on 10 folds. Fails unless each race ends within one standard error
of the full grid's winner, with at most half the fits."""

import sys

from strategy_common import Problem, read_arguments

KERNEL_GRID = "cost=2^-3:6 gamma=2^-10:-1"
GRIDS = {
    "ksvm": KERNEL_GRID,
    "svm": KERNEL_GRID,
    "gbm": "n.trees=100 interaction.depth=1:5 shrinkage=0.01,0.03,0.1,0.3 n.minobsinnode=2:10:2",
    "rpart": "cp=2^-12:-3 minsplit=4:40:4",
    "knn": "k=1:50 scale=true,false",
}


def race(problem: Problem, seed: int) -> tuple[float, float]:
    """How many standard errors the race ends behind, and its share of the fits."""
    arguments = [*GRIDS[problem.model].split(), "--cv", "10", "--seed", str(seed)]
    full = problem.search(*arguments)
    raced = problem.search(*arguments, "--race")
    winner = next(c for c in full["candidates"] if c["params"] == full["best"]["params"])
    behind = raced["best"]["score"] - winner["score"]
    return behind and behind / winner["se"], raced["fits"]["run"] / full["fits"]["run"]


def main() -> int:
    problems, seeds = read_arguments(__doc__, list(GRIDS), seeds=3)
    passed = True
    print(f"{'model':8}{'data':14}{'same score':>12}{'most SE behind':>16}{'share of fits':>16}")
    for problem in problems:
        behind, shares = zip(*(race(problem, seed) for seed in seeds))
        passed &= max(behind) <= 1 and max(shares) <= 0.5
        same = f"{sum(gap < 1e-9 for gap in behind)} of {len(seeds)}"
        span = f"{min(shares):.2f} to {max(shares):.2f}"
        print(f"{problem.model:8}{problem.data.stem:14}{same:>12}{max(behind):16.2f}{span:>16}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
