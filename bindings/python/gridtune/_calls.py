"""The conventions of the C library: handles, statuses, text, records and cancelling."""

from __future__ import annotations

import ctypes
import itertools
import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ._errors import GridtuneError, InputError, error_for, warn
from ._library import WriteFunction, lib

T = TypeVar("T")

_SECONDS_BETWEEN_TICKS = 0.1
_NULL, _BOOLEAN, _INTEGER, _REAL, _TEXT, _LIST, _OBJECT = range(7)


class Handle:
    """Owns an object of the library. It can be passed wherever C takes a pointer."""

    def __init__(self, free: Callable[[ctypes.c_void_p], None], address: int | None = None):
        self._as_parameter_ = ctypes.c_void_p(address)
        self._free = free
        self.owned: Any = None
        """Anything that must outlive the object."""

    @property
    def out(self) -> Any:
        """The argument through which a call gives this handle its object."""
        return ctypes.byref(self._as_parameter_)

    def __bool__(self) -> bool:
        return bool(self._as_parameter_)

    def __del__(self) -> None:
        self._free(self._as_parameter_)


def encode(text: str) -> bytes:
    if "\0" in text:
        raise InputError(f"text cannot hold a NUL character, as {text[:40]!r} does")
    # The library refuses what is not UTF-8, and can say where it stands.
    return text.encode(errors="surrogatepass")


def decode(text: bytes | None) -> str:
    return text.decode(errors="replace") if text else ""


def encode_all(texts: Iterable[str]) -> ctypes.Array[ctypes.c_char_p]:
    encoded = [encode(text) for text in texts]
    return (ctypes.c_char_p * len(encoded))(*encoded)


def call(function: Callable[..., int], *arguments: Any) -> None:
    """Calls a function whose last argument is the place for an error, and raises that error."""
    error = ctypes.c_void_p()
    status = function(*arguments, ctypes.byref(error))
    if status:
        message = lib.error_message(error)
        try:
            raise error_for(status, printable(message))
        finally:
            lib.error_free(error)


def _collector(pieces: list[bytes]) -> Any:
    def write(address: int, size: int, _user: None) -> bool:
        # string_at takes its size as an int, which a large model exceeds.
        pieces.append(bytes((ctypes.c_char * size).from_address(address)) if size else b"")
        return True

    return WriteFunction(write)


def written(function: Callable[..., int], *arguments: Any) -> bytes:
    """The output of a `gridtune_write_` call, given the arguments that come before `write`."""
    pieces: list[bytes] = []
    call(function, *arguments, _collector(pieces), None)
    return b"".join(pieces)


def printable(message: bytes) -> str:
    """A message with control characters spelt out, since it may quote the data."""
    pieces: list[bytes] = []
    lib.write_message(message, _collector(pieces), None)
    return decode(b"".join(pieces))


def issue_warnings(warning_at: Callable[[Handle, int], Any], owner: Handle) -> None:
    for index in itertools.count():
        note = warning_at(owner, index)
        if not note:
            return
        warn(decode(note.contents.code), printable(note.contents.message))


def issue_reported_warnings(report: dict[str, Any]) -> None:
    """Issues the warnings of a report in JSON."""
    for note in report["warnings"]:
        warn(note["code"], printable(encode(note["message"])))


def take_record(address: int | None) -> Any:
    """Turns a record into dicts, lists and plain values, and frees it."""
    return _read_record(Handle(lib.record_free, address))


def _read_record(record: Handle | int) -> Any:
    kind = lib.record_type_of(record)
    if kind == _REAL:
        return lib.record_number(record)
    if kind == _TEXT:
        return decode(lib.record_text(record))
    if kind == _INTEGER:
        return lib.record_integer(record)
    if kind == _BOOLEAN:
        return bool(lib.record_number(record))
    if kind == _LIST:
        return [_read_record(lib.record_item(record, i)) for i in range(lib.record_size(record))]
    if kind != _OBJECT:
        return None
    members, place = {}, None
    while place := lib.record_next_name(record, place):
        name = ctypes.string_at(place)
        members[decode(name)] = _read_record(lib.record_member(record, name))
    return members


def run_interruptibly(
    work: Callable[[], T], cancel: Callable[[], None], tick: Callable[[], None] | None = None
) -> T:
    """Runs `work` on another thread, so that this one can handle signals and call `tick`.

    Python runs signal handlers only between its own steps, never during a call into C. When one
    raises, as Ctrl-C's does, the work is cancelled and awaited. A second Ctrl-C abandons it.
    """
    values: list[T] = []
    failures: list[BaseException] = []
    finished = threading.Event()

    def run() -> None:
        try:
            values.append(work())
        except BaseException as failure:
            failures.append(failure)
        finally:
            finished.set()

    try:
        threading.Thread(target=run, name="gridtune", daemon=True).start()
    except KeyboardInterrupt:
        cancel()
        raise
    try:
        while not finished.wait(_SECONDS_BETWEEN_TICKS):
            if tick:
                tick()
    except BaseException:
        cancel()
        finished.wait()
        raise
    if failures:
        failure = failures.pop()
        # The steps by which the library was called say nothing about its errors.
        raise failure.with_traceback(None) if isinstance(failure, GridtuneError) else failure
    return values.pop()
