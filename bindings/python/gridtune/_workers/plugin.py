"""Python objects as gridtune plugins. They take any parameter names."""

from __future__ import annotations

import abc
import contextlib
import ctypes
import itertools
import os
import pickle
import random
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .._calls import decode
from . import abi, pickling

# The fitted models, which the library holds by number.
_held: dict[int, Any] = {}
_numbers = itertools.count(1)


def _hold(value: object) -> int:
    number = next(_numbers)
    _held[number] = value
    return number


_release = abi.Finish(_held.__delitem__)


class Choices:
    """The Python objects for which the library has a word or a number, by parameter."""

    def __init__(self) -> None:
        self.objects: dict[str, dict[str | float, Any]] = {}

    def restore(self, name: str, value: Any) -> Any:
        return self.objects.get(name, {}).get(value, value)

    def identity(self) -> dict[tuple[str, str | float], Any]:
        """The objects that their labels do not describe in full, which a resumed run must check."""
        return {
            (name, label): value
            for name, objects in self.objects.items()
            for label, value in objects.items()
            if not isinstance(value, str | int | float | None)
        }


class Call:
    """One call from the library, about one candidate on one split."""

    def __init__(self, address: int, choices: Choices):
        self._address = address
        self._call = abi.Call.from_address(address)
        self._choices = choices

    @property
    def params(self) -> dict[str, Any]:
        """The values that the candidate sets, as the caller gave them."""
        params = {}
        for index in itertools.count():
            parameter = self._call.parameters[index]
            if not parameter.name:
                break
            value = self._call.values[index]
            if parameter.initial is None and value.number > -sys.float_info.max:
                name = decode(parameter.name)
                params[name] = self._choices.restore(name, _plain(parameter, value))
        return params

    @property
    def seed(self) -> int:
        """From the search's seed and the split."""
        return int(self._call.seed)

    @property
    def class_names(self) -> list[str]:
        layout = self._call.layout.contents
        return [decode(layout.class_names[index]) for index in range(layout.n_classes)]

    @property
    def n_columns(self) -> int:
        return int(self._call.layout.contents.n_columns)

    def write(self, output: bytes) -> None:
        self._call.write(self._address, output, len(output))

    def warn(self, warning: warnings.WarningMessage) -> None:
        if warning.category.__name__ == "ConvergenceWarning":
            self._call.not_converged(self._address)
        else:
            self._call.warn(self._address, b"%s", _one_line(str(warning.message)))

    def fail(self, failure: BaseException) -> None:
        self._call.fail(self._address, b"%s", _one_line(describe_failure(failure)))


def _plain(parameter: Any, value: Any) -> Any:
    if value.word is not None:
        return decode(value.word)
    kinds = {abi.INTEGER: int, abi.BOOLEAN: bool}
    return kinds.get(parameter.type, float)(value.number)


def _one_line(text: str) -> bytes:
    return " ".join(text.split()).encode(errors="replace")


def describe_failure(failure: BaseException) -> str:
    """An exception, and the last line of the user's own code that it passed through."""
    text = f"{type(failure).__name__}: {failure}".removesuffix(": ")
    others = ("<frozen", os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__)))
    for frame, line in reversed(list(traceback.walk_tb(failure.__traceback__))):
        path = frame.f_code.co_filename
        if os.path.isabs(path) and (path.startswith(others) or "-packages/" in path):
            continue
        if not path.endswith((".pyx", ".pxi")) and not path.startswith(others):
            return f"{text} ({os.path.basename(path)}, line {line})"
    return text


class Plugin(abc.ABC):
    """What the two kinds of plugin have in common. An instance is pickled for the workers."""

    def __init__(self, name: str, choices: Choices):
        self.name = re.sub(r"[^\w-]+", "", name, flags=re.ASCII) or "function"
        self.choices = choices

    @property
    def flags(self) -> int:
        return 0

    def identity(self) -> object:
        """All that decides the results, beside a candidate's values and the library's table."""
        return {**vars(self), "choices": self.choices.identity()}

    @abc.abstractmethod
    def fill(self, table: abi.Plugin) -> None:
        """Sets the table's functions."""

    def guarded(self, body: Callable[..., None]) -> Callable[..., bool]:
        """A function for the table, which passes warnings and any exception on to the library."""

        def function(address: int, *arguments: Any) -> bool:
            call = Call(address, self.choices)
            try:
                with warnings.catch_warnings(record=True) as caught:
                    body(call, *arguments)
                for warning in caught:
                    call.warn(warning)
            except BaseException as failure:
                call.fail(failure)
                return False
            return True

        return function


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seeds the global generators for a while, so that a result does not depend on its worker."""
    numpy = sys.modules.get("numpy")
    generators = [(random.seed, random.getstate, random.setstate)]
    if numpy:
        generators.append((numpy.random.seed, numpy.random.get_state, numpy.random.set_state))
    with contextlib.ExitStack() as stack:
        for set_seed, get_state, set_state in generators:
            stack.callback(set_state, get_state())
            set_seed(seed % 2**32)
        yield


class Evaluator(Plugin):
    """A plugin that scores a candidate itself. A search with it has no final model."""

    @abc.abstractmethod
    def evaluate(self, call: Call, split: int) -> Sequence[float]:
        """The scores that `Options.add_score` named, in order; one score if it named none."""

    def fill(self, table: abi.Plugin) -> None:
        def evaluate(call: Call, split: Any, n_scores: int, scores: Any) -> None:
            with _seeded(call.seed):
                values = self.evaluate(call, split.contents.index)
            for index, value in zip(range(n_scores), values, strict=True):
                scores[index] = value

        table.evaluate = abi.Evaluate(self.guarded(evaluate))


class Learner(Plugin):
    """A plugin that fits and predicts, and that the library's metrics judge."""

    @abc.abstractmethod
    def fit(self, call: Call, rows: abi.Rows) -> Any:
        """Returns the fitted model, which is pickled if it is the final one."""

    @abc.abstractmethod
    def predict(self, call: Call, model: Any, rows: abi.Rows, output: abi.Output) -> None:
        """Fills those arrays of `output` that are not NULL."""

    def describe(self, model: Any) -> str:
        return ""

    def loaded(self, model: Any) -> None:
        """Is told of a model that the library has read back."""

    def fill(self, table: abi.Plugin) -> None:
        def fit(call: Call, rows: Any, model: Any) -> None:
            with _seeded(call.seed):
                model[0] = _hold(self.fit(call, rows.contents))

        def predict(call: Call, model: int, rows: Any, output: Any) -> None:
            self.predict(call, _held[model], rows.contents, output.contents)

        def save(call: Call, model: int) -> None:
            call.write(pickling.dumps(_held[model]))

        def load(_call: Call, start: int, size: int, model: Any) -> None:
            fitted = pickle.loads((ctypes.c_char * size).from_address(start))
            self.loaded(fitted)
            model[0] = _hold(fitted)

        def describe(call: Call, model: int) -> None:
            call.write(self.describe(_held[model]).encode(errors="replace"))

        table.fit = abi.Fit(self.guarded(fit))
        table.predict = abi.Predict(self.guarded(predict))
        table.save = abi.Write(self.guarded(save))
        table.load = abi.Load(self.guarded(load))
        table.describe = abi.Write(self.guarded(describe))
        table.destroy = _release


def table_for(plugin: Plugin, version: str) -> abi.Plugin:
    """A gridtune_plugin that calls the object. It must outlive the models fitted with it."""
    table = abi.Plugin(
        abi_version=abi.ABI_VERSION,
        table_size=ctypes.sizeof(abi.Plugin),
        parameter_size=ctypes.sizeof(abi.Parameter),
        citation_size=ctypes.sizeof(abi.Citation),
        name=plugin.name.encode(),
        version=version.encode(),
        title=b"Python code",
        flags=plugin.flags | abi.OPEN,
    )
    plugin.fill(table)
    return table
