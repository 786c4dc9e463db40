/* Predicts a table of one row without handing the table over, which would take most of the time.
 *
 * It serves rows of plain numbers and known levels. Any other gets NULL, and goes the usual way,
 * which has the rules, warnings and messages for it. */
#include "glue.h"

#include <string.h>

static bool is_plain_numeric(SEXP values) {
    return (Rf_isReal(values) || Rf_isInteger(values)) && !Rf_isObject(values);
}

static double number_at(SEXP numbers, R_xlen_t index) {
    if (Rf_isReal(numbers))
        return REAL_ELT(numbers, index);
    return INTEGER_ELT(numbers, index) == NA_INTEGER ? NA_REAL : INTEGER_ELT(numbers, index);
}

static bool read_level(SEXP field, SEXP levels, double *code) {
    if (!Rf_isFactor(field) && (Rf_isObject(field) || !(Rf_isString(field) || Rf_isLogical(field))))
        return false;
    if (Rf_isString(field) ? STRING_ELT(field, 0) == NA_STRING
                           : Rf_asInteger(field) == NA_INTEGER) {
        *code = NA_REAL;
        return true;
    }
    int place = Rf_asInteger(Rf_match(levels, field, 0));
    *code = place - 1;
    return place > 0;
}

/* `levels` is NULL for a numeric variable. */
static bool read_field(SEXP table, R_xlen_t column, SEXP levels, double *number) {
    if (TYPEOF(table) != VECSXP) {
        *number = number_at(table, column);
        return Rf_isNull(levels);
    }
    SEXP field = VECTOR_ELT(table, column);
    if (Rf_xlength(field) != 1 || Rf_isArray(field))
        return false;
    if (!Rf_isNull(levels))
        return read_level(field, levels, number);
    if (!is_plain_numeric(field))
        return false;
    *number = number_at(field, 0);
    return true;
}

/* NULL unless it is a data frame, or a numeric matrix of one row. */
static SEXP column_names(SEXP table) {
    if (TYPEOF(table) == VECSXP && Rf_inherits(table, "data.frame"))
        return Rf_getAttrib(table, R_NamesSymbol);
    if (is_plain_numeric(table) && Rf_isMatrix(table) && Rf_nrows(table) == 1)
        return Rf_GetColNames(Rf_getAttrib(table, R_DimNamesSymbol));
    return R_NilValue;
}

static bool are_same_strings(SEXP first, SEXP second) {
    size_t size = (size_t)Rf_xlength(first) * sizeof(SEXP);
    return Rf_xlength(first) == Rf_xlength(second) &&
           memcmp(STRING_PTR_RO(first), STRING_PTR_RO(second), size) == 0;
}

static bool read_row(SEXP table, SEXP variables, double *row) {
    SEXP wanted = Rf_getAttrib(variables, R_NamesSymbol), names = column_names(table);
    if (!Rf_isString(names))
        return false;
    bool is_in_order = are_same_strings(names, wanted);
    if (!is_in_order && Rf_any_duplicated(names, FALSE))
        return false;
    SEXP places = PROTECT(is_in_order ? R_NilValue : Rf_match(names, wanted, 0));
    bool is_read = true;
    for (R_xlen_t v = 0, count = Rf_xlength(variables); v < count && is_read; v++) {
        R_xlen_t column = is_in_order ? v : INTEGER_ELT(places, v) - 1;
        is_read = column >= 0 && read_field(table, column, VECTOR_ELT(variables, v), &row[v]);
    }
    UNPROTECT(1);
    return is_read;
}

SEXP predict_row(SEXP model, SEXP table, SEXP variables, SEXP wants_probabilities) {
    if (Rf_isNull(variables) || !Rf_asLogical(is_held(model)))
        return R_NilValue;
    const gridtune_model *fitted = held(model, MODEL);
    size_t n_variables = (size_t)Rf_xlength(variables);
    double *row = (double *)R_alloc(n_variables, sizeof *row);
    if (!read_row(table, variables, row))
        return R_NilValue;
    bool as_probabilities = Rf_asLogical(wants_probabilities);
    SEXP result =
        Rf_allocVector(REALSXP, as_probabilities ? (R_xlen_t)gridtune_model_n_classes(fitted) : 1);
    gridtune_status status =
        gridtune_predict_row(fitted, n_variables, row, as_probabilities ? NULL : REAL(result),
                             as_probabilities ? REAL(result) : NULL, NULL);
    return status == GRIDTUNE_OK ? result : R_NilValue;
}
