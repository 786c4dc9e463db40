/* The exact search for neighbours. */
#ifndef PLUGINS_KNN_NEIGHBOURS_H
#define PLUGINS_KNN_NEIGHBOURS_H

#include "knn/knn.h"

/* The rows that are searched for together. */
#define SEARCH_ROWS 32

typedef struct neighbour {
    double distance; /* squared */
    double response;
} neighbour;

/* The k nearest rows and all that tie with the last, by distance and then by response. */
typedef struct neighbourhood {
    neighbour *list;
    size_t count;
} neighbourhood;

/* Squared distances up to this one tie with `distance`. The tolerance is caret's. */
static inline double tie_limit(double distance) {
    return distance * (1 + 1e-4);
}

/* One thread's room to search in. */
typedef struct searcher {
    kernel_batch batch;
    double *distances; /* one tile's, for each row */
    neighbourhood found[SEARCH_ROWS];
} searcher;

/* It belongs to the call. `queries` must outlast it. */
bool searcher_create(gridtune_call *call, const knn_model *model, const kernel_rows *queries,
                     searcher *made);

/* Fills `found` for up to SEARCH_ROWS of the queries, from `first`. */
void searcher_find(searcher *search, const knn_model *model, size_t k, size_t first, size_t count);

#endif
