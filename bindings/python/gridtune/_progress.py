"""What a search shows while it runs: a progress bar on standard error, and early warnings."""

from __future__ import annotations

import math
import shutil
import sys
from typing import Any

from ._calls import decode, printable
from ._errors import warn
from ._library import ProgressFunction, WarningFunction, lib
from ._options import Options

_BAR_LENGTH = 16
_SECONDS_BEFORE_SHOWING = 0.3


def is_watched() -> bool:
    """Whether a person is likely to see standard error as it is written."""
    in_notebook = type(sys.stderr).__module__.startswith(("ipykernel", "marimo"))
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())


def _time_left(seconds: float) -> str:
    minutes, seconds = divmod(math.ceil(min(seconds, 1e9)), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m left"
    return f"{minutes}m{seconds:02}s left" if minutes else f"{seconds}s left"


class ProgressBar:
    """The searching thread reports to it, and the calling thread draws it."""

    def __init__(self, options: Options):
        self._line = ""
        self._needs_update = True
        self._drawn = ""
        options.attach(lib.options_set_progress, ProgressFunction(self._report), None)

    def _report(self, pointer: Any, _user: None) -> bool:
        if self._needs_update and pointer.contents.seconds >= _SECONDS_BEFORE_SHOWING:
            self._needs_update = False
            self._line = self._describe(pointer.contents)
        return True

    @staticmethod
    def _describe(progress: Any) -> str:
        if not progress.cells_planned:
            return f"[{'-' * _BAR_LENGTH}] starting"
        done = progress.cells_done
        planned = max(progress.cells_planned, done)
        filled = _BAR_LENGTH * done // planned
        parts = [f"[{'#' * filled:-<{_BAR_LENGTH}}] {done}/{planned}"]
        if done == planned:
            parts.append("finishing")
        elif not math.isnan(progress.seconds_left):
            parts.append(_time_left(progress.seconds_left))
        if progress.best:
            best = " ".join(printable(progress.best).split())
            parts.append(f"best {decode(progress.metric)} {progress.best_score:.4g}: {best}")
        return "  ".join(parts)

    def draw(self) -> None:
        # A line that wraps, even through an echoed ^C, cannot be wiped.
        self._write(self._line[: shutil.get_terminal_size((100, 24)).columns - len(" ^C")])
        self._needs_update = True

    def clear(self) -> None:
        self._write("")

    def _write(self, line: str) -> None:
        if line != self._drawn:
            # Notebooks obey a carriage return, but not the code that erases a line.
            sys.stderr.write(f"\r{line:<{len(self._drawn)}}" + ("" if line else "\r"))
            sys.stderr.flush()
        self._drawn = line


class Monitor:
    """Shows the bar, and the warnings that cannot wait for the end, from the calling thread."""

    def __init__(self, options: Options, *, has_bar: bool, warns: bool):
        self._bar = ProgressBar(options) if has_bar else None
        self._waiting: list[tuple[str, str]] = []
        if warns:
            options.attach(lib.options_set_warning, WarningFunction(self._collect), None)

    def _collect(self, note: Any, _user: None) -> None:
        self._waiting.append((decode(note.contents.code), printable(note.contents.message)))

    def tick(self) -> None:
        while self._waiting:
            self.clear()
            warn(*self._waiting.pop(0))
        if self._bar:
            self._bar.draw()

    def clear(self) -> None:
        if self._bar:
            self._bar.clear()
