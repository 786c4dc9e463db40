#include "search/final/residual_fit.h"

#include "base/memory.h"
#include "search/auto/effort.h"
#include "space/syntax/numbers.h"

#include <math.h>

#define MIN_R_SQUARED 0.1 /* with less, the steps would be too short to be worth their time */

/* Of the held-out values, or the probabilities of the second class. */
static double find_r_squared(const gt_ensemble *ensemble, const gt_frame *frame) {
    const gt_splits *splits = ensemble->input.splits;
    size_t last = gt_blend_width(frame->design->n_classes) - 1;
    double total_weight = 0, mean = 0, spread = 0, errors = 0;
    for (size_t split = 0; split < splits->count; split++) {
        gt_subset rows = gt_splits_held_out(splits, split);
        for (size_t i = 0; i < rows.n_rows; i++) {
            size_t row = gt_subset_row(rows, i);
            double weight = gt_frame_weight(frame, row), deviation = frame->y[row] - mean;
            double error = frame->y[row] - gt_blend_row(ensemble->blended.held_out[split], i)[last];
            total_weight += weight;
            mean += deviation * (weight / total_weight);
            spread += weight * deviation * (frame->y[row] - mean);
            errors += weight * error * error;
        }
    }
    return 1 - errors / spread;
}

/* Sums the offsets of the times that each row was held out, and counts those. */
static void sum_held_out(const gt_ensemble *ensemble, double *sums, double *counts) {
    const gt_splits *splits = ensemble->input.splits;
    for (size_t split = 0; split < splits->count; split++) {
        gt_subset rows = gt_splits_held_out(splits, split);
        for (size_t i = 0; i < rows.n_rows; i++) {
            sums[gt_subset_row(rows, i)] += gt_blend_offset(ensemble->blended.held_out[split], i);
            counts[gt_subset_row(rows, i)]++;
        }
    }
}

/* `offsets` has two zeros for each row of the frame. False if a training row has no prediction. */
static bool find_offsets(const gt_ensemble *ensemble, const gt_refit *whole, size_t n_rows,
                         double *offsets) {
    double *counts = offsets + n_rows;
    sum_held_out(ensemble, offsets, counts);
    for (size_t i = 0; i < whole->train.n_rows; i++) {
        size_t row = gt_subset_row(whole->train, i);
        if (counts[row] == 0)
            return false;
        offsets[row] /= counts[row];
    }
    for (size_t i = 0; i < whole->held_out.n_rows; i++)
        offsets[gt_subset_row(whole->held_out, i)] = gt_blend_offset(whole->predictions, i);
    return true;
}

/* The search's workers have the frame without offsets. */
static void fit_with_offsets(gt_session *session, const double *offsets, gt_refit *fit,
                             double deadline) {
    gt_frame frame = *session->result->frame;
    frame.offsets = offsets;
    gt_worker_pool_stop_all(session->pool);
    g_autoptr(gt_worker_pool) pool = gt_session_own_pool(session, &frame);
    session->progress.deadline = deadline;
    gt_refit_all(pool, &session->progress, &fit, 1);
    session->progress.deadline = INFINITY;
}

bool gt_fit_residuals(gt_session *session, gt_ensemble *ensemble, gt_refit *whole, double deadline,
                      GError **error) {
    const gt_frame *frame = session->result->frame;
    const gt_proposal *proposal =
        session->portfolio ? gt_auto_residual_proposal(session->portfolio, session->options) : NULL;
    unsigned outputs = frame->design->n_classes ? GT_OUTPUT_PROBABILITIES : 0;
    if (!proposal || gt_model_stays_in_worker(proposal->learner) ||
        outputs & ~gt_blend_supported_outputs(&ensemble->blend, frame->design->n_classes))
        return true;
    /* The less the ensemble explains, the more of its residuals is noise. */
    double r_squared = find_r_squared(ensemble, frame);
    if (!(r_squared >= MIN_R_SQUARED))
        return true;
    g_autofree double *offsets = GT_NEW(double, 2 * frame->n_rows, error);
    if (!offsets)
        return false;
    if (!find_offsets(ensemble, whole, frame->n_rows, offsets))
        return true;
    gt_config config = gt_proposal_config(proposal);
    config.rate = gt_round_digits(config.rate * r_squared, 2);
    g_autoptr(GArray) candidates = gt_config_candidates(&config);
    g_auto(gt_refit) fit = gt_refit_of_part(whole, proposal->learner,
                                            &g_array_index(candidates, gridtune_value, 0), outputs);
    fit_with_offsets(session, offsets, &fit, deadline);
    if (session->progress.cancelled)
        return GT_FAIL(error, GRIDTUNE_CANCELLED, "cancelled");
    if (fit.failure)
        return true;
    gt_blend_correct(whole->predictions, fit.predictions);
    ensemble->residual_model = proposal->learner->info->table.name;
    if (whole->model) {
        ensemble->cost.bytes += fit.model->payload_size;
        ensemble->cost.row_seconds += fit.seconds / (double)fit.held_out.n_rows;
        whole->model->residual_model = g_steal_pointer(&fit.model);
    }
    return true;
}
