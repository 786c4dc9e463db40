/* Distances come a tile at a time. Each row keeps those below its cut, and the cut comes down
 * whenever its list has grown long enough to repay a selection. */
#include "knn/neighbours.h"

#include "knn/sieve.h"

#include <math.h>

/* Distances that are sifted with one cut. */
#define SIFT_WIDTH 128

#define INSERTION_LENGTH 12

bool searcher_create(gridtune_call *call, const knn_model *model, const kernel_rows *queries,
                     searcher *made) {
    const kernel_panel *panel = &model->panel;
    size_t n_rows = kernel_least(queries->rows.n_rows, SEARCH_ROWS);
    size_t tile = kernel_least(panel->tile, panel->width);
    made->distances = call->allocate(call, GRIDTUNE_CALL, n_rows * tile, sizeof(double));
    if (!made->distances || !kernel_batch_create(call, GRIDTUNE_CALL, queries, &made->batch))
        return false;
    /* Every training row can tie. Pages that no tie reaches cost nothing. */
    neighbour *lists = call->allocate(call, GRIDTUNE_CALL, n_rows * panel->count, sizeof *lists);
    for (size_t r = 0; lists && r < n_rows; r++) {
        made->found[r].list = lists + r * panel->count;
        made->batch.out[r] = made->distances + r * tile;
    }
    return lists != NULL;
}

static bool precedes(neighbour a, neighbour b) {
    return (a.distance < b.distance) | ((a.distance == b.distance) & (a.response < b.response));
}

/* Moves to the front those that precede the pivot or, with `equals`, do not follow it. */
static inline size_t partition(neighbour *list, size_t count, neighbour pivot, bool equals) {
    size_t n_front = 0;
    for (size_t i = 0; i < count; i++) {
        neighbour item = list[i];
        list[i] = list[n_front];
        list[n_front] = item;
        n_front += equals ? !precedes(pivot, item) : precedes(item, pivot);
    }
    return n_front;
}

static void insertion_sort(neighbour *list, size_t count) {
    for (size_t i = 1; i < count; i++) {
        neighbour item = list[i];
        size_t j = i;
        for (; j > 0 && precedes(item, list[j - 1]); j--)
            list[j] = list[j - 1];
        list[j] = item;
    }
}

/* Quicksort of list[low] to list[high - 1], carried only so far that the places from `from` up to
 * `to` hold what they would if it were complete. */
static void sort_places(neighbour *list, size_t low, size_t high, size_t from, size_t to) {
    while (low < to && from < high) {
        if (high - low <= INSERTION_LENGTH) {
            insertion_sort(list + low, high - low);
            return;
        }
        neighbour sample[3] = {list[low], list[low + (high - low) / 2], list[high - 1]};
        insertion_sort(sample, 3);
        size_t left_end = low + partition(list + low, high - low, sample[1], false);
        size_t right_start = left_end;
        if (left_end == low)
            right_start += partition(list + low, high - low, sample[1], true);
        if (left_end - low < high - right_start) {
            sort_places(list, low, left_end, from, to);
            low = right_start;
        } else {
            sort_places(list, right_start, high, from, to);
            high = left_end;
        }
    }
}

/* Keeps the k nearest and their ties, and returns the new cut. */
static double prune(neighbourhood *near, size_t k) {
    sort_places(near->list, 0, near->count, k - 1, k);
    double cut = tie_limit(near->list[k - 1].distance);
    size_t kept = k;
    for (size_t i = k; i < near->count; i++) {
        near->list[kept] = near->list[i];
        kept += !(near->list[i].distance > cut);
    }
    near->count = kept;
    return cut;
}

typedef struct progress {
    double cut;
    size_t prune_at;
} progress;

static void sift_tile(const double *distances, const double *responses, size_t count, size_t k,
                      neighbourhood *near, progress *so_far) {
    const sieve_routines *routines = ISA_SELECT(sieve);
    for (size_t first = 0, width = SIFT_WIDTH; first < count; first += width) {
        width = isinf(so_far->cut) ? KERNEL_STRIDE : SIFT_WIDTH;
        near->count +=
            routines->sift(distances + first, responses + first, kernel_least(width, count - first),
                           so_far->cut, near->list + near->count);
        if (near->count >= so_far->prune_at) {
            so_far->cut = prune(near, k);
            so_far->prune_at = 2 * near->count + INSERTION_LENGTH;
        }
    }
}

void searcher_find(searcher *search, const knn_model *model, size_t k, size_t first, size_t count) {
    const kernel_panel *panel = &model->panel;
    kernel_batch *batch = &search->batch;
    progress so_far[SEARCH_ROWS];
    for (size_t r = 0; r < count; r++) {
        batch->rows[r] = (uint32_t)(first + r);
        search->found[r].count = 0;
        so_far[r] = (progress){.cut = INFINITY, .prune_at = 2 * k};
    }
    batch->count = count;
    kernel_batch_prepare(batch, KERNEL_DOUBLE);
    for (size_t tile = 0; tile < kernel_panel_n_tiles(panel); tile++) {
        size_t from = tile * panel->tile;
        size_t n_rows = kernel_least(panel->tile, panel->count - from);
        kernel_panel_measure(panel, tile, KERNEL_SQUARED_DISTANCE, batch, 0, count, 0);
        for (size_t r = 0; r < count; r++)
            sift_tile(batch->out[r], model->training.rows.y + from, n_rows, k, &search->found[r],
                      &so_far[r]);
    }
    for (size_t r = 0; r < count; r++) {
        neighbourhood *near = &search->found[r];
        prune(near, k);
        sort_places(near->list, 0, near->count, 0, near->count);
    }
}
