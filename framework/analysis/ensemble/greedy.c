/* A metric that counts or ranks moves in jumps, and steps that followed it would fit its noise. So
 * where a smooth loss has the same best predictions, the steps follow that. */
#include "analysis/ensemble/greedy.h"

#include "base/memory.h"
#include "base/system/simd.h"
#include "plugin/host.h"

#include <math.h>

enum {
    N_STEPS = 20,
    N_STEPS_OF_OWN_METRIC = 10, /* each call may go through an interpreter */
    MAX_CANDIDATES_OF_OWN_METRIC = 10,
    QUICK_NUMBERS = 16384, /* for each candidate, where the loss is vectorised */
    SLOW_NUMBERS = 4096,
    MIN_ROWS = 2048,
    LANES = 8,
    FACTORS = 16 /* so many sums of probabilities can be multiplied within a double's range */
};

typedef enum loss_kind {
    SQUARES,  /* a column has the residuals, times the roots of the weights */
    LOG_LOSS, /* a column has the probabilities of the true classes */
    METRIC    /* a column has all that is summed */
} loss_kind;

typedef struct selection {
    const gt_greedy_input *input;
    const gt_design *design;
    gt_blend *blend; /* the weights count steps */
    loss_kind kind;
    gt_blend_rows *rows;
    size_t length;   /* of a column */
    double *columns; /* for each candidate, and then their sum over the steps so far */
    gt_predictions scratch;
} selection;

static void clear_selection(selection *self) {
    gt_blend_rows_free(self->rows);
    g_free(self->columns);
    g_free(self->scratch.numbers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(selection, clear_selection)

static double *column_of(const selection *self, size_t candidate) {
    return self->columns + candidate * self->length;
}

/* ---- Setting up ---- */

static loss_kind choose_loss(const gt_metric *metric, const gt_blend *blend) {
    const gt_metric_impl *impl = gt_metric_impl_of(metric);
    if (impl == &gt_rmse_impl || impl == &gt_mse_impl || impl == &gt_r2_impl ||
        impl == &gt_brier_impl)
        return SQUARES;
    if (impl == &gt_cross_entropy_impl || impl == &gt_cross_entropy_sum_impl)
        return LOG_LOSS;
    bool counts_errors = impl == &gt_error_impl || impl == &gt_accuracy_impl;
    if (!impl->ranks && !(counts_errors && isnan(gt_blend_threshold(blend))))
        return METRIC;
    return gt_blend_supported_outputs(blend, 0) & GT_OUTPUT_PROBABILITIES ? LOG_LOSS : SQUARES;
}

static size_t numbers_a_row(const selection *self) {
    return self->kind == LOG_LOSS ? 1 : gt_blend_width(self->design->n_classes);
}

static size_t max_rows(const selection *self) {
    bool is_quick = self->kind == SQUARES || (self->kind == LOG_LOSS && !self->input->oof->weights);
    size_t n_rows = (is_quick ? QUICK_NUMBERS : SLOW_NUMBERS) / numbers_a_row(self);
    return (size_t)(self->input->effort * (double)MAX(n_rows, MIN_ROWS));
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

static void pick_true_classes(const selection *self, gt_oof_predictions predictions,
                              double *column) {
    const gt_blend_rows *rows = self->rows;
    size_t n_classes = self->design->n_classes;
    for (size_t split = 0; split < rows->oof->splits->count; split++) {
        const double *probabilities =
            gt_predictions_parts(gt_out_of_fold_cell(rows->oof, predictions, split)).probabilities;
        for (size_t i = rows->starts[split]; i < rows->starts[split + 1]; i++)
            column[i] = MAX(probabilities[rows->places[i] * n_classes + (size_t)rows->truth[i]],
                            GT_MIN_PROBABILITY);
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
        if (self->kind == LOG_LOSS)
            pick_true_classes(self, blend->members[j].predictions, column_of(self, j));
        else
            gt_blend_rows_add(self->rows, column_of(self, j), blend->members[j].predictions, 1);
        if (self->kind == SQUARES)
            subtract_truth(self, column_of(self, j));
    }
    self->scratch = gt_blend_new(self->kind == METRIC ? self->rows->count : 0, n_classes,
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

GT_VECTORISED static double sum_logs(const double *sum, const double *column, size_t n) {
    double total = 0;
    for (size_t first = 0, end = 0; first < n; first = end) {
        end = MIN(first + (size_t)FACTORS * LANES, n);
        double lanes[LANES] = {1, 1, 1, 1, 1, 1, 1, 1};
        size_t i = first;
        for (; i + LANES <= end; i += LANES)
            for (size_t j = 0; j < LANES; j++)
                lanes[j] *= sum[i + j] + column[i + j];
        double rest = 1;
        for (; i < end; i++)
            rest *= sum[i] + column[i];
        total += log(rest);
        for (size_t j = 0; j < LANES; j++)
            total += log(lanes[j]);
    }
    return total;
}

static double mean_log(const selection *self, const double *sum, const double *column) {
    const double *weights = self->rows->weights;
    if (!weights)
        return sum_logs(sum, column, self->length) / (double)self->length;
    double total = 0;
    double weight = 0;
    for (size_t i = 0; i < self->length; i++) {
        total += weights[i] * log(sum[i] + column[i]);
        weight += weights[i];
    }
    return total / weight;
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
    gt_blend_finish(self->scratch, 1);
    gt_choose_classes(self->scratch, self->design, threshold_with(self, candidate, n_steps));
    gridtune_outcome outcome =
        gt_outcome_of(self->design, self->rows->truth, self->rows->weights, self->scratch);
    if (!gt_metric_score(metric, &outcome, loss, error))
        return false;
    *loss = metric->higher_is_better ? -*loss : *loss;
    return true;
}

/* `n_steps` counts the step that adds the candidate. */
static bool loss_with(const selection *self, size_t candidate, double n_steps, double *loss,
                      GError **error) {
    const double *sum = column_of(self, self->blend->n_members);
    const double *column = column_of(self, candidate);
    if (self->kind == METRIC)
        return score_by_metric(self, candidate, n_steps, loss, error);
    if (self->kind == SQUARES)
        *loss = sum_squares(sum, column, self->length) / (n_steps * n_steps);
    else
        *loss = log(n_steps) - mean_log(self, sum, column);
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
static bool take_step(const selection *self, double n_steps, double *least, GError **error) {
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
    return true;
}

static void keep_members(gt_blend *blend, const gt_blend *counted, double n_steps) {
    *blend = (gt_blend){.temperature = 1};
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
                              .kind = choose_loss(input->metric, &counted)};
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
