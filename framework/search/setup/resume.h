/* Ties a search to the journal in its folder, so that it goes on from the cells stored there. */
#ifndef GT_SEARCH_SETUP_RESUME_H
#define GT_SEARCH_SETUP_RESUME_H

#include "search/setup/session.h"

/* Opens the session's journal under the option "out", if that is set. It refuses one whose cells
 * would not be this search's, and says what changed. The result must have its splits. */
bool gt_resume(gt_session *session, const gt_origin *origin, GError **error);

/* Refuses, or warns of, data that are not those of the earlier run. `origin` may be NULL. */
bool gt_check_origin(const gt_session *session, const gt_origin *origin, gt_notes *notes,
                     GError **error);

/* Warns if the journal has proved damaged. */
void gt_resume_report_damage(gt_session *session);

/* Records how the folder's results stand, once they are delivered. */
bool gt_resume_finish(gt_session *session, GError **error);

#endif
