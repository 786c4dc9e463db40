"""Pickles code that a worker cannot import, and tells whether code or data has changed."""

from __future__ import annotations

import builtins
import contextlib
import hashlib
import importlib
import io
import marshal
import pickle
import sys
import sysconfig
import types
from collections.abc import Callable, Iterator
from typing import Any


def dumps(value: object, buffer_callback: Callable[[Any], object] | None = None) -> bytes:
    """Pickles a value, with any functions and classes of a script or a notebook that it uses."""
    stream = io.BytesIO()
    _pickler_class()(stream, 5, buffer_callback=buffer_callback).dump(value)
    return stream.getvalue()


def _pickler_class() -> Any:
    # scikit-learn brings cloudpickle with it, either as a package or inside joblib.
    for name in ("cloudpickle", "joblib.externals.cloudpickle"):
        try:
            return importlib.import_module(name).CloudPickler
        except ImportError:
            continue
    return FunctionPickler


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def _state_of(function: types.FunctionType) -> tuple[Any, ...]:
    """What a function uses beside its code: globals, enclosed variables and defaults."""
    names = [name for name in _names_in(function.__code__) if name in function.__globals__]
    enclosed = {}
    for place, cell in enumerate(function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # the variable has no value yet
            enclosed[place] = cell.cell_contents
    used = {name: function.__globals__[name] for name in names}
    return used, enclosed, function.__defaults__, function.__kwdefaults__, vars(function)


def _new_function(code: bytes, namespace: dict[str, Any]) -> types.FunctionType:
    namespace.setdefault("__builtins__", builtins)
    loaded = marshal.loads(code)
    closure = tuple(types.CellType() for _ in loaded.co_freevars)
    return types.FunctionType(loaded, namespace, closure=closure)


def _set_state(function: types.FunctionType, state: tuple[Any, ...]) -> None:
    used, enclosed, function.__defaults__, function.__kwdefaults__, attributes = state
    function.__globals__.update(used)
    vars(function).update(attributes)
    for place, value in enclosed.items():
        (function.__closure__ or ())[place].cell_contents = value


def _import_all(names: list[str]) -> types.ModuleType:
    """Imports a package and its submodules, and returns the package."""
    modules = [importlib.import_module(name) for name in names]
    return modules[0]


def _is_importable(definition: Any) -> bool:
    found: Any = sys.modules.get(definition.__module__)
    for part in definition.__qualname__.split("."):
        found = getattr(found, part, None)
    return found is definition and definition.__module__ != "__main__"


class FunctionPickler(pickle.Pickler):
    """Sends lambdas and a script's functions where cloudpickle is not installed."""

    def __init__(self, *arguments: Any, **options: Any):
        super().__init__(*arguments, **options)
        self._namespaces: dict[int, dict[str, Any]] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType):
            # After `import a.b`, a function names only `a`.
            parts = [name for name in sys.modules if name.startswith(value.__name__ + ".")]
            return _import_all, ([value.__name__, *filter(_has_spec, parts)],)
        if isinstance(value, type) and value.__module__ == "__main__":
            raise pickle.PicklingError(
                f"the class {value.__name__} is defined in a script or a notebook, and needs the "
                "package cloudpickle"
            )
        if not isinstance(value, types.FunctionType) or _is_importable(value):
            return NotImplemented
        namespace = self._namespaces.setdefault(id(value.__globals__), {})
        arguments = (marshal.dumps(value.__code__), namespace)
        return _new_function, arguments, _state_of(value), None, None, _set_state


def _has_spec(name: str) -> bool:
    return getattr(getattr(sys.modules[name], "__spec__", None), "name", None) == name


class _Fingerprinter(pickle.Pickler):
    """Pickles into a hash, in a form that is the same in every process."""

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self._seen: dict[int, object] = {}
        self._installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "platstdlib"))
        super().__init__(types.SimpleNamespace(write=self.hash.update), 5)

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, types.CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, staticmethod | classmethod):
            return (value.__func__,)
        if isinstance(value, property):
            return (value.fget,)
        if isinstance(value, types.ModuleType):
            return self._definition(value, value.__name__, "")
        if isinstance(value, type | types.FunctionType):
            return self._definition(value, value.__module__, value.__qualname__)
        return None

    def _definition(self, value: Any, module_name: str | None, name: str) -> tuple[Any, ...]:
        """An installed package's code is known by its version, and the user's by its contents."""
        module_name = module_name or "__main__"
        is_function = isinstance(value, types.FunctionType)
        if self._is_installed(module_name) and (not is_function or _is_importable(value)):
            package = sys.modules.get(module_name.partition(".")[0])
            return module_name, name, str(getattr(package, "__version__", ""))
        if id(value) in self._seen:
            return (name,)
        self._seen[id(value)] = value
        if is_function:
            return value.__code__, _state_of(value)
        members = {key: member for key, member in vars(value).items() if _matters(key, member)}
        return name, getattr(value, "__bases__", ()), members

    def _is_installed(self, module_name: str) -> bool:
        if module_name == "__main__":
            return False
        path = getattr(sys.modules.get(module_name), "__file__", None)
        is_ours = module_name.partition(".")[0] == "gridtune"
        return is_ours or not path or path.startswith(self._installed) or "-packages/" in path


def _matters(name: str, member: object) -> bool:
    """Whether a member of a class or a module is code or a setting."""
    code = (types.FunctionType, type, staticmethod, classmethod, property)
    settings = (int, float, str, tuple, list, dict)
    return isinstance(member, code) or (isinstance(member, settings) and name[:2] != "__")


def fingerprint(value: object) -> str:
    """A digest that changes with the value, and with the code that it refers to."""
    fingerprinter = _Fingerprinter()
    fingerprinter.dump(value)
    return fingerprinter.hash.hexdigest()[:16]
