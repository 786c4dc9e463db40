#include "data/cells.h"

#include "base/parallel.h"
#include "data/vectors.h"

enum {
    /* The text lies row by row and the numbers column by column, so both go a tile at a time. */
    TILE_ROWS = GT_TEXTS_AT_ONCE,
    TILE_COLUMNS = 128,
    CELLS_PER_LANE = 20000
};

typedef struct tiling {
    gt_cells cells;
    const size_t *columns;
    size_t n_columns;
    size_t n_across;
    double *values;
    atomic_bool *odd;
} tiling;

size_t gt_lanes_for_cells(size_t n_cells) {
    size_t lanes = n_cells / CELLS_PER_LANE;
    return lanes > 1 ? MIN(lanes, gt_n_cores()) : 1;
}

void gt_cells_find(gt_cells cells, size_t column, const char **restrict texts) {
    for (size_t i = 0; i < cells.rows.n_rows; i++) {
        texts[i] = gt_table_text(cells.table, cells.rows.rows[i], column);
        /* A text is read by the word or the vector, which may reach into the next line. */
        gt_prefetch(texts[i], 0);
        gt_prefetch(texts[i], 32);
    }
}

GT_VECTORISED static bool are_finite(const double *values, size_t count) {
    size_t n_finite = 0;
    for (size_t i = 0; i < count; i++)
        n_finite += fabs(values[i]) < INFINITY;
    return n_finite == count;
}

/* This and the next return whether all are finite. */
static bool copy_numbers(const double *numbers, gt_subset rows, double *values) {
    for (size_t i = 0; i < rows.n_rows; i++)
        values[i] = numbers[rows.rows[i]];
    if (are_finite(values, rows.n_rows))
        return true;
    for (size_t i = 0; i < rows.n_rows; i++)
        values[i] = isinf(values[i]) ? GT_WORD : values[i];
    return false;
}

static bool convert_text(const gt_table *table, size_t column, gt_subset rows, double *values) {
    const char *texts[TILE_ROWS];
    gt_cells_find((gt_cells){table, rows}, column, texts);
    const char *limit = table->source ? (const char *)table->text.bytes + table->text.size : NULL;
    gt_notation_read_all(&table->notation, texts, rows.n_rows, limit, values);
    return are_finite(values, rows.n_rows);
}

static void read_tile(void *data, size_t tile, G_GNUC_UNUSED size_t lane) {
    const tiling *work = data;
    const gt_table *table = work->cells.table;
    size_t n_rows = work->cells.rows.n_rows;
    size_t top = tile / work->n_across * TILE_ROWS;
    size_t left = tile % work->n_across * TILE_COLUMNS;
    gt_subset rows = {MIN(n_rows - top, TILE_ROWS), work->cells.rows.rows + top};
    for (size_t j = left; j < MIN(left + TILE_COLUMNS, work->n_columns); j++) {
        if (work->columns[j] == GT_COMPUTED)
            continue;
        const double *numbers = gt_table_column(table, work->columns[j])->numbers;
        double *values = work->values + j * n_rows + top;
        bool finite = numbers ? copy_numbers(numbers, rows, values)
                              : convert_text(table, work->columns[j], rows, values);
        if (!finite && work->odd)
            work->odd[j] = true;
    }
}

void gt_cells_read(gt_cells cells, const size_t *columns, size_t n_columns, double *values,
                   atomic_bool *odd) {
    tiling work = {.cells = cells,
                   .columns = columns,
                   .n_columns = n_columns,
                   .n_across = (n_columns + TILE_COLUMNS - 1) / TILE_COLUMNS,
                   .values = values,
                   .odd = odd};
    size_t n_tiles = (cells.rows.n_rows + TILE_ROWS - 1) / TILE_ROWS * work.n_across;
    size_t n_converted = cells.table->source ? cells.rows.n_rows * n_columns : 0;
    gt_parallel(gt_lanes_for_cells(n_converted), n_tiles, read_tile, &work);
}

size_t gt_first_word(const double *values, size_t count) {
    size_t i = 0;
    while (i < count && values[i] != GT_WORD)
        i++;
    return i;
}

size_t gt_count_missing(const double *values, size_t count) {
    size_t n_missing = 0;
    for (size_t i = 0; i < count; i++)
        n_missing += isnan(values[i]) != 0;
    return n_missing;
}

void gt_refuse_word(const gt_table *table, size_t row, size_t column, const char *way_out,
                    GError **error) {
    gt_quoted name = gt_quote(gt_table_name(table, column));
    gt_quoted value = gt_table_quote(table, row, column);
    if (table->source && gt_is_any_number(gt_table_text(table, row, column)))
        gt_table_set_error(table, row, error,
                           "column %s: the decimal mark of %s is in doubt; give --decimal . or "
                           "--decimal , and use that one throughout",
                           name.text, value.text);
    else
        gt_table_set_error(table, row, error, "column %s: %s is not a number; %s", name.text,
                           value.text, way_out);
}

static double apply(gt_operation operation, double a, double b) {
    switch (operation) {
    case GT_NEGATE:
        return -a;
    case GT_LOG:
        return log(a);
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
    gt_table_append_cell(table, row, column, text);
    g_autofree char *clean = gt_text_clean(text->str);
    return strcmp(clean, word) == 0;
}

/* Fills `inputs` for each step that pushes a value. */
static bool read_inputs(const gt_table *table, size_t row, const gt_expression *expression,
                        const size_t *columns, double *inputs, GError **error) {
    for (size_t s = 0; s < expression->n_steps; s++) {
        const gt_step *step = &expression->steps[s];
        inputs[s] = step->column ? gt_table_number(table, row, columns[s]) : step->number;
        if (step->word && !isnan(inputs[s]))
            inputs[s] = holds_word(table, row, columns[s], step->word);
        if (inputs[s] == GT_WORD) {
            g_autofree char *way_out = g_strdup_printf("%s needs one", expression->text);
            gt_refuse_word(table, row, columns[s], way_out, error);
            return false;
        }
    }
    return true;
}

/* Stops at the first result that is not finite, which a comparison would hide. */
static double evaluate(const gt_expression *expression, const double *inputs, double *stack) {
    size_t depth = 0;
    for (size_t s = 0; s < expression->n_steps; s++) {
        gt_operation operation = expression->steps[s].operation;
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
                          const size_t *columns, GError **error) {
    g_auto(gt_listing) given = {0};
    for (size_t s = 0; s < expression->n_steps; s++)
        if (expression->steps[s].column)
            gt_listing_add(&given, "%s is %s", expression->steps[s].column,
                           gt_table_quote(table, row, columns[s]).text);
    return GT_FAIL_AT(table, row, error,
                      "%s has no finite value where %s; correct the row or change the formula",
                      expression->text, gt_listing_finish(&given));
}

bool gt_cells_compute(gt_cells cells, const gt_expression *expression, double *values,
                      GError **error) {
    size_t n_steps = expression->n_steps;
    g_autofree size_t *columns = g_new0(size_t, n_steps);
    g_autofree double *inputs = g_new0(double, n_steps);
    g_autofree double *stack = g_new0(double, n_steps);
    for (size_t s = 0; s < n_steps; s++)
        if (expression->steps[s].column &&
            !gt_table_find(cells.table, expression->steps[s].column, &columns[s], error))
            return false;
    for (size_t i = 0; i < cells.rows.n_rows; i++) {
        size_t row = gt_subset_row(cells.rows, i);
        if (!read_inputs(cells.table, row, expression, columns, inputs, error))
            return false;
        bool missing = gt_count_missing(inputs, n_steps) > 0;
        values[i] = missing ? NAN : evaluate(expression, inputs, stack);
        if (!missing && !isfinite(values[i]))
            return refuse_result(cells.table, row, expression, columns, error);
    }
    return true;
}
