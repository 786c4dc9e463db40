#include "common/tree/columns.h"

#include "base/random.h"
#include "common/sparse_matrix.h"

enum {
    MIN_BUCKETS_PER_ROW = 3, /* in the hash table of distinct values */
    PREFETCH_ROWS = 48,      /* rows; each is a cache line of its own */
    PROBE_ROWS = 512,        /* enough to tell whether a column repeats its values */
    STEPS_PER_VALUE = 15
};

/* Counts each column's missing values or, in sparse rows, which have none, its entries. */
static void count_per_column(const gridtune_rows *rows, size_t n_columns, uint64_t *counts) {
    if (rows->starts)
        for (size_t e = rows->starts[0]; e < rows->starts[rows->n_rows]; e++)
            counts[rows->columns[e]]++;
    else
        for (size_t row = 0; row < rows->n_rows; row++)
            for (size_t column = 0; column < n_columns; column++)
                counts[column] += isnan(rows->x[row * n_columns + column]) != 0;
}

bool tree_list_features(gridtune_call *call, const gridtune_rows *rows, uint32_t unordered_from,
                        tree_features *features) {
    size_t n_columns = call->layout->n_columns;
    if (rows->n_rows > TREE_MAX_ROWS)
        return call->fail(call, "trees take at most %d rows, not %zu; train on a sample",
                          TREE_MAX_ROWS, rows->n_rows);
    scope_arena arena = {call, GRIDTUNE_SPLIT, false};
    features->items = arena_allocate(&arena, 2 * n_columns, sizeof *features->items);
    features->first = arena_allocate(&arena, n_columns + 1, sizeof *features->first);
    arena.scope = GRIDTUNE_CALL;
    uint64_t *counts = arena_allocate(&arena, n_columns, sizeof *counts);
    if (arena.failed)
        return false;
    count_per_column(rows, n_columns, counts);
    uint32_t count = 0;
    for (uint32_t column = 0; column < n_columns; column++) {
        tree_feature_kind kind = call->layout->n_levels[column] >= unordered_from ? TREE_UNORDERED
                                 : counts[column] && !rows->starts ? TREE_MISSING_LAST
                                                                   : TREE_COMPLETE;
        bool mostly_zero = rows->starts && TREE_ROWS_PER_ENTRY * counts[column] < rows->n_rows;
        uint32_t n_stored = (uint32_t)(mostly_zero ? counts[column] : rows->n_rows);
        features->items[count++] = (tree_feature){column, kind, n_stored};
        if (kind == TREE_MISSING_LAST)
            features->items[count++] = (tree_feature){column, TREE_MISSING_FIRST, n_stored};
        features->first[column + 1] = count;
    }
    features->count = count;
    return true;
}

/* ---- Ranking. Columns often repeat their values, so only the distinct ones are sorted. ---- */

typedef struct rank_workspace {
    tree_ranking ranking;
    uint32_t *table;        /* open addressing: ids plus 1 */
    gt_sort_item *distinct; /* each with its id, in order of first appearance, as its row */
} rank_workspace;

typedef struct ranking_job {
    const gridtune_rows *rows;
    size_t n_columns;
    const tree_features *features;
    tree_part part;
    sparse_matrix columns;      /* of sparse rows */
    rank_workspace *workspaces; /* one for each thread */
    void (*visit)(void *data, size_t column, const tree_ranking *ranking);
    void *data;
} ranking_job;

/* The values of a column's stored rows. */
typedef struct column_view {
    const double *values;
    size_t stride;
    size_t count;
} column_view;

/* Sets the ranking's stored rows. May use its `values` as scratch space. */
static column_view view_column(const ranking_job *job, size_t column, tree_ranking *ranking) {
    const gridtune_rows *rows = job->rows;
    ranking->n_stored = job->features->items[job->features->first[column]].n_stored;
    ranking->rows = NULL;
    if (job->part.sample) {
        ranking->n_stored = job->part.n_sampled;
        for (size_t i = 0; i < ranking->n_stored; i++)
            ranking->values[i] = rows->x[job->part.sample[i] * job->n_columns + column];
        return (column_view){ranking->values, 1, ranking->n_stored};
    }
    if (!rows->starts)
        return (column_view){rows->x + column, job->n_columns, rows->n_rows};
    size_t first = job->columns.starts[column];
    if (ranking->n_stored < rows->n_rows) {
        ranking->rows = job->columns.indices + first;
        return (column_view){job->columns.values + first, 1, ranking->n_stored};
    }
    memset(ranking->values, 0, rows->n_rows * sizeof *ranking->values);
    for (size_t e = first; e < job->columns.starts[column + 1]; e++)
        ranking->values[job->columns.indices[e]] = job->columns.values[e];
    return (column_view){ranking->values, 1, rows->n_rows};
}

static uint64_t key_at(column_view column, size_t row) {
    __builtin_prefetch(column.values +
                       smaller(row + PREFETCH_ROWS, column.count - 1) * column.stride);
    double x = column.values[row * column.stride];
    return gt_number_key(isnan(x) ? INFINITY : x);
}

static size_t table_bits_for(size_t n_rows) {
    return 64 - (size_t)__builtin_clzll(MIN_BUCKETS_PER_ROW * (n_rows + 1));
}

/* Lists the distinct values, puts each row's id in `ranks`, and returns how many there are. If
 * the first rows hardly repeat, the others skip the hash table and each get an id. */
static size_t find_distinct(column_view column, const rank_workspace *workspace) {
    size_t n_rows = column.count, row = 0, probe_rows = smaller(n_rows / 8 + 1, PROBE_ROWS);
    size_t table_bits = table_bits_for(n_rows), mask = ((size_t)1 << table_bits) - 1;
    uint32_t *table = memset(workspace->table, 0, (mask + 1) * sizeof *table);
    gt_sort_item *distinct = workspace->distinct;
    uint32_t count = 0;
    for (; row < n_rows && (row != probe_rows || count < row - row / 16); row++) {
        uint64_t key = key_at(column, row);
        size_t bucket = (key ^ key >> 32) * GT_RANDOM_STEP >> (64 - table_bits);
        while (table[bucket] && distinct[table[bucket] - 1].key != key)
            bucket = (bucket + 1) & mask;
        if (!table[bucket]) {
            distinct[count] = (gt_sort_item){key, count, 0};
            table[bucket] = ++count;
        }
        distinct[table[bucket] - 1].count++;
        workspace->ranking.ranks[row] = table[bucket] - 1;
    }
    for (; row < n_rows; row++, count++) {
        distinct[count] = (gt_sort_item){key_at(column, row), count, 1};
        workspace->ranking.ranks[row] = count;
    }
    return count;
}

static void rank_column(void *data, size_t column, size_t thread) {
    const ranking_job *job = data;
    if (job->part.is_skipped && job->part.is_skipped[column])
        return;
    rank_workspace *workspace = &job->workspaces[thread];
    tree_ranking *ranking = &workspace->ranking;
    gt_sort_item *distinct = workspace->distinct;
    size_t count = find_distinct(view_column(job, column, ranking), workspace);
    if (ranking->rows) {
        distinct[count] = (gt_sort_item){gt_number_key(0), (uint32_t)count,
                                         (uint32_t)(job->rows->n_rows - ranking->n_stored)};
        count++;
    }
    gt_radix_sort(distinct, count);
    uint32_t rank = 0, n_equal = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t rises = distinct[i].key != distinct[i - (i > 0)].key;
        rank += rises;
        ranking->counts[rank] = n_equal = (n_equal & (rises - 1)) + distinct[i].count;
        ranking->values[rank] = gt_key_number(distinct[i].key);
        ranking->scratch[distinct[i].row] = rank;
    }
    for (size_t row = 0; row < ranking->n_stored; row++)
        ranking->ranks[row] = ranking->scratch[ranking->ranks[row]];
    ranking->zero_rank = ranking->rows ? ranking->scratch[count - 1] : 0;
    ranking->counts[rank + 1] = 0;
    ranking->n_values = rank + !isinf(ranking->values[rank]);
    job->visit(job->data, column, ranking);
}

static bool gather_columns(gridtune_call *call, const gridtune_rows *rows, sparse_matrix *columns) {
    if (!sparse_matrix_init(call, GRIDTUNE_CALL, columns, call->layout->n_columns))
        return false;
    for (size_t e = rows->starts[0]; e < rows->starts[rows->n_rows]; e++)
        sparse_matrix_counts(columns)[rows->columns[e]]++;
    if (!sparse_matrix_allocate(call, GRIDTUNE_CALL, columns))
        return false;
    for (size_t row = 0; row < rows->n_rows; row++)
        for (size_t e = rows->starts[row]; e < rows->starts[row + 1]; e++)
            sparse_matrix_append(columns, rows->columns[e], row, rows->entries[e]);
    return true;
}

bool tree_rank_columns(gridtune_call *call, const gridtune_rows *rows,
                       const tree_features *features, tree_part part,
                       void (*visit)(void *data, size_t column, const tree_ranking *ranking),
                       void *data) {
    size_t n = (part.sample ? part.n_sampled : rows->n_rows) + 1;
    ranking_job job = {.rows = rows,
                       .n_columns = call->layout->n_columns,
                       .features = features,
                       .part = part,
                       .visit = visit,
                       .data = data};
    if (rows->starts && !gather_columns(call, rows, &job.columns))
        return false;
    size_t n_threads =
        tree_job_threads(call, n * job.n_columns * STEPS_PER_VALUE, n * 5 * sizeof(gt_sort_item));
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    job.workspaces = arena_allocate(&arena, n_threads, sizeof *job.workspaces);
    for (size_t thread = 0; !arena.failed && thread < n_threads; thread++) {
        rank_workspace *workspace = &job.workspaces[thread];
        workspace->ranking.values = arena_allocate(&arena, n, sizeof(double));
        workspace->ranking.counts = arena_allocate(&arena, n, sizeof(uint32_t));
        workspace->ranking.ranks = arena_allocate(&arena, n, sizeof(uint32_t));
        workspace->ranking.scratch = arena_allocate(&arena, n, sizeof(uint32_t));
        workspace->table =
            arena_allocate(&arena, (size_t)1 << table_bits_for(n - 1), sizeof(uint32_t));
        workspace->distinct = arena_allocate(&arena, 2 * n, sizeof(gt_sort_item));
    }
    if (arena.failed)
        return false;
    work_for(call, n_threads, job.n_columns, rank_column, &job);
    sparse_matrix_release(call, job.columns);
    return true;
}

double tree_midpoint(double below, double above) {
    if (isinf(below))
        return below;
    double middle = below / 2 + above / 2;
    return middle > below ? middle : above;
}

size_t tree_max_levels(const gridtune_layout *layout) {
    size_t largest = 0;
    for (size_t column = 0; column < layout->n_columns; column++)
        largest = larger(largest, layout->n_levels[column]);
    return largest;
}

double tree_power_of_two_scale(const double *numbers, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fabs(numbers[i]) > largest ? fabs(numbers[i]) : largest;
    return largest > 0 ? ldexp(1, ilogb(largest)) : 1;
}
