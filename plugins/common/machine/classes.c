/* Sorts rows by class: training rows for a solver, and support vectors for saving and printing. */
#include "common/machine/machine.h"

#include <limits.h>

/* Sorts the rows that have a run by it, keeping their order. `run_of` holds each row's run plus 1,
 * or 0; `starts` arrives zeroed with n_runs + 2 places. */
static void sort_by_run(const uint32_t *run_of, size_t n_rows, size_t n_runs, size_t *starts,
                        uint32_t *sorted) {
    for (size_t i = 0; i < n_rows; i++)
        if (run_of[i])
            starts[run_of[i] + 1]++;
    for (size_t run = 1; run <= n_runs; run++)
        starts[run + 1] += starts[run];
    for (size_t i = 0; i < n_rows; i++)
        if (run_of[i])
            sorted[starts[run_of[i]]++] = (uint32_t)i;
}

bool machine_order_create(gridtune_call *call, const gridtune_rows *rows, machine_order *order) {
    size_t n_rows = rows->n_rows;
    size_t n_known = call->layout->n_classes;
    if (n_rows == 0 || n_rows > INT_MAX / 2)
        return call->fail(call, "a support vector machine takes 1 to %d training rows, not %zu",
                          INT_MAX / 2, n_rows);
    *order = (machine_order){0};
    uint32_t *run_of_class = NULL;
    uint32_t *run_of = NULL;
    if (!(run_of_class = call->allocate(call, GRIDTUNE_CALL, n_known, sizeof *run_of_class)) ||
        !(run_of = call->allocate(call, GRIDTUNE_CALL, n_rows, sizeof *run_of)) ||
        !(order->classes = call->allocate(call, GRIDTUNE_SPLIT, n_known, sizeof(uint32_t))) ||
        !(order->starts = call->allocate(call, GRIDTUNE_SPLIT, n_known + 3, sizeof(size_t))) ||
        !(order->rows = call->allocate(call, GRIDTUNE_SPLIT, n_rows, sizeof(uint32_t))))
        return false;
    for (size_t i = 0; i < n_rows; i++) {
        uint32_t label = n_known ? (uint32_t)rows->y[i] : 0;
        if (n_known && !run_of_class[label]) {
            order->classes[order->n_classes++] = label;
            run_of_class[label] = (uint32_t)order->n_classes;
        }
        run_of[i] = n_known ? run_of_class[label] : 1;
    }
    order->n_runs = larger(order->n_classes, 1);
    sort_by_run(run_of, n_rows, order->n_runs, order->starts, order->rows);
    return true;
}

static void mark_runs(const machine_decision *decision, size_t first, size_t second,
                      uint32_t *run_of) {
    for (size_t t = 0; t < decision->n_terms; t++)
        run_of[decision->vectors[t]] =
            1 + (uint32_t)(decision->coefficients[t] > 0 ? first : second);
}

bool machine_find_support(gridtune_call *call, const machine *model, machine_support *support) {
    size_t n_rows = model->basis.rows.n_rows;
    size_t n_runs = larger(model->n_classes, 1);
    if (!(support->rows = call->allocate(call, GRIDTUNE_CALL, n_rows, sizeof(uint32_t))) ||
        !(support->places = call->allocate(call, GRIDTUNE_CALL, n_rows, sizeof(uint32_t))) ||
        !(support->starts = call->allocate(call, GRIDTUNE_CALL, n_runs + 2, sizeof(size_t))))
        return false;
    uint32_t *run_of = support->places;
    const machine_decision *decision = model->decisions;
    if (model->n_classes == 0)
        mark_runs(decision, 0, 0, run_of);
    for (size_t a = 0; a < model->n_classes; a++)
        for (size_t b = a + 1; b < model->n_classes; b++)
            mark_runs(decision++, a, b, run_of);
    sort_by_run(run_of, n_rows, n_runs, support->starts, support->rows);
    support->count = support->starts[n_runs];
    for (size_t s = 0; s < support->count; s++)
        support->places[support->rows[s]] = (uint32_t)s;
    return true;
}
