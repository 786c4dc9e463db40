"""Carries a plugin to worker processes, and serves it there.

Workers are new interpreters, since a fork would inherit the locks and thread pools of OpenMP, BLAS
and Polars. The plugin is pickled once into a temporary file, whose arrays all the workers share.
"""

from __future__ import annotations

import ctypes
import mmap
import os
import pickle
import sys
import tempfile
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .._calls import call
from .._errors import InputError
from .._library import lib
from . import abi, pickling
from .plugin import Call, Choices, Evaluator, Plugin, describe_failure, table_for

if TYPE_CHECKING:
    from .._options import Options

_ALIGNMENT = 64
_START = (
    "import sys; sys.path[:] = sys.argv[5:]; from gridtune._workers.transport import serve; "
    "serve(*sys.argv[1:5])"
)


class _Payload:
    """A file with no name: a plugin's arrays, and then its pickle with the places of those."""

    def __init__(self, plugin: Plugin):
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.path = f"/proc/{os.getpid()}/fd/{self._file.fileno()}"
        places: list[slice] = []
        try:
            pickled = pickling.dumps(plugin, lambda buffer: places.append(self._add(buffer.raw())))
        except (pickle.PicklingError, TypeError, AttributeError) as failure:
            raise InputError(
                f"{plugin.name} cannot be sent to a worker process: {failure}; workers=0 runs it "
                "in this process"
            ) from failure
        self.offset = self._add(pickle.dumps((pickled, places))).start
        self._file.flush()

    def _add(self, contents: bytes | memoryview) -> slice:
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
        start = self._file.tell()
        return slice(start, start + self._file.write(contents))

    def __del__(self) -> None:
        self._file.close()


def _unpack(path: str, offset: int) -> Plugin:
    with open(path, "rb") as file:
        contents = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    pickled, places = pickle.loads(contents[offset:])
    plugin: Plugin = pickle.loads(pickled, buffers=[contents[place] for place in places])
    return plugin


def register(
    options: Options, plugin: Plugin, *, in_process: bool = False, resumable: bool = False
) -> abi.Plugin:
    """Makes the plugin the model that is called `plugin.name` under these options.

    A run that is `resumable` gets a version that changes with the plugin's code and data. Keep the
    returned table for as long as any model that was fitted with it.
    """
    version = pickling.fingerprint(plugin.identity()) if resumable else "0"
    table = table_for(plugin, version)
    if in_process:
        options.attach(lib.options_add_plugin, ctypes.pointer(table))
        return table
    payload = _Payload(plugin)
    words = [sys.executable, "-c", _START, payload.path, str(payload.offset), plugin.name, version]
    words += [path for path in sys.path if isinstance(path, str)]
    arguments = (ctypes.c_char_p * (len(words) + 1))(*map(os.fsencode, words))
    options.keep(payload)
    lib.options_add_worker(options, plugin.name.encode(), arguments)
    return table


class _Unloadable(Evaluator):
    """Stands in for a plugin that did not unpickle, so that the caller hears why."""

    def evaluate(self, call: Call, split: int) -> Sequence[float]:
        raise RuntimeError("the model did not load")


def serve(path: str, offset: str, name: str, version: str) -> None:
    """The main function of a worker."""
    del sys.argv[1:]
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    try:
        table = table_for(_unpack(path, int(offset)), version)
    except Exception as failure:
        text = f"it does not load in a worker process: {describe_failure(failure)}"
        reason = ctypes.create_string_buffer(text.encode(errors="replace"))
        table = table_for(_Unloadable(name, Choices()), version)
        table.unavailable = abi.Unavailable(lambda: ctypes.addressof(reason))
    tables: Any = ctypes.pointer(ctypes.pointer(table))
    call(lib.worker_serve, tables, 1)
