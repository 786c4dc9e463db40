/* Successive halving. A round's fits start on a low rung of the ladder, and the best of them go up
 * to the next. They are ranked among those of earlier rounds too, so a strategy's small rounds need
 * not each send a fit to the top.
 *
 * Fits with the same score on every split are usually one model, as when a limit is never reached.
 * Such a "tie" would crowd out every other fit. So on the next sample only its simplest and its
 * least simple fit run, and those between only if the two differ. At the top, the simplest runs,
 * and the least simple too if the tie is all that is left. */
#include "search/strategy/fit_groups.h"
#include "search/strategy/strategy.h"

#include "base/compare.h"
#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    MIN_ROWS = 300, /* a ranking from fewer says too little to drop anything */
    MIN_ROWS_OF_A_CLASS = 4,
    /* Two in five go up. That is more than the rows' ratio calls for, since the best fit on a
     * sample is often only near the best on all the rows, and so several should reach the top. */
    N_PROMOTED = 2,
    N_RANKED = 5
};

typedef struct contender {
    gt_fit_group group;
    bool is_due;          /* it runs in the next batch */
    size_t last_rung;     /* on which it ran */
    const gt_trial *best; /* the twin whose scores rank it; NULL if it failed */
    double loss;
    size_t n_splits;
    size_t n_tied; /* for the first of a tie, its size; a fit that ties with none has 1 */
} contender;

typedef struct halving {
    gt_study *study;
    gt_fit_groups groups;
    contender *contenders; /* those still running, with each tie together and its simplest first */
    size_t count;
    size_t rung;
    gt_trial **pending;
} halving;

size_t gt_halving_first_rung(const gt_ladder *ladder, double n_fits) {
    size_t n_classes = ladder->frame ? ladder->frame->design->n_classes : 0;
    size_t min_rows = MAX(MIN_ROWS, MIN_ROWS_OF_A_CLASS * n_classes);
    size_t rung = 0;
    while (n_fits > 1 && rung + 1 < ladder->n_rungs && ladder->rungs[rung + 1].n_rows >= min_rows) {
        n_fits /= GT_RUNG_RATIO;
        rung++;
    }
    return rung;
}

double gt_halving_cost(size_t first_rung) {
    double cost = 0;
    for (size_t rung = 0; rung <= first_rung; rung++)
        cost += pow((double)N_PROMOTED / N_RANKED, (double)(first_rung - rung)) /
                pow(GT_RUNG_RATIO, (double)rung);
    return cost;
}

/* ---- Ties ---- */

static int compare_scores(const contender *a, const contender *b) {
    int order = GT_COMPARE(a->loss, b->loss);
    for (size_t split = 0; order == 0 && a->best && b->best && split < a->n_splits; split++)
        order = GT_COMPARE(a->best->folds[split], b->best->folds[split]);
    return order;
}

static bool are_tied(const contender *a, const contender *b) {
    return a->best && b->best && compare_scores(a, b) == 0;
}

static int compare_contenders(const void *first, const void *second) {
    const contender *a = first;
    const contender *b = second;
    int order = compare_scores(a, b);
    return order ? order : gt_trial_compare_ties(a->group.trials[0], b->group.trials[0]);
}

static void sort_into_ties(halving *self) {
    qsort(self->contenders, self->count, sizeof *self->contenders, compare_contenders);
    for (contender *tie = self->contenders, *end = tie + self->count; tie < end;
         tie += tie->n_tied) {
        tie->n_tied = 1;
        while (tie + tie->n_tied < end && are_tied(tie, tie + tie->n_tied))
            tie->n_tied++;
    }
}

/* Where a tie's ends agree, the fits between them take their scores. Otherwise those become due,
 * unless they have run. Returns whether any did become due. */
static bool settle_ties(const halving *self) {
    bool is_any_due = false;
    for (contender *tie = self->contenders; tie < self->contenders + self->count;
         tie += tie->n_tied) {
        const contender *last = tie + tie->n_tied - 1;
        for (contender *item = tie + 1; item < last && item->last_rung != self->rung; item++) {
            item->best = tie->best;
            item->loss = tie->loss;
            item->is_due = !are_tied(tie, last);
            is_any_due |= item->is_due;
        }
    }
    return is_any_due;
}

/* ---- Going up ---- */

/* Marks the fits that will run next if their ties go up. */
static void mark_due(const halving *self) {
    for (contender *tie = self->contenders; tie < self->contenders + self->count;
         tie += tie->n_tied) {
        tie[tie->n_tied - 1].is_due = self->rung > 1 || tie->n_tied == self->count;
        tie->is_due = true;
    }
}

/* The worst loss that goes up, and how many of the round's fits with just that loss may. */
typedef struct cutoff {
    double loss;
    size_t n_places;
} cutoff;

/* A fit that has run here, but will not run next, ranks last. So it leaves its place to another. */
static cutoff find_cutoff(const halving *self) {
    GArray **earlier = &self->study->rung_losses[self->rung];
    if (!*earlier)
        *earlier = g_array_new(FALSE, FALSE, sizeof(double));
    GArray *all = *earlier;
    const contender *end = self->contenders + self->count;
    for (const contender *item = self->contenders; item < end; item++) {
        double loss = item->is_due ? item->loss : DBL_MAX;
        if (item->best && (item->is_due || item->last_rung == self->rung))
            g_array_append_val(all, loss);
    }
    if (all->len == 0)
        return (cutoff){.loss = -INFINITY};
    g_array_sort(all, gt_compare_doubles);
    size_t quota = ((size_t)all->len * N_PROMOTED + N_RANKED - 1) / N_RANKED;
    cutoff limit = {.loss = g_array_index(all, double, quota - 1)};
    for (const contender *item = self->contenders; item < end; item++)
        limit.n_places += item->is_due && item->loss == limit.loss;
    for (size_t i = quota; i < all->len && limit.n_places > 0; i++)
        limit.n_places -= g_array_index(all, double, i) == limit.loss;
    return limit;
}

/* A fit may fail on a sample for want of rows, so it goes up unless it was too slow even there. */
static bool goes_up(const halving *self, const contender *tie, cutoff *limit) {
    const gt_trial *first = tie->group.trials[0];
    if (!tie->best)
        return gt_ladder_twin(self->study->ladder, self->rung, first)->status != GT_TIMEOUT;
    if (tie->loss != limit->loss || limit->n_places == 0)
        return tie->loss < limit->loss;
    limit->n_places--;
    return true;
}

static void drop(const halving *self, const contender *item) {
    for (size_t i = 0; i < item->group.n_trials; i++) {
        gt_trial *trial = item->group.trials[i];
        if (trial->status != GT_SKIPPED)
            continue;
        trial->status = GT_DROPPED;
        gt_ladder_note_sample(self->study->ladder, item->last_rung, trial);
    }
}

static void promote(halving *self) {
    sort_into_ties(self);
    mark_due(self);
    cutoff limit = find_cutoff(self);
    size_t n_left = 0;
    for (size_t first = 0, end = 0; first < self->count; first = end) {
        end = first + self->contenders[first].n_tied;
        bool is_promoted = goes_up(self, &self->contenders[first], &limit);
        for (size_t i = first; i < end; i++) {
            if (is_promoted && (self->contenders[i].is_due || self->rung > 1))
                self->contenders[n_left++] = self->contenders[i];
            else
                drop(self, &self->contenders[i]);
        }
    }
    self->count = n_left;
    self->rung--;
}

/* ---- The pruner ---- */

static void destroy(void *state) {
    halving *self = state;
    gt_fit_groups_clear(&self->groups);
    g_free(self->contenders);
    g_free(self->pending);
    g_free(self);
}

static bool set_up(halving *self, gt_trial *const *trials, size_t n_trials, GError **error) {
    if (!gt_fit_groups_init(&self->groups, trials, n_trials, error))
        return false;
    self->count = self->groups.count;
    self->contenders = GT_NEW(contender, self->count, error);
    if (!self->contenders)
        return false;
    for (size_t i = 0; i < self->count; i++)
        self->contenders[i] =
            (contender){.group = self->groups.items[i], .is_due = true, .n_tied = 1};
    self->pending = GT_NEW(gt_trial *, n_trials, error);
    return self->pending != NULL;
}

static void *start(gt_study *study, gt_trial *const *trials, size_t n_trials, GError **error) {
    halving *self = g_new(halving, 1);
    *self = (halving){.study = study};
    if (!set_up(self, trials, n_trials, error)) {
        destroy(self);
        return NULL;
    }
    double n_rounds = (double)(study->trials->len + study->trials_to_come) / (double)n_trials;
    self->rung = gt_halving_first_rung(study->ladder, n_rounds * (double)self->count);
    return self;
}

static gt_batch ask(void *state) {
    halving *self = state;
    size_t count = 0;
    for (size_t e = 0; self->rung > 0 && e < self->count; e++)
        for (size_t i = 0; self->contenders[e].is_due && i < self->contenders[e].group.n_trials;
             i++)
            self->pending[count++] = self->contenders[e].group.trials[i];
    size_t n_splits = self->study->ladder->rungs[self->rung].n_splits;
    /* Each rung takes about as long as this one. */
    return (gt_batch){.trials = self->pending,
                      .n_trials = count,
                      .n_splits = n_splits,
                      .rung = self->rung,
                      .cells_to_come = count * n_splits * self->rung};
}

static bool tell(void *state) {
    halving *self = state;
    if (self->rung == 0)
        return false;
    const gt_ladder *ladder = self->study->ladder;
    for (contender *item = self->contenders; item < self->contenders + self->count; item++) {
        if (!item->is_due)
            continue;
        item->is_due = false;
        item->last_rung = self->rung;
        item->best = gt_fit_group_best(item->group, ladder, self->rung);
        item->loss = gt_fit_group_loss(item->group, ladder, self->rung);
        item->n_splits = ladder->rungs[self->rung].n_splits;
    }
    if (settle_ties(self))
        return true;
    promote(self);
    return self->rung > 0 && self->count > 0;
}

const gt_pruner_impl gt_halving_pruner = {
    .start = start, .ask = ask, .tell = tell, .destroy = destroy};
