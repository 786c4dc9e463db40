/* A design says what a frame's numbers mean, and how to get the same from another table. It holds
 * nothing that is learned from the predictors' values but their types and the names of levels.
 * Frames and models share one by counting references. */
#ifndef GT_DATA_FRAME_DESIGN_H
#define GT_DATA_FRAME_DESIGN_H

#include "base/json.h"
#include "base/writer.h"
#include "data/table/notation.h"

typedef enum gt_task {
    GT_TASK_UNKNOWN,
    GT_CLASSIFICATION,
    GT_REGRESSION
} gt_task;

typedef enum gt_missing {
    GT_MISSING_IMPUTE,
    GT_MISSING_INDICATE,
    GT_MISSING_DROP,
    GT_MISSING_FAIL
} gt_missing;

typedef enum gt_coding {
    GT_CODING_ONEHOT,
    GT_CODING_R
} gt_coding;

#define GT_DEFAULT_MAX_LEVELS 100

typedef struct gt_variable_spec gt_variable_spec;

typedef struct gt_design {
    gatomicrefcount references;
    char *formula; /* as typed, or as --target and --drop amount to */
    gt_task task;
    char *task_reason; /* "the response is text" */
    gt_coding coding;
    size_t max_levels; /* a factor with more is target-encoded; 0 for no limit */
    gt_missing missing;
    char *weight_column;

    char *response; /* as in the formula: "class", "log(price)" */
    gt_variable_spec *response_spec;
    /* The function around the response, such as "log", if it can be undone; otherwise NULL. */
    const char *response_scale;
    double response_shift; /* the 1 of log(y + 1) */
    size_t n_classes;      /* 0 in a regression */
    char **classes;
    size_t positive;
    double *costs;       /* of each predicted class, for one actual class after another; or NULL */
    bool minimises_cost; /* the costs choose the winner, and so the predicted class too */

    size_t n_variables; /* predictors before coding; sparse columns count singly */
    size_t n_dense;
    gt_variable_spec *dense;
    gt_variable_spec *offset; /* NULL unless the formula has an offset() */
    gt_writer terms;
    uint8_t *reducible;  /* see gt_terms_reducible */
    size_t sparse_width; /* 0 unless the predictors are sparse; then there are no dense ones */
    size_t sparse_base;  /* the index of the first column in LIBSVM text */
    /* The table's columns that the sparse ones come from, if they have names, as in ARFF. A number
     * gives one sparse column, and a factor one for each level but its first. */
    size_t n_sparse_variables;
    gt_variable_spec *sparse_variables;
    GPtrArray *sparse_names; /* of each sparse column; NULL without such variables */

    /* The notation of the file that the design was made from, for later files. */
    gt_mark mark;
    GArray *formats; /* of gt_column_format */
    char *na;        /* the option, or NULL */
    bool verbatim;   /* false in a stored design whose words such as "NA" were always missing */
} gt_design;

/* An empty design, to be filled in and then completed. */
gt_design *gt_design_new(void);
/* Works out what follows from the response, the variables and the terms. */
bool gt_design_complete(gt_design *design, GError **error);
gt_design *gt_design_ref(gt_design *design);
void gt_design_unref(gt_design *design);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_design, gt_design_unref)

/* Whether the class of least expected cost is predicted. With two classes, a threshold does that.
 */
static inline bool gt_design_predicts_by_cost(const gt_design *design) {
    return design->minimises_cost && design->n_classes > 2;
}

/* A predicted response on the scale of the table's column. */
double gt_design_original_scale(const gt_design *design, double response);

/* A list of rows; NULL without costs. */
json_t *gt_design_costs_to_json(const gt_design *design);

json_t *gt_design_to_json(const gt_design *design);
/* Checks everything, since the JSON comes from a file. */
gt_design *gt_design_from_json(const json_t *json, GError **error);

/* For workers, which trust what they read. With many variables, JSON would take longer than fits.
 */
void gt_design_pack(const gt_design *design, gt_writer *writer);
gt_design *gt_design_unpack(gt_reader *reader, GError **error);

#endif
