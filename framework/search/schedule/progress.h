/* Reports to the caller how a search is going, and knows whether it should stop. */
#ifndef GT_SEARCH_SCHEDULE_PROGRESS_H
#define GT_SEARCH_SCHEDULE_PROGRESS_H

#include "options/options.h"
#include "search/scores/score_table.h"
#include "worker/pool.h"

typedef struct gt_progress {
    const gt_options *options;
    gt_score_table *score_table; /* may be NULL */
    double started;
    double deadline;             /* of the work at hand; infinite without a time budget */
    double first_score_deadline; /* until there is a score, no deadline is earlier than this */
    size_t n_planned;
    size_t n_to_come; /* cells that the strategy expects to add */
    size_t n_run;
    size_t n_resumed;
    bool cancelled;

    /* For estimating the time that is left. */
    double cell_forecast; /* seconds, from small fits; NaN if there were none */
    double fits_started;  /* 0 before the first batch */
    size_t n_batch_fits;
    size_t n_slots;
    double long_since; /* when the search began to seem long; 0 while it does not */
    bool has_warned;

    double last_report;
    double next_leader_search; /* the earliest time to replace a leader that fails */
    const gt_trial *leader;
    char *leader_text;
} gt_progress;

gt_progress gt_progress_start(const gt_options *options);

/* The score table whose leader is reported from now on. */
void gt_progress_watch(gt_progress *progress, gt_score_table *score_table);

/* Calls the progress callback: always if something has `changed`, and otherwise now and then. */
void gt_progress_report(gt_progress *progress, bool changed);

void gt_progress_begin_batch(gt_progress *progress, size_t n_fits, size_t n_slots);
/* Says that a cell has a score. */
void gt_progress_note_score(gt_progress *progress);

/* Whether the caller would yet be told that the search will be long. */
bool gt_progress_may_warn(const gt_progress *progress);

/* Passes a plugin's warning about one cell to the caller, who must have asked for them. */
void gt_progress_warn(const gt_progress *progress, const gt_trial *trial, size_t split,
                      const char *warning);

/* Whether the caller has cancelled or the deadline has passed. */
bool gt_progress_stopped(gt_progress *progress);

/* Lets a pool report progress, and notice a cancel, while it waits. */
gt_pool_watcher gt_progress_watcher(gt_progress *progress);

void gt_progress_clear(gt_progress *progress);

#endif
