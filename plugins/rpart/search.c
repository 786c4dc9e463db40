#include "rpart/search.h"

#include "common/tree/forest.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_EXHAUSTED_LEVELS = 16,
    BLOCK = 32,
    FEWEST_FOR_BLOCKS = 4 * BLOCK
};

/* What falls short of this share of a score is no match for it, whatever the ties and rounding. */
static const double NEAR = 0.99;
/* Among classes, rounding moves |d| by less than this share of the weight. */
static const double ROUNDING = 1e-6;

typedef struct level {
    uint32_t key;
    uint32_t n_rows;
    double weight;
    double *deviations; /* width of them, summed */
    double order;
} level;

struct rpart_scratch {
    double *sums; /* twice width of them */
    level *levels;
    double *deviations;
};

rpart_scratch *rpart_scratch_new(gridtune_call *call) {
    size_t width = forest_width(call->layout), n_keys = tree_max_levels(call->layout) + 1;
    tree_arena arena = {call, GRIDTUNE_CALL, false};
    rpart_scratch *scratch = tree_take(&arena, 1, sizeof *scratch);
    if (!scratch)
        return NULL;
    scratch->sums = tree_take(&arena, 2 * width, sizeof *scratch->sums);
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

/* The rows that have moved to the right side. They go from the top down, so a tie goes to the
 * later, lower threshold. */
typedef struct right_side {
    size_t n_rows;
    double weight;
    double sum;         /* of their deviations, */
    double *of_classes; /* or among three or more classes, the weight of each */
} right_side;

typedef struct scan {
    rpart_search node;
    const rpart_entry *end;
    size_t count;
    bool weighted;
    bool by_class;
    double bar; /* the score that a split must reach */
    rpart_choice best;
} scan;

/* Scores each split that comes of moving more rows, until `n_right` have moved. With class weights
 * r on that side and shares p in the node, |d|^2 = r.r - 2 w r.p + w^2 p.p. */
ALWAYS_INLINE void score_each(scan *along, right_side side, size_t n_right) {
    const rpart_search *node = &along->node;
    double purity = 0, squares = 0;
    for (size_t k = 0; along->by_class && k < node->width; k++) {
        purity += node->shares[k] * node->shares[k];
        squares += side.of_classes[k] * side.of_classes[k];
        side.sum += side.of_classes[k] * node->shares[k];
    }
    while (side.n_rows < n_right) {
        const rpart_entry *entry = along->end - ++side.n_rows;
        double own = along->weighted ? node->weights[entry->row] : 1;
        side.weight += own;
        if (along->by_class) {
            uint32_t label = node->labels[entry->row];
            side.sum += own * node->shares[label];
            squares += own * (2 * side.of_classes[label] + own);
            side.of_classes[label] += own;
        } else {
            side.sum += node->deviations[entry->row];
        }
        double contrast = along->by_class
                              ? squares + side.weight * (side.weight * purity - 2 * side.sum)
                              : side.sum * side.sum;
        double balance = side.weight * (node->weight - side.weight);
        if (contrast >= along->bar * balance && side.n_rows >= node->min_rows && balance > 0 &&
            (side.n_rows == along->count || entry[-1].rank != entry->rank)) {
            along->best = (rpart_choice){contrast / balance, side.n_rows};
            along->bar = along->best.score * (1 - RPART_TIE);
        }
    }
}

/* Moves a block of rows, and returns a bound on the length of the path that d takes. */
ALWAYS_INLINE double move_block(const scan *along, right_side *side) {
    const rpart_search *node = &along->node;
    const rpart_entry *entries = along->end - (side->n_rows += BLOCK);
    double weights[4] = {0}, sums[4] = {0}, sizes[4] = {0};
    uint32_t counts[BLOCK] = {0}; /* integers add far more quickly in memory */
#pragma GCC unroll 32
    for (size_t i = 0; i < BLOCK; i++) {
        uint32_t row = entries[i].row;
        double own = along->weighted ? node->weights[row] : 1;
        weights[i % 4] += own;
        if (along->by_class && !along->weighted) {
            counts[node->labels[row]]++;
        } else if (along->by_class) {
            side->of_classes[node->labels[row]] += own;
        } else {
            sums[i % 4] += node->deviations[row];
            sizes[i % 4] += fabs(node->deviations[row]);
        }
    }
    for (size_t k = 0; along->by_class && k < node->width; k++)
        side->of_classes[k] += counts[k];
    double weight = weights[0] + weights[1] + (weights[2] + weights[3]);
    side->weight += weight;
    side->sum += sums[0] + sums[1] + (sums[2] + sums[3]);
    return along->by_class ? M_SQRT2 * weight + ROUNDING * side->weight
                           : sizes[0] + sizes[1] + (sizes[2] + sizes[3]);
}

/* |d| */
ALWAYS_INLINE double length_of(const scan *along, right_side side) {
    double squares = 0;
    for (size_t k = 0; along->by_class && k < along->node.width; k++) {
        double deviation = side.of_classes[k] - side.weight * along->node.shares[k];
        squares += deviation * deviation;
    }
    return along->by_class ? sqrt(squares) : fabs(side.sum);
}

/* Within a block, |d| is at most half the sum of its two ends and the path between, so most blocks
 * need no scoring. The sums go from block to block in the same way whichever are scored. */
ALWAYS_INLINE rpart_choice scan_numbers(scan along, bool weighted, bool by_class, double *room) {
    along.weighted = weighted;
    along.by_class = by_class;
    size_t width = by_class ? along.node.width : 0;
    size_t most_right = smaller(along.count, along.node.n_rows - along.node.min_rows);
    right_side side = {.of_classes = memset(room, 0, width * sizeof *room)};
    double length = 0, total = along.node.weight;
    while (most_right >= FEWEST_FOR_BLOCKS && width <= BLOCK && side.n_rows + BLOCK <= most_right) {
        right_side before = side;
        before.of_classes = memcpy(room + width, room, width * sizeof *room);
        double reach = length + move_block(&along, &side);
        length = length_of(&along, side);
        reach = (reach + length) / 2;
        double balance = before.weight + side.weight < total
                             ? before.weight * (total - before.weight)
                             : side.weight * (total - side.weight);
        if (reach * reach >= NEAR * along.bar * balance)
            score_each(&along, before, side.n_rows);
    }
    score_each(&along, side, most_right);
    return along.best;
}

rpart_choice rpart_search_numbers(const rpart_search *node, const rpart_entry *entries,
                                  size_t count, double rival, rpart_scratch *scratch) {
    scan along = {.node = *node,
                  .end = entries + count,
                  .count = count,
                  .bar = fmax(node->least_score, NEAR * rival)};
    if (node->width == 1)
        return node->weights ? scan_numbers(along, true, false, scratch->sums)
                             : scan_numbers(along, false, false, scratch->sums);
    return node->weights ? scan_numbers(along, true, true, scratch->sums)
                         : scan_numbers(along, false, true, scratch->sums);
}

/* ---- Factors ---- */

static size_t tally_levels(const rpart_search *node, const rpart_entry *entries,
                           rpart_scratch *scratch) {
    size_t n_levels = 0, width = node->width;
    for (size_t i = 0; i < node->n_rows; n_levels++) {
        double *deviations = scratch->deviations + n_levels * width;
        double weight = 0;
        uint32_t key = entries[i].rank;
        size_t first = i;
        memset(deviations, 0, width * sizeof *deviations);
        for (; i < node->n_rows && entries[i].rank == key; i++) {
            uint32_t row = entries[i].row;
            weight += rpart_weight(node, row);
            if (width > 1)
                deviations[node->labels[row]] += rpart_weight(node, row);
            else
                deviations[0] += node->deviations[row];
        }
        for (size_t k = 0; width > 1 && k < width; k++)
            deviations[k] -= weight * node->shares[k];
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
