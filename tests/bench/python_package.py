"""Times one case through the Python package, and prints its seconds and its score as JSON:

python_package.py pandas|Polars|NumPy|GridSearchCV CASE

The table is already in memory. Jobs other than a search score as peers/models.py says.
"""

import importlib
import json
import subprocess
import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd
from case import N_EXPLAINED_ROWS, N_SINGLE_ROWS, Case
from peers.tables import checksum, load, read_frame
from timing import fastest

import gridtune
from gridtune._paths import command_path


def convert(frame: pd.DataFrame, through: str) -> Any:
    if through == "Polars":
        return importlib.import_module("polars").from_pandas(frame)
    return np.ascontiguousarray(frame) if through == "NumPy" else frame


def options_of(case: Case) -> dict[str, Any]:
    given = {"no-calibration": "true"} | case.options
    return {name.replace("-", "_"): value for name, value in given.items()}


def search(case: Case, through: str) -> tuple[float, float]:
    table = convert(read_frame(case.file()), through)
    options = options_of(case) | {"fold_column": "fold", "metric": case.metric or None}
    return fastest(
        lambda: gridtune.search(case.model, table, case.formula(), case.grid, **options).score
    )


def drop_in(case: Case) -> tuple[float, float]:
    searches = importlib.import_module("peers.searches")
    grid_search = importlib.import_module("gridtune.sklearn").GridSearchCV
    return fastest(searches.whole_search(case, load(case.data), grid_search))


def explain(case: Case, model: gridtune.Model, x: Any) -> tuple[float, float]:
    """It leaves the model's trees for the peers to explain."""
    model.save("explained.gtm")
    with open("explained.trees", "w") as trees:
        subprocess.run([command_path(), "export", "explained.gtm"], stdout=trees, check=True)
    class_ = None if case.is_regression() else model.classes_[1]
    seconds, values = fastest(lambda: model.explain(x[:N_EXPLAINED_ROWS], class_=class_).values)
    return seconds, checksum(values)


def with_one_model(case: Case, through: str) -> tuple[float, float]:
    frame = read_frame(case.file()).drop(columns="fold")
    y = frame.pop("y").to_numpy()
    x = convert(frame, through)

    def fit() -> gridtune.Model:
        return gridtune.fit(case.model, x, y, case.values(), **options_of(case))

    seconds, model = fastest(fit) if case.job == "fit" else (0, fit())
    if case.job == "explain":
        return explain(case, model, x)
    if case.job == "effects":
        seconds, effects = fastest(lambda: model.effects(x, y, repeats=5))
        return seconds, effects.importance["importance"].sum()
    if case.job == "predict":
        seconds, _ = fastest(lambda: model.predict_proba(x))
    if case.job == "row":
        rows = [x[i : i + 1] for i in range(N_SINGLE_ROWS)]
        seconds, _ = fastest(lambda: [model.predict_proba(row) for row in rows])
    return seconds, np.mean(model.predict(x) != y)


def time_case(case: Case, through: str) -> tuple[float, float]:
    if through == "GridSearchCV":
        return drop_in(case)
    return (search if case.job == "search" else with_one_model)(case, through)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    try:
        seconds, score = time_case(Case(**json.loads(sys.argv[2])), sys.argv[1])
        print(json.dumps({"seconds": seconds, "score": float(score)}))
    except ModuleNotFoundError as error:
        print(json.dumps({"missing": str(error)}))
