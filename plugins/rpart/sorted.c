#include "rpart/sorted.h"

#include <math.h>

typedef struct sorting {
    const rpart_sorted *sorted;
    size_t n_rows;
} sorting;

/* A counting sort of the rows whose rank is not `left_out`. The rank is kept. */
static void list_rows(const tree_ranking *ranking, size_t n_rows, size_t left_out,
                      rpart_list *list) {
    uint32_t *places = ranking->spare;
    list->count = 0;
    for (size_t rank = 0; rank <= ranking->n_values; rank++) {
        places[rank] = list->count;
        list->count += rank == left_out ? 0 : ranking->counts[rank];
    }
    for (uint32_t row = 0; row < n_rows; row++)
        if (ranking->ranks[row] != left_out)
            list->entries[places[ranking->ranks[row]]++] = (rpart_entry){row, ranking->ranks[row]};
}

static void sort_column(void *data, size_t column, const tree_ranking *ranking) {
    const sorting *job = data;
    size_t feature = job->sorted->features.first[column], missing = ranking->n_values;
    tree_order order = job->sorted->features.items[feature].order;
    rpart_list *list = &job->sorted->lists[feature];
    list_rows(ranking, job->n_rows, order == TREE_UNORDERED ? SIZE_MAX : 0, list);
    list->lowest = ranking->values[0];
    if (order == TREE_UNORDERED)
        for (rpart_entry *entry = list->entries; entry < list->entries + list->count; entry++)
            entry->rank = entry->rank == missing ? TREE_MISSING_KEY
                                                 : (uint32_t)ranking->values[entry->rank] + 1;
    if (order == TREE_MISSING_LAST) {
        list_rows(ranking, job->n_rows, missing, list + 1);
        list[1].lowest = -INFINITY;
    }
}

const rpart_sorted *rpart_sorted_of(gridtune_call *call, const gridtune_rows *rows) {
    rpart_sorted *sorted = call->memo(call, GRIDTUNE_SPLIT, sizeof *sorted);
    if (!sorted || sorted->lists)
        return sorted;
    if (!tree_list_features(call, rows, 1, &sorted->features))
        return NULL;
    size_t count = sorted->features.count;
    tree_arena arena = {call, GRIDTUNE_SPLIT, false};
    sorted->lists = tree_take(&arena, count, sizeof *sorted->lists);
    rpart_entry *entries = tree_take(&arena, count, rows->n_rows * sizeof *entries);
    if (arena.failed)
        return NULL;
    for (size_t f = 0; f < count; f++)
        sorted->lists[f].entries = entries + f * rows->n_rows;
    sorting job = {sorted, rows->n_rows};
    if (!tree_rank_columns(call, rows, sort_column, &job))
        return NULL;
    for (size_t f = 0; f < count; f++) {
        sorted->lists[f].n_before = sorted->n_entries;
        sorted->n_entries += sorted->lists[f].count;
    }
    return sorted;
}
