"""gridtune.h as ctypes sees it: `lib.fit` is `gridtune_fit`.

ctypes releases the GIL for the length of every call.
"""

from __future__ import annotations

import ctypes
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_ssize_t,
    c_void_p,
)
from typing import Any

from ._paths import library_path

NO_INDEX = c_size_t(-1).value
SPELL_PYTHON = 2
HTML_REPORT, HTML_FIGURES = range(2)


class Array(Structure):
    _fields_ = (("items", c_void_p), ("type", c_int), ("stride", c_ssize_t))


class Note(Structure):
    _fields_ = (("code", c_char_p), ("message", c_char_p))


class Option(Structure):
    _fields_ = tuple(
        (name, c_char_p) for name in ("name", "value", "help", "group", "commands", "joiner")
    )


class Progress(Structure):
    _fields_ = (
        ("cells_done", c_size_t),
        ("cells_planned", c_size_t),
        ("seconds", c_double),
        ("seconds_left", c_double),
        ("metric", c_char_p),
        ("best", c_char_p),
        ("best_score", c_double),
    )


ProgressFunction = CFUNCTYPE(c_bool, POINTER(Progress), c_void_p)
FitWarningFunction = CFUNCTYPE(None, c_char_p, c_char_p, c_size_t, c_void_p)
WarningFunction = CFUNCTYPE(None, POINTER(Note), c_void_p)
WriteFunction = CFUNCTYPE(c_bool, c_void_p, c_size_t, c_void_p)


class Outcome(Structure):
    _fields_ = (
        *((name, c_size_t) for name in ("n_rows", "n_classes", "positive")),
        *((name, c_void_p) for name in ("truth", "weights", "predicted", "probabilities")),
        ("margins", c_void_p),
        ("class_names", POINTER(c_char_p)),
    )


ScoreFunction = CFUNCTYPE(c_double, POINTER(Outcome), c_void_p)


class Metric(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("score", c_void_p),
        ("user", c_void_p),
        ("higher_is_better", c_bool),
        ("needs_probabilities", c_bool),
    )


_TYPES: dict[str, Any] = {
    "void": None,
    "bool": c_bool,
    "double": c_double,
    "enum": c_int,
    "int64": c_int64,
    "note": POINTER(Note),
    "offset": c_ssize_t,
    "option": POINTER(Option),
    "ptr": c_void_p,
    "size": c_size_t,
    "text": c_char_p,
}

# The return type, and then those of the arguments. The tests hold these against the header.
PROTOTYPES = {
    "version": "text",
    "error_message": "text ptr",
    "error_free": "void ptr",
    "option_at": "option size",
    "options_new": "ptr",
    "options_free": "void ptr",
    "options_set": "enum ptr text text ptr",
    "options_set_spelling": "void ptr enum",
    "options_set_validation": "void ptr ptr",
    "options_set_test": "void ptr ptr",
    "options_set_progress": "void ptr ptr ptr",
    "options_set_cancel_token": "void ptr ptr",
    "options_set_fit_warning": "void ptr ptr ptr",
    "options_set_warning": "void ptr ptr ptr",
    "options_set_grid": "void ptr ptr",
    "options_add_split": "enum ptr ptr size ptr size ptr",
    "options_add_metric": "void ptr ptr",
    "options_add_plugin": "void ptr ptr",
    "options_add_worker": "void ptr text ptr",
    "worker_serve": "enum ptr size ptr",
    "cancel_token_new": "ptr",
    "cancel_token_free": "void ptr",
    "cancel": "void ptr",
    "data_new": "ptr size",
    "data_free": "void ptr",
    "data_n_rows": "size ptr",
    "data_read": "enum text ptr ptr ptr",
    "data_from_arrow": "enum ptr ptr ptr",
    "data_add_array": "enum ptr text ptr ptr",
    "data_add_strided_matrix": "enum ptr size ptr ptr offset ptr",
    "data_add_codes": "enum ptr text ptr int64 size ptr ptr",
    "data_add_times": "enum ptr text ptr double ptr",
    "data_set_time_zone": "enum ptr text text ptr",
    "data_add_coded_text": "enum ptr text ptr int64 size ptr ptr",
    "data_add_sparse": "enum ptr size ptr ptr ptr ptr",
    "grid_new": "ptr",
    "grid_free": "void ptr",
    "grid_add_number": "void ptr text double",
    "grid_add_integer": "void ptr text int64",
    "grid_add_boolean": "void ptr text bool",
    "grid_add_word": "void ptr text text",
    "grid_add_syntax": "void ptr text text",
    "grid_add_row": "void ptr",
    "grid_mark_key": "void ptr text",
    "param_search": "enum text text ptr text ptr ptr ptr",
    "fit": "enum text text ptr text ptr ptr ptr",
    "record_type_of": "enum ptr",
    "record_number": "double ptr",
    "record_integer": "int64 ptr",
    "record_text": "text ptr",
    "record_size": "size ptr",
    "record_item": "ptr ptr size",
    "record_member": "ptr ptr text",
    "record_next_name": "ptr ptr ptr",
    "record_free": "void ptr",
    "result_free": "void ptr",
    "result_best": "size ptr",
    "result_params": "text ptr",
    "result_score": "double ptr",
    "result_metric": "text ptr",
    "result_warning": "note ptr size",
    "result_take_model": "ptr ptr",
    "result_record": "ptr ptr",
    "result_n_candidates": "size ptr",
    "result_candidate_record": "ptr ptr size",
    "result_ranked": "size ptr size",
    "result_n_splits": "size ptr",
    "result_split_scores": "ptr ptr size size",
    "result_split_seconds": "ptr ptr size",
    "result_predictions": "bool ptr size size ptr ptr ptr",
    "model_free": "void ptr",
    "model_load": "enum text ptr ptr ptr",
    "model_from_bytes": "enum text size ptr ptr ptr",
    "model_save": "enum ptr text ptr",
    "model_record": "ptr ptr",
    "model_importance": "ptr ptr",
    "model_warning": "note ptr size",
    "predict": "enum ptr ptr ptr ptr ptr",
    "predict_row": "enum ptr size ptr ptr ptr ptr",
    "prediction_free": "void ptr",
    "prediction_values": "ptr ptr",
    "prediction_probabilities": "ptr ptr",
    "prediction_lower": "ptr ptr",
    "prediction_upper": "ptr ptr",
    "prediction_warning": "note ptr size",
    "explain": "enum ptr ptr ptr ptr ptr",
    "explanation_free": "void ptr",
    "explanation_record": "ptr ptr",
    "explanation_values": "ptr ptr",
    "explanation_bases": "ptr ptr",
    "explanation_totals": "ptr ptr",
    "explanation_classes": "ptr ptr",
    "explanation_reason": "text ptr size size",
    "explanation_warning": "note ptr size",
    "write_result": "enum ptr ptr ptr ptr ptr",
    "write_html": "enum ptr enum ptr ptr ptr ptr",
    "write_summary": "enum ptr ptr ptr ptr ptr",
    "write_columns": "enum text ptr ptr ptr ptr ptr",
    "write_score": "enum ptr ptr ptr ptr ptr ptr",
    "write_effects": "enum ptr ptr ptr ptr ptr ptr",
    "write_model": "enum ptr ptr ptr ptr",
    "write_models": "enum text ptr ptr ptr ptr",
    "write_run": "enum text ptr ptr ptr ptr",
    "write_comparison": "enum ptr size ptr ptr ptr ptr",
    "write_message": "bool text ptr ptr",
}


class _Library:
    """Declares each function when it is first used."""

    def __init__(self) -> None:
        self._library = ctypes.CDLL(library_path())

    def __getattr__(self, name: str) -> Any:
        if name not in PROTOTYPES:
            raise AttributeError(name)
        function = self._library["gridtune_" + name]
        function.restype, *function.argtypes = (_TYPES[word] for word in PROTOTYPES[name].split())
        setattr(self, name, function)
        return function


lib = _Library()
