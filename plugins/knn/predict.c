#include "knn/neighbours.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* The share of the memory allowance that remembered neighbours may take. */
#define MEMORY_SHARE 0.5
#define USUAL_TIES 2.0 /* neighbours, for each that is asked for */

/* The split's memo: neighbours for every k up to `k`. Rows that found no room are searched for
 * again, so memory stays bounded however many rows there are, and however many tie. */
typedef struct remembered {
    size_t k;
    neighbourhood *of_rows; /* `list` is NULL where none is kept */
    neighbour *pool;
    size_t capacity;
    atomic_size_t n_used; /* with those that found no room */
    atomic_size_t n_rows;
} remembered;

typedef struct prediction {
    knn_model model;
    kernel_rows queries;
    size_t k;
    bool by_distance;
    size_t n_classes;
    const gridtune_output *output;
    remembered *known;
    searcher *searchers; /* by lane; NULL if every row is remembered */
    double *votes;       /* by lane, `votes_stride` apart */
    size_t votes_stride;
} prediction;

/* ---- Answers ---- */

static neighbourhood voters(const prediction *work, neighbourhood near) {
    /* Under distance weights, rows at distance 0 outweigh all others. */
    bool exact = work->by_distance && near.list[0].distance == 0;
    return neighbours_within(near, exact ? 1 : work->k);
}

/* A distance that overflowed still gets a weight, lest all of a row's weights be 0. */
static double weight_of(const prediction *work, neighbour voter) {
    if (!work->by_distance || voter.distance == 0)
        return 1;
    return 1 / sqrt(voter.distance < DBL_MAX ? voter.distance : DBL_MAX);
}

static double average(const prediction *work, neighbourhood near) {
    double sum = 0;
    double total = 0;
    for (size_t i = 0; i < near.count; i++) {
        double weight = weight_of(work, near.list[i]);
        sum += weight * near.list[i].response;
        total += weight;
    }
    return sum / total;
}

/* Of classes with equal votes, the one with the nearest row wins. */
static void classify(const prediction *work, neighbourhood near, double *votes, size_t row) {
    memset(votes, 0, work->n_classes * sizeof *votes);
    for (size_t i = 0; i < near.count; i++)
        votes[(size_t)near.list[i].response] += weight_of(work, near.list[i]);
    double total = 0;
    double most = 0;
    for (size_t c = 0; c < work->n_classes; c++) {
        total += votes[c];
        most = votes[c] > most ? votes[c] : most;
    }
    const neighbour *winner = near.list;
    while (votes[(size_t)winner->response] < most)
        winner++;
    const gridtune_output *output = work->output;
    if (output->values)
        output->values[row] = winner->response;
    if (output->margins && work->n_classes == 2)
        output->margins[row] = (votes[1] - votes[0]) / total;
    for (size_t c = 0; output->probabilities && c < work->n_classes; c++)
        output->probabilities[row * work->n_classes + c] = votes[c] / total;
}

/* ---- Searching and remembering ---- */

static void remember(remembered *known, size_t row, neighbourhood near) {
    size_t start = atomic_fetch_add(&known->n_used, near.count);
    if (start + near.count > known->capacity)
        return;
    near.list = memcpy(known->pool + start, near.list, near.count * sizeof *near.list);
    known->of_rows[row] = near;
    known->n_rows++;
}

static void predict_batch(void *data, size_t item, size_t lane) {
    const prediction *work = data;
    remembered *known = work->known;
    size_t first = item * SEARCH_ROWS;
    size_t count = smaller(SEARCH_ROWS, work->queries.rows.n_rows - first);
    /* The pool fills in order, so a batch is complete if its last row is there. */
    bool is_known = known->of_rows[first + count - 1].list != NULL;
    if (!is_known)
        searcher_run(&work->searchers[lane], first, count);
    for (size_t row = first; row < first + count; row++) {
        neighbourhood near =
            is_known ? known->of_rows[row] : searcher_result(&work->searchers[lane], row - first);
        if (!is_known)
            remember(known, row, near);
        if (work->n_classes > 0)
            classify(work, voters(work, near), work->votes + lane * work->votes_stride, row);
        else
            work->output->values[row] = average(work, voters(work, near));
    }
}

static bool start_remembering(gridtune_call *call, size_t k, size_t capacity, size_t n_rows,
                              remembered *known) {
    call->release(call, known->of_rows);
    call->release(call, known->pool);
    *known = (remembered){.k = k, .capacity = capacity};
    return (known->of_rows = call->allocate(call, GRIDTUNE_SPLIT, n_rows, sizeof(neighbourhood))) &&
           (known->pool = call->allocate(call, GRIDTUNE_SPLIT, capacity, sizeof(neighbour)));
}

/* The first search has room for some ties. If it met more, the second has room for them all. */
static bool prepare_memo(gridtune_call *call, const prediction *work) {
    remembered *known = work->known;
    size_t n_rows = work->queries.rows.n_rows;
    size_t k = larger(known->k, larger(work->model.k, work->k));
    double wanted = known->k < k ? (double)n_rows * (double)k * USUAL_TIES : (double)known->n_used;
    double most =
        work->model.searching ? MEMORY_SHARE * (double)call->memory / sizeof(neighbour) : 0;
    size_t capacity = (size_t)fmin(wanted, most);
    return (known->k == k && capacity <= known->capacity) ||
           start_remembering(call, k, capacity, n_rows, known);
}

static bool create_searchers(gridtune_call *call, size_t n_lanes, prediction *work) {
    if (!knn_pack(call, GRIDTUNE_CALL, &work->model))
        return false;
    work->searchers = call->allocate(call, GRIDTUNE_CALL, n_lanes, sizeof *work->searchers);
    for (size_t lane = 0; work->searchers && lane < n_lanes; lane++)
        if (!searcher_create(call, &work->model, work->known->k, &work->queries,
                             &work->searchers[lane]))
            return false;
    return work->searchers != NULL;
}

bool knn_predict(gridtune_call *call, const void *fitted, const gridtune_rows *rows,
                 const gridtune_output *output) {
    const knn_model *model = fitted;
    prediction work = {.model = *model,
                       .queries = kernel_rows_like(&model->training, rows),
                       .k = knn_k(call, &model->training),
                       .by_distance = call->values[KNN_WEIGHTS].number == KNN_DISTANCE,
                       .n_classes = call->layout->n_classes,
                       .output = output,
                       .known = call->memo(call, GRIDTUNE_SPLIT, sizeof *work.known),
                       .votes_stride = kernel_padded(call->layout->n_classes)};
    if (!work.known || !prepare_memo(call, &work))
        return false;
    size_t n_batches = (rows->n_rows + SEARCH_ROWS - 1) / SEARCH_ROWS;
    size_t n_lanes = work.known->n_rows < rows->n_rows && n_batches > 1 ? call->lanes : 1;
    work.votes = call->allocate(call, GRIDTUNE_CALL, n_lanes * work.votes_stride, sizeof(double));
    if (!work.votes ||
        (work.known->n_rows < rows->n_rows && !create_searchers(call, n_lanes, &work)))
        return false;
    work_for(call, n_lanes, n_batches, predict_batch, &work);
    return true;
}
