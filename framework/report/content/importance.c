#include "report/content/importance.h"

static void clear_column(void *data) {
    gt_important_column *column = data;
    g_free(column->name);
}

GArray *gt_most_important_columns(const gt_model *model, size_t max_columns) {
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(gt_important_column));
    g_array_set_clear_func(columns, clear_column);
    const double *importance = model->importance;
    if (!importance)
        return columns;
    gt_named_columns all = gt_model_columns(model);
    g_autofree size_t *top = g_new(size_t, max_columns + 1);
    size_t n_top = 0;
    for (size_t column = 0; column < all.count; column++) {
        size_t rank = n_top;
        for (; rank > 0 && importance[column] > importance[top[rank - 1]]; rank--)
            top[rank] = top[rank - 1];
        top[rank] = column;
        n_top = MIN(n_top + 1, max_columns);
    }
    for (size_t i = 0; i < n_top; i++) {
        gt_important_column column = {.name = all.names ? g_utf8_make_valid(all.names[top[i]], -1)
                                                        : g_strdup_printf("column %zu", top[i] + 1),
                                      .importance = importance[top[i]]};
        g_array_append_val(columns, column);
    }
    return columns;
}
