"""Times a function or a whole command."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

# A job is repeated this often, or until it has taken this long, and its best time counts.
MAX_RUNS, ENOUGH_SECONDS = 7, 0.6

Answer = TypeVar("Answer")


class MissingError(Exception):
    """A peer, or something that an interface needs, is not installed."""


@dataclass
class Timing:
    seconds: float
    score: float
    megabytes: float = 0  # the peak of the largest process; 0 if it was not measured


@dataclass
class Finished:
    output: str
    megabytes: float


def fastest(job: Callable[[], Answer]) -> tuple[float, Answer]:
    """The seconds of the fastest run, and the answer of the last."""
    times: list[float] = []
    while len(times) < MAX_RUNS and sum(times) < ENOUGH_SECONDS:
        started = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - started)
    return min(times), answer


def warm_memory(megabytes: int) -> None:
    """A virtual machine is slow to get back pages that have lain idle, and whichever program came
    first would pay for that. Another process touches them, so that this one stays small."""
    touch = (
        f"import mmap; pages = mmap.mmap(-1, {megabytes} << 20, mmap.MAP_PRIVATE);"
        "pages.madvise(mmap.MADV_HUGEPAGE); pages[::4096] = bytes(len(pages) // 4096)"
    )
    subprocess.run([sys.executable, "-S", "-c", touch], check=True)


def run(command: list, folder: Path, environment: dict[str, str] | None = None) -> Finished:
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | (environment or {}),
            text=True,
            stdout=subprocess.PIPE,
        )
    except FileNotFoundError as error:
        raise MissingError(f"no program {command[0]}") from error
    with process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Finished(output, usage.ru_maxrss / 1024)
