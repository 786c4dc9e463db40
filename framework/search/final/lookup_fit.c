#include "search/final/lookup_fit.h"

#include "base/memory.h"

#include <string.h>

/* Of the squared error. A lesser gain is mostly had already, since the final fits see all copies.
 */
#define MIN_GAIN 0.1

static bool may_look_up(const gt_session *session, const gt_ensemble *ensemble,
                        const gt_refit *whole) {
    const gt_frame *frame = session->result->frame;
    if (!session->result->is_auto || !whole->model || session->options->no_refit)
        return false;
    if (!frame->copies || frame->groups || frame->offsets)
        return false;
    /* Rows that the search sets aside have no copies in training, so they could only match a row
     * with another response. A validation file's may have, and then it has guided the members. */
    if (session->options->test_fraction > 0 || session->validation.n_rows > 0)
        return false;
    unsigned outputs = whole->model->supported_outputs & ensemble->blended.held_out[0].outputs;
    return frame->design->n_classes == 0 || outputs & GT_OUTPUT_PROBABILITIES;
}

/* For classes, the Brier score. */
static double squared_error(const double *prediction, double y, size_t n_classes) {
    double sum = 0;
    for (size_t k = 0; k < gt_blend_width(n_classes); k++) {
        double error = prediction[k] - (n_classes ? y == (double)k : y);
        sum += error * error;
    }
    return sum;
}

/* `entries` has the training rows, which are the first of the frame. */
static bool would_help(const gt_lookup *lookup, const gt_lookup_entry *entries,
                       const gt_ensemble *ensemble, size_t n_classes) {
    const gt_splits *splits = ensemble->input.splits;
    size_t width = gt_blend_width(n_classes);
    g_autofree double *prediction = g_new(double, width);
    double before = 0, after = 0;
    for (size_t split = 0; split < splits->count; split++) {
        gt_subset rows = gt_splits_held_out(splits, split);
        for (size_t i = 0; i < rows.n_rows; i++) {
            gt_lookup_entry row = entries[gt_subset_row(rows, i)];
            memcpy(prediction, gt_blend_row(ensemble->blended.held_out[split], i),
                   width * sizeof *prediction);
            before += row.weight * squared_error(prediction, row.y, n_classes);
            gt_lookup_adjust(lookup, row, n_classes, prediction);
            after += row.weight * squared_error(prediction, row.y, n_classes);
        }
    }
    return after < (1 - MIN_GAIN) * before;
}

bool gt_fit_lookup(const gt_session *session, gt_ensemble *ensemble, gt_refit *whole,
                   GError **error) {
    if (!may_look_up(session, ensemble, whole))
        return true;
    const gt_frame *frame = session->result->frame;
    size_t n_classes = frame->design->n_classes;
    gt_subset training = {.n_rows = frame->n_rows - session->test.n_rows};
    g_autofree gt_lookup_entry *entries = gt_lookup_entries(frame, training, error);
    g_autofree gt_lookup *lookup =
        entries ? gt_lookup_new(entries, training.n_rows, n_classes, error) : NULL;
    if (!lookup)
        return false;
    if (!would_help(lookup, entries, ensemble, n_classes))
        return true;
    if (!gt_lookup_apply(lookup, frame, whole->held_out, whole->predictions, error))
        return false;
    ensemble->has_lookup = true;
    ensemble->cost.bytes += lookup->count * sizeof *lookup->entries;
    whole->model->lookup = g_steal_pointer(&lookup);
    return true;
}
