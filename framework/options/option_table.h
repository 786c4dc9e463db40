/* The one table of options: their names, their help, and where in gt_options their values are kept.
 * A new option is a row in option_table.c and a field in options.h. */
#ifndef GT_OPTIONS_OPTION_TABLE_H
#define GT_OPTIONS_OPTION_TABLE_H

#include "options/options.h"

typedef enum gt_option_kind {
    GT_OPTION_TEXT,
    GT_OPTION_SWITCH,
    GT_OPTION_CHOICE, /* an enum, numbered from `min` in the order of `about.value` */
    GT_OPTION_COUNT,  /* from `min` to `max` */
    GT_OPTION_BYTES,
    GT_OPTION_FRACTION, /* between 0 and 1 */
    GT_OPTION_PROBABILITY,
    GT_OPTION_SECONDS
} gt_option_kind;

typedef struct gt_option {
    gridtune_option about;
    size_t offset; /* in gt_options */
    size_t min;
    size_t max;
    gt_option_kind kind;
    bool incidental; /* left out of the command that repeats a run */
} gt_option;

/* NULL past the last. */
const gt_option *gt_option_at(size_t index);

/* By the name in the table; NULL if there is none. */
const gt_option *gt_option_find(const char *name);
/* The same, or by the name that another tool has for it. */
const gt_option *gt_option_meant(const char *name);

#endif
