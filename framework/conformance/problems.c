#include "conformance/problems.h"

#include "base/random.h"
#include "data/load/load.h"
#include "data/table/arrays.h"
#include "data/table/sparse.h"
#include "search/job/returned_scores.h"

#include <math.h>

enum {
    N_TRAIN = 120,
    N_ROWS = 157, /* so that the held-out rows fill no vector or block evenly */
    N_COLUMNS = 5
};

typedef struct columns {
    double x[N_ROWS * N_COLUMNS];
    const char *colour[N_ROWS];
    double y[N_ROWS];
    double weight[N_ROWS];
} columns;

/* Each of the first columns is raised for one cluster, which overlaps the others a little. */
static void draw_row(columns *drawn, size_t i, size_t n_classes, gt_random *random) {
    static const char *const colours[] = {"blue", "green", "red"};
    size_t n_clusters = n_classes ? n_classes : 3;
    size_t cluster = (i + n_clusters - 1) % n_clusters;
    double *x = drawn->x + i * N_COLUMNS;
    for (size_t c = 0; c < N_COLUMNS; c++)
        x[c] = gt_random_unit(random) + gt_random_unit(random) + (c == cluster ? 0.9 : 0);
    drawn->colour[i] = colours[gt_random_below(random, 3) ? gt_random_below(random, 3) : cluster];
    /* Positive counts suit every family of regression. */
    double count = ceil(4 * x[0] + x[1] * x[2] + 3 * gt_random_unit(random));
    drawn->y[i] = n_classes ? (double)cluster : count;
    drawn->weight[i] = (double)((cluster == 0 ? 6 : 1) + gt_random_below(random, 3));
}

static void spoil_row(columns *drawn, size_t i, gt_random *random) {
    double *x = drawn->x + i * N_COLUMNS;
    x[N_COLUMNS - 1] = 1;
    if (i % 5 == 0)
        x[gt_random_below(random, N_COLUMNS - 1)] = NAN;
    if (i % 11 == 0)
        drawn->colour[i] = NULL;
    if (i >= N_TRAIN && i % 7 == 0)
        drawn->colour[i] = "amber";
}

static bool add_sparse(gt_table *table, const double *x, GError **error) {
    size_t starts[N_ROWS + 1] = {0};
    uint32_t places[N_ROWS * N_COLUMNS];
    double entries[N_ROWS * N_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < N_ROWS; starts[++i] = count)
        for (uint32_t c = 0; c < N_COLUMNS; c++)
            if (x[i * N_COLUMNS + c] > 1.2) {
                places[count] = c;
                entries[count++] = x[i * N_COLUMNS + c];
            }
    return gt_table_add_sparse(table, N_COLUMNS, starts, places, entries, error);
}

static bool fill_table(const gt_problem *problem, uint64_t seed, GError **error) {
    columns drawn;
    gt_random random = {seed};
    for (size_t i = 0; i < N_ROWS; i++) {
        draw_row(&drawn, i, problem->n_classes, &random);
        if (problem->kind == GT_AWKWARD_ROWS)
            spoil_row(&drawn, i, &random);
    }
    gt_table *table = problem->table;
    if (!gt_table_add_doubles(table, 1, (const char *[]){"y"}, drawn.y, error))
        return false;
    if (problem->kind == GT_SPARSE_ROWS)
        return add_sparse(table, drawn.x, error);
    if (!gt_table_add_doubles(table, N_COLUMNS, NULL, drawn.x, error))
        return false;
    if (!gt_table_add_strings(table, "colour", drawn.colour, true, error))
        return false;
    if (problem->kind != GT_WEIGHTED_ROWS)
        return true;
    return gt_table_add_doubles(table, 1, (const char *[]){"weight"}, drawn.weight, error);
}

static bool prepare(gt_problem *problem, uint32_t flags, gt_notes *notes, GError **error) {
    char weight[] = "weight";
    gt_frame_settings settings = {.task = problem->n_classes ? GT_CLASSIFICATION : GT_REGRESSION,
                                  .task_reason = "the check",
                                  .weight_column =
                                      problem->kind == GT_WEIGHTED_ROWS ? weight : NULL};
    if (!(problem->frame = gt_frame_build(problem->table, "y ~ .", &settings, notes, error)))
        return false;
    uint32_t held_out[N_ROWS - N_TRAIN];
    for (uint32_t i = N_TRAIN; i < N_ROWS; i++)
        held_out[i - N_TRAIN] = i;
    gt_prepared_split_assign(&problem->split, (gt_subset){.n_rows = N_TRAIN},
                             (gt_subset){.n_rows = G_N_ELEMENTS(held_out), .rows = held_out});
    gt_task_header task = {.host = {.scale = flags & GRIDTUNE_SCALE},
                           .n_classes = problem->n_classes};
    return gt_prepared_split_prepare(&problem->split, problem->frame, flags, &task, error);
}

static bool open_space(gt_problem *problem, const gt_schema *schema, const gt_design *design,
                       GError **error) {
    gt_space_settings settings = {.design = design, .p = problem->layout->n_columns, .levels = 3};
    g_auto(gt_notes) notes = {0};
    problem->space = gt_space_new(schema, NULL, &settings, &notes, error);
    return problem->space != NULL;
}

static char *name_of(gt_problem_kind kind, size_t n_classes) {
    static const char *const tasks[] = {
        [0] = "a regression", [2] = "two classes", [3] = "three classes"};
    static const char *const rows[] = {
        [GT_WEIGHTED_ROWS] = " with weighted rows",
        [GT_SPARSE_ROWS] = " with sparse input",
        [GT_AWKWARD_ROWS] = " with missing values, a new level and a constant column"};
    return g_strconcat(tasks[n_classes], rows[kind], NULL);
}

gt_problem *gt_problem_new(const gt_schema *schema, gt_problem_kind kind, size_t n_classes,
                           uint64_t seed, GError **error) {
    g_autoptr(gt_problem) problem = g_new0(gt_problem, 1);
    *problem = (gt_problem){.kind = kind,
                            .n_classes = n_classes,
                            .name = name_of(kind, n_classes),
                            .table = gt_table_new(NULL, N_ROWS)};
    g_auto(gt_notes) notes = {0};
    if (!fill_table(problem, seed, error))
        return NULL;
    if (!prepare(problem, schema->table->flags, &notes, error))
        return NULL;
    problem->layout = gt_recipe_layout(problem->split.recipe);
    if (!open_space(problem, schema, problem->frame->design, error))
        return NULL;
    return g_steal_pointer(&problem);
}

gt_problem *gt_problem_without_data(const gt_schema *schema, GError **error) {
    static const gridtune_layout no_columns = {.response_spread = 1, .weight_unit = 1};
    g_autoptr(gt_problem) problem = g_new0(gt_problem, 1);
    *problem =
        (gt_problem){.kind = GT_PLAIN_ROWS, .name = g_strdup("no data"), .layout = &no_columns};
    if (!open_space(problem, schema, gt_empty_design(), error))
        return NULL;
    return g_steal_pointer(&problem);
}

void gt_problem_free(gt_problem *problem) {
    if (!problem)
        return;
    g_clear_pointer(&problem->space, gt_space_free);
    gt_prepared_split_clear(&problem->split);
    g_clear_pointer(&problem->frame, gt_frame_free);
    gt_table_free(problem->table);
    g_free(problem->name);
    g_free(problem);
}
