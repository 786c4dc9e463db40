"""The table of results: its rows, its file, and its ranking."""

import csv
import os
import re
from pathlib import Path

from case import Case
from timing import Timing

Row = dict[str, str]

COLUMNS = (
    *("group", "case", "through", "seconds", "megabytes", "peer", "peer_seconds", "ratio"),
    *("floor", "score", "peer_score", "agrees", "other_peers", "machine"),
)
NEGLIGIBLE_SECONDS = 0.01


def machine() -> str:
    processor = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", processor)
    vectors = [
        label for label in ("AVX-512", "AVX2") if label.replace("-", "").lower() in processor
    ]
    cores = f"{len(os.sched_getaffinity(0))} cores"
    return ", ".join([name[1] if name else os.uname().machine, cores, *vectors[:1]])


def new_row(group: str, case: Case, through: str, ours: Timing, peers: dict[str, Timing]) -> Row:
    """The ratio is to the fastest peer, but every peer's score must agree."""
    row = dict.fromkeys(COLUMNS, "") | {"group": group, "case": case.name, "through": through}
    row |= {"seconds": f"{ours.seconds:.3g}", "megabytes": f"{ours.megabytes:.0f}"}
    row |= {"score": f"{ours.score:.6g}", "machine": machine()}
    if not peers:
        return row
    (name, peer), *others = sorted(peers.items(), key=lambda item: item[1].seconds)
    agrees = all(case.agrees(ours.score, timing.score) for timing in peers.values())
    return row | {
        "peer": name,
        "peer_seconds": f"{peer.seconds:.3g}",
        "ratio": f"{peer.seconds / ours.seconds:.3g}",
        "floor": str(case.floor()),
        "peer_score": f"{peer.score:.6g}",
        "agrees": "yes" if agrees else "no",
        "other_peers": "; ".join(f"{other}: {timing.seconds:.3g}" for other, timing in others),
    }


class Table:
    """The file's rows, in the order of `keys`. Rows of cases that no longer exist are dropped."""

    def __init__(self, path: Path, keys: list[tuple[str, str, str]]) -> None:
        self.path = path
        self.rows: dict[tuple[str, str, str], Row | None] = dict.fromkeys(keys)
        for row in csv.DictReader(path.read_text().splitlines() if path.exists() else []):
            if key_of(row) in self.rows:
                self.rows[key_of(row)] = row

    def replace(self, row: Row) -> None:
        """Saves at once, so that an interrupted run keeps what it measured."""
        self.rows[key_of(row)] = row
        with self.path.open("w", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            writer.writerows(filter(None, self.rows.values()))


def key_of(row: Row) -> tuple[str, str, str]:
    return row["group"], row["case"], row["through"]


def describe(row: Row) -> str:
    line = "{group}: {case}, through {through}: {seconds} s, {megabytes} MB".format(**row)
    if not row["peer"]:
        return f"{'':8}{line}"
    line = f"{row['ratio']:>6}x {line}; {row['peer']} {row['peer_seconds']} s"
    if float(row["ratio"]) < float(row["floor"]):
        line += f"; below {row['floor']}x"
    if row["agrees"] == "no":
        line += "; SCORES DIFFER: {score}, {peer_score}".format(**row)
    return line


def print_ranking(rows: list[Row]) -> None:
    ranked = sorted((row for row in rows if row["peer"]), key=lambda row: float(row["ratio"]))
    for title, is_quick in ("Jobs under 10 ms", True), ("The rest", False):
        chosen = [row for row in ranked if (float(row["seconds"]) < NEGLIGIBLE_SECONDS) == is_quick]
        if chosen:
            print(f"\n{title}, the worst ratio first:", *map(describe, chosen), sep="\n")
