/* Tunes every model on one set of splits: those of the search itself, or those within one outer
 * split. It owns the loop that asks a tuner for a batch, has it run, and tells the tuner. */
#ifndef GT_SEARCH_TUNING_TUNING_H
#define GT_SEARCH_TUNING_TUNING_H

#include "search/schedule/cell_recorder.h"
#include "search/tuning/budget.h"

typedef struct gt_tuning {
    gt_session *session;
    gt_ladder *ladder; /* rung 0 has the splits and the table */
    size_t part;       /* as for gt_journal_place */
    gt_notes *notes;

    /* The results. */
    size_t rung;          /* the one that chose the winner: 0 unless time ran out */
    const gt_trial *best; /* on that rung; NULL if none succeeded */
    gt_fit_cost cost;     /* of the winner's fit; only under a time budget */
} gt_tuning;

bool gt_tune(gt_tuning *tuning, GError **error);

/* Where the cells of one rung go. */
gt_cell_recorder gt_tuning_recorder(gt_session *session, gt_rung rung, size_t part);

#endif
