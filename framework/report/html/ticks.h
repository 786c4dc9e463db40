/* Chooses round values, and their labels, for an axis of numbers or dates. */
#ifndef GT_REPORT_HTML_TICKS_H
#define GT_REPORT_HTML_TICKS_H

#include "base/number.h"

#include <stddef.h>

enum {
    GT_MAX_TICK_STEPS = 6
};

typedef struct gt_ticks {
    size_t count;
    size_t longest; /* label */
    double values[GT_MAX_TICK_STEPS + 1];
    gt_number_text labels[GT_MAX_TICK_STEPS + 1];
} gt_ticks;

/* `high` must be above `low`. */
gt_ticks gt_number_ticks(double low, double high);
/* The same for seconds since 1970. */
gt_ticks gt_date_ticks(double low, double high);

#endif
