/* A proposal is a plugin's suggestion, checked against its model and the table. A configuration is
 * one way of trying it: a point of its space, and a number of rounds. */
#ifndef GT_SEARCH_AUTO_PROPOSAL_H
#define GT_SEARCH_AUTO_PROPOSAL_H

#include "search/schedule/learner.h"

#define GT_MAX_DRAWN 32 /* parameters; any more keep their first value */

typedef struct gt_proposal {
    gt_learner *learner;
    char *text; /* the model and the values, as they were suggested */
    double promise;
    double seconds;
    bool is_space;
    size_t rounds; /* the places of these parameters, or GT_NONE */
    size_t rate;
    size_t copies;
    double max_rounds;
    double max_rate;
    size_t n_fits;    /* that its candidates need on one split */
    size_t n_at_once; /* how many of its fits there is memory for */

    gt_request *request;
    gt_space *space; /* of its own values; its candidates belong to the learner's space */
} gt_proposal;

gt_proposal *gt_proposal_new(gt_learner *learner, const gridtune_suggestion *suggestion,
                             const char *values, const gt_space_settings *settings, GError **error);
void gt_proposal_free(gt_proposal *proposal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_proposal, gt_proposal_free)

typedef struct gt_config {
    const gt_proposal *proposal;
    double rounds; /* each is 1 if the proposal has none */
    double rate;
    double copies;
    /* A draw may be expected to differ from its space by these factors. */
    double cost;                      /* of a round */
    double length;                    /* the best rounds times rate */
    double coordinates[GT_MAX_DRAWN]; /* from 0 to 1, for each searched parameter of a space */
} gt_config;

/* The proposal as it was suggested or, for a space, its middle. */
gt_config gt_proposal_config(const gt_proposal *proposal);

/* Its rounds times its rate, as they were suggested. */
double gt_declared_product(const gt_proposal *proposal);

/* Sets the coordinates that come nearest to a candidate of the same learner. */
void gt_config_locate(gt_config *config, const gridtune_value *values);

/* The seconds that were declared for its fits on all the rows. */
double gt_config_seconds(const gt_config *config);

/* Its candidates, one after another, as an array of gridtune_value. Some may be equal. */
GArray *gt_config_candidates(const gt_config *config);

#endif
