#include "balance/neighbours.h"

#include "common/algebra/routines.h"
#include "common/arena.h"

#include <math.h>
#include <string.h>

/* The products of so many query rows with so many others are found together. */
#define BLOCK_QUERIES 32
#define BLOCK_OTHERS 96
/* In a factor with more levels than this, several share an indicator. */
#define MAX_INDICATORS 64
/* Fewer pairs than this are done before threads could start. */
#define PARALLEL_PAIRS 200000

typedef struct neighbour_search {
    const uint32_t *members;
    size_t n_members;
    size_t n_queries;
    size_t k;
    size_t stride;
    double *points; /* a vector for each member */
    double *norms;  /* squared */
    neighbour *found;
} neighbour_search;

/* The moments of a column's values that are not missing, kept up to date as Welford did. */
typedef struct moments {
    double count;
    double mean;
    double squares;
} moments;

static void measure_columns(const gridtune_rows *rows, size_t n_columns, moments *columns) {
    for (size_t i = 0; i < rows->n_rows; i++)
        for (size_t j = 0; j < n_columns; j++) {
            double value = rows->x[i * n_columns + j];
            if (isnan(value))
                continue;
            double deviation = value - columns[j].mean;
            columns[j].count++;
            columns[j].mean += deviation / columns[j].count;
            columns[j].squares += deviation * (value - columns[j].mean);
        }
}

static size_t n_indicators(const gridtune_layout *layout, size_t j) {
    return layout->n_levels ? smaller(layout->n_levels[j], MAX_INDICATORS) : 0;
}

static void make_point(const gridtune_layout *layout, const moments *columns, const double *row,
                       double *point) {
    for (size_t j = 0; j < layout->n_columns; point += larger(n_indicators(layout, j), 1), j++) {
        if (isnan(row[j]) || !(columns[j].squares > 0))
            continue;
        if (n_indicators(layout, j))
            point[(size_t)row[j] % MAX_INDICATORS] = 1;
        else if (layout->is_categorical && layout->is_categorical[j])
            *point = row[j];
        else
            *point = (row[j] - columns[j].mean) / sqrt(columns[j].squares / columns[j].count);
    }
}

/* Puts a row among the nearest, which are in order. The earlier of two at one distance stays first.
 */
static void insert(neighbour *nearest, size_t k, neighbour candidate) {
    size_t place = k - 1;
    for (; place > 0 && candidate.distance < nearest[place - 1].distance; place--)
        nearest[place] = nearest[place - 1];
    nearest[place] = candidate;
}

static void search_block(void *data, size_t block, size_t lane) {
    (void)lane;
    const neighbour_search *search = data;
    size_t stride = search->stride;
    size_t k = search->k;
    size_t first = block * BLOCK_QUERIES;
    vector_set queries = vectors_leading(search->points + first * stride, stride,
                                         smaller(BLOCK_QUERIES, search->n_queries - first));
    for (size_t i = first * k; i < (first + queries.count) * k; i++)
        search->found[i] = (neighbour){INFINITY, search->members[i / k]};
    double distances[BLOCK_QUERIES][BLOCK_OTHERS];
    for (size_t start = 0; start < search->n_members; start += BLOCK_OTHERS) {
        size_t count = smaller(BLOCK_OTHERS, search->n_members - start);
        for (size_t i = 0; i < queries.count; i++)
            memcpy(distances[i], search->norms + start, count * sizeof(double));
        ALGEBRA->cross((matrix_block){&distances[0][0], BLOCK_OTHERS, ALGEBRA_WHOLE}, -2, queries,
                       vectors_leading(search->points + start * stride, stride, count), stride);
        for (size_t i = 0; i < queries.count; i++) {
            neighbour *nearest = search->found + (first + i) * k;
            for (size_t other = 0; other < count; other++)
                if (distances[i][other] < nearest[k - 1].distance && start + other != first + i)
                    insert(nearest, k,
                           (neighbour){distances[i][other], search->members[start + other]});
        }
    }
}

const neighbour *find_neighbours(gridtune_call *call, const gridtune_rows *rows,
                                 const uint32_t *members, size_t n_members, size_t n_queries,
                                 size_t k) {
    const gridtune_layout *layout = call->layout;
    size_t length = 0;
    for (size_t j = 0; j < layout->n_columns; j++)
        length += larger(n_indicators(layout, j), 1);
    neighbour_search search = {.members = members,
                               .n_members = n_members,
                               .n_queries = n_queries,
                               .k = k,
                               .stride = algebra_packed(length)};
    scope_arena arena = {.call = call, .scope = GRIDTUNE_CALL};
    moments *columns = arena_allocate(&arena, layout->n_columns, sizeof *columns);
    search.points = arena_allocate(&arena, n_members, search.stride * sizeof(double));
    search.norms = arena_allocate(&arena, n_members, sizeof(double));
    search.found = arena_allocate(&arena, n_queries, k * sizeof(neighbour));
    if (arena.failed)
        return NULL;
    measure_columns(rows, layout->n_columns, columns);
    for (size_t i = 0; i < n_members; i++) {
        double *point = search.points + i * search.stride;
        make_point(layout, columns, rows->x + members[i] * layout->n_columns, point);
        search.norms[i] = ALGEBRA->dot(point, point, length);
    }
    work_for(call, n_queries * n_members < PARALLEL_PAIRS ? 1 : call->lanes,
             (n_queries + BLOCK_QUERIES - 1) / BLOCK_QUERIES, search_block, &search);
    call->release(call, search.points);
    return search.found;
}
