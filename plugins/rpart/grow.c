/* Grows the tree depth first. Each node owns a span of every feature's sorted list, and a split
 * partitions the spans between the children, so nothing is sorted again. */
#include "base/compare.h"
#include "common/row.h"
#include "rpart/best_split.h"
#include "rpart/model.h"

#include <math.h>

enum {
    STEPS_PER_ENTRY = 2,
    TYPICAL_DEPTH = 4,
    MAX_WORK_ITEMS = 64 /* into which a node's spans are divided for the threads */
};

#define NO_SPLIT SIZE_MAX

/* A node's part of one feature's list. */
typedef struct span {
    rpart_entry *entries;
    uint32_t count;
    uint32_t feature;
} span;

typedef struct branch {
    uint32_t node;
    uint32_t depth;
    uint32_t *rows; /* rising, so that a node's sums do not depend on how it was reached */
    size_t n_rows;
    span *spans; /* of the features that could split it, in order */
    size_t n_spans;
    /* An upper bound on the complexity of the node's splits: see prune.c. */
    double max_complexity;
} branch;

typedef struct thread_workspace {
    rpart_scratch *scratch;
    rpart_entry *moved;
    bool *is_stored;   /* by row; all false between uses */
    double best_score; /* that this thread has found for the current node */
} thread_workspace;

typedef struct rpart_grower rpart_grower;
typedef void span_work(const rpart_grower *grower, size_t s, thread_workspace *workspace);

struct rpart_grower {
    gridtune_call *call;
    const gridtune_rows *rows;
    rpart_model *model;
    const rpart_sorted *sorted;
    size_t n_features;
    size_t n_classes;
    double penalty; /* for each split */
    tree_builder *builder;
    double *y; /* in units */
    uint32_t *labels;
    double *weights; /* in units; NULL if all 1 */
    double *deviations;
    double *shares;
    tree_word *class_weights;
    uint8_t *row_right;
    uint8_t *level_right;
    rpart_entry *entries;     /* where the root's children get their lists */
    span *spans;              /* the root's, then two children's for each depth */
    rpart_split *best_splits; /* for each span */
    size_t n_threads;
    thread_workspace *workspaces;
    /* The current node. */
    branch at;
    rpart_split_problem problem;
    double mean_error; /* what rounding took from its mean */
    span *children;    /* the left one's spans, then the right one's */
    span_work *on_span;
    size_t spans_at_once;
};

/* ---- A node's value and risk ---- */

static void class_value(rpart_grower *grower, const branch *at, rpart_node *node,
                        tree_value *value) {
    double *shares = memset(grower->shares, 0, grower->n_classes * sizeof *shares);
    for (size_t i = 0; i < at->n_rows; i++)
        shares[grower->labels[at->rows[i]]] += rpart_weight(&grower->problem, at->rows[i]);
    size_t majority = gt_argmax(shares, grower->n_classes), n_present = 0;
    *node = (rpart_node){0};
    double total = 0;
    for (size_t k = 0; k < grower->n_classes; k++) {
        total += shares[k];
        node->risk += k == majority ? 0 : shares[k];
        node->mean += (double)k * shares[k];
    }
    node->mean /= total;
    /* A power of two brings the weights into the range of single precision, and keeps counts exact.
     */
    double magnitude = tree_power_of_two_scale(&total, 1);
    for (uint32_t k = 0; k < grower->n_classes; k++) {
        grower->class_weights[n_present] =
            (tree_word){.label = k, .weight = (float)(shares[k] / magnitude)};
        n_present += grower->class_weights[n_present].weight > 0;
        shares[k] /= total;
    }
    grower->problem.weight = total;
    if (grower->n_classes > 2)
        *value = tree_class_value(grower->builder, grower->class_weights, n_present);
    else
        value->number = node->mean;
}

static void regression_value(rpart_grower *grower, const branch *at, rpart_node *node,
                             tree_value *value) {
    double origin = grower->y[at->rows[0]], total = 0, sum = 0;
    for (size_t i = 0; i < at->n_rows; i++) {
        double weight = rpart_weight(&grower->problem, at->rows[i]);
        total += weight;
        sum += weight * (grower->y[at->rows[i]] - origin);
    }
    double mean = origin + sum / total, squares = 0;
    /* Far from 0 the mean is rounded coarsely. Deviations must still add up to 0, or ties break. */
    grower->mean_error = sum / total - (mean - origin);
    for (size_t i = 0; i < at->n_rows; i++) {
        double deviation = grower->y[at->rows[i]] - mean - grower->mean_error;
        squares += rpart_weight(&grower->problem, at->rows[i]) * deviation * deviation;
    }
    grower->problem.weight = total;
    *node = (rpart_node){.risk = squares, .mean = mean};
    value->number = mean * grower->model->unit;
}

/* Makes the node a leaf. */
static void set_node_value(rpart_grower *grower, const branch *at) {
    rpart_node *node = &grower->model->nodes[at->node];
    tree_node_stats stats = {.size = (uint32_t)at->n_rows, .depth = at->depth};
    if (grower->n_classes)
        class_value(grower, at, node, &stats.value);
    else
        regression_value(grower, at, node, &stats.value);
    tree_set_leaf(grower->builder, at->node, stats);
    grower->builder->covers[at->node] = (float)grower->problem.weight;
}

/* ---- The best split ---- */

/* Drops the spans along which neither the node nor any below it can split. */
static void keep_useful_spans(const rpart_grower *grower, branch *at) {
    size_t n_kept = 0;
    for (size_t s = 0; s < at->n_spans; s++) {
        span list = at->spans[n_kept] = at->spans[s];
        n_kept +=
            list.count >= grower->problem.min_rows &&
            (list.count < at->n_rows || list.entries[0].rank != list.entries[list.count - 1].rank);
    }
    at->n_spans = n_kept;
}

static tree_feature feature_of(const rpart_grower *grower, span list) {
    return grower->sorted->features.items[list.feature];
}

static void run_spans(void *data, size_t item, size_t thread) {
    const rpart_grower *grower = data;
    for (size_t s = item * grower->spans_at_once;
         s < smaller((item + 1) * grower->spans_at_once, grower->at.n_spans); s++)
        grower->on_span(grower, s, &grower->workspaces[thread]);
}

static void for_each_span(rpart_grower *grower, span_work *on_span) {
    size_t n_entries = 0, n_spans = grower->at.n_spans;
    for (size_t s = 0; grower->n_threads > 1 && s < n_spans; s++)
        n_entries += grower->at.spans[s].count;
    grower->on_span = on_span;
    grower->spans_at_once = n_spans / MAX_WORK_ITEMS + 1;
    work_for(grower->call, tree_loop_threads(grower->n_threads, STEPS_PER_ENTRY * n_entries),
             (n_spans + grower->spans_at_once - 1) / grower->spans_at_once, run_spans, grower);
}

/* A span as a search needs it, with no row left out but those of the lowest value. So if it has
 * negative entries, it is copied to `moved` with the node's zeros put back. */
static span with_zeros_restored(const rpart_grower *grower, size_t s,
                                const thread_workspace *workspace) {
    const branch *at = &grower->at;
    span list = at->spans[s];
    uint32_t zero = grower->sorted->lists[list.feature].omitted_rank;
    if (list.entries[0].rank >= zero)
        return list;
    size_t n_zeros = at->n_rows - list.count, next = 0;
    for (size_t i = 0; i < list.count; i++) {
        rpart_entry entry = list.entries[i];
        workspace->is_stored[entry.row] = true;
        workspace->moved[entry.rank < zero ? next++ : i + n_zeros] = entry;
    }
    for (size_t i = 0; i < at->n_rows; i++) {
        if (!workspace->is_stored[at->rows[i]])
            workspace->moved[next++] = (rpart_entry){at->rows[i], zero};
        workspace->is_stored[at->rows[i]] = false;
    }
    return (span){workspace->moved, (uint32_t)at->n_rows, list.feature};
}

static void search_span(const rpart_grower *grower, size_t s, thread_workspace *workspace) {
    span list = with_zeros_restored(grower, s, workspace);
    rpart_split found =
        feature_of(grower, list).kind == TREE_UNORDERED
            ? rpart_best_level_set(&grower->problem, list.entries, workspace->scratch, NULL, 0)
            : rpart_best_threshold(&grower->problem, list.entries, list.count,
                                   workspace->best_score, workspace->scratch);
    grower->best_splits[s] = found;
    if (found.score > workspace->best_score)
        workspace->best_score = found.score;
}

/* The span of the best split, the earliest among ties; or NO_SPLIT. */
static size_t find_split(rpart_grower *grower, branch *at) {
    keep_useful_spans(grower, at);
    const rpart_node *node = &grower->model->nodes[at->node];
    for (size_t i = 0; grower->problem.n_outputs == 1 && i < at->n_rows; i++) {
        uint32_t row = at->rows[i];
        grower->deviations[row] = rpart_weight(&grower->problem, row) *
                                  (grower->y[row] - node->mean - grower->mean_error);
    }
    grower->at = *at;
    grower->problem.n_rows = at->n_rows;
    grower->problem.min_score = RPART_TIE_TOLERANCE * node->risk / grower->problem.weight;
    for (size_t thread = 0; thread < grower->n_threads; thread++)
        grower->workspaces[thread].best_score = 0;
    for_each_span(grower, search_span);
    size_t best = NO_SPLIT;
    double required_score = 0;
    for (size_t s = 0; s < at->n_spans; s++)
        if (grower->best_splits[s].score > required_score) {
            best = s;
            required_score = grower->best_splits[s].score * (1 + RPART_TIE_TOLERANCE);
        }
    return best;
}

/* These two fill in the split and mark the rows that go right. */

static void split_by_level(rpart_grower *grower, span list, tree_split *split) {
    rpart_best_level_set(&grower->problem, list.entries, grower->workspaces[0].scratch,
                         grower->level_right, grower->call->layout->n_levels[split->column]);
    split->level_right = grower->level_right;
    grower->model->nodes[grower->at.node].had_missing =
        list.entries[list.count - 1].rank == TREE_MISSING_KEY;
    for (size_t i = 0; i < list.count; i++)
        grower->row_right[list.entries[i].row] = grower->level_right[list.entries[i].rank];
}

static double value_at(const rpart_grower *grower, rpart_entry entry, size_t column) {
    row_view row = row_at(grower->rows, grower->call->layout->n_columns, entry.row);
    size_t e = row.columns ? 0 : column;
    while (e < row.count && row_column(row, e) != column)
        e++;
    return e == row.count ? 0 : isnan(row.entries[e]) ? INFINITY : row.entries[e];
}

static void split_by_threshold(rpart_grower *grower, size_t s, tree_split *split) {
    const branch *at = &grower->at;
    span list = with_zeros_restored(grower, s, grower->workspaces);
    tree_feature_kind kind = feature_of(grower, list).kind;
    size_t first_right = list.count - grower->best_splits[s].n_right;
    double right_weight = 0;
    for (size_t i = 0; i < at->n_rows; i++)
        grower->row_right[at->rows[i]] = false;
    for (size_t i = first_right; i < list.count; i++) {
        grower->row_right[list.entries[i].row] = true;
        right_weight += rpart_weight(&grower->problem, list.entries[i].row);
    }
    double below = first_right ? value_at(grower, list.entries[first_right - 1], split->column)
                               : grower->sorted->lists[list.feature].omitted_value;
    split->threshold =
        tree_midpoint(below, value_at(grower, list.entries[first_right], split->column));
    bool had_missing = kind == TREE_MISSING_FIRST
                           ? list.count < at->n_rows
                           : isinf(value_at(grower, list.entries[list.count - 1], split->column));
    grower->model->nodes[at->node].had_missing = had_missing;
    split->missing_right =
        tree_missing_right(kind, had_missing, grower->problem.weight - right_weight, right_weight);
}

/* ---- Partitioning the rows ---- */

/* The root's lists are shared with other fits, so they are copied. Any other is partitioned in
 * place. */
static void partition_span(const rpart_grower *grower, size_t s, thread_workspace *workspace) {
    const uint8_t *row_right = grower->row_right;
    rpart_entry *moved = workspace->moved;
    span list = grower->at.spans[s];
    rpart_entry *into = grower->at.depth
                            ? list.entries
                            : grower->entries + grower->sorted->lists[list.feature].n_before;
    size_t n_right = 0;
    for (size_t i = 0; i < list.count; i++) {
        rpart_entry entry = list.entries[i];
        into[i - n_right] = moved[n_right] = entry;
        n_right += row_right[entry.row];
    }
    size_t n_left = list.count - n_right;
    memcpy(into + n_left, moved, n_right * sizeof *moved);
    grower->children[s] = (span){into, (uint32_t)n_left, list.feature};
    grower->children[grower->n_features + s] =
        (span){into + n_left, (uint32_t)n_right, list.feature};
}

/* Returns how many go left. */
static size_t partition_rows(const rpart_grower *grower, const branch *at) {
    rpart_entry *moved = grower->workspaces[0].moved;
    size_t n_right = 0;
    for (size_t i = 0; i < at->n_rows; i++) {
        uint32_t row = at->rows[i];
        at->rows[i - n_right] = moved[n_right].row = row;
        n_right += grower->row_right[row];
    }
    for (size_t i = 0; i < n_right; i++)
        at->rows[at->n_rows - n_right + i] = moved[i].row;
    return at->n_rows - n_right;
}

static bool may_split(const rpart_grower *grower, const branch *at) {
    const rpart_settings *settings = &grower->model->settings;
    return at->n_rows >= larger(settings->min_split, 2 * settings->min_bucket) &&
           at->depth < settings->max_depth && at->max_complexity > grower->penalty;
}

static void split_branch(rpart_grower *grower, const branch *at, size_t s, branch *children) {
    tree_feature feature = feature_of(grower, at->spans[s]);
    tree_split split = {.column = feature.column,
                        .gain = grower->best_splits[s].score * grower->problem.weight};
    if (feature.kind == TREE_UNORDERED)
        split_by_level(grower, at->spans[s], &split);
    else
        split_by_threshold(grower, s, &split);
    uint32_t left = tree_split_node(grower->builder, at->node, &split);
    size_t n_left = partition_rows(grower, at);
    for (uint32_t side = 0; side < 2; side++)
        children[side] = (branch){
            .node = left + side,
            .depth = at->depth + 1,
            .rows = at->rows + side * n_left,
            .n_rows = side ? at->n_rows - n_left : n_left,
            .spans = grower->spans + (2 * at->depth + 1 + side) * grower->n_features,
            .n_spans = at->n_spans,
            .max_complexity = at->max_complexity - grower->penalty,
        };
    grower->children = children[0].spans;
    if (may_split(grower, &children[0]) || may_split(grower, &children[1]))
        for_each_span(grower, partition_span);
}

/* False if the fit was cancelled. */
static bool grow_branch(rpart_grower *grower, branch *at) {
    set_node_value(grower, at);
    double risk = grower->model->nodes[at->node].risk;
    if (at->node == 0)
        grower->penalty = grower->model->settings.cp * risk;
    at->max_complexity = fmin(at->max_complexity, risk);
    size_t s = may_split(grower, at) ? find_split(grower, at) : NO_SPLIT;
    if (s == NO_SPLIT)
        return true;
    branch children[2];
    split_branch(grower, at, s, children);
    if (grower->call->cancelled(grower->call))
        return false;
    if (!grow_branch(grower, &children[0]))
        return false;
    return grow_branch(grower, &children[1]);
}

/* ---- Setting up ---- */

static bool allocate_buffers(rpart_grower *grower, branch *root) {
    gridtune_call *call = grower->call;
    const rpart_settings *settings = &grower->model->settings;
    size_t n_rows = grower->rows->n_rows, n_features = grower->n_features;
    size_t max_leaves =
        smaller(n_rows / settings->min_bucket + 1, (size_t)1 << settings->max_depth);
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    root->rows = arena_allocate(&arena, n_rows, sizeof *root->rows);
    grower->y = arena_allocate(&arena, n_rows, sizeof *grower->y);
    grower->labels = arena_allocate(&arena, n_rows, sizeof *grower->labels);
    if (grower->rows->weights)
        grower->weights = arena_allocate(&arena, n_rows, sizeof *grower->weights);
    grower->deviations = arena_allocate(&arena, n_rows, sizeof *grower->deviations);
    grower->entries = arena_allocate(&arena, grower->sorted->n_entries, sizeof *grower->entries);
    grower->row_right = arena_allocate(&arena, n_rows, sizeof *grower->row_right);
    grower->shares = arena_allocate(&arena, grower->n_classes, sizeof *grower->shares);
    grower->class_weights =
        arena_allocate(&arena, grower->n_classes, sizeof *grower->class_weights);
    grower->level_right = arena_allocate(&arena, tree_max_levels(call->layout) + 1, 1);
    grower->spans =
        arena_allocate(&arena, n_features, (2 * settings->max_depth + 1) * sizeof(span));
    grower->best_splits = arena_allocate(&arena, n_features, sizeof *grower->best_splits);
    grower->workspaces = arena_allocate(&arena, grower->n_threads, sizeof *grower->workspaces);
    for (size_t thread = 0; !arena.failed && thread < grower->n_threads; thread++) {
        grower->workspaces[thread].moved = arena_allocate(&arena, n_rows, sizeof(rpart_entry));
        grower->workspaces[thread].is_stored = arena_allocate(&arena, n_rows, sizeof(bool));
        grower->workspaces[thread].scratch = arena.failed ? NULL : rpart_scratch_new(call);
        arena.failed = !grower->workspaces[thread].scratch;
    }
    arena.scope = GRIDTUNE_MODEL;
    grower->model->nodes = arena_allocate(&arena, 2 * max_leaves, sizeof(rpart_node));
    if (arena.failed)
        return false;
    grower->builder = tree_builder_new(call, max_leaves, TREE_KEEP_STATS | TREE_KEEP_GAINS);
    return grower->builder;
}

static void start_root(rpart_grower *grower, branch *root) {
    const gridtune_rows *rows = grower->rows;
    rpart_model *model = grower->model;
    root->spans = grower->spans;
    root->n_spans = grower->n_features;
    for (uint32_t f = 0; f < grower->n_features; f++)
        root->spans[f] =
            (span){grower->sorted->lists[f].entries, grower->sorted->lists[f].count, f};
    model->unit = grower->n_classes ? 1 : tree_power_of_two_scale(rows->y, rows->n_rows);
    model->weight_unit = rows->weights ? tree_power_of_two_scale(rows->weights, rows->n_rows) : 1;
    for (uint32_t row = 0; row < rows->n_rows; row++) {
        root->rows[row] = row;
        grower->y[row] = rows->y[row] / model->unit;
        grower->labels[row] = grower->n_classes ? (uint32_t)rows->y[row] : 0;
        if (rows->weights)
            grower->weights[row] = rows->weights[row] / model->weight_unit;
    }
    grower->problem = (rpart_split_problem){.weights = grower->weights,
                                            .deviations = grower->deviations,
                                            .labels = grower->labels,
                                            .shares = grower->shares,
                                            .n_outputs = model->forest.n_outputs,
                                            .min_rows = model->settings.min_bucket};
}

bool rpart_grow(gridtune_call *call, const gridtune_rows *rows, rpart_model *model) {
    rpart_grower grower = {.call = call, .rows = rows, .model = model};
    grower.sorted = rpart_sorted_of(call, rows);
    if (!grower.sorted)
        return false;
    grower.n_features = grower.sorted->features.count;
    grower.n_classes = call->layout->n_classes;
    grower.n_threads =
        tree_job_threads(call, TYPICAL_DEPTH * STEPS_PER_ENTRY * grower.sorted->n_entries,
                         rows->n_rows * sizeof(rpart_entry));
    branch root = {.n_rows = rows->n_rows, .max_complexity = INFINITY};
    if (!allocate_buffers(&grower, &root))
        return false;
    if (!forest_init(call, &model->forest, FOREST_AVERAGED, 1))
        return false;
    start_root(&grower, &root);
    tree_begin(grower.builder);
    if (!grow_branch(&grower, &root))
        return false;
    tree_finish(grower.builder, model->forest.trees);
    return forest_check_grown(call, &model->forest, 0, 1);
}
