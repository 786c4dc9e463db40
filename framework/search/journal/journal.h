/* The finished cells of a run, kept in its folder so that it can be resumed. */
#ifndef GT_SEARCH_JOURNAL_JOURNAL_H
#define GT_SEARCH_JOURNAL_JOURNAL_H

#include "search/scores/score_table.h"

#define GT_JOURNAL_FILE "journal.sqlite"

typedef struct gt_journal gt_journal;

/* Makes a run's folder if need be, and locks it. Returns a descriptor to close, or -1. */
int gt_journal_lock_folder(const char *folder, GError **error);

/* Makes the folder if need be, and locks it. `force` first empties an earlier run's journal. */
gt_journal *gt_journal_open(const char *folder, bool force, GError **error);

/* A temporary copy of a folder's journal, which is neither locked nor changed; NULL if there is
 * none that can be read. */
gt_journal *gt_journal_copy(const char *folder);
bool gt_journal_is_copy(const gt_journal *journal);
/* Gives `journal` the contents of `source`, wholly or not at all. */
bool gt_journal_replace(gt_journal *journal, gt_journal *source, GError **error);

/* A fact about the run, such as "the seed". `*value` is NULL if it is not stored, or is damaged. */
bool gt_journal_get_fact(gt_journal *journal, const char *subject, char **value, GError **error);
bool gt_journal_set_fact(gt_journal *journal, const char *subject, const char *value,
                         GError **error);

/* Likewise for what may change from one command to the next. */
bool gt_journal_get_state(gt_journal *journal, const char *name, char **value, GError **error);
bool gt_journal_set_state(gt_journal *journal, const char *name, const char *value, GError **error);

/* Starts the basis if any factors are target-encoded. Their number and a space follow it. */
#define GT_ENCODED "encoded:"

/* Ends the basis of splits whose training rows are rebalanced. */
#define GT_REBALANCED "#rebalanced"
/* A basis has this, and a digest of the costs, if they chose the predicted classes. */
#define GT_BY_COST "#costs"

/* What a model's cells depend on besides its parameters. Cells of different setups never mix. */
typedef struct gt_setup {
    const char *model;
    const char *version;
    const char *isa;
    const char *basis; /* the seed, and digests of the data, the weights and the splits */
} gt_setup;

/* Chooses the setup whose cells are read and written for its model. If the journal has only other
 * setups of that model, `*difference` says how this one differs from the latest. */
bool gt_journal_use(gt_journal *journal, const gt_setup *setup, char **difference, GError **error);

typedef struct gt_journal_cell {
    size_t split;
    gt_status status;
    const char *reason;
    double timeout; /* the limit that it ran into */
    gt_fit_stats stats;
    unsigned outputs;
    double *numbers; /* its predictions, or else scores */
    size_t n_numbers;
    const char *metrics; /* names the scores if they stand in for predictions; otherwise NULL */
} gt_journal_cell;

typedef bool (*gt_journal_cell_fn)(const gt_journal_cell *cell, void *user, GError **error);

typedef struct gt_journal_key {
    int64_t id;
    uint32_t checksum; /* of the setup and the parameters; those of its cells start from it */
} gt_journal_key;

/* Which rows a candidate's cells are for. */
typedef struct gt_journal_place {
    size_t part;   /* 0, or 1 plus the outer split whose rows are being searched */
    size_t sample; /* 0, or the training rows of a lower rung */
} gt_journal_place;

/* A candidate's key. */
bool gt_journal_find(gt_journal *journal, gt_journal_place place, const gt_trial *trial,
                     gt_journal_key *key, GError **error);

/* Gives `each` the candidate's cells, which last until it returns. Damaged ones are removed. */
bool gt_journal_read(gt_journal *journal, gt_journal_key key, gt_journal_cell_fn each, void *user,
                     GError **error);
bool gt_journal_write(gt_journal *journal, gt_journal_key key, const gt_journal_cell *cell,
                      GError **error);

/* Whether any damage has been found since the journal was opened. */
bool gt_journal_was_damaged(const gt_journal *journal);

/* Commits what was written: now, or only if it has waited for some hundredths of a second. */
bool gt_journal_commit(gt_journal *journal, bool now, GError **error);

void gt_journal_close(gt_journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_journal, gt_journal_close)

#endif
