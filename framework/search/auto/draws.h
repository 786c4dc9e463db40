/* Draws configurations from the plugins' spaces: anywhere, or near a good candidate, and none
 * twice. */
#ifndef GT_SEARCH_AUTO_DRAWS_H
#define GT_SEARCH_AUTO_DRAWS_H

#include "base/random.h"
#include "search/auto/proposal.h"

typedef struct gt_draws {
    gt_random random;
    GHashTable *drawn; /* of GBytes: the candidates of each */
} gt_draws;

gt_draws gt_draws_start(uint64_t seed);

/* Sets the configuration's coordinates. `near` may be NULL. False if it finds nothing new. */
bool gt_draws_next(gt_draws *draws, gt_config *config, const gridtune_value *near);

/* Says that a configuration is being tried, though it may have been drawn in an earlier run. */
void gt_draws_note(const gt_draws *draws, const gt_config *config);

/* Whether a candidate of the same learner has the choices that the space fixes. */
bool gt_can_draw_near(const gt_proposal *space, const gridtune_value *values);

#endif
