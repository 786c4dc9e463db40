/* The parts of a date and time, such as its month or hour, in the Gregorian calendar. */
#ifndef GT_DATA_FORMULA_CALENDAR_H
#define GT_DATA_FORMULA_CALENDAR_H

#include <stdbool.h>

typedef enum gt_time_part {
    GT_YEAR,
    GT_QUARTER, /* 1 to 4 */
    GT_MONTH,   /* 1 to 12 */
    GT_WEEK,    /* 1 to 53: runs of seven days from 1 January */
    GT_YDAY,    /* 1 to 366 */
    GT_DAY,     /* of the month, from 1 */
    GT_WEEKDAY, /* 1 for Monday to 7 for Sunday, as in ISO 8601 */
    GT_WDAY,    /* 1 for Sunday to 7 for Saturday, as in R's lubridate */
    GT_HOUR,
    GT_MINUTE,
    GT_SECOND, /* with its fraction */
    GT_N_TIME_PARTS
} gt_time_part;

/* The function that gives each part in a formula. */
extern const char *const gt_time_part_names[GT_N_TIME_PARTS];

/* `seconds` count from the start of 1970 on the local clock. NaN unless the year is 1 to 9999. */
double gt_time_part_of(double seconds, gt_time_part part);

/* As "2024-03-30" or, unless it is midnight, "2024-03-30 14:05:00". The caller frees it. */
char *gt_time_format(double seconds);

#endif
