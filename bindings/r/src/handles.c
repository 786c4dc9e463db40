/* The library's handles as external pointers, and its errors, text and records as R values. */
#include "glue.h"

#include <stdlib.h>

static void finalize(SEXP handle) {
    void *object = R_ExternalPtrAddr(handle);
    R_ClearExternalPtr(handle);
    switch ((handle_kind)Rf_asInteger(R_ExternalPtrTag(handle))) {
    case OPTIONS:
        gridtune_options_free(object);
        break;
    case DATA:
        gridtune_data_free(object);
        break;
    case GRID:
        gridtune_grid_free(object);
        break;
    case RESULT:
        gridtune_result_free(object);
        break;
    case MODEL:
        gridtune_model_free(object);
        break;
    case PREDICTION:
        gridtune_prediction_free(object);
        break;
    case EXPLANATION:
        gridtune_explanation_free(object);
        break;
    case RECORD:
        gridtune_record_free(object);
        break;
    case FAILURE:
        gridtune_error_free(object);
        break;
    case OUTPUT:
        free(object);
        break;
    }
}

SEXP new_handle(handle_kind kind) {
    SEXP tag = PROTECT(Rf_ScalarInteger((int)kind));
    SEXP handle = PROTECT(R_MakeExternalPtr(NULL, tag, R_NilValue));
    R_RegisterCFinalizerEx(handle, finalize, TRUE);
    UNPROTECT(2);
    return handle;
}

SEXP hold(SEXP handle, void *object) {
    R_SetExternalPtrAddr(handle, object);
    return handle;
}

SEXP is_held(SEXP handle) {
    return Rf_ScalarLogical(TYPEOF(handle) == EXTPTRSXP && R_ExternalPtrAddr(handle));
}

void *held(SEXP handle, handle_kind kind) {
    if (!Rf_asLogical(is_held(handle)) || Rf_asInteger(R_ExternalPtrTag(handle)) != (int)kind)
        Rf_errorcall(R_NilValue, "this object did not survive saving; make it again");
    return R_ExternalPtrAddr(handle);
}

/* R's collector does not know how much memory a handle holds, so large ones are freed early. */
SEXP release(SEXP handle) {
    if (TYPEOF(handle) == EXTPTRSXP)
        finalize(handle);
    return R_NilValue;
}

void stop_on(gridtune_error *error) {
    if (!error)
        return;
    PROTECT(hold(new_handle(FAILURE), error));
    Rf_errorcall(R_NilValue, "%s",
                 Rf_reEnc(gridtune_error_message(error), CE_UTF8, CE_NATIVE, /* subst */ 1));
}

const char *text_at(SEXP strings, R_xlen_t index) {
    return Rf_translateCharUTF8(STRING_ELT(strings, index));
}

const char *text_or_null(SEXP strings) {
    return Rf_isNull(strings) ? NULL : text_at(strings, 0);
}

const char **texts_of(SEXP strings) {
    R_xlen_t count = Rf_xlength(strings);
    const char **texts = (const char **)R_alloc((size_t)count + 1, sizeof *texts);
    for (R_xlen_t i = 0; i < count; i++)
        texts[i] = STRING_ELT(strings, i) == NA_STRING ? NULL : text_at(strings, i);
    texts[count] = NULL;
    return texts;
}

SEXP r_string(const char *text) {
    return Rf_ScalarString(text ? Rf_mkCharCE(text, CE_UTF8) : NA_STRING);
}

static SEXP from_record(const gridtune_record *record);

static SEXP from_container(const gridtune_record *record, bool is_named) {
    R_xlen_t size = (R_xlen_t)gridtune_record_size(record);
    SEXP list = PROTECT(Rf_allocVector(VECSXP, size));
    SEXP names = PROTECT(is_named ? Rf_allocVector(STRSXP, size) : R_NilValue);
    const char *name = NULL;
    for (R_xlen_t i = 0; i < size; i++) {
        if (!is_named) {
            SET_VECTOR_ELT(list, i, from_record(gridtune_record_item(record, (size_t)i)));
            continue;
        }
        name = gridtune_record_next_name(record, name);
        SET_STRING_ELT(names, i, Rf_mkCharCE(name, CE_UTF8));
        SET_VECTOR_ELT(list, i, from_record(gridtune_record_member(record, name)));
    }
    Rf_setAttrib(list, R_NamesSymbol, names);
    UNPROTECT(2);
    return list;
}

static SEXP from_record(const gridtune_record *record) {
    switch (gridtune_record_type_of(record)) {
    case GRIDTUNE_RECORD_BOOLEAN:
        return Rf_ScalarLogical(gridtune_record_number(record) != 0);
    case GRIDTUNE_RECORD_INTEGER:
    case GRIDTUNE_RECORD_REAL:
        return Rf_ScalarReal(gridtune_record_number(record));
    case GRIDTUNE_RECORD_TEXT:
        return r_string(gridtune_record_text(record));
    case GRIDTUNE_RECORD_LIST:
        return from_container(record, false);
    case GRIDTUNE_RECORD_OBJECT:
        return from_container(record, true);
    default:
        return R_NilValue;
    }
}

SEXP take_record(gridtune_record *record) {
    SEXP handle = PROTECT(hold(new_handle(RECORD), record));
    SEXP value = PROTECT(from_record(record));
    release(handle);
    UNPROTECT(2);
    return value;
}
