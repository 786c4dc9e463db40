#include "common/tree/columns.h"

#include "base/random.h"

#include <math.h>

enum {
    DIGIT_BITS = 8,
    N_DIGITS = 1 << DIGIT_BITS,
    FEW_TO_SORT = 40,
    STEPS_PER_VALUE = 15
};

bool tree_list_features(gridtune_call *call, const gridtune_rows *rows, uint32_t unordered_from,
                        tree_features *features) {
    size_t n_columns = call->layout->n_columns;
    if (rows->n_rows > TREE_MAX_ROWS)
        return call->fail(call, "trees take at most %d rows, not %zu; train on a sample",
                          TREE_MAX_ROWS, rows->n_rows);
    tree_arena arena = {call, GRIDTUNE_SPLIT, false};
    features->items = tree_take(&arena, 2 * n_columns, sizeof *features->items);
    features->first = tree_take(&arena, n_columns + 1, sizeof *features->first);
    arena.scope = GRIDTUNE_CALL;
    uint64_t *n_missing = tree_take(&arena, n_columns, sizeof *n_missing);
    if (arena.failed)
        return false;
    for (size_t row = 0; row < rows->n_rows; row++)
        for (size_t column = 0; column < n_columns; column++)
            n_missing[column] += isnan(rows->x[row * n_columns + column]) != 0;
    uint32_t count = 0;
    for (uint32_t column = 0; column < n_columns; column++) {
        tree_order order = call->layout->n_levels[column] >= unordered_from ? TREE_UNORDERED
                           : n_missing[column]                              ? TREE_MISSING_LAST
                                                                            : TREE_COMPLETE;
        features->items[count++] = (tree_feature){column, order};
        if (order == TREE_MISSING_LAST)
            features->items[count++] = (tree_feature){column, TREE_MISSING_FIRST};
        features->first[column + 1] = count;
    }
    features->count = count;
    return true;
}

/* ---- Ranking. Columns often repeat their values, so only the distinct ones are sorted. ---- */

typedef struct distinct {
    uint64_t key;
    uint32_t id; /* in order of first appearance */
    uint32_t count;
} distinct;

typedef struct rank_space {
    tree_ranking ranking;
    uint32_t *table; /* open addressing: ids plus 1 */
    distinct *found;
    distinct *scratch;
} rank_space;

typedef struct ranking_job {
    const gridtune_rows *rows;
    size_t n_columns;
    unsigned table_bits;
    rank_space *rankers; /* one for each lane */
    void (*visit)(void *data, size_t column, const tree_ranking *ranking);
    void *data;
} ranking_job;

static void insertion_sort(distinct *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        distinct item = items[i];
        size_t j = i;
        for (; j > 0 && items[j - 1].key > item.key; j--)
            items[j] = items[j - 1];
        items[j] = item;
    }
}

/* A radix sort from the top, whose digit spans the keys' range. Each level takes at least
 * DIGIT_BITS off that range, which bounds the recursion. */
static void sort_distinct(distinct *items, size_t count, distinct *scratch) {
    if (count <= FEW_TO_SORT) {
        insertion_sort(items, count);
        return;
    }
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = items[i].key < least ? items[i].key : least;
        most = items[i].key > most ? items[i].key : most;
    }
    int shift = 64 - DIGIT_BITS - __builtin_clzll((most - least) | (N_DIGITS - 1));
    uint32_t places[N_DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[((items[i].key - least) >> shift) + 1]++;
    for (size_t digit = 0; digit < N_DIGITS; digit++)
        places[digit + 1] += places[digit];
    for (size_t i = 0; i < count; i++)
        scratch[places[(items[i].key - least) >> shift]++] = items[i];
    memcpy(items, scratch, count * sizeof *items);
    for (size_t digit = 0, start = 0; digit < N_DIGITS; start = places[digit++])
        if (places[digit] > start + 1)
            sort_distinct(items + start, places[digit] - start, scratch);
}

/* Leaves each row's id in its rank, and returns how many there are. */
static size_t find_distinct(const ranking_job *job, size_t column, const rank_space *ranker) {
    size_t mask = ((size_t)1 << job->table_bits) - 1;
    uint32_t *table = memset(ranker->table, 0, (mask + 1) * sizeof *table);
    distinct *found = ranker->found;
    uint32_t count = 0;
    for (size_t row = 0; row < job->rows->n_rows; row++) {
        double x = job->rows->x[row * job->n_columns + column];
        uint64_t key = tree_number_key(isnan(x) ? INFINITY : x);
        size_t place = (key ^ key >> 32) * GT_RANDOM_STEP >> (64 - job->table_bits);
        while (table[place] && found[table[place] - 1].key != key)
            place = (place + 1) & mask;
        if (!table[place]) {
            found[count] = (distinct){key, count, 0};
            table[place] = ++count;
        }
        found[table[place] - 1].count++;
        ranker->ranking.ranks[row] = table[place] - 1;
    }
    return count;
}

static void rank_column(void *data, size_t column, size_t lane) {
    const ranking_job *job = data;
    rank_space *ranker = &job->rankers[lane];
    tree_ranking *ranking = &ranker->ranking;
    size_t count = find_distinct(job, column, ranker);
    sort_distinct(ranker->found, count, ranker->scratch);
    ranking->counts[count] = 0;
    for (uint32_t rank = 0; rank < count; rank++) {
        ranking->values[rank] = tree_key_number(ranker->found[rank].key);
        ranking->counts[rank] = ranker->found[rank].count;
        ranking->spare[ranker->found[rank].id] = rank;
    }
    for (size_t row = 0; row < job->rows->n_rows; row++)
        ranking->ranks[row] = ranking->spare[ranking->ranks[row]];
    ranking->n_values = count - (count > 0 && isinf(ranking->values[count - 1]));
    job->visit(job->data, column, ranking);
}

bool tree_rank_columns(gridtune_call *call, const gridtune_rows *rows,
                       void (*visit)(void *data, size_t column, const tree_ranking *ranking),
                       void *data) {
    size_t n = rows->n_rows + 1;
    ranking_job job = {rows, call->layout->n_columns, 1, NULL, visit, data};
    while ((size_t)1 << job.table_bits < 3 * n)
        job.table_bits++;
    size_t lanes = tree_lanes(call, n * job.n_columns * STEPS_PER_VALUE, n * 5 * sizeof(distinct));
    tree_arena arena = {call, GRIDTUNE_CALL, false};
    job.rankers = tree_take(&arena, lanes, sizeof *job.rankers);
    for (size_t lane = 0; !arena.failed && lane < lanes; lane++) {
        rank_space *ranker = &job.rankers[lane];
        ranker->ranking.values = tree_take(&arena, n, sizeof(double));
        ranker->ranking.counts = tree_take(&arena, n, sizeof(uint32_t));
        ranker->ranking.ranks = tree_take(&arena, n, sizeof(uint32_t));
        ranker->ranking.spare = tree_take(&arena, n, sizeof(uint32_t));
        ranker->table = tree_take(&arena, (size_t)1 << job.table_bits, sizeof(uint32_t));
        ranker->found = tree_take(&arena, n, sizeof(distinct));
        ranker->scratch = tree_take(&arena, n, sizeof(distinct));
    }
    if (arena.failed)
        return false;
    tree_for(call, lanes, job.n_columns, rank_column, &job);
    return true;
}

double tree_midpoint(double below, double above) {
    if (isinf(below))
        return below;
    double middle = below / 2 + above / 2;
    return middle > below ? middle : above;
}

size_t tree_max_levels(const gridtune_layout *layout) {
    size_t most = 0;
    for (size_t column = 0; column < layout->n_columns; column++)
        most = larger(most, layout->n_levels[column]);
    return most;
}

double tree_magnitude(const double *numbers, size_t count) {
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = fabs(numbers[i]) > most ? fabs(numbers[i]) : most;
    return most > 0 ? ldexp(1, ilogb(most)) : 1;
}
