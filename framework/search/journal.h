/* The finished cells of a run, kept in its folder so that it can be resumed. */
#ifndef GT_SEARCH_JOURNAL_H
#define GT_SEARCH_JOURNAL_H

#include "search/board.h"

typedef struct gt_journal gt_journal;

/* Makes the folder if need be, and locks it. `force` first removes an earlier run's files. */
gt_journal *gt_journal_open(const char *folder, bool force, GError **error);

/* Whether a run's folder has a use for this file name, other than for its model. */
bool gt_journal_reserves(const char *name);

/* Stores one fact about the run, or refuses if the journal has it otherwise. `subject` is for the
 * message: "the seed". A value that starts with "#" is a digest, and is not shown. */
bool gt_journal_agree(gt_journal *journal, const char *subject, const char *value, GError **error);

typedef struct gt_journal_cell {
    size_t split;
    gt_status status;
    const char *reason;
    double timeout; /* the limit that it ran into */
    bool converged;
    unsigned wants;
    const double *numbers;
    size_t n_numbers;
} gt_journal_cell;

/* A candidate's key. `part` is 0, or 1 plus the outer split whose rows are being searched. */
bool gt_journal_key(gt_journal *journal, size_t part, const gt_trial *trial, int64_t *key,
                    GError **error);

/* Gives `each` the candidate's cells, which last until it returns. */
bool gt_journal_read(gt_journal *journal, int64_t key,
                     bool (*each)(const gt_journal_cell *cell, void *user, GError **error),
                     void *user, GError **error);
bool gt_journal_write(gt_journal *journal, int64_t key, const gt_journal_cell *cell,
                      GError **error);

/* Commits what was written: now, or only if it has waited for some hundredths of a second. */
bool gt_journal_commit(gt_journal *journal, bool now, GError **error);

void gt_journal_close(gt_journal *journal);

#endif
