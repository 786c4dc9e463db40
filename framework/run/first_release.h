/* Recovers what a folder of gridtune 0.1.0 keeps only in its files for people. */
#ifndef GT_RUN_FIRST_RELEASE_H
#define GT_RUN_FIRST_RELEASE_H

#include "base/json.h"
#include "data/table/table.h"

/* A request.json, from the command under "To repeat this run" in a report; NULL if it has none. */
json_t *gt_request_from_report(const char *page);

/* The "ranking" of a result.json's candidates, as far as the rows of results.csv match them.
 * `table` may be NULL. */
json_t *gt_ranking_from_table(const gt_table *table, const json_t *candidates);

#endif
