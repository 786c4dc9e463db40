/* Compares the results in a run's folder with those of a later search, to tell whether replacing
 * them would lose anything. */
#ifndef GT_REPORT_REPLACE_CHECK_H
#define GT_REPORT_REPLACE_CHECK_H

#include "search/job/result.h"

/* Whether `result` has a score for every candidate that has one in `earlier`, a result.json. If
 * the earlier scores are outdated, as many candidates of each model will do, since the default grid
 * or the proposals may have changed with them. */
bool gt_result_covers(const gt_result *result, const json_t *earlier);

/* Whether two files are the same, but for the lines of a result.json that tell how it was reached.
 * A file that does not exist is the same as another such. */
bool gt_result_files_match(const char *first, const char *second);

#endif
