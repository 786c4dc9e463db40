#include "space/spacing.h"

#include "base/compare.h"

#include <math.h>

/* How far rising numbers lie from evenly spaced ones, as a share of their span. */
static double unevenness(const double *numbers, size_t count, bool in_logs) {
    double low = in_logs ? log(numbers[0]) : numbers[0];
    double high = in_logs ? log(numbers[count - 1]) : numbers[count - 1];
    double total = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        double share = ((in_logs ? log(numbers[i]) : numbers[i]) - low) / (high - low);
        total += fabs(share - (double)i / (double)(count - 1));
    }
    return total;
}

static bool looks_geometric(const double *numbers, size_t count) {
    if (count < 2 || numbers[0] <= 0)
        return false;
    return count == 2 ? numbers[1] >= 4 * numbers[0]
                      : unevenness(numbers, count, true) < unevenness(numbers, count, false);
}

gt_span gt_space_span(const gt_space *space, size_t parameter) {
    const gt_axis *axis = &space->dimensions[parameter].axis;
    const gt_rule *rule = gt_schema_rule(space->schema, parameter);
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < axis->values->len; i++) {
        gridtune_value value = gt_axis_value(axis, i);
        if (!value.word && !gt_rule_is_unlimited(rule, value.number))
            g_array_append_val(sorted, value.number);
    }
    if (sorted->len == 0)
        return (gt_span){0};
    g_array_sort(sorted, gt_compare_doubles);
    const double *numbers = &g_array_index(sorted, double, 0);
    size_t zeros = numbers[0] == 0;
    bool log = axis->intervals && axis->intervals->len == 1 && axis->listed->len == 0
                   ? g_array_index(axis->intervals, gt_interval, 0).log
                   : looks_geometric(numbers + zeros, sorted->len - zeros);
    size_t first = log ? zeros : 0;
    return (gt_span){.low = numbers[first],
                     .high = numbers[sorted->len - 1],
                     .count = sorted->len - first,
                     .log = log};
}

/* The number in few digits, moved by much less than `gap`. One that is short already, such as a
 * power of 2, stays. */
static double shorten(double number, double gap) {
    if (fabs(number) < gap * 1e-9)
        return 0;
    double exact = gt_round_digits(number, 10);
    return fabs(exact - number) < fabs(number) * 1e-14 ? exact : gt_round_within(number, gap / 20);
}

static gt_bounds bounds_of(const gt_space *space, size_t parameter) {
    const gt_axis_context *context = &space->context;
    return gt_schema_bounds(space->schema, parameter, context->task, gt_axis_p(context, parameter));
}

static double if_legal(const gt_space *space, size_t parameter, double number) {
    return gt_bounds_hold(bounds_of(space, parameter), number) &&
                   !gt_rule_is_unlimited(gt_schema_rule(space->schema, parameter), number)
               ? number + 0.0
               : NAN;
}

double gt_space_beyond(const gt_space *space, size_t parameter, double edge, int side) {
    gt_span span = gt_space_span(space, parameter);
    if (span.count < 2)
        return NAN;
    double steps = side * (double)(span.count - 1);
    double next = span.log ? edge * pow(span.high / span.low, 1 / steps)
                           : edge + (span.high - span.low) / steps;
    if (space->schema->parameters[parameter].type == GRIDTUNE_INTEGER)
        next = round(next) == edge ? edge + side : round(next);
    else
        next = shorten(next, fabs(next - edge));

    gt_bounds bounds = bounds_of(space, parameter);
    /* A value that means "unlimited" is not the lowest, though it may be written so. */
    const gt_rule *rule = gt_schema_rule(space->schema, parameter);
    if (gt_rule_is_unlimited(rule, bounds.low) &&
        space->schema->parameters[parameter].type == GRIDTUNE_INTEGER)
        bounds.low = rule->last_unlimited + 1;
    double limit = side > 0 ? bounds.high : bounds.low;
    if (!gt_bounds_hold(bounds, next))
        next = gt_bounds_hold(bounds, limit) ? limit
                                             : shorten((edge + limit) / 2, fabs(edge - limit) / 2);
    return (next - edge) * side > 0 ? if_legal(space, parameter, next) : NAN;
}

double gt_space_between(const gt_space *space, size_t parameter, double low, double high) {
    gt_span span = gt_space_span(space, parameter);
    /* On a log scale 0 is endlessly far, so the way toward it is another step down. */
    if (span.log && low == 0) {
        double next = gt_space_beyond(space, parameter, high, -1);
        return next > 0 ? next : NAN;
    }
    double middle =
        gt_interval_at((gt_interval){.low = low, .high = high, .log = span.log && low > 0}, 0.5);
    middle = space->schema->parameters[parameter].type == GRIDTUNE_INTEGER
                 ? round(middle)
                 : shorten(middle, middle - low);
    return middle > low && middle < high ? if_legal(space, parameter, middle) : NAN;
}
