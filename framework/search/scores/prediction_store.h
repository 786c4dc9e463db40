/* Scores held-out predictions into a score table, and stores them for what needs more than scores:
 * pooled metrics, the bias correction and the warnings. */
#ifndef GT_SEARCH_SCORES_PREDICTION_STORE_H
#define GT_SEARCH_SCORES_PREDICTION_STORE_H

#include "search/scores/leading_cells.h"
#include "search/scores/out_of_fold.h"
#include "search/scores/score_table.h"

/* The cap. Past either of these, a trial's predictions are stored only until it is pooled, or while
 * they lead on their split. The second can be set. */
#define GT_MAX_STORED_TRIALS 10000
#define GT_MAX_STORED_NUMBERS 10000000

typedef struct gt_prediction_store gt_prediction_store;

/* Borrows its arguments. Decides which of the table's metrics are pooled, and remarks on those
 * unless `notes` is NULL. Rebalances the splits if a pooled metric ranks. Refuses a selecting
 * metric that the held-out rows do not define. */
gt_prediction_store *gt_prediction_store_new(gt_score_table *score_table, const gt_frame *frame,
                                             gt_splits *splits, gt_notes *notes, GError **error);

/* Before any cell. The leaders' predictions may take as many numbers again. */
void gt_prediction_store_set_cap(gt_prediction_store *store, size_t n_numbers);
size_t gt_prediction_store_cap(const gt_prediction_store *store);

/* The rows that the predictions are for, with their frame and splits. */
const gt_out_of_fold *gt_prediction_store_rows(const gt_prediction_store *store);

const gt_score_table *gt_prediction_store_table(const gt_prediction_store *store);

/* Scores one cell into the table, as gt_score_table_record would, and stores a copy. */
bool gt_prediction_store_record(gt_prediction_store *store, gt_trial *trial, size_t split,
                                gt_predictions predictions, gt_fit_stats stats, GError **error);

/* Records a cell of which only the scores are known: one for each metric and then, if there is one
 * split, each one's standard error. It is for a store that needs no predictions. */
void gt_prediction_store_record_scores(gt_prediction_store *store, gt_trial *trial, size_t split,
                                       const double *scores, gt_fit_stats stats);

/* Frees what is no longer needed of a trial that has failed. */
void gt_prediction_store_release(gt_prediction_store *store, const gt_trial *trial);

/* A cell's predictions, or all of a trial's; `numbers` is NULL if they are not stored. */
gt_predictions gt_prediction_store_cell(const gt_prediction_store *store, const gt_trial *trial,
                                        size_t split);
gt_oof_predictions gt_prediction_store_trial(const gt_prediction_store *store,
                                             const gt_trial *trial);

/* Whether every scored cell's predictions are stored. */
bool gt_prediction_store_is_within_cap(const gt_prediction_store *store);
/* Whether these outputs of every trial are within the cap on numbers. */
bool gt_prediction_store_has_room(const gt_prediction_store *store, unsigned outputs);
/* Whether some metric is computed from all of a trial's predictions at once. */
bool gt_prediction_store_pools(const gt_prediction_store *store);

/* The best cells of a split with all their outputs, where not every cell's are stored; or NULL. */
const gt_leading_cells *gt_prediction_store_leaders(const gt_prediction_store *store, size_t split);

void gt_prediction_store_free(gt_prediction_store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_prediction_store, gt_prediction_store_free)

#endif
