/* The text is lines of NAME=VALUES: a header, then a block for each tree, always in one order. */
#include "lightgbm/read_forest.h"

#include "common/c_locale.h"
#include "common/payload.h"
#include "common/work.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* LightGBM reads a value up to this size as zero. */
#define ZERO_SIZE 1e-35F
#define TREE_MARK "\nTree="

typedef struct scanner {
    const char *next;
    const char *end; /* of the header or of the present tree */
    bool failed;     /* reads then give zero */
} scanner;

/* Arrays for the whole forest, from which each tree takes its part. */
typedef struct node_pool {
    booster_split *splits;
    double *leaves; /* each tree's values, and then its counts of rows */
    uint32_t *words;
    size_t n_leaves; /* not yet taken */
    size_t n_words;  /* not yet taken */
} node_pool;

/* Moves past the next `mark`, if this part of the text has one. */
static bool find(scanner *in, const char *mark) {
    size_t length = strlen(mark);
    const char *found = memmem(in->next, (size_t)(in->end - in->next), mark, length);
    if (found)
        in->next = found + length;
    return found != NULL;
}

static void expect(scanner *in, const char *mark) {
    in->failed |= !find(in, mark);
}

static bool advance(scanner *in, const char *after) {
    in->failed |= after == in->next || after > in->end;
    if (!in->failed)
        in->next = after;
    return !in->failed;
}

static double read_number(scanner *in) {
    char *after = NULL;
    double number = strtod(in->next, &after);
    in->failed |= isnan(number);
    return advance(in, after) ? number : 0;
}

static int64_t read_between(scanner *in, int64_t lowest, int64_t highest) {
    char *after = NULL;
    int64_t number = strtoll(in->next, &after, 10);
    in->failed |= number < lowest || number > highest;
    return advance(in, after) ? number : 0;
}

static size_t read_below(scanner *in, size_t limit) {
    return (size_t)read_between(in, 0, (int64_t)limit - 1);
}

/* The part of the text from `start` to the next tree. */
static scanner part_from(const char *start) {
    const char *end = strstr(start, TREE_MARK);
    return (scanner){.next = start, .end = end ? end : start + strlen(start)};
}

/* Moves to the next tree, if there is one. */
static bool next_tree(scanner *in) {
    if (in->failed || !*in->end)
        return false;
    *in = part_from(in->end + 1);
    return true;
}

static booster_link link_of(const char *objective) {
    if (starts_with(objective, "binary"))
        return LINK_LOGISTIC;
    if (starts_with(objective, "multiclass"))
        return LINK_SOFTMAX;
    bool positive = starts_with(objective, "poisson") || starts_with(objective, "gamma") ||
                    starts_with(objective, "tweedie");
    return positive ? LINK_EXP : LINK_IDENTITY;
}

static void read_header(scanner *in, const gridtune_layout *layout, booster_forest *forest) {
    size_t n_classes = layout->n_classes;
    forest->n_scores = booster_count_scores(layout);
    expect(in, "\nnum_tree_per_iteration=");
    read_between(in, (int64_t)forest->n_scores, (int64_t)forest->n_scores);
    expect(in, "\nobjective=");
    forest->link = link_of(in->next);
    in->failed |= (forest->link == LINK_LOGISTIC) != (n_classes == 2) ||
                  (forest->link == LINK_SOFTMAX) != (n_classes > 2) || n_classes == 1;
    forest->averaged = find(in, "\naverage_output\n");
}

/* Counts the trees, their leaves and their bitset words. A count above the text's length is damage.
 */
static size_t count_trees(scanner *in, node_pool *pool) {
    size_t n_trees = 0;
    for (; next_tree(in); n_trees++) {
        expect(in, "\nnum_leaves=");
        pool->n_leaves += (size_t)read_between(in, 1, in->end - in->next);
        expect(in, "\nnum_cat=");
        size_t n_sets = (size_t)read_between(in, 0, in->end - in->next);
        if (!n_sets)
            continue;
        expect(in, "\ncat_boundaries=");
        size_t n_words = 0;
        for (size_t i = 0; i <= n_sets && !in->failed; i++)
            n_words = (size_t)read_between(in, 0, in->end - in->next);
        pool->n_words += n_sets + 1 + n_words;
    }
    return n_trees;
}

static void read_columns(scanner *in, size_t n_columns, booster_forest *forest,
                         booster_split *splits, size_t n_splits) {
    expect(in, "\nsplit_feature=");
    for (size_t i = 0; i < n_splits; i++) {
        size_t column = read_below(in, n_columns);
        if (in->failed)
            return;
        splits[i].slot = booster_take_slot(forest, column);
    }
    expect(in, "\nsplit_gain=");
    for (size_t i = 0; i < n_splits; i++)
        forest->gains[splits[i].slot] += read_number(in);
}

/* A child comes after its parent, so that every walk ends at a leaf. */
static void read_children(scanner *in, booster_split *splits, size_t n_splits, size_t side) {
    expect(in, side ? "\nright_child=" : "\nleft_child=");
    for (size_t i = 0; i < n_splits; i++) {
        int64_t child = read_between(in, -(int64_t)n_splits - 1, (int64_t)n_splits - 1);
        in->failed |= child >= 0 && (size_t)child <= i;
        splits[i].children[side] = (int32_t)child;
    }
}

/* A categorical split's threshold is the number of its set. Returns the sets' words. */
static const uint32_t *read_sets(scanner *in, size_t n_sets, node_pool *pool, booster_split *splits,
                                 size_t n_splits) {
    uint32_t *bounds = pool->words;
    if (n_sets) {
        size_t max_words = pool->n_words - n_sets - 1;
        expect(in, "\ncat_boundaries=");
        for (size_t i = 0; i <= n_sets; i++)
            bounds[i] = (uint32_t)read_between(in, i ? bounds[i - 1] : 0, (int64_t)max_words);
        expect(in, "\ncat_threshold=");
        for (size_t i = 0; i < bounds[n_sets]; i++)
            bounds[n_sets + 1 + i] = (uint32_t)read_between(in, 0, UINT32_MAX);
        pool->words += n_sets + 1 + bounds[n_sets];
        pool->n_words = max_words - bounds[n_sets];
    }
    for (size_t i = 0; i < n_splits; i++) {
        double set = splits[i].threshold;
        if (!(splits[i].kind & SPLIT_CATEGORICAL))
            continue;
        in->failed |= set < 0 || set >= (double)n_sets;
        if (in->failed)
            break;
        splits[i].first_word = bounds[(size_t)set];
        splits[i].n_words = bounds[(size_t)set + 1] - bounds[(size_t)set];
    }
    return bounds + (n_sets ? n_sets + 1 : 0);
}

/* A lone leaf has no count. */
static const double *read_counts(scanner *in, double *counts, size_t n_leaves) {
    if (n_leaves == 1)
        return counts;
    expect(in, "\nleaf_count=");
    for (size_t i = 0; i < n_leaves; i++)
        counts[i] = (double)read_between(in, INT32_MIN, INT32_MAX);
    return counts;
}

static booster_tree read_tree(scanner *in, size_t n_columns, booster_forest *forest,
                              node_pool *pool) {
    expect(in, "\nnum_leaves=");
    size_t n_leaves = (size_t)read_between(in, 1, (int64_t)pool->n_leaves);
    expect(in, "\nnum_cat=");
    size_t n_sets = read_below(in, pool->n_words ? pool->n_words : 1);
    if (in->failed)
        return (booster_tree){0};
    booster_split *splits = pool->splits;
    double *leaves = pool->leaves;
    size_t n_splits = n_leaves - 1;
    pool->splits += n_splits;
    pool->leaves += 2 * n_leaves;
    pool->n_leaves -= n_leaves;

    read_columns(in, n_columns, forest, splits, n_splits);
    expect(in, "\nthreshold=");
    for (size_t i = 0; i < n_splits; i++)
        splits[i].threshold = read_number(in);
    expect(in, "\ndecision_type=");
    for (size_t i = 0; i < n_splits; i++)
        splits[i].kind = (uint32_t)read_below(in, SPLIT_KINDS);
    read_children(in, splits, n_splits, 0);
    read_children(in, splits, n_splits, 1);
    expect(in, "\nleaf_value=");
    for (size_t i = 0; i < n_leaves; i++) {
        leaves[i] = read_number(in);
        in->failed |= !isfinite(leaves[i]);
    }
    const double *counts = read_counts(in, leaves + n_leaves, n_leaves);
    return (booster_tree){.n_splits = n_splits,
                          .splits = splits,
                          .leaves = leaves,
                          .leaf_covers = counts,
                          .sets = read_sets(in, n_sets, pool, splits, n_splits)};
}

static void *allocate_array(gridtune_call *call, size_t count, size_t size) {
    return call->allocate(call, GRIDTUNE_MODEL, count + 1, size);
}

static bool read_forest(gridtune_call *call, booster_forest *forest) {
    size_t n_columns = call->layout->n_columns;
    scanner in = part_from(forest->text);
    read_header(&in, call->layout, forest);
    scanner ahead = in;
    node_pool pool = {0};
    size_t n_trees = count_trees(&ahead, &pool);
    if (ahead.failed || !n_trees || n_trees % forest->n_scores || !find(&ahead, "\nend of trees"))
        return payload_damaged(call);

    size_t max_slots = smaller(pool.n_leaves, n_columns);
    booster_tree *trees = allocate_array(call, n_trees, sizeof *trees);
    pool.splits = allocate_array(call, pool.n_leaves - n_trees, sizeof *pool.splits);
    pool.leaves = allocate_array(call, 2 * pool.n_leaves, sizeof *pool.leaves);
    pool.words = allocate_array(call, pool.n_words, sizeof *pool.words);
    forest->slots = allocate_array(call, n_columns, sizeof *forest->slots);
    forest->columns = allocate_array(call, max_slots, sizeof *forest->columns);
    forest->gains = allocate_array(call, max_slots, sizeof *forest->gains);
    if (!trees || !pool.splits || !pool.leaves || !pool.words || !forest->slots ||
        !forest->columns || !forest->gains)
        return false;
    for (size_t t = 0; next_tree(&in); t++)
        trees[t] = read_tree(&in, n_columns, forest, &pool);
    forest->trees = trees;
    forest->n_rounds = n_trees / forest->n_scores;
    if (in.failed)
        return payload_damaged(call);
    return true;
}

booster_forest *lightgbm_read_forest(gridtune_call *call, const char *text) {
    booster_forest *forest = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *forest);
    if (!forest)
        return NULL;
    forest->text = text;
    forest->zero_size = ZERO_SIZE;
    locale_t caller_locale = enter_c_locale();
    bool read = read_forest(call, forest);
    leave_c_locale(caller_locale);
    return read ? forest : NULL;
}
