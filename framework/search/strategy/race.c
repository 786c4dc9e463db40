/* Racing. After each stage a trial is dropped if a paired test puts it behind the leader, or if it
 * ranks below a quota that shrinks as the splits go by. */
#include "search/strategy/strategy.h"

#include "base/compare.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    MIN_SPLITS = 2,      /* before anything is dropped */
    QUOTA_FALL = 8,      /* the factor by which the quota falls over all the splits */
    MIN_QUOTA = 10,      /* so that among few only the test drops trials */
    BORROWED_DEGREES = 4 /* the weight of the pooled variance in each trial's own */
};

typedef struct contender {
    gt_trial *trial; /* NULL for the study's best, which is complete */
    const gt_trial *scores;
    double loss;       /* the mean so far */
    double variance;   /* of its differences from the leader */
    bool is_identical; /* they are all 0 */
} contender;

typedef struct race {
    const gt_study *study;
    gt_trial *const *trials;
    size_t n_trials;
    size_t n_splits;       /* of the stage at hand */
    contender *contenders; /* those that are still running */
    size_t n_running;
    size_t n_entered;
    gt_trial **pending;
    GArray *leaders; /* of const gt_trial *: each stage's */
} race;

const char *gt_race_unavailable(const gt_score_table *score_table, const gt_options *options) {
    if (score_table->n_splits <= MIN_SPLITS)
        return "there are too few splits";
    if (options->splits.loo)
        return "the first splits of leave-one-out are the first rows, which are no fair sample";
    return score_table->pooled[0] ? "the metric is pooled, so it has no score on a single split"
                                  : NULL;
}

static int compare_contenders(const void *first, const void *second) {
    const contender *a = first;
    const contender *b = second;
    if (a->loss != b->loss)
        return a->loss < b->loss ? -1 : 1;
    return gt_trial_compare_ties(a->scores, b->scores);
}

/* Puts the contenders in order, without those that failed. */
static void rank(race *self, size_t n_splits) {
    size_t n_left = 0;
    for (size_t i = 0; i < self->n_running; i++) {
        contender item = self->contenders[i];
        double total = 0;
        for (size_t split = 0; split < n_splits; split++)
            total += gt_study_split_loss(self->study, item.scores, split);
        item.loss = total / (double)n_splits;
        if (isfinite(item.loss))
            self->contenders[n_left++] = item;
    }
    self->n_running = n_left;
    qsort(self->contenders, n_left, sizeof *self->contenders, compare_contenders);
}

static void pair_with_leader(race *self, size_t n_splits) {
    const gt_trial *leader = self->contenders[0].scores;
    for (contender *item = self->contenders + 1; item < self->contenders + self->n_running;
         item++) {
        gt_running_mean gaps = {0};
        for (size_t split = 0; split < n_splits; split++)
            gt_running_mean_add(&gaps, gt_study_split_loss(self->study, item->scores, split) -
                                           gt_study_split_loss(self->study, leader, split));
        item->variance = (double)gaps.squares / (double)(n_splits - 1);
        item->is_identical = gaps.sum == 0 && gaps.squares == 0;
    }
}

/* The mean over the better half of the contenders, whose differences are like those of the trials
 * that matter. Those identical to the leader, such as trees pruned to the same root, say nothing of
 * other trials.
 */
static double shared_variance(const race *self) {
    size_t n_others = 0;
    for (size_t i = 1; i < self->n_running; i++)
        n_others += !self->contenders[i].is_identical;
    gt_running_mean near = {0};
    for (size_t i = 1; 2 * near.count < (double)n_others; i++)
        if (!self->contenders[i].is_identical)
            gt_running_mean_add(&near, self->contenders[i].variance);
    return n_others ? gt_running_mean_value(near) : 0;
}

/* The 99.75% point of Student's t, within 2% from two degrees of freedom up. A trial is tested
 * after every stage, and this keeps the risk over all of them near 1%. */
static double critical_t(double degrees) {
    return 2.807 + (6.23 + (12.85 + (20.2 + 39 / degrees) / degrees) / degrees) / degrees;
}

/* A few splits say little about a variance, so each trial's own is blended with the others'. */
static bool is_behind(const race *self, const contender *item, double shared, size_t n_splits) {
    double own_degrees = (double)(n_splits - 1);
    double borrowed = fmin(BORROWED_DEGREES, own_degrees * (double)(self->n_running - 2));
    double degrees = own_degrees + borrowed;
    double variance = (own_degrees * item->variance + borrowed * shared) / degrees;
    /* Counts of errors can differ by the same amount twice by mere chance. */
    if (variance == 0 && n_splits == MIN_SPLITS)
        return false;
    return degrees > 1 && item->loss - self->contenders[0].loss >
                              critical_t(degrees) * sqrt(variance / (double)n_splits);
}

static size_t quota_after(const race *self, size_t n_splits) {
    double share = (double)n_splits / (double)self->study->score_table->n_splits;
    return (size_t)fmax(MIN_QUOTA, ceil((double)self->n_entered * pow(QUOTA_FALL, -share)));
}

static void drop_losers(race *self, size_t n_splits) {
    g_array_append_val(self->leaders, self->contenders[0].scores);
    pair_with_leader(self, n_splits);
    double shared = shared_variance(self);
    size_t quota = quota_after(self, n_splits);
    size_t n_left = 1;
    for (size_t i = 1; i < self->n_running; i++) {
        contender item = self->contenders[i];
        bool tied =
            gt_score_table_ties(self->study->score_table, item.loss, self->contenders[0].loss);
        if (item.trial && (n_left >= quota || (!tied && is_behind(self, &item, shared, n_splits))))
            item.trial->status = GT_DROPPED;
        else
            self->contenders[n_left++] = item;
    }
    self->n_running = n_left;
}

static int compare_indices(const void *first, const void *second) {
    size_t a = (*(gt_trial *const *)first)->index;
    size_t b = (*(gt_trial *const *)second)->index;
    return GT_COMPARE(a, b);
}

/* The first stage is a fifth of the splits, and each later one a tenth. */
static size_t stride(const race *self) {
    return MAX(self->study->score_table->n_splits / 10, 1);
}

static void restart(race *self) {
    self->n_splits = MAX(2 * stride(self), MIN_SPLITS);
    self->n_running = 0;
    if (self->study->best)
        self->contenders[self->n_running++] = (contender){.scores = self->study->best};
    for (size_t i = 0; i < self->n_trials; i++) {
        gt_trial *trial = self->trials[i];
        if (trial->status == GT_DROPPED)
            trial->status = GT_SKIPPED;
        if (trial->n_failed == 0)
            self->contenders[self->n_running++] =
                (contender){.trial = trial->status == GT_OK ? NULL : trial, .scores = trial};
    }
    self->n_entered = self->n_running;
    g_array_set_size(self->leaders, 0);
}

static bool a_leader_failed(const race *self) {
    for (size_t i = 0; i < self->leaders->len; i++)
        if (g_array_index(self->leaders, const gt_trial *, i)->n_failed > 0)
            return true;
    return false;
}

static void destroy(void *state) {
    race *self = state;
    g_free(self->contenders);
    g_free(self->pending);
    g_array_unref(self->leaders);
    g_free(self);
}

static void *start(gt_study *study, gt_trial *const *trials, size_t n_trials, GError **error) {
    g_autofree contender *contenders = GT_NEW(contender, n_trials + 1, error);
    if (!contenders)
        return NULL;
    gt_trial **pending = GT_NEW(gt_trial *, n_trials, error);
    if (!pending)
        return NULL;
    race *self = g_new(race, 1);
    *self = (race){.study = study,
                   .trials = trials,
                   .n_trials = n_trials,
                   .contenders = g_steal_pointer(&contenders),
                   .pending = pending,
                   .leaders = g_array_new(FALSE, FALSE, sizeof(const gt_trial *))};
    restart(self);
    return self;
}

static gt_batch ask(void *state) {
    race *self = state;
    size_t total = self->study->score_table->n_splits;
    self->n_splits = self->n_running > 1 ? MIN(self->n_splits, total) : total;
    size_t count = 0;
    for (size_t i = 0; i < self->n_running; i++)
        if (self->contenders[i].trial)
            self->pending[count++] = self->contenders[i].trial;
    qsort(self->pending, count, sizeof *self->pending, compare_indices);
    return (gt_batch){.trials = self->pending,
                      .n_trials = count,
                      .n_splits = self->n_splits,
                      .cells_to_come = count * (total - self->n_splits) / 2};
}

static bool tell(void *state) {
    race *self = state;
    if (self->n_splits < self->study->score_table->n_splits) {
        rank(self, self->n_splits);
        if (self->n_running > 1)
            drop_losers(self, self->n_splits);
        self->n_splits += stride(self);
        return true;
    }
    if (!a_leader_failed(self))
        return false;
    /* A leader that fails later cannot win, so those that it beat run again without it. */
    restart(self);
    return true;
}

const gt_pruner_impl gt_race_pruner = {
    .start = start, .ask = ask, .tell = tell, .destroy = destroy};
