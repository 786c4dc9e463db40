#include "search/auto/policy.h"

#include "analysis/ensemble/ensemble.h"
#include "search/auto/draws.h"
#include "search/auto/effort.h"
#include "search/auto/sizing.h"

#include <math.h>

/* A learner's claim on the work is its promise times its weight in the blend, plus this much if it
 * is as good as the leader. */
#define UNUSED_CLAIM 0.2
#define UNKNOWN_CLAIM 1.5 /* times the square of its promise, before it has run */
#define UNKNOWN_WEIGHT 0.3
/* These gaps are in units of `loss_scale`. */
#define HALVING_GAP 0.2 /* that halves UNUSED_CLAIM */
#define KIN_GAP 0.15    /* behind a learner's best, at which an attempt is dropped */

/* One attempt may take the first share of the work, and the second times its learner's weight. */
#define ATTEMPT_SHARE 0.1
#define ATTEMPT_SHARE_BY_WEIGHT 0.2
#define FIXED_PLAN_FACTOR 1.7 /* more for a plan that has nothing to cut */
#define RACED_SHARE 0.015     /* a cheaper attempt is finished however far behind it is */
#define CHARGED_SHARE 0.005   /* at least: hundreds of quick draws would only fit the noise */
#define MISS_CHARGE 0.25    /* of its work, for each attempt in a row that the blend passed over */
#define WORTHWHILE_PASS 0.6 /* of its learner's longest: a hurried plan adds nothing with less */

#define SECONDS_A_TASK 0.001
#define SECONDS_A_PREPARED_BYTE 6e-10
#define TIME_MARGIN 1.1
#define PROMOTED_WEIGHT 0.15
#define LOCAL_DRAWS 0.75  /* the share that start from a good candidate */
#define NEED_EXPONENT 0.2 /* more rows bear more rounds */
#define MAX_DRAW_FACTOR 8.0

enum {
    MAX_FAILED_DRAWS = 3
};

typedef struct learner_state {
    const gt_learner *learner;
    bool is_known; /* some attempt has ended, on any rung */
    double pace;   /* measured seconds over declared ones; 1 without a time budget */
    double need;   /* as in gt_sizing */
    double weight;
    double gap; /* of its best behind the leader, in units of `loss_scale` */

    /* On this rung. */
    double spent;
    double surcharge; /* counts as spent when turns are given */
    double longest_pass;
    size_t n_misses;
    size_t n_running;
    size_t n_draws;
    size_t n_failed_draws;
} learner_state;

/* An attempt that gave a complete trial. */
typedef struct outcome {
    gt_auto_plan plan;
    const gt_trial *best;
    double loss;
    double weight;
    double pass_seconds; /* with the best's rounds */
    double product;      /* those times the rate */
} outcome;

struct gt_policy {
    const gt_portfolio *portfolio;
    bool is_timed;
    double n_cores;
    gt_draws draws;
    GArray *learners;

    gt_rung rung;
    double refit_ratio;
    double baseline;
    GHashTable *tried; /* the proposals that are used up */
    GArray *outcomes;
    GArray *promoted; /* of outcome: from the rung before, the next first */
};

static const gt_proposal *proposal_at(const gt_policy *self, size_t index) {
    return self->portfolio->proposals->pdata[index];
}

static learner_state *learner_at(const gt_policy *self, size_t index) {
    return &g_array_index(self->learners, learner_state, index);
}

static outcome *outcome_at(const gt_policy *self, size_t index) {
    return &g_array_index(self->outcomes, outcome, index);
}

static learner_state *state_of(const gt_policy *self, const gt_proposal *proposal) {
    learner_state *state = learner_at(self, 0);
    while (state->learner != proposal->learner)
        state++;
    return state;
}

/* The best of one learner, or of all if that is NULL. NULL before any. */
static const outcome *find_best(const gt_policy *self, const gt_learner *learner) {
    const outcome *best = NULL;
    for (size_t i = 0; i < self->outcomes->len; i++) {
        const outcome *item = outcome_at(self, i);
        if ((!learner || item->plan.proposal->learner == learner) &&
            (!best || item->loss < best->loss))
            best = item;
    }
    return best;
}

/* What makes a gap large: the leader's distance from the baseline or from a perfect score,
 * whichever is less, but not less than its own uncertainty. */
static double loss_scale(const gt_policy *self, const outcome *leader) {
    double perfect = self->rung.score_table->metrics->items[0]->higher_is_better ? -1 : 0;
    double scale = fmin(self->baseline - leader->loss, fabs(leader->loss - perfect));
    return fmax(fmax(scale, 4 * leader->best->se[0]), DBL_MIN);
}

/* ---- Costs ---- */

static double row_share(const gt_policy *self) {
    return (double)self->rung.n_rows / (double)self->portfolio->n_rows;
}

static gt_sizing sizing_of(const gt_policy *self, const gt_proposal *proposal) {
    const learner_state *state = state_of(self, proposal);
    double bytes = (double)proposal->learner->shape.bytes * row_share(self);
    return (gt_sizing){.overhead = SECONDS_A_TASK + SECONDS_A_PREPARED_BYTE * bytes,
                       .pace = state->pace * row_share(self),
                       .need = state->need,
                       .is_guess = !state->is_known};
}

double gt_policy_pass_seconds(const gt_policy *self, const gt_auto_plan *plan) {
    return gt_pass_seconds(plan, sizing_of(self, plan->proposal));
}

/* After the probe, only some of a plan's fits go on. */
static double expected_passes(const gt_policy *self, const gt_proposal *proposal) {
    double n_splits = (double)self->rung.n_splits;
    return proposal->n_fits > 2 ? 1 + 0.5 * (n_splits - 1) : n_splits;
}

/* In passes. Fits on a path share much of their work, so one takes more than its share. */
static double final_passes(const gt_policy *self, const gt_proposal *proposal) {
    return self->refit_ratio / sqrt((double)proposal->n_fits);
}

static void sum_final_fits(const gt_policy *self, double *sum, double *longest) {
    *sum = *longest = 0;
    for (size_t i = 0; i < self->outcomes->len; i++) {
        const outcome *member = outcome_at(self, i);
        if (member->weight == 0)
            continue;
        double n_alone = fmax(self->n_cores / (double)member->plan.proposal->n_at_once, 1);
        double seconds = member->pass_seconds * final_passes(self, member->plan.proposal);
        *sum += seconds * n_alone;
        *longest = fmax(*longest, seconds);
    }
}

double gt_policy_final_seconds(const gt_policy *self) {
    double sum = 0;
    double longest = 0;
    sum_final_fits(self, &sum, &longest);
    return TIME_MARGIN * fmax(sum / self->n_cores, longest);
}

double gt_policy_spent(const gt_policy *self) {
    double spent = 0;
    for (size_t i = 0; i < self->learners->len; i++)
        spent += learner_at(self, i)->spent;
    return spent;
}

/* The longest pass after which there is still time for the final fits. */
static double longest_pass(const gt_policy *self, const gt_proposal *proposal, gt_work_left left) {
    double sum = 0;
    double longest = 0;
    sum_final_fits(self, &sum, &longest);
    double n_passes = expected_passes(self, proposal);
    double n_final = final_passes(self, proposal);
    double n_at_once = fmin(self->n_cores, (double)proposal->n_at_once);
    double n_waves = ceil(n_passes / n_at_once);
    double by_work =
        (left.work / TIME_MARGIN - sum) / (n_passes + n_final) * n_at_once / self->n_cores;
    double time = left.time / TIME_MARGIN;
    return fmin(by_work, fmin(time / (n_waves + n_final), (time - longest) / n_waves));
}

static double fair_pass(const gt_policy *self, const gt_proposal *proposal, double total_work) {
    const learner_state *state = state_of(self, proposal);
    double weight = state->is_known ? state->weight : UNKNOWN_WEIGHT * proposal->promise;
    double share = ATTEMPT_SHARE + ATTEMPT_SHARE_BY_WEIGHT * weight;
    if (proposal->rounds == GT_NONE && proposal->copies == GT_NONE)
        share *= FIXED_PLAN_FACTOR;
    return share * total_work / expected_passes(self, proposal);
}

/* ---- Plans ---- */

static bool size_plan(const gt_policy *self, gt_auto_plan *plan, double seconds) {
    gt_size_verdict verdict = gt_size_plan(plan, sizing_of(self, plan->proposal), seconds);
    double least_pass = WORTHWHILE_PASS * state_of(self, plan->proposal)->longest_pass;
    return verdict == GT_PLAN_SOUND ||
           (verdict == GT_PLAN_HURRIED && gt_policy_pass_seconds(self, plan) >= least_pass);
}

static bool size_fairly(const gt_policy *self, gt_auto_plan *plan, gt_work_left left) {
    return size_plan(self, plan,
                     fmin(longest_pass(self, plan->proposal, left),
                          fair_pass(self, plan->proposal, left.total)));
}

/* A member of the blend, by its weight, or else the best that the space has. NULL if none. */
static const outcome *pick_parent(gt_policy *self, const gt_proposal *space) {
    const outcome *best = NULL;
    double place = gt_random_unit(&self->draws.random) * state_of(self, space)->weight;
    for (size_t i = 0; i < self->outcomes->len; i++) {
        const outcome *item = outcome_at(self, i);
        if (item->plan.proposal->learner != space->learner ||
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

static double declared_product(const gt_proposal *proposal) {
    gt_auto_plan declared = gt_proposal_plan(proposal);
    return declared.rounds * declared.rate;
}

static double limit_factor(double factor) {
    return CLAMP(factor, 1 / MAX_DRAW_FACTOR, MAX_DRAW_FACTOR);
}

/* A draw is expected to be as slow and as long as the candidate that it is near. */
static gt_auto_plan take_after(const gt_policy *self, gt_auto_plan plan, const outcome *parent) {
    const gt_proposal *space = plan.proposal;
    if (space->rounds == GT_NONE || space->rounds != parent->plan.proposal->rounds)
        return plan;
    gt_sizing sizing = sizing_of(self, space);
    plan.rounds = parent->best->values[space->rounds].number;
    plan.copies = parent->plan.copies;
    plan.cost = limit_factor((parent->pass_seconds - sizing.overhead) /
                             (gt_auto_plan_seconds(&plan) * sizing.pace));
    plan.length = limit_factor(parent->product / (declared_product(space) * sizing.need));
    return plan;
}

static bool draw(gt_policy *self, gt_auto_plan *plan, gt_work_left left) {
    const outcome *parent = pick_parent(self, plan->proposal);
    if (gt_random_unit(&self->draws.random) >= LOCAL_DRAWS)
        parent = NULL;
    if (!gt_draws_next(&self->draws, plan, parent ? parent->best->values : NULL)) {
        g_hash_table_add(self->tried, (void *)plan->proposal);
        return false;
    }
    gt_auto_plan child = parent ? take_after(self, *plan, parent) : *plan;
    if (size_fairly(self, &child, left))
        *plan = child;
    return true;
}

/* ---- Choosing ---- */

/* Its first proposal that there is time for or, if none is left, its spaces in turn. */
static bool next_plan_of(const gt_policy *self, const learner_state *state, gt_work_left left,
                         gt_auto_plan *plan) {
    g_autoptr(GArray) spaces = g_array_new(FALSE, FALSE, sizeof *plan);
    for (size_t i = 0; i < self->portfolio->proposals->len; i++) {
        const gt_proposal *proposal = proposal_at(self, i);
        if (proposal->learner != state->learner || g_hash_table_contains(self->tried, proposal))
            continue;
        *plan = gt_proposal_plan(proposal);
        if (!size_fairly(self, plan, left))
            continue;
        if (!proposal->is_space)
            return true;
        g_array_append_val(spaces, *plan);
    }
    if (spaces->len == 0)
        return false;
    *plan = g_array_index(spaces, gt_auto_plan, state->n_draws % spaces->len);
    return true;
}

static double claim_of(const learner_state *state, const gt_proposal *proposal) {
    if (!state->is_known)
        return UNKNOWN_CLAIM * proposal->promise * proposal->promise;
    double gaps = state->gap / HALVING_GAP;
    return proposal->promise * (state->weight + UNUSED_CLAIM / (1 + gaps * gaps));
}

/* As in fair queueing: the learner whose work, for its claim, would be least. The strongest
 * claim opens, so that the others have something to be measured against. */
static bool choose_fairly(const gt_policy *self, gt_work_left left, gt_auto_plan *chosen) {
    double least = INFINITY;
    bool is_first = gt_policy_spent(self) == 0;
    for (size_t i = 0; i < self->learners->len; i++) {
        const learner_state *state = learner_at(self, i);
        gt_auto_plan plan;
        bool awaits_first = !state->is_known && state->n_running > 0;
        if (awaits_first || !next_plan_of(self, state, left, &plan))
            continue;
        double work = gt_policy_pass_seconds(self, &plan) * expected_passes(self, plan.proposal);
        double turn = (state->spent + state->surcharge + work / 2) / claim_of(state, plan.proposal);
        if (is_first)
            turn = -claim_of(state, plan.proposal);
        if (turn < least) {
            least = turn;
            *chosen = plan;
        }
    }
    return isfinite(least);
}

static bool choose_promoted(gt_policy *self, gt_work_left left, gt_auto_plan *plan) {
    while (self->promoted->len > 0) {
        *plan = g_array_index(self->promoted, outcome, 0).plan;
        g_array_remove_index(self->promoted, 0);
        if (size_plan(self, plan, longest_pass(self, plan->proposal, left)))
            return true;
    }
    return false;
}

bool gt_policy_choose(gt_policy *self, gt_work_left left, gt_auto_plan *plan) {
    if (choose_promoted(self, left, plan))
        return true;
    while (choose_fairly(self, left, plan))
        if (!plan->proposal->is_space || draw(self, plan, left))
            return true;
    return false;
}

bool gt_policy_choose_quickest(const gt_policy *self, gt_auto_plan *chosen) {
    double least = INFINITY;
    for (size_t i = 0; i < self->portfolio->proposals->len; i++) {
        const gt_proposal *proposal = proposal_at(self, i);
        gt_auto_plan plan = gt_smallest_plan(proposal);
        double seconds = gt_policy_pass_seconds(self, &plan);
        if (seconds < least && !g_hash_table_contains(self->tried, proposal)) {
            least = seconds;
            *chosen = plan;
        }
    }
    if (isfinite(least))
        g_hash_table_add(self->tried, (void *)chosen->proposal);
    return isfinite(least);
}

gt_attempt_rules gt_policy_start(gt_policy *self, const gt_auto_plan *plan, double total_work) {
    const gt_proposal *proposal = plan->proposal;
    learner_state *state = state_of(self, proposal);
    double work = gt_policy_pass_seconds(self, plan) * expected_passes(self, proposal);
    state->spent += work;
    state->surcharge += fmax(CHARGED_SHARE * total_work - work, 0);
    state->n_running++;
    state->n_draws += proposal->is_space;
    if (proposal->is_space)
        gt_draws_note(&self->draws, plan);
    else
        g_hash_table_add(self->tried, (void *)proposal);
    gt_attempt_rules rules = {.expected_work = work};
    const outcome *leader = find_best(self, NULL);
    if (!leader || work <= RACED_SHARE * total_work)
        return rules;
    const outcome *kin = find_best(self, proposal->learner);
    double scale = loss_scale(self, leader);
    rules.leader = (gt_rival){leader->best, scale};
    rules.kin = (gt_rival){kin ? kin->best : NULL, KIN_GAP * scale};
    return rules;
}

/* ---- Learning from an attempt ---- */

/* Learners that have not run yet are expected to go as the others have. */
static void share_pace(const gt_policy *self) {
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

static void learn_pace(const gt_policy *self, learner_state *state, const gt_attempt *attempt) {
    if (!self->is_timed)
        return;
    double declared = gt_auto_plan_seconds(&attempt->plan) * row_share(self) * attempt->n_passes;
    double pace = attempt->seconds / declared;
    if (attempt->was_cut)
        state->pace = fmax(3 * state->pace, pace);
    else if (attempt->best && pace > 0)
        state->pace = state->is_known ? fmax(sqrt(state->pace * pace), 0.8 * pace) : pace;
}

/* The rounds times rate that would have been best. If the last round was, it is a guess. */
static double best_product(const gt_attempt *attempt) {
    const gt_auto_plan *plan = &attempt->plan;
    if (plan->proposal->rounds == GT_NONE || !attempt->best)
        return 1;
    double rounds = attempt->best->values[plan->proposal->rounds].number;
    return rounds * plan->rate * (rounds < plan->rounds ? 1 : attempt->is_short ? 2 : 1.1);
}

/* A candidate that does not suit the table says little about those that do. */
static void learn_need(const gt_policy *self, learner_state *state, const gt_attempt *attempt) {
    const gt_auto_plan *plan = &attempt->plan;
    if (plan->proposal->rounds == GT_NONE || !attempt->best || attempt->was_cut)
        return;
    const outcome *kin = find_best(self, state->learner);
    if (kin &&
        gt_attempt_gap(attempt, kin->best) > KIN_GAP / 3 * loss_scale(self, find_best(self, NULL)))
        return;
    double need = best_product(attempt) / (declared_product(plan->proposal) * plan->length);
    if (attempt->best->values[plan->proposal->rounds].number == plan->rounds)
        state->need = fmax(state->need, need);
    else
        state->need = state->is_known ? sqrt(state->need * need) : need;
}

static void add_outcome(gt_policy *self, const gt_attempt *attempt, const gt_trial *best) {
    const gt_proposal *proposal = attempt->plan.proposal;
    gt_auto_plan final = attempt->plan;
    if (proposal->rounds != GT_NONE)
        final.rounds = best->values[proposal->rounds].number;
    double seconds = gt_policy_pass_seconds(self, &final);
    if (self->is_timed)
        seconds = sizing_of(self, proposal).overhead +
                  attempt->seconds / attempt->n_passes * final.rounds / attempt->plan.rounds;
    outcome item = {.plan = attempt->plan,
                    .best = best,
                    .loss = gt_score_table_loss(self->rung.score_table, best->scores[0]),
                    .pass_seconds = seconds,
                    .product = best_product(attempt)};
    g_array_append_val(self->outcomes, item);
    learner_state *state = state_of(self, proposal);
    state->longest_pass = fmax(state->longest_pass, gt_policy_pass_seconds(self, &attempt->plan));
}

/* Only the members so far and the latest outcome compete, which keeps this quick. */
static bool blend_again(const gt_policy *self, GError **error) {
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (size_t i = 0; i < self->outcomes->len; i++) {
        outcome *item = outcome_at(self, i);
        if (item->weight == 0 && i + 1 < self->outcomes->len)
            continue;
        g_ptr_array_add(members, item);
        g_ptr_array_add(trials, (void *)item->best);
    }
    g_autofree double *weights = g_new0(double, trials->len);
    if (!gt_blend_weights(self->rung.store, (const gt_trial *const *)trials->pdata, trials->len,
                          weights, error))
        return false;
    for (size_t i = 0; i < self->learners->len; i++)
        learner_at(self, i)->weight = 0;
    for (size_t i = 0; i < members->len; i++) {
        outcome *item = members->pdata[i];
        item->weight = weights[i];
        state_of(self, item->plan.proposal)->weight += weights[i];
    }
    return true;
}

static void measure_gaps(const gt_policy *self, learner_state *state, const gt_attempt *attempt) {
    const outcome *leader = find_best(self, NULL);
    if (!leader)
        return;
    double scale = loss_scale(self, leader);
    double gap = attempt->best ? gt_attempt_gap(attempt, leader->best) / scale : 1;
    state->gap = fmin(fmax(gap, 0), 10);
    for (size_t i = 0; i < self->learners->len; i++) {
        const outcome *best = find_best(self, learner_at(self, i)->learner);
        if (best)
            learner_at(self, i)->gap = fmin((best->loss - leader->loss) / scale, 10);
    }
}

bool gt_policy_tell(gt_policy *self, const gt_attempt *attempt, const gt_trial *best,
                    GError **error) {
    const gt_proposal *proposal = attempt->plan.proposal;
    learner_state *state = state_of(self, proposal);
    learn_pace(self, state, attempt);
    learn_need(self, state, attempt);
    state->n_running--;
    state->spent += gt_policy_pass_seconds(self, &attempt->plan) * attempt->n_passes -
                    attempt->rules.expected_work;
    if (!attempt->best && proposal->is_space && ++state->n_failed_draws >= MAX_FAILED_DRAWS)
        g_hash_table_add(self->tried, (void *)proposal);
    state->is_known = true;
    share_pace(self);
    if (best) {
        add_outcome(self, attempt, best);
        if (!blend_again(self, error))
            return false;
    }
    bool has_joined = best && outcome_at(self, self->outcomes->len - 1)->weight > 0;
    state->n_misses = has_joined ? 0 : state->n_misses + 1;
    state->surcharge += MISS_CHARGE * (double)state->n_misses * attempt->rules.expected_work;
    measure_gaps(self, state, attempt);
    return true;
}

/* ---- Rungs ---- */

static int compare_outcomes(const void *first, const void *second) {
    const outcome *a = first;
    const outcome *b = second;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->loss > b->loss) - (a->loss < b->loss);
}

/* The members that count, and at least one plan for each core. */
static void promote(gt_policy *self) {
    g_array_sort(self->outcomes, compare_outcomes);
    for (size_t i = 0; i < self->outcomes->len; i++)
        if ((double)i <= self->n_cores || outcome_at(self, i)->weight >= PROMOTED_WEIGHT)
            g_array_append_val(self->promoted, *outcome_at(self, i));
    g_array_set_size(self->outcomes, 0);
}

void gt_policy_begin_rung(gt_policy *self, gt_rung rung, double refit_ratio) {
    size_t n_before = self->rung.n_rows ? self->rung.n_rows : self->portfolio->n_rows;
    double growth = pow((double)rung.n_rows / (double)n_before, NEED_EXPONENT);
    for (size_t i = 0; i < self->learners->len; i++) {
        learner_state *state = learner_at(self, i);
        state->need *= growth;
        state->spent = state->surcharge = state->longest_pass = 0;
        state->n_misses = 0;
    }
    promote(self);
    g_hash_table_remove_all(self->tried);
    g_hash_table_remove_all(self->draws.drawn);
    self->rung = rung;
    self->refit_ratio = refit_ratio;
    const gt_score_table *table = rung.score_table;
    double score = NAN;
    gt_out_of_fold_baseline(gt_prediction_store_rows(rung.store), table->metrics->items[0],
                            table->pooled[0], &score, NULL);
    self->baseline = gt_score_table_loss(table, score);
}

gt_policy *gt_policy_new(const gt_portfolio *portfolio, const gt_options *options) {
    gt_policy *self = g_new(gt_policy, 1);
    *self = (gt_policy){.portfolio = portfolio,
                        .is_timed = options->time_budget > 0,
                        .n_cores = gt_auto_cores(options),
                        .draws = gt_draws_start(options->seed),
                        .learners = g_array_new(FALSE, FALSE, sizeof(learner_state)),
                        .tried = g_hash_table_new(NULL, NULL),
                        .outcomes = g_array_new(FALSE, FALSE, sizeof(outcome)),
                        .promoted = g_array_new(FALSE, FALSE, sizeof(outcome))};
    for (size_t i = 0; i < portfolio->proposals->len; i++) {
        learner_state state = {
            .learner = proposal_at(self, i)->learner, .pace = 1, .need = GT_USUAL_NEED};
        if (i == 0 || proposal_at(self, i - 1)->learner != state.learner)
            g_array_append_val(self->learners, state);
    }
    return self;
}

void gt_policy_free(gt_policy *self) {
    g_array_unref(self->learners);
    g_hash_table_unref(self->tried);
    g_hash_table_unref(self->draws.drawn);
    g_array_unref(self->outcomes);
    g_array_unref(self->promoted);
    g_free(self);
}
