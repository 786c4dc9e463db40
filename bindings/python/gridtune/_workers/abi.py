"""plugin.h as ctypes sees it. A struct that the library owns is given only as far as it is used."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)

ABI_VERSION = 1
REAL, INTEGER, BOOLEAN = range(3)

CLASSIFIES = 1 << 0
REGRESSES = 1 << 1
PROBABILITIES = 1 << 2
MARGINS = 1 << 3
WEIGHTS = 1 << 4
FREE_PROBABILITIES = 1 << 12
OPEN = 1 << 20
ROW_NUMBERS = 1 << 22


def _all_of(kind: type, names: str) -> tuple[tuple[str, type], ...]:
    return tuple((name, kind) for name in names.split())


class Override(Structure):
    _fields_ = _all_of(c_char_p, "range initial grid")


class Parameter(Structure):
    _fields_ = (
        *_all_of(c_char_p, "name help"),
        ("type", c_int),
        *_all_of(c_char_p, "range initial grid aliases words active"),
        *_all_of(c_int, "simpler sharing"),
        *_all_of(c_char_p, "shared_when unlimited"),
        *_all_of(Override, "classification regression"),
        ("grid_unit", c_int),
        *_all_of(c_char_p, "refused_names hint"),
    )


class Citation(Structure):
    _fields_ = _all_of(c_char_p, "role authors title journal publisher year volume pages doi url")


class Value(Structure):
    _fields_ = (("number", c_double), ("word", c_char_p))


class Layout(Structure):
    _fields_ = (*_all_of(c_size_t, "n_columns n_classes"), ("class_names", POINTER(c_char_p)))


class Rows(Structure):
    _fields_ = (
        ("n_rows", c_size_t),
        *_all_of(c_void_p, "x starts columns entries y weights offsets row_numbers"),
    )


class Output(Structure):
    _fields_ = _all_of(c_void_p, "values probabilities margins")


class Split(Structure):
    _fields_ = (("index", c_size_t),)


Finish = CFUNCTYPE(None, c_void_p)


class Call(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("layout", POINTER(Layout)),
        ("values", POINTER(Value)),
        ("class_weights", c_void_p),
        ("seed", c_uint64),
        *_all_of(c_size_t, "memory lanes"),
        *_all_of(c_bool, "probabilities kept"),
        *_all_of(c_void_p, "allocate release memo defer parallel"),
        ("fail", CFUNCTYPE(c_bool, c_void_p, c_char_p, c_char_p)),
        ("warn", CFUNCTYPE(None, c_void_p, c_char_p, c_char_p)),
        ("not_converged", CFUNCTYPE(None, c_void_p)),
        ("cancelled", c_void_p),
        ("write", CFUNCTYPE(None, c_void_p, c_char_p, c_size_t)),
        *_all_of(c_void_p, "print cores inner_folds"),
        ("parameters", POINTER(Parameter)),
    )


Fit = CFUNCTYPE(c_bool, c_void_p, POINTER(Rows), POINTER(c_void_p))
Predict = CFUNCTYPE(c_bool, c_void_p, c_void_p, POINTER(Rows), POINTER(Output))
Write = CFUNCTYPE(c_bool, c_void_p, c_void_p)
Load = CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t, POINTER(c_void_p))
Unavailable = CFUNCTYPE(c_void_p)
Evaluate = CFUNCTYPE(c_bool, c_void_p, POINTER(Split), c_size_t, POINTER(c_double))


class Plugin(Structure):
    _fields_ = (
        *_all_of(c_uint32, "abi_version table_size parameter_size citation_size"),
        *_all_of(c_char_p, "name version title about"),
        ("citations", c_void_p),
        ("flags", c_uint32),
        ("parameters", c_void_p),
        ("probabilities_when", c_char_p),
        ("fit", Fit),
        ("predict", Predict),
        ("destroy", Finish),
        ("save", Write),
        ("load", Load),
        ("describe", Write),
        *_all_of(c_void_p, "importance export_model estimate"),
        ("unavailable", Unavailable),
        ("default_metrics", c_char_p),
        ("evaluate", Evaluate),
    )
