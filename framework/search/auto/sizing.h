/* Sets a configuration's rounds, rate and copies by the time that it may take. */
#ifndef GT_SEARCH_AUTO_SIZING_H
#define GT_SEARCH_AUTO_SIZING_H

#include "search/auto/proposal.h"

/* What is known of a learner on the rows at hand. A "pass" is a configuration's fits on one split.
 */
typedef struct gt_sizing {
    double overhead; /* the seconds of a pass, apart from its fits */
    double pace;     /* the seconds of those, over the declared ones */
    double need;     /* the best rounds times rate, over the declared ones */
    bool is_guess;   /* no attempt has shown the need yet */
} gt_sizing;

/* A suggestion has twice the rounds that are likely to be best. */
#define GT_USUAL_NEED 0.5

typedef enum gt_size_verdict {
    GT_CONFIG_TOO_SLOW,
    GT_CONFIG_HURRIED, /* it has a far higher rate, or fewer rounds, than it should */
    GT_CONFIG_SOUND
} gt_size_verdict;

/* Makes a pass take at most `seconds`. */
gt_size_verdict gt_size_config(gt_config *config, gt_sizing sizing, double seconds);

/* The least that is still a model, however long it takes. */
gt_config gt_smallest_config(const gt_proposal *proposal);

double gt_pass_seconds(const gt_config *config, gt_sizing sizing);

#endif
