#include "rpart/search.h"

#include "common/tree/forest.h"

#include <stdlib.h>

enum {
    MAX_EXHAUSTED_LEVELS = 16
};

typedef struct level {
    uint32_t key;
    uint32_t n_rows;
    double weight;
    double *deviations; /* width of them, summed */
    double order;
} level;

struct rpart_scratch {
    double *sums; /* width of them */
    level *levels;
    double *deviations;
};

rpart_scratch *rpart_scratch_new(gridtune_call *call) {
    size_t width = forest_width(call->layout), n_keys = tree_max_levels(call->layout) + 1;
    tree_arena arena = {call, GRIDTUNE_CALL, false};
    rpart_scratch *scratch = tree_take(&arena, 1, sizeof *scratch);
    if (!scratch)
        return NULL;
    scratch->sums = tree_take(&arena, width, sizeof *scratch->sums);
    scratch->levels = tree_take(&arena, n_keys, sizeof *scratch->levels);
    scratch->deviations = tree_take(&arena, n_keys, width * sizeof *scratch->deviations);
    return arena.failed ? NULL : scratch;
}

static double sum_of_squares(const double *numbers, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += numbers[i] * numbers[i];
    return sum;
}

/* ---- Numbers ---- */

/* Moves rows to the right side from the top down, so a tie goes to the later, lower threshold.
 * With class weights r on that side and shares p in the node, |d|^2 = r.r - 2 w r.p + w^2 p.p. */
ALWAYS_INLINE rpart_choice scan_numbers(const rpart_search *node, const rpart_entry *entries,
                                        size_t count, double *of_classes) {
    size_t most_right = smaller(count, node->n_rows - node->min_rows), min_rows = node->min_rows;
    double total = node->weight, bar = node->least_score;
    double purity = of_classes ? sum_of_squares(node->shares, node->width) : 0;
    double weight = 0, sum = 0, squares = 0;
    rpart_choice best = {0};
    for (size_t n_right = 1; n_right <= most_right; n_right++) {
        const rpart_entry *entry = entries + count - n_right;
        rpart_target target = node->targets[entry->row];
        weight += target.weight;
        sum += target.sum;
        double contrast = sum * sum, balance = weight * (total - weight);
        if (of_classes) {
            double *own = &of_classes[node->labels[entry->row]];
            squares += target.weight * (2 * *own + target.weight);
            *own += target.weight;
            contrast = squares + weight * (weight * purity - 2 * sum);
        }
        if (contrast >= bar * balance && n_right >= min_rows && balance > 0 &&
            (n_right == count || entry[-1].rank != entry->rank)) {
            best = (rpart_choice){contrast / balance, n_right};
            bar = best.score * (1 - RPART_TIE);
        }
    }
    return best;
}

rpart_choice rpart_search_numbers(const rpart_search *node, const rpart_entry *entries,
                                  size_t count, rpart_scratch *scratch) {
    if (node->width == 1)
        return scan_numbers(node, entries, count, NULL);
    memset(scratch->sums, 0, node->width * sizeof *scratch->sums);
    return scan_numbers(node, entries, count, scratch->sums);
}

/* ---- Factors ---- */

static size_t tally_levels(const rpart_search *node, const rpart_entry *entries,
                           rpart_scratch *scratch) {
    size_t n_levels = 0, width = node->width;
    for (size_t i = 0; i < node->n_rows; n_levels++) {
        double *deviations = scratch->deviations + n_levels * width;
        double weight = 0, sum = 0;
        uint32_t key = entries[i].rank;
        size_t first = i;
        memset(deviations, 0, width * sizeof *deviations);
        for (; i < node->n_rows && entries[i].rank == key; i++) {
            rpart_target target = node->targets[entries[i].row];
            weight += target.weight;
            sum += target.sum;
            if (width > 1)
                deviations[node->labels[entries[i].row]] += target.weight;
        }
        for (size_t k = 0; k < width; k++)
            deviations[k] += width > 1 ? -weight * node->shares[k] : sum;
        scratch->levels[n_levels] = (level){key, (uint32_t)(i - first), weight, deviations, 0};
    }
    return n_levels;
}

/* A set of levels, as it gains and loses members. */
typedef struct level_set {
    double n_rows;
    double weight;
    double *deviations;
} level_set;

static level_set empty_set(const rpart_search *node, rpart_scratch *scratch) {
    return (level_set){.deviations = memset(scratch->sums, 0, node->width * sizeof(double))};
}

/* Adds a level, or with a `sign` of -1 removes it, and returns the set's score. */
static double change_set(const rpart_search *node, level_set *set, const level *member,
                         double sign) {
    set->n_rows += sign * member->n_rows;
    set->weight += sign * member->weight;
    for (size_t k = 0; k < node->width; k++)
        set->deviations[k] += sign * member->deviations[k];
    double balance = set->weight * (node->weight - set->weight);
    if (set->n_rows < (double)node->min_rows ||
        set->n_rows > (double)(node->n_rows - node->min_rows) || !(balance > 0))
        return 0;
    return sum_of_squares(set->deviations, node->width) / balance;
}

static bool beats(const rpart_search *node, double score, double best) {
    return score >= node->least_score && score > best * (1 + RPART_TIE);
}

/* Tries every set, changing one level at a time. Gives each level an order of -1 or 1. */
static double try_all_sets(const rpart_search *node, rpart_scratch *scratch, size_t n_levels,
                           size_t *n_first) {
    level_set set = empty_set(node, scratch);
    uint32_t members = 0, best_members = 0;
    double best = 0;
    for (uint32_t step = 1; step < (1U << n_levels) / 2; step++) {
        int changed = __builtin_ctz(step);
        members ^= 1U << changed;
        double score =
            change_set(node, &set, &scratch->levels[changed], members >> changed & 1 ? 1 : -1);
        if (beats(node, score, best)) {
            best = score;
            best_members = members;
        }
    }
    for (size_t i = 0; i < n_levels; i++)
        scratch->levels[i].order = best_members >> i & 1 ? -1 : 1;
    *n_first = (size_t)__builtin_popcount(best_members);
    return best;
}

static int compare_levels(const void *first, const void *second) {
    const level *a = first, *b = second;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static void order_by_mean(level *levels, size_t n_levels, size_t k) {
    for (size_t i = 0; i < n_levels; i++)
        levels[i].order = levels[i].deviations[k] / levels[i].weight;
}

/* Tries the leading levels in order of their mean, which finds the best set for a single mean, and
 * a good one for several. Gives each level the order that did best. */
static double try_leading_sets(const rpart_search *node, rpart_scratch *scratch, size_t n_levels,
                               size_t *n_first) {
    size_t best_k = 0;
    double best = 0;
    for (size_t k = 0; k < node->width; k++) {
        level_set set = empty_set(node, scratch);
        order_by_mean(scratch->levels, n_levels, k);
        qsort(scratch->levels, n_levels, sizeof(level), compare_levels);
        for (size_t i = 0; i + 1 < n_levels; i++) {
            double score = change_set(node, &set, &scratch->levels[i], 1);
            if (beats(node, score, best)) {
                best = score;
                best_k = k;
                *n_first = i + 1;
            }
        }
    }
    order_by_mean(scratch->levels, n_levels, best_k);
    return best;
}

rpart_choice rpart_search_levels(const rpart_search *node, const rpart_entry *entries,
                                 rpart_scratch *scratch, uint8_t *level_right, size_t n_levels) {
    level *levels = scratch->levels;
    size_t n_present = tally_levels(node, entries, scratch), n_left = 0;
    double score = node->width > 1 && n_present <= MAX_EXHAUSTED_LEVELS
                       ? try_all_sets(node, scratch, n_present, &n_left)
                       : try_leading_sets(node, scratch, n_present, &n_left);
    if (level_right) {
        double left_weight = 0;
        qsort(levels, n_present, sizeof *levels, compare_levels);
        for (size_t i = 0; i < n_left; i++)
            left_weight += levels[i].weight;
        memset(level_right, node->weight - left_weight > left_weight, n_levels + 1);
        for (size_t i = 0; i < n_present; i++)
            level_right[levels[i].key] = i >= n_left;
    }
    return (rpart_choice){.score = score};
}
