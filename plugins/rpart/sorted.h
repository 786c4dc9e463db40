/* A split's rows, sorted once along each feature. A numeric feature leaves out the rows of its
 * lowest value, which a search from the top never needs, or if it is mostly zeros, those. */
#ifndef PLUGINS_RPART_SORTED_H
#define PLUGINS_RPART_SORTED_H

#include "common/tree/columns.h"

typedef struct rpart_entry {
    uint32_t row;
    uint32_t rank; /* for a factor, the level's key */
} rpart_entry;

typedef struct rpart_list {
    rpart_entry *entries;
    uint32_t count;
    uint32_t left_out_rank; /* any entry of a lower one is negative */
    size_t n_before;        /* entries in the lists before it */
    double left_out_value;
} rpart_list;

typedef struct rpart_sorted {
    tree_features features;
    rpart_list *lists; /* for each feature */
    size_t n_entries;
} rpart_sorted;

/* The split's lists, from its memo if they are there; or NULL. */
const rpart_sorted *rpart_sorted_of(gridtune_call *call, const gridtune_rows *rows);

#endif
