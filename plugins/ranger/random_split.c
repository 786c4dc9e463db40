#include "ranger/random_split.h"

/* Each of these gives a split's fall in squared error or Gini impurity, in the units of
 * best_split.c, or -1 if a side would be too small. */

static double gain_of_sums(const ranger_node *node, const uint8_t *bins, uint32_t last_left) {
    bin_stats left = 0;
    for (size_t i = 0; i < node->n_samples; i++)
        left += node->samples[i].stats & -(bin_stats)(bins[i] <= last_left);
    double n_left = bin_stats_weight(left), n_all = bin_stats_weight(node->total);
    double n_right = n_all - n_left, left_sum = bin_stats_sum(left);
    if (n_left < node->min_size || n_right < node->min_size)
        return -1;
    double contrast = left_sum * n_right - (bin_stats_sum(node->total) - left_sum) * n_left;
    return contrast * contrast / (n_left * n_right * n_all);
}

static double gain_of_classes(const ranger_node *node, const uint8_t *bins, uint32_t last_left) {
    int64_t n_left = 0, left_squares = 0, right_squares = 0, squares = 0;
    for (size_t c = 0, i = 0; c < node->n_present; c++) {
        int64_t left = 0, size = node->class_sizes[c];
        for (; i < node->class_ends[c]; i++)
            left += bin_stats_weight(node->samples[i].stats) & -(bins[i] <= last_left);
        n_left += left;
        left_squares += left * left;
        right_squares += (size - left) * (size - left);
        squares += size * size;
    }
    int64_t n_all = bin_stats_weight(node->total), n_right = n_all - n_left;
    if (n_left < node->min_size || n_right < node->min_size)
        return -1;
    double gain = (double)left_squares / (double)n_left + (double)right_squares / (double)n_right -
                  (double)squares / (double)n_all;
    return gain > 0 ? gain : 0;
}

ranger_split ranger_random_split(const ranger_node *node, gt_random *random,
                                 ranger_random_scratch scratch) {
    ranger_split best = {.gain = -1};
    const ranger_sample *samples = node->samples;
    size_t n_samples = node->n_samples;
    for (size_t f = 0; f < node->n_features; f++) {
        const uint8_t *codes = tree_row_bins(node->features[f], scratch.row_bins, scratch.n_rows);
        uint32_t lowest = TREE_MAX_BINS, highest = 0;
        for (size_t i = 0; i < n_samples; i++) {
            uint8_t bin = scratch.node_bins[i] = codes[samples[i].row];
            lowest = bin < lowest ? bin : lowest;
            highest = bin > highest ? bin : highest;
        }
        if (lowest >= highest)
            continue;
        uint32_t bin = lowest + (uint32_t)gt_random_below(random, highest - lowest);
        double gain =
            (node->n_present ? gain_of_classes : gain_of_sums)(node, scratch.node_bins, bin);
        if (gain > best.gain)
            best = (ranger_split){node->features[f], bin, gain};
    }
    return best;
}
