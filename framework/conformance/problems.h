/* The small, easy problems that a plugin is checked on. */
#ifndef GT_CONFORMANCE_PROBLEMS_H
#define GT_CONFORMANCE_PROBLEMS_H

#include "worker/prepared_split.h"

/* What the rows are like, as bits so that a check can ask for several. */
typedef enum gt_problem_kind {
    GT_PLAIN_ROWS = 1,
    GT_WEIGHTED_ROWS = 2,
    GT_SPARSE_ROWS = 4,
    GT_AWKWARD_ROWS = 8, /* missing values, a level that training lacks, and a constant column */
    GT_ALL_ROWS = 15
} gt_problem_kind;

typedef struct gt_problem {
    gt_problem_kind kind;
    size_t n_classes;
    char *name;
    gt_table *table;
    gt_frame *frame;
    gt_prepared_split split; /* prepared; the classes first appear out of order */
    const gridtune_layout *layout;
    gt_space *space; /* the default grid */
} gt_problem;

gt_problem *gt_problem_new(const gt_schema *schema, gt_problem_kind kind, size_t n_classes,
                           uint64_t seed, GError **error);
/* For a plugin that returns scores: it has a layout with no columns, and a space alone. */
gt_problem *gt_problem_without_data(const gt_schema *schema, GError **error);
void gt_problem_free(gt_problem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_problem, gt_problem_free)

#endif
