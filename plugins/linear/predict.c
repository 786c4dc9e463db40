/* Predicts without converting the rows. It follows LIBLINEAR's rules and order of summation, so the
 * results match. */
#include "base/compare.h"
#include "common/scores.h"
#include "linear/model.h"

#include <math.h>
#include <string.h>

/* Below this the logistic function equals exp, to the last bit. */
#define LOGISTIC_TAIL (-40.0)

static void decision_values(const linear_model *model, row_view row, double *restrict decisions) {
    size_t n_vectors = model->n_vectors;
    if (n_vectors == 1) {
        double sum = 0;
        for (size_t e = 0; e < row.count; e++)
            sum += model->weights[row_column(row, e)] * row.entries[e];
        decisions[0] = sum;
    } else {
        memset(decisions, 0, n_vectors * sizeof *decisions);
        for (size_t e = 0; e < row.count; e++) {
            const double *weights = model->weights + row_column(row, e) * n_vectors;
            for (size_t k = 0; k < n_vectors; k++)
                decisions[k] += weights[k] * row.entries[e];
        }
    }
    for (size_t k = 0; model->bias >= 0 && k < n_vectors; k++)
        decisions[k] += model->weights[(model->n_features - 1) * n_vectors + k] * model->bias;
}

/* The predicted class, as an index into the model's labels. */
static size_t best_label(const linear_model *model, const double *decisions) {
    if (model->n_labels == 2)
        return decisions[0] > 0 ? 0 : 1;
    return gt_argmax(decisions, model->n_labels);
}

static void write_probabilities(const linear_model *model, const double *decisions, size_t winner,
                                double *probabilities) {
    if (model->n_labels == 2) {
        probabilities[model->labels[0]] = logistic(decisions[0]);
        probabilities[model->labels[1]] = logistic(-decisions[0]);
        return;
    }
    /* In the tail a shift leaves the probabilities' ratios as they are, and prevents underflow. */
    double shift = fmin(decisions[winner] - LOGISTIC_TAIL, 0);
    double total = 0;
    for (size_t k = 0; k < model->n_labels; k++)
        total += probabilities[model->labels[k]] = logistic(decisions[k] - shift);
    for (size_t k = 0; k < model->n_labels; k++)
        probabilities[model->labels[k]] /= total;
}

bool linear_predict(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                    const gridtune_output *output) {
    const linear_model *model = fitted;
    const gridtune_layout *layout = call->layout;
    double *decisions = call->allocate(call, GRIDTUNE_CALL, model->n_vectors, sizeof *decisions);
    if (!decisions)
        return false;
    for (size_t i = 0; i < rows->n_rows; i++) {
        decision_values(model, row_at(rows, layout->n_columns, i), decisions);
        size_t winner = best_label(model, decisions);
        if (isnan(decisions[winner < model->n_vectors ? winner : 0]))
            return call->fail(call, "a row's values are so large that its score overflows");
        if (output->values)
            output->values[i] = model->n_labels ? model->labels[winner] : decisions[0];
        if (output->margins)
            output->margins[i] = model->labels[0] == 1 ? decisions[0] : -decisions[0];
        if (output->probabilities)
            write_probabilities(model, decisions, winner,
                                output->probabilities + i * layout->n_classes);
    }
    return true;
}
