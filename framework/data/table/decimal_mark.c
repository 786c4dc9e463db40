#include "data/table/decimal_mark.h"

enum {
    DECIDING_FIELDS = 200000,
    TYPING_ROWS = 100 /* filled fields that tell a column of text from one of numbers */
};

/* Counts of columns. */
typedef struct votes {
    size_t points;
    size_t commas;
    size_t doubtful_points; /* that have only numbers such as "1.234" */
} votes;

static bool is_mostly_numbers(const gt_table *table, const gt_notation *notation, size_t column) {
    size_t n_numbers = 0;
    size_t n_filled = 0;
    for (size_t row = 0; row < table->n_rows && n_filled < TYPING_ROWS; row++) {
        const char *text = gt_table_text(table, row, column);
        if (gt_notation_read(notation, text).kind == GT_FIELD_MISSING)
            continue;
        n_filled++;
        n_numbers += gt_is_any_number(text);
    }
    return 2 * n_numbers >= n_filled;
}

/* "2.5" and "1,234.5" can have only a point; "2,5" only a comma; "1,234" and "12" either. */
static void add_vote(const gt_table *table, const gt_notation *notation, size_t column,
                     size_t n_rows, votes *found) {
    bool typed = false;
    for (size_t row = 0; row < n_rows; row++) {
        const char *text = gt_table_text(table, row, column);
        if (!strpbrk(text, ".,") || gt_notation_read(notation, text).kind == GT_FIELD_MISSING)
            continue;
        if (!typed && !is_mostly_numbers(table, notation, column))
            return;
        bool point = gt_is_number(text, false);
        bool comma = gt_is_number(text, true);
        found->doubtful_points += !typed && point && comma && strchr(text, '.');
        typed = true;
        if (point != comma) {
            found->points += point;
            found->commas += comma;
            return;
        }
    }
}

static votes count_votes(const gt_table *table, const bool *numeric, const gt_notation *notation) {
    votes found = {0};
    size_t n_columns = 0;
    for (size_t j = 0; j < table->columns->len; j++)
        n_columns += !numeric || numeric[j];
    if (n_columns == 0 || table->n_rows == 0)
        return found;
    size_t n_rows = MIN(table->n_rows, DECIDING_FIELDS / n_columns + 2);
    size_t size = n_rows < table->n_rows ? gt_table_row(table, n_rows)->start : table->text.size;
    bool has_comma = memchr(table->text.bytes, ',', size);
    if (!has_comma && !memchr(table->text.bytes, '.', size))
        return found;
    for (size_t j = 0; j < table->columns->len && (has_comma || found.points == 0); j++)
        if (!numeric || numeric[j])
            add_vote(table, notation, j, n_rows, &found);
    return found;
}

static gt_mark set_mark(gt_notation *notation, gt_mark mark) {
    notation->decimal_comma = mark == GT_MARK_COMMA;
    notation->certain = true;
    return mark;
}

gt_mark gt_decimal_settle(const gt_table *table, const bool *numeric, gt_mark trained,
                          gt_notation *notation) {
    if (table->mark)
        return set_mark(notation, table->mark);
    if (!table->separator)
        return GT_MARK_UNKNOWN;
    if (table->stream && table->stream->mark)
        return set_mark(notation, table->stream->mark);
    votes found = count_votes(table, numeric, notation);
    if (found.points + found.commas > 0) {
        gt_mark mark =
            set_mark(notation, found.commas > found.points ? GT_MARK_COMMA : GT_MARK_POINT);
        notation->certain = found.points == 0 || found.commas == 0;
        if (table->stream)
            table->stream->mark = mark;
        return mark;
    }
    /* Semicolons go with decimal commas, and commas with decimal points. Where the separator speaks
     * against the training file's mark, the other mark is not taken to group thousands. */
    bool semicolons = table->separator == ';';
    bool commas = table->separator == ',' && table->columns->len > 1;
    if (trained) {
        set_mark(notation, trained);
        notation->certain = trained == GT_MARK_COMMA ? !commas : !semicolons;
        return trained;
    }
    notation->point_in_doubt = semicolons;
    return found.doubtful_points > 0 ? GT_MARK_POINT : GT_MARK_UNKNOWN;
}
