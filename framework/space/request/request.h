/* A request is a grid matched to the models of a search: each name is resolved to the parameters
 * that it stands for, and each value is checked as far as it can be without the data. */
#ifndef GT_SPACE_REQUEST_REQUEST_H
#define GT_SPACE_REQUEST_REQUEST_H

#include "space/grid/grid.h"
#include "space/schema/schema.h"

typedef struct gt_request gt_request;

/* Takes over the grid, even if it fails. */
gt_request *gt_request_from_grid(gt_grid *grid, const gt_schema *const *schemas, size_t n_schemas,
                                 GError **error);
/* The task that the models or the typed values force, if any; then `*reason` is what forces it,
 * as "lm" or "family=poisson", and is borrowed. */
gt_task gt_request_task(const gt_request *request, const char **reason);
/* The grid, without the stored values that were left out. */
const gt_grid *gt_request_grid(const gt_request *request);
void gt_request_free(gt_request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_request, gt_request_free)

#endif
