/* Reads figures back from the text of a glm's summary. */
#ifndef TESTS_GLM_SUMMARY_H
#define TESTS_GLM_SUMMARY_H

#include "support/support.h"

enum {
    ESTIMATE,
    STANDARD_ERROR,
    RATIO,
    CHANCE
};

/* A figure of the named coefficient in one of the tables, counted from 0. It is 0 if the table
 * leaves that coefficient out. */
double figure_of(const char *summary, size_t table, const char *name, size_t place);

/* The number that follows `label`, which must be there. */
double figure_after(const char *summary, const char *label);

#endif
