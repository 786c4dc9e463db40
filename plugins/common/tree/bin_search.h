/* Puts every row in bins that were chosen on a sample, which saves sorting a tall column. */
#ifndef PLUGINS_COMMON_TREE_BIN_SEARCH_H
#define PLUGINS_COMMON_TREE_BIN_SEARCH_H

#include "common/tree/bins.h"

/* Writes the codes of some ordered features of dense rows. The bins are cut halfway between their
 * ranges, which then widen to hold all their rows. */
void tree_search_bins(gridtune_call *call, const gridtune_rows *rows, tree_bins *const *features,
                      size_t n_features);

#endif
