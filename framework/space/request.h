/* What a request holds for one model. For this folder only. */
#ifndef GT_SPACE_REQUEST_H
#define GT_SPACE_REQUEST_H

#include "space/axis.h"
#include "space/space.h"

/* One NAME=VALUES, or one cell of a grid file. */
typedef struct gt_assignment {
    size_t parameter;
    const char *text;
    size_t line; /* of the grid file, from 1; 0 if it was typed */
} gt_assignment;

typedef struct gt_wishes {
    const gt_schema *schema;
    GArray *typed;    /* of gt_assignment, in order */
    GArray *columns;  /* of size_t: the parameters that the grid file gives */
    GArray *cells;    /* of gt_assignment, row after row; an empty one has no text */
    const char *file; /* NULL without a grid file */
} gt_wishes;

/* NULL if the request, which may be NULL, was not made for this model. */
const gt_wishes *gt_request_wishes(const gt_request *request, const gt_schema *schema);

/* Adds an assignment's values to the axis. An error names the place. */
bool gt_wishes_read(const gt_wishes *wishes, const gt_assignment *assignment,
                    const gt_reading *reading, gt_axis *axis, GError **error);

#endif
