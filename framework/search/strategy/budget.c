/* Fits a round into the time that is left. It climbs the ladder from the lowest rung, and on each
 * runs as many fits as that rung's share of the time allows: first those that did best on the rung
 * below, and at the bottom some from all over the space.
 *
 * As soon as the times show that the whole study fits, it hands the round on untouched. Unlike
 * other pruners it decides by the clock, so it drops nothing: what it leaves out stays skipped. */
#include "search/strategy/fit_groups.h"
#include "search/strategy/strategy.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/system/clock.h"

#include <math.h>
#include <stdlib.h>

/* These are shares of the time that is left. */
#define WHOLE_STUDY_SHARE 0.8 /* within which the study counts as fitting */
#define LEADER_SHARE 0.35     /* that one fit's climb may take, so that it has rivals at the top */
#define BATCH_SHARE 0.6       /* of a rung's, for one batch */

/* Past this many times the rows that were timed, a fit's time is taken to grow as their square. */
#define TRUSTED_RATIO 10.0
#define BATCH_GROWTH 4 /* from one batch to the next, while the fits' times are guesses */

typedef struct contender {
    gt_fit_group group;
    size_t place;   /* in the spread order */
    size_t reached; /* the highest rung on which it has run; the number of rungs if none */
    double loss;    /* there */
    double seconds; /* likewise, on one split; NaN if unknown */
} contender;

typedef struct budget_pruner {
    gt_study *study;
    const gt_ladder *ladder;
    gt_fit_groups groups;
    contender *contenders;
    size_t n_trials;
    bool has_earlier; /* some contenders are trials that earlier rounds left unfinished */
    bool is_last;     /* it may use all the time that is left */
    double started;
    bool hands_on;

    gt_trial *pilots[2]; /* those that have yet to run, the next one last */
    size_t n_pilots;

    size_t rung;
    double rung_started;
    size_t n_batches; /* on this rung */
    size_t first;     /* the batch's contenders */
    size_t next;
    gt_trial **pending;
    gt_batch batch;
    double batch_started;

    gt_growth growth;
    double typical; /* the mean time of the fits that were timed, as on the lowest rung */
    size_t n_timed;
    double pace; /* seconds on the clock for each second that cells take */
} budget_pruner;

/* ---- Estimates ---- */

static bool has_run(const budget_pruner *self, gt_fit_group group, size_t rung) {
    for (size_t i = 0; i < group.n_trials; i++) {
        const gt_trial *twin = gt_ladder_twin(self->ladder, rung, group.trials[i]);
        if (!twin || twin->status == GT_SKIPPED)
            return false;
    }
    return true;
}

static double measure(const budget_pruner *self, gt_fit_group group, size_t rung) {
    double total = 0;
    for (size_t i = 0; i < group.n_trials; i++)
        total += fmax(gt_ladder_cell_seconds(self->ladder, rung, group.trials[i]), 0);
    return total > 0 ? total : (double)NAN;
}

static void update_contender(const budget_pruner *self, contender *item, size_t rung) {
    if (rung >= item->reached || !has_run(self, item->group, rung))
        return;
    item->reached = rung;
    item->loss = gt_fit_group_loss(item->group, self->ladder, rung);
    item->seconds = measure(self, item->group, rung);
}

static void update_estimates(budget_pruner *self) {
    self->growth = gt_ladder_growth(self->ladder, self->study->space);
    gt_running_mean typical = {0};
    for (const contender *item = self->contenders; item < self->contenders + self->groups.count;
         item++)
        if (!isnan(item->seconds))
            gt_running_mean_add(&typical, item->seconds / self->growth.times[item->reached]);
    self->n_timed = (size_t)typical.count;
    self->typical = self->n_timed ? gt_running_mean_value(typical) : 0;
}

/* Seconds on the clock to run a fit on all of a rung's splits. */
static double estimate(const budget_pruner *self, const contender *item, size_t rung) {
    if (item->reached <= rung)
        return 0;
    const double *times = self->growth.times;
    double lowest = isnan(item->seconds) ? self->typical : item->seconds / times[item->reached];
    return lowest * times[rung] * (double)self->ladder->rungs[rung].n_splits * self->pace;
}

static double estimate_study(const budget_pruner *self) {
    const gt_ladder *ladder = self->ladder;
    double n_rounds = 1 + (double)self->study->trials_to_come / (double)self->n_trials;
    size_t rung = 0;
    if (self->study->options->halving)
        rung = gt_halving_first_rung(ladder, n_rounds * (double)self->groups.count);
    double seconds = 0;
    for (size_t i = 0; i < self->groups.count; i++)
        seconds += estimate(self, &self->contenders[i], 0);
    double ratio =
        (double)ladder->rungs[0].n_rows / fmax((double)ladder->rungs[self->rung].n_rows, 1);
    double caution = pow(fmax(ratio / TRUSTED_RATIO, 1), fmax(2 - self->growth.exponent, 0));
    return seconds * n_rounds * caution * gt_halving_cost(rung);
}

/* ---- Dividing the time ---- */

/* Rounds that have others after them share the first half of the study's time. */
static double midpoint(const gt_study *study) {
    return (study->started + study->deadline) / 2;
}

static double hard_end(const budget_pruner *self) {
    return self->is_last ? self->study->deadline : midpoint(self->study);
}

static double round_end(const budget_pruner *self) {
    double share = (double)self->n_trials / (double)(self->n_trials + self->study->trials_to_come);
    return self->started + (hard_end(self) - self->started) * (self->is_last ? 1 : share);
}

/* The rungs that the leader can still reach get equal shares of what its climb leaves over. */
static double rung_end(const budget_pruner *self) {
    double end = round_end(self);
    double allowed = LEADER_SHARE * (end - gt_now());
    double needed = 0;
    size_t reach = self->rung;
    while (reach > 0 && needed + estimate(self, self->contenders, reach - 1) <= allowed)
        needed += estimate(self, self->contenders, --reach);
    double n_rungs = (double)(self->rung - reach + 1);
    return self->rung_started + (end - self->rung_started - needed) / n_rungs;
}

/* ---- Batches ---- */

static int compare_contenders(const void *first, const void *second) {
    const contender *a = first;
    const contender *b = second;
    if (a->reached != b->reached)
        return a->reached < b->reached ? -1 : 1;
    if (a->loss != b->loss)
        return a->loss < b->loss ? -1 : 1;
    return GT_COMPARE(a->place, b->place);
}

static void enter_rung(budget_pruner *self, size_t rung) {
    qsort(self->contenders, self->groups.count, sizeof *self->contenders, compare_contenders);
    self->rung = rung;
    self->rung_started = gt_now();
    self->n_batches = self->first = self->next = 0;
}

static void set_batch(budget_pruner *self, size_t n_trials, double deadline) {
    self->batch = (gt_batch){.trials = self->pending,
                             .n_trials = n_trials,
                             .n_splits = self->ladder->rungs[self->rung].n_splits,
                             .rung = self->rung,
                             .deadline = fmin(deadline, hard_end(self))};
}

static void take_fits(budget_pruner *self, double seconds, size_t max_fits, double deadline) {
    size_t n_splits = self->ladder->rungs[self->rung].n_splits;
    size_t min_fits = MAX(self->study->options->workers / n_splits, 1);
    size_t n_trials = 0;
    for (self->first = self->next; self->next < self->groups.count; self->next++) {
        const contender *item = &self->contenders[self->next];
        size_t n_fits = self->next - self->first;
        seconds -= estimate(self, item, self->rung);
        if (n_fits >= min_fits && (seconds < 0 || n_fits >= max_fits))
            break;
        for (size_t i = 0; i < item->group.n_trials; i++)
            self->pending[n_trials++] = item->group.trials[i];
    }
    self->n_batches++;
    set_batch(self, n_trials, deadline);
}

/* Returns whether this rung has another batch. The leader goes alone, which times the rung. */
static bool continue_rung(budget_pruner *self) {
    while (self->next < self->groups.count && self->contenders[self->next].reached <= self->rung)
        self->next++;
    if (self->next == self->groups.count)
        return false;
    bool is_lowest = self->rung + 1 == self->ladder->n_rungs;
    if (self->n_batches == 0) {
        take_fits(self, 0, 1, INFINITY);
        return true;
    }
    /* A strategy learns nothing from a trial with no score at all. */
    if (is_lowest && !self->is_last) {
        take_fits(self, INFINITY, SIZE_MAX, INFINITY);
        return true;
    }
    double end = rung_end(self);
    double left = end - gt_now();
    bool is_final_try = self->is_last && self->rung == 0;
    if (estimate(self, &self->contenders[self->next], self->rung) >
        (is_final_try ? 2 * left : left))
        return false;
    take_fits(self, BATCH_SHARE * left, BATCH_GROWTH * MAX(self->n_timed, 1), end + left / 2);
    return true;
}

/* With nothing left to do below, the last round tries a rung whatever the estimate. */
static bool can_climb(const budget_pruner *self) {
    if (self->rung == 0)
        return false;
    double needed = estimate(self, self->contenders, self->rung - 1);
    return gt_now() + needed <= round_end(self) ||
           (self->is_last && self->next == self->groups.count);
}

static int compare_simplicity(const void *a, const void *b) {
    return gt_trial_compare_ties(*(const gt_trial *const *)a, *(const gt_trial *const *)b);
}

/* A fit's simplest candidate, such as its fewest trees, may cost far less than all of them. So that
 * one goes first and alone, to make sure of a score, and a middling one next. */
static void choose_pilots(budget_pruner *self) {
    gt_fit_group *central = &self->contenders[0].group;
    qsort(central->trials, central->n_trials, sizeof *central->trials, compare_simplicity);
    if (central->n_trials > 2)
        self->pilots[self->n_pilots++] = central->trials[central->n_trials / 2];
    if (central->n_trials > 1)
        self->pilots[self->n_pilots++] = central->trials[0];
}

static bool plan_batch(budget_pruner *self) {
    if (self->n_pilots > 0) {
        self->pending[0] = self->pilots[--self->n_pilots];
        set_batch(self, 1, INFINITY);
        return true;
    }
    while (!continue_rung(self)) {
        if (!can_climb(self))
            return false;
        enter_rung(self, self->rung - 1);
    }
    return true;
}

/* ---- The pruner ---- */

static void destroy(void *state) {
    budget_pruner *self = state;
    gt_fit_groups_clear(&self->groups);
    g_free(self->contenders);
    g_free(self->pending);
    g_free(self);
}

static bool list_contenders(budget_pruner *self, gt_trial *const *trials, size_t n_trials,
                            GError **error) {
    const GPtrArray *all = self->study->trials;
    self->pending = GT_NEW(gt_trial *, all->len, error);
    if (!self->pending)
        return false;
    if (self->is_last) {
        trials = (gt_trial **)all->pdata;
        n_trials = all->len;
    }
    for (size_t i = 0; i < n_trials; i++)
        if (trials[i]->status == GT_SKIPPED)
            self->pending[self->n_trials++] = trials[i];
    if (!gt_fit_groups_init(&self->groups, self->pending, self->n_trials, error))
        return false;
    gt_fit_groups_spread(&self->groups, self->study->options->seed);
    self->contenders = GT_NEW(contender, self->groups.count, error);
    if (!self->contenders)
        return false;
    for (size_t i = 0; i < self->groups.count; i++) {
        self->contenders[i] = (contender){.group = self->groups.items[i],
                                          .place = i,
                                          .reached = self->ladder->n_rungs,
                                          .seconds = NAN};
        for (size_t rung = 0; rung < self->ladder->n_rungs; rung++)
            update_contender(self, &self->contenders[i], rung);
    }
    return true;
}

static void *start(gt_study *study, gt_trial *const *trials, size_t n_trials, GError **error) {
    double now = gt_now();
    budget_pruner *self = g_new(budget_pruner, 1);
    *self = (budget_pruner){.study = study,
                            .ladder = study->ladder,
                            .is_last = study->trials_to_come == 0 || now >= midpoint(study),
                            .started = now,
                            .pace = 1};
    if (!list_contenders(self, trials, n_trials, error)) {
        destroy(self);
        return NULL;
    }
    self->has_earlier = self->n_trials > n_trials;
    update_estimates(self);
    enter_rung(self, self->ladder->n_rungs - 1);
    if (study->trials->len == n_trials)
        choose_pilots(self);
    plan_batch(self);
    return self;
}

static gt_batch ask(void *state) {
    budget_pruner *self = state;
    self->batch_started = gt_now();
    return self->batch;
}

static void time_batch(budget_pruner *self) {
    double seconds = 0;
    bool is_whole = true;
    for (contender *item = self->contenders + self->first; item < self->contenders + self->next;
         item++) {
        if (item->reached <= self->rung)
            continue;
        update_contender(self, item, self->rung);
        is_whole &= item->reached == self->rung;
        seconds += fmax(item->seconds, 0) * (double)self->batch.n_splits;
    }
    /* Cells that came from the journal took no time on the clock. */
    double fastest = 1 / (double)MAX(self->study->options->workers, 1);
    if (is_whole && seconds > 0)
        self->pace = fmax((gt_now() - self->batch_started) / seconds, fastest);
    update_estimates(self);
}

static bool tell(void *state) {
    budget_pruner *self = state;
    time_batch(self);
    double left = self->study->deadline - gt_now();
    self->hands_on =
        !self->has_earlier && self->n_timed > 0 && estimate_study(self) <= WHOLE_STUDY_SHARE * left;
    if (self->hands_on || gt_now() >= hard_end(self))
        return false;
    return plan_batch(self);
}

static bool ends_round(const void *state) {
    const budget_pruner *self = state;
    return !self->hands_on;
}

const gt_pruner_impl gt_budget_pruner = {
    .start = start, .ask = ask, .tell = tell, .ends_round = ends_round, .destroy = destroy};
