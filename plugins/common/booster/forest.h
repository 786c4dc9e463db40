/* The trees that LightGBM or XGBoost has grown, as arrays of splits and leaves. They predict
 * without the library. Whoever fills them in checks every index, so prediction needs no further
 * checks. */
#ifndef PLUGINS_COMMON_BOOSTER_FOREST_H
#define PLUGINS_COMMON_BOOSTER_FOREST_H

#include <gridtune/plugin.h>

#include <math.h>

/* A set of levels is a bitset, in words of this size. */
#define WORD_BITS 32

/* The bits of a split's `kind`. */
enum {
    SPLIT_CATEGORICAL = 1 << 0,
    SPLIT_MISSING_GOES_LEFT = 1 << 1,
    SPLIT_ZERO_IS_MISSING = 1 << 2,
    SPLIT_NAN_IS_MISSING = 1 << 3, /* without it, NaN is read as zero */
    SPLIT_KINDS = 1 << 4
};

typedef struct booster_split {
    union {
        double threshold; /* a value up to this goes left */
        struct {
            uint32_t first_word; /* of the set of levels that go left, in the tree's `sets` */
            uint32_t n_words;
        };
    };
    int32_t children[2]; /* a later split, or the complement of a leaf's number */
    uint32_t slot;       /* the column's place among the forest's `columns` */
    uint32_t kind;
} booster_split;

typedef struct booster_tree {
    size_t n_splits;
    booster_split *splits;
    double *leaves;
    const double *leaf_covers; /* how much of the training rows each had, in any unit */
    const uint32_t *sets;
} booster_tree;

typedef enum booster_link {
    LINK_IDENTITY,
    LINK_EXP,
    LINK_LOGISTIC,
    LINK_SOFTMAX
} booster_link;

typedef struct booster_forest {
    const char *text; /* the library's own form of the model, if the plugin keeps that */
    double zero_size; /* a value up to this size is read as zero */
    booster_link link;
    bool averaged;
    size_t n_scores; /* trees in a round */
    size_t n_rounds;
    booster_tree *trees;
    /* Prediction copies the columns that some split uses into consecutive slots. */
    size_t n_slots;
    uint32_t *columns; /* for each slot, its column */
    uint32_t *slots;   /* for each column, its slot plus one; 0 if no split uses it */
    double *gains;     /* for each slot, summed over its splits */
    /* An update that finds no split adds no round. For a model as `fit` made it, these are the
     * rounds that it had after each update. */
    size_t n_updates;
    const uint32_t *rounds_after;
    size_t best_update; /* under early stopping, the best of those updates, from 1; otherwise 0 */
} booster_forest;

/* The whole of a plugin's `predict`, for the model as it was after `n_updates` updates. */
bool booster_predict(gridtune_call *call, const booster_forest *forest, size_t n_updates,
                     const gridtune_rows *rows, const gridtune_output *output);

/* A plugin's `importance`: the summed gain of each column's splits. */
bool booster_importance(gridtune_call *call, const void *forest, double *of_columns);

/* A plugin's `explain`. */
bool booster_explain(gridtune_call *call, const void *model, const gridtune_rows *rows,
                     gridtune_shapley *shapley);

/* Prints the sizes of a model for which `n_updates` updates were asked, and where it stopped. */
void booster_describe(gridtune_call *call, const booster_forest *forest, size_t n_updates);

/* Trees in a round. */
static inline size_t booster_count_scores(const gridtune_layout *layout) {
    return layout->n_classes > 2 ? layout->n_classes : 1;
}

/* 0 for a numeric column. */
static inline size_t booster_count_levels(const gridtune_layout *layout, size_t column) {
    return layout->n_levels ? layout->n_levels[column] : 0;
}

/* The slot of a column. It gets the next free one if no split has used it yet. */
static inline uint32_t booster_take_slot(booster_forest *forest, size_t column) {
    if (!forest->slots[column]) {
        forest->columns[forest->n_slots] = (uint32_t)column;
        forest->slots[column] = (uint32_t)++forest->n_slots;
    }
    return forest->slots[column] - 1;
}

static inline void booster_swap_children(booster_split *split) {
    int32_t left = split->children[0];
    split->children[0] = split->children[1];
    split->children[1] = left;
}

/* Swaps the children of a categorical split, and complements its set in `words`, which has room for
 * every level. Only a missing level then ends elsewhere. */
static inline void booster_mirror(booster_split *split, uint32_t *words, size_t n_levels) {
    for (size_t level = 0; level < n_levels; level++)
        words[level / WORD_BITS] ^= UINT32_C(1) << level % WORD_BITS;
    split->n_words = (uint32_t)((n_levels + WORD_BITS - 1) / WORD_BITS);
    booster_swap_children(split);
}

/* Whether a tree's leaves include the initial score. */
static inline bool booster_has_bias(const booster_forest *forest, size_t tree) {
    return forest->averaged || tree < forest->n_scores;
}

static inline bool booster_goes_left(const booster_tree *tree, const booster_split *split,
                                     double value) {
    if (split->kind & SPLIT_CATEGORICAL) {
        if (!(value >= 0 && value < (double)split->n_words * WORD_BITS))
            return false;
        size_t level = (size_t)value;
        return tree->sets[split->first_word + level / WORD_BITS] >> level % WORD_BITS & 1;
    }
    if (isnan(value) && !(split->kind & SPLIT_NAN_IS_MISSING))
        value = 0;
    if (isnan(value) || (split->kind & SPLIT_ZERO_IS_MISSING && value == 0))
        return split->kind & SPLIT_MISSING_GOES_LEFT;
    return value <= split->threshold;
}

#endif
