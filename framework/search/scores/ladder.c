#include "search/scores/ladder.h"

#include "base/memory.h"
#include "base/random.h"
#include "data/resample/samples.h"
#include "data/table/text.h"

#include <math.h>

#define UNKNOWN_EXPONENT 2.0
#define MAX_EXPONENT 3.0

enum {
    MIN_ROWS = 100,
    MIN_HELD_OUT = 5000, /* over a rung's splits, where there are as many */
    MAX_SPLITS = 10,     /* with more, the lower rungs have FEW_SPLITS */
    FEW_SPLITS = 5,
    SAMPLE_STREAM = 3
};

/* ---- Rungs ---- */

static bool holds_out_little(const gt_ladder *ladder) {
    const gt_split_settings *settings = &ladder->settings;
    return ladder->frame && ladder->rungs[0].n_splits > MAX_SPLITS &&
           (settings->loo || settings->cv > MAX_SPLITS);
}

gt_ladder *gt_ladder_new(gt_rung top, const gt_frame *frame, const gt_split_settings *settings,
                         uint64_t seed) {
    gt_ladder *ladder = g_new(gt_ladder, 1);
    top.n_rows = top.splits ? top.splits->max_train : 0;
    top.n_splits = top.score_table->n_splits;
    *ladder = (gt_ladder){.frame = frame,
                          .unknown_exponent = UNKNOWN_EXPONENT,
                          .n_rungs = 1,
                          .rungs = {top},
                          .settings = *settings,
                          .seed = gt_random_derive(~seed, SAMPLE_STREAM),
                          .orders = g_ptr_array_new()};
    size_t n_classes = frame ? frame->design->n_classes : 0;
    size_t min_rows = MAX(MIN_ROWS, n_classes);
    size_t n_splits = top.n_splits > MAX_SPLITS ? FEW_SPLITS : top.n_splits;
    /* Fewer splits of all the rows are a step down already. */
    size_t n_rows = holds_out_little(ladder) ? top.n_rows - top.n_rows / FEW_SPLITS
                                             : top.n_rows / GT_RUNG_RATIO;
    for (; n_rows >= min_rows && ladder->n_rungs < GT_MAX_RUNGS; n_rows /= GT_RUNG_RATIO)
        ladder->rungs[ladder->n_rungs++] = (gt_rung){.n_rows = n_rows, .n_splits = n_splits};
    return ladder;
}

static const gt_splits *sampled_splits(const gt_ladder *ladder) {
    return ladder->few_splits ? ladder->few_splits : ladder->rungs[0].splits;
}

/* Where only some splits are sampled, they are evenly spaced and include the last. */
static size_t sampled_split(const gt_ladder *ladder, size_t place) {
    return (place + 1) * sampled_splits(ladder)->count / ladder->rungs[1].n_splits - 1;
}

static bool add_order(gt_ladder *ladder, gt_subset rows, bool latest_first, GError **error) {
    uint64_t seed = gt_random_derive(ladder->seed, ladder->orders->len);
    gt_sample_order *order = gt_sample_order_new(ladder->frame, rows, latest_first, seed, error);
    if (!order)
        return false;
    g_ptr_array_add(ladder->orders, order);
    return true;
}

static bool order_rows(gt_ladder *ladder, GError **error) {
    if (holds_out_little(ladder)) {
        gt_split_settings settings = ladder->settings;
        settings.loo = false;
        settings.repeats = 0;
        settings.cv = FEW_SPLITS;
        ladder->few_splits = gt_splits_new(ladder->frame, gt_splits_rows(ladder->rungs[0].splits),
                                           (gt_subset){0}, &settings, ladder->seed, NULL, error);
        if (!ladder->few_splits)
            return false;
    }
    const gt_splits *splits = sampled_splits(ladder);
    g_autofree uint32_t *rows = GT_NEW(uint32_t, splits->max_train, error);
    if (!rows)
        return false;
    for (size_t place = 0; place < ladder->rungs[1].n_splits; place++) {
        size_t split = sampled_split(ladder, place);
        if (!add_order(ladder, gt_splits_train(splits, split, rows), true, error))
            return false;
        if (!add_order(ladder, gt_splits_held_out(splits, split), false, error))
            return false;
    }
    return true;
}

/* Held-out rows are sampled too, since predicting them all could cost more than a small fit. */
static bool draw_samples(const gt_ladder *ladder, const gt_rung *rung, gt_row_lists *lists,
                         GError **error) {
    const gt_splits *splits = sampled_splits(ladder);
    size_t n_held_out = 0;
    for (size_t place = 0; place < rung->n_splits; place++)
        n_held_out += gt_splits_held_out(splits, sampled_split(ladder, place)).n_rows;
    double share = (double)rung->n_rows / (double)splits->max_train;
    const double shares[] = {share, fmax(share, MIN_HELD_OUT / (double)n_held_out)};
    lists->rows = GT_NEW(uint32_t, rung->n_splits * splits->max_train + n_held_out, error);
    if (!lists->rows)
        return false;
    lists->count = ladder->orders->len;
    lists->starts = g_new0(size_t, lists->count + 1);
    for (size_t i = 0; i < lists->count; i++) {
        uint32_t *next = lists->rows + lists->starts[i];
        gt_subset sample = gt_sample_take(ladder->orders->pdata[i], shares[i % 2], next);
        lists->starts[i + 1] = lists->starts[i] + sample.n_rows;
    }
    lists->rows = g_renew(uint32_t, lists->rows, lists->starts[lists->count]);
    return true;
}

/* If time runs out, the reports and intervals need the predictions of a winner that only a sample
 * has scored. The rungs together get half of the search's own cap. */
static size_t cap_of(const gt_ladder *ladder, const gt_rung *rung) {
    return gt_prediction_store_cap(ladder->rungs[0].store) >> (rung - ladder->rungs + 1);
}

static bool make_rung(gt_ladder *ladder, gt_rung *rung, GError **error) {
    if (ladder->orders->len == 0 && !order_rows(ladder, error))
        return false;
    gt_row_lists lists = {0};
    if (!draw_samples(ladder, rung, &lists, error))
        return false;
    const gt_splits *whole = sampled_splits(ladder);
    rung->splits = gt_splits_from_samples(whole, &lists, error);
    if (!rung->splits)
        return false;
    rung->splits->description =
        g_strdup_printf("%s, cut to %zu split%s of about %zu training rows", whole->description,
                        rung->n_splits, gt_plural(rung->n_splits), rung->n_rows);
    rung->score_table = gt_score_table_new(ladder->rungs[0].score_table->metrics, rung->n_splits);
    if (!ladder->rungs[0].store)
        return true;
    rung->store =
        gt_prediction_store_new(rung->score_table, ladder->frame, rung->splits, NULL, error);
    if (!rung->store)
        return false;
    gt_prediction_store_set_cap(rung->store, cap_of(ladder, rung));
    return true;
}

bool gt_ladder_open(gt_ladder *ladder, size_t rung, GError **error) {
    gt_rung *own = &ladder->rungs[rung];
    if (!own->score_table && !make_rung(ladder, own, error))
        return false;
    const GPtrArray *trials = ladder->rungs[0].score_table->trials;
    for (size_t i = own->score_table->trials->len; i < trials->len; i++) {
        const gt_trial *trial = trials->pdata[i];
        if (!gt_score_table_add(own->score_table, trial->space, trial->values, error))
            return false;
    }
    return true;
}

/* ---- Twins ---- */

gt_trial *gt_ladder_twin(const gt_ladder *ladder, size_t rung, const gt_trial *trial) {
    const gt_score_table *table = ladder->rungs[rung].score_table;
    return table && trial->index < table->trials->len ? table->trials->pdata[trial->index] : NULL;
}

void gt_ladder_note_sample(const gt_ladder *ladder, size_t rung, gt_trial *trial) {
    const gt_trial *twin = gt_ladder_twin(ladder, rung, trial);
    trial->sample_rows = ladder->rungs[rung].n_rows;
    trial->sample_score = twin->status == GT_OK ? twin->scores[0] : (double)NAN;
}

void gt_ladder_note_last_sample(const gt_ladder *ladder, size_t above, gt_trial *trial) {
    for (size_t rung = above + 1; rung < ladder->n_rungs; rung++) {
        const gt_trial *twin = gt_ladder_twin(ladder, rung, trial);
        if (twin && twin->status == GT_OK) {
            gt_ladder_note_sample(ladder, rung, trial);
            return;
        }
    }
}

/* ---- Time ---- */

double gt_ladder_cell_seconds(const gt_ladder *ladder, size_t rung, const gt_trial *trial) {
    const gt_trial *twin = gt_ladder_twin(ladder, rung, trial);
    if (!twin || twin->n_scored == 0)
        return NAN;
    gt_running_mean seconds = {0};
    for (size_t split = 0; split < MIN(ladder->rungs[rung].n_splits, 10 * MAX_SPLITS); split++)
        if (!isnan(twin->seconds[split]))
            gt_running_mean_add(&seconds, twin->seconds[split]);
    return seconds.count > 0 ? gt_running_mean_value(seconds) : (double)NAN;
}

/* How many times longer cells took on a rung than on the one below; NaN if that is not known. */
static double measure_step(const gt_ladder *ladder, const gt_space *space, size_t rung) {
    const gt_score_table *table = ladder->rungs[rung].score_table;
    double upper = 0;
    double lower = 0;
    for (size_t i = 0; table && i < table->trials->len; i++) {
        const gt_trial *trial = table->trials->pdata[i];
        if (trial->space != space)
            continue;
        double here = gt_ladder_cell_seconds(ladder, rung, trial);
        double below = gt_ladder_cell_seconds(ladder, rung + 1, trial);
        if (here > 0 && below > 0) {
            upper += here;
            lower += below;
        }
    }
    return lower > 0 ? upper / lower : (double)NAN;
}

gt_growth gt_ladder_growth(const gt_ladder *ladder, const gt_space *space) {
    gt_growth growth = {.exponent = ladder->unknown_exponent};
    growth.times[ladder->n_rungs - 1] = 1;
    for (size_t rung = ladder->n_rungs - 1; rung-- > 0;) {
        double ratio = (double)ladder->rungs[rung].n_rows / (double)ladder->rungs[rung + 1].n_rows;
        double step = measure_step(ladder, space, rung);
        if (isnan(step))
            step = pow(ratio, growth.exponent);
        else if (ratio >= 2)
            growth.exponent = CLAMP(log(step) / log(ratio), 1, MAX_EXPONENT);
        growth.times[rung] = growth.times[rung + 1] * step;
    }
    return growth;
}

/* ---- Ending ---- */

static bool is_preferred(const gt_ladder *ladder, size_t rung, const gt_trial *leader,
                         const gt_trial *lower_leader) {
    const gt_score_table *table = ladder->rungs[rung].score_table;
    if (!lower_leader || lower_leader->status != GT_OK)
        return true;
    if (leader->status != GT_OK)
        return false;
    const gt_trial *twin = gt_ladder_twin(ladder, rung, lower_leader);
    if (twin && twin->status != GT_SKIPPED)
        return true;
    return gt_score_table_loss(table, leader->scores[0]) <=
           gt_score_table_loss(table, lower_leader->scores[0]);
}

size_t gt_ladder_deciding_rung(const gt_ladder *ladder) {
    size_t chosen = 0;
    const gt_trial *best = NULL;
    for (size_t rung = ladder->n_rungs; rung-- > 0;) {
        gt_score_table *table = ladder->rungs[rung].score_table;
        const gt_trial *leader = table ? gt_score_table_leader(table) : NULL;
        if (leader && is_preferred(ladder, rung, leader, best)) {
            chosen = rung;
            best = leader;
        }
    }
    return chosen;
}

gt_rung gt_ladder_exchange(gt_ladder *ladder, size_t rung) {
    gt_rung taken = ladder->rungs[rung];
    ladder->rungs[rung] = ladder->rungs[0];
    return taken;
}

void gt_ladder_free(gt_ladder *ladder) {
    if (!ladder)
        return;
    for (size_t rung = 1; rung < ladder->n_rungs; rung++) {
        gt_prediction_store_free(ladder->rungs[rung].store);
        gt_score_table_free(ladder->rungs[rung].score_table);
        gt_splits_free(ladder->rungs[rung].splits);
    }
    for (size_t i = 0; i < ladder->orders->len; i++)
        gt_sample_order_free(ladder->orders->pdata[i]);
    g_ptr_array_unref(ladder->orders);
    gt_splits_free(ladder->few_splits);
    g_free(ladder);
}
