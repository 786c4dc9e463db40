#include "common/shapley/linear.h"

#include "common/row.h"

void shapley_add_line(const gridtune_call *call, shapley_line line, const gridtune_rows *rows,
                      gridtune_shapley *shapley) {
    size_t n_columns = call->layout->n_columns;
    shapley->base += line.factor * line.intercept;
    for (size_t j = 0; j < n_columns; j++)
        shapley->base += line.factor * line.slopes[j * line.stride] * shapley->means[j];
    for (size_t i = 0; i < rows->n_rows; i++) {
        row_view row = row_at(rows, n_columns, i);
        double *values = shapley->values + i * shapley->n_predictors;
        for (size_t j = 0, e = 0; j < n_columns; j++) {
            double entry = e < row.count && row_column(row, e) == j ? row.entries[e++] : 0;
            values[shapley->predictor_of[j]] +=
                line.factor * line.slopes[j * line.stride] * (entry - shapley->means[j]);
        }
    }
}
