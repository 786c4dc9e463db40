/* What a check works with: one problem, one set of values, and ways to fit and compare. */
#ifndef GT_CONFORMANCE_TEST_CASE_H
#define GT_CONFORMANCE_TEST_CASE_H

#include "conformance/checks.h"
#include "conformance/problems.h"

typedef struct gt_case {
    const gt_plugin *plugin;
    gt_transport *transport;
    const gt_check_request *request;
    const gt_problem *problem;
    /* The defaults, with at most one choice or word changed. */
    const gridtune_value *values;
    size_t changed;          /* GT_NONE if none is */
    bool quick;              /* counts, such as that of trees, are cut short */
    bool probabilities;      /* fits are told that they will be asked for them */
    gt_predictions expected; /* for the held-out rows, from a fit that shared nothing */
    const char *stage;       /* what the check is doing to the plugin; may be NULL */
    GPtrArray *blocks;       /* what ends with the case */
} gt_case;

/* Frees `block` when the case ends, and returns it. Functions here return such blocks. */
void *gt_case_keep(gt_case *subject, void *block);
#define GT_CASE_NEW(subject, type, count) ((type *)gt_case_keep(subject, g_new0(type, count)))

/* Tells the caller that the plugin's `function` is next. */
void gt_case_announce(const gt_case *subject, const char *function, const gridtune_value *values);

/* ---- Values ---- */

/* Those that are not the defaults, as they would be typed. The caller frees the text. */
char *gt_case_describe(const gt_case *subject, const gridtune_value *values);
const gridtune_value *gt_case_defaults(gt_case *subject);
/* A copy of `values` with one changed, and the others as that requires. */
const gridtune_value *gt_case_change(gt_case *subject, const gridtune_value *values,
                                     size_t parameter, gridtune_value value);
/* The parameter's choice or word at `place`, if the task allows it. */
bool gt_case_word(const gt_case *subject, size_t parameter, size_t place, gridtune_value *word);
/* A legal number well above, or well below, the one in `values`, if there is one. */
bool gt_case_number(const gt_case *subject, const gridtune_value *values, size_t parameter,
                    bool above, gridtune_value *number);

/* ---- Calls ---- */

/* A host for the case's problem. Its context and rows may be changed before a fit. */
typedef struct gt_fitter {
    gt_case *subject;
    gt_host host;
    gt_memos predicting;
    gridtune_rows train;
    gridtune_rows held_out;
} gt_fitter;

gt_fitter gt_fitter_for(gt_case *subject);
void gt_fitter_end(gt_fitter *fitter, gridtune_scope scope);
void gt_fitter_clear(gt_fitter *fitter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_fitter, gt_fitter_clear)

bool gt_fitter_fit(gt_fitter *fitter, const gridtune_value *values, GError **error);
bool gt_fitter_load(gt_fitter *fitter, const void *bytes, size_t size, GError **error);
/* With every output that the model supports. */
bool gt_fitter_predict(gt_fitter *fitter, const gridtune_value *values, gt_predictions *answer,
                       GError **error);
/* Predicts, and demands the same bits as `expected` in the parts that both have. */
bool gt_fitter_expect(gt_fitter *fitter, const gridtune_value *values, gt_predictions expected,
                      GError **error);
/* Replaces `output` with what `save`, `describe` or `export_model` writes. */
bool gt_fitter_write(gt_fitter *fitter, const char *name,
                     bool (*function)(gridtune_call *, const void *), gt_writer *output,
                     GError **error);
/* Explains the held-out rows, with the columns dealt among `n_predictors`. Of `shapley`, it reads
 * the label among three or more classes, and sets all the rest. */
bool gt_fitter_explain(gt_fitter *fitter, size_t n_predictors, gridtune_shapley *shapley,
                       GError **error);

/* Fits a model that is kept, and saves it. */
bool gt_case_save(gt_case *subject, gt_writer *saved, GError **error);
/* Fits and predicts with nothing shared. If `fit` declines the values, that is no failure, and
 * `answer->numbers` is NULL. */
bool gt_case_alone(gt_case *subject, const gridtune_value *values, gt_predictions *answer,
                   GError **error);

/* Compares `got` with the rows of `expected` from `first_row` on. */
bool gt_predictions_match(gt_predictions got, gt_predictions expected, size_t first_row,
                          GError **error);

/* ---- The checks. Each tries one case, and says what was wrong after the last call. ---- */

bool gt_check_order_of_classes(gt_case *subject, GError **error);
bool gt_check_absent_class(gt_case *subject, GError **error);
bool gt_check_weights(gt_case *subject, GError **error);
bool gt_check_class_weights(gt_case *subject, GError **error);
bool gt_check_sparse(gt_case *subject, GError **error);
bool gt_check_reports(gt_case *subject, GError **error);

bool gt_check_repeatability(gt_case *subject, GError **error);
bool gt_check_single_rows(gt_case *subject, GError **error);
bool gt_check_sharing(gt_case *subject, GError **error);
bool gt_check_dropped_memos(gt_case *subject, GError **error);

bool gt_check_saving(gt_case *subject, GError **error);
bool gt_check_explanations(gt_case *subject, GError **error);
bool gt_check_damage(gt_case *subject, GError **error);
bool gt_check_allocations(gt_case *subject, GError **error);

#endif
