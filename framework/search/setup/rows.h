/* Makes a session's frame, and divides its rows into those that are searched, the validation rows
 * and the test rows. */
#ifndef GT_SEARCH_SETUP_ROWS_H
#define GT_SEARCH_SETUP_ROWS_H

#include "search/setup/session.h"

/* For the task that the values, metrics and costs imply. The learners must have their infos. */
bool gt_session_build_frame(gt_session *session, const gt_job *job, GError **error);

/* Adds any validation and test tables to the frame, unless it is for a `single` fit. */
bool gt_session_divide_rows(gt_session *session, bool single, GError **error);

/* Splits `search_rows` in a way that the options did not ask for, so that given folds do not apply.
 */
gt_splits *gt_session_split(const gt_session *session, gt_split_settings settings, uint64_t stream,
                            GError **error);

#endif
