/* The plugin that an R worker serves. It calls the two R functions that R/worker.R makes, each
 * under R_ToplevelExec, which no error, interrupt or restart can jump past. */
#include "glue.h"

#include <gridtune/plugin.h>
#include <limits.h>
#include <string.h>

static SEXP r_fit;
static SEXP r_predict;

typedef struct task {
    gridtune_call *call;
    const gridtune_rows *rows;
    const gridtune_output *output; /* NULL in a fit */
    void *model;                   /* a preserved R value */
    bool done;
} task;

static SEXP rows_from_one(const gridtune_rows *rows) {
    SEXP numbers = Rf_allocVector(INTSXP, (R_xlen_t)rows->n_rows);
    for (size_t i = 0; i < rows->n_rows; i++)
        INTEGER(numbers)[i] = (int)rows->row_numbers[i] + 1;
    return numbers;
}

static SEXP value_of(const gridtune_parameter *parameter, gridtune_value value) {
    if (!gridtune_value_is_set(value))
        return R_NilValue;
    if (value.word)
        return r_string(value.word);
    if (parameter->type == GRIDTUNE_BOOLEAN)
        return Rf_ScalarLogical(value.number != 0);
    if (parameter->type == GRIDTUNE_INTEGER && value.number > INT_MIN && value.number <= INT_MAX)
        return Rf_ScalarInteger((int)value.number);
    return Rf_ScalarReal(value.number);
}

static SEXP values_of(const gridtune_call *call) {
    R_xlen_t count = 0;
    while (call->parameters[count].name)
        count++;
    SEXP values = PROTECT(Rf_allocVector(VECSXP, count));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, count));
    for (R_xlen_t i = 0; i < count; i++) {
        SET_VECTOR_ELT(values, i, value_of(&call->parameters[i], call->values[i]));
        SET_STRING_ELT(names, i, Rf_mkCharCE(call->parameters[i].name, CE_UTF8));
    }
    Rf_setAttrib(values, R_NamesSymbol, names);
    UNPROTECT(2);
    return values;
}

static SEXP classes_of(const gridtune_layout *layout) {
    SEXP names = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)layout->n_classes));
    for (size_t i = 0; i < layout->n_classes; i++)
        SET_STRING_ELT(names, (R_xlen_t)i, Rf_mkCharCE(layout->class_names[i], CE_UTF8));
    UNPROTECT(1);
    return names;
}

/* Both R functions return list(failure, warnings, value). Gives the value, or NULL on failure. */
static SEXP evaluate(gridtune_call *call, SEXP expression) {
    SEXP outcome = PROTECT(Rf_eval(expression, R_GlobalEnv));
    SEXP failure = VECTOR_ELT(outcome, 0);
    SEXP warnings = VECTOR_ELT(outcome, 1);
    for (R_xlen_t i = 0; i < Rf_xlength(warnings); i++)
        call->warn(call, "%s", text_at(warnings, i));
    if (!Rf_isNull(failure))
        call->fail(call, "%s", text_at(failure, 0));
    UNPROTECT(1);
    return Rf_isNull(failure) ? VECTOR_ELT(outcome, 2) : NULL;
}

static void run_fit(void *data) {
    task *self = data;
    SEXP rows = PROTECT(rows_from_one(self->rows));
    SEXP values = PROTECT(values_of(self->call));
    SEXP seed = PROTECT(Rf_ScalarInteger((int)(self->call->seed % INT_MAX)));
    SEXP kept = PROTECT(Rf_ScalarLogical(self->call->kept));
    SEXP model = evaluate(self->call, PROTECT(Rf_lang5(r_fit, rows, values, seed, kept)));
    if (model)
        R_PreserveObject(model);
    self->model = model;
    self->done = model != NULL;
    UNPROTECT(5);
}

static void run_predict(void *data) {
    task *self = data;
    const gridtune_layout *layout = self->call->layout;
    double *probabilities = self->output->probabilities;
    SEXP rows = PROTECT(rows_from_one(self->rows));
    SEXP classes = PROTECT(classes_of(layout));
    SEXP numbers = evaluate(self->call, PROTECT(Rf_lang4(r_predict, self->model, rows, classes)));
    size_t count = self->rows->n_rows * (probabilities ? layout->n_classes : 1);
    self->done = numbers && Rf_isReal(numbers) && (size_t)Rf_xlength(numbers) == count;
    if (self->done)
        memcpy(probabilities ? probabilities : self->output->values, REAL(numbers),
               count * sizeof(double));
    UNPROTECT(3);
}

static bool run(void (*body)(void *), task *self) {
    if (!R_ToplevelExec(body, self))
        return self->call->fail(self->call, "the R function was aborted");
    return self->done;
}

static bool fit_in_r(gridtune_call *call, const gridtune_rows *rows, void **model) {
    task self = {.call = call, .rows = rows};
    bool done = run(run_fit, &self);
    *model = self.model;
    return done;
}

static bool predict_rows(gridtune_call *call, const void *model, const gridtune_rows *rows,
                         const gridtune_output *output) {
    /* R's interface has no const. */
    task self = {.call = call, .rows = rows, .output = output, .model = (void *)model};
    return run(run_predict, &self);
}

static void destroy(void *model) {
    R_ReleaseObject(model);
}

SEXP serve(SEXP name, SEXP version, SEXP probabilities, SEXP fit_function, SEXP predict_function) {
    r_fit = fit_function;
    r_predict = predict_function;
    const gridtune_plugin table = {
        GRIDTUNE_PLUGIN_HEAD,
        .name = text_at(name, 0),
        .version = text_at(version, 0),
        .title = "An R function",
        .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_OPEN | GRIDTUNE_ROW_NUMBERS |
                 (Rf_asLogical(probabilities) ? GRIDTUNE_PROBABILITIES : 0),
        .fit = fit_in_r,
        .predict = predict_rows,
        .destroy = destroy};
    gridtune_error *error = NULL;
    gridtune_worker_serve((const gridtune_plugin *[]){&table}, 1, &error);
    stop_on(error);
    return R_NilValue;
}
