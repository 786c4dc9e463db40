#include "gbm/boost.h"

#include "base/random.h"
#include "common/monotone.h"
#include "gbm/grow/grow.h"
#include "gbm/loss.h"

#include <math.h>

enum {
    MAX_REFINEMENTS = 2 /* more would pass the precision of a double */
};

/* Residuals that have fallen to this share of the response have only 8 good bits left. */
static const double REFINE_BELOW = 0x1p-16;

typedef struct gbm_booster {
    gridtune_call *call;
    const gridtune_rows *rows;
    gbm_context context;
    /* Under early stopping, the rows that may be sampled and the rest. Otherwise all are empty. */
    gbm_span training;
    gbm_span held_out;
    gbm_span watched; /* those held out, but for a gap in a series */
    size_t n_outputs;
    double *initial_scores; /* each score's first value, in the model's units */
    float *scores;          /* n_outputs by n_padded */
    float *probabilities;
    gbm_grower **growers;
    size_t n_threads; /* of growers */
    decision_forest *trees;
    decision_tree *round; /* where this round's trees go */
    double response_size; /* the sum of the absolute values in `response.y` */
    size_t n_refinements;
} gbm_booster;

static bool prepare_rows(gbm_booster *booster) {
    const gridtune_rows *rows = booster->rows;
    size_t n_padded = round_up(rows->n_rows, TREE_ROW_PADDING), n_outputs = booster->n_outputs;
    gbm_context *context = &booster->context;
    size_t n_bag = context->settings.n_bag;
    scope_arena arena = {booster->call, GRIDTUNE_CALL, false};
    if (rows->weights && !context->settings.second_order)
        context->row_counts = arena_allocate(&arena, n_padded, sizeof(bin_stats));
    context->sample.bag = (gbm_span){arena_allocate(&arena, n_bag + 1, sizeof(uint32_t)), n_bag};
    size_t n_listed =
        context->settings.max_splits < GBM_MAX_SWEPT_LEAVES ? 0 : rows->n_rows - n_bag;
    context->sample.others =
        (gbm_span){arena_allocate(&arena, n_listed + 1, sizeof(uint32_t)), n_listed};
    booster->initial_scores = arena_allocate(&arena, n_outputs, sizeof *booster->initial_scores);
    booster->scores = arena_allocate(&arena, n_outputs, n_padded * sizeof(float));
    if (n_outputs > 1)
        booster->probabilities = arena_allocate(&arena, n_outputs, n_padded * sizeof(float));
    if (arena.failed)
        return false;
    for (size_t row = 0; context->row_counts && row < rows->n_rows; row++)
        context->row_counts[row] = bin_stats_of(1, 0);
    return gbm_start_response(booster->call, rows, &context->settings, &context->response,
                              booster->initial_scores, booster->scores);
}

/* With several classes, each thread grows the tree of one class. Otherwise the threads share the
 * work of one tree. */
static bool create_growers(gbm_booster *booster) {
    gridtune_call *call = booster->call;
    const gbm_context *context = &booster->context;
    const gbm_settings *settings = &context->settings;
    size_t total_bins = context->groups->total_bins;
    size_t steps =
        booster->n_outputs * (settings->n_bag * context->groups->bins_per_row + total_bins);
    size_t bytes = gbm_grower_bytes(context->response.n_padded, total_bins, settings->max_splits);
    booster->n_threads =
        booster->n_outputs > 1
            ? tree_loop_threads(tree_job_threads(call, settings->n_rounds * steps, bytes), steps)
            : 1;
    size_t threads_per_grower =
        booster->n_threads > 1 ? 1 : tree_job_threads(call, settings->n_rounds * steps, 0);
    booster->growers =
        call->allocate(call, GRIDTUNE_CALL, booster->n_threads, sizeof(gbm_grower *));
    if (!booster->growers)
        return false;
    for (size_t thread = 0; thread < booster->n_threads; thread++) {
        booster->growers[thread] = gbm_grower_new(call, context, threads_per_grower);
        if (!booster->growers[thread])
            return false;
    }
    return true;
}

/* The booster arrives with its call, rows, settings and forest. */
static bool start_boosting(gbm_booster *booster) {
    gridtune_call *call = booster->call;
    gbm_context *context = &booster->context;
    const gbm_settings *settings = &context->settings;
    if (settings->n_bag < 2 * settings->min_rows) {
        call->fail(call,
                   "a sample of %zu of the %zu training rows cannot fill two leaves of "
                   "n.minobsinnode=%zu; lower that, or raise bag.fraction",
                   settings->n_bag, booster->rows->n_rows, settings->min_rows);
        return false;
    }
    booster->n_outputs = forest_n_outputs(call->layout);
    if (!monotone_parse(call, settings->monotone, &context->directions))
        return false;
    if (!prepare_rows(booster))
        return false;
    context->groups = gbm_feature_groups_of(call, booster->rows, settings->min_feature_rows);
    if (!context->groups)
        return false;
    if (!create_growers(booster))
        return false;
    return forest_init(call, booster->trees, FOREST_BOOSTED,
                       settings->n_rounds * booster->n_outputs);
}

static size_t count_training_rows(const gbm_booster *booster) {
    return booster->rows->n_rows - booster->held_out.count;
}

static void sample_rows(gbm_booster *booster, uint64_t seed) {
    gbm_span bag = booster->context.sample.bag, others = booster->context.sample.others;
    size_t n_training = count_training_rows(booster), n_passed_over = n_training - bag.count;
    ISA_SELECT(gbm_rows)->sample(bag.rows, others.count ? others.rows : NULL, bag.count, n_training,
                                 seed);
    if (!booster->held_out.rows)
        return;
    for (size_t i = 0; i < bag.count; i++)
        bag.rows[i] = booster->training.rows[bag.rows[i]];
    if (!others.count)
        return;
    for (size_t i = 0; i < n_passed_over; i++)
        others.rows[i] = booster->training.rows[others.rows[i]];
    memcpy(others.rows + n_passed_over, booster->held_out.rows,
           booster->held_out.count * sizeof *others.rows);
}

static void grow_for_output(void *data, size_t k, size_t thread) {
    const gbm_booster *booster = data;
    size_t first = k * booster->context.response.n_padded;
    float *scores = booster->scores + first;
    gbm_grower *grower = booster->growers[thread];
    if (booster->call->layout->n_classes &&
        fabs(booster->initial_scores[k]) == -GBM_ABSENT_CLASS_SCORE)
        gbm_grow_empty(grower, &booster->round[k]);
    else if (booster->n_outputs > 1)
        gbm_grow(grower, booster->probabilities + first, k, scores, &booster->round[k]);
    else
        gbm_grow(grower, scores, 1, scores, &booster->round[k]);
}

/* Single precision loses a small signal beside a huge one. So once the huge one has been fitted,
 * the residuals are found in double precision and take the place of the response. */
static bool refine_response(gbm_booster *booster, size_t n_trees) {
    const gridtune_rows *rows = booster->rows;
    const gbm_response *response = &booster->context.response;
    double size = gbm_gradient_size(booster->growers[0]);
    booster->response_size = fmax(booster->response_size, size);
    if (size >= REFINE_BELOW * booster->response_size || booster->n_refinements == MAX_REFINEMENTS)
        return true;
    if (!gbm_has_fine_detail(rows)) {
        booster->n_refinements = MAX_REFINEMENTS;
        return true;
    }
    /* A sum of no trees clears what another forest may have left in the memo. */
    if (!forest_sums(booster->call, booster->trees, rows, 0, NULL))
        return false;
    const double *sums = forest_sums(booster->call, booster->trees, rows, n_trees, NULL);
    if (!sums)
        return false;
    for (size_t row = 0; row < rows->n_rows; row++) {
        double y = rows->offsets ? rows->y[row] - rows->offsets[row] : rows->y[row];
        response->y[row] = (float)((y - booster->initial_scores[0] - sums[row]) / response->unit);
        booster->scores[row] = 0;
    }
    booster->response_size = 0;
    booster->n_refinements++;
    return true;
}

static bool boost_round(gbm_booster *booster, size_t round) {
    gridtune_call *call = booster->call;
    gbm_context *context = &booster->context;
    size_t n_outputs = booster->n_outputs;
    context->seed = gt_random_derive(call->seed, round);
    if (round == 0 || context->settings.n_bag < count_training_rows(booster))
        sample_rows(booster, context->seed);
    if (n_outputs > 1)
        ISA_SELECT(gbm_rows)->softmax(booster->scores, n_outputs, context->response.n_padded,
                                      booster->probabilities);
    booster->round = booster->trees->trees + round * n_outputs;
    work_for(call, booster->n_threads, n_outputs, grow_for_output, booster);
    if (!forest_check_grown(call, booster->trees, round * n_outputs, (round + 1) * n_outputs))
        return false;
    if (context->settings.loss == GBM_GAUSSIAN && !refine_response(booster, round + 1))
        return false;
    return !call->cancelled(call);
}

static void add_to_leaves(decision_tree *tree, double amount) {
    tree_node *nodes = tree->owned_nodes;
    for (size_t node = 0; node < tree->n_nodes; node++)
        if (!nodes[node].link)
            nodes[node].value.number += amount;
}

bool gbm_boost(gridtune_call *call, const gridtune_rows *rows, const gbm_settings *settings,
               decision_forest *trees) {
    gbm_booster booster = {
        .call = call, .rows = rows, .context.settings = *settings, .trees = trees};
    if (!start_boosting(&booster))
        return false;
    for (size_t round = 0; round < settings->n_rounds; round++)
        if (!boost_round(&booster, round))
            return false;
    for (size_t k = 0; k < booster.n_outputs; k++)
        add_to_leaves(&trees->trees[k], booster.initial_scores[k]);
    return true;
}

/* ---- Early stopping ---- */

static bool hold_out_rows(gbm_booster *booster, const early_stopping *stopping) {
    size_t n_rows = booster->rows->n_rows;
    scope_arena arena = {booster->call, GRIDTUNE_CALL, false};
    booster->training.rows = arena_allocate(&arena, n_rows, sizeof(uint32_t));
    booster->held_out.rows = arena_allocate(&arena, n_rows, sizeof(uint32_t));
    booster->watched.rows = arena_allocate(&arena, n_rows, sizeof(uint32_t));
    if (arena.failed)
        return false;
    for (uint32_t row = 0; row < n_rows; row++) {
        if (early_stopping_trains_on(stopping, row))
            booster->training.rows[booster->training.count++] = row;
        else
            booster->held_out.rows[booster->held_out.count++] = row;
        if (early_stopping_watches(stopping, row))
            booster->watched.rows[booster->watched.count++] = row;
    }
    return true;
}

bool gbm_stop_early(gridtune_call *call, const gridtune_rows *rows, double estimated_bytes,
                    early_stopping *stopping) {
    gbm_booster booster = {.call = call, .rows = rows};
    if (!hold_out_rows(&booster, stopping))
        return false;
    booster.context.settings = gbm_settings_of(call, booster.training.count);
    booster.trees = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *booster.trees);
    if (!booster.trees)
        return false;
    booster.trees->estimated_bytes = estimated_bytes;
    if (!start_boosting(&booster))
        return false;
    double loss = 0;
    do {
        if (!boost_round(&booster, stopping->n_updates))
            return false;
        loss = gbm_total_loss(&booster.context.response, booster.scores, booster.n_outputs,
                              booster.watched);
    } while (early_stopping_continues(stopping, loss));
    forest_free_trees(booster.trees);
    return true;
}
