#include "search/auto/policy.h"

#include "base/borrowed.h"
#include "search/auto/draws.h"

#include <math.h>

/* A learner's claim on the work is its promise times its weight in the blend, plus this much if it
 * is as good as the leader. */
#define UNUSED_CLAIM 0.2
#define UNKNOWN_CLAIM 1.5 /* times the square of its promise, before it has run */
#define HALVING_GAP 0.2   /* that halves UNUSED_CLAIM; in units of the loss scale */

#define RACED_SHARE 0.015   /* a cheaper attempt is finished however far behind it is */
#define CHARGED_SHARE 0.005 /* at least: hundreds of quick draws would only fit the noise */
#define MISS_CHARGE 0.25    /* of its work, for each attempt in a row that the blend passed over */
#define WORTHWHILE_PASS 0.6 /* of its learner's longest: a hurried one adds nothing with less */

#define LOCAL_DRAWS 0.75 /* the share that start from a good candidate */
#define MAX_DRAW_FACTOR 8.0

enum {
    MAX_FAILED_DRAWS = 3
};

/* What a learner has been given. */
typedef struct learner_account {
    const gt_learner_record *record;
    size_t n_running;
    size_t n_draws;
    size_t n_failed_draws;

    /* On this rung. */
    double spent;
    double surcharge; /* counts as spent when turns are given */
    size_t n_misses;
} learner_account;

struct gt_policy {
    gt_history history;
    learner_account *accounts; /* for each of the history's learners */
    gt_draws draws;
    GHashTable *tried; /* the proposals that are used up */
    GArray *promoted;  /* of gt_config: from the rung before, the next first */
};

static const gt_proposal *proposal_at(const gt_policy *self, size_t index) {
    return self->history.portfolio->proposals->pdata[index];
}

static learner_account *account_of(const gt_policy *self, const gt_proposal *proposal) {
    learner_account *account = self->accounts;
    while (account->record->learner != proposal->learner)
        account++;
    return account;
}

const gt_history *gt_policy_history(const gt_policy *self) {
    return &self->history;
}

double gt_policy_spent(const gt_policy *self) {
    double spent = 0;
    for (size_t i = 0; i < self->history.learners->len; i++)
        spent += self->accounts[i].spent;
    return spent;
}

/* ---- Configurations ---- */

static bool size_config(const gt_policy *self, gt_config *config, double seconds) {
    gt_size_verdict verdict =
        gt_size_config(config, gt_history_sizing(&self->history, config->proposal), seconds);
    double least_pass =
        WORTHWHILE_PASS * gt_history_learner(&self->history, config->proposal)->longest_pass;
    return verdict == GT_CONFIG_SOUND ||
           (verdict == GT_CONFIG_HURRIED &&
            gt_history_pass_seconds(&self->history, config) >= least_pass);
}

static bool size_fairly(const gt_policy *self, gt_config *config, gt_work_left left) {
    return size_config(self, config,
                       fmin(gt_longest_pass(&self->history, config->proposal, left),
                            gt_fair_pass(&self->history, config->proposal, left.total)));
}

/* A member of the blend, by its weight, or else the best that the space has. NULL if none. */
static const gt_attempt_outcome *pick_parent(gt_policy *self, const gt_proposal *space) {
    const gt_attempt_outcome *best = NULL;
    double place =
        gt_random_unit(&self->draws.random) * gt_history_learner(&self->history, space)->weight;
    for (size_t i = 0; i < self->history.outcomes->len; i++) {
        const gt_attempt_outcome *item = gt_history_outcome(&self->history, i);
        if (item->config.proposal->learner != space->learner ||
            !gt_can_draw_near(space, item->best->values))
            continue;
        place -= item->weight;
        if (place < 0)
            return item;
        if (!best || item->loss < best->loss)
            best = item;
    }
    return best;
}

static double limit_factor(double factor) {
    return CLAMP(factor, 1 / MAX_DRAW_FACTOR, MAX_DRAW_FACTOR);
}

/* A draw is expected to be as slow and as long as the candidate that it is near. */
static gt_config take_after(const gt_policy *self, gt_config config,
                            const gt_attempt_outcome *parent) {
    const gt_proposal *space = config.proposal;
    if (space->rounds == GT_NONE || space->rounds != parent->config.proposal->rounds)
        return config;
    gt_sizing sizing = gt_history_sizing(&self->history, space);
    config.rounds = parent->best->values[space->rounds].number;
    config.copies = parent->config.copies;
    config.cost = limit_factor((parent->pass_seconds - sizing.overhead) /
                               (gt_config_seconds(&config) * sizing.pace));
    config.length = limit_factor(parent->product / (gt_declared_product(space) * sizing.need));
    return config;
}

static bool draw(gt_policy *self, gt_config *config, gt_work_left left) {
    const gt_attempt_outcome *parent = pick_parent(self, config->proposal);
    if (gt_random_unit(&self->draws.random) >= LOCAL_DRAWS)
        parent = NULL;
    if (!gt_draws_next(&self->draws, config, parent ? parent->best->values : NULL)) {
        g_hash_table_add(self->tried, gt_borrowed(config->proposal));
        return false;
    }
    gt_config child = parent ? take_after(self, *config, parent) : *config;
    if (size_fairly(self, &child, left))
        *config = child;
    return true;
}

/* ---- Choosing ---- */

/* Its first proposal that there is time for or, if none is left, its spaces in turn. */
static bool next_config_of(const gt_policy *self, const learner_account *account, gt_work_left left,
                           gt_config *config) {
    g_autoptr(GArray) spaces = g_array_new(FALSE, FALSE, sizeof *config);
    for (size_t i = 0; i < self->history.portfolio->proposals->len; i++) {
        const gt_proposal *proposal = proposal_at(self, i);
        if (proposal->learner != account->record->learner ||
            g_hash_table_contains(self->tried, proposal))
            continue;
        *config = gt_proposal_config(proposal);
        if (!size_fairly(self, config, left))
            continue;
        if (!proposal->is_space)
            return true;
        g_array_append_val(spaces, *config);
    }
    if (spaces->len == 0)
        return false;
    *config = g_array_index(spaces, gt_config, account->n_draws % spaces->len);
    return true;
}

static double claim_of(const gt_learner_record *record, const gt_proposal *proposal) {
    if (!record->is_known)
        return UNKNOWN_CLAIM * proposal->promise * proposal->promise;
    double gaps = record->gap / HALVING_GAP;
    return proposal->promise * (record->weight + UNUSED_CLAIM / (1 + gaps * gaps));
}

/* As in fair queueing: the learner whose work, for its claim, would be least. The strongest
 * claim opens, so that the others have something to be measured against. */
static bool choose_fairly(const gt_policy *self, gt_work_left left, gt_config *chosen) {
    double least = INFINITY;
    bool is_first = gt_policy_spent(self) == 0;
    for (size_t i = 0; i < self->history.learners->len; i++) {
        const learner_account *account = &self->accounts[i];
        const gt_learner_record *record = account->record;
        gt_config config;
        bool awaits_first = !record->is_known && account->n_running > 0;
        if (awaits_first || !next_config_of(self, account, left, &config))
            continue;
        double work = gt_history_pass_seconds(&self->history, &config) *
                      gt_expected_passes(&self->history, config.proposal);
        double turn =
            (account->spent + account->surcharge + work / 2) / claim_of(record, config.proposal);
        if (is_first)
            turn = -claim_of(record, config.proposal);
        if (turn < least) {
            least = turn;
            *chosen = config;
        }
    }
    return isfinite(least);
}

static bool choose_promoted(gt_policy *self, gt_work_left left, gt_config *config) {
    while (self->promoted->len > 0) {
        *config = g_array_index(self->promoted, gt_config, 0);
        g_array_remove_index(self->promoted, 0);
        if (size_config(self, config, gt_longest_pass(&self->history, config->proposal, left)))
            return true;
    }
    return false;
}

bool gt_policy_choose(gt_policy *self, gt_work_left left, gt_config *config) {
    if (choose_promoted(self, left, config))
        return true;
    while (choose_fairly(self, left, config))
        if (!config->proposal->is_space || draw(self, config, left))
            return true;
    return false;
}

bool gt_policy_choose_quickest(const gt_policy *self, gt_config *chosen) {
    double least = INFINITY;
    for (size_t i = 0; i < self->history.portfolio->proposals->len; i++) {
        const gt_proposal *proposal = proposal_at(self, i);
        gt_config config = gt_smallest_config(proposal);
        double seconds = gt_history_pass_seconds(&self->history, &config);
        if (seconds < least && !g_hash_table_contains(self->tried, proposal)) {
            least = seconds;
            *chosen = config;
        }
    }
    if (isfinite(least))
        g_hash_table_add(self->tried, gt_borrowed(chosen->proposal));
    return isfinite(least);
}

gt_attempt_rules gt_policy_start(gt_policy *self, const gt_config *config, double total_work) {
    const gt_proposal *proposal = config->proposal;
    learner_account *account = account_of(self, proposal);
    double work = gt_history_pass_seconds(&self->history, config) *
                  gt_expected_passes(&self->history, proposal);
    account->spent += work;
    account->surcharge += fmax(CHARGED_SHARE * total_work - work, 0);
    account->n_running++;
    account->n_draws += proposal->is_space;
    if (proposal->is_space)
        gt_draws_note(&self->draws, config);
    else
        g_hash_table_add(self->tried, gt_borrowed(proposal));
    gt_attempt_rules rules = {.expected_work = work};
    const gt_attempt_outcome *leader = gt_history_best(&self->history, NULL);
    if (!leader || work <= RACED_SHARE * total_work)
        return rules;
    const gt_attempt_outcome *kin = gt_history_best(&self->history, proposal->learner);
    double scale = gt_history_loss_scale(&self->history, leader);
    rules.leader = (gt_rival){leader->best, scale};
    rules.kin = (gt_rival){kin ? kin->best : NULL, GT_KIN_GAP * scale};
    return rules;
}

bool gt_policy_tell(gt_policy *self, const gt_attempt *attempt, const gt_trial *best,
                    GError **error) {
    gt_history *history = &self->history;
    if (!gt_history_add(history, attempt, best, error))
        return false;
    const gt_proposal *proposal = attempt->config.proposal;
    learner_account *account = account_of(self, proposal);
    account->n_running--;
    account->spent += gt_history_pass_seconds(history, &attempt->config) * attempt->n_passes -
                      attempt->rules.expected_work;
    if (!attempt->best && proposal->is_space && ++account->n_failed_draws >= MAX_FAILED_DRAWS)
        g_hash_table_add(self->tried, gt_borrowed(proposal));
    bool has_joined = best && gt_history_outcome(history, history->outcomes->len - 1)->weight > 0;
    account->n_misses = has_joined ? 0 : account->n_misses + 1;
    account->surcharge += MISS_CHARGE * (double)account->n_misses * attempt->rules.expected_work;
    return true;
}

void gt_policy_begin_rung(gt_policy *self, gt_rung rung, double refit_ratio) {
    gt_history_begin_rung(&self->history, rung, refit_ratio, self->promoted);
    for (size_t i = 0; i < self->history.learners->len; i++) {
        self->accounts[i].spent = self->accounts[i].surcharge = 0;
        self->accounts[i].n_misses = 0;
    }
    g_hash_table_remove_all(self->tried);
    g_hash_table_remove_all(self->draws.drawn);
}

gt_policy *gt_policy_new(const gt_portfolio *portfolio, const gt_options *options) {
    gt_policy *self = g_new(gt_policy, 1);
    *self = (gt_policy){.history = gt_history_start(portfolio, options),
                        .draws = gt_draws_start(options->seed),
                        .tried = g_hash_table_new(NULL, NULL),
                        .promoted = g_array_new(FALSE, FALSE, sizeof(gt_config))};
    const GArray *learners = self->history.learners;
    self->accounts = g_new0(learner_account, learners->len);
    for (size_t i = 0; i < learners->len; i++)
        self->accounts[i].record = &g_array_index(learners, gt_learner_record, i);
    return self;
}

void gt_policy_free(gt_policy *self) {
    gt_history_clear(&self->history);
    g_free(self->accounts);
    g_hash_table_unref(self->tried);
    g_hash_table_unref(self->draws.drawn);
    g_array_unref(self->promoted);
    g_free(self);
}
