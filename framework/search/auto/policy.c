#include "search/auto/policy.h"

#include "base/random.h"
#include "search/auto/effort.h"
#include "space/syntax/numbers.h"

#include <math.h>

/* A learner's claim on the work is its promise times its weight in the blend, plus this much if it
 * is as good as the leader. */
#define UNUSED_CLAIM 0.2
#define UNKNOWN_WEIGHT 0.3
#define HALVING_GAP 0.2 /* that halves UNUSED_CLAIM, in units of `loss_scale` */

/* One attempt may take the first share of the work, and the second times its learner's weight. */
#define ATTEMPT_SHARE 0.1
#define ATTEMPT_SHARE_BY_WEIGHT 0.2
#define FIXED_PLAN_FACTOR 1.7 /* more for a plan that has no rounds to cut */
#define RACED_SHARE 0.02      /* a cheaper attempt is finished however far behind it is */

/* Rounds, as a multiple of those that are expected to be best. */
#define AMPLE_ROUNDS 2.0
#define TIGHT_ROUNDS 1.25
#define TOO_FEW_ROUNDS 0.3

#define SECONDS_A_TASK 0.001
#define SECONDS_A_PREPARED_BYTE 6e-10
#define TIME_MARGIN 1.1
#define PROMOTED_WEIGHT 0.15
#define LOCAL_DRAWS 0.7 /* the share that start from a good candidate */
#define REDRAWN_SHARE 0.25
#define DRAW_RADIUS 0.25

enum {
    MAX_RETRIES = 2,
    MAX_FAILED_DRAWS = 3,
    MAX_REDRAWS = 16,
    DRAW_STREAM = 4
};

typedef struct learner_state {
    const gt_learner *learner;
    bool is_known; /* some attempt has ended, on any rung */
    double pace;   /* measured seconds over declared ones; 1 without a time budget */
    double need;   /* the best rounds times rate, over those declared */
    double weight;
    double gap; /* of its best behind the leader, in units of `loss_scale` */

    /* On this rung. */
    double spent;
    size_t n_running;
    size_t n_draws;
    size_t n_failed_draws;
    size_t n_retries;
} learner_state;

/* An attempt that gave a complete trial. */
typedef struct outcome {
    gt_auto_plan plan;
    const gt_trial *best;
    double loss;
    double weight;
    double final_seconds;
} outcome;

struct gt_policy {
    const gt_portfolio *portfolio;
    bool is_timed;
    double n_cores;
    gt_random random;
    GArray *learners;

    gt_rung rung;
    double refit_ratio;
    double baseline;
    GHashTable *tried; /* the proposals that are used up */
    GHashTable *drawn; /* of GBytes: the candidates of each draw */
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

/* NULL before any. */
static const outcome *find_leader(const gt_policy *self) {
    const outcome *leader = NULL;
    for (size_t i = 0; i < self->outcomes->len; i++)
        if (!leader || outcome_at(self, i)->loss < leader->loss)
            leader = outcome_at(self, i);
    return leader;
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

static double overhead(const gt_policy *self, const gt_proposal *proposal) {
    return SECONDS_A_TASK +
           SECONDS_A_PREPARED_BYTE * (double)proposal->learner->shape.bytes * row_share(self);
}

static double fitting_seconds(const gt_policy *self, const gt_auto_plan *plan) {
    return gt_auto_plan_seconds(plan) * row_share(self) * state_of(self, plan->proposal)->pace;
}

double gt_policy_pass_seconds(const gt_policy *self, const gt_auto_plan *plan) {
    return overhead(self, plan->proposal) + fitting_seconds(self, plan);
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
        *sum += member->final_seconds * n_alone;
        *longest = fmax(*longest, member->final_seconds);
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
    if (proposal->rounds == GT_NONE)
        share *= FIXED_PLAN_FACTOR;
    return share * total_work / expected_passes(self, proposal);
}

/* ---- Plans ---- */

/* Sets the rounds and the rate so that a pass takes at most `seconds`. False if it cannot. */
static bool fit_plan(const gt_policy *self, gt_auto_plan *plan, double seconds) {
    const gt_proposal *proposal = plan->proposal;
    if (proposal->rounds == GT_NONE)
        return gt_policy_pass_seconds(self, plan) <= seconds;
    gt_auto_plan declared = gt_proposal_plan(proposal);
    double affordable =
        declared.rounds * (seconds - overhead(self, proposal)) / fitting_seconds(self, &declared);
    if (affordable < 1)
        return false;
    double best_product = declared.rounds * declared.rate * state_of(self, proposal)->need;
    double rate = gt_round_digits(TIGHT_ROUNDS * best_product / affordable, 2);
    plan->rate = CLAMP(rate, declared.rate, proposal->max_rate);
    double best_rounds = best_product / plan->rate;
    double rounds = fmin(fmax(AMPLE_ROUNDS * best_rounds, declared.rounds / 8), affordable);
    plan->rounds = ceil(gt_round_digits(fmin(rounds, proposal->max_rounds), 2));
    plan->rounds = fmin(plan->rounds, proposal->max_rounds);
    return affordable >= TOO_FEW_ROUNDS * best_rounds || state_of(self, proposal)->weight > 0.5;
}

/* A member of the blend, by its weight, or else the learner's best. NULL if it has none. */
static const outcome *pick_parent(gt_policy *self, const learner_state *state) {
    const outcome *best = NULL;
    double place = gt_random_unit(&self->random) * state->weight;
    for (size_t i = 0; i < self->outcomes->len; i++) {
        const outcome *item = outcome_at(self, i);
        if (item->plan.proposal->learner != state->learner)
            continue;
        place -= item->weight;
        if (place < 0)
            return item;
        if (!best || item->loss < best->loss)
            best = item;
    }
    return best;
}

static void draw_coordinates(gt_policy *self, gt_auto_plan *plan) {
    gt_random *random = &self->random;
    const outcome *parent = pick_parent(self, state_of(self, plan->proposal));
    bool is_local = parent && gt_random_unit(random) < LOCAL_DRAWS;
    if (is_local)
        gt_auto_plan_locate(plan, parent->best->values);
    for (size_t i = 0; i < GT_MAX_DRAWN; i++) {
        double place = gt_random_unit(random);
        if (is_local && gt_random_unit(random) >= REDRAWN_SHARE)
            place = fabs(plan->coordinates[i] + DRAW_RADIUS * (2 * place - 1));
        plan->coordinates[i] = fmin(place > 1 ? 2 - place : place, 1 - DBL_EPSILON);
    }
}

/* Whether no draw has had these values, but for the rounds and the rate. It notes them. */
static bool is_new_draw(const gt_policy *self, gt_auto_plan plan) {
    plan.rounds = plan.rate = 1;
    g_autoptr(GArray) values = gt_auto_plan_candidates(&plan);
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)&plan.proposal, sizeof(void *));
    g_byte_array_append(bytes, (const guint8 *)values->data,
                        values->len * (guint)sizeof(gridtune_value));
    return g_hash_table_add(self->drawn, g_byte_array_free_to_bytes(bytes));
}

static bool draw(gt_policy *self, gt_auto_plan *plan) {
    for (size_t i = 0; i < MAX_REDRAWS; i++) {
        draw_coordinates(self, plan);
        if (is_new_draw(self, *plan))
            return true;
    }
    g_hash_table_add(self->tried, (void *)plan->proposal);
    return false;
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
        if (!fit_plan(
                self, plan,
                fmin(longest_pass(self, proposal, left), fair_pass(self, proposal, left.total))))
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
        return proposal->promise * (UNKNOWN_WEIGHT + UNUSED_CLAIM);
    double gaps = state->gap / HALVING_GAP;
    return proposal->promise * (state->weight + UNUSED_CLAIM / (1 + gaps * gaps));
}

/* As in fair queueing: the learner whose work, for its claim, would be least. */
static bool choose_fairly(const gt_policy *self, gt_work_left left, gt_auto_plan *chosen) {
    double least = INFINITY;
    for (size_t i = 0; i < self->learners->len; i++) {
        const learner_state *state = learner_at(self, i);
        gt_auto_plan plan;
        bool awaits_first = !state->is_known && state->n_running > 0;
        if (awaits_first || !next_plan_of(self, state, left, &plan))
            continue;
        double work = gt_policy_pass_seconds(self, &plan) * expected_passes(self, plan.proposal);
        double turn = (state->spent + work / 2) / claim_of(state, plan.proposal);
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
        if (fit_plan(self, plan, longest_pass(self, plan->proposal, left)))
            return true;
    }
    return false;
}

bool gt_policy_choose(gt_policy *self, gt_work_left left, gt_auto_plan *plan) {
    if (choose_promoted(self, left, plan))
        return true;
    while (choose_fairly(self, left, plan))
        if (!plan->proposal->is_space || draw(self, plan))
            return true;
    return false;
}

bool gt_policy_choose_quickest(const gt_policy *self, gt_auto_plan *chosen) {
    double least = INFINITY;
    for (size_t i = 0; i < self->portfolio->proposals->len; i++) {
        const gt_proposal *proposal = proposal_at(self, i);
        gt_auto_plan plan = gt_proposal_plan(proposal);
        plan.rounds = ceil(plan.rounds * plan.rate / proposal->max_rate / AMPLE_ROUNDS);
        plan.rate = proposal->max_rate;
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
    state->n_running++;
    state->n_draws += proposal->is_space;
    if (!proposal->is_space)
        g_hash_table_add(self->tried, (void *)proposal);
    gt_attempt_rules rules = {.expected_work = work};
    const outcome *leader = find_leader(self);
    if (!leader)
        return rules;
    bool can_grow = 2 * plan->rate <= proposal->max_rate ||
                    2 * gt_policy_pass_seconds(self, plan) <= fair_pass(self, proposal, total_work);
    rules.may_retry = can_grow && state->n_retries < MAX_RETRIES;
    rules.leader = work > RACED_SHARE * total_work ? leader->best : NULL;
    rules.scale = loss_scale(self, leader);
    return rules;
}

/* ---- Learning from an attempt ---- */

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

static void learn_need(const gt_policy *self, learner_state *state, const gt_attempt *attempt) {
    const gt_auto_plan *plan = &attempt->plan;
    if (plan->proposal->rounds == GT_NONE || !attempt->best || attempt->was_cut)
        return;
    gt_auto_plan declared = gt_proposal_plan(plan->proposal);
    double rounds = attempt->best->values[plan->proposal->rounds].number;
    double need = rounds * plan->rate / (declared.rounds * declared.rate);
    if (rounds == plan->rounds)
        state->need = fmax(state->need, need * (attempt->is_short ? 2.5 : 1.2));
    else
        state->need = state->is_known ? sqrt(state->need * need) : need;
    if (attempt->is_short && attempt->rules.may_retry && attempt->best->status != GT_OK) {
        state->n_retries++;
        g_hash_table_remove(self->tried, plan->proposal);
    }
}

static void add_outcome(gt_policy *self, const gt_attempt *attempt, const gt_trial *best) {
    const gt_proposal *proposal = attempt->plan.proposal;
    gt_auto_plan final = attempt->plan;
    if (proposal->rounds != GT_NONE)
        final.rounds = best->values[proposal->rounds].number;
    double seconds = gt_policy_pass_seconds(self, &final);
    if (self->is_timed)
        seconds = overhead(self, proposal) +
                  attempt->seconds / attempt->n_passes * final.rounds / attempt->plan.rounds;
    outcome item = {.plan = attempt->plan,
                    .best = best,
                    .loss = gt_score_table_loss(self->rung.score_table, best->scores[0]),
                    .final_seconds = seconds * final_passes(self, proposal)};
    g_array_append_val(self->outcomes, item);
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
    size_t first = 0;
    for (size_t i = 0; i < members->len; i++)
        if (((outcome *)members->pdata[i])->loss < ((outcome *)members->pdata[first])->loss)
            first = i;
    weights[first] = 1;
    (void)error;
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
    const outcome *leader = find_leader(self);
    if (!leader)
        return;
    double scale = loss_scale(self, leader);
    double gap = attempt->best ? gt_attempt_gap(attempt, leader->best) / scale : 1;
    state->gap = CLAMP(gap, 0, 10);
    for (size_t i = 0; i < self->learners->len; i++) {
        double least = INFINITY;
        for (size_t k = 0; k < self->outcomes->len; k++)
            if (outcome_at(self, k)->plan.proposal->learner == learner_at(self, i)->learner)
                least = fmin(least, outcome_at(self, k)->loss);
        if (isfinite(least))
            learner_at(self, i)->gap = fmin((least - leader->loss) / scale, 10);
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
    if (best) {
        add_outcome(self, attempt, best);
        if (!blend_again(self, error))
            return false;
    }
    if (best || !attempt->is_short)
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
    /* More rows bear more rounds. */
    double growth =
        self->rung.n_rows ? pow((double)rung.n_rows / (double)self->rung.n_rows, 0.4) : 1;
    for (size_t i = 0; i < self->learners->len; i++) {
        learner_state *state = learner_at(self, i);
        state->need *= state->is_known ? growth : 1;
        state->spent = 0;
        state->n_retries = 0;
    }
    promote(self);
    g_hash_table_remove_all(self->tried);
    g_hash_table_remove_all(self->drawn);
    self->rung = rung;
    self->refit_ratio = refit_ratio;
    const gt_score_table *table = rung.score_table;
    double score = NAN;
    gt_out_of_fold_baseline(gt_prediction_store_rows(rung.store), table->metrics->items[0],
                            table->pooled[0], &score, NULL);
    self->baseline = gt_score_table_loss(table, score);
}

static void free_bytes(void *bytes) {
    g_bytes_unref(bytes);
}

gt_policy *gt_policy_new(const gt_portfolio *portfolio, const gt_options *options) {
    gt_policy *self = g_new(gt_policy, 1);
    *self =
        (gt_policy){.portfolio = portfolio,
                    .is_timed = options->time_budget > 0,
                    .n_cores = gt_auto_cores(options),
                    .random = {gt_random_derive(~options->seed, DRAW_STREAM)},
                    .learners = g_array_new(FALSE, FALSE, sizeof(learner_state)),
                    .tried = g_hash_table_new(NULL, NULL),
                    .drawn = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, free_bytes, NULL),
                    .outcomes = g_array_new(FALSE, FALSE, sizeof(outcome)),
                    .promoted = g_array_new(FALSE, FALSE, sizeof(outcome))};
    for (size_t i = 0; i < portfolio->proposals->len; i++) {
        learner_state state = {
            .learner = proposal_at(self, i)->learner, .pace = 1, .need = 1 / AMPLE_ROUNDS};
        if (i == 0 || proposal_at(self, i - 1)->learner != state.learner)
            g_array_append_val(self->learners, state);
    }
    return self;
}

void gt_policy_free(gt_policy *self) {
    g_array_unref(self->learners);
    g_hash_table_unref(self->tried);
    g_hash_table_unref(self->drawn);
    g_array_unref(self->outcomes);
    g_array_unref(self->promoted);
    g_free(self);
}
