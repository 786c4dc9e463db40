/* Finds the training rows that are copies of others, as a bootstrap sample has them. A copy left in
 * training gives away the row that calibration holds out.
 *
 * Rows also repeat where the predictors take few values. New rows then repeat them too, and holding
 * out all of one kind would hide what the model knows. Such rows are not counted as copies. */
#include "common/machine/machine.h"

#include <stdlib.h>
#include <string.h>

/* A bootstrap draws one row in a million more often than this, and those that it draws, 1.6 times
 * on average. */
#define MOST_COPIES 8
#define MOST_MEAN_COPIES 2.5

typedef struct listed_row {
    row_view row;
    uint32_t place; /* in its run */
} listed_row;

static int compare_entries(row_view a, row_view b) {
    if (a.count != b.count)
        return a.count < b.count ? -1 : 1;
    int order = memcmp(a.entries, b.entries, a.count * sizeof *a.entries);
    return order || !a.columns ? order : memcmp(a.columns, b.columns, a.count * sizeof *a.columns);
}

static int compare_listed(const void *left, const void *right) {
    const listed_row *a = left;
    const listed_row *b = right;
    int order = compare_entries(a->row, b->row);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

/* `list` is one run, sorted. */
static void mark_copies(const listed_row *list, size_t count, uint32_t *originals) {
    size_t n_kinds = 0, n_rows = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_entries(list[first].row, list[end].row) == 0)
            end++;
        bool few = end - first <= MOST_COPIES;
        n_kinds += few;
        n_rows += few ? end - first : 0;
        for (size_t i = first; i < end; i++)
            originals[list[i].place] = list[few ? first : i].place;
    }
    if ((double)n_rows > MOST_MEAN_COPIES * (double)n_kinds)
        for (uint32_t place = 0; place < count; place++)
            originals[place] = place;
}

bool machine_find_originals(gridtune_call *call, const kernel_rows *training,
                            machine_order *order) {
    if (order->originals)
        return true;
    size_t n_rows = training->rows.n_rows;
    listed_row *list = call->allocate(call, GRIDTUNE_CALL, n_rows, sizeof *list);
    if (!list ||
        !(order->originals = call->allocate(call, GRIDTUNE_SPLIT, n_rows, sizeof(uint32_t))))
        return false;
    for (size_t r = 0; r < order->n_runs; r++) {
        size_t first = order->starts[r], count = machine_run_length(order, r);
        for (uint32_t place = 0; place < count; place++)
            list[place] = (listed_row){kernel_row_at(training, order->rows[first + place]), place};
        qsort(list, count, sizeof *list, compare_listed);
        mark_copies(list, count, order->originals + first);
    }
    return true;
}
