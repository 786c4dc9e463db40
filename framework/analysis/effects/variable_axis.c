#include "analysis/effects/variable_axis.h"

#include "base/number.h"
#include "data/frame/column_format.h"
#include "data/frame/mixed_rows.h"
#include "data/frame/variable_spec.h"
#include "space/syntax/numbers.h"

static const char *const month_names[] = {"January",   "February", "March",    "April",
                                          "May",       "June",     "July",     "August",
                                          "September", "October",  "November", "December"};
static const char *const day_names[] = {"Sunday",   "Monday", "Tuesday",  "Wednesday",
                                        "Thursday", "Friday", "Saturday", "Sunday"};

/* NaN for an operation that has no inverse. `number` is its right-hand side, if it takes two. */
static double undo_operation(gt_operation operation, double value, double number) {
    switch (operation) {
    case GT_NEGATE:
        return -value;
    case GT_LOG:
        return exp(value);
    case GT_LOG1P:
        return expm1(value);
    case GT_LOG2:
        return exp2(value);
    case GT_LOG10:
        return pow(10, value);
    case GT_SQRT:
        return value * value;
    case GT_ADD:
        return value - number;
    case GT_SUBTRACT:
        return value + number;
    case GT_MULTIPLY:
        return number == 0 ? (double)NAN : value / number;
    case GT_DIVIDE:
        return value * number;
    default:
        return NAN;
    }
}

/* The column's value that gives `value`. NaN unless the expression is a column followed by steps
 * that can each be undone, as in log(x + 1). */
static double undo(const gt_expression *expression, double value) {
    const gt_expression_op *ops = expression->ops;
    for (size_t i = expression->n_ops - 1; i > 0; i--) {
        gt_operation operation = ops[i].operation;
        if (operation >= GT_ADD && ops[--i].operation != GT_PUSH_NUMBER)
            return NAN;
        value = undo_operation(operation, value, ops[i].number);
    }
    return ops->operation == GT_PUSH_COLUMN ? value : (double)NAN;
}

static bool is_date(const gt_design *design, const char *column) {
    const gt_column_format *format = gt_column_formats_find(design->formats, column);
    return format && format->kind == GT_FORMAT_DATE;
}

static gt_variable_axis axis_of(const gt_design *design, gt_inputs input) {
    const gt_variable_spec *spec = &design->dense[input.variables[input.first]];
    const gt_expression *expression = spec->expression;
    gt_variable_axis axis = {.name = gt_expression_name(expression), .spec = spec, .input = input};
    if (spec->levels.count > 0) {
        axis.kind = GT_OVER_LEVELS;
        axis.name = gt_expression_column(expression) ? gt_expression_column(expression) : axis.name;
    } else if (!isnan(undo(expression, 1))) {
        axis.name = expression->ops->column;
        axis.kind = is_date(design, axis.name) ? GT_OVER_DATES : GT_OVER_NUMBERS;
        axis.undo = expression->n_ops > 1;
    }
    return axis;
}

/* The column itself is best, and then a function of it that can be undone. */
static int preference(const gt_variable_axis *axis) {
    const gt_expression *expression = axis->spec->expression;
    return expression->n_ops == 1 && !expression->logical ? 2 : axis->undo;
}

gt_variable_axis gt_dense_axis(const gt_design *design, gt_inputs inputs) {
    gt_variable_axis best = {0};
    for (size_t place = inputs.first; place < inputs.end; place++) {
        gt_variable_axis axis = axis_of(design, (gt_inputs){inputs.variables, place, place + 1});
        if (!best.spec || preference(&axis) > preference(&best))
            best = axis;
    }
    return best;
}

gt_variable_axis gt_sparse_axis(const gt_predictors *predictors, size_t predictor,
                                const char *name) {
    const gt_design *design = predictors->design;
    const gt_variable_spec *spec =
        design->n_sparse_variables > 0 ? &design->sparse_variables[predictor] : NULL;
    return (gt_variable_axis){.name = name,
                              .kind = spec && spec->levels.count ? GT_OVER_LEVELS : GT_OVER_NUMBERS,
                              .spec = spec,
                              .input = gt_predictors_inputs(predictors, predictor, predictor + 1)};
}

/* A sparse factor's first level has no entry, and each other has a column. */
static double sparse_value(const gt_variable_axis *axis, const gt_frame *frame, size_t row) {
    gt_entry_range entries = gt_entries_among(axis->input, frame, row);
    if (entries.first == entries.end)
        return 0;
    if (axis->kind == GT_OVER_LEVELS)
        return (double)(frame->columns[entries.first] - axis->input.first + 1);
    return frame->entries[entries.first];
}

double gt_variable_axis_value(const gt_variable_axis *axis, const gt_frame *frame, size_t row) {
    if (!axis->input.variables)
        return sparse_value(axis, frame, row);
    double value = gt_frame_values(frame, axis->input.variables[axis->input.first])[row];
    if (!axis->undo || isnan(value))
        return value;
    /* The last digits are lost on the way there and back. */
    return gt_round_digits(undo(axis->spec->expression, value), 12);
}

/* The name of a month or a weekday; NULL for any other variable. */
static const char *calendar_name(const gt_expression *expression, double number) {
    if (expression->n_ops > 1 || expression->ops->operation != GT_PUSH_TIME_PART)
        return NULL;
    gt_time_part part = expression->ops->part;
    if (part == GT_MONTH && number >= 1 && number <= 12)
        return month_names[(size_t)number - 1];
    if ((part == GT_WEEKDAY || part == GT_WDAY) && number >= 1 && number <= 7)
        return day_names[(size_t)number - (part == GT_WDAY)];
    return NULL;
}

char *gt_variable_axis_label(const gt_variable_axis *axis, double value) {
    if (axis->kind == GT_OVER_DATES)
        return gt_time_format(value);
    if (axis->kind != GT_OVER_LEVELS)
        return g_strdup(gt_number_format(value).text);
    const char *level = axis->spec->levels.names[(size_t)value];
    const char *name = calendar_name(axis->spec->expression, g_ascii_strtod(level, NULL));
    return g_strdup(name ? name : level);
}
