#include "data/read/csv_header.h"

#include "base/borrowed.h"
#include "data/table/amounts.h"
#include "data/table/text.h"

enum {
    MAX_TITLES = 30,
    MAX_HEADERS = 3,
    MIN_EVEN = 3,
    MIN_RISING = 8,
    FEW_VALUES = 6,
    FEW_NUMBERS = 3,
    MIN_ROWS_OF_TEXT = 8, /* that show a row of words to be no row of data */
    FIRST_YEAR = 1700,
    LAST_YEAR = 2100
};

static const char *field_or_empty(const gt_record *record, size_t field) {
    return field < record->n_fields ? gt_record_field(record, field) : "";
}

static gt_field read_field(const gt_record *record, size_t field) {
    return gt_notation_read(&(gt_notation){0}, gt_record_field(record, field));
}

/* As years, wavelengths and pandas' default names do: in even steps, or too often for chance. */
static bool numbers_rise(const gt_record *record) {
    size_t count = 0;
    double last = 0;
    double step = 0;
    bool even = true;
    for (size_t j = 0; j < record->extent; j++) {
        double number = read_field(record, j).number;
        if (!isfinite(number))
            continue;
        if (count > 0 && number <= last)
            return false;
        even &= count < 2 || number - last == step;
        step = number - last;
        last = number;
        count++;
    }
    return count >= (even ? MIN_EVEN : MIN_RISING);
}

/* Whether the row's numbers are two or more years in order. */
static bool has_years(const gt_record *record) {
    size_t count = 0;
    size_t n_rising = 0;
    double last = 0;
    for (size_t j = 0; j < record->extent; j++) {
        double number = read_field(record, j).number;
        if (isnan(number))
            continue;
        if (number < FIRST_YEAR || number > LAST_YEAR || number != floor(number) || number == last)
            return false;
        n_rising += count++ > 0 && number > last;
        last = number;
    }
    return count >= 2 && (n_rising == 0 || n_rising == count - 1);
}

static bool is_date_or_amount(const char *text) {
    gt_amount amount;
    if (gt_amount_parse(text, &amount))
        return amount.kind == GT_UNIT_CURRENCY || amount.kind == GT_UNIT_PERCENT;
    return gt_date_parse(text, &(gt_date){0}) || gt_clock_parse(text, &(double){0});
}

typedef struct evidence {
    size_t numbers;   /* numbers in the top row */
    size_t names;     /* words over numbers */
    size_t words;     /* other words */
    size_t recurring; /* of those, the ones that come again in their column */
    size_t foreign;   /* and the ones over a column of a few other values */
} evidence;

static size_t first_with(const gt_csv_preview *preview, size_t from, size_t column,
                         const char *text) {
    while (from < preview->n_rows &&
           strcmp(text, field_or_empty(&preview->rows[from], column)) != 0)
        from++;
    return from;
}

static bool has_few_values(const gt_csv_preview *preview, size_t first, size_t column) {
    size_t distinct = 0;
    for (size_t i = first; i < preview->n_rows; i++)
        distinct +=
            first_with(preview, first, column, field_or_empty(&preview->rows[i], column)) == i;
    return distinct > 0 && distinct <= FEW_VALUES && 2 * distinct <= preview->n_rows - first;
}

/* As "A" does in a column of cards; a header that comes again has no numbers beside it. */
static bool recurs_among_numbers(const gt_csv_preview *preview, size_t top, size_t column) {
    size_t again =
        first_with(preview, top + 1, column, gt_record_field(&preview->rows[top], column));
    return again < preview->n_rows && gt_record_n_numbers(&preview->rows[again]) >
                                          gt_record_n_numbers(&preview->rows[top]) / 2;
}

static evidence weigh_top_row(const gt_csv_preview *preview, size_t top) {
    evidence found = {0};
    const gt_record *row = &preview->rows[top];
    for (size_t j = 0; j < row->extent; j++) {
        const char *text = gt_record_field(row, j);
        if (read_field(row, j).kind == GT_FIELD_MISSING)
            continue;
        const char *below = top + 1 < preview->n_rows ? field_or_empty(row + 1, j) : "";
        if (gt_is_any_number(text) || (is_date_or_amount(text) && is_date_or_amount(below))) {
            found.numbers++;
        } else if (gt_is_any_number(below) && !gt_is_null_word(text) &&
                   !recurs_among_numbers(preview, top, j)) {
            found.names++;
        } else {
            bool recurs = first_with(preview, top + 1, j, text) < preview->n_rows;
            found.foreign += !recurs && !found.foreign && has_few_values(preview, top + 1, j);
            found.words++;
            found.recurring += recurs;
        }
    }
    return found;
}

static bool is_plainly_data(const gt_csv_preview *preview, size_t top) {
    evidence found = weigh_top_row(preview, top);
    const gt_record *row = &preview->rows[top];
    if (found.names > 0)
        return false;
    if (2 * found.recurring > found.words)
        return true;
    if (found.numbers == 0)
        return false;
    if (found.foreign > 0 && found.recurring == 0 && found.numbers <= FEW_NUMBERS * found.words)
        return false;
    if (has_years(row) && top + 1 < preview->n_rows && !has_years(row + 1))
        return false;
    bool over_row_numbers = !*gt_record_field(row, 0) && read_field(row, 1).number == 0 &&
                            read_field(row, row->extent - 1).number == (double)(row->extent - 2);
    /* Rising numbers are names, unless the next row's rise too. */
    return !over_row_numbers &&
           (!numbers_rise(row) || (top + 1 < preview->n_rows && numbers_rise(row + 1)));
}

/* A word for each column but perhaps the first, and no more. */
static bool is_full_header(const gt_csv_preview *preview, size_t index) {
    const gt_record *row = &preview->rows[index];
    if (row->extent != gt_csv_extent_from(preview, index))
        return false;
    for (size_t j = 1; j < row->extent; j++)
        if (read_field(row, j).kind == GT_FIELD_MISSING)
            return false;
    return gt_record_n_numbers(row) == 0;
}

/* A row is passed over only if it cannot be the header, or a better one follows. */
static size_t count_titles(const gt_csv_preview *preview) {
    size_t extent = gt_csv_extent_from(preview, 0);
    size_t n_lone = 0;
    while (extent > 1 && n_lone + 1 < preview->n_rows && preview->rows[n_lone].extent == 1 &&
           !gt_is_any_number(gt_record_field(&preview->rows[n_lone], 0)))
        n_lone++;
    bool all_sparse = true;
    bool all_narrow = true;
    for (size_t i = n_lone; i < MIN(preview->n_rows, MAX_TITLES); i++) {
        const gt_record *row = &preview->rows[i];
        if (is_full_header(preview, i)) {
            bool numbers_follow = i + 1 < preview->n_rows && gt_record_n_numbers(row + 1) > 0;
            return all_sparse || numbers_follow ? i : n_lone;
        }
        bool sparse = 2 * gt_record_n_filled(row) <= extent || *gt_record_field(row, 0) == '#';
        if (!sparse && row->n_fields == preview->width && row->extent >= extent)
            return all_narrow && !is_plainly_data(preview, i) ? i : n_lone;
        all_sparse &= sparse;
        all_narrow &= row->extent + 1 < extent;
    }
    return n_lone;
}

/* Whether the row has a field of this name, which its column does not have again. */
static bool names_column(const gt_csv_preview *preview, size_t index, const char *name) {
    const gt_record *row = &preview->rows[index];
    for (size_t j = 0; name && j < row->extent; j++) {
        const char *text = gt_record_field(row, j);
        if (g_ascii_strcasecmp(text, name) == 0 &&
            first_with(preview, index + 1, j, text) == preview->n_rows)
            return true;
    }
    return false;
}

static bool is_over_numbers(const gt_csv_preview *preview, size_t index, size_t column) {
    size_t n_numbers = 0;
    size_t n_words = 0;
    for (size_t i = index + 1; i < preview->n_rows; i++) {
        const char *text = field_or_empty(&preview->rows[i], column);
        n_numbers += gt_is_any_number(text);
        n_words +=
            !gt_is_any_number(text) && !gt_is_null_word(text) && i >= index + MAX_HEADERS - 1;
    }
    return n_numbers > 0 && n_words == 0;
}

static bool repeats_a_field(const gt_record *row) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t j = 0; j < row->extent; j++)
        if (*gt_record_field(row, j) &&
            !g_hash_table_add(seen, gt_borrowed(gt_record_field(row, j))))
            return true;
    return false;
}

/* A row of units, descriptions or other names under the header. Nothing in it may look like data.
 */
static bool is_further_header(const gt_csv_preview *preview, size_t index) {
    const gt_record *row = &preview->rows[index];
    if (index + 2 >= preview->n_rows || row->n_fields < 2 || gt_record_n_numbers(row) > 0)
        return false;
    size_t n_filled = 0;
    size_t n_over_numbers = 0;
    size_t n_foreign = 0;
    for (size_t j = 0; j < row->extent; j++) {
        const char *text = gt_record_field(row, j);
        if (gt_is_null_word(text))
            continue;
        if (is_date_or_amount(text) || first_with(preview, index + 1, j, text) < preview->n_rows)
            return false;
        n_filled++;
        if (is_over_numbers(preview, index, j))
            n_over_numbers++;
        else
            n_foreign +=
                preview->n_rows - index > MIN_ROWS_OF_TEXT && has_few_values(preview, index + 1, j);
    }
    if (n_over_numbers > 0)
        return n_over_numbers > 1 || n_foreign + 1 == n_filled;
    return n_foreign > 1 && repeats_a_field(row);
}

/* As "V5" is. */
static bool is_place_name(const char *name) {
    return name && *name == 'V' && name[1] && !name[1 + strspn(name + 1, "0123456789")];
}

static bool has_header(const gt_csv_preview *preview, size_t top,
                       const gt_read_settings *settings) {
    if (settings->header || settings->no_header)
        return settings->header;
    const char *target = settings->target;
    /* A small number is more likely meant as a column's place. */
    bool could_be_place = target && strlen(target) < 3 && gt_is_any_number(target) &&
                          gt_is_any_number(gt_record_field(&preview->rows[top], 0));
    if (!could_be_place && names_column(preview, top, target))
        return true;
    if (is_place_name(target) && !settings->names && weigh_top_row(preview, top).names == 0 &&
        weigh_top_row(preview, top).recurring > 0)
        return false;
    return !is_plainly_data(preview, top);
}

static bool has_distinct_names(const gt_record *row, size_t width) {
    return gt_record_n_filled(row) >= width && !repeats_a_field(row);
}

/* The header that has the target; or else the first with a name for each column. */
static size_t choose_names(const gt_csv_preview *preview, gt_csv_header header,
                           const char *target) {
    for (size_t i = header.top; i < header.data; i++)
        if (names_column(preview, i, target))
            return i;
    for (size_t i = header.top; i < header.data; i++)
        if (has_distinct_names(&preview->rows[i], gt_csv_extent_from(preview, header.top)))
            return i;
    return header.top;
}

gt_csv_header gt_csv_header_find(const gt_csv_preview *preview, const gt_read_settings *settings) {
    size_t top = settings->no_header || settings->header ? 0 : count_titles(preview);
    /* What looks like a title may be a header with a fuller one under it. */
    if (top > 0 && preview->rows[top - 1].n_fields == preview->width &&
        !names_column(preview, top, settings->target) &&
        names_column(preview, top - 1, settings->target))
        top--;
    gt_csv_header header = {top, top, top, top};
    if (!has_header(preview, top, settings))
        return header;
    header.data++;
    while (!settings->header && header.data < MIN(top + MAX_HEADERS, preview->n_rows) &&
           is_further_header(preview, header.data))
        header.data++;
    header.names = choose_names(preview, header, settings->target);
    header.other_names = header.names == top ? MIN(top + 1, header.data - 1) : top;
    return header;
}
