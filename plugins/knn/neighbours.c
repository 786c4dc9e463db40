/* The search has two passes. The first computes approximate distances in floats, a tile of training
 * rows at a time. Each query keeps the rows below a cutoff as candidates, and lowers the cutoff
 * whenever its list has tripled. The cutoff allows for all rounding, so no true neighbour is lost.
 * The second pass computes the candidates' distances in double, and sorts them. */
#include "knn/neighbours.h"

#include "base/compare.h"
#include "common/arena.h"
#include "knn/prefilter.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The share of a query's norm by which rounding can move its distance to a row. It covers the
 * rounding of dense rows to floats, and the cancellation in the sums for sparse ones. */
#define RELATIVE_ERROR 4e-6

/* The squares of distances beyond these limits are not safe in floats. */
#define MIN_ERROR 1e-17
#define MAX_DISTANCE 1e18

#define INSERTION_SORT_ITEMS 256

bool searcher_create(gridtune_call *call, const knn_model *model, size_t k,
                     const kernel_rows *queries, searcher *search) {
    const kernel_panel *panel = &model->panel;
    size_t n_rows = smaller(queries->rows.n_rows, BATCH_QUERIES);
    size_t tile = smaller(panel->tile, panel->width);
    *search = (searcher){.model = model, .k = k};
    scope_arena arena = {.call = call, .scope = GRIDTUNE_CALL};
    float *distances = arena_allocate(&arena, n_rows * tile, sizeof *distances);
    /* Every training row can tie, so every list has room for all of them. */
    uint64_t *candidates = arena_allocate(&arena, n_rows * panel->count, sizeof *candidates);
    search->found = arena_allocate(&arena, panel->count, sizeof *search->found);
    if (arena.failed)
        return false;
    if (!kernel_batch_create(call, GRIDTUNE_CALL, queries, &search->batch))
        return false;
    for (size_t r = 0; r < n_rows; r++) {
        search->candidate_lists[r].candidates = candidates + r * panel->count;
        search->batch.out[r] = distances + r * tile;
    }
    return true;
}

/* ---- Approximate distances ---- */

/* Partitions around a median-of-three pivot. No two items are equal, so neither part is empty. */
static size_t partition(uint64_t *list, size_t count) {
    uint64_t low = smaller(list[count / 4], list[count / 2]);
    uint64_t high = larger(list[count / 4], list[count / 2]);
    uint64_t middle = larger(low, smaller(high, list[count - 1]));
    size_t n_front = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t item = list[i];
        list[i] = list[n_front];
        list[n_front] = item;
        n_front += item < middle;
    }
    return n_front;
}

static void sort(uint64_t *list, size_t count) {
    while (count > SMALL_SORT_ITEMS) {
        size_t n_front = partition(list, count);
        if (n_front < count / 2) {
            sort(list, n_front);
            list += n_front;
            count -= n_front;
        } else {
            sort(list + n_front, count - n_front);
            count = n_front;
        }
    }
    ISA_SELECT(prefilter)->sort_small(list, count);
}

/* Moves the k lowest items to the front, and returns the highest of them. */
static uint64_t select_kth(uint64_t *list, size_t count, size_t k) {
    size_t low = 0;
    while (count - low > SMALL_SORT_ITEMS) {
        size_t middle = low + partition(list + low, count - low);
        if (middle < k)
            low = middle;
        else
            count = middle;
    }
    ISA_SELECT(prefilter)->sort_small(list + low, count - low);
    return list[k - 1];
}

/* The greatest approximate distance that a row can have, and still be as near in exact terms as a
 * row at this approximate distance. */
static float cutoff_for(const searcher *search, const candidate_list *near, float distance) {
    const kernel_rows *training = &search->model->training;
    double n_roundings = (training->dense ? (double)training->n_columns : 0) + 4;
    double root = sqrt(tie_limit(distance)) * (1 + n_roundings * FLT_EPSILON + RELATIVE_ERROR) +
                  near->rounding_error;
    return root < MAX_DISTANCE && near->rounding_error < RELATIVE_ERROR * MAX_DISTANCE
               ? (float)(root * root)
               : INFINITY;
}

static void prune(const searcher *search, candidate_list *near) {
    uint64_t *list = near->candidates;
    near->cutoff =
        cutoff_for(search, near, candidate_distance(select_kth(list, near->count, search->k)));
    size_t kept = search->k;
    for (size_t i = kept; i < near->count; i++) {
        list[kept] = list[i];
        kept += !(candidate_distance(list[i]) > near->cutoff);
    }
    near->count = kept;
    near->prune_at = 3 * kept;
}

static void filter_tile(const searcher *search, const float *distances, size_t first_row,
                        size_t count, candidate_list *near) {
    const prefilter_routines *routines = ISA_SELECT(prefilter);
    if (first_row == 0)
        near->cutoff =
            cutoff_for(search, near, routines->kth_upper_bound(distances, count, search->k));
    for (size_t first = 0; first < count; first += FILTER_ROWS) {
        near->count += routines->filter(distances + first, first_row + first,
                                        smaller(FILTER_ROWS, count - first), near->cutoff,
                                        near->candidates + near->count);
        if (near->count >= near->prune_at)
            prune(search, near);
    }
}

void searcher_run(searcher *search, size_t first, size_t count) {
    const kernel_panel *panel = &search->model->panel;
    kernel_batch *batch = &search->batch;
    for (size_t r = 0; r < count; r++) {
        double norm = sqrt(kernel_squared_norm(kernel_row_at(batch->source, first + r)));
        batch->rows[r] = (uint32_t)(first + r);
        search->candidate_lists[r] =
            (candidate_list){.candidates = search->candidate_lists[r].candidates,
                             .prune_at = 3 * search->k,
                             .cutoff = INFINITY,
                             .rounding_error = RELATIVE_ERROR * norm + MIN_ERROR};
    }
    batch->count = count;
    kernel_batch_prepare(batch, KERNEL_FLOAT);
    for (size_t tile = 0; tile < kernel_panel_n_tiles(panel); tile++) {
        size_t from = tile * panel->tile;
        size_t n_rows = smaller(panel->tile, panel->count - from);
        kernel_panel_measure(panel, tile, KERNEL_SQUARED_DISTANCE, batch, 0, count, 0);
        for (size_t r = 0; r < count; r++)
            filter_tile(search, batch->out[r], from, n_rows, &search->candidate_lists[r]);
    }
}

/* ---- Exact distances ---- */

static int compare_neighbours(const void *left, const void *right) {
    const neighbour *a = left;
    const neighbour *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return GT_COMPARE(a->response, b->response);
}

/* The list is already in order but for ties and rounding. */
static void sort_neighbours(neighbour *list, size_t count) {
    if (count > INSERTION_SORT_ITEMS) {
        qsort(list, count, sizeof *list, compare_neighbours);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        neighbour item = list[i];
        size_t j = i;
        for (; j > 0 && compare_neighbours(&item, &list[j - 1]) < 0; j--)
            list[j] = list[j - 1];
        list[j] = item;
    }
}

neighbourhood searcher_result(searcher *search, size_t r) {
    const kernel_rows *training = &search->model->training;
    row_view query = kernel_row_at(search->batch.source, search->batch.rows[r]);
    candidate_list *near = &search->candidate_lists[r];
    prune(search, near);
    sort(near->candidates, near->count);
    neighbour *list = search->found;
    for (size_t i = 0; i < near->count; i++) {
        size_t row = (uint32_t)near->candidates[i];
        list[i] =
            (neighbour){.distance = kernel_squared_distance(query, kernel_row_at(training, row)),
                        .response = training->rows.y[row]};
    }
    sort_neighbours(list, near->count);
    return neighbours_within((neighbourhood){.list = list, .count = near->count}, search->k);
}
