/* Each resample draws blocks with replacement, selects a trial on those, and scores it on the
 * blocks that were not drawn. Selection uses pseudo-values, so that it is one sum for any metric;
 * scoring uses tallies. */
#include "search/estimate.h"

#include "base/memory.h"
#include "base/random.h"
#include "metric/order.h"
#include "search/select.h"

enum {
    N_RESAMPLES = 1000,
    FEWEST_BLOCKS = 5,
    TILE = 16 /* trials that are summed side by side */
};

#define ESTIMATE_STREAM 0x657374696d617465U
/* A trial this many paired standard errors behind wins about one resample in a billion. */
#define HOPELESS 6

typedef struct resample {
    uint8_t drawn[GT_MOST_BLOCKS];
    uint8_t left_out[GT_MOST_BLOCKS];
    size_t n_left_out;
    const gt_trial *chosen;
    double least; /* the lowest loss on the drawn blocks */
    bool simplified;
    double chosen_score; /* these two are on the blocks left out */
    double winner_score;
} resample;

typedef struct tile {
    double losses[GT_MOST_BLOCKS][TILE];
    const gt_trial *trials[TILE];
    size_t n_trials;
} tile;

typedef struct bootstrap {
    const gt_board *board;
    const gt_metric *metric;
    const gt_trial *winner;
    bool one_se;
    size_t n_blocks;
    resample *resamples;
    tile *tiles; /* the trials that stand a chance, in the order in which they win ties */
    size_t n_tiles;
} bootstrap;

static void draw(resample *sample, size_t n_blocks, gt_random *random) {
    bool taken[GT_MOST_BLOCKS] = {0};
    for (size_t i = 0; i < n_blocks; i++) {
        sample->drawn[i] = (uint8_t)gt_random_below(random, n_blocks);
        taken[sample->drawn[i]] = true;
    }
    size_t n_left_out = 0;
    for (size_t block = 0; block < n_blocks; block++) {
        sample->left_out[n_left_out] = (uint8_t)block;
        n_left_out += !taken[block];
    }
    sample->n_left_out = n_left_out;
    sample->least = INFINITY;
}

/* ---- The contenders ---- */

static bool block_losses(const bootstrap *self, const gt_trial *trial, double *losses,
                         GError **error) {
    const gt_board *board = self->board;
    if (!gt_sample_jackknife(&board->sample, self->metric, board->pooled[0],
                             gt_board_answers(trial), losses, error))
        return false;
    for (size_t block = 0; block < self->n_blocks; block++)
        losses[block] = gt_board_loss(board, losses[block]);
    return true;
}

static bool is_hopeless(const bootstrap *self, const double *losses, const double *winner_losses) {
    gt_moments gap = {0};
    for (size_t block = 0; block < self->n_blocks; block++)
        gt_moments_add(&gap, losses[block] - winner_losses[block]);
    double allowed = self->one_se ? 2 * self->winner->se[0] : 0;
    return gt_moments_mean(gap) - allowed > HOPELESS * gt_moments_se(gap);
}

static void enter(bootstrap *self, const gt_trial *trial, const double *losses) {
    if (!self->n_tiles || self->tiles[self->n_tiles - 1].n_trials == TILE)
        self->n_tiles++;
    tile *last = &self->tiles[self->n_tiles - 1];
    for (size_t block = 0; block < self->n_blocks; block++)
        last->losses[block][last->n_trials] = losses[block];
    last->trials[last->n_trials++] = trial;
}

/* A trial that answers as the one before it loses every tie to that one. */
static bool answers_alike(const gt_board *board, const gt_trial *a, const gt_trial *b) {
    gt_answers first = gt_board_answers(a);
    gt_answers second = gt_board_answers(b);
    return a->space == b->space && a->scores[0] == b->scores[0] && first.wants == second.wants &&
           memcmp(first.numbers, second.numbers,
                  gt_sample_size(&board->sample, first.wants) * sizeof(double)) == 0;
}

static bool gather_contenders(bootstrap *self, GError **error) {
    const gt_board *board = self->board;
    double winner_losses[GT_MOST_BLOCKS];
    g_autofree const gt_trial **trials = GT_NEW(const gt_trial *, board->trials->len, error);
    if (!trials || !block_losses(self, self->winner, winner_losses, error))
        return false;
    size_t n = 0;
    for (size_t i = 0; i < board->trials->len; i++)
        if (((const gt_trial *)board->trials->pdata[i])->status == GT_OK)
            trials[n++] = board->trials->pdata[i];
    gt_sort_as_ties(trials, n);
    if (!(self->tiles = GT_NEW(tile, n / TILE + 1, error)))
        return false;
    for (size_t i = 0; i < n; i++) {
        double losses[GT_MOST_BLOCKS];
        if (trials[i] == self->winner) {
            enter(self, trials[i], winner_losses);
            continue;
        }
        if (i > 0 && answers_alike(board, trials[i], trials[i - 1]))
            continue;
        if (!block_losses(self, trials[i], losses, error))
            return false;
        if (!is_hopeless(self, losses, winner_losses))
            enter(self, trials[i], losses);
    }
    return true;
}

/* ---- Selecting on the drawn blocks ---- */

typedef void judge(const gt_board *board, resample *sample, const gt_trial *trial, double loss);

static void keep_best(const gt_board *board, resample *sample, const gt_trial *trial, double loss) {
    if (loss < sample->least && !gt_board_ties(board, loss, sample->least)) {
        sample->least = loss;
        sample->chosen = trial;
    }
}

/* Trials come simplest first, so the first within a standard error decides. */
static void keep_simplest(G_GNUC_UNUSED const gt_board *board, resample *sample,
                          const gt_trial *trial, double loss) {
    const gt_trial *best = sample->chosen;
    if (sample->simplified || !best || trial->space != best->space ||
        !(loss <= sample->least + best->se[0]))
        return;
    sample->simplified = true;
    if (gt_candidate_compare_simplicity(trial->space, trial->values, best->values) < 0)
        sample->chosen = trial;
}

typedef struct tile_sums {
    double of[TILE];
} tile_sums;

G_GNUC_NO_INLINE static tile_sums sum_drawn(const tile *contenders, const uint8_t *drawn,
                                            size_t n) {
    tile_sums sums = {{0}};
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < TILE; j++)
            sums.of[j] += contenders->losses[drawn[i]][j];
    return sums;
}

static inline void judge_all(const bootstrap *self, judge *consider) {
    double share = 1 / (double)self->n_blocks;
    for (const tile *contenders = self->tiles; contenders < self->tiles + self->n_tiles;
         contenders++)
        for (resample *sample = self->resamples; sample < self->resamples + N_RESAMPLES; sample++) {
            tile_sums sums = sum_drawn(contenders, sample->drawn, self->n_blocks);
            for (size_t j = 0; j < contenders->n_trials; j++)
                consider(self->board, sample, contenders->trials[j], sums.of[j] * share);
        }
}

/* ---- Scoring on the rest ---- */

/* `sum` is room for one tally. It is scaled to the size of the whole, for a total's sake. */
static double score_left_out(const bootstrap *self, const resample *sample, const double *tallies,
                             double *restrict sum) {
    const gt_design *design = self->board->frame->design;
    const gt_formula *formula = gt_metric_formula(self->metric);
    size_t width = gt_metric_width(self->metric, design->n_classes);
    if (!sample->n_left_out)
        return NAN;
    memset(sum, 0, width * sizeof *sum);
    for (size_t i = 0; i < sample->n_left_out; i++)
        for (size_t j = 0; j < width; j++)
            sum[j] += tallies[sample->left_out[i] * width + j];
    double score = formula->score(sum, design->n_classes, design->positive);
    return formula->is_total ? score * (double)self->n_blocks / (double)sample->n_left_out : score;
}

static bool score_trial(const bootstrap *self, const gt_trial *trial, GError **error) {
    const gt_board *board = self->board;
    size_t width = gt_metric_width(self->metric, board->frame->design->n_classes);
    g_autofree double *tallies = NULL;
    for (resample *sample = self->resamples; sample < self->resamples + N_RESAMPLES; sample++) {
        if (sample->chosen != trial && trial != self->winner)
            continue;
        if (!tallies && !(tallies = gt_sample_tally(&board->sample, self->metric, board->pooled[0],
                                                    gt_board_answers(trial), error)))
            return false;
        double score = score_left_out(self, sample, tallies, tallies + self->n_blocks * width);
        if (trial == self->winner)
            sample->winner_score = score;
        if (trial == sample->chosen)
            sample->chosen_score = score;
    }
    return true;
}

static bool run(bootstrap *self, uint64_t seed, GError **error) {
    if (!(self->resamples = GT_NEW(resample, N_RESAMPLES, error)) ||
        !gather_contenders(self, error))
        return false;
    gt_random random = {gt_random_derive(seed, ESTIMATE_STREAM)};
    for (size_t i = 0; i < N_RESAMPLES; i++)
        draw(&self->resamples[i], self->n_blocks, &random);
    judge_all(self, keep_best);
    if (self->one_se)
        judge_all(self, keep_simplest);
    for (size_t i = 0; i < self->n_tiles; i++)
        for (size_t j = 0; j < self->tiles[i].n_trials; j++)
            if (!score_trial(self, self->tiles[i].trials[j], error))
                return false;
    return true;
}

/* The winner's scores on the same blocks are the yardstick, since their mean stands for its own
 * score. That removes the noise of a finite number of resamples. */
static bool conclude(const bootstrap *self, gt_verdict *verdict, GError **error) {
    g_autofree gt_ranked *order = GT_NEW(gt_ranked, 2 * N_RESAMPLES, error);
    if (!order)
        return false;
    size_t n = 0;
    gt_moments chosen = {0};
    gt_moments change = {0};
    for (size_t i = 0; i < N_RESAMPLES; i++) {
        const resample *sample = &self->resamples[i];
        if (!sample->chosen || !isfinite(sample->chosen_score - sample->winner_score))
            continue;
        order[n++] = (gt_ranked){gt_order_key(sample->chosen_score), i};
        gt_moments_add(&chosen, sample->chosen_score);
        gt_moments_add(&change, sample->chosen_score - sample->winner_score);
    }
    if (n < N_RESAMPLES / 2) {
        verdict->uncorrected = "the metric is not defined on most resamples of the rows";
        return true;
    }
    gt_order(order, n);
    /* Choosing the best can only have flattered it. */
    bool flattered = self->one_se || gt_board_loss(self->board, gt_moments_mean(change)) > 0;
    double corrected = self->winner->scores[0] + (flattered ? gt_moments_mean(change) : 0);
    double shift = corrected - gt_moments_mean(chosen);
    double low = fmin(self->resamples[order[n / 40].row].chosen_score + shift, corrected);
    double high = fmax(self->resamples[order[n - 1 - n / 40].row].chosen_score + shift, corrected);
    const gt_formula *formula = gt_metric_formula(self->metric);
    verdict->corrected = CLAMP(corrected, formula->lowest, formula->highest);
    verdict->low = CLAMP(low, formula->lowest, formula->highest);
    verdict->high = CLAMP(high, formula->lowest, formula->highest);
    return true;
}

static const char *obstacle(const gt_board *board, const gt_options *options) {
    if (board->splits->in_time)
        return "rows in time order cannot be resampled";
    if (options->race)
        return "racing does not score every candidate on every row";
    if (!gt_board_is_within_cap(board))
        return "the search is past the cap of 10,000 candidates or 10 million held-out predictions";
    if (board->sample.n_blocks < FEWEST_BLOCKS)
        return board->frame->groups ? "fewer than 5 groups were held out"
                                    : "fewer than 5 rows were held out";
    return NULL;
}

bool gt_estimate(gt_verdict *verdict, const gt_board *board, const gt_trial *best,
                 const gt_options *options, GError **error) {
    if ((verdict->uncorrected = obstacle(board, options)))
        return true;
    bootstrap self = {.board = board,
                      .metric = board->metrics->items[0],
                      .winner = best,
                      .one_se = options->select == GT_SELECT_ONE_SE,
                      .n_blocks = board->sample.n_blocks};
    bool done = run(&self, options->seed, error) && conclude(&self, verdict, error);
    g_free(self.resamples);
    g_free(self.tiles);
    return done;
}
