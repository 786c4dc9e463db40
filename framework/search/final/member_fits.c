#include "search/final/member_fits.h"

#include "plugin/model/model_ensemble.h"
#include "search/final/lookup_fit.h"
#include "search/final/residual_fit.h"
#include "search/schedule/remote_model.h"
#include "search/tuning/tuning.h"

#include <math.h>

typedef struct member_fits {
    gt_session *session;
    gt_blend blend; /* as it was chosen */
    gt_refit fits[GT_MAX_MEMBERS];
} member_fits;

static void clear_member_fits(member_fits *self) {
    for (size_t m = 0; m < self->blend.n_members; m++)
        gt_refit_clear(&self->fits[m]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(member_fits, clear_member_fits)

static gt_refit *fit_of(member_fits *self, const gt_trial *trial) {
    size_t m = 0;
    while (self->blend.members[m].trial != trial)
        m++;
    return &self->fits[m];
}

/* ---- Fitting ---- */

static gt_refit plan_member(const gt_session *session, const gt_refit *whole,
                            gt_blend_member member) {
    return gt_refit_of_part(whole, gt_learner_of(session->result, member.trial),
                            member.trial->values, gt_blended_output(member.predictions.outputs));
}

/* A model that stays in its worker needs a pool for itself. */
static void fit_in_own_worker(gt_session *session, gt_refit *fit) {
    g_autoptr(gt_worker_pool) pool = gt_session_own_pool(session, session->result->frame);
    gt_refit_all(pool, &session->progress, &fit, 1);
    if (fit->model)
        fit->model->remote = gt_remote_model_new(g_steal_pointer(&pool), fit->values,
                                                 fit->learner->info->schema->n_own);
}

static int compare_seconds(const void *first, const void *second) {
    const gt_blend_member *a = first;
    const gt_blend_member *b = second;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

/* The heaviest goes first, so that it is not the one to be late, and then the longest. */
static void run_fits(member_fits *self, double deadline) {
    gt_session *session = self->session;
    gt_blend ordered = self->blend;
    qsort(ordered.members + 1, ordered.n_members - 1, sizeof *ordered.members, compare_seconds);
    gt_refit *shared[GT_MAX_MEMBERS];
    size_t n_shared = 0;
    session->progress.deadline = deadline;
    for (size_t m = 0; m < ordered.n_members; m++) {
        gt_refit *fit = fit_of(self, ordered.members[m].trial);
        if (fit->keep && gt_model_stays_in_worker(fit->learner))
            fit_in_own_worker(session, fit);
        else
            shared[n_shared++] = fit;
    }
    gt_refit_all(session->pool, &session->progress, shared, n_shared);
    session->progress.deadline = INFINITY;
}

static void warn_of_loss(gt_session *session, const gt_refit *fit, gt_notes *notes) {
    bool is_late = fit->failure->code == GRIDTUNE_CANCELLED;
    session->result->out_of_time |= is_late;
    g_autofree char *member = gt_candidate_format_with_model(fit->learner->space, fit->values);
    if (notes)
        gt_warn(notes, "member_lost", "The ensemble has to do without %s: %s.", member,
                is_late ? gt_spelled("its final fit ran out of time; raise --time-budget")
                        : fit->failure->message);
}

static bool drop_lost_members(member_fits *self, gt_ensemble *ensemble, gt_notes *notes,
                              GError **error) {
    gt_blend left = {0};
    for (size_t m = 0; m < self->blend.n_members; m++) {
        if (self->fits[m].failure)
            warn_of_loss(self->session, &self->fits[m], notes);
        else
            left.members[left.n_members++] = self->blend.members[m];
    }
    if (left.n_members == 0) {
        gt_ensemble_keep_winner(ensemble);
        ensemble->is_ruled_out = ensemble->single.table != NULL;
    }
    if (left.n_members == 0 || left.n_members == self->blend.n_members)
        return true;
    ensemble->input.budget.seconds = INFINITY;
    return gt_ensemble_choose(ensemble, left.members, left.n_members, true, error);
}

/* ---- Joining ---- */

static bool join_predictions(member_fits *self, const gt_blend *blend, gt_refit *whole,
                             GError **error) {
    const gt_design *design = self->session->result->frame->design;
    gt_predictions sum =
        gt_blend_new(whole->held_out.n_rows, design->n_classes, whole->outputs, error);
    if (!sum.numbers)
        return false;
    for (size_t m = 0; m < blend->n_members; m++)
        gt_blend_add(gt_blend_sums(sum), fit_of(self, blend->members[m].trial)->predictions,
                     (gt_subset){.n_rows = sum.n_rows}, blend->members[m].weight);
    gt_blend_finish(sum, blend->calibration);
    whole->predictions = sum;
    return true;
}

static gt_model *join_models(member_fits *self, gt_ensemble *ensemble, gt_design *design,
                             GError **error) {
    const gt_blend *blend = &ensemble->blend;
    g_autoptr(gt_model) model = gt_model_new();
    model->name = g_strdup("ensemble");
    model->version = g_strdup(GT_VERSION);
    model->params = json_object();
    model->design = gt_design_ref(design);
    model->calibration = blend->calibration;
    model->threshold = gt_blend_threshold(blend);
    for (size_t m = 0; m < blend->n_members; m++) {
        gt_refit *fit = fit_of(self, blend->members[m].trial);
        if (!fit->model) {
            gt_fail_garbled(error);
            return NULL;
        }
        ensemble->cost.bytes += fit->model->payload_size;
        ensemble->cost.row_seconds += fit->seconds / (double)fit->held_out.n_rows;
        /* It is to be blended by what its weight was chosen for. */
        fit->model->supported_outputs &= fit->outputs ? fit->outputs | GT_OUTPUT_MARGINS : 0;
        fit->model->threshold = NAN;
        /* A plugin warns of its values, which under "auto" are not the user's to change. */
        if (!self->session->result->is_auto)
            gt_notes_merge(&model->notes, &fit->model->notes);
        if (m == 0)
            gt_notes_merge(&model->notes, &fit->learner->notes);
    }
    for (size_t m = 0; m < blend->n_members; m++) {
        gt_refit *fit = fit_of(self, blend->members[m].trial);
        gt_model_add_member(model, g_steal_pointer(&fit->model), blend->members[m].weight);
    }
    return gt_model_complete_ensemble(model, error) ? g_steal_pointer(&model) : NULL;
}

bool gt_fit_members(gt_session *session, gt_ensemble *ensemble, gt_refit *fit, double deadline,
                    gt_notes *notes, GError **error) {
    g_auto(member_fits) self = {.session = session, .blend = ensemble->blend};
    for (size_t m = 0; m < self.blend.n_members; m++)
        self.fits[m] = plan_member(session, fit, self.blend.members[m]);
    run_fits(&self, deadline);
    if (session->progress.cancelled)
        return GT_FAIL(error, GRIDTUNE_CANCELLED, "cancelled");
    if (!drop_lost_members(&self, ensemble, notes, error))
        return false;
    if (!ensemble->is_used)
        return true;
    fit->converged = true;
    for (size_t m = 0; m < ensemble->blend.n_members; m++)
        fit->converged &= fit_of(&self, ensemble->blend.members[m].trial)->converged;
    if (!join_predictions(&self, &ensemble->blend, fit, error))
        return false;
    fit->model = fit->keep ? join_models(&self, ensemble, fit->design, error) : NULL;
    if ((fit->keep && !fit->model) || !gt_fit_residuals(session, ensemble, fit, deadline, error) ||
        !gt_fit_lookup(session, ensemble, fit, error)) {
        gt_refit_clear(fit);
        return false;
    }
    gt_choose_classes(fit->predictions, session->result->frame->design,
                      gt_blend_threshold(&ensemble->blend));
    fit->predictions.outputs = fit->outputs;
    return true;
}
