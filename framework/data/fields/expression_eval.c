/* The values of variables such as log(x + 1). */
#include "data/fields/fields.h"
#include "data/frame/column_format.h"

enum {
    SECONDS_PER_HOUR = 3600,
    TICKS_PER_SECOND = 1000000
};

/* The column that one operation reads. */
typedef struct input_column {
    size_t index;
    const gt_column_format *format; /* or NULL */
} input_column;

static double apply(gt_operation operation, double a, double b) {
    switch (operation) {
    case GT_NEGATE:
        return -a;
    case GT_LOG:
        return log(a);
    case GT_LOG1P:
        return log1p(a);
    case GT_LOG2:
        return log2(a);
    case GT_LOG10:
        return log10(a);
    case GT_EXP:
        return exp(a);
    case GT_ABS:
        return fabs(a);
    case GT_SQRT:
        return sqrt(a);
    case GT_ADD:
        return a + b;
    case GT_SUBTRACT:
        return a - b;
    case GT_MULTIPLY:
        return a * b;
    case GT_DIVIDE:
        return a / b;
    case GT_POWER:
        return b == 2 ? a * a : pow(a, b);
    case GT_LESS:
        return a < b;
    case GT_LESS_OR_EQUAL:
        return a <= b;
    case GT_GREATER:
        return a > b;
    case GT_GREATER_OR_EQUAL:
        return a >= b;
    case GT_EQUAL:
        return a == b;
    default:
        return a != b;
    }
}

static bool holds_word(const gt_table *table, size_t row, size_t column, const char *word) {
    g_autoptr(GString) text = g_string_new(NULL);
    gt_table_append_field(table, row, column, text);
    g_autofree char *clean = gt_text_clean(text->str);
    return strcmp(clean, word) == 0;
}

/* A word such as "NA" is text if it is in quotes, or if the formula looks for that very word. */
static bool is_compared_word(gt_fields fields, size_t row, size_t column, const char *word) {
    if (!fields.table->separator)
        return false;
    const char *text = gt_table_text(fields.table, row, column);
    return gt_is_missing_by_default(fields.notation, text) &&
           (gt_table_is_quoted(fields.table, row, column) || strcmp(text, word) == 0);
}

/* NaN unless the column holds dates, or times of day and `part` is one of theirs. */
static double time_part_of(gt_fields fields, input_column column, double number,
                           gt_time_part part) {
    bool is_time = gt_table_column(fields.table, column.index)->type == GT_COLUMN_TIMES;
    if (column.format ? column.format->kind == GT_FORMAT_DATE : is_time)
        return gt_time_part_of(number, part);
    if (!column.format || column.format->kind != GT_FORMAT_CLOCK || part < GT_HOUR)
        return NAN;
    /* Its number is in hours, which hold a whole minute only to within rounding. */
    return gt_time_part_of(round(number * SECONDS_PER_HOUR * TICKS_PER_SECOND) / TICKS_PER_SECOND,
                           part);
}

static bool read_time_part(gt_fields fields, size_t row, input_column column, gt_time_part part,
                           double *value, GError **error) {
    gt_field field = gt_fields_get(fields, row, column.index);
    *value = time_part_of(fields, column, field.number, part);
    if (!isnan(*value) || field.kind == GT_FIELD_MISSING)
        return true;
    return GT_FAIL_AT(fields.table, row, error,
                      "column %s: %s is not a date, and %s() needs one, such as 2024-03-30",
                      gt_quote(gt_table_name(fields.table, column.index)).text,
                      gt_table_quote(fields.table, row, column.index).text,
                      gt_time_part_names[part]);
}

/* Fills `inputs` for each operation that pushes a value. */
static bool read_inputs(gt_fields fields, size_t row, const gt_expression *expression,
                        const input_column *columns, double *inputs, GError **error) {
    const gt_table *table = fields.table;
    for (size_t s = 0; s < expression->n_ops; s++) {
        const gt_expression_op *op = &expression->ops[s];
        if (op->operation == GT_PUSH_TIME_PART) {
            if (!read_time_part(fields, row, columns[s], op->part, &inputs[s], error))
                return false;
            continue;
        }
        gt_field field = op->column ? gt_fields_get(fields, row, columns[s].index)
                                    : gt_field_of_number(op->number);
        if (op->word && (field.kind != GT_FIELD_MISSING ||
                         is_compared_word(fields, row, columns[s].index, op->word)))
            field = gt_field_of_number(holds_word(table, row, columns[s].index, op->word));
        inputs[s] = field.number;
        if (field.kind == GT_FIELD_TEXT) {
            g_autofree char *way_out = g_strdup_printf("%s needs one", expression->text);
            gt_refuse_text(table, row, columns[s].index, way_out, error);
            return false;
        }
    }
    return true;
}

/* Stops at the first result that is not finite, which a comparison would hide. */
static double evaluate(const gt_expression *expression, const double *inputs, double *stack) {
    size_t depth = 0;
    for (size_t s = 0; s < expression->n_ops; s++) {
        gt_operation operation = expression->ops[s].operation;
        if (operation < GT_NEGATE) {
            stack[depth++] = inputs[s];
            continue;
        }
        double right = operation >= GT_ADD ? stack[--depth] : 0;
        stack[depth - 1] = apply(operation, stack[depth - 1], right);
        if (!isfinite(stack[depth - 1]))
            return stack[depth - 1];
    }
    return stack[0];
}

static bool refuse_result(const gt_table *table, size_t row, const gt_expression *expression,
                          const input_column *columns, GError **error) {
    g_auto(gt_listing) given = {0};
    for (size_t s = 0; s < expression->n_ops; s++)
        if (expression->ops[s].column)
            gt_listing_add(&given, "%s is %s", expression->ops[s].column,
                           gt_table_quote(table, row, columns[s].index).text);
    return GT_FAIL_AT(table, row, error,
                      "%s has no finite value where %s; correct the row or change the formula",
                      expression->text, gt_listing_finish(&given));
}

bool gt_fields_compute(gt_fields fields, const gt_expression *expression, double *values,
                       GError **error) {
    size_t n_ops = expression->n_ops;
    g_autofree input_column *columns = g_new0(input_column, n_ops);
    g_autofree double *inputs = g_new0(double, n_ops);
    g_autofree double *stack = g_new0(double, n_ops);
    for (size_t s = 0; s < n_ops; s++) {
        const char *name = expression->ops[s].column;
        if (!name)
            continue;
        if (!gt_table_find(fields.table, name, &columns[s].index, error))
            return false;
        columns[s].format = gt_column_formats_find(fields.formats, name);
    }
    for (size_t i = 0; i < fields.rows.n_rows; i++) {
        size_t row = gt_subset_row(fields.rows, i);
        if (!read_inputs(fields, row, expression, columns, inputs, error))
            return false;
        bool missing = gt_count_nan(inputs, n_ops) > 0;
        values[i] = missing ? NAN : evaluate(expression, inputs, stack);
        if (!missing && !isfinite(values[i]))
            return refuse_result(fields.table, row, expression, columns, error);
    }
    return true;
}
