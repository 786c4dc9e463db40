/* The option "outer": repeats the whole search within each outer split, and scores its winner on
 * the rows that the split held out. */
#ifndef GT_SEARCH_FINAL_NESTED_CV_H
#define GT_SEARCH_FINAL_NESTED_CV_H

#include "search/setup/session.h"

/* Fills the result's `outer` table, which must be open, and its `outer_params`. */
bool gt_run_nested_cv(gt_session *session, GError **error);

#endif
