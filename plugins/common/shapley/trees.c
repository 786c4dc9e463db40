/* Cuts the rows into blocks, and runs batches of steps over them. Each row takes the trees in their
 * order and in a lane of its own, so its values do not depend on the other rows or the threads. */
#include "common/shapley/trees.h"

#include "common/arena.h"
#include "common/row.h"
#include "common/shapley/walk.h"

enum {
    MAX_BLOCK_ROWS = 64
};

typedef struct tree_job {
    shapley_steps steps;
    size_t n_columns;
    size_t n_predictors;
    size_t block_rows;
    size_t n_blocks;
    double *columns; /* these two go block after block */
    double *results;
    double *scratch;
    size_t scratch_size; /* for each thread */
} tree_job;

/* The place of a row's first number, in an array that has `width` for each row. */
static size_t place_of(const tree_job *job, size_t row, size_t width) {
    return row / job->block_rows * job->block_rows * width + row % job->block_rows;
}

static void gather_columns(const tree_job *job, const gridtune_rows *rows, double zero_size) {
    for (size_t i = 0; i < rows->n_rows; i++) {
        row_view row = row_at(rows, job->n_columns, i);
        double *first = job->columns + place_of(job, i, job->n_columns);
        for (size_t e = 0; e < row.count; e++)
            first[row_column(row, e) * job->block_rows] =
                fabs(row.entries[e]) <= zero_size ? 0 : row.entries[e];
    }
}

static void scatter_results(const tree_job *job, size_t n_rows, double *values) {
    for (size_t i = 0; i < n_rows; i++) {
        const double *first = job->results + place_of(job, i, job->n_predictors);
        for (size_t k = 0; k < job->n_predictors; k++)
            *values++ = first[k * job->block_rows];
    }
}

static void walk_block(void *data, size_t item, size_t thread) {
    const tree_job *job = data;
    size_t first_row = item * job->block_rows;
    shapley_block block = {.n_rows = job->block_rows,
                           .columns = job->columns + first_row * job->n_columns,
                           .results = job->results + first_row * job->n_predictors,
                           .scratch = job->scratch + thread * job->scratch_size};
    ISA_SELECT(shapley_walks)->walk(&job->steps, &block);
}

/* Runs the steps so far, and empties the list. */
static bool run_steps(gridtune_call *call, tree_job *job) {
    size_t needed =
        (job->steps.max_depth + 1) * shapley_level_size(job->block_rows, job->steps.max_points);
    if (needed > job->scratch_size) {
        call->release(call, job->scratch);
        job->scratch_size = needed;
        job->scratch = call->allocate(call, GRIDTUNE_CALL, call->lanes, needed * sizeof(double));
        if (!job->scratch)
            return false;
    }
    work_for(call, call->lanes, job->n_blocks, walk_block, job);
    job->steps.count = 0;
    return !call->cancelled(call);
}

static bool add_tree(gridtune_call *call, tree_job *job, size_t tree) {
    shapley_steps_read_tree(&job->steps, tree);
    if (!shapley_steps_has_room(&job->steps) && !run_steps(call, job))
        return false;
    return shapley_steps_add(call, &job->steps);
}

bool shapley_explain_trees(gridtune_call *call, const shapley_forest *forest,
                           const gridtune_rows *rows, gridtune_shapley *shapley) {
    size_t rows_per_thread = larger((rows->n_rows + call->lanes - 1) / call->lanes, 1);
    tree_job job = {.n_columns = call->layout->n_columns,
                    .n_predictors = shapley->n_predictors,
                    .block_rows =
                        smaller(round_up(rows_per_thread, SHAPLEY_PADDING), MAX_BLOCK_ROWS)};
    size_t n_padded = round_up(rows->n_rows, job.block_rows);
    job.n_blocks = n_padded / job.block_rows;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    job.columns = arena_allocate(&arena, n_padded * job.n_columns, sizeof *job.columns);
    job.results = arena_allocate(&arena, n_padded * job.n_predictors, sizeof *job.results);
    if (arena.failed)
        return false;
    if (!shapley_steps_init(call, &job.steps, forest, shapley))
        return false;
    gather_columns(&job, rows, forest->zero_size);
    for (size_t tree = 0; tree < forest->n_trees; tree++)
        if (!add_tree(call, &job, tree))
            return false;
    if (!run_steps(call, &job))
        return false;
    scatter_results(&job, rows->n_rows, shapley->values);
    return true;
}
