/* What the files of the package's C code share.
 *
 * An R error or interrupt is a long jump, which must not pass through the library. So R is called
 * only between the library's calls, or where the jump is caught. Every handle belongs to an
 * external pointer from the start, so a jump between calls leaks nothing. */
#ifndef GRIDTUNE_R_GLUE_H
#define GRIDTUNE_R_GLUE_H

#define R_NO_REMAP
#include <R.h>
#include <Rinternals.h>
#include <gridtune/gridtune.h>

/* ---- handles.c ---- */

typedef enum handle_kind {
    OPTIONS,
    DATA,
    GRID,
    RESULT,
    MODEL,
    PREDICTION,
    EXPLANATION,
    RECORD,
    FAILURE,
    OUTPUT
} handle_kind;

/* An empty external pointer, which frees whatever `hold` later gives it. */
SEXP new_handle(handle_kind kind);
SEXP hold(SEXP handle, void *object);
/* Raises an R error if the handle is empty or of another kind. */
void *held(SEXP handle, handle_kind kind);
SEXP release(SEXP handle);
SEXP is_held(SEXP handle);

/* Takes `error`, which may be NULL, and raises it in R. */
void stop_on(gridtune_error *error);

const char *text_at(SEXP strings, R_xlen_t index);
/* NULL for R's NULL. */
const char *text_or_null(SEXP strings);
/* A list that ends with NULL, and lasts until the routine returns. NA is NULL too. */
const char **texts_of(SEXP strings);
/* NA for NULL. */
SEXP r_string(const char *text);
/* Frees the record. Lists and objects become R lists, and null becomes NULL. */
SEXP take_record(gridtune_record *record);

/* ---- inputs.c ---- */

SEXP options_new(void);
SEXP options_set(SEXP options, SEXP name, SEXP value);
SEXP options_add_split(SEXP options, SEXP train, SEXP held_out);
SEXP options_set_inputs(SEXP options, SEXP grid, SEXP validation, SEXP test);
SEXP options_add_worker(SEXP options, SEXP name, SEXP command);
SEXP data_new(SEXP n_rows);
SEXP data_read(SEXP path, SEXP options);
SEXP data_n_rows(SEXP data);
SEXP data_add(SEXP data, SEXP name, SEXP values);
SEXP data_add_times(SEXP data, SEXP name, SEXP seconds, SEXP zone);
SEXP grid_new(void);
SEXP grid_add(SEXP grid, SEXP name, SEXP value);
SEXP grid_add_syntax(SEXP grid, SEXP name, SEXP values);
SEXP grid_add_row(SEXP grid);
SEXP can_compute(SEXP variable);

/* ---- calls.c: these give NULL if they were interrupted ---- */

/* `announce` is NULL, or a function of the code and the text of a warning that cannot wait. */
SEXP search(SEXP models, SEXP formula, SEXP data, SEXP values, SEXP options, SEXP announce);
SEXP fit_once(SEXP model, SEXP formula, SEXP data, SEXP values, SEXP options);
SEXP predict(SEXP model, SEXP data, SEXP options);
SEXP explain(SEXP model, SEXP data, SEXP options, SEXP top);
SEXP effects(SEXP model, SEXP data, SEXP options);
SEXP score(SEXP model, SEXP data, SEXP options);

/* ---- single_row.c ---- */

/* `variables` has each one's levels or NULL, under its name. Gives the value or the probabilities,
 * or NULL if the table needs `predict`. */
SEXP predict_row(SEXP model, SEXP table, SEXP variables, SEXP wants_probabilities);

/* ---- outputs.c ---- */

SEXP columns_record(SEXP formula, SEXP data, SEXP options);
SEXP result_record(SEXP result);
SEXP result_candidates(SEXP result);
SEXP result_ranked(SEXP result);
SEXP result_held_out(SEXP result);
SEXP result_report(SEXP result, SEXP options);
SEXP result_model(SEXP result);
SEXP model_record(SEXP model);
SEXP model_report(SEXP model, SEXP options);
SEXP model_bytes(SEXP model);
SEXP model_save(SEXP model, SEXP path);
SEXP model_load(SEXP source, SEXP options);
SEXP run_request(SEXP folder, SEXP options);
SEXP run_record(SEXP folder, SEXP options);
SEXP run_report(SEXP folder, SEXP options);
SEXP comparison_record(SEXP folders, SEXP options);
SEXP comparison_report(SEXP folders, SEXP options);
SEXP citations(SEXP models, SEXP options);

/* ---- worker.c ---- */

SEXP serve(SEXP name, SEXP version, SEXP probabilities, SEXP fit_function, SEXP predict_function);

#endif
