#include "report/records/result.h"

#include "report/content/trials.h"
#include "report/records/members.h"
#include "report/records/predictions.h"
#include "report/records/summary.h"

#include <math.h>
#include <string.h>

static json_t *trial_number(const gt_trial *trial, const double *numbers) {
    return gt_trial_has_scores(trial) ? gt_json_number(numbers[0]) : json_null();
}

/* Sets what a candidate and nested cross-validation have in common. */
static void set_scores(json_t *json, const gt_score_table *score_table, const gt_trial *trial) {
    json_object_set_new(json, "score", trial_number(trial, trial->scores));
    json_object_set_new(json, "se", trial_number(trial, trial->se));
    json_object_set_new(json, "folds", gt_json_numbers(trial->folds, score_table->n_splits));
    json_object_set_new(
        json, "scores",
        gt_scores_to_json(score_table->metrics, gt_trial_has_scores(trial) ? trial->scores : NULL));
}

json_t *gt_trial_to_json(const gt_result *result, const gt_trial *trial) {
    json_t *json = json_pack("{s:o, s:o, s:s}", "model", gt_json_text(gt_trial_model(trial)),
                             "params", gt_candidate_to_json(trial->space, trial->values), "status",
                             gt_status_name(trial->status));
    set_scores(json, result->score_table, trial);
    json_object_set_new(json, "converged", json_boolean(trial->converged));
    if (trial->sample_rows > 0)
        json_object_set_new(json, "sample",
                            json_pack("{s:o, s:o}", "rows", gt_json_count(trial->sample_rows),
                                      "score", gt_json_number(trial->sample_score)));
    if (trial->reason)
        json_object_set_new(json, "reason", gt_json_text(trial->reason));
    return json;
}

static json_t *learner_to_json(const gt_result *result, const gt_learner *learner) {
    const gt_space *space = learner->space;
    json_t *searched = json_object();
    json_t *fixed = json_object();
    for (size_t i = 0; i < space->schema->n_parameters; i++) {
        bool is_searched = gt_is_searched(space, i);
        if (!is_searched && !gt_is_fixed(result, space, i))
            continue;
        g_autofree char *values = gt_space_describe(space, i);
        json_object_set_new(is_searched ? searched : fixed, space->schema->parameters[i].name,
                            gt_json_text(values));
    }
    return json_pack("{s:o, s:o, s:o, s:b, s:o, s:o}", "model",
                     gt_json_text(learner->info->table.name), "version",
                     gt_json_text(learner->info->table.version), "columns",
                     gt_json_count(learner->shape.n_columns), "default_grid", space->default_grid,
                     "searched", searched, "fixed", fixed);
}

static void set_search(json_t *json, const gt_result *result) {
    json_t *metrics = json_array();
    json_t *learners = json_array();
    for (size_t i = 0; i < result->metrics->count; i++) {
        const gt_metric *metric = result->metrics->items[i];
        json_array_append_new(metrics,
                              json_pack("{s:o, s:b, s:b}", "name", gt_json_text(metric->name),
                                        "higher_is_better", metric->higher_is_better, "pooled",
                                        result->score_table->pooled[i]));
    }
    for (size_t i = 0; i < result->n_learners; i++)
        json_array_append_new(learners, learner_to_json(result, &result->learners[i]));
    if (result->source) {
        json_object_set_new(json, "data", gt_json_text(result->source));
        json_object_set_new(json, "rows", gt_json_count(result->n_rows));
    }
    json_object_set_new(json, "metric", gt_json_text(result->metrics->items[0]->name));
    json_object_set_new(json, "metrics", metrics);
    const char *description = result->splits ? result->splits->description : "no data";
    json_object_set_new(json, "splits",
                        json_pack("{s:o, s:o}", "count",
                                  gt_json_count(result->score_table->n_splits), "description",
                                  gt_json_text(description)));
    json_object_set_new(json, "seed", gt_json_count(result->seed));
    json_object_set_new(json, "strategy", json_string(gt_strategy_names[result->strategy]));
    json_object_set_new(json, "select",
                        json_string(result->select == GT_SELECT_ONE_SE ? "one-se" : "best"));
    json_object_set_new(json, "models", learners);
}

static json_t *comparisons_to_json(const gt_analysis *analysis) {
    json_t *array = json_array();
    for (size_t i = 0; i < analysis->n_comparisons; i++) {
        const gt_model_comparison *comparison = &analysis->comparisons[i];
        json_array_append_new(
            array,
            json_pack("{s:o, s:o, s:o, s:o, s:o}", "model",
                      gt_json_text(gt_trial_model(comparison->trial)), "params",
                      gt_candidate_to_json(comparison->trial->space, comparison->trial->values),
                      "score", gt_json_number(comparison->trial->scores[0]), "difference",
                      gt_json_number(comparison->difference), "se",
                      gt_json_number(comparison->se)));
    }
    return array;
}

static json_t *outer_to_json(const gt_result *result, const gt_trial *outer) {
    json_t *json = json_object();
    json_t *winners = json_array();
    set_scores(json, result->outer, outer);
    for (size_t i = 0; result->outer_params && i < result->outer_params->len; i++)
        json_array_append_new(winners, gt_json_text(result->outer_params->pdata[i]));
    json_object_set_new(json, "winners", winners);
    return json;
}

/* If the single winner was kept, it is the one member. */
static json_t *ensemble_to_json(const gt_result *result) {
    const gt_ensemble *ensemble = result->ensemble;
    json_t *json = json_object();
    set_scores(json, gt_ensemble_score(ensemble)->table, gt_ensemble_score(ensemble)->trial);
    json_t *members = json_array();
    for (size_t m = 0; m < ensemble->blend.n_members; m++) {
        gt_blend_member member = ensemble->blend.members[m];
        json_t *candidate = gt_trial_to_json(result, member.trial);
        json_object_set_new(candidate, "weight", json_real(member.weight));
        json_array_append_new(members, candidate);
    }
    json_object_update_new(
        json, json_pack("{s:b, s:o, s:o, s:o, s:f, s:f, s:s?, s:b, s:o}", "used", ensemble->is_used,
                        "blended", gt_json_number(gt_cross_fit_score(&ensemble->blended)), "single",
                        gt_json_number(gt_cross_fit_score(&ensemble->single)), "members", members,
                        "temperature", ensemble->blend.calibration.temperature, "smoothing",
                        ensemble->blend.calibration.smoothing, "residual_model",
                        ensemble->residual_model, "lookup", ensemble->has_lookup, "bytes",
                        ensemble->cost.bytes ? gt_json_count(ensemble->cost.bytes) : json_null()));
    return json;
}

static void set_estimates(json_t *json, const gt_result *result) {
    const gt_analysis *analysis = &result->analysis;
    json_object_set_new(json, "baseline", gt_json_number(analysis->baseline));
    json_object_set_new(
        json, "corrected",
        isnan(analysis->corrected) || !result->best
            ? json_null()
            : json_pack("{s:o, s:o, s:o}", "score", gt_json_number(analysis->corrected), "low",
                        gt_json_number(analysis->low), "high", gt_json_number(analysis->high)));
    if (analysis->uncorrected)
        json_object_set_new(json, "uncorrected", gt_json_text(analysis->uncorrected));
    if (result->n_test > 0 && result->test_scores)
        json_object_set_new(json, "test",
                            json_pack("{s:o, s:o, s:o}", "rows", gt_json_count(result->n_test),
                                      "score", gt_json_number(result->test_scores[0]), "scores",
                                      gt_scores_to_json(result->metrics, result->test_scores)));
    const gt_trial *outer = gt_outer_trial(result);
    if (outer)
        json_object_set_new(json, "outer", outer_to_json(result, outer));
    json_object_set_new(json, "rivals", comparisons_to_json(analysis));
}

static json_t *ranking_to_json(const gt_result *result) {
    json_t *places = json_array();
    const gt_trial *const *ranked = result->analysis.ranked;
    for (size_t i = 0; i < result->score_table->trials->len && ranked[i]->status == GT_OK; i++)
        json_array_append_new(places, gt_json_count(ranked[i]->index));
    return places;
}

json_t *gt_result_to_json(const gt_result *result) {
    json_t *head = json_object();
    if (result->frame)
        gt_json_set_design(head, result->frame->design);
    set_search(head, result);
    gt_json_set_notes(head, &result->notes);
    json_object_set_new(head, "best",
                        result->best ? gt_trial_to_json(result, result->best) : json_null());
    if (result->ensemble)
        json_object_set_new(head, "ensemble", ensemble_to_json(result));
    set_estimates(head, result);
    json_object_set_new(head, "ranking", ranking_to_json(result));
    json_object_set_new(head, "final",
                        result->model ? gt_summary_to_json(result->model) : json_null());
    json_object_set_new(head, "fits",
                        json_pack("{s:o, s:o}", "run", gt_json_count(result->n_run), "resumed",
                                  gt_json_count(result->n_resumed)));
    json_object_set_new(head, "interrupted", json_boolean(result->cancelled));
    json_object_set_new(head, "out_of_time", json_boolean(result->out_of_time));
    return head;
}

void gt_report_result_json(gt_document *document, const gt_result *result) {
    g_autoptr(json_t) head = gt_result_to_json(result);
    gt_document_json_open(document, head, "candidates");
    for (size_t i = 0; i < result->score_table->trials->len && !document->failed; i++)
        gt_document_json_item(document, i,
                              gt_trial_to_json(result, result->score_table->trials->pdata[i]));
    gt_document_json_close(document);
}

void gt_report_stored_result(gt_document *document, json_t *result) {
    const json_t *candidates = json_object_get(result, "candidates");
    g_autoptr(json_t) head = json_copy(result);
    json_object_del(head, "candidates");
    gt_document_json_open(document, head, "candidates");
    for (size_t i = 0; i < json_array_size(candidates) && !document->failed; i++)
        gt_document_json_item(document, i, json_incref(json_array_get(candidates, i)));
    gt_document_json_close(document);
}

/* The parameters that any of the models searched or was given, each name once. */
static GPtrArray *parameter_columns(const gt_result *result) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < result->n_learners; i++) {
        const gt_space *space = result->learners[i].space;
        size_t parameter = 0;
        for (size_t j = 0; (parameter = gt_space_named(space, j)) != GT_NONE; j++) {
            const char *name = space->schema->parameters[parameter].name;
            if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, g_strdup(name));
        }
    }
    return names;
}

static void write_csv_header(gt_document *document, const gt_result *result,
                             const GPtrArray *names) {
    gt_csv_text(document, "rank");
    gt_csv_text(document, "model");
    for (size_t i = 0; i < names->len; i++)
        gt_csv_text(document, names->pdata[i]);
    gt_csv_text(document, "status");
    for (size_t i = 0; i < result->metrics->count; i++) {
        g_autofree char *se = g_strconcat(result->metrics->items[i]->name, "_se", NULL);
        gt_csv_text(document, result->metrics->items[i]->name);
        gt_csv_text(document, se);
    }
    gt_document_raw(document, "converged,reason,");
    for (size_t i = 0; i < result->score_table->n_splits; i++)
        gt_document_raw(document, "split_%zu,", i + 1);
    gt_csv_end_row(document);
}

static void write_csv_value(gt_document *document, const gt_trial *trial, const char *name) {
    const gt_schema *schema = trial->space->schema;
    size_t parameter = gt_schema_find(schema, name);
    bool has = parameter != GT_NONE && strcmp(schema->parameters[parameter].name, name) == 0 &&
               gt_candidate_is_active(trial->space, trial->values, parameter);
    g_autofree char *text =
        has ? gt_value_format(schema, parameter, trial->values[parameter]) : NULL;
    gt_csv_text(document, text);
}

void gt_report_result_csv(gt_document *document, const gt_result *result) {
    g_autoptr(GPtrArray) names = parameter_columns(result);
    write_csv_header(document, result, names);
    for (size_t rank = 0; rank < result->score_table->trials->len && !document->failed; rank++) {
        const gt_trial *trial = result->analysis.ranked[rank];
        bool scored = gt_trial_has_scores(trial);
        gt_csv_number(document, trial->status == GT_OK ? (double)(rank + 1) : (double)NAN);
        gt_csv_text(document, gt_trial_model(trial));
        for (size_t i = 0; i < names->len; i++)
            write_csv_value(document, trial, names->pdata[i]);
        gt_csv_text(document, gt_status_name(trial->status));
        for (size_t i = 0; i < result->metrics->count; i++) {
            gt_csv_number(document, scored ? trial->scores[i] : (double)NAN);
            gt_csv_number(document, scored ? trial->se[i] : (double)NAN);
        }
        gt_csv_text(document, trial->converged ? "true" : "false");
        gt_csv_text(document, trial->reason);
        for (size_t i = 0; i < result->score_table->n_splits; i++)
            gt_csv_number(document, trial->folds[i]);
        gt_csv_end_row(document);
    }
}

/* Undoing a transformation leaves noise in the last digits, which the data never had. */
static void write_truth(gt_document *document, const gt_design *design, double response) {
    if (design->response_scale)
        gt_document_raw(document, "%.13g,", gt_design_original_scale(design, response));
    else
        gt_csv_response(document, design, response);
}

static void write_held_out(gt_document *document, const gt_result *result, size_t split,
                           bool probabilities) {
    const gt_frame *frame = result->frame;
    size_t n_classes = frame->design->n_classes;
    gt_subset rows = gt_splits_held_out(result->splits, split);
    gridtune_output output = gt_predictions_parts(result->held_out[split]);
    for (size_t i = 0; i < rows.n_rows && !document->failed; i++) {
        size_t row = gt_subset_row(rows, i);
        gt_document_raw(document, "%zu,%zu,", (size_t)frame->source_rows[row] + 1, split + 1);
        write_truth(document, frame->design, frame->y[row]);
        gt_csv_response(document, frame->design, output.values[i]);
        for (size_t j = 0; probabilities && output.probabilities && j < n_classes; j++)
            gt_csv_number(document, output.probabilities[i * n_classes + j]);
        gt_csv_end_row(document);
    }
}

void gt_report_held_out_csv(gt_document *document, const gt_result *result) {
    size_t n_splits = result->held_out ? result->score_table->n_splits : 0;
    bool probabilities = n_splits > 0;
    for (size_t split = 0; split < n_splits; split++)
        if (result->held_out[split].numbers)
            probabilities &= (result->held_out[split].outputs & GT_OUTPUT_PROBABILITIES) != 0;
    gt_document_raw(document, "row,split,truth,prediction,");
    if (probabilities)
        gt_csv_probability_titles(document, result->frame->design);
    gt_csv_end_row(document);
    for (size_t split = 0; split < n_splits; split++)
        if (result->held_out[split].numbers)
            write_held_out(document, result, split, probabilities);
}
