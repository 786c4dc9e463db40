#include "data/formula/calendar.h"

#include <glib.h>
#include <math.h>

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    /* GLib numbers the days from 1 January of the year 1. */
    FIRST_DAY_OF_1970 = 719163,
    LAST_DAY_OF_9999 = 3652059
};

const char *const gt_time_part_names[GT_N_TIME_PARTS] = {
    [GT_YEAR] = "year", [GT_QUARTER] = "quarter", [GT_MONTH] = "month",     [GT_WEEK] = "week",
    [GT_YDAY] = "yday", [GT_DAY] = "day",         [GT_WEEKDAY] = "weekday", [GT_WDAY] = "wday",
    [GT_HOUR] = "hour", [GT_MINUTE] = "minute",   [GT_SECOND] = "second"};

static unsigned date_part(const GDate *date, gt_time_part part) {
    switch (part) {
    case GT_YEAR:
        return g_date_get_year(date);
    case GT_QUARTER:
        return (g_date_get_month(date) + 2) / 3;
    case GT_MONTH:
        return g_date_get_month(date);
    case GT_WEEK:
        return (g_date_get_day_of_year(date) + 6) / 7;
    case GT_YDAY:
        return g_date_get_day_of_year(date);
    case GT_DAY:
        return g_date_get_day(date);
    case GT_WEEKDAY:
        return g_date_get_weekday(date);
    default:
        return g_date_get_weekday(date) % 7 + 1;
    }
}

double gt_time_part_of(double seconds, gt_time_part part) {
    double whole_seconds = floor(seconds);
    double days = floor(whole_seconds / DAY);
    double day_number = days + FIRST_DAY_OF_1970;
    if (!(day_number >= 1 && day_number <= LAST_DAY_OF_9999))
        return NAN;
    unsigned in_day = (unsigned)(whole_seconds - days * DAY);
    unsigned hour = in_day / HOUR;
    unsigned minute = in_day % HOUR / MINUTE;
    if (part == GT_HOUR)
        return hour;
    if (part == GT_MINUTE)
        return minute;
    if (part == GT_SECOND)
        return in_day % MINUTE + (seconds - whole_seconds);
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)day_number);
    return date_part(&date, part);
}

char *gt_time_format(double seconds) {
    double parts[GT_N_TIME_PARTS];
    for (gt_time_part part = 0; part < GT_N_TIME_PARTS; part++)
        parts[part] = gt_time_part_of(floor(seconds), part);
    if (isnan(parts[GT_YEAR]))
        return g_strdup_printf("%g", seconds);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%04.0f-%02.0f-%02.0f", parts[GT_YEAR], parts[GT_MONTH], parts[GT_DAY]);
    if (fmod(floor(seconds), DAY) != 0)
        g_string_append_printf(text, " %02.0f:%02.0f:%02.0f", parts[GT_HOUR], parts[GT_MINUTE],
                               parts[GT_SECOND]);
    return g_string_free(text, FALSE);
}
