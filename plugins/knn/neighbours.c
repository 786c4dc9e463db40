/* Rough distances, in floats, come a tile at a time. Each query keeps the rows below its cut, and
 * the cut comes down whenever its list has grown enough to repay a selection. The cut allows for
 * all rounding, and the rows that are left get their distance in double. */
#include "knn/neighbours.h"

#include "knn/sieve.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The share of a query's norm by which rounding can move its distance to a row. It covers the
 * rounding of dense rows to floats, and the cancellation in the sums for sparse ones. */
#define SLACK_SHARE 4e-6

/* The squares of distances beyond these limits are not safe in floats. */
#define LEAST_SLACK 1e-17
#define LARGEST_ROOT 1e18

#define LONG_LIST 256

bool searcher_create(gridtune_call *call, const knn_model *model, size_t k,
                     const kernel_rows *queries, searcher *made) {
    const kernel_panel *panel = &model->panel;
    size_t n_rows = smaller(queries->rows.n_rows, SEARCH_ROWS);
    size_t tile = smaller(panel->tile, panel->width);
    *made = (searcher){.model = model, .k = k};
    float *distances = NULL;
    uint64_t *sightings = NULL;
    /* Every training row can tie. */
    if (!(distances = call->allocate(call, GRIDTUNE_CALL, n_rows * tile, sizeof *distances)) ||
        !(sightings =
              call->allocate(call, GRIDTUNE_CALL, n_rows * panel->count, sizeof *sightings)) ||
        !(made->found = call->allocate(call, GRIDTUNE_CALL, panel->count, sizeof *made->found)) ||
        !kernel_batch_create(call, GRIDTUNE_CALL, queries, &made->batch))
        return false;
    for (size_t r = 0; r < n_rows; r++) {
        made->shortlists[r].sightings = sightings + r * panel->count;
        made->batch.out[r] = distances + r * tile;
    }
    return true;
}

/* ---- Rough distances ---- */

/* Moves the items below a middling one to the front. No two are equal, so both parts have some. */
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
    while (count > RANKED_ITEMS) {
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
    ISA_SELECT(sieve)->rank(list, count);
}

/* Moves the k lowest items to the front, and returns the highest of them. */
static uint64_t select_kth(uint64_t *list, size_t count, size_t k) {
    size_t low = 0;
    while (count - low > RANKED_ITEMS) {
        size_t middle = low + partition(list + low, count - low);
        *(middle < k ? &low : &count) = middle;
    }
    ISA_SELECT(sieve)->rank(list + low, count - low);
    return list[k - 1];
}

/* The greatest rough distance of a row that truly ties with, or beats, one at this rough distance.
 */
static float cut_for(const searcher *search, const shortlist *near, float distance) {
    const kernel_rows *training = &search->model->training;
    double n_roundings = (training->dense ? (double)training->n_columns : 0) + 4;
    double root =
        sqrt(tie_limit(distance)) * (1 + n_roundings * FLT_EPSILON + SLACK_SHARE) + near->slack;
    return root < LARGEST_ROOT && near->slack < SLACK_SHARE * LARGEST_ROOT ? (float)(root * root)
                                                                           : INFINITY;
}

static void prune(const searcher *search, shortlist *near) {
    uint64_t *list = near->sightings;
    near->cut = cut_for(search, near, sighted_distance(select_kth(list, near->count, search->k)));
    size_t kept = search->k;
    for (size_t i = kept; i < near->count; i++) {
        list[kept] = list[i];
        kept += !(sighted_distance(list[i]) > near->cut);
    }
    near->count = kept;
    near->prune_at = 3 * kept;
}

static void sift_tile(const searcher *search, const float *distances, size_t first_row,
                      size_t count, shortlist *near) {
    const sieve_routines *routines = ISA_SELECT(sieve);
    if (first_row == 0)
        near->cut = cut_for(search, near, routines->bound(distances, count, search->k));
    for (size_t first = 0; first < count; first += SIFTED_ROWS) {
        near->count += routines->sift(distances + first, first_row + first,
                                      smaller(SIFTED_ROWS, count - first), near->cut,
                                      near->sightings + near->count);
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
        search->shortlists[r] = (shortlist){.sightings = search->shortlists[r].sightings,
                                            .prune_at = 3 * search->k,
                                            .cut = INFINITY,
                                            .slack = SLACK_SHARE * norm + LEAST_SLACK};
    }
    batch->count = count;
    kernel_batch_prepare(batch, KERNEL_FLOAT);
    for (size_t tile = 0; tile < kernel_panel_n_tiles(panel); tile++) {
        size_t from = tile * panel->tile;
        size_t n_rows = smaller(panel->tile, panel->count - from);
        kernel_panel_measure(panel, tile, KERNEL_SQUARED_DISTANCE, batch, 0, count, 0);
        for (size_t r = 0; r < count; r++)
            sift_tile(search, batch->out[r], from, n_rows, &search->shortlists[r]);
    }
}

/* ---- Exact distances ---- */

static int compare_neighbours(const void *left, const void *right) {
    const neighbour *a = left;
    const neighbour *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->response > b->response) - (a->response < b->response);
}

/* The list is already in order but for ties and rounding. */
static void finish_order(neighbour *list, size_t count) {
    if (count > LONG_LIST) {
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
    shortlist *near = &search->shortlists[r];
    prune(search, near);
    sort(near->sightings, near->count);
    neighbour *list = search->found;
    for (size_t i = 0; i < near->count; i++) {
        size_t row = (uint32_t)near->sightings[i];
        list[i] =
            (neighbour){.distance = kernel_squared_distance(query, kernel_row_at(training, row)),
                        .response = training->rows.y[row]};
    }
    finish_order(list, near->count);
    return neighbours_within((neighbourhood){.list = list, .count = near->count}, search->k);
}
