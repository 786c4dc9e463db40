/* XGBoost writes the keys of an object in alphabetical order, so the reader goes from one that it
 * needs to the next. A key is "L", its length and its bytes. An array is "[$", a letter for its
 * type, "#L", its length and its items. A length has 8 bytes, and all numbers are big-endian. */
#include "xgboost/read_trees.h"

#include "common/c_locale.h"
#include "common/scores.h"
#include "xgboost/library.h"

#include <stdlib.h>

#define LENGTH_SIZE 8
#define ARRAY_MARKS 5
#define NO_CHILD UINT32_MAX

typedef struct scanner {
    const char *next;
    const char *end;
    bool failed;
} scanner;

typedef struct packed_array {
    const char *items;
    size_t item_size;
    size_t count;
} packed_array;

/* A tree as XGBoost has it. All arrays but the first three have an item for each node. */
typedef struct packed_tree {
    packed_array levels;     /* that go right, for one categorical node after another */
    packed_array set_nodes;  /* those nodes, in rising order */
    packed_array set_starts; /* where each one's levels start */
    packed_array missing_left;
    packed_array left;
    packed_array gains;
    packed_array right;
    packed_array conditions; /* lower values go left; in a leaf, its value */
    packed_array columns;
    packed_array covers;
} packed_tree;

static uint64_t big_endian(const char *bytes, size_t size) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return number;
}

static uint32_t integer_at(packed_array array, size_t index) {
    return (uint32_t)big_endian(array.items + index * array.item_size, array.item_size);
}

static float float_at(packed_array array, size_t index) {
    uint32_t bits = integer_at(array, index);
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* Moves to the value of the next such key, which must start with `marks` and then have room for a
 * length. */
static bool find_key(scanner *in, const char *key, const char *marks) {
    char pattern[64] = {'L', [LENGTH_SIZE] = (char)strlen(key)};
    char *end = stpcpy(stpcpy(pattern + 1 + LENGTH_SIZE, key), marks);
    size_t size = (size_t)(end - pattern);
    const char *found = memmem(in->next, (size_t)(in->end - in->next), pattern, size);
    in->failed |= !found || (size_t)(in->end - found) < size + ARRAY_MARKS + LENGTH_SIZE;
    if (!in->failed)
        in->next = found + size - strlen(marks);
    return !in->failed;
}

static packed_array read_array(scanner *in, const char *key) {
    if (!find_key(in, key, "[$"))
        return (packed_array){0};
    char type = in->next[2];
    packed_array array = {.items = in->next + ARRAY_MARKS + LENGTH_SIZE,
                          .item_size = type == 'U' ? 1 : 4,
                          .count = big_endian(in->next + ARRAY_MARKS, LENGTH_SIZE)};
    if (type == 'L')
        array.item_size = 8;
    in->failed |=
        !strchr("UdlL", type) || array.count > (size_t)(in->end - array.items) / array.item_size;
    if (!in->failed)
        in->next = array.items + array.count * array.item_size;
    return array;
}

static packed_tree read_packed_tree(scanner *in) {
    packed_tree tree;
    tree.levels = read_array(in, "categories");
    tree.set_nodes = read_array(in, "categories_nodes");
    tree.set_starts = read_array(in, "categories_segments");
    tree.missing_left = read_array(in, "default_left");
    tree.left = read_array(in, "left_children");
    tree.gains = read_array(in, "loss_changes");
    tree.right = read_array(in, "right_children");
    tree.conditions = read_array(in, "split_conditions");
    tree.columns = read_array(in, "split_indices");
    tree.covers = read_array(in, "sum_hessian");
    return tree;
}

static size_t count_words(const gridtune_layout *layout, size_t column) {
    return (booster_count_levels(layout, column) + WORD_BITS - 1) / WORD_BITS;
}

/* Lists the nodes that split, each after its parent, and returns their number. Pruning leaves nodes
 * in the arrays that no walk reaches. */
static size_t list_splits(const packed_tree *packed, uint32_t *nodes) {
    size_t count = 0;
    if (integer_at(packed->left, 0) != NO_CHILD)
        nodes[count++] = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t children[] = {integer_at(packed->left, nodes[i]),
                               integer_at(packed->right, nodes[i])};
        for (size_t side = 0; side < 2; side++)
            if (integer_at(packed->left, children[side]) != NO_CHILD)
                nodes[count++] = children[side];
    }
    return count;
}

/* Sets the bits of the levels that XGBoost sends right at `node`. */
static void read_set(const packed_tree *packed, uint32_t node, size_t n_levels, uint32_t *words) {
    size_t set = 0;
    for (size_t end = packed->set_nodes.count; end - set > 1;) {
        size_t middle = (set + end) / 2;
        *(integer_at(packed->set_nodes, middle) <= node ? &set : &end) = middle;
    }
    size_t end = set + 1 < packed->set_starts.count ? integer_at(packed->set_starts, set + 1)
                                                    : packed->levels.count;
    for (size_t i = integer_at(packed->set_starts, set); i < end; i++) {
        uint32_t level = integer_at(packed->levels, i);
        if (level < n_levels)
            words[level / WORD_BITS] |= UINT32_C(1) << level % WORD_BITS;
    }
}

/* In a booster_split the set goes left and a missing level right. */
static void split_levels(const packed_tree *packed, uint32_t node, size_t n_levels,
                         booster_split *split, uint32_t *words) {
    read_set(packed, node, n_levels, words);
    booster_swap_children(split);
    split->kind = SPLIT_CATEGORICAL;
    if (!integer_at(packed->missing_left, node))
        booster_mirror(split, words, n_levels);
}

/* `sparse` rows have no missing values, but XGBoost takes the zeros of an exported model's for
 * such. */
static void split_numbers(const packed_tree *packed, uint32_t node, const xgboost_column *column,
                          bool sparse, booster_split *split) {
    split->threshold = xgboost_widen_condition(column, float_at(packed->conditions, node));
    bool missing_left = integer_at(packed->missing_left, node);
    if (sparse && !column->zero_is_missing)
        missing_left = split->threshold >= 0;
    split->kind = SPLIT_NAN_IS_MISSING | (column->zero_is_missing ? SPLIT_ZERO_IS_MISSING : 0U) |
                  (missing_left ? SPLIT_MISSING_GOES_LEFT : 0U);
}

/* What is needed while one tree is converted. */
typedef struct conversion {
    const gridtune_layout *layout;
    const xgboost_units *units;
    packed_tree packed;
    xgboost_model *model;
    booster_tree *tree;
    xgboost_tree_stats *stats;
    uint32_t *sets;
    size_t n_splits; /* these three count what has a place so far */
    size_t n_leaves;
    size_t n_words;
} conversion;

/* Gives a node the next place among the splits or the leaves, and returns it as a child. */
static int32_t place_node(conversion *job, uint32_t node) {
    double cover = float_at(job->packed.covers, node) * booster_hessian_unit(&job->units->scaling);
    if (integer_at(job->packed.left, node) != NO_CHILD) {
        job->stats->covers[job->n_splits] = cover;
        return (int32_t)job->n_splits++;
    }
    job->stats->covers[job->tree->n_splits + job->n_leaves] = cover;
    job->tree->leaves[job->n_leaves] = float_at(job->packed.conditions, node);
    return ~(int32_t)job->n_leaves++;
}

static void convert_split(conversion *job, size_t place, uint32_t node) {
    const packed_tree *packed = &job->packed;
    booster_forest *forest = &job->model->forest;
    booster_split *split = &job->tree->splits[place];
    size_t j = integer_at(packed->columns, node);
    split->slot = booster_take_slot(forest, j);
    split->children[0] = place_node(job, integer_at(packed->left, node));
    split->children[1] = place_node(job, integer_at(packed->right, node));
    forest->gains[split->slot] += float_at(packed->gains, node);
    job->stats->gains[place] = float_at(packed->gains, node) * job->units->scaling.gain_unit;
    size_t n_levels = booster_count_levels(job->layout, j);
    if (n_levels) {
        split->first_word = (uint32_t)job->n_words;
        split->n_words = (uint32_t)count_words(job->layout, j);
        split_levels(packed, node, n_levels, split, job->sets + job->n_words);
        job->n_words += split->n_words;
        return;
    }
    split_numbers(packed, node, &job->units->columns[j], job->units->sparse, split);
    if (!xgboost_fits_floats(&job->units->columns[j]))
        job->model->imprecise_column = j + 1;
}

static bool unreadable(gridtune_call *call) {
    return call->fail(call, "XGBoost %d saves its trees in a form that this plugin cannot read",
                      xgboost_library_version().major);
}

static bool read_tree(gridtune_call *call, scanner *in, const xgboost_units *units,
                      xgboost_model *model, size_t t) {
    conversion job = {.layout = call->layout,
                      .units = units,
                      .packed = read_packed_tree(in),
                      .model = model,
                      .tree = &model->forest.trees[t],
                      .stats = &model->stats[t]};
    if (in->failed || !job.packed.left.count)
        return unreadable(call);
    uint32_t *nodes = call->allocate(call, GRIDTUNE_CALL, job.packed.left.count, sizeof *nodes);
    if (!nodes)
        return false;
    size_t n_splits = list_splits(&job.packed, nodes);
    size_t n_words = 0;
    for (size_t i = 0; i < n_splits; i++)
        n_words += count_words(call->layout, integer_at(job.packed.columns, nodes[i]));
    job.sets = xgboost_allocate_tree(call, model, t, n_splits, n_words);
    if (!job.sets)
        return false;
    place_node(&job, 0);
    for (size_t i = 0; i < n_splits; i++)
        convert_split(&job, i, nodes[i]);
    call->release(call, nodes);
    return true;
}

static double link_score(booster_link link, double prediction) {
    if (link == LINK_LOGISTIC)
        return -log(1 / xgboost_bound_probability(prediction) - 1);
    return link == LINK_EXP ? log(prediction) : prediction;
}

/* `base_score` is text: one number, or from XGBoost 3.1 a list with one for each tree of a round.
 */
static bool add_initial_scores(gridtune_call *call, scanner *in, booster_forest *forest) {
    if (!find_key(in, "base_score", "SL"))
        return unreadable(call);
    const char *text = in->next + strlen("SL") + LENGTH_SIZE;
    locale_t caller_locale = enter_c_locale();
    double score = 0;
    for (size_t t = 0; t < forest->n_scores; t++) {
        if (t == 0 || *text == ',') {
            char *end = NULL;
            score = link_score(forest->link, strtof(text + strspn(text, "[,"), &end));
            text = end;
        }
        for (size_t i = 0; i <= forest->trees[t].n_splits; i++)
            forest->trees[t].leaves[i] += score;
    }
    leave_c_locale(caller_locale);
    return true;
}

static bool check_leaves(gridtune_call *call, const booster_forest *forest) {
    for (size_t t = 0; t < forest->n_rounds * forest->n_scores; t++)
        if (!all_finite(forest->trees[t].leaves, forest->trees[t].n_splits + 1))
            return call->fail(
                call, "XGBoost's scores overflowed in round %zu; lower eta, or set max_delta_step",
                t / forest->n_scores + 1);
    return true;
}

xgboost_model *xgboost_read_trees(gridtune_call *call, void *booster, const xgboost_units *units,
                                  size_t n_rounds) {
    uint64_t size = 0;
    const char *bytes = NULL;
    if (!xgboost_succeeds(call, xgboost_open()->BoosterSaveModelToBuffer(
                                    booster, "{\"format\": \"ubj\"}", &size, &bytes)))
        return NULL;
    xgboost_model *model = xgboost_allocate_model(call, n_rounds);
    if (!model)
        return NULL;
    scanner in = {.next = bytes, .end = bytes + size};
    for (size_t t = 0; t < n_rounds * model->forest.n_scores; t++)
        if (!read_tree(call, &in, units, model, t))
            return NULL;
    if (!add_initial_scores(call, &in, &model->forest))
        return NULL;
    booster_restore_units(&model->forest, &units->scaling);
    return check_leaves(call, &model->forest) ? model : NULL;
}
