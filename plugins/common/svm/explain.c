/* Explains a machine with a linear kernel and one decision function, which is a linear model. */
#include "common/shapley/linear.h"
#include "common/svm/model.h"

bool fitted_svm_explain(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                        gridtune_shapley *shapley) {
    const fitted_svm *model = fitted;
    size_t n_classes = call->layout->n_classes;
    if (model->kernel.kind != KERNEL_LINEAR || n_classes > 2 || model->n_classes != n_classes)
        return true;
    double *slopes = call->allocate(call, GRIDTUNE_CALL, call->layout->n_columns, sizeof *slopes);
    if (!slopes)
        return false;
    const svm_decision *decision = model->decisions;
    for (size_t t = 0; t < decision->n_terms; t++) {
        row_view vector = kernel_row_at(&model->basis, decision->vectors[t]);
        for (size_t e = 0; e < vector.count; e++)
            slopes[row_column(vector, e)] += decision->coefficients[t] * vector.entries[e];
    }
    /* The decision value favours the model's first class, which need not be class 1. */
    double sign = n_classes && model->classes[0] == 0 ? -1 : 1;
    shapley_line line = {
        .intercept = -decision->offset, .slopes = slopes, .stride = 1, .factor = sign};
    shapley->total = n_classes ? GRIDTUNE_TOTAL_MARGIN : GRIDTUNE_TOTAL_RESPONSE;
    if (n_classes && model->calibrated) {
        line.factor *= -decision->slope;
        shapley->base = -sign * decision->intercept;
        shapley->total = GRIDTUNE_TOTAL_LOG_ODDS;
    }
    shapley_add_line(call, line, rows, shapley);
    return true;
}
