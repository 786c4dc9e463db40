"""The ctypes declarations, held against the C headers by the C compiler."""

import ctypes
import re
import subprocess

import pytest

from gridtune import _arrays, _library
from gridtune._workers import abi

STRUCTS = {
    "array": _library.Array,
    "warning": _library.Note,
    "option": _library.Option,
    "progress": _library.Progress,
    "outcome": _library.Outcome,
    "metric": _library.Metric,
    **{name.lower(): getattr(abi, name) for name in ("Parameter", "Citation", "Value", "Layout")},
    **{name.lower(): getattr(abi, name) for name in ("Rows", "Output", "Split", "Call", "Plugin")},
}
C_TYPES = {
    "void": "void",
    "_Bool": "bool",
    "double": "double",
    "int64_t": "int64",
    "ptrdiff_t": "offset",
    "size_t": "size",
}


@pytest.fixture
def compile_c(root):
    def run(code, *flags):
        source = "#include <gridtune/gridtune.h>\n#include <gridtune/plugin.h>\n" + code
        words = ["cc", "-std=c11", "-I", root / "include", *flags, "-x", "c", "-"]
        done = subprocess.run(words, input=source, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def kind_of(declaration):
    if "*" in declaration or "_fn " in declaration:
        return "ptr"
    return C_TYPES.get(declaration.split()[0], "enum")


def test_prototypes_are_those_of_the_header(compile_c):
    header = compile_c("", "-E", "-P")
    for name, declared in _library.PROTOTYPES.items():
        found = re.search(rf"^([\w *]+?)\s*\bgridtune_{name}\(([^;]*)\);", header, re.MULTILINE)
        assert found, name
        arguments = [] if found[2] == "void" else found[2].split(",")
        expected = [kind_of(part.strip()) for part in [found[1], *arguments]]
        assert re.sub("text|note|option", "ptr", declared).split() == expected, name


def test_structs_and_constants_are_those_of_the_headers(compile_c):
    facts = [
        f"offsetof(gridtune_{name}, {field}) == {getattr(struct, field).offset} && "
        f"sizeof(((gridtune_{name} *)0)->{field}) == {getattr(struct, field).size}"
        for name, struct in STRUCTS.items()
        for field, _ in struct._fields_
    ]
    # The library owns lists of these, so their sizes must match too.
    facts += [
        f"sizeof(gridtune_{n}) == {ctypes.sizeof(STRUCTS[n])}" for n in ("parameter", "value")
    ]
    constants = {name: value for name, value in vars(abi).items() if type(value) is int}
    constants |= {name: getattr(_library, name) for name in ("SPELL_PYTHON", "HTML_REPORT")}
    constants |= {dtype.name.upper(): number for dtype, number in _arrays._ITEM_TYPES.items()}
    facts += [f"GRIDTUNE_{name} == {value}" for name, value in constants.items()]
    compile_c("".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts), "-fsyntax-only")
