/* Registers the routines that the package's R code calls. */
#include "glue.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#define ROUTINE(name, n_arguments)                                                                 \
    { #name, (DL_FUNC)(void (*)(void))(name), n_arguments }

static const R_CallMethodDef routines[] = {
    ROUTINE(release, 1),
    ROUTINE(is_held, 1),
    ROUTINE(options_new, 0),
    ROUTINE(options_set, 3),
    ROUTINE(options_add_split, 3),
    ROUTINE(options_set_inputs, 4),
    ROUTINE(options_add_worker, 3),
    ROUTINE(data_new, 1),
    ROUTINE(data_read, 2),
    ROUTINE(data_n_rows, 1),
    ROUTINE(data_add, 3),
    ROUTINE(data_add_times, 4),
    ROUTINE(grid_new, 0),
    ROUTINE(grid_add, 3),
    ROUTINE(grid_add_syntax, 3),
    ROUTINE(grid_add_row, 1),
    ROUTINE(can_compute, 1),
    ROUTINE(search, 6),
    ROUTINE(fit_once, 5),
    ROUTINE(predict, 3),
    ROUTINE(explain, 4),
    ROUTINE(predict_row, 4),
    ROUTINE(effects, 3),
    ROUTINE(score, 3),
    ROUTINE(columns_record, 3),
    ROUTINE(result_record, 1),
    ROUTINE(result_candidates, 1),
    ROUTINE(result_ranked, 1),
    ROUTINE(result_held_out, 1),
    ROUTINE(result_report, 2),
    ROUTINE(result_model, 1),
    ROUTINE(model_record, 1),
    ROUTINE(model_report, 2),
    ROUTINE(model_bytes, 1),
    ROUTINE(model_save, 2),
    ROUTINE(model_load, 2),
    ROUTINE(run_request, 2),
    ROUTINE(run_record, 2),
    ROUTINE(run_report, 2),
    ROUTINE(comparison_record, 2),
    ROUTINE(comparison_report, 2),
    ROUTINE(citations, 2),
    ROUTINE(serve, 5),
    {0},
};

attribute_visible void R_init_gridtune(DllInfo *library);

void R_init_gridtune(DllInfo *library) {
    R_registerRoutines(library, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
}
