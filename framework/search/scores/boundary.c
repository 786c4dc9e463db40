#include "search/scores/boundary.h"

#include "base/borrowed.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "space/schema/rule.h"
#include "space/spacing.h"

#include <math.h>

/* g_double_hash keeps only a number's whole part, so fractions would all collide. */
static guint hash_number(const void *number) {
    return (guint)gt_random_derive(gt_number_key(*(const double *)number), 0);
}

static bool has_number(const gt_trial *trial, size_t parameter) {
    return !trial->values[parameter].word &&
           gt_candidate_is_active(trial->space, trial->values, parameter);
}

gt_boundary gt_trial_boundary(const gt_score_table *score_table, const gt_trial *trial,
                              size_t parameter) {
    const gt_schema *schema = trial->space->schema;
    gt_boundary boundary = {.beyond = NAN, .below = -INFINITY, .above = INFINITY};
    double own = gt_value_position(schema, parameter, trial->values[parameter]);
    if (!gt_parameter_is_numeric(&schema->parameters[parameter]) || !has_number(trial, parameter) ||
        isinf(own))
        return boundary;

    g_autoptr(GHashTable) tried = g_hash_table_new(hash_number, g_double_equal);
    bool has_unlimited = false;
    for (size_t i = 0; i < score_table->trials->len; i++) {
        const gt_trial *other = score_table->trials->pdata[i];
        if (other->space != trial->space || !has_number(other, parameter))
            continue;
        g_hash_table_add(tried, gt_borrowed(&other->values[parameter].number));
        double position = gt_value_position(schema, parameter, other->values[parameter]);
        has_unlimited |= isinf(position) != 0;
        boundary.below = position < own ? MAX(boundary.below, position) : boundary.below;
        boundary.above = position > own ? MIN(boundary.above, position) : boundary.above;
    }
    boundary.n_tried = g_hash_table_size(tried);
    int side = isinf(boundary.below) ? -1 : isinf(boundary.above) && !has_unlimited ? 1 : 0;
    if (side != 0 && boundary.n_tried > 1)
        boundary.beyond = gt_space_beyond(trial->space, parameter, own, side);
    boundary.side = isnan(boundary.beyond) ? 0 : side;
    return boundary;
}
