/* What a request holds. Only this folder and space/space.c look inside one. */
#ifndef GT_SPACE_REQUEST_REQUEST_INTERNAL_H
#define GT_SPACE_REQUEST_REQUEST_INTERNAL_H

#include "space/request/request.h"
#include "space/schema/axis.h"

/* One NAME=VALUES, or one value of a row. */
typedef struct gt_assignment {
    size_t parameter;
    gt_item item;
    size_t line; /* of its row, from 1; 0 if it is crossed */
    bool by_alias;
} gt_assignment;

/* What is asked of one model. */
typedef struct gt_model_request {
    const gt_schema *schema;
    GArray *crossed;  /* of gt_assignment, in order */
    GArray *columns;  /* of size_t: the parameters that the rows give */
    GArray *fields;   /* of gt_assignment, row after row; an empty one is GT_ITEM_NONE */
    const char *file; /* NULL without a grid file */
    bool lists_candidates;
} gt_model_request;

struct gt_request {
    gt_grid *grid;
    size_t n_models;
    gt_model_request *models;
    GStringChunk *texts;
    gt_task task;
    char *task_reason;
};

/* NULL if the request, which may be NULL, was not made for this model. */
const gt_model_request *gt_request_for_model(const gt_request *request, const gt_schema *schema);

/* Adds an assignment's values to the axis. An error names the place. */
bool gt_model_request_read(const gt_model_request *model_request, const gt_assignment *assignment,
                           const gt_axis_context *context, gt_axis *axis, GError **error);

/* Fills each model's `columns` and `fields`. */
bool gt_request_take_rows(gt_request *request, GError **error);

/* ---- Names ---- */

const char *gt_request_model(const gt_request *request, size_t model);
/* The model's parameter that `name` stands for; GT_NONE if there is none. */
size_t gt_request_find(const gt_request *request, size_t model, const char *name);
/* These refuse, with a suggestion, a name that is no model's or no parameter's. */
bool gt_request_check_model(const gt_request *request, const char *name, size_t length,
                            GError **error);
bool gt_request_check_name(const gt_request *request, const char *name, GError **error);
/* `name`, or the one parameter's that differs from it only in case. */
const char *gt_request_spell(const gt_request *request, const char *name);
/* Whether `name`, which was found to be for this parameter, is not its own name. */
bool gt_name_is_alias(const gt_schema *schema, size_t parameter, const char *name);
/* The parameter that has `name` among its refused names, or NULL. */
const gridtune_parameter *gt_name_meant(const gt_schema *schema, const char *name);

#endif
