/* The steps that making a design and applying one have in common. */
#ifndef GT_DATA_LOAD_LOADER_H
#define GT_DATA_LOAD_LOADER_H

#include "data/fields/values.h"
#include "data/frame/column_format.h"
#include "data/load/load.h"

/* A frame in the making. */
typedef struct gt_loader {
    gt_frame *frame;
    gt_design *design;
    const gt_table *table;
    gt_notes *notes;
    GError **error;
    gt_notation notation;
    double **converted; /* as in gt_fields */
    bool *as_factor;    /* for each column: named by the option "factors" */
    size_t n_rows;      /* that are still in */
    uint32_t *rows;
    /* Each of these is empty until it is read, and has a value for each of `rows`. */
    gt_values_list response;
    gt_values_list weights;
    gt_values_list predictors;
    gt_missing_counts *missing_counts; /* of the predictors */
} gt_loader;

/* Starts with all of the table's rows. Clear the loader even on failure. */
bool gt_loader_init(gt_loader *loader, gt_design *design, const gt_table *table, gt_notes *notes,
                    GError **error);
/* Moves what has been read into the frame, and returns it. */
gt_frame *gt_loader_finish(gt_loader *loader);
void gt_loader_clear(gt_loader *loader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_loader, gt_loader_clear)

static inline gt_fields gt_loader_fields(const gt_loader *loader) {
    return (gt_fields){loader->table,
                       {loader->n_rows, loader->rows},
                       &loader->notation,
                       loader->converted,
                       loader->design->formats};
}

/* The design is complete if it was made from another table. */
static inline bool gt_design_is_applied(const gt_design *design) {
    return design->reducible != NULL;
}

/* Flags, for each of the table's columns, whether it is read and whether it is read as numbers. */
typedef struct gt_usage {
    bool *used;
    bool *numeric;
} gt_usage;

/* The columns of the design's predictors, and if `labelled` those of its response and weights. */
gt_usage gt_load_usage(const gt_loader *loader, bool labelled);
/* Adds a column, unless `name` is NULL or not in the table. */
void gt_usage_add(gt_usage usage, const gt_table *table, const char *name, bool numeric);
void gt_usage_clear(gt_usage *usage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_usage, gt_usage_clear)

/* Finds the notation from the used columns alone, and refuses one that breaks its declaration.
 * Call it before any field is read. Sets `*mark` as gt_decimal_settle returns it. */
bool gt_load_notation(gt_loader *loader, gt_usage usage, gt_mark *mark);

/* After that, for a new design: finds and converts the amounts, dates and times among the flagged
 * columns. The column `response`, unless that is SIZE_MAX, is converted only if it holds amounts.
 */
bool gt_load_new_formats(gt_loader *loader, const bool *candidates, size_t response,
                         gt_date_order order);

/* R's stringsAsFactors and pandas' astype("category") make a factor of any text. So a caller's
 * factor with more levels than this may still prove to be dates, amounts or IDs. */
enum {
    GT_FEW_LEVELS = 100
};

/* Whether a column is such a factor, and its levels are dates, times or amounts with a unit. */
bool gt_load_is_factor_of_quantities(const gt_loader *loader, size_t column);

/* Whether an option, the file or the caller makes a column a factor. The formats must be known. */
bool gt_load_is_declared_factor(const gt_loader *loader, size_t column);

/* Or for a design from another table: converts the flagged columns that it has formats for. */
bool gt_load_known_formats(gt_loader *loader, const bool *used);

/* Says that `count` words such as "NULL" were taken as missing. `row` has one, if `count` is not 0.
 */
void gt_warn_of_null_words(const gt_loader *loader, size_t column, size_t count, size_t row);

/* Reads the response and the weights, and leaves out the rows that lack either, or an offset.
 * `weight_column` may be NULL. */
bool gt_load_labelled_rows(gt_loader *loader, const char *weight_column);
/* After that: under "drop", leaves out rows with a missing predictor. */
bool gt_load_complete_rows(gt_loader *loader);
/* Reads the response of the rows that are still in. */
bool gt_load_response(gt_loader *loader);

/* Reads the dense predictors afresh, and counts their missing values. */
bool gt_load_predictors(gt_loader *loader);
/* Under "fail", refuses the first missing value. A factor's levels must have been stored. */
bool gt_load_check_missing(const gt_loader *loader);

/* Gives the frame its offsets, if the design has any. Call it once the rows are final. */
bool gt_load_offsets(gt_loader *loader);

/* Gives the frame its sparse rows, if the design has any. */
bool gt_load_sparse(gt_loader *loader);
/* The part of that for a design that has `sparse_variables`. */
bool gt_load_sparse_variables(gt_loader *loader);

/* `count` plus what earlier runs of a stream counted under the same `kind` and `name`; but 0 until
 * the last run, so that a note is made once. */
size_t gt_stream_count(const gt_loader *loader, const char *kind, const char *name, size_t count);

#endif
