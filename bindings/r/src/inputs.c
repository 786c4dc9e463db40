/* Hands options, columns and the values to try to the library. The R code checks their types. */
#include "glue.h"

/* ---- Options ---- */

SEXP options_new(void) {
    SEXP handle = new_handle(OPTIONS);
    gridtune_options *options = gridtune_options_new();
    gridtune_options_set_spelling(options, GRIDTUNE_SPELL_R);
    return hold(handle, options);
}

SEXP options_set(SEXP options, SEXP name, SEXP value) {
    gridtune_error *error = NULL;
    if (Rf_isString(value))
        gridtune_options_set(held(options, OPTIONS), text_at(name, 0), text_at(value, 0), &error);
    else
        gridtune_options_set_number(held(options, OPTIONS), text_at(name, 0), Rf_asReal(value),
                                    &error);
    stop_on(error);
    return R_NilValue;
}

static const size_t *from_zero(SEXP rows) {
    size_t *numbers = (size_t *)R_alloc((size_t)Rf_xlength(rows), sizeof *numbers);
    const int *from_one = INTEGER_RO(rows);
    for (R_xlen_t i = 0; i < Rf_xlength(rows); i++)
        numbers[i] = (size_t)from_one[i] - 1;
    return numbers;
}

SEXP options_add_split(SEXP options, SEXP train, SEXP held_out) {
    gridtune_error *error = NULL;
    gridtune_options_add_split(held(options, OPTIONS), from_zero(train), (size_t)Rf_xlength(train),
                               from_zero(held_out), (size_t)Rf_xlength(held_out), &error);
    stop_on(error);
    return R_NilValue;
}

/* The options borrow all three, so they keep them from the collector. */
SEXP options_set_inputs(SEXP options, SEXP grid, SEXP validation, SEXP test) {
    gridtune_options *self = held(options, OPTIONS);
    R_SetExternalPtrProtected(options, Rf_list3(grid, validation, test));
    gridtune_options_set_grid(self, Rf_isNull(grid) ? NULL : held(grid, GRID));
    gridtune_options_set_validation(self, Rf_isNull(validation) ? NULL : held(validation, DATA));
    gridtune_options_set_test(self, Rf_isNull(test) ? NULL : held(test, DATA));
    return R_NilValue;
}

SEXP options_add_worker(SEXP options, SEXP name, SEXP command) {
    gridtune_options_add_worker(held(options, OPTIONS), text_at(name, 0), texts_of(command));
    return R_NilValue;
}

/* ---- Data ---- */

SEXP data_new(SEXP n_rows) {
    SEXP handle = new_handle(DATA);
    return hold(handle, gridtune_data_new((size_t)Rf_asReal(n_rows)));
}

SEXP data_read(SEXP path, SEXP options) {
    SEXP handle = PROTECT(new_handle(DATA));
    gridtune_data *data = NULL;
    gridtune_error *error = NULL;
    gridtune_data_read(Rf_translateChar(STRING_ELT(path, 0)), held(options, OPTIONS), &data,
                       &error);
    stop_on(error);
    UNPROTECT(1);
    return hold(handle, data);
}

SEXP data_n_rows(SEXP data) {
    return Rf_ScalarInteger((int)gridtune_data_n_rows(held(data, DATA)));
}

static gridtune_array array_of(SEXP values) {
    if (Rf_isReal(values))
        return (gridtune_array){REAL_RO(values), GRIDTUNE_FLOAT64, sizeof(double)};
    return (gridtune_array){INTEGER_RO(values), GRIDTUNE_INT32, sizeof(int)};
}

/* R's integer NA is the lowest integer, so as a code it is missing. */
SEXP data_add(SEXP data, SEXP name, SEXP values) {
    static const char *const booleans[] = {"FALSE", "TRUE"};
    gridtune_data *table = held(data, DATA);
    const char *column = text_at(name, 0);
    gridtune_error *error = NULL;
    if (Rf_isString(values)) {
        gridtune_data_add_text(table, column, texts_of(values), &error);
        stop_on(error);
        return R_NilValue;
    }
    gridtune_array array = array_of(values);
    SEXP levels = Rf_getAttrib(values, R_LevelsSymbol);
    if (Rf_isFactor(values))
        gridtune_data_add_codes(table, column, &array, 1, (size_t)Rf_xlength(levels),
                                texts_of(levels), &error);
    else if (Rf_isLogical(values))
        gridtune_data_add_codes(table, column, &array, 0, 2, booleans, &error);
    else
        gridtune_data_add_array(table, column, &array, &error);
    stop_on(error);
    return R_NilValue;
}

SEXP data_add_times(SEXP data, SEXP name, SEXP seconds, SEXP zone) {
    gridtune_array array = array_of(seconds);
    gridtune_error *error = NULL;
    gridtune_data_add_times(held(data, DATA), text_at(name, 0), &array, 1, &error);
    stop_on(error);
    if (!Rf_isNull(zone))
        gridtune_data_set_time_zone(held(data, DATA), text_at(name, 0), text_at(zone, 0), &error);
    stop_on(error);
    return R_NilValue;
}

SEXP can_compute(SEXP variable) {
    return Rf_ScalarLogical(gridtune_can_compute(text_at(variable, 0)));
}

/* ---- The values to try ---- */

SEXP grid_new(void) {
    SEXP handle = new_handle(GRID);
    return hold(handle, gridtune_grid_new());
}

SEXP grid_add(SEXP grid, SEXP name, SEXP value) {
    gridtune_grid *self = held(grid, GRID);
    if (Rf_isString(value))
        gridtune_grid_add_word(self, text_at(name, 0), text_at(value, 0));
    else if (Rf_isLogical(value))
        gridtune_grid_add_boolean(self, text_at(name, 0), Rf_asLogical(value));
    else if (Rf_isInteger(value))
        gridtune_grid_add_integer(self, text_at(name, 0), Rf_asInteger(value));
    else
        gridtune_grid_add_number(self, text_at(name, 0), Rf_asReal(value));
    return R_NilValue;
}

SEXP grid_add_syntax(SEXP grid, SEXP name, SEXP values) {
    gridtune_grid_add_syntax(held(grid, GRID), text_at(name, 0), text_at(values, 0));
    return R_NilValue;
}

SEXP grid_add_row(SEXP grid) {
    gridtune_grid_add_row(held(grid, GRID));
    return R_NilValue;
}
