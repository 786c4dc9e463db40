/* Gives a session its learners: their plugins, the values that were asked for, and their spaces. */
#ifndef GT_SEARCH_SETUP_LEARNERS_H
#define GT_SEARCH_SETUP_LEARNERS_H

#include "search/setup/session.h"

/* Finds the plugins that `models` lists, and loads none. */
bool gt_session_find_learners(gt_session *session, const char *models, GError **error);

/* Has a worker describe each plugin, and matches the given values to their parameters. */
bool gt_session_read_request(gt_session *session, const char *values, bool single, GError **error);

/* Checks that a learner suits the frame and the metrics, and gives it its space and outputs. */
bool gt_session_open_space(gt_session *session, gt_learner *learner, bool single, GError **error);

/* All of that for "auto", whose learners are those that the plugins suggest for the frame. */
bool gt_session_open_portfolio(gt_session *session, GError **error);

#endif
