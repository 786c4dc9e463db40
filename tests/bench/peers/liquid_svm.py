"""liquidSVM's search of a grid of costs and gammas, for a numeric table of two classes."""

import csv
import statistics
from pathlib import Path

from case import Case
from ours import Gridtune
from timing import MissingError, Timing, fastest, run

N_FOLDS = 5
ERROR_COLUMN = 7  # of liquidSVM's log, which has a line for each fit


def write_standardised(table: Path, path: Path) -> None:
    """Sorted by fold, since liquidSVM takes its folds as blocks of rows."""
    with table.open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["fold"])
    classes = sorted({row["y"] for row in rows})
    columns: list[list[float]] = [[classes.index(row["y"]) + 1 for row in rows]]
    for name in [name for name in rows[0] if name not in ("y", "fold")]:
        values = [float(row[name]) for row in rows]
        mean = statistics.fmean(values)
        spread = statistics.fmean((value - mean) ** 2 for value in values) ** 0.5 or 1
        columns.append([round((value - mean) / spread, 7) for value in values])
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(zip(*columns, strict=True))


def search(case: Case, gridtune: Gridtune, program: str | None) -> Timing:
    if not program:
        raise MissingError("--liquid-svm was not given")
    costs, gammas = case.grid["cost"], case.grid["gamma"]
    table, log = gridtune.folder / "liquid.csv", gridtune.folder / "liquid.log"
    write_standardised(gridtune.folder / case.file(), table)
    command = [Path(program).resolve()]
    command += f"-r 1 -s 1.0 0.001 -W 1 -S 2 -f 1 {N_FOLDS} -L 0 -1.0 -T 2".split()
    command += ["-g", "[", *(str(gamma**-0.5) for gamma in gammas), "]"]
    command += ["-l", "[", *map(str, costs), "]", "1", table, log]
    seconds, _ = fastest(lambda: run(command, gridtune.folder))
    size = len(costs) * len(gammas)
    fits = [line.split() for line in log.read_text().splitlines() if line.strip()]
    errors = [float(fit[ERROR_COLUMN]) for fit in fits[-size * N_FOLDS :]]
    return Timing(seconds, min(statistics.fmean(errors[first::size]) for first in range(size)))
