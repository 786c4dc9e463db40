#include "plugin/model/model_ensemble.h"

#include "base/memory.h"
#include "data/frame/variable_spec.h"
#include "metric/blend.h"

#include <math.h>

void gt_model_add_member(gt_model *ensemble, gt_model *member, double weight) {
    ensemble->members = g_renew(gt_member, ensemble->members, ensemble->n_members + 1);
    ensemble->members[ensemble->n_members++] = (gt_member){.model = member, .weight = weight};
}

static bool name_variables(gt_model *ensemble, GError **error) {
    const gt_design *design = ensemble->design;
    if (design->n_dense == 0)
        return true;
    ensemble->variable_names = GT_NEW(const char *, design->n_dense, error);
    if (!ensemble->variable_names)
        return false;
    for (size_t v = 0; v < design->n_dense; v++)
        ensemble->variable_names[v] = gt_expression_name(design->dense[v].expression);
    return true;
}

static double total_importance(const gt_model *model) {
    double total = 0;
    for (size_t j = 0; model->importance && j < gt_model_columns(model).count; j++)
        total += fabs(model->importance[j]);
    return total;
}

/* Each plugin has its own unit, so a member's importance counts as shares of its total. */
static bool sum_importance(gt_model *ensemble, GError **error) {
    double known_weight = 0;
    for (size_t m = 0; m < ensemble->n_members; m++)
        if (isnormal(total_importance(ensemble->members[m].model)))
            known_weight += ensemble->members[m].weight;
    if (known_weight == 0)
        return true;
    ensemble->importance = GT_NEW(double, gt_model_columns(ensemble).count, error);
    if (!ensemble->importance)
        return false;
    for (size_t m = 0; m < ensemble->n_members; m++) {
        gt_member member = ensemble->members[m];
        double total = total_importance(member.model);
        if (isnormal(total))
            gt_recipe_add_to_variables(member.model->recipe, member.model->importance,
                                       member.weight / known_weight / total, ensemble->importance);
    }
    return true;
}

bool gt_model_complete_ensemble(gt_model *ensemble, GError **error) {
    unsigned common = GT_OUTPUT_PROBABILITIES;
    ensemble->converged = true;
    for (size_t m = 0; m < ensemble->n_members; m++) {
        const gt_model *member = ensemble->members[m].model;
        common &= member->supported_outputs;
        ensemble->converged &= member->converged;
        ensemble->n_rows = member->n_rows;
        ensemble->seed = member->seed;
    }
    ensemble->supported_outputs = gt_blend_outputs(common, ensemble->design->n_classes);
    if (!name_variables(ensemble, error))
        return false;
    return sum_importance(ensemble, error);
}

static bool correct(const gt_model *residual_model, const gt_frame *frame, size_t n_threads,
                    gt_canceller canceller, gt_predictions blend, GError **error) {
    g_autofree double *offsets = GT_NEW(double, frame->n_rows, error);
    if (!offsets)
        return false;
    for (size_t i = 0; i < frame->n_rows; i++)
        offsets[i] = gt_blend_offset(blend, i);
    gt_frame with_offsets = *frame;
    with_offsets.offsets = offsets;
    gt_predictions corrected = {0};
    if (!gt_model_predict(residual_model, &with_offsets, blend.outputs & GT_OUTPUT_PROBABILITIES,
                          NAN, n_threads, canceller, &corrected, error))
        return false;
    gt_blend_correct(blend, corrected);
    g_free(corrected.numbers);
    return true;
}

bool gt_model_predict_members(const gt_model *ensemble, const gt_frame *frame, unsigned outputs,
                              size_t n_threads, gt_canceller canceller, gt_predictions *predictions,
                              GError **error) {
    gt_predictions blend = gt_blend_new(frame->n_rows, ensemble->design->n_classes, outputs, error);
    g_autofree double *numbers = blend.numbers;
    if (!numbers)
        return false;
    for (size_t m = 0; m < ensemble->n_members; m++) {
        gt_member member = ensemble->members[m];
        gt_predictions part = {0};
        if (!gt_model_predict(member.model, frame,
                              gt_blended_output(member.model->supported_outputs), NAN, n_threads,
                              canceller, &part, error))
            return false;
        gt_blend_add(gt_blend_sums(blend), part, (gt_subset){.n_rows = part.n_rows}, member.weight);
        g_free(part.numbers);
    }
    gt_blend_finish(blend, ensemble->calibration);
    if (ensemble->residual_model &&
        !correct(ensemble->residual_model, frame, n_threads, canceller, blend, error))
        return false;
    gt_subset all = {.n_rows = frame->n_rows};
    if (ensemble->lookup && !gt_lookup_apply(ensemble->lookup, frame, all, blend, error))
        return false;
    *predictions = blend;
    predictions->numbers = g_steal_pointer(&numbers);
    return true;
}
