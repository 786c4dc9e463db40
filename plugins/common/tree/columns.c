#include "common/tree/columns.h"

#include "base/random.h"

#include <math.h>

enum {
    N_DIGITS = 3,
    MAX_DIGIT_BITS = 11,
    FEW_TO_SORT = 16,
    LOOK_AHEAD = 48,  /* rows; each is a cache line of its own */
    TRIAL_ROWS = 512, /* enough to tell whether a column repeats its values */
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
    size_t trial_rows;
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

/* Moves the items to `sorted` in order of a digit of their keys above `least`, and otherwise in the
 * order that they had. `places` comes with each digit's count. */
static void sort_by_digit(const distinct *items, size_t count, uint64_t least, size_t shift,
                          size_t mask, uint32_t *places, distinct *sorted) {
    for (uint32_t digit = 0, sum = 0; digit <= mask; digit++) {
        sum += places[digit];
        places[digit] = sum - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        sorted[places[(items[i].key - least) >> shift & mask]++] = items[i];
}

/* A radix sort on the leading digits of the keys' range, and again within each run that they leave
 * tied, unless it has FEW_TO_SORT or fewer. `places` has room for N_DIGITS * count. */
static void sort_roughly(distinct *items, size_t count, distinct *scratch, uint32_t *places) {
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = items[i].key < least ? items[i].key : least;
        most = items[i].key > most ? items[i].key : most;
    }
    if (count <= FEW_TO_SORT || least == most)
        return;
    size_t bits = smaller(63 - (size_t)__builtin_clzll(count), MAX_DIGIT_BITS);
    size_t mask = ((size_t)1 << bits) - 1, range_bits = 64 - (size_t)__builtin_clzll(most - least);
    size_t shift = range_bits - smaller(range_bits, N_DIGITS * bits);

    memset(places, 0, (N_DIGITS << bits) * sizeof *places);
    for (size_t i = 0; i < count; i++)
        for (size_t d = 0; d < N_DIGITS; d++)
            places[(d << bits) + ((items[i].key - least) >> shift >> d * bits & mask)]++;
    for (size_t d = 0; d < N_DIGITS; d++)
        sort_by_digit(d % 2 ? scratch : items, count, least, shift + d * bits, mask,
                      places + (d << bits), d % 2 ? items : scratch);
    memcpy(items, scratch, count * sizeof *items);
    for (size_t start = 0, end = 1; start + FEW_TO_SORT < count; start = end++) {
        uint64_t digit = (items[start].key - least) >> shift;
        if ((items[start + FEW_TO_SORT].key - least) >> shift != digit)
            continue;
        while (end < count && (items[end].key - least) >> shift == digit)
            end++;
        sort_roughly(items + start, end - start, scratch, places);
    }
}

static uint64_t key_at(const ranking_job *job, size_t row, size_t column) {
    const double *values = job->rows->x + column;
    __builtin_prefetch(values + smaller(row + LOOK_AHEAD, job->rows->n_rows - 1) * job->n_columns);
    double x = values[row * job->n_columns];
    return tree_number_key(isnan(x) ? INFINITY : x);
}

/* Lists the rows' values, leaves each row's id in its rank, and returns how many there are. Once a
 * column shows itself to have few repeats, they are no longer sought. */
static size_t find_distinct(const ranking_job *job, size_t column, const rank_space *ranker) {
    size_t mask = ((size_t)1 << job->table_bits) - 1, n_rows = job->rows->n_rows, row = 0;
    uint32_t *table = memset(ranker->table, 0, (mask + 1) * sizeof *table);
    distinct *found = ranker->found;
    uint32_t count = 0;
    for (; row < n_rows && (row != job->trial_rows || count < row - row / 16); row++) {
        uint64_t key = key_at(job, row, column);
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
    for (; row < n_rows; row++, count++) {
        found[count] = (distinct){key_at(job, row, column), count, 1};
        ranker->ranking.ranks[row] = count;
    }
    return count;
}

static void rank_column(void *data, size_t column, size_t lane) {
    const ranking_job *job = data;
    rank_space *ranker = &job->rankers[lane];
    tree_ranking *ranking = &ranker->ranking;
    distinct *found = ranker->found;
    size_t count = find_distinct(job, column, ranker);
    sort_roughly(found, count, ranker->scratch, ranker->table);
    insertion_sort(found, count);
    uint32_t rank = 0, n_equal = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t rises = found[i].key != found[i - (i > 0)].key;
        rank += rises;
        ranking->counts[rank] = n_equal = (n_equal & (rises - 1)) + found[i].count;
        ranking->values[rank] = tree_key_number(found[i].key);
        ranking->spare[found[i].id] = rank;
    }
    for (size_t row = 0; row < job->rows->n_rows; row++)
        ranking->ranks[row] = ranking->spare[ranking->ranks[row]];
    ranking->counts[rank + 1] = 0;
    ranking->n_values = rank + !isinf(ranking->values[rank]);
    job->visit(job->data, column, ranking);
}

bool tree_rank_columns(gridtune_call *call, const gridtune_rows *rows,
                       void (*visit)(void *data, size_t column, const tree_ranking *ranking),
                       void *data) {
    size_t n = rows->n_rows + 1;
    ranking_job job = {
        rows, call->layout->n_columns, smaller(n / 8 + 1, TRIAL_ROWS), 1, NULL, visit, data};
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
    work_for(call, lanes, job.n_columns, rank_column, &job);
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
