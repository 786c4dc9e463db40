/* Copies results, models and reports into R values. */
#include "glue.h"

#include <stdlib.h>
#include <string.h>

/* What a gridtune_write_ call has written. It is not in R's memory, where allocating can jump. */
typedef struct output {
    SEXP handle; /* owns the bytes */
    size_t size;
} output;

static bool collect(const char *text, size_t size, void *user) {
    output *self = user;
    char *bytes = realloc(R_ExternalPtrAddr(self->handle), self->size + size + 1);
    if (!bytes)
        return false;
    hold(self->handle, bytes);
    memcpy(bytes + self->size, text, size);
    self->size += size;
    return true;
}

static output begin_output(void) {
    return (output){.handle = PROTECT(new_handle(OUTPUT))};
}

/* Gives the bytes as a raw vector. */
static SEXP end_output(output *self, gridtune_error *error) {
    stop_on(error);
    SEXP bytes = PROTECT(Rf_allocVector(RAWSXP, (R_xlen_t)self->size));
    if (self->size > 0)
        memcpy(RAW(bytes), R_ExternalPtrAddr(self->handle), self->size);
    release(self->handle);
    UNPROTECT(2);
    return bytes;
}

SEXP columns_record(SEXP formula, SEXP data, SEXP options) {
    gridtune_record *record = NULL;
    gridtune_error *error = NULL;
    gridtune_columns(text_or_null(formula), held(data, DATA), held(options, OPTIONS), &record,
                     &error);
    stop_on(error);
    return take_record(record);
}

/* ---- Results ---- */

SEXP result_record(SEXP result) {
    return take_record(gridtune_result_record(held(result, RESULT)));
}

SEXP result_candidates(SEXP result) {
    const gridtune_result *self = held(result, RESULT);
    size_t count = gridtune_result_n_candidates(self);
    SEXP list = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
    for (size_t i = 0; i < count; i++)
        SET_VECTOR_ELT(list, (R_xlen_t)i, take_record(gridtune_result_candidate_record(self, i)));
    UNPROTECT(1);
    return list;
}

/* Each candidate's rank and seconds, and which is the winner. */
SEXP result_ranked(SEXP result) {
    const gridtune_result *self = held(result, RESULT);
    size_t count = gridtune_result_n_candidates(self);
    SEXP list = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"rank", "seconds", "best", ""}));
    int *ranks = INTEGER(SET_VECTOR_ELT(list, 0, Rf_allocVector(INTSXP, (R_xlen_t)count)));
    double *seconds = REAL(SET_VECTOR_ELT(list, 1, Rf_allocVector(REALSXP, (R_xlen_t)count)));
    for (size_t i = 0; i < count; i++) {
        ranks[i] = NA_INTEGER;
        seconds[i] = 0;
        for (size_t split = 0; split < gridtune_result_n_splits(self); split++)
            seconds[i] += gridtune_result_split_seconds(self, i)[split];
        if (ISNAN(seconds[i]))
            seconds[i] = NA_REAL;
    }
    SET_VECTOR_ELT(list, 2, Rf_ScalarReal((double)gridtune_result_best(self) + 1));
    for (size_t rank = 0; gridtune_result_ranked(self, rank) != SIZE_MAX; rank++)
        ranks[gridtune_result_ranked(self, rank)] = (int)rank + 1;
    UNPROTECT(1);
    return list;
}

/* The winner's held-out predictions as columns; NULL if they were not kept. */
SEXP result_held_out(SEXP result) {
    const gridtune_result *self = held(result, RESULT);
    if (!gridtune_result_held_out_values(self, 0, NULL, NULL))
        return R_NilValue;
    size_t n_splits = gridtune_result_n_splits(self);
    size_t total = 0;
    for (size_t split = 0; split < n_splits; split++)
        total += gridtune_result_held_out_rows(self, split, NULL);
    SEXP list =
        PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"row", "split", "truth", "predicted", ""}));
    int *rows = INTEGER(SET_VECTOR_ELT(list, 0, Rf_allocVector(INTSXP, (R_xlen_t)total)));
    int *splits = INTEGER(SET_VECTOR_ELT(list, 1, Rf_allocVector(INTSXP, (R_xlen_t)total)));
    double *truth = REAL(SET_VECTOR_ELT(list, 2, Rf_allocVector(REALSXP, (R_xlen_t)total)));
    double *predicted = REAL(SET_VECTOR_ELT(list, 3, Rf_allocVector(REALSXP, (R_xlen_t)total)));
    size_t *from_zero = (size_t *)R_alloc(total, sizeof *from_zero);
    for (size_t split = 0, next = 0; split < n_splits; split++) {
        gridtune_result_held_out_values(self, split, truth + next, predicted + next);
        size_t end = next + gridtune_result_held_out_rows(self, split, from_zero + next);
        for (; next < end; next++) {
            rows[next] = (int)from_zero[next] + 1;
            splits[next] = (int)split + 1;
        }
    }
    UNPROTECT(1);
    return list;
}

SEXP result_report(SEXP result, SEXP options) {
    output text = begin_output();
    gridtune_error *error = NULL;
    gridtune_write_result(held(result, RESULT), held(options, OPTIONS), collect, &text, &error);
    return end_output(&text, error);
}

SEXP result_model(SEXP result) {
    const gridtune_result *self = held(result, RESULT);
    if (!gridtune_result_model(self))
        return R_NilValue;
    SEXP handle = new_handle(MODEL);
    return hold(handle, gridtune_result_take_model(self));
}

/* ---- Earlier runs ---- */

SEXP run_request(SEXP folder, SEXP options) {
    gridtune_record *record = NULL;
    gridtune_error *error = NULL;
    gridtune_run_request(text_at(folder, 0), held(options, OPTIONS), &record, &error);
    stop_on(error);
    return take_record(record);
}

SEXP run_record(SEXP folder, SEXP options) {
    gridtune_record *record = NULL;
    gridtune_error *error = NULL;
    gridtune_run_record(text_at(folder, 0), held(options, OPTIONS), &record, &error);
    stop_on(error);
    return take_record(record);
}

SEXP run_report(SEXP folder, SEXP options) {
    output text = begin_output();
    gridtune_error *error = NULL;
    gridtune_write_run(text_at(folder, 0), held(options, OPTIONS), collect, &text, &error);
    return end_output(&text, error);
}

SEXP comparison_record(SEXP folders, SEXP options) {
    gridtune_record *record = NULL;
    gridtune_error *error = NULL;
    gridtune_compare(texts_of(folders), (size_t)Rf_xlength(folders), held(options, OPTIONS),
                     &record, &error);
    stop_on(error);
    return take_record(record);
}

SEXP comparison_report(SEXP folders, SEXP options) {
    output text = begin_output();
    gridtune_error *error = NULL;
    gridtune_write_comparison(texts_of(folders), (size_t)Rf_xlength(folders),
                              held(options, OPTIONS), collect, &text, &error);
    return end_output(&text, error);
}

/* ---- Models ---- */

SEXP model_record(SEXP model) {
    return take_record(gridtune_model_record(held(model, MODEL)));
}

SEXP model_report(SEXP model, SEXP options) {
    output text = begin_output();
    gridtune_error *error = NULL;
    gridtune_write_summary(held(model, MODEL), held(options, OPTIONS), collect, &text, &error);
    return end_output(&text, error);
}

/* Empty if the model's plugin cannot save. */
SEXP model_bytes(SEXP model) {
    output file = begin_output();
    gridtune_error *error = NULL;
    if (gridtune_write_model(held(model, MODEL), collect, &file, &error) != GRIDTUNE_BAD_INPUT)
        return end_output(&file, error);
    gridtune_error_free(error);
    return end_output(&file, NULL);
}

SEXP model_save(SEXP model, SEXP path) {
    gridtune_error *error = NULL;
    gridtune_model_save(held(model, MODEL), text_at(path, 0), &error);
    stop_on(error);
    return R_NilValue;
}

/* `source` is a path, or the bytes of a file. */
SEXP model_load(SEXP source, SEXP options) {
    SEXP handle = PROTECT(new_handle(MODEL));
    gridtune_model *model = NULL;
    gridtune_error *error = NULL;
    if (Rf_isString(source))
        gridtune_model_load(text_at(source, 0), held(options, OPTIONS), &model, &error);
    else
        gridtune_model_from_bytes(RAW(source), (size_t)Rf_xlength(source), held(options, OPTIONS),
                                  &model, &error);
    stop_on(error);
    UNPROTECT(1);
    return hold(handle, model);
}

SEXP citations(SEXP models, SEXP options) {
    output text = begin_output();
    gridtune_error *error = NULL;
    gridtune_write_citations(text_or_null(models), held(options, OPTIONS), collect, &text, &error);
    return end_output(&text, error);
}
