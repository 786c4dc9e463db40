#include "search/auto/history.h"

#include "analysis/ensemble/ensemble.h"
#include "base/borrowed.h"
#include "search/auto/effort.h"

#include <math.h>

#define SECONDS_A_TASK 0.001
#define SECONDS_A_PREPARED_BYTE 6e-10
#define PROMOTED_WEIGHT 0.15
#define NEED_EXPONENT 0.2 /* more rows bear more rounds */

static gt_learner_record *learner_at(const gt_history *self, size_t index) {
    return &g_array_index(self->learners, gt_learner_record, index);
}

gt_learner_record *gt_history_learner(const gt_history *self, const gt_proposal *proposal) {
    gt_learner_record *record = learner_at(self, 0);
    while (record->learner != proposal->learner)
        record++;
    return record;
}

const gt_attempt_outcome *gt_history_best(const gt_history *self, const gt_learner *learner) {
    const gt_attempt_outcome *best = NULL;
    for (size_t i = 0; i < self->outcomes->len; i++) {
        const gt_attempt_outcome *item = gt_history_outcome(self, i);
        if ((!learner || item->config.proposal->learner == learner) &&
            (!best || item->loss < best->loss))
            best = item;
    }
    return best;
}

double gt_history_loss_scale(const gt_history *self, const gt_attempt_outcome *leader) {
    double perfect = self->rung.score_table->metrics->items[0]->higher_is_better ? -1 : 0;
    double scale = fmin(self->baseline - leader->loss, fabs(leader->loss - perfect));
    return fmax(fmax(scale, 4 * leader->best->se[0]), DBL_MIN);
}

static double row_share(const gt_history *self) {
    return (double)self->rung.n_rows / (double)self->portfolio->n_rows;
}

gt_sizing gt_history_sizing(const gt_history *self, const gt_proposal *proposal) {
    const gt_learner_record *record = gt_history_learner(self, proposal);
    double bytes = (double)proposal->learner->shape.bytes * row_share(self);
    return (gt_sizing){.overhead = SECONDS_A_TASK + SECONDS_A_PREPARED_BYTE * bytes,
                       .pace = record->pace * row_share(self),
                       .need = record->need,
                       .is_guess = !record->is_known};
}

double gt_history_pass_seconds(const gt_history *self, const gt_config *config) {
    return gt_pass_seconds(config, gt_history_sizing(self, config->proposal));
}

/* ---- Learning from an attempt ---- */

/* Learners that have not run yet are expected to go as the others have. */
static void share_pace(const gt_history *self) {
    double sum = 0;
    double count = 1;
    for (size_t i = 0; i < self->learners->len; i++) {
        sum += learner_at(self, i)->is_known ? log(learner_at(self, i)->pace) : 0;
        count += learner_at(self, i)->is_known;
    }
    for (size_t i = 0; i < self->learners->len; i++)
        if (!learner_at(self, i)->is_known)
            learner_at(self, i)->pace = fmax(exp(sum / count), 1);
}

static void learn_pace(const gt_history *self, gt_learner_record *record,
                       const gt_attempt *attempt) {
    if (!self->is_timed)
        return;
    double declared = gt_config_seconds(&attempt->config) * row_share(self) * attempt->n_passes;
    double pace = attempt->seconds / declared;
    if (attempt->was_cut)
        record->pace = fmax(3 * record->pace, pace);
    else if (attempt->best && pace > 0)
        record->pace = record->is_known ? fmax(sqrt(record->pace * pace), 0.8 * pace) : pace;
}

/* The rounds times rate that would have been best. If the last round was, it is a guess. */
static double best_product(const gt_attempt *attempt) {
    const gt_config *config = &attempt->config;
    if (config->proposal->rounds == GT_NONE || !attempt->best)
        return 1;
    double rounds = attempt->best->values[config->proposal->rounds].number;
    return rounds * config->rate * (rounds < config->rounds ? 1 : attempt->is_short ? 2 : 1.1);
}

/* A candidate that does not suit the table says little about those that do. */
static void learn_need(const gt_history *self, gt_learner_record *record,
                       const gt_attempt *attempt) {
    const gt_config *config = &attempt->config;
    if (config->proposal->rounds == GT_NONE || !attempt->best || attempt->was_cut)
        return;
    const gt_attempt_outcome *kin = gt_history_best(self, record->learner);
    if (kin && gt_attempt_gap(attempt, kin->best) >
                   GT_KIN_GAP / 3 * gt_history_loss_scale(self, gt_history_best(self, NULL)))
        return;
    double need = best_product(attempt) / (gt_declared_product(config->proposal) * config->length);
    if (attempt->best->values[config->proposal->rounds].number == config->rounds)
        record->need = fmax(record->need, need);
    else
        record->need = record->is_known ? sqrt(record->need * need) : need;
}

static void add_outcome(gt_history *self, const gt_attempt *attempt, const gt_trial *best) {
    const gt_proposal *proposal = attempt->config.proposal;
    gt_config final = attempt->config;
    if (proposal->rounds != GT_NONE)
        final.rounds = best->values[proposal->rounds].number;
    double seconds = gt_history_pass_seconds(self, &final);
    if (self->is_timed)
        seconds = gt_history_sizing(self, proposal).overhead +
                  attempt->seconds / attempt->n_passes * final.rounds / attempt->config.rounds;
    gt_attempt_outcome item = {.config = attempt->config,
                               .best = best,
                               .loss = gt_score_table_loss(self->rung.score_table, best->scores[0]),
                               .pass_seconds = seconds,
                               .product = best_product(attempt)};
    g_array_append_val(self->outcomes, item);
    gt_learner_record *record = gt_history_learner(self, proposal);
    record->longest_pass =
        fmax(record->longest_pass, gt_history_pass_seconds(self, &attempt->config));
}

/* Only the members so far and the latest outcome compete, which keeps this quick. */
static bool blend_again(const gt_history *self, GError **error) {
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (size_t i = 0; i < self->outcomes->len; i++) {
        gt_attempt_outcome *item = gt_history_outcome(self, i);
        if (item->weight == 0 && i + 1 < self->outcomes->len)
            continue;
        g_ptr_array_add(members, item);
        g_ptr_array_add(trials, gt_borrowed(item->best));
    }
    g_autofree double *weights = g_new0(double, trials->len);
    if (!gt_blend_weights(self->rung.store, (const gt_trial *const *)trials->pdata, trials->len,
                          weights, error))
        return false;
    for (size_t i = 0; i < self->learners->len; i++)
        learner_at(self, i)->weight = 0;
    for (size_t i = 0; i < members->len; i++) {
        gt_attempt_outcome *item = members->pdata[i];
        item->weight = weights[i];
        gt_history_learner(self, item->config.proposal)->weight += weights[i];
    }
    return true;
}

static void measure_gaps(const gt_history *self, gt_learner_record *record,
                         const gt_attempt *attempt) {
    const gt_attempt_outcome *leader = gt_history_best(self, NULL);
    if (!leader)
        return;
    double scale = gt_history_loss_scale(self, leader);
    double gap = attempt->best ? gt_attempt_gap(attempt, leader->best) / scale : 1;
    record->gap = fmin(fmax(gap, 0), 10);
    for (size_t i = 0; i < self->learners->len; i++) {
        const gt_attempt_outcome *best = gt_history_best(self, learner_at(self, i)->learner);
        if (best)
            learner_at(self, i)->gap = fmin((best->loss - leader->loss) / scale, 10);
    }
}

bool gt_history_add(gt_history *self, const gt_attempt *attempt, const gt_trial *best,
                    GError **error) {
    gt_learner_record *record = gt_history_learner(self, attempt->config.proposal);
    learn_pace(self, record, attempt);
    learn_need(self, record, attempt);
    record->is_known = true;
    share_pace(self);
    if (best) {
        add_outcome(self, attempt, best);
        if (!blend_again(self, error))
            return false;
    }
    measure_gaps(self, record, attempt);
    return true;
}

/* ---- Rungs ---- */

static int compare_outcomes(const void *first, const void *second) {
    const gt_attempt_outcome *a = first;
    const gt_attempt_outcome *b = second;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->loss > b->loss) - (a->loss < b->loss);
}

/* The members that count, and at least one configuration for each core. */
static void promote(gt_history *self, GArray *promoted) {
    g_array_sort(self->outcomes, compare_outcomes);
    for (size_t i = 0; i < self->outcomes->len; i++)
        if ((double)i <= self->n_cores || gt_history_outcome(self, i)->weight >= PROMOTED_WEIGHT)
            g_array_append_val(promoted, gt_history_outcome(self, i)->config);
    g_array_set_size(self->outcomes, 0);
}

void gt_history_begin_rung(gt_history *self, gt_rung rung, double refit_ratio, GArray *promoted) {
    size_t n_before = self->rung.n_rows ? self->rung.n_rows : self->portfolio->n_rows;
    double growth = pow((double)rung.n_rows / (double)n_before, NEED_EXPONENT);
    for (size_t i = 0; i < self->learners->len; i++) {
        learner_at(self, i)->need *= growth;
        learner_at(self, i)->longest_pass = 0;
    }
    promote(self, promoted);
    self->rung = rung;
    self->refit_ratio = refit_ratio;
    const gt_score_table *table = rung.score_table;
    double score = NAN;
    gt_out_of_fold_baseline(gt_prediction_store_rows(rung.store), table->metrics->items[0],
                            table->pooled[0], &score, NULL);
    self->baseline = gt_score_table_loss(table, score);
}

gt_history gt_history_start(const gt_portfolio *portfolio, const gt_options *options) {
    gt_history self = {.portfolio = portfolio,
                       .is_timed = options->time_budget > 0,
                       .n_cores = gt_auto_cores(options),
                       .learners = g_array_new(FALSE, FALSE, sizeof(gt_learner_record)),
                       .outcomes = g_array_new(FALSE, FALSE, sizeof(gt_attempt_outcome))};
    gt_learner_record record = {.pace = 1, .need = GT_USUAL_NEED};
    for (size_t i = 0; i < portfolio->proposals->len; i++) {
        const gt_proposal *proposal = portfolio->proposals->pdata[i];
        if (proposal->learner == record.learner)
            continue;
        record.learner = proposal->learner;
        g_array_append_val(self.learners, record);
    }
    return self;
}

void gt_history_clear(gt_history *self) {
    g_array_unref(self->learners);
    g_array_unref(self->outcomes);
}
