/* What a search and a single fit both need before their first fit: the plugins, the frame and the
 * spaces, all checked against each other. */
#ifndef GT_SEARCH_SETUP_SESSION_H
#define GT_SEARCH_SETUP_SESSION_H

#include "search/auto/portfolio.h"
#include "search/job/job.h"
#include "search/journal/journal.h"
#include "search/schedule/leading_model.h"
#include "search/schedule/progress.h"
#include "search/schedule/refit.h"

/* Start with `{0}`. It must not move once opened. */
typedef struct gt_session {
    const gt_options *options;
    gt_result *result; /* owns most of what is set up */
    gt_progress progress;
    gt_worker_pool *pool;
    gt_journal *journal;
    gt_journal
        *given_up;  /* what "force" emptied under "from"; put back unless the search succeeds */
    size_t memory;  /* for all fits together */
    double reserve; /* seconds of a time budget that are kept for the final fit */

    gt_leading_model leading;

    gt_portfolio *portfolio; /* NULL unless the model string is "auto" */

    gt_split_settings split_settings; /* of a search; they borrow from the options */

    size_t n_table_rows;   /* in all the tables that the frame was made of */
    uint32_t *rows;        /* what these point into */
    gt_subset search_rows; /* the rows that are split */
    gt_subset validation;  /* they follow `search_rows` in `rows` */
    gt_subset test;
} gt_session;

bool gt_session_open(gt_session *session, const gt_job *job, bool single, GError **error);

/* Whether the search ends with an ensemble. */
static inline bool gt_session_blends(const gt_session *session) {
    return session->options->ensemble || session->result->is_auto;
}

/* Whether the search ends with a model. Under --no-refit it does only on one split, and that model
 * has to be fitted again unless `leading` turns out to hold it. */
bool gt_session_makes_model(const gt_session *session);

/* A fit, to be kept, of these values on all rows but the test rows. */
gt_refit gt_session_refit(const gt_session *session, gt_learner *learner,
                          const gridtune_value *values);

/* A search's final fit, which predicts the test rows. Under --no-refit it is the one split's fit,
 * and the caller gives it that split's training rows. */
gt_refit gt_session_final_fit(const gt_session *session, gt_learner *learner,
                              const gridtune_value *values);

/* A pool of one worker beside the session's, for fits on `frame`. */
gt_worker_pool *gt_session_own_pool(gt_session *session, const gt_frame *frame);

/* Takes the model of a finished fit. The session's pool may go with it. */
gt_model *gt_session_take_model(gt_session *session, gt_refit *fit);

void gt_session_clear(gt_session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_session, gt_session_clear)

#endif
