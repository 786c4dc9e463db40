/* A metric that counts or ranks moves in jumps, and steps that followed it would fit its noise. So
 * where a smooth loss has the same best predictions, the steps follow that. */
#include "analysis/ensemble/greedy.h"

#include "analysis/ensemble/calibration.h"
#include "base/memory.h"
#include "base/system/simd.h"
#include "plugin/host.h"

#include <math.h>

/* Spreading adds this times the sum of the squared weights to the negative log likelihood. */
#define SPREADING_PENALTY 3.0
#define MAX_POWER_STEP 1.5 /* the factor by which one step may change the temperature */

enum {
    N_STEPS = 20,
    N_STEPS_OF_OWN_METRIC = 10, /* each call may go through an interpreter */
    MAX_CANDIDATES_OF_OWN_METRIC = 10,
    QUICK_NUMBERS = 16384, /* for each candidate, where the loss is vectorised */
    SLOW_NUMBERS = 4096,
    MIN_ROWS = 2048,
    LOG_LOSS_ROWS = 12000, /* over the root of the number of classes */
    LANES = 8
};

typedef enum loss_kind {
    SQUARES,  /* a column has the residuals, times the roots of the weights */
    LOG_LOSS, /* a column has all that is summed */
    METRIC    /* likewise */
} loss_kind;

typedef struct selection {
    const gt_greedy_input *input;
    const gt_design *design;
    gt_blend *blend; /* the weights count steps */
    loss_kind kind;
    gt_blend_rows *rows;
    size_t length;   /* of a column */
    double *columns; /* for each candidate, and then their sum over the steps so far */
    double penalty;  /* on the sum of the squared weights */
    gt_predictions scratch;

    /* For the log loss. */
    bool takes_temperature;
    double power;      /* the inverse of the temperature */
    double *gradients; /* by the mean of the columns so far */
} selection;

static void clear_selection(selection *self) {
    gt_blend_rows_free(self->rows);
    g_free(self->columns);
    g_free(self->scratch.numbers);
    g_free(self->gradients);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(selection, clear_selection)

static double *column_of(const selection *self, size_t candidate) {
    return self->columns + candidate * self->length;
}

/* ---- Setting up ---- */

static loss_kind choose_loss(const gt_metric *metric, const gt_blend *blend) {
    const gt_metric_impl *impl = gt_metric_impl_of(metric);
    if (impl == &gt_rmse_impl || impl == &gt_mse_impl || impl == &gt_r2_impl)
        return SQUARES;
    if (impl == &gt_cross_entropy_impl || impl == &gt_cross_entropy_sum_impl)
        return LOG_LOSS;
    bool counts_errors = impl == &gt_error_impl || impl == &gt_accuracy_impl;
    if (!impl->ranks && !(counts_errors && isnan(gt_blend_threshold(blend))))
        return METRIC;
    return gt_blend_supported_outputs(blend, 0) & GT_OUTPUT_PROBABILITIES ? LOG_LOSS : SQUARES;
}

static size_t numbers_a_row(const selection *self) {
    return gt_blend_width(self->design->n_classes);
}

static size_t max_rows(const selection *self) {
    size_t width = numbers_a_row(self);
    size_t n_rows = MAX((self->kind == SQUARES ? QUICK_NUMBERS : SLOW_NUMBERS) / width, MIN_ROWS);
    if (self->kind == LOG_LOSS)
        n_rows = (size_t)(LOG_LOSS_ROWS / sqrt((double)width));
    return (size_t)(self->input->effort * (double)n_rows);
}

static void subtract_truth(const selection *self, double *column) {
    const gt_blend_rows *rows = self->rows;
    size_t width = numbers_a_row(self);
    for (size_t i = 0; i < rows->count; i++) {
        double *row = column + i * width;
        if (self->design->n_classes)
            row[(size_t)rows->truth[i]] -= 1;
        else
            row[0] -= rows->truth[i];
        for (size_t k = 0; rows->weights && k < width; k++)
            row[k] *= sqrt(rows->weights[i]);
    }
}

static bool gather_columns(selection *self, GError **error) {
    const gt_blend *blend = self->blend;
    size_t n_classes = self->design->n_classes;
    self->rows = gt_blend_rows_new(self->input->oof, self->input->folds, max_rows(self), error);
    if (!self->rows)
        return false;
    self->length = self->rows->count * numbers_a_row(self);
    self->columns = GT_NEW(double, (blend->n_members + 1) * self->length, error);
    if (!self->columns)
        return false;
    for (size_t j = 0; j < blend->n_members; j++) {
        gt_blend_rows_add(self->rows, column_of(self, j), blend->members[j].predictions, 1);
        if (self->kind == SQUARES)
            subtract_truth(self, column_of(self, j));
    }
    self->gradients = GT_NEW(double, self->kind == LOG_LOSS ? self->length : 0, error);
    if (!self->gradients)
        return false;
    self->scratch = gt_blend_new(self->kind == SQUARES ? 0 : self->rows->count, n_classes,
                                 gt_blend_outputs(0, n_classes), error);
    return self->scratch.numbers != NULL;
}

/* ---- The loss of one more step ---- */

GT_VECTORISED static double sum_squares(const double *sum, const double *column, size_t n) {
    double lanes[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        for (size_t j = 0; j < LANES; j++)
            lanes[j] += (sum[i + j] + column[i + j]) * (sum[i + j] + column[i + j]);
    double total = 0;
    for (; i < n; i++)
        total += (sum[i] + column[i]) * (sum[i] + column[i]);
    for (size_t j = 0; j < LANES; j++)
        total += lanes[j];
    return total;
}

GT_VECTORISED static double dot(const double *first, const double *second, size_t n) {
    double lanes[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        for (size_t j = 0; j < LANES; j++)
            lanes[j] += first[i + j] * second[i + j];
    double total = 0;
    for (; i < n; i++)
        total += first[i] * second[i];
    for (size_t j = 0; j < LANES; j++)
        total += lanes[j];
    return total;
}

static double log_loss_alone(const selection *self, const double *column) {
    const gt_blend_rows *rows = self->rows;
    double total = 0;
    for (size_t i = 0; i < rows->count; i++) {
        double root = column[i * numbers_a_row(self) + (size_t)rows->truth[i]];
        total -= (rows->weights ? rows->weights[i] : 1) * log(MAX(root * root, GT_MIN_PROBABILITY));
    }
    return total;
}

/* Returns the log loss of the steps so far and finds its gradients. The temperature follows the
 * blend, by one step of Newton's method, so that no candidate is passed over for being too mild. It
 * never softens here, since that would let in candidates that are sure of noise. */
static double update_log_loss(selection *self, double n_steps) {
    const double *sum = column_of(self, self->blend->n_members);
    double least_sum = n_steps * sqrt(GT_MIN_PROBABILITY);
    double *logs = gt_blend_sums(self->scratch);
    for (size_t i = 0; i < self->length; i++)
        logs[i] = 2 * log(MAX(sum[i], least_sum) / n_steps);
    gt_power_loss loss = gt_power_loss_at(self->rows, logs, self->power, 0, self->gradients);
    for (size_t i = 0; i < self->length; i++)
        self->gradients[i] *= 2 * n_steps / MAX(sum[i], least_sum);
    if (self->takes_temperature) {
        double low = fmax(self->power / MAX_POWER_STEP, 1);
        double high = fmin(self->power * MAX_POWER_STEP, GT_MAX_TEMPERATURE);
        self->power = CLAMP(self->power - loss.gradient / loss.hessian, low, high);
    }
    return loss.value;
}

static double threshold_with(const selection *self, size_t candidate, double n_steps) {
    gt_blend tried = *self->blend;
    tried.members[candidate].weight++;
    tried.n_members = 0;
    for (size_t j = 0; j < self->blend->n_members; j++) {
        tried.members[j].weight /= n_steps;
        if (tried.members[j].weight > 0)
            tried.members[tried.n_members++] = tried.members[j];
    }
    return gt_blend_threshold(&tried);
}

static bool score_by_metric(const selection *self, size_t candidate, double n_steps, double *loss,
                            GError **error) {
    const gt_metric *metric = self->input->metric;
    const double *sum = column_of(self, self->blend->n_members);
    const double *column = column_of(self, candidate);
    double *mean = gt_blend_sums(self->scratch);
    double share = 1 / n_steps;
    for (size_t i = 0; i < self->length; i++)
        mean[i] = (sum[i] + column[i]) * share;
    gt_blend_finish(self->scratch, GT_NO_CALIBRATION);
    gt_choose_classes(self->scratch, self->design, threshold_with(self, candidate, n_steps));
    gridtune_outcome outcome =
        gt_outcome_of(self->design, self->rows->truth, self->rows->weights, self->scratch);
    if (!gt_metric_score(metric, &outcome, loss, error))
        return false;
    *loss = metric->higher_is_better ? -*loss : *loss;
    return true;
}

/* Of the weights, once this candidate has one more step; or as they are for GT_NONE. */
static double penalty_with(const selection *self, size_t candidate, double n_steps) {
    double squares = 0;
    for (size_t j = 0; j < self->blend->n_members; j++) {
        double steps = self->blend->members[j].weight + (j == candidate);
        squares += steps * steps;
    }
    return self->penalty * squares / (n_steps * n_steps);
}

/* `n_steps` counts the step that adds the candidate. The log loss would need every probability of
 * every candidate's blend, so after the first step it is approximated from its gradients, less a
 * constant. */
static bool loss_with(const selection *self, size_t candidate, double n_steps, double *loss,
                      GError **error) {
    const double *sum = column_of(self, self->blend->n_members);
    const double *column = column_of(self, candidate);
    if (self->kind == METRIC)
        return score_by_metric(self, candidate, n_steps, loss, error);
    double penalty = penalty_with(self, candidate, n_steps);
    if (self->kind == SQUARES)
        *loss = sum_squares(sum, column, self->length) / (n_steps * n_steps) *
                exp(2 * penalty / self->rows->n_distinct);
    else if (n_steps == 1)
        *loss = log_loss_alone(self, column);
    else
        *loss = dot(self->gradients, column, self->length) / n_steps + penalty;
    return true;
}

/* ---- The steps ---- */

/* The first member is taken whatever it costs. */
static bool has_time_for(const selection *self, size_t candidate) {
    const gt_blend *blend = self->blend;
    double sum = 0;
    double longest = 0;
    size_t n_members = 0;
    for (size_t j = 0; j < blend->n_members; j++) {
        if (blend->members[j].weight == 0 && j != candidate)
            continue;
        sum += blend->members[j].seconds;
        longest = fmax(longest, blend->members[j].seconds);
        n_members++;
    }
    gt_blend_budget budget = self->input->budget;
    return n_members == 1 || fmax(sum / budget.n_at_once, longest) <= budget.seconds;
}

/* `*least` stays infinite if no candidate has a loss. */
static bool take_step(selection *self, double n_steps, double *least, GError **error) {
    gt_blend *blend = self->blend;
    size_t best = 0;
    *least = INFINITY;
    for (size_t j = 0; j < blend->n_members; j++) {
        double loss = INFINITY;
        if (has_time_for(self, j) && !loss_with(self, j, n_steps, &loss, error))
            return false;
        if (loss < *least) {
            *least = loss;
            best = j;
        }
    }
    blend->members[best].weight++;
    double *sum = column_of(self, blend->n_members);
    const double *column = column_of(self, best);
    for (size_t i = 0; i < self->length; i++)
        sum[i] += column[i];
    if (self->kind == LOG_LOSS)
        *least = update_log_loss(self, n_steps) + penalty_with(self, GT_NONE, n_steps);
    return true;
}

static void keep_members(gt_blend *blend, const gt_blend *counted, double n_steps) {
    *blend = (gt_blend){.calibration = GT_NO_CALIBRATION};
    for (size_t j = 0; j < counted->n_members; j++) {
        gt_blend_member member = counted->members[j];
        if (member.weight == 0)
            continue;
        member.weight /= n_steps;
        size_t place = blend->n_members++;
        for (; place > 0 && blend->members[place - 1].weight < member.weight; place--)
            blend->members[place] = blend->members[place - 1];
        blend->members[place] = member;
    }
}

bool gt_select_greedily(const gt_greedy_input *input, gt_blend *blend, GError **error) {
    bool is_own = !input->metric->impl;
    gt_blend counted = *blend;
    counted.n_members = MIN(blend->n_members, is_own ? MAX_CANDIDATES_OF_OWN_METRIC : SIZE_MAX);
    for (size_t j = 0; j < counted.n_members; j++)
        counted.members[j].weight = 0;
    g_auto(selection) self = {.input = input,
                              .design = input->oof->frame->design,
                              .blend = &counted,
                              .kind = choose_loss(input->metric, &counted),
                              .penalty = input->spreads ? SPREADING_PENALTY : 0,
                              .takes_temperature = gt_takes_calibration(&counted),
                              .power = 1};
    if (!gather_columns(&self, error))
        return false;
    double least = INFINITY;
    for (size_t step = 1; step <= (is_own ? N_STEPS_OF_OWN_METRIC : N_STEPS); step++) {
        double loss = 0;
        if (!take_step(&self, (double)step, &loss, error))
            return false;
        if (step == 1 || loss < least - 1e-12 * fabs(least)) {
            least = loss;
            keep_members(blend, &counted, (double)step);
        }
    }
    return true;
}
