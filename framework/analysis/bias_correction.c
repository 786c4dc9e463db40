/* Bootstrap bias correction. Each resample draws blocks with replacement, selects a trial on those,
 * and scores it on the blocks that were not drawn. Selection uses pseudo-values, so that it is one
 * sum for any metric; scoring uses tallies. */
#include "analysis/bias_correction.h"

#include "analysis/selection.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/system/simd.h"
#include "search/strategy/strategy.h"

enum {
    N_RESAMPLES = 1000,
    BATCH = 20, /* resamples that select together, while a tile is in the cache */
    TAIL = 40,  /* one resample in so many lies beyond each end of the interval */
    MIN_BLOCKS = 5,
    TILE = 16 /* trials that are summed side by side */
};

#define ESTIMATE_STREAM 0x657374696d617465U
/* A trial this many paired standard errors behind wins about one resample in a billion. */
#define HOPELESS 6

/* A trial that stands a chance. */
typedef struct contender {
    const gt_trial *trial;
    double *tallies; /* NULL until it is scored on a resample */
} contender;

typedef struct tile {
    double losses[GT_MAX_BLOCKS][TILE];
} tile;

typedef struct resample {
    uint8_t drawn[GT_MAX_BLOCKS];
    uint8_t left_out[GT_MAX_BLOCKS];
    size_t n_left_out;
    contender *chosen;
    double least; /* the lowest loss on the drawn blocks */
    bool simplified;
} resample;

typedef struct bootstrap {
    const gt_score_table *score_table;
    const gt_prediction_store *store;
    const gt_out_of_fold *oof;
    const gt_metric *metric;
    const gt_trial *best;
    bool one_se;
    size_t n_blocks;
    contender *contenders; /* in the order in which they win ties */
    size_t n_contenders;
    contender *winner;
    tile *tiles;
    double *scores; /* of the chosen trials, on the blocks left out */
    gt_running_mean chosen;
    gt_running_mean change; /* from the winner's score on the same blocks */
} bootstrap;

static void draw(resample *sample, size_t n_blocks, gt_random *stream) {
    gt_random random = *stream; /* a copy, which the bytes written below cannot overlap */
    for (size_t i = 0; i < n_blocks; i++)
        sample->drawn[i] = (uint8_t)gt_random_below(&random, n_blocks);
    *stream = random;
    bool taken[GT_MAX_BLOCKS] = {0};
    for (size_t i = 0; i < n_blocks; i++)
        taken[sample->drawn[i]] = true;
    size_t n_left_out = 0;
    for (size_t block = 0; block < n_blocks; block++) {
        sample->left_out[n_left_out] = (uint8_t)block;
        n_left_out += !taken[block];
    }
    sample->n_left_out = n_left_out;
    sample->chosen = NULL;
    sample->least = INFINITY;
    sample->simplified = false;
}

/* ---- The contenders ---- */

static bool block_losses(const bootstrap *self, const gt_trial *trial, double *losses,
                         GError **error) {
    const gt_score_table *score_table = self->score_table;
    if (!gt_out_of_fold_jackknife(self->oof, self->metric, score_table->pooled[0],
                                  gt_prediction_store_trial(self->store, trial), losses, error))
        return false;
    for (size_t block = 0; block < self->n_blocks; block++)
        losses[block] = gt_score_table_loss(score_table, losses[block]);
    return true;
}

static bool is_hopeless(const bootstrap *self, const double *losses, const double *winner_losses) {
    gt_running_mean gap = {0};
    for (size_t block = 0; block < self->n_blocks; block++)
        gt_running_mean_add(&gap, losses[block] - winner_losses[block]);
    double allowed = self->one_se ? 2 * self->best->se[0] : 0;
    return gt_running_mean_value(gap) - allowed > HOPELESS * gt_running_mean_se(gap);
}

static contender *add_contender(bootstrap *self, const gt_trial *trial, const double *losses) {
    size_t place = self->n_contenders++;
    for (size_t block = 0; block < self->n_blocks; block++)
        self->tiles[place / TILE].losses[block][place % TILE] = losses[block];
    self->contenders[place].trial = trial;
    return &self->contenders[place];
}

/* A trial that predicts as the one before it loses every tie to that one. */
static bool predict_alike(const bootstrap *self, const gt_trial *a, const gt_trial *b) {
    gt_oof_predictions first = gt_prediction_store_trial(self->store, a);
    gt_oof_predictions second = gt_prediction_store_trial(self->store, b);
    return a->space == b->space && a->scores[0] == b->scores[0] &&
           first.outputs == second.outputs &&
           memcmp(first.numbers, second.numbers,
                  gt_out_of_fold_size(self->oof, first.outputs) * sizeof(double)) == 0;
}

static bool gather_contenders(bootstrap *self, GError **error) {
    const gt_score_table *score_table = self->score_table;
    double winner_losses[GT_MAX_BLOCKS];
    g_autofree const gt_trial **trials = GT_NEW(const gt_trial *, score_table->trials->len, error);
    if (!trials)
        return false;
    if (!block_losses(self, self->best, winner_losses, error))
        return false;
    size_t n = 0;
    for (size_t i = 0; i < score_table->trials->len; i++)
        if (((const gt_trial *)score_table->trials->pdata[i])->status == GT_OK)
            trials[n++] = score_table->trials->pdata[i];
    gt_sort_as_ties(trials, n);
    self->tiles = GT_NEW(tile, n / TILE + 1, error);
    if (!self->tiles)
        return false;
    self->contenders = GT_NEW(contender, n, error);
    if (!self->contenders)
        return false;
    for (size_t i = 0; i < n; i++) {
        double losses[GT_MAX_BLOCKS];
        if (trials[i] == self->best) {
            self->winner = add_contender(self, trials[i], winner_losses);
            continue;
        }
        if (i > 0 && predict_alike(self, trials[i], trials[i - 1]))
            continue;
        if (!block_losses(self, trials[i], losses, error))
            return false;
        if (!is_hopeless(self, losses, winner_losses))
            add_contender(self, trials[i], losses);
    }
    return true;
}

/* ---- Selecting on the drawn blocks ---- */

typedef void selection_rule(const gt_score_table *score_table, resample *sample,
                            contender *candidate, double loss);

static void keep_best(const gt_score_table *score_table, resample *sample, contender *candidate,
                      double loss) {
    if (loss < sample->least && !gt_score_table_ties(score_table, loss, sample->least)) {
        sample->least = loss;
        sample->chosen = candidate;
    }
}

/* Trials come simplest first, so the first within a standard error decides. */
static void keep_simplest(G_GNUC_UNUSED const gt_score_table *score_table, resample *sample,
                          contender *candidate, double loss) {
    if (sample->simplified || !sample->chosen)
        return;
    const gt_trial *trial = candidate->trial;
    const gt_trial *best = sample->chosen->trial;
    if (trial->space != best->space || !(loss <= sample->least + best->se[0]))
        return;
    sample->simplified = true;
    if (gt_candidate_compare_simplicity(trial->space, trial->values, best->values) < 0)
        sample->chosen = candidate;
}

typedef struct tile_sums {
    double of[TILE];
} tile_sums;

/* For x86-64-v4, GCC 12 would leave this loop scalar. */
GT_UP_TO_AVX2 static tile_sums sum_drawn(const tile *contenders, const uint8_t *drawn, size_t n) {
    tile_sums sums = {{0}};
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < TILE; j++)
            sums.of[j] += contenders->losses[drawn[i]][j];
    return sums;
}

static inline void select_in_batch(const bootstrap *self, resample *batch,
                                   selection_rule *consider) {
    double share = 1 / (double)self->n_blocks;
    for (size_t first = 0; first < self->n_contenders; first += TILE)
        for (resample *sample = batch; sample < batch + BATCH; sample++) {
            tile_sums sums = sum_drawn(&self->tiles[first / TILE], sample->drawn, self->n_blocks);
            for (size_t j = 0; j < MIN(self->n_contenders - first, TILE); j++)
                consider(self->score_table, sample, &self->contenders[first + j],
                         sums.of[j] * share);
        }
}

/* ---- Scoring on the rest ---- */

/* Sums two columns of the tallies, which may be the same, over the blocks left out. */
static void sum_left_out(const resample *sample, const double *tallies, size_t width, size_t left,
                         size_t right, double *sum) {
    double pair[2] = {0};
    for (size_t i = 0; i < sample->n_left_out; i++) {
        const double *tally = tallies + sample->left_out[i] * width;
        pair[0] += tally[left];
        pair[1] += tally[right];
    }
    sum[left] = pair[0];
    sum[right] = pair[1];
}

/* A total is scaled to the size of the whole. */
static bool score_left_out(const bootstrap *self, const resample *sample, contender *candidate,
                           double *score, GError **error) {
    const gt_score_table *score_table = self->score_table;
    const gt_design *design = self->oof->frame->design;
    if (!candidate->tallies)
        candidate->tallies =
            gt_out_of_fold_tally(self->oof, self->metric, score_table->pooled[0],
                                 gt_prediction_store_trial(self->store, candidate->trial), error);
    if (!candidate->tallies)
        return false;
    size_t width = gt_metric_width(self->metric, design->n_classes);
    double *sum = candidate->tallies + self->n_blocks * width;
    for (size_t j = 0; j < width; j += 2)
        sum_left_out(sample, candidate->tallies, width, j, MIN(j + 1, width - 1), sum);
    const gt_metric_impl *impl = gt_metric_impl_of(self->metric);
    *score = impl->score(sum, design->n_classes, design->positive);
    if (impl->is_total)
        *score = *score * (double)self->n_blocks / (double)sample->n_left_out;
    return true;
}

/* A resample on which the metric is not defined does not count. */
static bool score_choice(bootstrap *self, const resample *sample, GError **error) {
    if (!sample->chosen || !sample->n_left_out)
        return true;
    double score = 0;
    if (!score_left_out(self, sample, sample->chosen, &score, error))
        return false;
    double reference = score;
    if (sample->chosen != self->winner &&
        !score_left_out(self, sample, self->winner, &reference, error))
        return false;
    if (isfinite(score - reference)) {
        self->scores[(size_t)self->chosen.count] = score;
        gt_running_mean_add(&self->chosen, score);
        gt_running_mean_add(&self->change, score - reference);
    }
    return true;
}

static bool run(bootstrap *self, uint64_t seed, GError **error) {
    G_STATIC_ASSERT(N_RESAMPLES % BATCH == 0);
    gt_random random = {gt_random_derive(seed, ESTIMATE_STREAM)};
    for (size_t first = 0; first < N_RESAMPLES; first += BATCH) {
        resample batch[BATCH];
        for (size_t i = 0; i < BATCH; i++)
            draw(&batch[i], self->n_blocks, &random);
        select_in_batch(self, batch, keep_best);
        if (self->one_se)
            select_in_batch(self, batch, keep_simplest);
        for (size_t i = 0; i < BATCH; i++)
            if (!score_choice(self, &batch[i], error))
                return false;
    }
    return true;
}

/* ---- The estimate ---- */

/* The score that has `rank` others before it, from the top if `sign` is -1. */
static double order_statistic(const double *scores, size_t n, size_t rank, double sign) {
    double least[N_RESAMPLES / TAIL + 1] = {0};
    size_t n_kept = 0;
    for (size_t i = 0; i < n; i++) {
        double score = sign * scores[i];
        if (n_kept > rank && score >= least[rank])
            continue;
        size_t place = n_kept > rank ? rank : n_kept++;
        for (; place > 0 && least[place - 1] > score; place--)
            least[place] = least[place - 1];
        least[place] = score;
    }
    return sign * least[rank];
}

/* The winner's scores on the same blocks are the reference, since their mean stands for its own
 * score. That removes the noise of a finite number of resamples. */
static void conclude(const bootstrap *self, gt_analysis *analysis) {
    size_t n = (size_t)self->chosen.count;
    if (n < N_RESAMPLES / 2) {
        analysis->uncorrected = "the metric is not defined on most resamples of the rows";
        return;
    }
    /* Choosing the best can only have made its score optimistic. */
    double change = gt_running_mean_value(self->change);
    bool is_optimistic = self->one_se || gt_score_table_loss(self->score_table, change) > 0;
    double corrected = self->best->scores[0] + (is_optimistic ? change : 0);
    double shift = corrected - gt_running_mean_value(self->chosen);
    double low = fmin(order_statistic(self->scores, n, n / TAIL, 1) + shift, corrected);
    double high = fmax(order_statistic(self->scores, n, n / TAIL, -1) + shift, corrected);
    const gt_metric_impl *impl = gt_metric_impl_of(self->metric);
    analysis->corrected = CLAMP(corrected, impl->lowest, impl->highest);
    analysis->low = CLAMP(low, impl->lowest, impl->highest);
    analysis->high = CLAMP(high, impl->lowest, impl->highest);
}

static bool some_were_sampled(const gt_score_table *table) {
    for (size_t i = 0; i < table->trials->len; i++)
        if (((const gt_trial *)table->trials->pdata[i])->sample_rows > 0)
            return true;
    return false;
}

static const char *why_unavailable(const gt_analysis_input *input) {
    if (!input->store)
        return "the model returns scores, and no predictions";
    const gt_out_of_fold *oof = gt_prediction_store_rows(input->store);
    if (oof->splits->in_time)
        return "rows in time order cannot be resampled";
    if (input->options->race && !gt_race_unavailable(input->score_table, input->options))
        return "racing does not score every candidate on every row";
    if (some_were_sampled(input->score_table))
        return "some candidates were scored only on a sample of the rows";
    if (!gt_prediction_store_is_within_cap(input->store))
        return "the search is past the cap of 10,000 candidates, or that on stored predictions";
    if (oof->n_blocks < MIN_BLOCKS)
        return oof->frame->groups ? "fewer than 5 groups were held out"
                                  : "fewer than 5 rows were held out";
    return NULL;
}

static void bootstrap_clear(bootstrap *self) {
    for (size_t i = 0; i < self->n_contenders; i++)
        g_free(self->contenders[i].tallies);
    g_free(self->contenders);
    g_free(self->tiles);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bootstrap, bootstrap_clear)

bool gt_correct_bias(gt_analysis *analysis, const gt_analysis_input *input, GError **error) {
    analysis->uncorrected = why_unavailable(input);
    if (analysis->uncorrected)
        return true;
    double scores[N_RESAMPLES];
    const gt_out_of_fold *oof = gt_prediction_store_rows(input->store);
    g_auto(bootstrap) self = {.score_table = input->score_table,
                              .store = input->store,
                              .oof = oof,
                              .metric = input->score_table->metrics->items[0],
                              .best = input->best,
                              .one_se = input->options->select == GT_SELECT_ONE_SE,
                              .n_blocks = oof->n_blocks,
                              .scores = scores};
    if (!gather_contenders(&self, error))
        return false;
    if (!run(&self, input->options->seed, error))
        return false;
    conclude(&self, analysis);
    return true;
}
