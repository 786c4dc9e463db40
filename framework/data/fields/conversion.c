#include "data/fields/conversion.h"

#include "base/memory.h"

#include "data/fields/missing_words.h"
#include "data/table/amounts.h"

#define SECONDS_PER_HOUR 3600.0

typedef struct converter {
    gt_fields fields;
    size_t column;
    gt_conversion *conversion;
    GTimeZone *zone; /* on whose clock instants are read; or NULL */
    GError **error;
} converter;

static bool refuse_field(const converter *self, size_t row, const char *problem) {
    const gt_table *table = self->fields.table;
    return GT_FAIL_AT(table, row, self->error, "column %s: %s %s",
                      gt_quote(gt_table_name(table, self->column)).text,
                      gt_table_quote(table, row, self->column).text, problem);
}

static double local_time(GTimeZone *zone, double instant) {
    const double far = 1e12;
    if (!zone || !(fabs(instant) < far))
        return instant;
    int interval = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, (gint64)floor(instant));
    return instant + g_time_zone_get_offset(zone, interval);
}

static bool refuse_date(const converter *self, size_t row, const gt_date *date) {
    gt_date_order order = self->conversion->format->order;
    if (!date->needs_order)
        return refuse_field(
            self, row,
            gt_spelled("is not a date; correct it, name it in --na, or leave the column out"));
    const gt_table *table = self->fields.table;
    gt_quoted name = gt_quote(gt_table_name(table, self->column));
    gt_quoted value = gt_table_quote(table, row, self->column);
    if (order == GT_ORDER_UNKNOWN)
        return GT_FAIL_AT(table, row, self->error,
                          "column %s: dates such as %s may have the day or the month first; give "
                          "--date-order dmy or --date-order mdy",
                          name.text, value.text);
    return GT_FAIL_AT(
        table, row, self->error,
        "column %s: %s is not a date in the order %s; correct it, or give --date-order", name.text,
        value.text, gt_date_order_names[order]);
}

static bool convert_date(const converter *self, size_t row, const char *text, double *seconds) {
    const gt_column_format *format = self->conversion->format;
    gt_date date;
    bool has_form = gt_date_parse(text, &date);
    date.needs_order &= has_form;
    *seconds = has_form ? gt_date_seconds(&date, format->order, format->first_year) : NAN;
    if (isnan(*seconds))
        return refuse_date(self, row, &date);
    if (self->conversion->in_utc)
        *seconds -= date.offset;
    else if (date.has_offset && self->zone)
        *seconds = local_time(self->zone, *seconds - date.offset);
    return true;
}

/* Money has no third decimal, so "$1,234" is over a thousand. "1.234" has a decimal point, as it
 * does without a unit, unless semicolons speak against that. */
static bool is_in_doubt(const converter *self, const gt_amount *amount) {
    if (strchr(amount->digits, ','))
        return amount->kind != GT_UNIT_CURRENCY;
    return strchr(amount->digits, '.') && self->fields.table->separator == ';';
}

static bool convert_amount(const converter *self, size_t row, const char *text, gt_field field,
                           double *number) {
    const gt_column_format *format = self->conversion->format;
    gt_amount amount;
    if (!gt_amount_parse(text, &amount)) {
        *number = field.number; /* as 1e5 is */
        return field.kind == GT_FIELD_NUMBER
                   ? true
                   : refuse_field(self, row,
                                  gt_spelled("is not a number; correct it, or name it in --na"));
    }
    if (amount.kind != GT_UNIT_NONE && !gt_units_match(amount.unit, format->unit)) {
        return GT_FAIL_AT(
            self->fields.table, row, self->error,
            "column %s: %s is not in the column's unit, %s; write all of its values in one unit",
            gt_quote(gt_table_name(self->fields.table, self->column)).text, gt_quote(text).text,
            gt_quote(format->unit).text);
    }
    *number = gt_amount_number(&amount, format->mark);
    if (isnan(*number) || (!format->mark && is_in_doubt(self, &amount)))
        return refuse_field(
            self, row,
            gt_spelled("leaves the decimal mark in doubt; give --decimal . or --decimal , and "
                       "use that one throughout"));
    self->conversion->n_bare += amount.kind == GT_UNIT_NONE && *number != 0;
    return true;
}

static bool convert_text(const converter *self, size_t row, double *number) {
    gt_conversion *conversion = self->conversion;
    gt_format_kind kind = conversion->format->kind;
    const char *text = gt_table_text(self->fields.table, row, self->column);
    /* Reading a date as a number would only cost time. */
    bool may_be_missing =
        kind == GT_FORMAT_AMOUNT || self->fields.notation->missing_words || !g_ascii_isdigit(*text);
    gt_field field = may_be_missing ? gt_table_field(self->fields.table, self->fields.notation, row,
                                                     self->column)
                                    : (gt_field){GT_FIELD_TEXT, NAN};
    *number = NAN;
    if (field.kind == GT_FIELD_MISSING)
        return true;
    if (gt_is_null_word(text) || (kind == GT_FORMAT_DATE && !strpbrk(text, "0123456789"))) {
        if (text[strspn(text, " ")] && conversion->n_words++ == 0)
            conversion->first_word = row;
        return true;
    }
    if (kind == GT_FORMAT_DATE)
        return convert_date(self, row, text, number);
    if (kind == GT_FORMAT_AMOUNT)
        return convert_amount(self, row, text, field, number);
    if (!gt_clock_parse(text, number))
        return refuse_field(
            self, row, gt_spelled("is not a time such as 14:30; correct it, or name it in --na"));
    *number /= SECONDS_PER_HOUR;
    return true;
}

static bool convert_number(const converter *self, size_t row, double *number) {
    const gt_column *column = gt_table_column(self->fields.table, self->column);
    gt_format_kind kind = self->conversion->format->kind;
    *number = column->numbers[row];
    if (isnan(*number))
        return true;
    if (kind == GT_FORMAT_CLOCK || (kind == GT_FORMAT_DATE) != (column->type == GT_COLUMN_TIMES))
        return refuse_field(
            self, row, "is not of the type that the training data had; give it as in training");
    if (column->time_zone && !self->conversion->in_utc)
        *number = local_time(self->zone ? self->zone : column->time_zone, *number);
    self->conversion->n_bare += kind == GT_FORMAT_AMOUNT && *number != 0;
    return true;
}

double *gt_convert_column(gt_fields fields, size_t column, gt_conversion *conversion,
                          GError **error) {
    const gt_table *table = fields.table;
    g_auto(gt_column) training = {.name = g_strdup(gt_table_name(table, column))};
    const char *zone = conversion->format->time_zone;
    if (zone && !gt_column_set_time_zone(&training, zone, error))
        return NULL;
    g_autofree double *numbers = gt_reallocate(NULL, table->n_rows, sizeof(double), error);
    if (!numbers)
        return NULL;
    converter self = {fields, column, conversion, training.time_zone, error};
    bool has_numbers = gt_table_column(table, column)->numbers != NULL;
    for (size_t row = 0; row < table->n_rows; row++)
        if (!(has_numbers ? convert_number : convert_text)(&self, row, &numbers[row]))
            return NULL;
    bool may_be_zero = conversion->format->kind == GT_FORMAT_AMOUNT && conversion->n_words > 0 &&
                       gt_is_zero_word(gt_table_text(table, conversion->first_word, column));
    if (may_be_zero && gt_could_lack_zeros(numbers, table->n_rows)) {
        refuse_field(
            &self, conversion->first_word,
            gt_spelled("may stand for 0 or for a missing value; write 0, or name it in --na"));
        return NULL;
    }
    return g_steal_pointer(&numbers);
}
