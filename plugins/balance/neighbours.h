/* Finds, for SMOTE, the nearest rows of the same class. Numeric columns are standardised by all the
 * training rows, a missing value counts as the mean, and a factor counts as its indicators. */
#ifndef PLUGINS_BALANCE_NEIGHBOURS_H
#define PLUGINS_BALANCE_NEIGHBOURS_H

#include <gridtune/plugin.h>

typedef struct neighbour {
    double distance; /* squared, less a part that is the same for all of a row's neighbours */
    uint32_t row;
} neighbour;

/* For each of the first `n_queries` of the `n_members` rows, the `k` nearest of the others, where k
 * is below n_members. The array lasts for the call. NULL on failure. */
const neighbour *find_neighbours(gridtune_call *call, const gridtune_rows *rows,
                                 const uint32_t *members, size_t n_members, size_t n_queries,
                                 size_t k);

#endif
