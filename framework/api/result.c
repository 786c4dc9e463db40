/* The public calls that read a search's result. */
#include "report/records/result.h"
#include "api/entry.h"
#include "api/record.h"
#include "report/content/trials.h"

#include <math.h>
#include <string.h>

size_t gridtune_result_best(const gridtune_result *result) {
    return result->best ? result->best->index : SIZE_MAX;
}

const char *gridtune_result_params(const gridtune_result *result) {
    return result->best_params;
}

double gridtune_result_score(const gridtune_result *result) {
    return result->best ? gt_result_scored(result)->scores[0] : (double)NAN;
}

const char *gridtune_result_metric(const gridtune_result *result) {
    return result->metrics->items[0]->name;
}

const gridtune_model *gridtune_result_model(const gridtune_result *result) {
    return result->model;
}

gridtune_model *gridtune_result_take_model(const gridtune_result *result) {
    return result->model ? gt_model_ref(result->model) : NULL;
}

const gridtune_warning *gridtune_result_warning(const gridtune_result *result, size_t index) {
    return gt_note_at(result->notes.warnings, index);
}

gridtune_record *gridtune_result_record(const gridtune_result *result) {
    gt_entry entry = gt_enter();
    json_t *json = gt_result_to_json(result);
    /* Files and --json leave out times, so that the same search gives the same bytes. */
    if (result->ensemble && result->ensemble->cost.row_seconds > 0)
        json_object_set_new(json_object_get(json, "ensemble"), "seconds_per_row",
                            json_real(result->ensemble->cost.row_seconds));
    gt_leave(entry, NULL);
    return gt_record_of(json);
}

void gridtune_result_free(gridtune_result *result) {
    gt_result_free(result);
}

/* ---- Candidates ---- */

size_t gridtune_result_n_candidates(const gridtune_result *result) {
    return result->score_table->trials->len;
}

static const gt_trial *trial_at(const gt_result *result, size_t index) {
    const GPtrArray *trials = result->score_table->trials;
    return index < trials->len ? trials->pdata[index] : NULL;
}

gridtune_candidate gridtune_result_candidate(const gridtune_result *result, size_t index) {
    const gt_trial *trial = trial_at(result, index);
    if (!trial)
        return (gridtune_candidate){.score = NAN, .se = NAN};
    return (gridtune_candidate){.model = gt_trial_model(trial),
                                .status = gt_status_name(trial->status),
                                .reason = trial->reason,
                                .converged = trial->converged,
                                .score = trial->status == GT_OK ? trial->scores[0] : (double)NAN,
                                .se = trial->status == GT_OK ? trial->se[0] : (double)NAN,
                                .n_folds = result->score_table->n_splits,
                                .folds = trial->folds};
}

gridtune_record *gridtune_result_candidate_record(const gridtune_result *result, size_t index) {
    const gt_trial *trial = trial_at(result, index);
    if (!trial)
        return NULL;
    gt_entry entry = gt_enter();
    json_t *json = gt_trial_to_json(result, trial);
    gt_leave(entry, NULL);
    return gt_record_of(json);
}

size_t gridtune_result_ranked(const gridtune_result *result, size_t rank) {
    if (rank >= result->score_table->trials->len)
        return SIZE_MAX;
    const gt_trial *trial = result->analysis.ranked[rank];
    return trial->status == GT_OK ? trial->index : SIZE_MAX;
}

const double *gridtune_result_split_scores(const gridtune_result *result, size_t index,
                                           size_t metric) {
    const gt_trial *trial = trial_at(result, index);
    if (!trial || metric >= result->metrics->count)
        return NULL;
    return trial->folds + metric * result->score_table->n_splits;
}

const double *gridtune_result_split_seconds(const gridtune_result *result, size_t index) {
    const gt_trial *trial = trial_at(result, index);
    return trial ? trial->seconds : NULL;
}

static const gridtune_value *value_of(const gt_result *result, size_t index, const char *name) {
    const gt_trial *trial = trial_at(result, index);
    size_t parameter = trial ? gt_schema_find(trial->space->schema, name) : GT_NONE;
    if (parameter == GT_NONE || !gt_candidate_is_active(trial->space, trial->values, parameter))
        return NULL;
    return &trial->values[parameter];
}

double gridtune_result_number(const gridtune_result *result, size_t index, const char *name) {
    const gridtune_value *value = value_of(result, index, name);
    return value && !value->word ? value->number : (double)NAN;
}

const char *gridtune_result_word(const gridtune_result *result, size_t index, const char *name) {
    const gridtune_value *value = value_of(result, index, name);
    return value ? value->word : NULL;
}

/* ---- Held-out rows ---- */

size_t gridtune_result_n_splits(const gridtune_result *result) {
    return result->score_table->n_splits;
}

size_t gridtune_result_held_out_rows(const gridtune_result *result, size_t split, size_t *rows) {
    if (!result->splits || split >= result->score_table->n_splits)
        return 0;
    gt_subset held_out = gt_splits_held_out(result->splits, split);
    for (size_t i = 0; rows && i < held_out.n_rows; i++) {
        size_t row = gt_subset_row(held_out, i);
        rows[i] = result->frame ? result->frame->source_rows[row] : row;
    }
    return held_out.n_rows;
}

static gridtune_output held_out_output(const gt_result *result, size_t split) {
    if (!result->held_out || split >= result->score_table->n_splits)
        return (gridtune_output){0};
    return gt_predictions_parts(result->held_out[split]);
}

bool gridtune_result_held_out_values(const gridtune_result *result, size_t split, double *truth,
                                     double *predicted) {
    const double *values = held_out_output(result, split).values;
    if (!values)
        return false;
    const gt_frame *frame = result->frame;
    gt_subset rows = gt_splits_held_out(result->splits, split);
    for (size_t i = 0; truth && i < rows.n_rows; i++)
        truth[i] = gt_design_original_scale(frame->design, frame->y[gt_subset_row(rows, i)]);
    for (size_t i = 0; predicted && i < rows.n_rows; i++)
        predicted[i] = gt_design_original_scale(frame->design, values[i]);
    return true;
}

const double *gridtune_result_held_out_probabilities(const gridtune_result *result, size_t split) {
    return held_out_output(result, split).probabilities;
}

bool gridtune_result_predictions(const gridtune_result *result, size_t index, size_t split,
                                 double *values, double *margins, double *probabilities) {
    const gt_trial *trial = trial_at(result, index);
    if (!trial || !result->predictions || split >= result->score_table->n_splits)
        return false;
    gt_predictions cell = gt_prediction_store_cell(result->predictions, trial, split);
    if (!cell.numbers)
        return false;
    gridtune_output kept = gt_predictions_parts(cell);
    if ((margins && !kept.margins) || (probabilities && !kept.probabilities))
        return false;
    for (size_t i = 0; values && i < cell.n_rows; i++)
        values[i] = gt_design_original_scale(result->frame->design, kept.values[i]);
    if (margins)
        memcpy(margins, kept.margins, cell.n_rows * sizeof *margins);
    if (probabilities)
        memcpy(probabilities, kept.probabilities,
               cell.n_rows * cell.n_classes * sizeof *probabilities);
    return true;
}
