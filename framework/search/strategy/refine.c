/* Refining. Each round tries the neighbourhood of the winner: past it along a parameter where it
 * sits on the edge, and half-way to its neighbours along the others. */
#include "data/table/text.h"
#include "search/scores/boundary.h"
#include "search/strategy/strategy.h"
#include "space/spacing.h"
#include "space/unit_transform.h"

#include <math.h>

/* With more new fits than this in a round, parameters move one at a time. */
#define MAX_CROSSED 81

typedef struct refinement {
    gt_study *study;
    size_t n_before; /* the study's trials when refining began */
    size_t n_rounds;
    bool exhausted; /* a round found nothing new */
} refinement;

static void add_number(GArray *values, double number) {
    gridtune_value value = {.number = number};
    if (!isnan(number))
        g_array_append_val(values, value);
}

/* The winner's number and the new ones around it; NULL if it is not a number in use. */
static GArray *numbers_around(const gt_study *study, size_t parameter) {
    const gt_space *space = study->space;
    gt_boundary boundary = gt_trial_boundary(study->score_table, study->best, parameter);
    if (boundary.n_tried == 0)
        return NULL;
    GArray *values = g_array_new(FALSE, FALSE, sizeof(gridtune_value));
    double own = study->best->values[parameter].number;
    add_number(values, boundary.side < 0 ? boundary.beyond : NAN);
    if (boundary.side == 0 && isfinite(boundary.below))
        add_number(values, gt_space_between(space, parameter, boundary.below, own));
    add_number(values, own);
    if (boundary.side == 0 && isfinite(boundary.above))
        add_number(values, gt_space_between(space, parameter, own, boundary.above));
    add_number(values, boundary.side > 0 ? boundary.beyond : NAN);
    return values;
}

static void free_axis(void *values) {
    if (values)
        g_array_unref(values);
}

static bool propose_one_at_a_time(gt_study *study, GArray *const *axes, GError **error) {
    size_t n_parameters = study->space->schema->n_parameters;
    const gridtune_value *centre = study->best->values;
    g_autofree GArray **moving = g_new0(GArray *, n_parameters);
    for (size_t moved = 0; moved < n_parameters; moved++) {
        if (!axes[moved])
            continue;
        for (size_t i = 0; i < n_parameters; i++)
            moving[i] =
                i == moved || gt_candidate_is_covered(study->space, centre, i) ? axes[i] : NULL;
        if (!gt_study_propose_all(study, centre, moving, error))
            return false;
    }
    return true;
}

static bool propose_round(gt_study *study, GError **error) {
    const gt_space *space = study->space;
    const gridtune_value *centre = study->best->values;
    g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(free_axis);
    g_ptr_array_set_size(owner, (int)space->schema->n_parameters);
    GArray **axes = (GArray **)owner->pdata;
    double n_fits = 1;
    size_t parameter = 0;
    for (size_t i = 0; (parameter = gt_space_searched(space, i)) != GT_NONE; i++) {
        axes[parameter] = numbers_around(study, parameter);
        if (axes[parameter] && gt_candidate_is_covered(space, centre, parameter)) {
            /* Its best number moves with the other parameters, and the rest cost no fits. */
            g_autoptr(GArray) given = gt_space_points(space, parameter, 0);
            g_array_prepend_vals(axes[parameter], given->data, given->len);
        } else if (axes[parameter]) {
            n_fits *= axes[parameter]->len;
        }
    }
    return n_fits > MAX_CROSSED ? propose_one_at_a_time(study, axes, error)
                                : gt_study_propose_all(study, centre, axes, error);
}

static void *start(gt_study *study) {
    refinement *self = g_new(refinement, 1);
    *self = (refinement){.study = study, .n_before = study->trials->len};
    return self;
}

static bool has_next(const void *state) {
    const refinement *self = state;
    return self->study->best && !self->exhausted && self->n_rounds < self->study->options->refine;
}

static bool ask(void *state, GError **error) {
    refinement *self = state;
    gt_study *study = self->study;
    size_t n_before = study->trials->len;
    if (!propose_round(study, error))
        return false;
    size_t n_new = study->trials->len - n_before;
    self->exhausted = n_new == 0;
    self->n_rounds += n_new > 0;
    study->trials_to_come = MIN(study->options->refine - self->n_rounds, 100) * n_new;
    return true;
}

static void explain(const void *state) {
    const refinement *self = state;
    const gt_study *study = self->study;
    const char *model = study->space->schema->table->name;
    size_t n_added = study->trials->len - self->n_before;
    if (self->n_rounds > 0)
        gt_remark(study->notes, "refined", "%s: refining added %zu candidate%s in %zu round%s.",
                  model, n_added, gt_plural(n_added), self->n_rounds, gt_plural(self->n_rounds));
    else if (self->exhausted)
        gt_remark(study->notes, "refined", "%s: refining found no new numbers to try.", model);
}

const gt_strategy_impl gt_refine_strategy = {
    .start = start, .has_next = has_next, .ask = ask, .explain = explain, .destroy = g_free};
