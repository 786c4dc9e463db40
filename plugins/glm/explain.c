/* Explains a model's linear predictor. */
#include "common/shapley/linear.h"
#include "glm/model.h"

static shapley_line line_of(const glm_model *model, size_t n_columns, size_t score, double factor) {
    const double *coefficients = model->coefficients + score * (n_columns + 1);
    return (shapley_line){
        .intercept = coefficients[0], .slopes = coefficients + 1, .stride = 1, .factor = factor};
}

bool glm_explain(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                 gridtune_shapley *shapley) {
    const glm_model *model = fitted;
    size_t n_columns = call->layout->n_columns, n_classes = call->layout->n_classes;
    if (model->n_labels < n_classes)
        return true; /* a class with no training rows has no finite score */
    size_t score = model->n_scores > 1 ? shapley->label : 0;
    shapley_add_line(call, line_of(model, n_columns, score, 1), rows, shapley);
    if (model->n_scores == 2) /* the log odds of a multinomial of two are a difference */
        shapley_add_line(call, line_of(model, n_columns, 0, -1), rows, shapley);
    shapley->total = n_classes                      ? GRIDTUNE_TOTAL_LOG_ODDS
                     : model->family == GLM_POISSON ? GRIDTUNE_TOTAL_LOG_RESPONSE
                                                    : GRIDTUNE_TOTAL_RESPONSE;
    return true;
}
