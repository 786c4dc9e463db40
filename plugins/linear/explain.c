/* Explains a model's decision values. */
#include "common/shapley/linear.h"
#include "linear/model.h"

bool linear_explain(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                    gridtune_shapley *shapley) {
    const linear_model *model = fitted;
    size_t n_columns = call->layout->n_columns, n_classes = call->layout->n_classes;
    if (model->n_labels < n_classes)
        return true; /* a class with no training rows has no score */
    size_t vector = 0;
    while (n_classes > 2 && vector + 1 < n_classes &&
           (size_t)model->labels[vector] != shapley->label)
        vector++;
    shapley_line line = {.slopes = model->weights + vector,
                         .stride = model->n_vectors,
                         .factor = n_classes == 2 && model->labels[0] == 0 ? -1 : 1};
    if (model->bias >= 0)
        line.intercept = line.slopes[n_columns * line.stride] * model->bias;
    shapley_add_line(call, line, rows, shapley);
    /* With more classes each score is that of one class against the rest, and no softmax's. */
    shapley->total = n_classes == 2 && call->probabilities ? GRIDTUNE_TOTAL_LOG_ODDS
                     : n_classes                           ? GRIDTUNE_TOTAL_MARGIN
                                                           : GRIDTUNE_TOTAL_RESPONSE;
    return true;
}
