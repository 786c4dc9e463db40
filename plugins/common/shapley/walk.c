/* Take one leaf, with the value v. For each predictor j on its path, let r be the share of the
 * training rows that pass j's tests there, and s be 1 if the explained row does and 0 if not. With
 * f = r + t (s - r) and g = (s - r) / f, the leaf adds to the Shapley value of predictor i
 *
 *     the integral from t = 0 to 1 of  v g_i (the product of f_j over all j).
 *
 * That is a polynomial, so its values at a few points give the integral. The products are built on
 * the way down, and summed over the leaves on the way up. Each edge then credits its predictor with
 * that sum, times the change that the edge made to g. So the work is one pass over the tree. */
#include "common/shapley/walk.h"

#include "common/vector.h"

/* What is kept for one depth of the path. */
typedef struct path_level {
    vec_int *passes;     /* s, for the predictor of the edge that led here */
    vec_int *goes_right; /* at the split here */
    vec *products;       /* for each vector of rows, one at each point */
    vec *sums;           /* likewise */
    double *pass_change; /* at each point: the edge's change to g, for a row that passes it */
    double *fail_change; /* and for one that fails here first. A later failure changes nothing. */
} path_level;

typedef struct tree_walker {
    const shapley_block *block;
    const quadrature_rule *rule;
    size_t n_vectors;
    size_t n_points;
    size_t level_size;
    /* At each point: the ratio by which the present edge changes f, for those two kinds of row. */
    double pass_ratio[QUADRATURE_MAX_POINTS];
    double fail_ratio[QUADRATURE_MAX_POINTS];
} tree_walker;

ALWAYS_INLINE path_level level_at(const tree_walker *walker, size_t depth) {
    size_t n_vectors = walker->n_vectors;
    path_level level;
    level.passes = (vec_int *)(walker->block->scratch + depth * walker->level_size);
    level.goes_right = level.passes + n_vectors;
    level.products = (vec *)(level.goes_right + n_vectors);
    level.sums = level.products + n_vectors * walker->n_points;
    level.pass_change = (double *)(level.sums + n_vectors * walker->n_points);
    level.fail_change = level.pass_change + round_up(walker->n_points, SHAPLEY_PADDING);
    return level;
}

/* The rule's weights start the products, so that a plain sum over the points is the integral. */
static void start_tree(tree_walker *walker, const quadrature_rule *rule) {
    walker->rule = rule;
    walker->n_points = rule->n_points;
    walker->level_size = shapley_level_size(walker->block->n_rows, rule->n_points);
    path_level root = level_at(walker, 0);
    for (size_t v = 0; v < walker->n_vectors; v++) {
        root.passes[v] = vec_int_of(-1);
        for (size_t q = 0; q < rule->n_points; q++)
            root.products[v * rule->n_points + q] = vec_of(rule->weights[q]);
    }
}

ALWAYS_INLINE void test_rows(const tree_walker *walker, const shapley_split *split,
                             vec_int *goes_right) {
    const double *values = walker->block->columns + split->column * walker->block->n_rows;
    if (split->set) {
        for (size_t row = 0; row < walker->block->n_rows; row++)
            ((real_bits *)goes_right)[row] = -(real_bits)shapley_goes_right(split, values[row]);
        return;
    }
    vec_int missing_right = vec_int_of(-(real_bits)split->missing_right);
    vec_int zero_right = vec_int_of(-(real_bits)split->zero_right);
    vec threshold = vec_of(split->threshold);
    for (size_t v = 0; v < walker->n_vectors; v++) {
        vec x = vec_load(values + v * LANES);
        vec_int is_right = vec_int_select(x <= INFINITY, x >= threshold, missing_right);
        goes_right[v] = vec_int_select(x == 0, zero_right, is_right);
    }
}

/* Sets the ratios, times `value`, and the child's changes to g. */
ALWAYS_INLINE void describe_edge(tree_walker *walker, const shapley_step *step, double value,
                                 path_level child) {
    double before = step->earlier_share, after = before * step->share;
    for (size_t q = 0; q < walker->n_points; q += LANES) {
        vec t = vec_load(walker->rule->points + q);
        vec f_before = before + t * (1 - before), f_after = after + t * (1 - after);
        vec inverse = 1 / (f_before * f_after * (1 - t)); /* one division serves all three */
        vec over_before = inverse * f_after * (1 - t);
        vec g_before = (1 - before) * over_before;
        vec_store(walker->pass_ratio + q, value * f_after * over_before);
        vec_store(walker->fail_ratio + q, value * after * (1 - t) * over_before);
        vec_store(child.pass_change + q, (1 - after) * inverse * f_before * (1 - t) - g_before);
        vec_store(child.fail_change + q, -inverse * f_before * f_after - g_before);
    }
}

/* Takes an edge down, up, or both. The three flags are constants, so each use is its own loop. */
ALWAYS_INLINE void take_edge(tree_walker *walker, const shapley_step *step, bool down, bool up,
                             bool is_first) {
    path_level parent = level_at(walker, step->depth - 1), child = level_at(walker, step->depth);
    const vec_int *passed_earlier = level_at(walker, step->earlier).passes;
    double value = down && up ? step->value : 1;
    if (down && is_first)
        test_rows(walker, &step->split, parent.goes_right);
    if (down)
        describe_edge(walker, step, value, child);
    vec failed_ratio = vec_of(value * step->share);
    vec_int is_left = vec_int_of((real_bits)step->is_right - 1);
    vec *results = (vec *)(walker->block->results + step->predictor * walker->block->n_rows);
    size_t n_points = walker->n_points, n_vectors = walker->n_vectors;
    for (size_t v = 0, i = 0; v < n_vectors; v++) {
        vec_int passed = passed_earlier[v], passes = passed & (parent.goes_right[v] ^ is_left);
        vec if_passes = {0}, if_fails = {0};
        for (size_t q = 0; q < n_points; q++, i++) {
            vec ratio = vec_select(passed, vec_of(walker->fail_ratio[q]), failed_ratio);
            ratio = vec_select(passes, vec_of(walker->pass_ratio[q]), ratio);
            vec term = down ? parent.products[i] : child.sums[i];
            if (down)
                term *= ratio;
            if (!up) {
                child.products[i] = term;
                continue;
            }
            if_passes += term * child.pass_change[q];
            if_fails += term * child.fail_change[q];
            if (!is_first)
                term += parent.sums[i];
            parent.sums[i] = term;
        }
        if (up)
            results[v] += vec_select(passes, if_passes, vec_select(passed, if_fails, vec_of(0)));
        else
            child.passes[v] = passes;
    }
}

ALWAYS_INLINE void take_step(tree_walker *walker, const shapley_step *step, bool is_first) {
    if (step->kind == SHAPLEY_DOWN)
        take_edge(walker, step, true, false, is_first);
    else if (step->kind == SHAPLEY_UP)
        take_edge(walker, step, false, true, is_first);
    else
        take_edge(walker, step, true, true, is_first);
}

static void walk(const shapley_steps *steps, const shapley_block *block) {
    tree_walker walker = {.block = block, .n_vectors = block->n_rows / LANES};
    for (const shapley_step *step = steps->items; step < steps->items + steps->count; step++) {
        if (step->kind == SHAPLEY_ROOT)
            start_tree(&walker, step->rule);
        else if (step->is_first)
            take_step(&walker, step, true);
        else
            take_step(&walker, step, false);
    }
}

const shapley_routines ISA_NAME(shapley_walks) = {.walk = walk};
