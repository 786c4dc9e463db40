#include "search/job/result.h"

gt_learner *gt_learner_of(const gt_result *result, const gt_trial *trial) {
    gt_learner *learner = result->learners;
    while (learner->space != trial->space)
        learner++;
    return learner;
}

unsigned gt_result_outputs(const gt_result *result) {
    unsigned outputs = 0;
    for (size_t m = 0; m < result->n_learners; m++)
        outputs |= result->learners[m].outputs;
    return outputs;
}

void gt_result_free(gt_result *result) {
    if (!result)
        return;
    gt_model_free(result->model);
    gt_ensemble_free(result->ensemble);
    gt_analysis_clear(&result->analysis);
    if (result->held_out)
        gt_held_out_free(result->held_out, result->score_table->n_splits);
    g_free(result->best_params);
    g_free(result->test_scores);
    g_clear_pointer(&result->outer_params, g_ptr_array_unref);
    g_clear_pointer(&result->outer_predictions, gt_prediction_store_free);
    g_clear_pointer(&result->outer, gt_score_table_free);
    g_clear_pointer(&result->outer_splits, gt_splits_free);
    g_clear_pointer(&result->predictions, gt_prediction_store_free);
    g_clear_pointer(&result->score_table, gt_score_table_free);
    g_clear_pointer(&result->request, gt_request_free);
    for (size_t m = 0; m < result->n_learners; m++)
        gt_learner_clear(&result->learners[m]);
    g_free(result->learners);
    g_clear_pointer(&result->metrics, gt_metrics_free);
    g_clear_pointer(&result->splits, gt_splits_free);
    g_clear_pointer(&result->frame, gt_frame_free);
    gt_notes_clear(&result->notes);
    g_free(result->source);
    g_free(result->digest);
    g_free(result->weights_digest);
    json_decref(result->stored_request);
    g_free(result);
}
