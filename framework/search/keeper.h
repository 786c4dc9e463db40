/* A model that its plugin cannot save stays in the runner that fitted it. */
#ifndef GT_SEARCH_KEEPER_H
#define GT_SEARCH_KEEPER_H

#include "host/model.h"
#include "search/crew.h"

/* Takes the crew, whose first runner has just made the model with these values. */
gt_keeper *gt_keeper_new(gt_crew *crew, const gridtune_value *values, size_t n_values);

#endif
