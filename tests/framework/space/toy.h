/* A schema with one parameter of each kind, and short ways to read values against it. */
#ifndef TESTS_SPACE_TOY_H
#define TESTS_SPACE_TOY_H

#include "space/candidate.h"
#include "support/support.h"

extern const gridtune_plugin toy_table;

/* Two classes, "no" and "yes"; three; and a regression. */
extern const gt_design two_classes;
extern const gt_design three_classes;
extern const gt_design regression;

/* What these return lasts until the test ends. */

const gt_schema *schema_of(const gridtune_plugin *table);

/* The toy's space. Unless the settings say otherwise, p is 20. */
const gt_space *toy_space(const char *values, gt_space_settings settings);

/* The candidates, each as it would be typed, with "; " between them. */
const char *list_candidates(const gt_space *space);
/* The toy's, for two classes and with no default grid. */
const char *candidates_of(const char *values);

/* The message with which the toy's values are refused, under these settings. */
const char *refusal_of(const char *values, gt_space_settings settings);

#endif
