#include "rpart/best_split.h"

#include "base/compare.h"
#include "common/tree/forest.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_EXHAUSTIVE_LEVELS = 16,
    BLOCK = 32,
    MIN_ROWS_FOR_BLOCKS = 4 * BLOCK
};

/* A split that scores below this share of another cannot win, whatever the ties and rounding. */
static const double SKIP_SHARE = 0.99;
/* Among classes, rounding moves |d| by less than this share of the weight. */
static const double ROUNDING = 1e-6;

typedef struct level {
    uint32_t key;
    uint32_t n_rows;
    double weight;
    double *deviations; /* width of them, summed */
    double sort_key;
} level;

struct rpart_scratch {
    double *sums; /* twice width of them */
    level *levels;
    double *deviations;
};

rpart_scratch *rpart_scratch_new(gridtune_call *call) {
    size_t n_outputs = forest_n_outputs(call->layout), n_keys = tree_max_levels(call->layout) + 1;
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    rpart_scratch *scratch = arena_allocate(&arena, 1, sizeof *scratch);
    if (!scratch)
        return NULL;
    scratch->sums = arena_allocate(&arena, 2 * n_outputs, sizeof *scratch->sums);
    scratch->levels = arena_allocate(&arena, n_keys, sizeof *scratch->levels);
    scratch->deviations = arena_allocate(&arena, n_keys, n_outputs * sizeof *scratch->deviations);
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

typedef struct threshold_scan {
    rpart_split_problem node;
    const rpart_entry *end;
    size_t count;
    bool weighted;
    bool by_class;
    double required_score; /* the score that a split must reach */
    rpart_split best;
} threshold_scan;

/* Scores each split that comes of moving more rows, until `n_right` have moved. With class weights
 * r on that side and shares p in the node, |d|^2 = r.r - 2 w r.p + w^2 p.p. */
ALWAYS_INLINE void score_each(threshold_scan *scan, right_side side, size_t n_right) {
    const rpart_split_problem *node = &scan->node;
    double purity = 0, squares = 0;
    for (size_t k = 0; scan->by_class && k < node->n_outputs; k++) {
        purity += node->shares[k] * node->shares[k];
        squares += side.of_classes[k] * side.of_classes[k];
        side.sum += side.of_classes[k] * node->shares[k];
    }
    while (side.n_rows < n_right) {
        const rpart_entry *entry = scan->end - ++side.n_rows;
        double own = scan->weighted ? node->weights[entry->row] : 1;
        side.weight += own;
        if (scan->by_class) {
            uint32_t label = node->labels[entry->row];
            side.sum += own * node->shares[label];
            squares += own * (2 * side.of_classes[label] + own);
            side.of_classes[label] += own;
        } else {
            side.sum += node->deviations[entry->row];
        }
        double contrast = scan->by_class
                              ? squares + side.weight * (side.weight * purity - 2 * side.sum)
                              : side.sum * side.sum;
        double balance = side.weight * (node->weight - side.weight);
        if (contrast >= scan->required_score * balance && side.n_rows >= node->min_rows &&
            balance > 0 && (side.n_rows == scan->count || entry[-1].rank != entry->rank)) {
            scan->best = (rpart_split){contrast / balance, side.n_rows};
            scan->required_score = scan->best.score * (1 - RPART_TIE_TOLERANCE);
        }
    }
}

/* Moves a block of rows, and returns a bound on the length of the path that d takes. */
ALWAYS_INLINE double move_block(const threshold_scan *scan, right_side *side) {
    const rpart_split_problem *node = &scan->node;
    const rpart_entry *entries = scan->end - (side->n_rows += BLOCK);
    double weights[4] = {0}, sums[4] = {0}, sizes[4] = {0};
    uint32_t counts[BLOCK] = {0}; /* integers add far more quickly in memory */
#pragma GCC unroll 32
    for (size_t i = 0; i < BLOCK; i++) {
        uint32_t row = entries[i].row;
        double own = scan->weighted ? node->weights[row] : 1;
        weights[i % 4] += own;
        if (scan->by_class && !scan->weighted) {
            counts[node->labels[row]]++;
        } else if (scan->by_class) {
            side->of_classes[node->labels[row]] += own;
        } else {
            sums[i % 4] += node->deviations[row];
            sizes[i % 4] += fabs(node->deviations[row]);
        }
    }
    for (size_t k = 0; scan->by_class && k < node->n_outputs; k++)
        side->of_classes[k] += counts[k];
    double weight = weights[0] + weights[1] + (weights[2] + weights[3]);
    side->weight += weight;
    side->sum += sums[0] + sums[1] + (sums[2] + sums[3]);
    return scan->by_class ? M_SQRT2 * weight + ROUNDING * side->weight
                          : sizes[0] + sizes[1] + (sizes[2] + sizes[3]);
}

/* |d| */
ALWAYS_INLINE double length_of(const threshold_scan *scan, right_side side) {
    double squares = 0;
    for (size_t k = 0; scan->by_class && k < scan->node.n_outputs; k++) {
        double deviation = side.of_classes[k] - side.weight * scan->node.shares[k];
        squares += deviation * deviation;
    }
    return scan->by_class ? sqrt(squares) : fabs(side.sum);
}

/* Within a block, |d| is at most half the sum of its two ends and the path between, so most blocks
 * need no scoring. The sums go from block to block in the same way whichever are scored. */
ALWAYS_INLINE rpart_split scan_numbers(threshold_scan scan, bool weighted, bool by_class,
                                       double *buffer) {
    scan.weighted = weighted;
    scan.by_class = by_class;
    size_t n_outputs = by_class ? scan.node.n_outputs : 0;
    size_t max_right = smaller(scan.count, scan.node.n_rows - scan.node.min_rows);
    right_side side = {.of_classes = memset(buffer, 0, n_outputs * sizeof *buffer)};
    double length = 0, total = scan.node.weight;
    while (max_right >= MIN_ROWS_FOR_BLOCKS && n_outputs <= BLOCK &&
           side.n_rows + BLOCK <= max_right) {
        right_side before = side;
        before.of_classes = memcpy(buffer + n_outputs, buffer, n_outputs * sizeof *buffer);
        double bound = length + move_block(&scan, &side);
        length = length_of(&scan, side);
        bound = (bound + length) / 2;
        double balance = before.weight + side.weight < total
                             ? before.weight * (total - before.weight)
                             : side.weight * (total - side.weight);
        if (bound * bound >= SKIP_SHARE * scan.required_score * balance)
            score_each(&scan, before, side.n_rows);
    }
    score_each(&scan, side, max_right);
    return scan.best;
}

rpart_split rpart_best_threshold(const rpart_split_problem *node, const rpart_entry *entries,
                                 size_t count, double score_to_beat, rpart_scratch *scratch) {
    threshold_scan scan = {.node = *node,
                           .end = entries + count,
                           .count = count,
                           .required_score = fmax(node->min_score, SKIP_SHARE * score_to_beat)};
    if (node->n_outputs == 1)
        return node->weights ? scan_numbers(scan, true, false, scratch->sums)
                             : scan_numbers(scan, false, false, scratch->sums);
    return node->weights ? scan_numbers(scan, true, true, scratch->sums)
                         : scan_numbers(scan, false, true, scratch->sums);
}

/* ---- Factors ---- */

static size_t sum_levels(const rpart_split_problem *node, const rpart_entry *entries,
                         rpart_scratch *scratch) {
    size_t n_levels = 0, n_outputs = node->n_outputs;
    for (size_t i = 0; i < node->n_rows; n_levels++) {
        double *deviations = scratch->deviations + n_levels * n_outputs;
        double weight = 0;
        uint32_t key = entries[i].rank;
        size_t first = i;
        memset(deviations, 0, n_outputs * sizeof *deviations);
        for (; i < node->n_rows && entries[i].rank == key; i++) {
            uint32_t row = entries[i].row;
            weight += rpart_weight(node, row);
            if (n_outputs > 1)
                deviations[node->labels[row]] += rpart_weight(node, row);
            else
                deviations[0] += node->deviations[row];
        }
        for (size_t k = 0; n_outputs > 1 && k < n_outputs; k++)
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

static level_set empty_set(const rpart_split_problem *node, rpart_scratch *scratch) {
    return (level_set){.deviations = memset(scratch->sums, 0, node->n_outputs * sizeof(double))};
}

/* Adds a level, or with a `sign` of -1 removes it, and returns the set's score. */
static double change_set(const rpart_split_problem *node, level_set *set, const level *member,
                         double sign) {
    set->n_rows += sign * member->n_rows;
    set->weight += sign * member->weight;
    for (size_t k = 0; k < node->n_outputs; k++)
        set->deviations[k] += sign * member->deviations[k];
    double balance = set->weight * (node->weight - set->weight);
    if (set->n_rows < (double)node->min_rows ||
        set->n_rows > (double)(node->n_rows - node->min_rows) || !(balance > 0))
        return 0;
    return sum_of_squares(set->deviations, node->n_outputs) / balance;
}

static bool beats(const rpart_split_problem *node, double score, double best) {
    return score >= node->min_score && score > best * (1 + RPART_TIE_TOLERANCE);
}

/* Tries every set, changing one level at a time. Gives each level an order of -1 or 1. */
static double try_all_sets(const rpart_split_problem *node, rpart_scratch *scratch, size_t n_levels,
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
        scratch->levels[i].sort_key = best_members >> i & 1 ? -1 : 1;
    *n_first = (size_t)__builtin_popcount(best_members);
    return best;
}

static int compare_levels(const void *first, const void *second) {
    const level *a = first, *b = second;
    if (a->sort_key != b->sort_key)
        return a->sort_key < b->sort_key ? -1 : 1;
    return GT_COMPARE(a->key, b->key);
}

static void order_by_mean(level *levels, size_t n_levels, size_t k) {
    for (size_t i = 0; i < n_levels; i++)
        levels[i].sort_key = levels[i].deviations[k] / levels[i].weight;
}

/* Tries the leading levels in order of their mean, which finds the best set for a single mean, and
 * a good one for several. Gives each level the order that did best. */
static double try_leading_sets(const rpart_split_problem *node, rpart_scratch *scratch,
                               size_t n_levels, size_t *n_first) {
    size_t best_k = 0;
    double best = 0;
    for (size_t k = 0; k < node->n_outputs; k++) {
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

rpart_split rpart_best_level_set(const rpart_split_problem *node, const rpart_entry *entries,
                                 rpart_scratch *scratch, uint8_t *level_right, size_t n_levels) {
    level *levels = scratch->levels;
    size_t n_present = sum_levels(node, entries, scratch), n_left = 0;
    double score = node->n_outputs > 1 && n_present <= MAX_EXHAUSTIVE_LEVELS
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
    return (rpart_split){.score = score};
}
