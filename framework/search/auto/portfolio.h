/* The portfolio is all that the installed plugins suggest for one table: the learners, and their
 * proposals. */
#ifndef GT_SEARCH_AUTO_PORTFOLIO_H
#define GT_SEARCH_AUTO_PORTFOLIO_H

#include "search/auto/proposal.h"
#include "worker/pool.h"

typedef struct gt_portfolio {
    GPtrArray *proposals;          /* of gt_proposal, each learner's in the order suggested */
    GPtrArray *residual_proposals; /* likewise: those that fit residuals, and suit the frame */
    size_t n_rows;                 /* that their seconds are for */
    size_t n_entries;
} gt_portfolio;

typedef struct gt_portfolio_input {
    const gt_options *options;
    gt_worker_pool *pool;
    const gt_frame *frame;
    gt_subset rows; /* those that a final model is fitted on */
    const gt_metrics *metrics;
    size_t memory; /* for all fits together */
    gt_notes *notes;
    /* Gives a learner whose plugin has loaded its shape, outputs and a space of one candidate, or
     * says why it cannot serve. */
    bool (*open_learner)(void *user, gt_learner *learner, GError **error);
    void *user;
} gt_portfolio_input;

/* Sets `*learners` and `*n_learners`, even if it fails. They must outlast the portfolio. */
gt_portfolio *gt_portfolio_new(const gt_portfolio_input *input, gt_learner **learners,
                               size_t *n_learners, GError **error);
void gt_portfolio_free(gt_portfolio *portfolio);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_portfolio, gt_portfolio_free)

#endif
