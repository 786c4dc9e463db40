/* The calls that take long, such as searching and predicting, and how an interrupt stops them. */
#include "glue.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>

/* A call can start within another only from the user's handler of a message. An interrupt is then
 * meant for both. */
static gridtune_cancel_token *token;
static struct sigaction r_handler;
static int n_calls;

static void on_interrupt(int number) {
    (void)number;
    gridtune_cancel(token);
}

static void check_interrupt(void *nothing) {
    (void)nothing;
    R_CheckUserInterrupt();
}

/* Some front ends of R interrupt it without a signal. */
static bool go_on(const gridtune_progress *progress, void *nothing) {
    (void)progress;
    return R_ToplevelExec(check_interrupt, nothing);
}

static void begin_watching(gridtune_options *options) {
    if (!token)
        token = gridtune_cancel_token_new();
    gridtune_cancel_token_reset(token);
    gridtune_options_set_cancel_token(options, token);
    gridtune_options_set_progress(options, go_on, NULL);
    if (n_calls++ == 0)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART},
                  &r_handler);
}

/* Raises any error but a cancel, and returns whether the call finished. */
static bool end_watching(gridtune_status status, gridtune_error *error) {
    if (--n_calls == 0)
        sigaction(SIGINT, &r_handler, NULL);
    if (status == GRIDTUNE_CANCELLED) {
        gridtune_error_free(error);
        return false;
    }
    stop_on(error);
    return true;
}

/* Calls an R function from within a search, where the user's handlers see what it signals. If one
 * of them jumps, the search is cancelled, and the jump goes on once it has ended. */
typedef struct announcer {
    SEXP function;
    const gridtune_warning *warning;
    SEXP continuation;
    jmp_buf in_library;
    bool has_jumped;
} announcer;

static SEXP call_announcer(void *data) {
    const announcer *self = data;
    SEXP code = PROTECT(r_string(self->warning->code));
    SEXP message = PROTECT(r_string(self->warning->message));
    Rf_eval(PROTECT(Rf_lang3(self->function, code, message)), R_BaseEnv);
    UNPROTECT(3);
    return R_NilValue;
}

static void catch_jump(void *data, Rboolean is_jumping) {
    announcer *self = data;
    if (is_jumping)
        longjmp(self->in_library, 1);
}

static void on_warning(const gridtune_warning *warning, void *data) {
    announcer *self = data;
    if (self->has_jumped)
        return;
    self->warning = warning;
    if (setjmp(self->in_library) == 0) {
        R_UnwindProtect(call_announcer, self, catch_jump, self, self->continuation);
        return;
    }
    self->has_jumped = true;
    gridtune_cancel(token);
}

SEXP search(SEXP models, SEXP formula, SEXP data, SEXP values, SEXP options, SEXP announce) {
    const char *model_names = text_or_null(models);
    const char *formula_text = text_or_null(formula);
    const char *values_text = text_or_null(values);
    const gridtune_data *table = Rf_isNull(data) ? NULL : held(data, DATA);
    gridtune_options *settings = held(options, OPTIONS);
    SEXP handle = PROTECT(new_handle(RESULT));
    announcer listener = {.function = announce, .continuation = PROTECT(R_MakeUnwindCont())};
    gridtune_options_set_warning(settings, Rf_isNull(announce) ? NULL : on_warning, &listener);
    gridtune_result *result = NULL;
    gridtune_error *error = NULL;
    begin_watching(settings);
    gridtune_status status = gridtune_param_search(model_names, formula_text, table, values_text,
                                                   settings, &result, &error);
    hold(handle, result);
    gridtune_options_set_warning(settings, NULL, NULL);
    bool finished = end_watching(status, error);
    if (listener.has_jumped)
        R_ContinueUnwind(listener.continuation);
    UNPROTECT(2);
    return finished ? handle : release(handle);
}

SEXP fit_once(SEXP model, SEXP formula, SEXP data, SEXP values, SEXP options) {
    const char *texts[] = {text_or_null(model), text_or_null(formula), text_or_null(values)};
    const gridtune_data *table = Rf_isNull(data) ? NULL : held(data, DATA);
    gridtune_options *settings = held(options, OPTIONS);
    SEXP handle = PROTECT(new_handle(MODEL));
    gridtune_model *fitted = NULL;
    gridtune_error *error = NULL;
    begin_watching(settings);
    gridtune_status status =
        gridtune_fit(texts[0], texts[1], table, texts[2], settings, &fitted, &error);
    hold(handle, fitted);
    bool finished = end_watching(status, error);
    UNPROTECT(1);
    return finished ? handle : release(handle);
}

typedef gridtune_status (*measure_fn)(const gridtune_model *model, const gridtune_data *data,
                                      const gridtune_options *options, gridtune_record **record,
                                      gridtune_error **error);

static SEXP measure(measure_fn function, SEXP model, SEXP data, SEXP options) {
    const gridtune_model *fitted = held(model, MODEL);
    const gridtune_data *table = held(data, DATA);
    gridtune_options *settings = held(options, OPTIONS);
    gridtune_record *record = NULL;
    gridtune_error *error = NULL;
    begin_watching(settings);
    gridtune_status status = function(fitted, table, settings, &record, &error);
    return end_watching(status, error) ? take_record(record) : R_NilValue;
}

SEXP effects(SEXP model, SEXP data, SEXP options) {
    return measure(gridtune_effects, model, data, options);
}

SEXP score(SEXP model, SEXP data, SEXP options) {
    return measure(gridtune_score, model, data, options);
}

static SEXP copy_numbers(const double *numbers, size_t count) {
    if (!numbers)
        return R_NilValue;
    SEXP copy = Rf_allocVector(REALSXP, (R_xlen_t)count);
    if (count > 0)
        memcpy(REAL(copy), numbers, count * sizeof *numbers);
    return copy;
}

static const gridtune_warning *warning_at(SEXP handle, handle_kind kind, size_t index) {
    return kind == PREDICTION ? gridtune_prediction_warning(held(handle, kind), index)
                              : gridtune_explanation_warning(held(handle, kind), index);
}

static SEXP warnings_of(SEXP handle, handle_kind kind) {
    size_t count = 0;
    while (warning_at(handle, kind, count))
        count++;
    SEXP warnings = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
    for (size_t i = 0; i < count; i++) {
        const gridtune_warning *warning = warning_at(handle, kind, i);
        SEXP item = Rf_mkNamed(VECSXP, (const char *[]){"code", "message", ""});
        SET_VECTOR_ELT(warnings, (R_xlen_t)i, item);
        SET_VECTOR_ELT(item, 0, r_string(warning->code));
        SET_VECTOR_ELT(item, 1, r_string(warning->message));
    }
    UNPROTECT(1);
    return warnings;
}

SEXP predict(SEXP model, SEXP data, SEXP options) {
    const gridtune_model *fitted = held(model, MODEL);
    const gridtune_data *table = held(data, DATA);
    gridtune_options *settings = held(options, OPTIONS);
    SEXP handle = PROTECT(new_handle(PREDICTION));
    gridtune_prediction *prediction = NULL;
    gridtune_error *error = NULL;
    begin_watching(settings);
    gridtune_status status = gridtune_predict(fitted, table, settings, &prediction, &error);
    hold(handle, prediction);
    if (!end_watching(status, error)) {
        UNPROTECT(1);
        return R_NilValue;
    }
    size_t n_rows = gridtune_data_n_rows(table);
    SEXP list = PROTECT(Rf_mkNamed(
        VECSXP, (const char *[]){"values", "probabilities", "warnings", "lower", "upper", ""}));
    SET_VECTOR_ELT(list, 0, copy_numbers(gridtune_prediction_values(prediction), n_rows));
    SET_VECTOR_ELT(list, 1,
                   copy_numbers(gridtune_prediction_probabilities(prediction),
                                n_rows * gridtune_model_n_classes(fitted)));
    SET_VECTOR_ELT(list, 2, warnings_of(handle, PREDICTION));
    SET_VECTOR_ELT(list, 3, copy_numbers(gridtune_prediction_lower(prediction), n_rows));
    SET_VECTOR_ELT(list, 4, copy_numbers(gridtune_prediction_upper(prediction), n_rows));
    release(handle);
    UNPROTECT(2);
    return list;
}

static SEXP classes_of(const gridtune_explanation *explanation, size_t n_rows) {
    SEXP classes = Rf_allocVector(REALSXP, (R_xlen_t)n_rows);
    for (size_t i = 0; i < n_rows; i++)
        REAL(classes)[i] = (double)gridtune_explanation_classes(explanation)[i];
    return classes;
}

/* Row after row. */
static SEXP reasons_of(const gridtune_explanation *explanation, size_t n_rows, size_t top) {
    SEXP reasons = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)(n_rows * top)));
    for (size_t i = 0; i < n_rows * top; i++) {
        const char *reason = gridtune_explanation_reason(explanation, i / top, i % top);
        SET_STRING_ELT(reasons, (R_xlen_t)i, reason ? Rf_mkCharCE(reason, CE_UTF8) : NA_STRING);
    }
    UNPROTECT(1);
    return reasons;
}

SEXP explain(SEXP model, SEXP data, SEXP options, SEXP top) {
    const gridtune_model *fitted = held(model, MODEL);
    const gridtune_data *table = held(data, DATA);
    gridtune_options *settings = held(options, OPTIONS);
    SEXP handle = PROTECT(new_handle(EXPLANATION));
    gridtune_explanation *found = NULL;
    gridtune_error *error = NULL;
    begin_watching(settings);
    gridtune_status status = gridtune_explain(fitted, table, settings, &found, &error);
    hold(handle, found);
    if (!end_watching(status, error)) {
        UNPROTECT(1);
        return R_NilValue;
    }
    SEXP list = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"facts", "values", "bases", "totals",
                                                            "classes", "reasons", "warnings", ""}));
    gridtune_record *facts = gridtune_explanation_record(found);
    size_t n_rows = gridtune_data_n_rows(table);
    size_t n_predictors = gridtune_record_size(gridtune_record_member(facts, "predictors"));
    SET_VECTOR_ELT(list, 0, take_record(facts));
    SET_VECTOR_ELT(list, 1,
                   copy_numbers(gridtune_explanation_values(found), n_rows * n_predictors));
    SET_VECTOR_ELT(list, 2, copy_numbers(gridtune_explanation_bases(found), n_rows));
    SET_VECTOR_ELT(list, 3, copy_numbers(gridtune_explanation_totals(found), n_rows));
    SET_VECTOR_ELT(list, 4, classes_of(found, n_rows));
    SET_VECTOR_ELT(list, 5, reasons_of(found, n_rows, (size_t)Rf_asInteger(top)));
    SET_VECTOR_ELT(list, 6, warnings_of(handle, EXPLANATION));
    release(handle);
    UNPROTECT(2);
    return list;
}
