"""What the trials of the search strategies share: their arguments, and running a search."""

import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RESPONSES = {"attrition": "Attrition"}


@dataclass(frozen=True)
class Problem:
    """A model on a data set whose response is its last column, unless RESPONSES names it."""

    gridtune: Path
    model: str
    data: Path

    def search(self, *arguments: str) -> dict[str, Any]:
        with self.data.open() as file:
            last = file.readline().rstrip("\n").split(",")[-1].strip('"')
        response = RESPONSES.get(self.data.stem, last)
        command = [str(self.gridtune), "search", self.model, str(self.data), "--target", response]
        done = subprocess.run(
            [*command, "--json", "--quiet", "--no-refit", *arguments],
            stdout=subprocess.PIPE,
            check=True,
        )
        return json.loads(done.stdout)


def read_arguments(about: str, models: list[str], seeds: int) -> tuple[list[Problem], range]:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("data", nargs="*", type=Path, help="CSV files; by default the examples")
    parser.add_argument("--gridtune", type=Path, default=ROOT / "build/bin/gridtune")
    parser.add_argument("--model", action="append", choices=models, help=f"default: {models[0]}")
    parser.add_argument("--seeds", type=int, default=seeds)
    given = parser.parse_args()
    files = given.data or sorted((ROOT / "examples/data").glob("*.csv"))
    problems = [
        Problem(given.gridtune, model, file) for model in given.model or models[:1] for file in files
    ]
    return problems, range(1, given.seeds + 1)
