/* All that a search found. It owns what it points to. */
#ifndef GT_SEARCH_JOB_RESULT_H
#define GT_SEARCH_JOB_RESULT_H

#include "analysis/analysis.h"
#include "plugin/model/model.h"
#include "search/schedule/learner.h"

/* How the results that are in the folder of "out" stand to its journal. */
typedef enum gt_earlier {
    GT_EARLIER_CURRENT,
    GT_EARLIER_OUTDATED, /* from another version of a plugin, instruction set or way of splitting */
    GT_EARLIER_GIVEN_UP  /* from before "force" started the run again */
} gt_earlier;

typedef struct gridtune_result {
    char *source;      /* the data's name; NULL with no data */
    gt_frame *frame;   /* NULL with no data, or with only a number of rows */
    size_t n_rows;     /* that the search used; the frame also holds validation and test rows */
    gt_splits *splits; /* NULL with no data */
    gt_metrics *metrics;
    gt_request *request;
    gt_learner *learners;
    size_t n_learners;
    bool is_auto; /* the learners are those that the plugins suggested */
    gt_score_table *score_table;
    gt_prediction_store *predictions; /* NULL if the models return scores themselves */

    /* NULL if none succeeded. After a cancel it may be short of some splits. */
    const gt_trial *best;
    char *best_params;
    /* Its predictions for each split. Under the option "out" they hold margins for two classes,
     * and probabilities if those cost no extra fits. NULL if they were not kept. */
    gt_predictions *held_out;
    /* NULL unless one was asked for and could be scored. If it is used, `held_out` has its
     * cross-fitted predictions, and `model` is it. */
    gt_ensemble *ensemble;
    gt_analysis analysis;
    gt_model *model; /* may be NULL */

    size_t n_test;         /* 0 without test rows */
    double *test_scores;   /* for each metric */
    gt_score_table *outer; /* nested cross-validation, as one trial on the outer splits; or NULL */
    gt_splits *outer_splits;
    gt_prediction_store *outer_predictions;
    GPtrArray *outer_params; /* each outer split's winner, as text */

    gt_strategy strategy;
    gt_selection select;
    uint64_t seed;
    size_t workers;
    size_t n_run; /* cells */
    size_t n_resumed;
    double started; /* by gt_now */
    double seconds;
    bool cancelled;
    bool out_of_time;
    gt_earlier earlier;
    char *digest; /* of the frame; these two are NULL unless a journal needed them */
    char *weights_digest;
    json_t *stored_request; /* for the folder of "out"; or NULL */
    gt_notes notes;
} gt_result;

static inline bool gt_result_is_blended(const gt_result *result) {
    return result->ensemble && result->ensemble->is_used;
}

/* The trial whose scores are the result's: the winner, or else the cross-fitted one of the option
 * "ensemble", which has no values. */
static inline const gt_trial *gt_result_scored(const gt_result *result) {
    return result->ensemble ? gt_ensemble_score(result->ensemble)->trial : result->best;
}

gt_learner *gt_learner_of(const gt_result *result, const gt_trial *trial);

/* The outputs that the cells of any of the learners hold. */
unsigned gt_result_outputs(const gt_result *result);

void gt_result_free(gt_result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_result, gt_result_free)

#endif
