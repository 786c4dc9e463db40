/* Writes XGBoost's JSON model, in the form of version 1.7, which later ones read too. */
#include "common/c_locale.h"
#include "common/payload.h"
#include "xgboost/model.h"

/* A tree in XGBoost's order of nodes: the root, and then the two children of each split in turn. */
typedef struct tree_view {
    const booster_forest *forest;
    const booster_tree *tree;
    const xgboost_tree_stats *stats;
    size_t n_nodes;
    int32_t *nodes;   /* each as a booster_split names a child */
    int32_t *parents; /* INT32_MAX for the root */
    int32_t *left;    /* -1 in a leaf; the right child is the next node */
} tree_view;

/* NULL for a leaf. */
static const booster_split *split_at(const tree_view *view, size_t node) {
    return view->nodes[node] < 0 ? NULL : &view->tree->splits[view->nodes[node]];
}

static bool is_categorical(const booster_split *split) {
    return split && split->kind & SPLIT_CATEGORICAL;
}

/* XGBoost sends a set of levels right, so the children of such a split change places. False if a
 * damaged tree shares or skips nodes. */
static bool order_nodes(tree_view *view) {
    size_t count = 1;
    view->nodes[0] = view->tree->n_splits ? 0 : ~0;
    view->parents[0] = INT32_MAX;
    for (size_t node = 0; node < count; node++) {
        const booster_split *split = split_at(view, node);
        view->left[node] = split ? (int32_t)count : -1;
        if (!split)
            continue;
        if (count == view->n_nodes)
            return false;
        for (size_t side = 0; side < 2; side++) {
            view->nodes[count] = split->children[side ^ is_categorical(split)];
            view->parents[count++] = (int32_t)node;
        }
    }
    return count == view->n_nodes;
}

/* The arrays that have an item for each node. Those before N_FLOAT_FIELDS hold floats. */
enum {
    BASE_WEIGHTS,
    LOSS_CHANGES,
    SPLIT_CONDITIONS,
    SUM_HESSIAN,
    N_FLOAT_FIELDS,
    DEFAULT_LEFT = N_FLOAT_FIELDS,
    LEFT_CHILDREN,
    RIGHT_CHILDREN,
    PARENTS,
    SPLIT_INDICES,
    SPLIT_TYPE,
    N_FIELDS
};

static const char *const field_names[N_FIELDS] = {
    "base_weights",  "loss_changes",   "split_conditions", "sum_hessian",   "default_left",
    "left_children", "right_children", "parents",          "split_indices", "split_type"};

static double leaf_field(const tree_view *view, size_t leaf, size_t field) {
    switch (field) {
    case BASE_WEIGHTS:
    case SPLIT_CONDITIONS:
        return view->tree->leaves[leaf];
    case SUM_HESSIAN:
        return view->stats->covers[view->tree->n_splits + leaf];
    case LEFT_CHILDREN:
    case RIGHT_CHILDREN:
        return -1;
    default:
        return 0;
    }
}

static double node_field(const tree_view *view, size_t node, size_t field) {
    if (field == PARENTS)
        return view->parents[node];
    const booster_split *split = split_at(view, node);
    if (!split)
        return leaf_field(view, ~(uint32_t)view->nodes[node], field);
    switch (field) {
    case LOSS_CHANGES:
        return view->stats->gains[view->nodes[node]];
    case SPLIT_CONDITIONS:
        return is_categorical(split) ? 0 : nextafter(split->threshold, INFINITY);
    case SUM_HESSIAN:
        return view->stats->covers[view->nodes[node]];
    case DEFAULT_LEFT:
        return is_categorical(split) || split->kind & SPLIT_MISSING_GOES_LEFT;
    case LEFT_CHILDREN:
        return view->left[node];
    case RIGHT_CHILDREN:
        return view->left[node] + 1;
    case SPLIT_INDICES:
        return view->forest->columns[split->slot];
    case SPLIT_TYPE:
        return is_categorical(split);
    default:
        return 0;
    }
}

static void print_field(gridtune_call *call, const tree_view *view, size_t field) {
    call->print(call, "\"%s\":[", field_names[field]);
    for (size_t node = 0; node < view->n_nodes; node++) {
        double number = node_field(view, node, field);
        const char *comma = node ? "," : "";
        if (field < N_FLOAT_FIELDS)
            call->print(call, "%s%.8e", comma,
                        (double)(float)fmin(fmax(number, -FLT_MAX), FLT_MAX));
        else
            call->print(call, "%s%.0f", comma, number);
    }
    call->print(call, "],");
}

enum {
    SET_LEVELS,
    SET_NODES,
    SET_STARTS,
    SET_SIZES,
    N_SET_FIELDS
};

static const char *const set_field_names[N_SET_FIELDS] = {
    "categories", "categories_nodes", "categories_segments", "categories_sizes"};

static void print_set_field(gridtune_call *call, const tree_view *view, size_t field) {
    call->print(call, "\"%s\":[", set_field_names[field]);
    size_t n_sets = 0;
    size_t n_levels = 0;
    for (size_t node = 0; node < view->n_nodes; node++) {
        const booster_split *split = split_at(view, node);
        if (!is_categorical(split))
            continue;
        size_t start = n_levels;
        for (size_t level = 0; level < (size_t)split->n_words * WORD_BITS; level++) {
            if (!booster_goes_left(view->tree, split, (double)level))
                continue;
            if (field == SET_LEVELS)
                call->print(call, "%s%zu", n_levels ? "," : "", level);
            n_levels++;
        }
        /* XGBoost takes no empty set, so it gets one of a level that no row has. */
        if (n_levels == start) {
            if (field == SET_LEVELS)
                call->print(call, "%s%zu", start ? "," : "", (size_t)split->n_words * WORD_BITS);
            n_levels++;
        }
        size_t items[N_SET_FIELDS] = {
            [SET_NODES] = node, [SET_STARTS] = start, [SET_SIZES] = n_levels - start};
        if (field != SET_LEVELS)
            call->print(call, "%s%zu", n_sets++ ? "," : "", items[field]);
    }
    call->print(call, "],");
}

static bool print_tree(gridtune_call *call, const xgboost_model *model, size_t t) {
    tree_view view = {
        .forest = &model->forest, .tree = &model->forest.trees[t], .stats = &model->stats[t]};
    view.n_nodes = 2 * view.tree->n_splits + 1;
    view.nodes = call->allocate(call, GRIDTUNE_CALL, 3 * view.n_nodes, sizeof *view.nodes);
    if (!view.nodes)
        return false;
    view.parents = view.nodes + view.n_nodes;
    view.left = view.parents + view.n_nodes;
    if (!order_nodes(&view))
        return payload_damaged(call);
    call->print(call, "%s\n{\"id\":%zu,", t ? "," : "", t);
    for (size_t field = 0; field < N_FIELDS; field++)
        print_field(call, &view, field);
    for (size_t field = 0; field < N_SET_FIELDS; field++)
        print_set_field(call, &view, field);
    call->print(
        call,
        "\"tree_param\":{\"num_deleted\":\"0\",\"num_feature\":\"%zu\",\"num_nodes\":\"%zu\","
        "\"size_leaf_vector\":\"0\"}}",
        call->layout->n_columns, view.n_nodes);
    call->release(call, view.nodes);
    return true;
}

/* Each objective reads its own group of parameters, and passes over the others. */
static void print_objective(gridtune_call *call) {
    const gridtune_value *values = call->values;
    call->print(call, "\"objective\":{\"name\":\"%s\",", xgboost_objective(call));
    call->print(call, "\"reg_loss_param\":{\"scale_pos_weight\":\"%.9g\"},",
                values[SCALE_POS_WEIGHT].number);
    call->print(call, "\"softmax_multiclass_param\":{\"num_class\":\"%zu\"},",
                call->layout->n_classes);
    call->print(call, "\"pseudo_huber_param\":{\"huber_slope\":\"%.9g\"},",
                values[HUBER_SLOPE].number);
    call->print(call, "\"quantile_loss_param\":{\"quantile_alpha\":\"%.9g\"},",
                values[QUANTILE_ALPHA].number);
    call->print(call, "\"poisson_regression_param\":{\"max_delta_step\":\"%.9g\"},",
                values[MAX_DELTA_STEP].word ? 0.7 : values[MAX_DELTA_STEP].number);
    call->print(call, "\"tweedie_regression_param\":{\"tweedie_variance_power\":\"%.9g\"}}",
                values[TWEEDIE_VARIANCE_POWER].number);
}

static bool print_model(gridtune_call *call, const xgboost_model *model) {
    /* The leaves include the initial scores, so `base_score` is what a score of 0 predicts. */
    static const char *const neutral[] = {
        [LINK_IDENTITY] = "0", [LINK_EXP] = "1", [LINK_LOGISTIC] = "0.5", [LINK_SOFTMAX] = "0"};
    const gridtune_layout *layout = call->layout;
    const booster_forest *forest = &model->forest;
    size_t n_trees = forest->n_rounds * forest->n_scores;
    call->print(call, "{\"version\":[1,7,4],\"learner\":{\"attributes\":{},\"feature_names\":[],"
                      "\"feature_types\":[");
    bool has_factors = xgboost_first_factor(layout) < layout->n_columns;
    for (size_t j = 0; has_factors && j < layout->n_columns; j++)
        call->print(call, "%s\"%s\"", j ? "," : "", layout->n_levels[j] ? "c" : "float");
    call->print(call,
                "],\n\"learner_model_param\":{\"base_score\":\"%s\",\"boost_from_average\":\"0\","
                "\"num_class\":\"%zu\",\"num_feature\":\"%zu\",\"num_target\":\"1\"},\n",
                neutral[forest->link], forest->n_scores > 1 ? forest->n_scores : 0,
                layout->n_columns);
    print_objective(call);
    call->print(call,
                ",\n\"gradient_booster\":{\"name\":\"gbtree\",\"model\":{\"gbtree_model_param\":{"
                "\"num_parallel_tree\":\"1\",\"num_trees\":\"%zu\"},\n\"tree_info\":[",
                n_trees);
    for (size_t t = 0; t < n_trees; t++)
        call->print(call, "%s%zu", t ? "," : "", t % forest->n_scores);
    call->print(call, "],\n\"trees\":[");
    for (size_t t = 0; t < n_trees; t++)
        if (!print_tree(call, model, t))
            return false;
    call->print(call, "]}}}}\n");
    return true;
}

static bool refuse_column(gridtune_call *call, size_t column) {
    char number[32];
    snprintf(number, sizeof number, "%zu", column + 1);
    return call->fail(call,
                      "XGBoost reads single precision, which cannot tell the values of the column "
                      "\"%s\" apart; to export the model, bring that column near 0 and fit again",
                      call->layout->names ? call->layout->names[column] : number);
}

bool xgboost_export(gridtune_call *call, const void *model) {
    const xgboost_model *loaded = model;
    if (loaded->imprecise_column)
        return refuse_column(call, loaded->imprecise_column - 1);
    locale_t caller_locale = enter_c_locale();
    bool printed = print_model(call, loaded);
    leave_c_locale(caller_locale);
    return printed;
}
