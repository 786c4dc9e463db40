/* Everything that a caller can set, and how it is set from text. Text is NULL, and a number 0,
 * where it was not given, unless its comment says otherwise. */
#ifndef GT_OPTIONS_OPTIONS_H
#define GT_OPTIONS_OPTIONS_H

#include "data/load/load.h"
#include "data/resample/splits.h"
#include "plugin/loader.h"

typedef enum gt_strategy {
    GT_STRATEGY_GRID,
    GT_STRATEGY_RANDOM,
    GT_STRATEGY_TPE
} gt_strategy;

typedef enum gt_selection {
    GT_SELECT_BEST,
    GT_SELECT_ONE_SE
} gt_selection;

/* How a report is to look. */
typedef struct gt_style {
    bool json;
    bool bibtex;
    bool step; /* a new plugin is a step */
    bool quiet;
    bool color;
    size_t width; /* of the terminal; 0 if the output goes elsewhere */
    char *prepared;
    gridtune_warning_fn warn;
    void *warn_user;
} gt_style;

/* Opens the place where workers run; see worker/executor.h. */
typedef struct gt_executor *(*gt_executor_factory)(size_t n_workers, GError **error);

typedef struct gridtune_options {
    gt_read_settings read;
    gt_frame_settings frame;
    gt_split_settings splits;
    gt_plugin_settings plugins;
    uint64_t seed; /* has a default */

    char *validation;
    const gt_table *validation_data;
    char *test;
    const gt_table *test_data;
    double test_fraction;
    size_t outer;

    char *metric;
    char *costs;
    GArray *own_metrics; /* of gridtune_metric */
    bool maximize;       /* the first score of a plugin that scores itself */
    gt_selection select;
    gt_strategy strategy;
    size_t trials;
    size_t batch;
    size_t levels; /* has a default */
    size_t refine;
    char *grid;
    const gridtune_grid *own_grid;
    bool as_given;
    bool race;
    bool halving;
    bool ensemble;
    bool no_refit;
    /* Leaves out of the final fit the extra work that some models need to give probabilities.
     * `save` and `out` override it. */
    bool no_calibration;

    size_t workers;                    /* defaults to the cores allowed */
    gt_executor_factory open_executor; /* NULL for processes on this machine */
    size_t memory;                     /* bytes */
    double fit_timeout;
    double time_budget;
    double clock_started; /* by gt_now */
    bool no_share;
    gridtune_progress_fn progress;
    void *progress_user;
    gridtune_fit_warning_fn fit_warning;
    void *fit_warning_user;
    gridtune_cancel_token *cancel;

    char *save;
    char *out;
    bool force;
    char *from;
    size_t rank;

    bool probabilities; /* these four are for predicting */
    double interval;
    double threshold; /* defaults to NaN */
    char *keep;

    bool effects; /* these four are for explaining */
    size_t top;
    char *explained_class;
    bool link;

    gt_style style;
    gridtune_spelling spelling;
    uint64_t given[4]; /* a bit for each option of the table that was set, even to its default */
} gt_options;

gt_options gt_options_default(void);
bool gt_options_set(gt_options *options, const char *name, const char *value, GError **error);
/* Frees all that the options own. */
void gt_options_clear(gt_options *options);

/* A copy that owns its texts, so that it can be set, and borrows all else. */
gt_options gt_options_borrow(const gt_options *options);
/* Frees what such a copy owns. */
void gt_options_clear_texts(gt_options *options);

/* When the time budget began, by gt_now: when the caller started the clock, or else `otherwise`. */
static inline double gt_options_clock_start(const gt_options *options, double otherwise) {
    return options->clock_started > 0 ? options->clock_started : otherwise;
}

bool gt_options_has(const gt_options *options, const char *name);
/* The option's value as it would be typed, for the caller to free; NULL if it is the default. */
char *gt_options_get(const gt_options *options, const char *name);

/* Adds to `words`, which frees them, the arguments that give a search these options. */
void gt_options_to_words(const gt_options *options, GPtrArray *words);

#endif
