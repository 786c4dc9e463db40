/* Makes a frame of a table: by a formula, which gives a new design, or under an existing one. */
#ifndef GT_DATA_LOAD_LOAD_H
#define GT_DATA_LOAD_LOAD_H

#include "data/frame/frame.h"

/* The options that shape a frame; text is NULL where not given. */
typedef struct gt_frame_settings {
    char *target;
    char *drop;
    char *positive;
    char *factors;
    char *weight_column;
    char *group_column;
    char *time_column;
    char *fold_column;
    bool split_copies;
    gt_date_order date_order;
    bool response_suffices; /* no model reads the predictors, so there need be none */
    bool lacks_response;    /* the frame is only to be looked at, and has no `y` */
    gt_missing missing;
    gt_coding coding;
    size_t max_levels; /* as in a design */
    gt_task task;
    const char *task_reason; /* what was typed that set `task`: "--task", "family=poisson" */
    /* NULL, or a place for each of the table's columns. One that the formula has but cannot use
     * gets a constant that says why: "an ID". */
    const char **why_left_out;
} gt_frame_settings;

/* Whether the table needs no formula, as LIBSVM text does not. */
bool gt_table_implies_response(const gt_table *table);

/* `formula` may be NULL. Rows with no response or no weight are left out, with a remark. */
gt_frame *gt_frame_build(const gt_table *table, const char *formula,
                         const gt_frame_settings *settings, gt_notes *notes, GError **error);

/* Adds to a new design the classes that `table` has and it lacks, for rows that will be trained on.
 * They come after the others. */
bool gt_design_add_classes(gt_design *design, const gt_table *table, GError **error);

/* Whether a table has the columns that the design's response is made of. */
bool gt_table_has_response(gt_design *design, const gt_table *table);

/* Another table under the same design. Without `labelled` every row is kept, and only the
 * predictors' columns are needed. A class that the design lacks has its number of classes as its
 * code. */
gt_frame *gt_frame_apply(gt_design *design, const gt_table *table, bool labelled, gt_notes *notes,
                         GError **error);

#endif
