#include "rpart/sorted.h"

/* A counting sort of the rows whose rank is not `omitted`. The rank is kept. */
static void list_rows(const tree_ranking *ranking, size_t omitted, rpart_list *list) {
    uint32_t *places = ranking->scratch;
    list->count = 0;
    for (size_t rank = 0; rank <= ranking->n_values; rank++) {
        places[rank] = list->count;
        list->count += rank == omitted ? 0 : ranking->counts[rank];
    }
    for (size_t i = 0; i < ranking->n_stored; i++)
        if (ranking->ranks[i] != omitted)
            list->entries[places[ranking->ranks[i]]++] =
                (rpart_entry){tree_stored_row(ranking->rows, i), ranking->ranks[i]};
}

static void sort_column(void *data, size_t column, const tree_ranking *ranking) {
    const rpart_sorted *sorted = data;
    size_t feature = sorted->features.first[column], missing = ranking->n_values;
    tree_feature_kind kind = sorted->features.items[feature].kind;
    rpart_list *list = &sorted->lists[feature];
    list_rows(ranking, kind == TREE_UNORDERED ? SIZE_MAX : ranking->zero_rank, list);
    list->omitted_rank = ranking->zero_rank;
    list->omitted_value = ranking->values[ranking->zero_rank];
    if (kind == TREE_UNORDERED)
        for (rpart_entry *entry = list->entries; entry < list->entries + list->count; entry++)
            entry->rank = entry->rank == missing ? TREE_MISSING_KEY
                                                 : (uint32_t)ranking->values[entry->rank] + 1;
    if (kind == TREE_MISSING_LAST) {
        list_rows(ranking, missing, list + 1);
        list[1].omitted_value = -INFINITY;
    }
}

const rpart_sorted *rpart_sorted_of(gridtune_call *call, const gridtune_rows *rows) {
    rpart_sorted *sorted = call->memo(call, GRIDTUNE_SPLIT, sizeof *sorted);
    if (!sorted || sorted->lists)
        return sorted;
    if (!tree_list_features(call, rows, 1, &sorted->features))
        return NULL;
    size_t count = sorted->features.count;
    size_t n_stored = 0;
    for (size_t f = 0; f < count; f++)
        n_stored += sorted->features.items[f].n_stored;
    double estimated =
        tree_n_stored(call->layout, rows->n_rows, tree_n_entries(call->layout, rows));
    /* A fit has a copy. */
    if (!check_memory_limit(call, 2 * sizeof(rpart_entry) * fmin((double)n_stored, estimated),
                            "the sorted rows", "use fewer rows or columns"))
        return NULL;
    scope_arena arena = {call, GRIDTUNE_SPLIT, false};
    sorted->lists = arena_allocate(&arena, count, sizeof *sorted->lists);
    rpart_entry *next = arena_allocate(&arena, n_stored, sizeof *next);
    if (arena.failed)
        return NULL;
    for (size_t f = 0; f < count; next += sorted->features.items[f++].n_stored)
        sorted->lists[f].entries = next;
    if (!tree_rank_columns(call, rows, &sorted->features, (tree_part){0}, sort_column, sorted))
        return NULL;
    for (size_t f = 0; f < count; f++) {
        sorted->lists[f].n_before = sorted->n_entries;
        sorted->n_entries += sorted->lists[f].count;
    }
    return sorted;
}
