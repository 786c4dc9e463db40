/* A search space: the values to try for one model, and the candidates that they give.
 *
 * A candidate is an array of schema->n_parameters values, with inactive ones at their defaults.
 * Equal words are the same pointer and no number is NaN or -0, so equal candidates have equal
 * bytes. */
#ifndef GT_SPACE_SPACE_H
#define GT_SPACE_SPACE_H

#include "space/request/request.h"
#include "space/schema/axis.h"

typedef struct gt_space_settings {
    const gt_design *design; /* NULL without data: any task, and values in p stay words */
    size_t p;
    gt_units units;
    size_t levels;
    bool as_given;
    bool single; /* for one fit: refuses several values */
} gt_space_settings;

/* One parameter of a space. */
typedef struct gt_dimension {
    /* At least one value, all distinct. If the rows give the parameter, those of all the rows. */
    gt_axis axis;
    gridtune_value initial; /* the default, which it also has where it is inactive */
    size_t column;          /* among the rows' values; GT_NONE if they do not give it */
    bool given;
    bool used; /* some candidate has it active */
} gt_dimension;

/* Read-only once gt_space_new has returned, but for gt_space_widen. */
typedef struct gt_space {
    const gt_schema *schema;
    const gt_design *design;
    bool default_grid; /* the plugin's own grid is searched around what was fixed */
    gt_axis_context context;
    gt_dimension *dimensions; /* in schema order */
    size_t n_dimensions;
    GArray *named;    /* of size_t: see gt_space_named */
    GArray *searched; /* of size_t: see gt_space_searched */
    size_t n_rows;    /* of explicit candidates; 1 if there are none */
    size_t n_columns;
    gridtune_value *rows;
    size_t *widths; /* what the context points to */
    bool was_widened;
} gt_space;

/* `request` may be NULL. Checks every value. Remarks on parameters that no candidate uses. */
gt_space *gt_space_new(const gt_schema *schema, const gt_request *request,
                       const gt_space_settings *settings, gt_notes *notes, GError **error);

/* The distinct candidates one after another, the first name varying fastest. Free with g_free. */
gridtune_value *gt_space_expand(const gt_space *space, size_t *n_candidates, GError **error);

/* How many candidates that gives, counting the repeated rows of a grid file. Past the limit on
 * candidates it is only a lower bound. */
double gt_space_size(const gt_space *space);
/* Refuses a grid that is too large to expand. */
bool gt_space_check_size(const gt_space *space, GError **error);

/* The parameters that were given or are searched, in the order typed; GT_NONE past the last. */
size_t gt_space_named(const gt_space *space, size_t index);
/* The parameters that have several values and that some candidate uses, likewise. */
size_t gt_space_searched(const gt_space *space, size_t index);
/* Whether the user gave the parameter any value. */
bool gt_space_is_given(const gt_space *space, size_t parameter);
/* A parameter's values, in short: "0.1, 1, 10". */
char *gt_space_describe(const gt_space *space, size_t parameter);
/* Whether every candidate gives probabilities. If not, `*reason` names a value that does not. */
bool gt_space_has_probabilities(const gt_space *space, char **reason);

/* For a space of one candidate, which is to stand for those that are tried instead. The first makes
 * the words of another space's candidate this one's, and the second adds it to the dimensions. */
void gt_space_adopt_words(const gt_space *space, gridtune_value *values);
void gt_space_widen(gt_space *space, const gridtune_value *values);

void gt_space_free(gt_space *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_space, gt_space_free)

#endif
