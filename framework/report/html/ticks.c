#include "report/html/ticks.h"

#include "data/formula/calendar.h"

#include <glib.h>
#include <string.h>

enum {
    MAX_DECIMALS = 4,
    HOUR = 3600,
    DAY = 24 * HOUR,
    MONTH = 2629746 /* on average */
};

static void add_tick(gt_ticks *all, double value, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void add_tick(gt_ticks *all, double value, const char *format, ...) {
    if (all->count > GT_MAX_TICK_STEPS)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *label = all->labels[all->count].text;
    g_vsnprintf(label, sizeof all->labels[0], format, arguments);
    va_end(arguments);
    all->longest = MAX(all->longest, strlen(label));
    all->values[all->count++] = value;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least) {
    double power = pow(10, floor(log10(least)));
    double ratio = least / power;
    return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

/* The labels get enough digits to tell neighbouring ticks apart. */
gt_ticks gt_number_ticks(double low, double high) {
    double step = round_step((high - low) / GT_MAX_TICK_STEPS);
    double first = ceil(low / step);
    int decimals = (int)ceil(-log10(step) - 1e-9);
    int digits = (int)log10(fmax(fabs(low), fabs(high)) / step) + 2;
    gt_ticks all = {0};
    for (size_t i = 0; i <= GT_MAX_TICK_STEPS && (first + (double)i) * step <= high; i++) {
        double value = (first + (double)i) * step;
        if (decimals > 0 && decimals <= MAX_DECIMALS)
            add_tick(&all, value, "%.*f", decimals, value);
        else
            add_tick(&all, value, "%.*g", MAX(digits, 7), value);
    }
    return all;
}

/* On the first of every `step` months. */
static gt_ticks month_ticks(double low, double high, int step) {
    gt_ticks all = {0};
    int first = 12 * (int)gt_time_part_of(low, GT_YEAR);
    for (int month = first - first % step; all.count <= GT_MAX_TICK_STEPS; month += step) {
        g_autoptr(GDateTime) start = g_date_time_new_utc(month / 12, month % 12 + 1, 1, 0, 0, 0);
        double time = start ? (double)g_date_time_to_unix(start) : (double)NAN;
        if (month > first && !(time <= high))
            break;
        if (time >= low && step % 12 == 0)
            add_tick(&all, time, "%d", month / 12);
        else if (time >= low)
            add_tick(&all, time, "%d-%02d", month / 12, month % 12 + 1);
    }
    return all;
}

static gt_ticks clock_ticks(double low, double high, double step) {
    gt_ticks all = {0};
    double first = ceil(low / step);
    for (size_t i = 0; i <= GT_MAX_TICK_STEPS && (first + (double)i) * step <= high; i++) {
        double time = (first + (double)i) * step;
        g_autofree char *text = gt_time_format(time);
        const char *clock = strchr(text, ' ');
        add_tick(&all, time, "%.*s",
                 !clock      ? INT_MAX
                 : step < 60 ? 8
                             : 5,
                 clock ? clock + 1 : text);
    }
    return all;
}

gt_ticks gt_date_ticks(double low, double high) {
    static const int clock_steps[] = {1,        5,         15,  60,      300,     900,     HOUR,
                                      3 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY};
    static const int month_steps[] = {1, 2, 3, 6};
    if (isnan(gt_time_part_of(low, GT_YEAR)) || isnan(gt_time_part_of(high, GT_YEAR)))
        return gt_number_ticks(low, high);
    double least = (high - low) / GT_MAX_TICK_STEPS;
    for (size_t i = 0; i < G_N_ELEMENTS(clock_steps); i++)
        if (clock_steps[i] >= least)
            return clock_ticks(low, high, clock_steps[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(month_steps); i++)
        if (month_steps[i] >= least / MONTH)
            return month_ticks(low, high, month_steps[i]);
    return month_ticks(low, high, 12 * (int)round_step(fmax(least / MONTH / 12, 1)));
}
