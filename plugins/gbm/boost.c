#include "gbm/boost.h"

#include "common/row.h"
#include "common/tree/sample.h"
#include "gbm/grow.h"

#include <math.h>

/* The score of a class with no training rows. Its exponential is exactly 0. */
static const double ABSENT = -1e4;

typedef struct gbm_booster {
    gbm_plan plan;
    size_t width;
    double *starts; /* each score's first value, in the model's units */
    float *scores;  /* width by n_padded */
    float *probabilities;
    gbm_grower **growers;
    size_t lanes;         /* of growers */
    decision_tree *round; /* where this round's trees go */
} gbm_booster;

static void set_weights(gbm_plan *plan, const gridtune_rows *rows) {
    double total = 0;
    for (size_t row = 0; row < rows->n_rows; row++)
        total += row_weight(rows, row);
    for (size_t row = 0; row < rows->n_rows; row++) {
        double share = row_weight(rows, row) / total;
        plan->response.weights[row] = (float)(share * (double)rows->n_rows);
        plan->response.cell_weights[row] =
            rows->weights ? (uint32_t)(share * TREE_CELL_RANGE) + 1 : 1;
        if (rows->weights)
            plan->row_counts[row] = tree_cell_of(1, 0);
    }
}

/* The response becomes its distance from the mean, in units that suit single precision. */
static void start_regression(gbm_booster *booster, const gridtune_rows *rows) {
    double unit = booster->plan.unit = tree_magnitude(rows->y, rows->n_rows);
    double origin = rows->y[0] / unit, sum = 0, total = 0;
    for (size_t row = 0; row < rows->n_rows; row++) {
        sum += row_weight(rows, row) * (rows->y[row] / unit - origin);
        total += row_weight(rows, row);
    }
    double mean = origin + sum / total;
    for (size_t row = 0; row < rows->n_rows; row++)
        booster->plan.response.y[row] = (float)(rows->y[row] / unit - mean);
    booster->starts[0] = mean * unit;
}

/* Two classes start from their log odds, and more from equal scores. */
static void start_classification(gbm_booster *booster, const gridtune_rows *rows) {
    size_t n_padded = booster->plan.response.n_padded;
    double totals[2] = {0};
    for (size_t k = 0; k < booster->width; k++)
        booster->starts[k] = ABSENT;
    for (size_t row = 0; row < rows->n_rows; row++) {
        size_t label = (size_t)rows->y[row];
        booster->plan.response.y[row] = (float)label;
        if (booster->width == 1)
            totals[label] += row_weight(rows, row);
        else
            booster->starts[label] = 0;
    }
    if (totals[1] > 0)
        booster->starts[0] = totals[0] > 0 ? log(totals[1]) - log(totals[0]) : -ABSENT;
    for (size_t i = 0; i < booster->width * n_padded; i++)
        booster->scores[i] = (float)booster->starts[i / n_padded];
}

static bool prepare_rows(gridtune_call *call, const gridtune_rows *rows, gbm_booster *booster) {
    size_t n_classes = call->layout->n_classes;
    size_t n_padded = round_up(rows->n_rows, TREE_ROW_PADDING);
    gbm_plan *plan = &booster->plan;
    tree_arena arena = {call, GRIDTUNE_CALL, false};
    plan->response.loss = n_classes > 2 ? GBM_MULTINOMIAL
                          : n_classes   ? GBM_BERNOULLI
                                        : GBM_GAUSSIAN;
    plan->response.n_padded = n_padded;
    plan->response.y = tree_take(&arena, n_padded, sizeof(float));
    plan->response.weights = tree_take(&arena, n_padded, sizeof(float));
    plan->response.cell_weights = tree_take(&arena, n_padded, sizeof(uint32_t));
    plan->row_counts = rows->weights ? tree_take(&arena, n_padded, sizeof(tree_cell)) : NULL;
    plan->bag = tree_take(&arena, plan->n_bag + 1, sizeof *plan->bag);
    booster->starts = tree_take(&arena, booster->width, sizeof *booster->starts);
    booster->scores = tree_take(&arena, booster->width, n_padded * sizeof(float));
    if (booster->width > 1)
        booster->probabilities = tree_take(&arena, booster->width, n_padded * sizeof(float));
    if (arena.failed)
        return false;
    set_weights(plan, rows);
    if (n_classes)
        start_classification(booster, rows);
    else
        start_regression(booster, rows);
    return true;
}

/* Idle cores take a class each if there are several, and otherwise a share of a histogram. */
static bool hire_growers(gridtune_call *call, gbm_booster *booster, size_t n_rounds) {
    const gbm_plan *plan = &booster->plan;
    size_t n_cells = plan->panels->n_cells;
    size_t steps = booster->width * (plan->n_bag * plan->panels->cells_per_row + n_cells);
    size_t bytes = gbm_grower_bytes(plan->response.n_padded, n_cells, plan->max_splits);
    booster->lanes =
        booster->width > 1 ? tree_loop_lanes(tree_lanes(call, n_rounds * steps, bytes), steps) : 1;
    size_t own_lanes = booster->lanes > 1 ? 1 : tree_lanes(call, n_rounds * steps, 0);
    booster->growers = call->allocate(call, GRIDTUNE_CALL, booster->lanes, sizeof(gbm_grower *));
    if (!booster->growers)
        return false;
    for (size_t lane = 0; lane < booster->lanes; lane++) {
        booster->growers[lane] = gbm_grower_new(call, plan, own_lanes);
        if (!booster->growers[lane])
            return false;
    }
    return true;
}

static void grow_for_score(void *data, size_t k, size_t lane) {
    const gbm_booster *booster = data;
    size_t first = k * booster->plan.response.n_padded;
    float *scores = booster->scores + first;
    gbm_grower *grower = booster->growers[lane];
    if (booster->plan.response.loss != GBM_GAUSSIAN && fabs(booster->starts[k]) == -ABSENT)
        gbm_grow_nothing(grower, &booster->round[k]);
    else if (booster->width > 1)
        gbm_grow(grower, booster->probabilities + first, k, scores, &booster->round[k]);
    else
        gbm_grow(grower, scores, 1, scores, &booster->round[k]);
}

static void add_to_leaves(decision_tree *tree, double amount) {
    tree_node *nodes = (tree_node *)tree->nodes;
    for (size_t node = 0; node < tree->n_nodes; node++)
        if (!nodes[node].link)
            nodes[node].value.number += amount;
}

bool gbm_boost(gridtune_call *call, const gridtune_rows *rows, const gbm_settings *settings,
               decision_forest *trees) {
    size_t width = forest_width(call->layout);
    gbm_booster booster = {.width = width,
                           .plan = {.panels = gbm_panels_of(call, rows, settings->rarest),
                                    .unit = 1,
                                    .max_splits = settings->max_splits,
                                    .min_rows = settings->min_rows,
                                    .shrinkage = settings->shrinkage,
                                    .n_bag = settings->n_bag}};
    if (!booster.plan.panels || !prepare_rows(call, rows, &booster) ||
        !hire_growers(call, &booster, settings->n_rounds) ||
        !forest_init(call, trees, FOREST_BOOSTED, settings->n_rounds * width))
        return false;
    for (size_t round = 0; round < settings->n_rounds; round++) {
        tree_sample_rows(booster.plan.bag, settings->n_bag, rows->n_rows,
                         gt_random_derive(call->seed, round));
        if (width > 1)
            ISA_SELECT(gbm_rows)->softmax(booster.scores, width, booster.plan.response.n_padded,
                                          booster.probabilities);
        booster.round = trees->trees + round * width;
        work_for(call, booster.lanes, width, grow_for_score, &booster);
        if (!forest_check_grown(call, trees, round * width, (round + 1) * width) ||
            call->cancelled(call))
            return false;
    }
    for (size_t k = 0; k < width; k++)
        add_to_leaves(&trees->trees[k], booster.starts[k]);
    return true;
}
