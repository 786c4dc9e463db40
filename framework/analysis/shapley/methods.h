/* The two ways of finding Shapley values: from the plugin, and by sampling over `predict`. */
#ifndef GT_ANALYSIS_SHAPLEY_METHODS_H
#define GT_ANALYSIS_SHAPLEY_METHODS_H

#include "data/frame/predictors.h"
#include "plugin/model/model.h"

/* What both methods work from. */
typedef struct gt_shapley_source {
    const gt_model *model;
    const gt_background *background;
    const gt_predictors *predictors;
    const uint32_t *predictor_of; /* for each dense variable, or each sparse column */
    uint64_t seed;
    size_t n_threads;
    gt_canceller canceller;
} gt_shapley_source;

/* Rows that are explained for the same class, with zeroed room for the answers. */
typedef struct gt_shapley_batch {
    const gt_frame *frame;
    gt_subset rows;
    size_t label;   /* as in gridtune_shapley */
    double *values; /* rows by predictors */
    double *bases;
    double *totals;
} gt_shapley_batch;

typedef struct gt_exact_method gt_exact_method;

/* Asks the plugin whether it can explain this model. It borrows what `source` points to. */
gt_exact_method *gt_exact_method_new(const gt_shapley_source *source, GError **error);
/* GRIDTUNE_TOTAL_NONE if it cannot. */
gridtune_total gt_exact_total(const gt_exact_method *method);
bool gt_explain_exactly(const gt_exact_method *method, const gt_shapley_batch *batch,
                        GError **error);
void gt_exact_method_free(gt_exact_method *method);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_exact_method, gt_exact_method_free)

/* A classifier that gives only its choice has a probability of 1 or 0. */
gridtune_total gt_sampled_total(const gt_model *model);
/* Predicts that total for each of a frame's rows. The caller frees them. */
double *gt_predict_totals(const gt_shapley_source *source, const gt_frame *frame, size_t label,
                          GError **error);
bool gt_explain_by_sampling(const gt_shapley_source *source, const gt_shapley_batch *batch,
                            GError **error);

#endif
