/* The contract between gridtune and a model, or a step that prepares a model's rows.
 *
 * A plugin is a shared object that exports one constant table, `gridtune_plugin_table`. It needs
 * this header alone and links nothing of gridtune's. Zero is the safe value of every optional
 * field, and structs grow only at their end.
 *
 * What a plugin computes may depend on its rows, its values and `seed`. It must not depend, even in
 * the last bit, on whether a memo was fresh, on `memory`, on `lanes` or `cores`, or on the rows
 * beside a predicted row. */
#ifndef GRIDTUNE_PLUGIN_H
#define GRIDTUNE_PLUGIN_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRIDTUNE_ABI_VERSION 1
#define GRIDTUNE_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* ---- Parameters ---- */

typedef enum gridtune_type {
    GRIDTUNE_REAL,
    GRIDTUNE_INTEGER,
    GRIDTUNE_BOOLEAN,
    GRIDTUNE_CHOICE,
    GRIDTUNE_TEXT, /* any text; `initial` is taken as it is, and may be "" */
    /* Text in which {NAME} stands for an open parameter: see gridtune_template_next. The host
     * refuses an empty one, a placeholder with no values, and values with no placeholder. */
    GRIDTUNE_TEMPLATE
} gridtune_type;

/* What candidates that differ in a parameter can share. */
typedef enum gridtune_sharing {
    GRIDTUNE_REFIT,   /* each value is a fit of its own, within one group */
    GRIDTUNE_KEY,     /* each value starts a new group */
    GRIDTUNE_HIGHEST, /* a fit at the highest value can predict for every lower one */
    GRIDTUNE_LOWEST   /* a fit at the lowest value can predict for every higher one */
} gridtune_sharing;

/* Which values give the simpler model. Ties and `--select one-se` go that way. */
typedef enum gridtune_simpler {
    GRIDTUNE_NEITHER,
    GRIDTUNE_LOWER,
    GRIDTUNE_HIGHER
} gridtune_simpler;

/* What the numbers of a default grid are multiplied by, so that it suits data in any units. The
 * host rounds the size down to a power of ten. Defaults and the user's values are left as they are.
 */
typedef enum gridtune_grid_unit {
    GRIDTUNE_UNITLESS,
    GRIDTUNE_RESPONSE_UNITS, /* the standard deviation of a numeric response */
    GRIDTUNE_PER_WEIGHT      /* one over the mean weight of the rows that `fit` gets */
} gridtune_grid_unit;

/* What differs under one task. NULL keeps the parameter's own. */
typedef struct gridtune_override {
    const char *range; /* for a choice: those of its choices that serve this task */
    const char *initial;
    const char *grid;
} gridtune_override;

/* Values are text in the command line's syntax. A number may also be written in terms of p, the
 * number of prepared columns: "1/p", "4/p", "p", "p/3", "sqrt(p)", "0.5*sqrt(p)". An integer
 * written so is rounded down and brought into its range.
 *
 * A condition is "kernel=polynomial|sigmoid". It names choices or booleans that come earlier in the
 * schema, or "task=classification|regression". Several, with spaces between, must all hold. */
typedef struct gridtune_parameter {
    const char *name;
    const char *help; /* one line */
    gridtune_type type;
    /* Numbers: "1..inf", "0..1", "1..p", with open ends as in "(0..1]"; NULL allows any.
     * Choices: "linear,radial|rbf", where "|" adds other spellings. */
    const char *range;
    const char *initial; /* the default; required, and NULL only in an open parameter */
    const char *grid;    /* the values of the default grid; NULL to leave it at `initial` */
    const char *aliases; /* other names: "C,penalty" */
    const char *words;   /* words that a numeric parameter also takes: "auto" */
    const char *active;  /* the condition under which it has an effect; NULL for always */
    gridtune_simpler simpler;
    gridtune_sharing sharing;
    const char *shared_when; /* where this condition fails, `sharing` is GRIDTUNE_REFIT */
    const char *unlimited;   /* a value that stands for infinity, such as a depth of "0" */
    gridtune_override classification;
    gridtune_override regression;
    gridtune_grid_unit grid_unit; /* for a real number */
    /* Other tools' names that would mean something else here: "C,dual". They are refused, with a
     * message that names this parameter. One that is another parameter's name here stays so, and
     * a refusal of its value names this one. */
    const char *refused_names;
    /* For users of other tools: a clause that ends any refusal of this parameter's value or of a
     * refused name. A parameter that has one is refused, not left out, under the wrong task. An
     * integer that has one refuses "1.0" under an alias, which scikit-learn reads as a share. */
    const char *hint;
} gridtune_parameter;

/* An inactive parameter arrives with its default. */
typedef struct gridtune_value {
    double number;    /* the number; 0 or 1 for a boolean; a choice's place in `range`, from 0 */
    const char *word; /* a choice's first spelling, one of `words`, or text; otherwise NULL */
} gridtune_value;

/* An open parameter has no default. It has this number where a candidate leaves it out. */
#define GRIDTUNE_NOT_SET (-DBL_MAX)

static inline bool gridtune_value_is_set(gridtune_value value) {
    return value.number > GRIDTUNE_NOT_SET;
}

/* A stretch of a template: the name in a placeholder, or else text to keep. */
typedef struct gridtune_piece {
    const char *text;
    size_t length;
    bool is_name;
} gridtune_piece;

/* The length of the placeholder that `text` starts with, braces included; 0 if there is none. Its
 * name is a letter or "_", then letters, digits, ".", "_" or "-". */
static inline size_t gridtune_placeholder_length(const char *text) {
    if (*text != '{')
        return 0;
    for (size_t i = 1;; i++) {
        char c = text[i];
        bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
        if (!is_letter && !(i > 1 && ((c >= '0' && c <= '9') || c == '.' || c == '-')))
            return c == '}' && i > 1 ? i + 1 : 0;
    }
}

/* Takes the next piece of a template that has not ended. "{{NAME}}" gives the text "{NAME}", and
 * any other brace is text. */
static inline gridtune_piece gridtune_template_next(const char **rest) {
    const char *start = *rest;
    size_t placeholder = gridtune_placeholder_length(start);
    size_t escaped = *start == '{' ? gridtune_placeholder_length(start + 1) : 0;
    gridtune_piece piece = {start + 1, escaped, false};
    if (placeholder > 0) {
        piece.length = placeholder - 2;
        piece.is_name = true;
    } else if (escaped == 0 || start[escaped + 1] != '}') {
        piece.text = start;
        piece.length = 1;
    }
    *rest = piece.text + piece.length + (piece.text != start);
    return piece;
}

/* ---- Data ---- */

/* What the prepared columns and the response mean. */
typedef struct gridtune_layout {
    size_t n_columns;
    size_t n_classes;               /* 0 in a regression; some may be absent from a split */
    const char *const *class_names; /* n_classes */
    const char *const *names;       /* n_columns; NULL for sparse input, whose columns have none */
    /* With GRIDTUNE_FACTORS: each column's number of levels, 0 if numeric. Otherwise NULL. */
    const uint32_t *n_levels;
    const char *const *const *levels; /* levels[column][code], where n_levels[column] > 0 */
    /* prepared = (original - center) / spread. Both arrays are NULL when nothing was scaled. */
    const double *center;
    const double *spread;
    double response_center; /* 0 and 1 unless GRIDTUNE_SCALE_RESPONSE applied */
    double response_spread;
    /* In `fit`: prepared weight = original / weight_unit. It is 1 unless the training rows' weights
     * average less than 1, and then it is their mean. */
    double weight_unit;
    /* True for a factor's codes or indicators, which `scale` leaves alone; NULL means none. */
    const bool *is_categorical;
} gridtune_layout;

/* Prepared rows. Every number is finite, but for NaN in `x` under GRIDTUNE_MISSING. */
typedef struct gridtune_rows {
    size_t n_rows;
    const double *x; /* n_rows by n_columns, row after row; NULL when the rows are sparse */
    /* Sparse rows: row i has entries starts[i] to starts[i + 1] - 1, in rising column order. */
    const size_t *starts;
    const uint32_t *columns; /* from 0 */
    const double *entries;
    const double *y;       /* `fit` only: the response, or the class's number from 0 */
    const double *weights; /* `fit` only: positive, 3 counting as three copies; NULL if all 1 */
    /* Under GRIDTUNE_OFFSETS: a term of each row's linear predictor, never scaled; NULL if the
     * formula has no offset(). A host of version 0.1 lacks this member. */
    const double *offsets;
    /* Under GRIDTUNE_ROW_NUMBERS, in place of `x`: each row's place in the caller's table, from 0.
     * The rows of a validation table, then of a test table, are numbered on after it. Those given
     * to a fitted model are numbered within their own table. */
    const uint32_t *row_numbers;
} gridtune_rows;

/* Where `predict` writes. The host owns the arrays, which arrive zeroed; one that is not wanted
 * is NULL. */
typedef struct gridtune_output {
    /* n_rows: the response, or the class's number. A classifier with GRIDTUNE_PROBABILITIES and
     * without GRIDTUNE_MARGINS leaves it alone, and the host takes the most probable class. */
    double *values;
    double *probabilities; /* n_rows by n_classes, each row summing to 1 */
    double *margins;       /* n_rows, for two classes: the higher, the more like class 1 */
} gridtune_output;

/* The training rows, divided for a plugin that needs held-out rows of its own. */
typedef struct gridtune_folds {
    size_t count;           /* none is empty; fewer than asked if the rows allow no more */
    const uint32_t *of_row; /* for each training row, the fold that holds it out, from 0 */
    /* The folds are periods of time, in order. Each trains on the earlier ones only, so fold 0 has
     * nothing to train on. */
    bool in_time;
    /* In time: for each row, the period that its time plus --gap falls in. Only later folds train
     * on it. */
    const uint32_t *after_gap;
} gridtune_folds;

/* Whether a fit that is scored on `fold` may train on `row`. A row in the gap before a fold is
 * neither trained on nor held out. */
static inline bool gridtune_fold_trains_on(const gridtune_folds *folds, size_t fold, size_t row) {
    return folds->in_time ? folds->after_gap[row] < fold : folds->of_row[row] != fold;
}

/* How many inner splits a host offers: see the call's `inner_split`. */
#define GRIDTUNE_INNER_SPLITS 5

/* One inner split behind a chain's steps, which were learned again without its held-out rows. The
 * rows are dense. */
typedef struct gridtune_inner_rows {
    gridtune_rows train;
    /* They were not resampled. Their weights give each class the share that it has in `train`. */
    gridtune_rows held_out;
    gridtune_rows both; /* those of `train`, and then those of `held_out` */
} gridtune_inner_rows;

/* The rows of one split, for `evaluate`, as numbers of rows in the caller's table, from 0. A search
 * with no data has no rows, and a split for each of its repeats. */
typedef struct gridtune_split {
    size_t index; /* from 0 */
    size_t n_train;
    const uint32_t *train;
    size_t n_held_out;
    const uint32_t *held_out;
} gridtune_split;

/* One training row that a step's `resample` makes. It lies `share` of the way from `row` to
 * `other`, so a share of 0 is a plain copy. Its class, weight, inner fold and factors are the
 * nearer row's. */
typedef struct gridtune_draw {
    size_t row;
    size_t other;
    double share; /* from 0 to 1 */
} gridtune_draw;

/* ---- Calls ---- */

/* How long the host keeps a block. When a scope ends, so do the narrower ones. `fit` and `predict`
 * each have their own, and those of `fit` outlast the models made with them, so a model may point
 * into them and into its training rows. `load` is a `fit` in this respect. */
typedef enum gridtune_scope {
    GRIDTUNE_CALL,  /* until the function returns */
    GRIDTUNE_MODEL, /* in `fit`: as long as the model. In `predict`: the same model and rows */
    GRIDTUNE_GROUP, /* the same split, and the same values of all GRIDTUNE_KEY parameters */
    GRIDTUNE_SPLIT  /* the same training rows and weights and, in `predict`, rows to predict */
} gridtune_scope;

/* One call into a plugin, and the services that it may use on the calling thread. The call and its
 * `values` end when the function returns; `layout` lasts as long as the model. */
typedef struct gridtune_call gridtune_call;
struct gridtune_call {
    size_t size; /* of this struct, as the host knows it */
    const gridtune_layout *layout;
    /* In schema order. With GRIDTUNE_HIGHEST or _LOWEST, `fit` gets the values that cover its
     * candidates, and `predict` each candidate's own: usually from the far end toward the fitted
     * value, the first such parameter varying fastest. Refits usually come in rising order. */
    const gridtune_value *values;
    const double *class_weights; /* n_classes, under GRIDTUNE_CLASS_WEIGHTS; NULL if all 1 */
    uint64_t seed;               /* from the run's seed and the split; rand() is seeded too */
    size_t memory;               /* bytes that the plugin should stay within, memos included */
    size_t lanes;                /* how many threads `parallel` may use; at least 1 */
    bool probabilities;          /* in `fit`: `predict` will be asked for probabilities */
    bool kept; /* in `fit`: the model will be saved or described, and not just scored */

    /* count * size zeroed bytes, aligned to 64. On NULL the reason is recorded: return false. */
    void *(*allocate)(gridtune_call *call, gridtune_scope scope, size_t count, size_t size);
    /* Frees a block from `allocate` before its scope ends. NULL is ignored. */
    void (*release)(gridtune_call *call, void *block);
    /* The scope's one memo: zeroed when fresh, and otherwise as the last call left it. It may be
     * fresh at any call, and always is after a failed one. On NULL, return false. */
    void *(*memo)(gridtune_call *call, gridtune_scope scope, size_t size);
    /* Runs `finish(data)` when the scope ends, latest first; at once if it returns false. */
    bool (*defer)(gridtune_call *call, gridtune_scope scope, void (*finish)(void *), void *data);
    /* Runs `body` for each item below `count`, on idle cores if there are any. Bodies that run at
     * the same time have different lanes, below `lanes`. A body uses no service. */
    void (*parallel)(gridtune_call *call, size_t count,
                     void (*body)(void *data, size_t item, size_t lane), void *data);

    /* Records why the call failed, and returns false. */
    bool (*fail)(gridtune_call *call, const char *format, ...) GRIDTUNE_PRINTF(2, 3);
    /* One sentence for the user, shown if it concerns the model that they get. */
    void (*warn)(gridtune_call *call, const char *format, ...) GRIDTUNE_PRINTF(2, 3);
    /* Marks the fit, or in `predict` this candidate, as usable but short of its stopping rule. */
    void (*not_converged)(gridtune_call *call);
    /* True once the result is no longer wanted: return false. Cheap enough for an outer loop. */
    bool (*cancelled)(gridtune_call *call);

    /* The output of `save`, `describe` and `export_model`. The host notices if either fails. */
    void (*write)(gridtune_call *call, const void *bytes, size_t size);
    void (*print)(gridtune_call *call, const char *format, ...) GRIDTUNE_PRINTF(2, 3);

    /* This fit's share of the cores just now, from 1; it grows as other fits end. A back end whose
     * threads wait on each other, as OpenMP's do, may run this many. */
    size_t (*cores)(gridtune_call *call);

    /* In `fit`: divides the training rows into `n_folds` folds, 2 or more. A group, a row's copies
     * and the rows of one time stay in one fold, and classes are spread evenly. The folds depend
     * only on the rows and `seed`, and last as long as `scope`. On NULL, return false. A host of
     * version 0.1 lacks this member: see `size`. */
    const gridtune_folds *(*inner_folds)(gridtune_call *call, gridtune_scope scope, size_t n_folds);

    /* What each of `values` is for: the plugin's parameters, then any open ones. It ends with a
     * NULL `name`. A host of version 0.1 lacks this member. */
    const gridtune_parameter *parameters;

    /* A short text that ends the reason given if this fit is stopped by its time limit, or crashes.
     * It replaces the one before; set it a few times a second at most. Version 0.1 lacks it. */
    void (*set_last_words)(gridtune_call *call, const char *text);

    /* Set only in a `fit` behind steps that saw the response. The rows of `inner_folds` would then
     * flatter the model, so use this in its place. It calls `body` as a `fit` of its own, on the
     * split `index`, which is below GRIDTUNE_INNER_SPLITS. In time, split 0 is the latest. That
     * call has the split's layout, class weights and memos, and its GRIDTUNE_MODEL ends with it. If
     * the rows allow no such split, `body` is not called. Version 0.1 lacks this member. */
    bool (*inner_split)(gridtune_call *call, size_t index,
                        bool (*body)(gridtune_call *inner, const gridtune_inner_rows *rows,
                                     void *data),
                        void *data);
};

static inline bool gridtune_has_inner_splits(const gridtune_call *call) {
    return call->size > offsetof(gridtune_call, inner_split) && call->inner_split;
}

/* ---- What the model string "auto" should try ---- */

/* Some candidates that are worth trying. Only `promise` and `seconds` are required. */
typedef struct gridtune_suggestion {
    /* NULL for the plugin itself, or a chain: "normalize+NAME". If a part is not installed, the
     * suggestion is left out. */
    const char *model;
    /* From 0 to 1: its claim on the time. The best model for most tables has 1. */
    double promise;
    /* For all its fits on the problem's rows, with probabilities, on one core of a recent CPU. */
    double seconds;
    /* It is a space to draw from, again and again, once the model's other suggestions have been
     * tried. A draw has one value of each parameter, but all those that one fit answers. */
    bool is_space;
    /* A GRIDTUNE_HIGHEST integer that the time is proportional to. Its one value is a first guess:
     * the host tries lower ones too, and goes higher while the held-out loss falls. */
    const char *rounds;
    /* With `rounds`: a step size, such that twice the step needs half the rounds. The host raises
     * it where time is short, up to `max_rate`. */
    const char *rate;
    double max_rate;
    /* An integer that the time is proportional to and of which more never hurts, such as the trees
     * of a forest. Its one value is the most that pays. The host lowers it where time is short. */
    const char *copies;
    /* It is no candidate, but a correction to the ensemble. It is fitted once, with the ensemble's
     * held-out predictions as `offsets`: those of a numeric response, to which it must add its own,
     * or the log odds of two classes. The host takes the first that is quick enough. Its model
     * needs GRIDTUNE_OFFSETS, and other suggestions too. Any `rate` is multiplied by the share of
     * the response's variance that the ensemble explains. */
    bool fits_residuals;
} gridtune_suggestion;

/* The table that "auto" was given. */
typedef struct gridtune_problem gridtune_problem;
struct gridtune_problem {
    size_t size; /* of this struct, as the host knows it */
    size_t n_rows;
    size_t n_predictors; /* the columns under GRIDTUNE_FACTORS */
    size_t n_columns;    /* the columns without it, with factors as indicators */
    size_t n_entries;    /* rows times predictors or, if sparse, those that are stored */
    size_t n_classes;    /* 0 in a regression */
    size_t n_factors;
    size_t max_levels; /* of any factor */
    bool is_sparse;
    double response_spread; /* a numeric response's standard deviation, roughly; otherwise 1 */
    double response_low;    /* its least value and its skewness; otherwise 0 */
    double response_skewness;
    double weight_unit; /* the rows' mean weight, roughly, as a plugin gets them */
    const char *metric; /* the one that selects, as it is typed */

    /* Adds a suggestion, after the better ones for the same model. The format gives its values in
     * the command line's syntax, and every combination of them is tried. Texts are copied. */
    void (*suggest)(gridtune_problem *problem, const gridtune_suggestion *suggestion,
                    const char *format, ...) GRIDTUNE_PRINTF(3, 4);
};

/* ---- Explanations ---- */

/* What a row's Shapley values add up to, with the base. A row's offset is left out. */
typedef enum gridtune_total {
    GRIDTUNE_TOTAL_NONE,         /* this model has no exact values, so the host samples them */
    GRIDTUNE_TOTAL_RESPONSE,     /* as `predict` writes it */
    GRIDTUNE_TOTAL_LOG_RESPONSE, /* the logarithm of that */
    /* Of the class. Among three or more: its score, where the scores' softmax is the probabilities.
     */
    GRIDTUNE_TOTAL_LOG_ODDS,
    GRIDTUNE_TOTAL_PROBABILITY, /* of the class */
    GRIDTUNE_TOTAL_MARGIN       /* any other score that is higher for rows more like the class */
} gridtune_total;

/* What `explain` is asked, and where it answers. */
typedef struct gridtune_shapley {
    size_t n_predictors;
    /* For each column, the user's predictor that it comes from. A predictor's columns are known or
     * unknown together. */
    const uint32_t *predictor_of;
    const double *means; /* of each column, over the training rows that have a value */
    size_t label;        /* the class to explain; always 1 of two, and 0 in a regression */

    /* These arrive zeroed. */
    double *values; /* n_rows by n_predictors */
    double base;    /* the total where no predictor is known */
    gridtune_total total;
} gridtune_shapley;

/* ---- The table ---- */

enum {
    GRIDTUNE_CLASSIFIES = 1 << 0,
    GRIDTUNE_REGRESSES = 1 << 1,
    GRIDTUNE_PROBABILITIES = 1 << 2,
    /* It picks the class itself, fills `margins`, and gives probabilities only when asked. */
    GRIDTUNE_MARGINS = 1 << 3,
    /* It takes row weights. The host adds the parameter `class.weights` and folds it into them. */
    GRIDTUNE_WEIGHTS = 1 << 4,
    /* It takes `class.weights` apart from any row weights, as the call's `class_weights`. */
    GRIDTUNE_CLASS_WEIGHTS = 1 << 5,
    GRIDTUNE_SPARSE = 1 << 6,  /* sparse input stays sparse */
    GRIDTUNE_MISSING = 1 << 7, /* missing values stay NaN */
    /* A factor is one column of codes from 0, not indicators. Under GRIDTUNE_MISSING a level that
     * the training rows lack is NaN. */
    GRIDTUNE_FACTORS = 1 << 8,
    GRIDTUNE_CONTRASTS = 1 << 9, /* indicators leave out each factor's first level */
    /* The host adds the parameter `scale`, true by default, which standardises numeric columns. */
    GRIDTUNE_SCALE = 1 << 10,
    /* `scale` standardises a numeric response too, and the host maps predictions back. */
    GRIDTUNE_SCALE_RESPONSE = 1 << 11,
    /* Beside GRIDTUNE_MARGINS: probabilities add no work to `fit`, so every model may be asked. */
    GRIDTUNE_FREE_PROBABILITIES = 1 << 12,
    /* The exported model numbers its columns from 0, so the rows of `export --prepared` do too. */
    GRIDTUNE_EXPORT_FROM_ZERO = 1 << 13,
    /* Results have the same bits with any instruction set, so a run can resume under another. */
    GRIDTUNE_ANY_ISA = 1 << 14,
    GRIDTUNE_OFFSETS = 1 << 15, /* it uses the rows' `offsets`, in `fit` and in `predict` */
    /* Beside GRIDTUNE_FACTORS: a factor that is target-encoded also has a column of codes, after
     * all the others. Without GRIDTUNE_MISSING, a level that the training rows lack is -1. A chain
     * has both flags if its first step has them and gives a `width`. */
    GRIDTUNE_ALL_LEVELS = 1 << 16,
    /* A fit that scored a candidate can give its model: `kept` adds little time, and `save`,
     * `describe` and `importance` answer for their call's values, as `predict` does. */
    GRIDTUNE_SAVES_CANDIDATES = 1 << 17,
    /* It is a step: see the end of the table. GRIDTUNE_SPARSE, _MISSING, _FACTORS, _CONTRASTS and
     * _WEIGHTS then say what it can take. A chain has the last four if all of its parts do. */
    GRIDTUNE_STEP = 1 << 24,
    /* A step that never reads `y`, and so need not be learned again for a model's inner splits. */
    GRIDTUNE_UNSUPERVISED = 1 << 25,
    /* A step whose output starts with its input's columns, which keep their names and levels. */
    GRIDTUNE_ADDS_COLUMNS = 1 << 26,
    /* It takes any parameter names. Those that it does not declare are open: they follow its own in
     * the call's `parameters` and `values`. An open value with a `word` is text. Otherwise it is of
     * the parameter's type, which is GRIDTUNE_INTEGER if all its numbers were written as whole
     * ones. Test it with gridtune_value_is_set first. */
    GRIDTUNE_OPEN = 1 << 20,
    /* It has the data itself. It gets `row_numbers`, `y` and `weights`, and its layout has no
     * columns. The caller's table may then hold the response alone. */
    GRIDTUNE_ROW_NUMBERS = 1 << 22
};

/* A work to cite. Lists of these end with a NULL `title`. */
typedef struct gridtune_citation {
    const char *role;    /* what it is cited for: "method", "software" */
    const char *authors; /* "Corinna Cortes and Vladimir Vapnik" */
    const char *title;
    const char *journal; /* NULL for a book or a program */
    const char *publisher;
    const char *year;
    const char *volume;
    const char *pages;
    const char *doi;
    const char *url;
} gridtune_citation;

/* What one fit is expected to take. */
typedef struct gridtune_demand {
    double bytes; /* at its peak, memos included */
    double cost;  /* time, in any unit: the dearest fits start first */
} gridtune_demand;

/* Functions return true, or false after `fail`. Once `fit` or `load` has returned, the model is
 * read-only, and threads may share it. */
typedef struct gridtune_plugin {
    uint32_t abi_version; /* these four come from GRIDTUNE_PLUGIN_HEAD */
    uint32_t table_size;
    uint32_t parameter_size;
    uint32_t citation_size;

    const char *name;    /* letters, digits, "_" and "-"; the file is NAME.so */
    const char *version; /* change it when results change: runs resume only under the same one */
    const char *title;   /* one line */
    const char *about;   /* when to choose it, and what it is built on */
    const gridtune_citation *citations;
    uint32_t flags;
    const gridtune_parameter *parameters; /* ends with a NULL `name` */
    const char *probabilities_when;       /* a condition that limits GRIDTUNE_PROBABILITIES */

    bool (*fit)(gridtune_call *call, const gridtune_rows *rows, void **model);
    bool (*predict)(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output);

    /* The rest may be NULL. */

    /* Frees what a model holds that did not come from `allocate`. */
    void (*destroy)(void *model);
    /* Writes all that `predict` and `export_model` need, beyond the layout and the values. */
    bool (*save)(gridtune_call *call, const void *model);
    /* `bytes` is aligned to 64 and lasts as long as the model. It may be anything: check it. */
    bool (*load)(gridtune_call *call, const void *bytes, size_t size, void **model);
    /* These two get a model as `fit` made it, with `kept` set. The host stores their answers. */
    bool (*describe)(gridtune_call *call, const void *model);
    bool (*importance)(gridtune_call *call, const void *model, double *of_columns);
    /* Writes a loaded model in its back end's own format, for the prepared columns. */
    bool (*export_model)(gridtune_call *call, const void *model);
    /* For `n_rows` training rows that hold `n_entries` numbers. The layout has its counts alone. */
    gridtune_demand (*estimate)(gridtune_call *call, size_t n_rows, size_t n_entries);
    /* NULL if the plugin can fit here; otherwise a constant text that says why not. */
    const char *(*unavailable)(void);

    /* The metrics that match its losses, for a regression that names no metric:
     * "pinball:alpha if objective=quantile; mae if objective=l1|fair". The first whose condition
     * holds for every candidate is used, and otherwise rmse. After the colon comes a number, or a
     * parameter, which must have one value in all candidates. */
    const char *default_metrics;

    /* In place of `fit` and `predict`, for a plugin that scores a candidate itself. It writes the
     * scores that the caller named, in their order; they arrive as NaN. The first selects, and must
     * be finite. Memos last as in `fit`, and the layout has no columns. There is no final model. */
    bool (*evaluate)(gridtune_call *call, const gridtune_split *split, size_t n_scores,
                     double *scores);

    /* A step has no `predict`. It either makes new columns, with `fit` and `transform`, or chooses
     * the training rows, with `resample` alone. docs/steps.md has examples. */

    /* How many columns `transform` makes: an integer parameter's name, an amount such as "2*p", or
     * NULL for one in place of each input column. If that parameter is GRIDTUNE_HIGHEST, a lower
     * value must give the first columns of a higher one, and the host takes them from there. */
    const char *width;
    /* Fills `output`, which is n_rows by `width`, row after row, and arrives zeroed. It gets the
     * values of the `fit`, and no memo outlasts the call. */
    bool (*transform)(gridtune_call *call, const void *model, const gridtune_rows *rows,
                      size_t width, double *output);
    /* For a step that picks columns: the input column that an output column stands for. */
    size_t (*source_column)(const void *model, size_t column);
    /* Lists the rows to train on, in memory that lasts for GRIDTUNE_MODEL. Memos last as in `fit`.
     * Its rows are never sparse. */
    bool (*resample)(gridtune_call *call, const gridtune_rows *rows, const gridtune_draw **draws,
                     size_t *n_draws);

    /* For a model or a step: tells "auto" what to try, by calls of `problem->suggest`. Without it,
     * "auto" leaves the plugin out. It may depend on the problem alone. */
    void (*suggest)(gridtune_problem *problem);

    /* Gives exact Shapley values, for a loaded model. Without it the host samples them. */
    bool (*explain)(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    gridtune_shapley *shapley);

    /* For a step whose columns would give a training row's own response away: it takes the place
     * of `transform` for the rows of the `fit`. They have `y` and `weights`, and it may ask for
     * `inner_folds`. */
    bool (*transform_training)(gridtune_call *call, const void *model, const gridtune_rows *rows,
                               size_t width, double *output);
} gridtune_plugin;

#define GRIDTUNE_PLUGIN_HEAD                                                                       \
    .abi_version = GRIDTUNE_ABI_VERSION, .table_size = sizeof(gridtune_plugin),                    \
    .parameter_size = sizeof(gridtune_parameter), .citation_size = sizeof(gridtune_citation)

extern __attribute__((visibility("default"))) const gridtune_plugin gridtune_plugin_table;

#ifdef __cplusplus
}
#endif

#endif
