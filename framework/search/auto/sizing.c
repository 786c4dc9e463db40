#include "search/auto/sizing.h"

#include "space/syntax/numbers.h"

#include <math.h>

/* Rounds, as a multiple of those that are expected to be best. */
#define EXPLORING_ROUNDS 4.0
#define AMPLE_ROUNDS 2.0
#define TIGHT_ROUNDS 1.25
#define TOO_FEW_ROUNDS 0.3

#define LEAST_ROUNDS                                                                               \
    0.3 /* of those declared: one candidate's need says only so much of another's */
#define LEAST_COPIES 0.2 /* of those declared */
#define LEAST_RATE 0.5   /* of the declared one */
#define HURRIED_RATE 3.0 /* times the one that there would be with time to spare */

double gt_pass_seconds(const gt_config *config, gt_sizing sizing) {
    return sizing.overhead + gt_config_seconds(config) * sizing.pace;
}

static double least_copies(const gt_proposal *proposal) {
    return ceil(LEAST_COPIES * gt_proposal_config(proposal).copies);
}

gt_config gt_smallest_config(const gt_proposal *proposal) {
    gt_config config = gt_proposal_config(proposal);
    config.rounds = ceil(GT_USUAL_NEED * config.rounds * config.rate / proposal->max_rate);
    config.rate = proposal->max_rate;
    config.copies = least_copies(proposal);
    return config;
}

static double limit_rate(const gt_proposal *proposal, double rate) {
    return proposal->rate == GT_NONE ? 1 : fmin(gt_round_digits(rate, 2), proposal->max_rate);
}

/* A table that bears many rounds has little noise, and so gains little from small steps. Half of
 * any change in the need therefore goes to the rate. */
gt_size_verdict gt_size_config(gt_config *config, gt_sizing sizing, double seconds) {
    const gt_proposal *proposal = config->proposal;
    gt_config declared = gt_proposal_config(proposal);
    config->rounds = config->copies = 1;
    double affordable = (seconds - sizing.overhead) / (gt_config_seconds(config) * sizing.pace);
    double need = sizing.need * config->length;
    double best_product = declared.rounds * declared.rate * need;
    double stretch = fmin(need / GT_USUAL_NEED, proposal->max_rate / declared.rate);
    double easy_rate = limit_rate(proposal, declared.rate * fmax(sqrt(stretch), LEAST_RATE));
    double margin = sizing.is_guess && proposal->rate != GT_NONE ? EXPLORING_ROUNDS : AMPLE_ROUNDS;
    double wanted = proposal->rounds == GT_NONE ? 1 : margin * best_product / easy_rate;
    double copies = floor(gt_round_digits(fmax(affordable, 0) / wanted, 2));
    config->copies = CLAMP(copies, least_copies(proposal), declared.copies);
    affordable /= config->copies;
    if (!(affordable >= 1))
        return GT_CONFIG_TOO_SLOW;
    if (proposal->rounds == GT_NONE)
        return GT_CONFIG_SOUND;

    config->rate = fmax(limit_rate(proposal, TIGHT_ROUNDS * best_product / affordable), easy_rate);
    double best_rounds = best_product / config->rate;
    double rounds = fmin(fmax(margin * best_rounds, LEAST_ROUNDS * declared.rounds), affordable);
    config->rounds = fmin(ceil(gt_round_digits(rounds, 2)), floor(proposal->max_rounds));
    if (affordable < TOO_FEW_ROUNDS * fmin(best_rounds, GT_USUAL_NEED * declared.rounds *
                                                            declared.rate / config->rate))
        return GT_CONFIG_TOO_SLOW;
    bool is_hurried = affordable < best_rounds || config->rate > HURRIED_RATE * easy_rate;
    return is_hurried ? GT_CONFIG_HURRIED : GT_CONFIG_SOUND;
}
