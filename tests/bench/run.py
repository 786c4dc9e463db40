#!/usr/bin/env python3
"""Times gridtune beside its peers, checks that the answers agree, and ranks the ratios.

Each row that is measured replaces its old one in the file of results. The exit status is 1 if a
job fails or any answers differ. docs/benchmarks.md has the method, and says what to install.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from case import Case
from cases import GROUPS, LONG_GROUPS
from ours import HERE, Gridtune
from peers.client import Peers
from results import Row, Table, describe, key_of, new_row, print_ranking
from timing import MissingError, Timing, warm_memory

LARGE_BYTES = 15 << 20


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", default="", metavar="PATTERN", help='times the cases whose "GROUP: CASE" matches')
    add("--long", action="store_true", help="includes the cases on a million rows")
    add("--rank", action="store_true", help="times nothing, and ranks the stored rows")
    add("--build", type=Path, default=Path("build"))
    add("--results", type=Path, default=HERE.parents[1] / "docs/results/benchmarks.csv")
    add("--python", nargs="+", default=[sys.executable], help="tried in turn for each peer")
    add("--rscript", nargs="+", default=["Rscript"], help="likewise")
    add("--liquid-svm", help="liquidSVM's program svm-train")
    return parser.parse_args()


def make_tables(cases: list[Case], python: str, folder: Path) -> None:
    if missing := {
        case.file() for case in cases if case.data and not (folder / case.file()).exists()
    }:
        subprocess.run([python, HERE / "datasets.py", folder, *missing], check=True)


class Benchmark:
    def __init__(self, given: argparse.Namespace, folder: Path) -> None:
        self.gridtune = Gridtune(given.build.resolve(), folder, given.python[0], given.rscript[0])
        self.peers = Peers(self.gridtune, given.python, given.rscript, given.liquid_svm)
        self.warmed_megabytes = 4096 if given.long else 512
        self.omissions: list[str] = []
        self.failed = False

    def time_each(
        self, case: Case, names: tuple[str, ...], time: Callable[[Case, str], Timing]
    ) -> dict[str, Timing]:
        timings = {}
        if case.data and (self.gridtune.folder / case.file()).stat().st_size > LARGE_BYTES:
            warm_memory(self.warmed_megabytes)
        for name in names:
            try:
                timings[name] = time(case, name)
            except MissingError as error:
                self.omissions.append(f"Skipped {name} in {case.name}: {error}")
            except subprocess.CalledProcessError as error:
                self.omissions.append(f"FAILED: {name} in {case.name}: {error}")
                self.failed = True
        return timings

    def measure(self, group: str, case: Case) -> list[Row]:
        """A case that has lost all of its peers gives no rows, and so keeps its stored ones."""
        ours = self.time_each(case, case.through, self.gridtune.time)
        peers = self.time_each(case, case.peers, self.peers.time) if ours else {}
        if case.peers and not peers:
            return []
        rows = [new_row(group, case, through, timing, peers) for through, timing in ours.items()]
        self.failed |= any(row["agrees"] == "no" for row in rows)
        return rows


def main() -> int:
    given = parse_arguments()
    every = [(group, case) for group, cases in (GROUPS | LONG_GROUPS).items() for case in cases()]
    keys = [(group, case.name, through) for group, case in every for through in case.through]
    table = Table(given.results, keys)
    chosen = [pair for pair in every if re.search(given.only, f"{pair[0]}: {pair[1].name}")]
    if given.rank:
        names = {(group, case.name) for group, case in chosen}
        print_ranking([row for row in table.rows.values() if row and key_of(row)[:2] in names])
        return 0
    chosen = [(group, case) for group, case in chosen if given.long or group in GROUPS]
    if not chosen:
        sys.exit(f"No case matches {given.only!r}. Those on a million rows need --long.")

    folder = given.build.resolve() / "bench"
    folder.mkdir(exist_ok=True)
    make_tables([case for _, case in chosen], given.python[0], folder)
    benchmark, rows = Benchmark(given, folder), []
    for group, case in chosen:
        for row in benchmark.measure(group, case):
            print(describe(row), file=sys.stderr, flush=True)
            table.replace(row)
            rows.append(row)
    benchmark.peers.close()
    print_ranking(rows)
    print("", *benchmark.omissions, sep="\n")
    return int(benchmark.failed)


if __name__ == "__main__":
    sys.exit(main())
