/* Questions about one candidate of a space: which parameters are active, what it can share with
 * others, how simple it is, and how it is written. */
#ifndef GT_SPACE_CANDIDATE_H
#define GT_SPACE_CANDIDATE_H

#include "space/schema/values.h"
#include "space/space.h"

bool gt_candidate_is_active(const gt_space *space, const gridtune_value *values, size_t parameter);
/* After `shared_when`, for one of the plugin's own parameters. A word is never covered. */
gridtune_sharing gt_candidate_sharing(const gt_space *space, const gridtune_value *values,
                                      size_t parameter);
/* Whether one fit answers for every number of the parameter, which may be one of the host's. */
bool gt_candidate_is_covered(const gt_space *space, const gridtune_value *values, size_t parameter);
/* A value's place along its axis: its number, or infinity if it means "unlimited". */
double gt_value_position(const gt_schema *schema, size_t parameter, gridtune_value value);
/* Negative if `a` is simpler than `b`, by the declared directions in schema order. */
int gt_candidate_compare_simplicity(const gt_space *space, const gridtune_value *a,
                                    const gridtune_value *b);

typedef enum gt_weighting {
    GT_WEIGHTS_NONE,
    GT_WEIGHTS_INVERSE,
    GT_WEIGHTS_GIVEN
} gt_weighting;

/* What a candidate asks of the host. */
typedef struct gt_host_values {
    bool scale;
    gt_weighting weighting;
    const double *class_weights; /* under GT_WEIGHTS_GIVEN; it lasts as long as the space */
    double threshold;            /* NaN leaves the class to the model */
} gt_host_values;

gt_host_values gt_candidate_host_values(const gt_space *space, const gridtune_value *values);

/* One value as it would be typed. */
char *gt_value_format(const gt_schema *schema, size_t parameter, gridtune_value value);
/* The active parameters that were searched or given: "cost=0.1 kernel=linear". A template
 * with one value is left out. The first is for people, and the second reads back the same. */
char *gt_candidate_format(const gt_space *space, const gridtune_value *given);
char *gt_candidate_format_exactly(const gt_space *space, const gridtune_value *given);
/* The first, after the name of the model. */
char *gt_candidate_format_with_model(const gt_space *space, const gridtune_value *given);
/* Every active parameter by its main name, as a number, boolean or string. */
json_t *gt_candidate_to_json(const gt_space *space, const gridtune_value *given);

#endif
