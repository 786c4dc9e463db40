"""Find the best parameters for a model, fast.

>>> result = gridtune.search("ksvm", frame, "y ~ .", params={"cost": [1, 10]})
>>> result.params, result.score, result.candidates
>>> result.model.predict(new)

`search` tunes a model, `fit` fits one once, `load` opens a saved one, and `minimize` tunes any
function. `columns` shows how a table is read. `show` and `compare` come back to runs that were kept
with `out=`. `gridtune.sklearn` has replacements for scikit-learn's searches.
"""

import importlib

# Names are imported when first used, since the command and the workers start by importing this
# package, and should not wait for NumPy.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._effects import Effects
    from ._errors import (
        CancelledError,
        FitError,
        GridtuneError,
        GridtuneWarning,
        InputError,
        OutOfMemoryError,
        PluginError,
        ResourceError,
    )
    from ._explanation import Explanation
    from ._model import Model, load
    from ._result import Result
    from ._runs import Comparison, Run, compare, show
    from ._search import __version__, columns, fit, minimize, models, search

__all__ = [
    "CancelledError",
    "Comparison",
    "Effects",
    "Explanation",
    "FitError",
    "GridtuneError",
    "GridtuneWarning",
    "InputError",
    "Model",
    "OutOfMemoryError",
    "PluginError",
    "ResourceError",
    "Result",
    "Run",
    "__version__",
    "columns",
    "compare",
    "fit",
    "load",
    "minimize",
    "models",
    "search",
    "show",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        if name == "sklearn":
            return importlib.import_module(".sklearn", __name__)
        if name in __all__:
            for module_name in ("._errors", "._model", "._result", "._runs", "._search"):
                module = importlib.import_module(module_name, __name__)
                if hasattr(module, name):
                    return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
