#include "data/table/column.h"

#include "base/number.h"
#include "data/table/limits.h"
#include "data/table/text.h"

bool gt_strings_add(gt_strings *strings, const char *text, size_t size) {
    if (text && (size > GT_MAX_FIELD_BYTES || !g_utf8_validate_len(text, size, NULL)))
        return false;
    size_t start = text ? strings->text.size : SIZE_MAX;
    gt_write_bytes(&strings->starts, &start, sizeof start);
    if (text) {
        gt_write_bytes(&strings->text, text, size);
        gt_write_bytes(&strings->text, "", 1);
    }
    return true;
}

bool gt_strings_check(const gt_strings *strings, GError **error) {
    return gt_writer_check(strings->text.failed ? &strings->text : &strings->starts, error);
}

void gt_strings_clear(gt_strings *strings) {
    gt_writer_clear(&strings->text);
    gt_writer_clear(&strings->starts);
}

void gt_column_clear(gt_column *column) {
    g_free(column->name);
    g_free(column->other_name);
    g_free(column->fault);
    g_free(column->numbers);
    g_free(column->codes);
    gt_strings_clear(&column->strings);
    g_clear_pointer(&column->time_zone, g_time_zone_unref);
    *column = (gt_column){0};
}

bool gt_column_set_time_zone(gt_column *column, const char *zone, GError **error) {
    /* GLib would take a path for a file to read. */
    bool is_name = *zone && *zone != '/' && !strchr(zone, '.');
    GTimeZone *found = is_name ? g_time_zone_new_identifier(zone) : NULL;
    if (!found)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "column %s: the time zone %s is not known here; convert the times to UTC",
                       gt_quote(column->name).text, gt_quote(zone).text);
    g_clear_pointer(&column->time_zone, g_time_zone_unref);
    column->time_zone = found;
    return true;
}

/* False for a time outside the years 1 to 9999. */
static bool append_time(double seconds, GString *text) {
    const double far = 1e12;
    g_autoptr(GDateTime) time =
        fabs(seconds) < far ? g_date_time_new_from_unix_utc((gint64)floor(seconds)) : NULL;
    if (!time)
        return false;
    bool is_date = fmod(seconds, 24 * 60 * 60) == 0;
    g_autofree char *written = g_date_time_format(time, is_date ? "%F" : "%F %T");
    g_string_append(text, written);
    double microseconds = floor((seconds - floor(seconds)) * 1e6);
    if (microseconds > 0)
        g_string_append_printf(text, ".%06.0f", microseconds);
    return true;
}

bool gt_column_append_value(const gt_column *column, size_t row, GString *text) {
    if (gt_column_has_text(column)) {
        const char *value = gt_column_text(column, row);
        g_string_append(text, value ? value : "");
        return value != NULL;
    }
    double number = column->numbers[row];
    if (isnan(number))
        return false;
    if (column->type != GT_COLUMN_TIMES || !append_time(number, text))
        g_string_append(text, gt_number_format(number).text);
    return true;
}
