#!/usr/bin/env python3
"""Kills a search at random moments, resumes it, and compares the end with an unbroken run.

    kill_and_resume.py BUILD_FOLDER [RUNS]
"""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "examples/data/heart.csv"
FILES = ("results.csv", "predictions.csv", "model.gtm")


def command(build: Path, folder: Path) -> list[str]:
    return [str(build / "bin/gridtune"), "search", "gbm,svm", str(DATA), "class ~ .",
            "n.trees=100,200", "interaction.depth=1:4", "shrinkage=0.01,0.1", "cost=2^-2:3",
            "gamma=2^-7:-3", "--metric", "cross_entropy", "--out", str(folder), "--json", "--quiet"]


def stored_cells(folder: Path) -> int:
    """Counted in a copy, so that the resumed run finds the journal just as the kill left it."""
    with tempfile.TemporaryDirectory() as copy:
        for part in folder.glob("journal.sqlite*"):
            shutil.copy(part, copy)
        database = sqlite3.connect(Path(copy) / "journal.sqlite")
        has_cells = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'cells'").fetchone()
        return database.execute("SELECT count(*) FROM cells").fetchone()[0] if has_cells else 0


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    runs = int(sys.argv[2]) if len(sys.argv) > 2 else 50
    moments = random.Random(1)
    with tempfile.TemporaryDirectory() as scratch:
        unbroken = Path(scratch) / "unbroken"
        started = time.monotonic()
        expected = json.loads(subprocess.check_output(command(build, unbroken)))
        seconds = time.monotonic() - started
        total = expected.pop("fits")["run"]
        counts = []
        for run in range(runs):
            folder = Path(scratch) / str(run)
            victim = subprocess.Popen(command(build, folder), stdout=subprocess.DEVNULL)
            time.sleep(moments.uniform(0, seconds))
            victim.kill()
            victim.wait()
            counts.append(stored_cells(folder))
            result = json.loads(subprocess.check_output(command(build, folder)))
            assert result.pop("fits") == {"run": total - counts[-1], "resumed": counts[-1]}
            assert result == expected
            assert all((folder / name).read_bytes() == (unbroken / name).read_bytes()
                       for name in FILES)
    print(f"{runs} runs of {total} cells ended alike; cells stored at the kill: {sorted(counts)}")


if __name__ == "__main__":
    main()
