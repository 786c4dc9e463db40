#include "data/fields/numeric_codes.h"

#include "base/number.h"
#include "base/system/simd.h"
#include "data/table/text.h"

enum {
    MIN_ROWS = 10,        /* fewer show nothing */
    SENTINEL_ROWS = 20000 /* in which a sentinel must first show */
};

#define MIN_DISTINCT_SHARE 0.9 /* of an ID's values */
#define SENTINEL_DISTANCE 2    /* from the other values, in units of their range */

bool gt_numbers_rise(const gt_values *values) {
    const double *numbers = values->numbers;
    for (size_t i = 0; i < values->n_rows; i++)
        if (numbers[i] != floor(numbers[i]) || (i > 0 && numbers[i] <= numbers[i - 1]))
            return false;
    return values->n_rows >= MIN_ROWS;
}

/* The words of a name in small letters: "PassengerId" and "passenger_id" have the same two. */
static char **split_name(const char *name) {
    g_autoptr(GString) spaced = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (at > name && g_ascii_isupper(*at) && g_ascii_islower(at[-1]))
            g_string_append_c(spaced, ' ');
        g_string_append_c(spaced, g_ascii_ispunct(*at) ? ' ' : g_ascii_tolower(*at));
    }
    return g_strsplit(g_strstrip(spaced->str), " ", -1);
}

static bool has_time_name(const char *name) {
    static const char *const names[] = {"t",      "time", "second", "minute",  "hour",
                                        "day",    "week", "month",  "quarter", "year",
                                        "period", "step", "trend",  "age",     NULL};
    g_auto(GStrv) words = split_name(name);
    for (char **word = words; *word; word++)
        if (g_strv_contains(names, *word))
            return true;
    return false;
}

static bool has_id_name(const char *name) {
    static const char *const whole[] = {"index", "idx", "row", "rowid",  "rownames", "userid",
                                        "uid",   "key", "no",  "serial", NULL};
    static const char *const last[] = {"id", "no", "nr", "nbr", "number", "code", "key", NULL};
    g_auto(GStrv) words = split_name(name);
    guint count = g_strv_length(words);
    if (count == 0)
        return false;
    if (strcmp(words[0], "id") == 0)
        return true;
    return count == 1 ? g_strv_contains(whole, words[0]) : g_strv_contains(last, words[count - 1]);
}

/* From 0 or 1, in step with the table's rows. A few may have been removed. */
static bool are_row_numbers(const gt_values *values, gt_fields fields) {
    if (!gt_numbers_rise(values))
        return false;
    size_t last = values->n_rows - 1;
    double start = values->numbers[0] - fields.rows.rows[0];
    double end = values->numbers[last] - fields.rows.rows[last];
    return (start == 0 || start == 1) &&
           end - start <= (1 - MIN_DISTINCT_SHARE) * (double)values->n_rows;
}

static bool are_whole(const gt_values *values) {
    for (size_t i = 0; i < values->n_rows; i++)
        if (values->numbers[i] != floor(values->numbers[i]) && !isnan(values->numbers[i]))
            return false;
    return true;
}

bool gt_is_numeric_id(gt_values *values, gt_fields fields, bool *is_id, GError **error) {
    const char *name = gt_table_name(fields.table, values->column);
    *is_id = false;
    if (values->n_rows < MIN_ROWS)
        return true;
    if (are_row_numbers(values, fields))
        *is_id = !has_time_name(name);
    if (*is_id || !has_id_name(name) || has_time_name(name) || !are_whole(values))
        return true;
    if (!gt_values_encode(values, fields, error))
        return false;
    *is_id = (double)gt_values_n_distinct(values) >= MIN_DISTINCT_SHARE * (double)values->n_rows;
    return true;
}

bool gt_are_padded_codes(const gt_values *values, gt_fields fields) {
    if (!values->has_padded_digits || values->has_text)
        return false;
    size_t padded_width = 0;
    size_t min_width = SIZE_MAX;
    for (size_t i = 0; i < values->n_rows; i++) {
        if (isnan(values->numbers[i]))
            continue;
        const char *text = gt_table_text(fields.table, fields.rows.rows[i], values->column);
        g_autofree char *clean = g_str_is_ascii(text) ? NULL : gt_text_clean(text);
        text = clean ? clean : text;
        size_t width = strspn(text, "0123456789");
        if (text[width])
            return false;
        min_width = MIN(min_width, width);
        padded_width = *text == '0' ? MAX(padded_width, width) : padded_width;
    }
    return padded_width > 1 && min_width == padded_width;
}

static const double sentinels[] = {-9,     99,     -99,     -99.9,   -99.99,  999,    -999,
                                   999.9,  -999.9, -999.25, 9999,    -9999,   9999.9, 99999,
                                   -99999, 999999, -999999, 9999999, -9999999};

typedef struct range {
    double low;
    double high;
} range;

/* Passes over NaN, and the values that equal `excluded`. Lanes let the loop be vectorised. */
GT_VECTORISED static range find_range(const double *numbers, size_t count, double excluded) {
    enum {
        LANES = 8
    };
    double low[LANES];
    double high[LANES];
    for (size_t k = 0; k < LANES; k++) {
        low[k] = INFINITY;
        high[k] = -INFINITY;
    }
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t k = 0; k < LANES; k++) {
            double number = numbers[i + k] == excluded ? NAN : numbers[i + k];
            low[k] = number < low[k] ? number : low[k];
            high[k] = number > high[k] ? number : high[k];
        }
    range found = {INFINITY, -INFINITY};
    for (size_t k = 0; k < LANES; k++) {
        double rest = i + k < count && numbers[i + k] != excluded ? numbers[i + k] : NAN;
        found.low = MIN(rest < low[k] ? rest : low[k], found.low);
        found.high = MAX(rest > high[k] ? rest : high[k], found.high);
    }
    return found;
}

static bool is_sentinel(const gt_values *values, double extreme) {
    size_t k = 0;
    while (k < G_N_ELEMENTS(sentinels) && sentinels[k] != extreme)
        k++;
    if (k == G_N_ELEMENTS(sentinels))
        return false;
    range others = find_range(values->numbers, values->n_rows, extreme);
    double distance = MAX(others.low - extreme, extreme - others.high);
    /* Among counts and sizes, a large negative number stands out however wide they range. */
    bool only_negative = extreme <= -99 && others.low >= 0;
    return others.low < others.high &&
           (only_negative || distance > SENTINEL_DISTANCE * (others.high - others.low));
}

static void warn_of_sentinel(const gt_values *values, const gt_table *table, double sentinel,
                             gt_notes *notes) {
    size_t count = 0;
    for (size_t i = 0; i < values->n_rows; i++)
        count += values->numbers[i] == sentinel;
    gt_number_text number = gt_number_format(sentinel);
    bool from_file = gt_values_column(values, table)->type == GT_COLUMN_FIELDS;
    g_autofree char *way_out = from_file
                                   ? g_strdup_printf("add %s %s", gt_spelled("--na"), number.text)
                                   : g_strdup("replace it by NaN");
    gt_warn(notes, "sentinel",
            "column %s has %s in %zu row%s, far from its other values, and it is used as a number; "
            "if it stands for a missing value, %s",
            gt_quote(gt_table_name(table, values->column)).text, number.text, count,
            gt_plural(count), way_out);
}

void gt_warn_of_sentinels(const gt_values *values, gt_fields fields, gt_notes *notes) {
    if (values->column == GT_COMPUTED || values->n_rows < MIN_ROWS)
        return;
    range all = find_range(values->numbers, MIN(values->n_rows, SENTINEL_ROWS), NAN);
    if (is_sentinel(values, all.low))
        warn_of_sentinel(values, fields.table, all.low, notes);
    if (is_sentinel(values, all.high))
        warn_of_sentinel(values, fields.table, all.high, notes);
}
