#include "search/schedule/plan.h"

#include "base/compare.h"
#include "base/memory.h"
#include "space/schema/parts.h"

#include <stdlib.h>

/* How much two candidates have in common, from the least. A parameter has the level at which a
 * difference in it parts them. */
typedef enum level {
    OTHER_ROWS,
    OTHER_GROUP,
    OTHER_FIT,
    OTHER_PREDICTION,
    OTHER_THRESHOLD,
    SAME
} level;

/* One candidate's place on one parameter. */
typedef struct coordinate {
    level level;
    bool falling;
} coordinate;

typedef struct sorter {
    const gt_schema *schema;
    size_t n_varying;
    size_t *varying;         /* the parameters that differ at all, the slowest first */
    coordinate *coordinates; /* candidates by varying parameters */
} sorter;

static bool is_width(const gt_schema *schema, size_t parameter) {
    for (size_t s = 0; s < schema->n_steps; s++)
        if (schema->parts[s].width_parameter == parameter)
            return true;
    return false;
}

/* A step's widest output comes first, since the narrower ones may be taken from it. */
static coordinate coordinate_of(const gt_space *space, const gridtune_value *values,
                                size_t parameter) {
    if (parameter >= space->schema->n_own)
        return (coordinate){.level = parameter == space->schema->threshold ? OTHER_THRESHOLD
                                                                           : OTHER_ROWS};
    if (parameter < space->schema->n_row_parameters)
        return (coordinate){.level = OTHER_ROWS, .falling = is_width(space->schema, parameter)};
    gridtune_sharing sharing = gt_candidate_sharing(space, values, parameter);
    return (coordinate){.level = sharing == GRIDTUNE_KEY     ? OTHER_GROUP
                                 : sharing == GRIDTUNE_REFIT ? OTHER_FIT
                                                             : OTHER_PREDICTION,
                        .falling = sharing == GRIDTUNE_LOWEST};
}

/* The first level at which two cells differ, and their order there. */
static level first_difference(const sorter *by, const gt_plan_cell *a, const gt_plan_cell *b,
                              int *order) {
    level first = SAME;
    *order = 0;
    for (size_t v = 0; v < by->n_varying; v++) {
        size_t j = by->varying[v];
        coordinate of_a = by->coordinates[a->candidate * by->n_varying + v];
        coordinate of_b = by->coordinates[b->candidate * by->n_varying + v];
        level differing = MIN(of_a.level, of_b.level);
        if (differing >= first ||
            (of_a.level == of_b.level && gt_value_equal(a->values[j], b->values[j])))
            continue;
        first = differing;
        *order = GT_COMPARE(of_a.level, of_b.level);
        if (*order == 0)
            *order = GT_COMPARE(gt_value_position(by->schema, j, a->values[j]),
                                gt_value_position(by->schema, j, b->values[j])) *
                     (of_a.falling ? -1 : 1);
        if (*order == 0)
            *order = g_strcmp0(a->values[j].word, b->values[j].word);
    }
    return first;
}

static int compare_cells(const void *a, const void *b, void *by) {
    int order = 0;
    first_difference(by, a, b, &order);
    return order ? order
                 : GT_COMPARE(((const gt_plan_cell *)a)->candidate,
                              ((const gt_plan_cell *)b)->candidate);
}

static void add_if_varying(sorter *by, const gt_plan *plan, size_t parameter) {
    size_t i = 1;
    while (i < plan->n_cells &&
           gt_value_equal(plan->cells[i].values[parameter], plan->cells[0].values[parameter]))
        i++;
    if (i < plan->n_cells)
        by->varying[by->n_varying++] = parameter;
}

/* A model's first parameter varies fastest. In a chain an earlier step varies more slowly than a
 * later one, so that it is learned less often, and within a step the width varies fastest. */
static void list_varying(sorter *by, const gt_plan *plan) {
    const gt_schema *schema = by->schema;
    for (size_t j = schema->n_parameters; j-- > schema->n_row_parameters;)
        add_if_varying(by, plan, j);
    size_t next = 0;
    for (const gt_schema_part *step = schema->parts; step < schema->parts + schema->n_steps;
         step++) {
        for (; next < step->end; next++)
            if (next != step->width_parameter)
                add_if_varying(by, plan, next);
        if (step->width_parameter != GT_NONE)
            add_if_varying(by, plan, step->width_parameter);
    }
    for (; next < schema->n_row_parameters; next++)
        add_if_varying(by, plan, next);
}

static bool find_coordinates(sorter *by, const gt_plan *plan, GError **error) {
    list_varying(by, plan);
    by->coordinates = GT_NEW(coordinate, plan->n_cells * by->n_varying, error);
    for (size_t i = 0; by->coordinates && i < plan->n_cells; i++)
        for (size_t v = 0; v < by->n_varying; v++)
            by->coordinates[i * by->n_varying + v] =
                coordinate_of(plan->space, plan->cells[i].values, by->varying[v]);
    return by->coordinates != NULL;
}

static void cut_into_fits(gt_plan *plan, const sorter *by, bool share) {
    size_t group = 0; /* the first fit of the present one */
    for (size_t i = 0; i <= plan->n_cells; i++) {
        int order = 0;
        level apart = i == 0 || i == plan->n_cells || !share
                          ? OTHER_ROWS
                          : first_difference(by, &plan->cells[i - 1], &plan->cells[i], &order);
        for (; apart <= OTHER_GROUP && group < plan->n_fits; group++)
            plan->fits[group].group_end = i;
        if (i == plan->n_cells)
            break;
        if (apart <= OTHER_FIT)
            plan->fits[plan->n_fits++].begin = i;
        plan->fits[plan->n_fits - 1].end = i + 1;
        plan->cells[i].fit = plan->n_fits - 1;
        plan->cells[i].repeat = apart >= OTHER_THRESHOLD;
    }
}

gt_plan *gt_plan_new(const gt_space *space, const gridtune_value *const *candidates, size_t count,
                     bool share, GError **error) {
    g_autoptr(gt_plan) plan = g_new(gt_plan, 1);
    *plan = (gt_plan){.space = space, .n_cells = count};
    plan->cells = GT_NEW(gt_plan_cell, count, error);
    if (!plan->cells)
        return NULL;
    plan->fits = GT_NEW(gt_plan_fit, count, error);
    if (!plan->fits)
        return NULL;
    for (size_t i = 0; i < count; i++)
        plan->cells[i] = (gt_plan_cell){.candidate = i, .values = candidates[i]};
    g_autofree size_t *varying = g_new(size_t, space->schema->n_parameters + 1);
    sorter by = {.schema = space->schema, .varying = varying};
    if (!find_coordinates(&by, plan, error))
        return NULL;
    qsort_r(plan->cells, count, sizeof *plan->cells, compare_cells, &by);
    cut_into_fits(plan, &by, share);
    g_free(by.coordinates);
    return g_steal_pointer(&plan);
}

typedef struct ranked_fit {
    size_t rows; /* counts the changes of prepared rows before it */
    double group_cost;
    double cost;
    gt_plan_fit fit;
} ranked_fit;

static int compare_fits(const void *left, const void *right) {
    const ranked_fit *a = left;
    const ranked_fit *b = right;
    const int orders[] = {GT_COMPARE(a->rows, b->rows), GT_COMPARE(b->group_cost, a->group_cost),
                          GT_COMPARE(a->fit.group_end, b->fit.group_end),
                          GT_COMPARE(b->cost, a->cost)};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return GT_COMPARE(a->fit.begin, b->fit.begin);
}

static bool same_rows(const gt_schema *schema, const gridtune_value *a, const gridtune_value *b) {
    for (size_t j = 0; j < schema->n_parameters; j++) {
        bool changes_rows =
            j < schema->n_row_parameters || (j >= schema->n_own && j != schema->threshold);
        if (changes_rows && !gt_value_equal(a[j], b[j]))
            return false;
    }
    return true;
}

static void rank_fits(const gt_plan *plan, const double *costs, ranked_fit *ranked) {
    size_t rows = 0;
    for (size_t first = 0, end = 0; first < plan->n_fits; first = end) {
        size_t cell = plan->fits[first].begin;
        rows += cell > 0 && !same_rows(plan->space->schema, plan->cells[cell - 1].values,
                                       plan->cells[cell].values);
        end = plan->cells[plan->fits[first].group_end - 1].fit + 1;
        double total = 0;
        for (size_t f = first; f < end; f++)
            total += costs[f];
        for (size_t f = first; f < end; f++)
            ranked[f] = (ranked_fit){
                .rows = rows, .group_cost = total, .cost = costs[f], .fit = plan->fits[f]};
    }
}

bool gt_plan_order(gt_plan *plan, const double *costs, GError **error) {
    g_autofree ranked_fit *ranked = GT_NEW(ranked_fit, plan->n_fits, error);
    gt_plan_cell *cells = ranked ? GT_NEW(gt_plan_cell, plan->n_cells, error) : NULL;
    if (!cells)
        return false;
    rank_fits(plan, costs, ranked);
    qsort(ranked, plan->n_fits, sizeof *ranked, compare_fits);
    size_t n_cells = 0;
    for (size_t f = 0, group = 0; f < plan->n_fits; f++) {
        plan->fits[f].begin = n_cells;
        for (size_t i = ranked[f].fit.begin; i < ranked[f].fit.end; i++) {
            cells[n_cells] = plan->cells[i];
            cells[n_cells++].fit = f;
        }
        plan->fits[f].end = n_cells;
        if (f + 1 == plan->n_fits || ranked[f + 1].fit.group_end != ranked[f].fit.group_end)
            for (; group <= f; group++)
                plan->fits[group].group_end = n_cells;
    }
    g_free(plan->cells);
    plan->cells = cells;
    return true;
}

void gt_plan_cover(const gt_plan *plan, gridtune_value *cover, const gridtune_value *values) {
    const gt_schema *schema = plan->space->schema;
    for (size_t j = 0; j < schema->n_own; j++) {
        if (gt_value_equal(cover[j], values[j]))
            continue;
        bool higher =
            gt_value_position(schema, j, values[j]) > gt_value_position(schema, j, cover[j]);
        if (higher == (schema->parameters[j].sharing == GRIDTUNE_HIGHEST))
            cover[j] = values[j];
    }
}

void gt_plan_free(gt_plan *plan) {
    if (!plan)
        return;
    g_free(plan->cells);
    g_free(plan->fits);
    g_free(plan);
}
