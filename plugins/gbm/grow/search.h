/* Finds the best split in a node's histogram, one feature group at a time. */
#ifndef PLUGINS_GBM_GROW_SEARCH_H
#define PLUGINS_GBM_GROW_SEARCH_H

#include "gbm/grow/histogram.h"

/* The least and the greatest value that monotone constraints leave a node. */
typedef struct gbm_bounds {
    float low;
    float high;
} gbm_bounds;

static inline float gbm_clamp(float value, gbm_bounds bounds) {
    return value < bounds.low ? bounds.low : value > bounds.high ? bounds.high : value;
}

/* Which splits one node may make, and what they are worth. All is in the histogram's units. */
typedef struct gbm_split_rules {
    int32_t size;     /* the node's total in `counts` */
    int32_t min_size; /* of each side */
    float l2;
    float prior_weight; /* what smoothing adds to each level of a factor */
    float prior_sum;
    const bool *is_sampled;   /* for each column; NULL if all are */
    const int8_t *directions; /* for each column; NULL without monotone constraints */
    gbm_bounds bounds;        /* of gbm_mean_gradient */
    bool random_thresholds;
    uint64_t seed;
} gbm_split_rules;

/* The best split in a feature group. For a factor, the levels whose gbm_level_mean is no higher
 * than that of `group_bin` go left. */
typedef struct gbm_split {
    float gain; /* as gbm_net_gain takes it; not positive if there is no split */
    uint32_t group_bin;
} gbm_split;

static inline float gbm_mean_gradient(const gbm_split_rules *rules, bin_stats stats) {
    return (float)bin_stats_sum(stats) / ((float)bin_stats_weight(stats) + rules->l2);
}

static inline float gbm_level_mean(const gbm_split_rules *rules, bin_stats level) {
    return ((float)bin_stats_sum(level) + rules->prior_sum) /
           ((float)bin_stats_weight(level) + rules->prior_weight);
}

/* The sum of G^2 / (W + l2) over both sides, less that of the node. The search leaves out a factor
 * and a term that are the same for all of the node's splits. */
static inline double gbm_net_gain(const gbm_split_rules *rules, bin_stats total, double gain) {
    double sum = bin_stats_sum(total), weight = bin_stats_weight(total), l2 = rules->l2;
    return (gain - sum * sum * l2 / (weight + l2)) / (weight + 2 * l2);
}

typedef struct gbm_search_routines {
    gbm_split (*search)(const gbm_feature_group *group, const gbm_histogram *histogram,
                        const gbm_split_rules *rules);
} gbm_search_routines;

ISA_DECLARE(gbm_search_routines, gbm_searches);

#endif
