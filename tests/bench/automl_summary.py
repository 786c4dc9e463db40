#!/usr/bin/env python3
"""Prints the results of automl.py as Markdown tables, and plots loss against time.

Every loss is taken relative to AutoGluon's on the same table, so that tables can be averaged.
"""

import argparse
from pathlib import Path

import pandas as pd
from matplotlib import pyplot as plt
from scipy.stats import gmean

NAMES = {
    "auto": "gridtune auto",
    "autogluon": "AutoGluon best_quality",
    "flaml": "FLAML",
    "catboost": "CatBoost",
    "optuna": "Optuna with LightGBM",
}
MEASURES = ["loss", "batch_seconds", "row_seconds"]


def read_results(path: Path) -> pd.DataFrame:
    """The latest result of each run, with its measures as ratios to AutoGluon's."""
    results = pd.read_csv(path).drop_duplicates(["table", "tool", "budget"], keep="last")
    reference = results[results["tool"] == "autogluon"].set_index("table")[MEASURES]
    results = results.join(reference, on="table", rsuffix="_reference", how="inner")
    for measure in MEASURES:
        results[f"{measure}_ratio"] = results[measure] / results[f"{measure}_reference"]
    return results


def print_losses(results: pd.DataFrame) -> None:
    print("| Tables | Tool | Budget, s | Median time, s | Wins | Mean loss | Worst loss |")
    print("|---|---|--:|--:|--:|--:|--:|")
    others = results[results["tool"] != "autogluon"]
    for (group, tool, budget), runs in others.groupby(["group", "tool", "budget"]):
        ratios = runs["loss_ratio"]
        print(
            f"| {group} | {NAMES[tool]} | {budget or 'none'} | {runs['fit_seconds'].median():.1f} "
            f"| {(ratios < 1).sum()} of {len(ratios)} | {gmean(ratios):.3f} | {ratios.max():.3f} |"
        )


def print_auto(results: pd.DataFrame) -> None:
    print(
        "\n| Tables | Budget, s | Batch speed-up | One-row speed-up | Reported loss / test loss |"
    )
    print("|---|--:|--:|--:|--:|")
    for (group, budget), runs in results[results["tool"] == "auto"].groupby(["group", "budget"]):
        speed_ups = [1 / runs[f"{measure}_ratio"] for measure in MEASURES[1:]]
        honesty = runs["reported_loss"] / runs["loss"]
        print(
            f"| {group} | {budget or 'none'} |",
            *(f"{gmean(ratios):.3g} (least {ratios.min():.3g}) |" for ratios in speed_ups),
            f"{honesty.mean():.3f} (se {honesty.sem():.3f}) |",
        )


def plot(results: pd.DataFrame, path: Path) -> None:
    groups = results.groupby("group")
    figure, panels = plt.subplots(1, len(groups), figsize=(10, 4), sharey=True, squeeze=False)
    for panel, (group, runs) in zip(panels[0], groups, strict=True):
        points = runs.groupby(["tool", "budget"]).agg(
            seconds=("fit_seconds", "median"), loss=("loss_ratio", gmean)
        )
        for tool, line in points.sort_values("seconds").groupby("tool"):
            panel.plot(line["seconds"], line["loss"], "o-", label=NAMES[tool])
        panel.axhline(1, color="grey", linewidth=0.5)
        panel.set(title=f"{group} tables", xscale="log", xlabel="Median seconds")
    panels[0][0].set(ylabel="Test loss / AutoGluon's (geometric mean)")
    panels[0][-1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path, dpi=90, bbox_inches="tight")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--plot", type=Path, help="an image file to write")
    arguments = parser.parse_args()
    results = read_results(arguments.results)
    print_losses(results)
    print_auto(results)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
