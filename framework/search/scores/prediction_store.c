#include "search/scores/prediction_store.h"

#include "base/memory.h"
#include "data/resample/rebalancing.h"
#include "search/scores/pooling.h"
#include "search/scores/prediction_arena.h"

#include <math.h>

/* A caller's metric is run again for each block, so it gets fewer than GT_MAX_BLOCKS. */
#define MAX_BLOCKS_OF_OWN_METRIC 40

typedef struct entry {
    gt_arena_predictions stored;
    size_t n_pooled; /* the splits that the trial's pooled scores cover */
} entry;

struct gt_prediction_store {
    gt_score_table *score_table;
    gt_out_of_fold oof;
    bool any_pooled;
    size_t cap;
    size_t n_splits;
    gt_leading_cells *leaders; /* for each split; NULL until they are needed */
    bool past_cap;             /* what was stored within the cap has been freed */
    gt_prediction_arena arena;
    size_t n_reserved; /* the trials that have been given room there */
    GArray *entries;   /* by the trials' indices; the latest trials may have none yet */
    double *scores;    /* of the cell at hand */
};

static entry *entry_of(const gt_prediction_store *store, const gt_trial *trial) {
    return &g_array_index(store->entries, entry, trial->index);
}

static void clear_entry(void *item) {
    gt_arena_predictions_clear(&((entry *)item)->stored);
}

/* ---- Storing ---- */

void gt_prediction_store_set_cap(gt_prediction_store *store, size_t n_numbers) {
    store->cap = n_numbers;
}

size_t gt_prediction_store_cap(const gt_prediction_store *store) {
    return store->cap;
}

bool gt_prediction_store_has_room(const gt_prediction_store *store, unsigned outputs) {
    return store->score_table->trials->len * gt_out_of_fold_size(&store->oof, outputs) <=
           store->cap;
}

bool gt_prediction_store_pools(const gt_prediction_store *store) {
    return store->any_pooled;
}

static bool fits_cap(const gt_prediction_store *store, unsigned outputs) {
    return store->score_table->trials->len <= GT_MAX_STORED_TRIALS &&
           gt_prediction_store_has_room(store, outputs);
}

bool gt_prediction_store_is_within_cap(const gt_prediction_store *store) {
    return fits_cap(store, store->score_table->metrics->outputs);
}

void gt_prediction_store_release(gt_prediction_store *store, const gt_trial *trial) {
    bool awaits_pooling =
        store->any_pooled && !trial->n_failed && trial->n_scored < store->score_table->n_splits;
    if (store->past_cap && !awaits_pooling && trial->index < store->entries->len)
        clear_entry(entry_of(store, trial));
}

/* Catches up with the trials that have been added to the table. */
static void follow_table(gt_prediction_store *store) {
    const GPtrArray *trials = store->score_table->trials;
    if (store->entries->len == trials->len)
        return;
    g_array_set_size(store->entries, trials->len);
    if (store->past_cap || gt_prediction_store_is_within_cap(store))
        return;
    store->past_cap = true;
    gt_prediction_arena_clear(&store->arena);
    for (size_t i = 0; i < trials->len; i++)
        gt_prediction_store_release(store, trials->pdata[i]);
}

/* Outputs that no metric uses are stored only while there is room to spare. */
static bool reserve(gt_prediction_store *store, entry *item, unsigned outputs, GError **error) {
    unsigned needed = store->score_table->metrics->outputs;
    if (!(needed & ~outputs) && !fits_cap(store, outputs))
        outputs = needed;
    size_t n_waiting = store->past_cap ? 1 : store->entries->len - store->n_reserved;
    store->n_reserved++;
    return gt_prediction_arena_reserve(&store->arena, &item->stored, &store->oof, outputs,
                                       n_waiting, error);
}

static bool store_cell(gt_prediction_store *store, const gt_trial *trial, size_t split,
                       gt_predictions predictions, GError **error) {
    if (store->past_cap && (!store->any_pooled || trial->n_failed))
        return true;
    entry *item = entry_of(store, trial);
    if (!item->stored.block && !reserve(store, item, predictions.outputs, error))
        return false;
    gt_arena_predictions_put(&item->stored, &store->oof, split, predictions);
    return true;
}

/* A pooled metric has no score on a split by which to lead. */
static bool store_if_leading(gt_prediction_store *store, size_t split, gt_leading_cell cell,
                             GError **error) {
    const gt_score_table *table = store->score_table;
    if (fits_cap(store, cell.predictions.outputs) || table->pooled[0])
        return true;
    if (!store->leaders)
        store->leaders = GT_NEW(gt_leading_cells, table->n_splits, error);
    if (!store->leaders)
        return false;
    size_t n_places = store->cap / gt_out_of_fold_size(&store->oof, cell.predictions.outputs);
    return gt_leading_cells_offer(&store->leaders[split], n_places, table, split, cell, error);
}

const gt_leading_cells *gt_prediction_store_leaders(const gt_prediction_store *store,
                                                    size_t split) {
    return store->leaders ? &store->leaders[split] : NULL;
}

gt_oof_predictions gt_prediction_store_trial(const gt_prediction_store *store,
                                             const gt_trial *trial) {
    if (trial->index >= store->entries->len)
        return (gt_oof_predictions){0};
    return entry_of(store, trial)->stored.predictions;
}

gt_predictions gt_prediction_store_cell(const gt_prediction_store *store, const gt_trial *trial,
                                        size_t split) {
    gt_oof_predictions all = {0};
    if (trial->cells[split] == GT_CELL_SCORED)
        all = gt_prediction_store_trial(store, trial);
    return gt_out_of_fold_cell(&store->oof, all, split);
}

const gt_out_of_fold *gt_prediction_store_rows(const gt_prediction_store *store) {
    return &store->oof;
}

const gt_score_table *gt_prediction_store_table(const gt_prediction_store *store) {
    return store->score_table;
}

/* ---- Scoring ---- */

/* Where the splits give no spread to go by, the rows do. */
static bool jackknife_se(const gt_prediction_store *store, gt_trial *trial, size_t m,
                         gt_oof_predictions predictions, GError **error) {
    const gt_score_table *table = store->score_table;
    double values[GT_MAX_BLOCKS];
    if (!gt_out_of_fold_jackknife(&store->oof, table->metrics->items[m], table->pooled[m],
                                  predictions, values, error))
        return false;
    gt_running_mean mean = {0};
    for (size_t block = 0; block < store->oof.n_blocks; block++)
        gt_running_mean_add(&mean, values[block]);
    trial->se[m] = gt_running_mean_se(mean);
    return true;
}

/* Until a trial is complete, its pooled scores cover the unbroken run of first splits, rounded down
 * to three binary digits so that they are computed again only now and then. */
static bool pool(gt_prediction_store *store, gt_trial *trial, GError **error) {
    const gt_score_table *table = store->score_table;
    entry *item = entry_of(store, trial);
    bool complete = trial->n_unbroken == table->n_splits;
    unsigned dropped_bits = complete ? 0 : MAX(g_bit_storage(trial->n_unbroken), 3) - 3;
    size_t n_splits = trial->n_unbroken >> dropped_bits << dropped_bits;
    if (trial->n_failed || n_splits == item->n_pooled)
        return true;
    item->n_pooled = n_splits;
    for (size_t m = 0; m < table->metrics->count; m++) {
        if (!table->pooled[m])
            continue;
        if (!gt_out_of_fold_pool(&store->oof, table->metrics->items[m], item->stored.predictions,
                                 n_splits, &trial->scores[m], error))
            return false;
        if (complete && !jackknife_se(store, trial, m, item->stored.predictions, error))
            return false;
    }
    return true;
}

/* Sets the scores and standard errors that the table cannot get from the splits' scores. */
static bool summarise(gt_prediction_store *store, gt_trial *trial, gt_predictions latest,
                      GError **error) {
    if (store->any_pooled && !pool(store, trial, error))
        return false;
    if (store->score_table->n_splits > 1)
        return true;
    gt_oof_predictions all = {latest.outputs, latest.numbers};
    for (size_t m = 0; m < store->score_table->metrics->count; m++)
        if (!jackknife_se(store, trial, m, all, error))
            return false;
    return true;
}

/* Metrics use the classes as indices. */
static bool matches_rows(const gt_out_of_fold *oof, size_t split, gt_predictions predictions) {
    size_t n_classes = oof->frame->design->n_classes;
    if (predictions.n_rows != oof->starts[split + 1] - oof->starts[split])
        return false;
    size_t n_invalid = 0;
    for (size_t i = 0; n_classes && i < predictions.n_rows; i++)
        n_invalid += !(predictions.numbers[i] >= 0 && predictions.numbers[i] < (double)n_classes);
    return n_invalid == 0;
}

static bool score_cell(gt_prediction_store *store, gt_trial *trial, size_t split,
                       gt_predictions predictions, gt_fit_stats stats, GError **error) {
    gt_score_table *table = store->score_table;
    gridtune_outcome outcome = gt_out_of_fold_outcome(&store->oof, split, predictions);
    for (size_t m = 0; m < table->metrics->count; m++)
        if (!gt_metric_score(table->metrics->items[m], &outcome, &store->scores[m], error))
            return false;
    if (!gt_score_table_put(table, trial, split, store->scores, stats))
        return true;
    if (!store_cell(store, trial, split, predictions, error))
        return false;
    if (!store_if_leading(store, split, (gt_leading_cell){trial, predictions, stats}, error))
        return false;
    if (!summarise(store, trial, predictions, error))
        return false;
    gt_score_table_update(table, trial);
    return true;
}

bool gt_prediction_store_record(gt_prediction_store *store, gt_trial *trial, size_t split,
                                gt_predictions predictions, gt_fit_stats stats, GError **error) {
    if (gt_trial_has_cell(trial, split))
        return true;
    follow_table(store);
    if (!matches_rows(&store->oof, split, predictions))
        gt_score_table_fail(store->score_table, trial, split, GT_FAILED,
                            "its predictions do not match the rows");
    else if (!score_cell(store, trial, split, predictions, stats, error))
        return false;
    gt_prediction_store_release(store, trial);
    return true;
}

void gt_prediction_store_record_scores(gt_prediction_store *store, gt_trial *trial, size_t split,
                                       const double *scores, gt_fit_stats stats) {
    gt_score_table *table = store->score_table;
    follow_table(store);
    if (!gt_score_table_put(table, trial, split, scores, stats))
        return;
    if (table->n_splits == 1)
        memcpy(trial->se, scores + table->metrics->count, table->metrics->count * sizeof *scores);
    gt_score_table_update(table, trial);
}

/* ---- Setting up ---- */

static bool decide_pooling(gt_prediction_store *store, gt_notes *notes, GError **error) {
    static const char *const lacks[] = {[GT_NEEDS_ROWS] = "hold out a single row",
                                        [GT_NEEDS_SPREAD] =
                                            "hold out a single value of the response",
                                        [GT_NEEDS_CLASSES] = "hold out no rows of some class"};
    gt_score_table *table = store->score_table;
    bool uneven = gt_out_of_fold_is_uneven(&store->oof);
    bool leans = gt_commonest_class_varies(&store->oof);
    for (size_t m = 0; m < table->metrics->count; m++) {
        const gt_metric *metric = table->metrics->items[m];
        const gt_metric_impl *impl = gt_metric_impl_of(metric);
        bool lacking = false;
        if (!gt_out_of_fold_must_pool(&store->oof, impl->need, &lacking, error))
            return false;
        /* A total weighs each split by its rows already. */
        bool is_misweighed = uneven && !impl->is_total;
        table->pooled[m] = lacking || is_misweighed || (leans && impl->counts_errors);
        const char *reason =
            is_misweighed ? "hold out far more than others" : "leave another class the commonest";
        store->any_pooled |= table->pooled[m];
        if (table->pooled[m] && notes)
            gt_remark(notes, "pooled",
                      "Predictions are pooled over the splits for %s, because some splits %s.",
                      metric->name, lacking ? lacks[impl->need] : reason);
    }
    return true;
}

static const gt_metric *find_pooled_ranking(const gt_score_table *table) {
    for (size_t m = 0; m < table->metrics->count; m++) {
        const gt_metric_impl *impl = gt_metric_impl_of(table->metrics->items[m]);
        if (table->pooled[m] && impl->ranks && impl->need == GT_NEEDS_CLASSES)
            return table->metrics->items[m];
    }
    return NULL;
}

static bool prepare_pooling(gt_prediction_store *store, gt_splits *splits, gt_notes *notes,
                            GError **error) {
    const gt_metric *ranking = find_pooled_ranking(store->score_table);
    if (ranking && !gt_splits_rebalance(splits, store->oof.frame, error))
        return false;
    if (ranking && splits->rebalanced && notes)
        gt_remark(notes, "rebalanced",
                  "For %s, each fit also leaves out random rows of the other classes, so that all "
                  "fits train on as much of each.",
                  ranking->name);
    return gt_out_of_fold_prepare_pool(&store->oof, error);
}

static bool check_defined(const gt_out_of_fold *oof, const gt_metric *metric, GError **error) {
    gt_need need = gt_metric_impl_of(metric)->need;
    if (need != GT_NEEDS_SPREAD && need != GT_NEEDS_CLASSES)
        return true;
    double score = 0;
    if (!gt_out_of_fold_baseline(oof, metric, true, &score, error))
        return false;
    if (isnan(score))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s is not defined, because every held-out row has the same %s; hold out "
                       "more rows, or choose another metric",
                       metric->name, need == GT_NEEDS_SPREAD ? "response" : "class");
    return true;
}

gt_prediction_store *gt_prediction_store_new(gt_score_table *score_table, const gt_frame *frame,
                                             gt_splits *splits, gt_notes *notes, GError **error) {
    const gt_metrics *metrics = score_table->metrics;
    if (!gt_metrics_check_response(metrics, frame, (gt_subset){.n_rows = frame->n_rows}, error))
        return NULL;
    g_autoptr(gt_prediction_store) store = g_new(gt_prediction_store, 1);
    *store = (gt_prediction_store){.score_table = score_table,
                                   .cap = GT_MAX_STORED_NUMBERS,
                                   .n_splits = splits->count,
                                   .entries = g_array_new(FALSE, TRUE, sizeof(entry)),
                                   .scores = g_new(double, metrics->count)};
    score_table->times_held_out = gt_splits_times_held_out(splits);
    g_array_set_clear_func(store->entries, clear_entry);
    size_t max_blocks = metrics->items[0]->impl ? GT_MAX_BLOCKS : MAX_BLOCKS_OF_OWN_METRIC;
    if (!gt_out_of_fold_init(&store->oof, frame, splits, max_blocks, error))
        return NULL;
    if (!decide_pooling(store, notes, error))
        return NULL;
    if (store->any_pooled && !prepare_pooling(store, splits, notes, error))
        return NULL;
    if (!check_defined(&store->oof, metrics->items[0], error))
        return NULL;
    return g_steal_pointer(&store);
}

void gt_prediction_store_free(gt_prediction_store *store) {
    if (!store)
        return;
    for (size_t split = 0; store->leaders && split < store->n_splits; split++)
        gt_leading_cells_clear(&store->leaders[split]);
    g_free(store->leaders);
    g_array_unref(store->entries);
    gt_prediction_arena_clear(&store->arena);
    gt_out_of_fold_clear(&store->oof);
    g_free(store->scores);
    g_free(store);
}
