/* Sets up how a search scores its candidates: the splits, and the tables for scores and
 * predictions. */
#ifndef GT_SEARCH_SETUP_EVALUATION_H
#define GT_SEARCH_SETUP_EVALUATION_H

#include "search/setup/session.h"

/* Refuses options for validation and test rows that contradict each other. */
bool gt_check_evaluation_options(const gt_options *options, GError **error);

/* Gives the result of an open session its splits, score table and prediction store, and the same
 * for the outer splits of the option "outer". */
bool gt_set_up_evaluation(gt_session *session, const gt_job *job, GError **error);

#endif
