#include "metric/curves.h"

#include "base/memory.h"
#include "metric/ranking.h"

gt_joined *gt_join_splits(const gt_splits *splits, const gt_predictions *cells, GError **error) {
    gt_predictions all = {.outputs = GT_OUTPUT_MARGINS | GT_OUTPUT_PROBABILITIES};
    for (size_t split = 0; split < splits->count; split++)
        if (cells[split].numbers) {
            all.n_rows += cells[split].n_rows;
            all.n_classes = cells[split].n_classes;
            all.outputs &= cells[split].outputs;
        }
    size_t n_numbers = gt_predictions_count(all);
    gt_joined *joined = gt_allocate(
        1, sizeof *joined + n_numbers * sizeof(double) + all.n_rows * sizeof(uint32_t), error);
    if (!joined)
        return NULL;
    all.numbers = (double *)(joined + 1);
    uint32_t *rows = (uint32_t *)(all.numbers + n_numbers);
    for (size_t split = 0, next = 0; split < splits->count; split++)
        if (cells[split].numbers) {
            gt_subset held = gt_splits_held_out(splits, split);
            memcpy(rows + next, held.rows, held.n_rows * sizeof *rows);
            gt_predictions_copy(all, next, cells[split]);
            next += held.n_rows;
        }
    *joined = (gt_joined){{all.n_rows, rows}, all};
    return joined;
}

double *gt_confusion(const gt_frame *frame, gt_subset rows, gt_predictions predictions,
                     GError **error) {
    size_t n_classes = frame->design->n_classes;
    double *matrix = gt_allocate(n_classes * n_classes, sizeof *matrix, error);
    for (size_t i = 0; matrix && n_classes && i < rows.n_rows; i++) {
        size_t row = gt_subset_row(rows, i);
        if (frame->y[row] >= (double)n_classes) /* a class that the model does not know */
            continue;
        matrix[(size_t)frame->y[row] * n_classes + (size_t)predictions.numbers[i]] +=
            gt_frame_weight(frame, row);
    }
    return matrix;
}

static gt_curve *curve_new(size_t room, GError **error) {
    return gt_allocate(1, sizeof(gt_curve) + room * sizeof(gt_point), error);
}

gt_curve *gt_roc_curve(const gt_frame *frame, gt_subset rows, gt_predictions predictions,
                       size_t label, double resolution, GError **error) {
    if (!predictions.outputs)
        return curve_new(0, error);
    g_auto(gt_ranking) ranking = {0};
    g_autofree gridtune_outcome *outcome = gt_outcome_new(frame, rows, predictions, error);
    if (!outcome)
        return NULL;
    if (!gt_ranking_init(&ranking, rows.n_rows, error))
        return NULL;
    gt_ranking_fill(&ranking, outcome, label);
    const gt_roc_step *all = &ranking.steps[ranking.n_steps];
    gt_curve *curve = curve_new(ranking.n_steps + 1, error);
    if (!curve || !(all->true_pos > 0 && all->false_pos > 0))
        return curve;
    curve->n_points = 1;
    for (const gt_roc_step *step = ranking.steps + 1; step <= all; step++) {
        gt_point point = {step->false_pos / all->false_pos, step->true_pos / all->true_pos,
                          step->false_pos + step->true_pos};
        const gt_point *last = &curve->points[curve->n_points - 1];
        if (step == all || point.x - last->x + point.y - last->y >= resolution)
            curve->points[curve->n_points++] = point;
    }
    return curve;
}

gt_curve *gt_calibration_curve(const gt_frame *frame, gt_subset rows, gt_predictions predictions,
                               size_t label, size_t n_bins, GError **error) {
    const double *probabilities = gt_predictions_parts(predictions).probabilities;
    gt_curve *curve = curve_new(n_bins, error);
    if (!curve || !probabilities || !n_bins)
        return curve;
    for (size_t i = 0; i < rows.n_rows; i++) {
        size_t row = gt_subset_row(rows, i);
        double p = probabilities[i * predictions.n_classes + label];
        double weight = gt_frame_weight(frame, row);
        gt_point *bin = &curve->points[MIN((size_t)(fmax(p, 0) * (double)n_bins), n_bins - 1)];
        bin->x += weight * p;
        bin->y += frame->y[row] == (double)label ? weight : 0;
        bin->weight += weight;
    }
    for (size_t i = 0; i < n_bins; i++) {
        gt_point bin = curve->points[i];
        if (bin.weight > 0)
            curve->points[curve->n_points++] =
                (gt_point){bin.x / bin.weight, bin.y / bin.weight, bin.weight};
    }
    return curve;
}
