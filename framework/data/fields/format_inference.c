/* Infers a column's format from a sample of its fields. docs/data.md gives the rules. */
#include "data/fields/conversion.h"

#include "data/table/amounts.h"

enum {
    N_PROBES = 4, /* fields that tell whether a column is worth sampling */
    N_BRACKET_PROBES = 64,
    N_SAMPLED = 1000, /* at most */
    FEW_VALUES = 10,  /* so many distinct numbers with a word for their unit are levels */
    DATES_PER_MISFIT = 10
};

/* The first row from `first` to `end` that has a value; `end` if none has. */
static size_t next_filled(gt_fields fields, size_t column, size_t first, size_t end,
                          gt_field *field) {
    for (size_t row = first; row < end; row++) {
        *field = gt_table_field(fields.table, fields.notation, row, column);
        if (field->kind == GT_FIELD_NUMBER)
            return row;
        if (field->kind == GT_FIELD_TEXT &&
            !gt_is_null_word(gt_table_text(fields.table, row, column)))
            return row;
    }
    return end;
}

static bool is_date(const char *text) {
    gt_date date;
    if (!gt_date_parse(text, &date))
        return false;
    for (gt_date_order order = GT_DAY_FIRST; order <= GT_YEAR_FIRST; order++)
        if (!isnan(gt_date_seconds(&date, order, 0)))
            return true;
    return false;
}

/* The counts of a sample's fields. */
typedef struct field_counts {
    size_t n_filled;
    size_t n_numbers; /* plain ones */
    size_t n_zeros;
    size_t n_fractions;
    size_t n_dates;
    size_t n_clocks;
    size_t n_amounts;   /* with the unit of `amount` */
    size_t n_bracketed; /* negative numbers with no unit, written as "(12.50)" */
    size_t n_words;     /* that have no digit */
    gt_amount amount;   /* the first */
    size_t n_distinct;  /* counted up to one more than a few */
    const char *distinct[FEW_VALUES + 1];
} field_counts;

static void count_field(field_counts *counts, gt_field field, const char *text) {
    counts->n_filled++;
    size_t k = 0;
    while (counts->n_distinct <= FEW_VALUES && k < counts->n_distinct &&
           strcmp(counts->distinct[k], text) != 0)
        k++;
    if (k == counts->n_distinct)
        counts->distinct[counts->n_distinct++] = text;
    gt_amount amount;
    if (field.kind == GT_FIELD_NUMBER) {
        counts->n_numbers++;
        counts->n_zeros += field.number == 0;
        counts->n_fractions += field.number != floor(field.number);
    } else if (!strpbrk(text, "0123456789")) {
        counts->n_words++;
    } else if (is_date(text)) {
        counts->n_dates++;
    } else if (gt_clock_parse(text, &(double){0})) {
        counts->n_clocks++;
    } else if (gt_is_bracketed_number(text)) {
        counts->n_bracketed++;
    } else if (gt_amount_parse(text, &amount) && amount.kind != GT_UNIT_NONE) {
        if (counts->n_amounts == 0)
            counts->amount = amount;
        counts->n_amounts += gt_units_match(amount.unit, counts->amount.unit);
    }
}

/* Counts the first filled field in each of `n_parts` runs of rows. */
static field_counts count_sample(gt_fields fields, size_t column, size_t n_parts,
                                 bool numbers_matter) {
    field_counts counts = {0};
    size_t n_rows = fields.table->n_rows;
    for (size_t part = 0; part < n_parts; part++) {
        gt_field field;
        size_t end = n_rows * (part + 1) / n_parts;
        size_t row = next_filled(fields, column, n_rows * part / n_parts, end, &field);
        if (row < end && (numbers_matter || field.kind == GT_FIELD_TEXT))
            count_field(&counts, field, gt_table_text(fields.table, row, column));
    }
    return counts;
}

/* Whether whole numbers are text only because of a word such as "?", and not to keep them as codes.
 */
static bool has_word_for_missing(gt_fields fields, size_t column) {
    bool found = false;
    for (size_t row = 0; row < fields.table->n_rows; row++) {
        const char *text = gt_table_text(fields.table, row, column);
        if (text[0] == '0' && g_ascii_isdigit(text[1]))
            return false;
        found |= g_ascii_isgraph(*text) && !g_ascii_isdigit(*text) && gt_is_null_word(text) &&
                 !gt_is_zero_word(text);
    }
    return found;
}

static bool are_amounts(gt_fields fields, size_t column, const field_counts *counts) {
    bool varied = counts->n_distinct > FEW_VALUES;
    /* Brackets around every value, or around one of a few, may mark codes. */
    if (counts->n_amounts == 0 && counts->n_bracketed > 0)
        return varied && counts->n_numbers > 0 &&
               counts->n_numbers + counts->n_bracketed == counts->n_filled;
    /* A stray blank or "?" makes pandas and R read a whole column of measurements as text. */
    if (counts->n_amounts == 0)
        return gt_table_column(fields.table, column)->verbatim && varied &&
               counts->n_numbers == counts->n_filled &&
               (counts->n_fractions > 0 || has_word_for_missing(fields, column));
    /* 0.5 beside 50% may be either a half or half a percent. */
    size_t n_bare = counts->amount.kind == GT_UNIT_CURRENCY
                        ? counts->n_numbers + counts->n_bracketed
                        : counts->n_zeros;
    return counts->n_amounts + n_bare == counts->n_filled &&
           (varied || counts->amount.kind != GT_UNIT_WORD);
}

static gt_format_kind infer_kind(gt_fields fields, size_t column, const field_counts *counts) {
    size_t n_misfits = counts->n_filled - counts->n_dates - counts->n_words;
    if (counts->n_dates > counts->n_words && counts->n_dates >= DATES_PER_MISFIT * n_misfits)
        return GT_FORMAT_DATE;
    if (counts->n_clocks > 0 && counts->n_clocks == counts->n_filled)
        return GT_FORMAT_CLOCK;
    return are_amounts(fields, column, counts) ? GT_FORMAT_AMOUNT : GT_FORMAT_PLAIN;
}

/* Negative numbers may be too few for the probes to meet one. */
static bool shows_bracket(const gt_table *table, size_t column) {
    for (size_t part = 0; table->n_rows > 0 && part < N_BRACKET_PROBES; part++)
        if (*gt_table_text(table, table->n_rows * part / N_BRACKET_PROBES, column) == '(')
            return true;
    return false;
}

gt_column_format gt_infer_format(gt_fields fields, size_t column) {
    const gt_column *source = gt_table_column(fields.table, column);
    if (source->type == GT_COLUMN_TIMES)
        return (gt_column_format){
            .column = g_strdup(source->name),
            .kind = GT_FORMAT_DATE,
            .time_zone =
                source->time_zone ? g_strdup(g_time_zone_get_identifier(source->time_zone)) : NULL};
    if (source->numbers)
        return (gt_column_format){0};
    field_counts counts = count_sample(fields, column, N_PROBES, source->verbatim);
    if (counts.n_filled == counts.n_words && !shows_bracket(fields.table, column))
        return (gt_column_format){0};
    counts = count_sample(fields, column, MIN(fields.table->n_rows, N_SAMPLED), true);
    gt_format_kind kind = infer_kind(fields, column, &counts);
    if (kind == GT_FORMAT_PLAIN)
        return (gt_column_format){0};
    return (gt_column_format){.column = g_strdup(source->name),
                              .kind = kind,
                              .unit =
                                  kind == GT_FORMAT_AMOUNT ? g_strdup(counts.amount.unit) : NULL};
}

/* What a column's dates would be under one order. */
typedef struct order_fit {
    bool ruled_out;
    bool has_later_days; /* than the first of a month */
    double earliest;
    double latest;
} order_fit;

/* In the other order, these would be the first days of January, year after year. */
static bool is_monthly(const order_fit *fit) {
    const double two_years = 2 * 365 * 24 * 60 * 60.0;
    return !fit->has_later_days && fit->latest - fit->earliest >= two_years;
}

/* With years of two digits, most dates also fit the order that swaps year and day. The right order
 * gives the shorter stretch of time, since days run through 31 values and years seldom do. */
static gt_date_order choose_order(const order_fit *fits, bool has_points) {
    bool day_first = !fits[GT_DAY_FIRST].ruled_out;
    bool month_first = !fits[GT_MONTH_FIRST].ruled_out;
    gt_date_order order = day_first ? GT_DAY_FIRST : GT_MONTH_FIRST;
    const order_fit *by_year = &fits[GT_YEAR_FIRST];
    if (!day_first && !month_first)
        return by_year->ruled_out ? GT_ORDER_UNKNOWN : GT_YEAR_FIRST;

    if (day_first && month_first && !has_points) {
        if (is_monthly(&fits[GT_DAY_FIRST]) == is_monthly(&fits[GT_MONTH_FIRST]))
            return GT_ORDER_UNKNOWN;
        return is_monthly(&fits[GT_DAY_FIRST]) ? GT_DAY_FIRST : GT_MONTH_FIRST;
    }
    bool shorter =
        by_year->latest - by_year->earliest < (fits[order].latest - fits[order].earliest) / 2;
    return !by_year->ruled_out && shorter ? GT_YEAR_FIRST : order;
}

gt_date_order gt_infer_date_order(gt_fields fields, size_t column) {
    if (gt_table_column(fields.table, column)->numbers)
        return GT_ORDER_UNKNOWN;
    order_fit fits[GT_YEAR_FIRST + 1];
    for (gt_date_order order = GT_DAY_FIRST; order <= GT_YEAR_FIRST; order++)
        fits[order] = (order_fit){.earliest = INFINITY, .latest = -INFINITY};
    bool has_points = false;
    size_t n_fitting = 3;
    for (size_t row = 0; row < fields.table->n_rows && n_fitting > 1; row++) {
        const char *text = gt_table_text(fields.table, row, column);
        gt_date date;
        if (strspn(text, "0123456789") > 2 || !gt_date_parse(text, &date) || !date.needs_order ||
            !is_date(text))
            continue;
        has_points = date.has_points;
        n_fitting = 0;
        for (gt_date_order order = GT_DAY_FIRST; order <= GT_YEAR_FIRST; order++) {
            double seconds = gt_date_seconds(&date, order, 0);
            order_fit *fit = &fits[order];
            fit->ruled_out |= isnan(seconds) != 0;
            fit->has_later_days |= date.numbers[order - GT_DAY_FIRST] != 1;
            fit->earliest = fmin(fit->earliest, seconds);
            fit->latest = fmax(fit->latest, seconds);
            n_fitting += !fit->ruled_out;
        }
    }
    return choose_order(fits, has_points);
}

/* The years that a column lacks the longest run of are where one century ends and the next begins.
 * The hundred years are centred on the column's, which end between 1950 and 2049. */
int gt_infer_first_year(gt_fields fields, size_t column, gt_date_order order) {
    enum {
        CENTURY = 100
    };
    bool seen[CENTURY] = {0};
    size_t n_rows = gt_table_column(fields.table, column)->numbers ? 0 : fields.table->n_rows;
    for (size_t row = 0; row < n_rows; row += n_rows / N_SAMPLED + 1) {
        gt_date date;
        if (gt_date_parse(gt_table_text(fields.table, row, column), &date) && date.has_short_year)
            seen[gt_date_year(&date, order) % CENTURY] = true;
    }
    int last = 0;
    int longest = 0;
    for (int year = GT_USUAL_FIRST_YEAR + CENTURY - 1; year >= GT_USUAL_FIRST_YEAR; year--) {
        int step = 1;
        while (seen[year % CENTURY] && !seen[(year + step) % CENTURY])
            step++;
        last = step > MAX(longest, 1) ? year : last;
        longest = MAX(longest, step);
    }
    return last ? last + longest / 2 + 1 - CENTURY : 0;
}

gt_mark gt_infer_amount_mark(gt_fields fields, size_t column) {
    if (gt_table_column(fields.table, column)->numbers)
        return GT_MARK_UNKNOWN;
    for (size_t row = 0; row < fields.table->n_rows; row++) {
        const char *text = gt_table_text(fields.table, row, column);
        gt_amount amount;
        if (!strpbrk(text, ".,") || !gt_amount_parse(text, &amount))
            continue;
        bool point = !isnan(gt_amount_number(&amount, GT_MARK_POINT));
        if (point != !isnan(gt_amount_number(&amount, GT_MARK_COMMA)))
            return point ? GT_MARK_POINT : GT_MARK_COMMA;
    }
    return GT_MARK_UNKNOWN;
}
