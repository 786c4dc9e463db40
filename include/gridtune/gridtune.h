/* gridtune: find the best parameters for a model.
 *
 * A call that can fail returns a status. On failure it sets `*error`, unless `error` is NULL, to an
 * object that the caller frees. Output arguments belong to the caller; returned pointers are
 * borrowed from the handle that gave them. Every `_free` accepts NULL, and so does every `options`
 * argument that is const. Text is UTF-8.
 *
 * The library never prints, exits, installs a signal handler or depends on the locale. Threads may
 * share any handle that they use only as const. */
#ifndef GRIDTUNE_H
#define GRIDTUNE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct gridtune_error gridtune_error;
typedef struct gridtune_options gridtune_options;
typedef struct gridtune_data gridtune_data;
typedef struct gridtune_grid gridtune_grid;
typedef struct gridtune_result gridtune_result;
typedef struct gridtune_model gridtune_model;
typedef struct gridtune_prediction gridtune_prediction;
typedef struct gridtune_explanation gridtune_explanation;
typedef struct gridtune_record gridtune_record;
typedef struct gridtune_cancel_token gridtune_cancel_token;
struct gridtune_plugin;
struct ArrowArrayStream;

const char *gridtune_version(void);

/* ---- Errors ---- */

typedef enum gridtune_status {
    GRIDTUNE_OK,
    GRIDTUNE_BAD_USAGE,  /* an unknown option, a malformed one, or options that conflict */
    GRIDTUNE_BAD_INPUT,  /* the data, formula, model's name, values or a stored file */
    GRIDTUNE_BAD_PLUGIN, /* a plugin that does not load, or breaks its contract */
    GRIDTUNE_FIT_FAILED, /* no candidate succeeded, or a model's own call failed */
    GRIDTUNE_NO_MEMORY,
    GRIDTUNE_SYSTEM_ERROR, /* a file could not be written, or a process started */
    GRIDTUNE_CANCELLED
} gridtune_status;

const char *gridtune_error_message(const gridtune_error *error);
void gridtune_error_free(gridtune_error *error);

/* ---- Options ---- */

gridtune_options *gridtune_options_new(void);
void gridtune_options_free(gridtune_options *options);

/* Names and values are the command line's, without the dashes: ("cv", "10"). A switch takes "true"
 * or "false". */
gridtune_status gridtune_options_set(gridtune_options *options, const char *name, const char *value,
                                     gridtune_error **error);
gridtune_status gridtune_options_set_number(gridtune_options *options, const char *name,
                                            double value, gridtune_error **error);

/* How errors, warnings and notes name an option. gridtune_options_set takes that spelling too. */
typedef enum gridtune_spelling {
    GRIDTUNE_SPELL_COMMAND_LINE, /* --fit-timeout 10 */
    GRIDTUNE_SPELL_C,            /* "fit-timeout" = 10; the default */
    GRIDTUNE_SPELL_PYTHON,       /* fit_timeout=10 */
    GRIDTUNE_SPELL_R             /* fit.timeout = 10 */
} gridtune_spelling;

void gridtune_options_set_spelling(gridtune_options *options, gridtune_spelling spelling);

/* Adds a split, in place of those that the option "cv" and its kin would make. Rows are the data's,
 * from 0. The lists are copied and keep their order; they may overlap, repeat rows and leave rows
 * out. The final fit still uses all rows. */
gridtune_status gridtune_options_add_split(gridtune_options *options, const size_t *train,
                                           size_t n_train, const size_t *held_out,
                                           size_t n_held_out, gridtune_error **error);

/* In place of the files of "validation" and "test". The data must outlive the options' use. */
void gridtune_options_set_validation(gridtune_options *options, const gridtune_data *data);
void gridtune_options_set_test(gridtune_options *options, const gridtune_data *data);

/* Makes "time-budget" count from now, so that it covers what comes before the search, such as
 * reading the data. Otherwise it counts from the start of each search. */
void gridtune_options_start_clock(gridtune_options *options);

typedef struct gridtune_progress {
    size_t cells_done; /* a cell is one candidate on one split */
    size_t cells_planned;
    double seconds;
    double seconds_left; /* NaN until it can be estimated */
    const char *metric;
    const char *best; /* the best candidate so far, as "cost=1 kernel=linear"; NULL before any */
    double best_score;
} gridtune_progress;

/* Called on the searching thread as cells finish, and several times a second while none does.
 * Returning false cancels the search. */
typedef bool (*gridtune_progress_fn)(const gridtune_progress *progress, void *user);
void gridtune_options_set_progress(gridtune_options *options, gridtune_progress_fn report,
                                   void *user);

/* What a metric is computed from. Classes are numbered from 0. */
typedef struct gridtune_outcome {
    size_t n_rows;
    size_t n_classes; /* 0 in a regression */
    size_t positive;  /* the positive class, where there are two */
    const double *truth;
    const double *weights; /* NULL if all are 1 */
    const double *predicted;
    const double *probabilities; /* n_rows by n_classes; NULL unless needed */
    const double *margins;       /* two classes: higher is more like class 1; NULL unless needed */
    const char *const *class_names; /* n_classes */
} gridtune_outcome;

typedef struct gridtune_metric {
    const char *name;
    double (*score)(const gridtune_outcome *outcome, void *user);
    void *user;
    bool higher_is_better;
    bool needs_probabilities;
} gridtune_metric;

/* Adds a metric that the option "metric" can name. If that option is not set, it selects. With a
 * NULL `score`, it names the next of the scores that a plugin's `evaluate` returns. */
void gridtune_options_add_metric(gridtune_options *options, const gridtune_metric *metric);

/* Adds a model that is found by its name before any file, and runs in the calling process. The
 * table must outlive the models fitted with it. */
void gridtune_options_add_plugin(gridtune_options *options, const struct gridtune_plugin *table);

/* Each warning that a plugin gives while it is scored on a split, from 0, is passed to this
 * function, on the searching thread. `params` is the candidate, as in gridtune_progress. Without it
 * a search keeps only the warnings of its final fit. */
typedef void (*gridtune_fit_warning_fn)(const char *message, const char *params, size_t split,
                                        void *user);
void gridtune_options_set_fit_warning(gridtune_options *options, gridtune_fit_warning_fn warn,
                                      void *user);

/* ---- Worker programs ---- */

/* Has the model `name` fitted by copies of a program, one for each worker, which must call
 * gridtune_worker_serve. `argv` ends with NULL, and is copied; its first word is looked up in PATH.
 * If the same name has a table from gridtune_options_add_plugin, that loads the fitted model in
 * this process. Otherwise the model keeps a worker to predict with. */
void gridtune_options_add_worker(gridtune_options *options, const char *name,
                                 const char *const *argv);

/* Serves these tables to the search that started this program, and calls their functions on this
 * thread. The search ends the process when it is done, so this returns only on failure. */
gridtune_status gridtune_worker_serve(const struct gridtune_plugin *const *tables, size_t n_tables,
                                      gridtune_error **error);

/* ---- Cancelling ---- */

gridtune_cancel_token *gridtune_cancel_token_new(void);
void gridtune_cancel_token_free(gridtune_cancel_token *token);

/* Searches, fits and predictions with these options watch the token, which must outlive them. */
void gridtune_options_set_cancel_token(gridtune_options *options, gridtune_cancel_token *token);

/* Makes those calls end with GRIDTUNE_CANCELLED, now and until the token is reset. Any thread, or a
 * signal handler, may call these two. */
void gridtune_cancel(gridtune_cancel_token *token);
void gridtune_cancel_token_reset(gridtune_cancel_token *token);

/* ---- Data ---- */

/* Reads a delimited table, ARFF or LIBSVM text. The path "-" is standard input. Under the option
 * "from", it reads as that run did. */
gridtune_status gridtune_data_read(const char *path, const gridtune_options *options,
                                   gridtune_data **data, gridtune_error **error);

/* An empty table, for the calls below. They copy what they are given. NaN and NULL are missing. */
gridtune_data *gridtune_data_new(size_t n_rows);
gridtune_status gridtune_data_add_numbers(gridtune_data *data, const char *name,
                                          const double *values, gridtune_error **error);
gridtune_status gridtune_data_add_factor(gridtune_data *data, const char *name,
                                         const char *const *values, gridtune_error **error);
/* `values` is row after row. Without `names` the columns are V1, V2 and so on. */
gridtune_status gridtune_data_add_matrix(gridtune_data *data, size_t n_columns,
                                         const char *const *names, const double *values,
                                         gridtune_error **error);
/* The predictors as sparse rows: row i has entries starts[i] to starts[i + 1] - 1. */
gridtune_status gridtune_data_add_sparse(gridtune_data *data, size_t n_columns,
                                         const size_t *starts, const uint32_t *columns,
                                         const double *entries, gridtune_error **error);

typedef enum gridtune_item_type {
    GRIDTUNE_FLOAT64,
    GRIDTUNE_FLOAT32,
    GRIDTUNE_INT8,
    GRIDTUNE_INT16,
    GRIDTUNE_INT32,
    GRIDTUNE_INT64,
    GRIDTUNE_UINT8,
    GRIDTUNE_UINT16,
    GRIDTUNE_UINT32,
    GRIDTUNE_UINT64
} gridtune_item_type;

/* One item for each row, in the machine's byte order. Items need not be aligned. */
typedef struct gridtune_array {
    const void *items; /* that of the first row */
    gridtune_item_type type;
    ptrdiff_t stride; /* bytes from one row's item to the next; may be 0 or negative */
} gridtune_array;

/* A column of numbers. */
gridtune_status gridtune_data_add_array(gridtune_data *data, const char *name,
                                        const gridtune_array *values, gridtune_error **error);
/* Columns of numbers, each `column_stride` bytes after the one before. `names` may be NULL. */
gridtune_status gridtune_data_add_strided_matrix(gridtune_data *data, size_t n_columns,
                                                 const char *const *names,
                                                 const gridtune_array *first_column,
                                                 ptrdiff_t column_stride, gridtune_error **error);
/* A factor in which `first_code` stands for the first level, and a lower code is missing. Levels
 * keep their order, as classes too. A model knows only those that its rows have. */
gridtune_status gridtune_data_add_codes(gridtune_data *data, const char *name,
                                        const gridtune_array *codes, int64_t first_code,
                                        size_t n_levels, const char *const *levels,
                                        gridtune_error **error);
/* Dates or times, counted from the start of 1970. NaN and INT64_MIN are missing. */
gridtune_status gridtune_data_add_times(gridtune_data *data, const char *name,
                                        const gridtune_array *times, double seconds_per_unit,
                                        gridtune_error **error);
/* Gives a column of times a zone, as "Europe/Paris" or "+02:00". They are then instants, counted in
 * UTC, whose days and hours are those of the zone. */
gridtune_status gridtune_data_set_time_zone(gridtune_data *data, const char *name, const char *zone,
                                            gridtune_error **error);
/* Strings that are not declared a factor, and so may prove to be IDs, dates or free text. */
gridtune_status gridtune_data_add_text(gridtune_data *data, const char *name,
                                       const char *const *values, gridtune_error **error);

/* The same, from codes that stand for the strings, as in gridtune_data_add_codes. */
gridtune_status gridtune_data_add_coded_text(gridtune_data *data, const char *name,
                                             const gridtune_array *codes, int64_t first_code,
                                             size_t n_strings, const char *const *strings,
                                             gridtune_error **error);

/* Copies a table from an Arrow C stream, and releases the stream, even on failure. More columns can
 * be added. A column of a type that is not read is an error only for a formula that uses it. */
gridtune_status gridtune_data_from_arrow(struct ArrowArrayStream *stream, gridtune_data **data,
                                         gridtune_error **error);

size_t gridtune_data_n_rows(const gridtune_data *data);
void gridtune_data_free(gridtune_data *data);

/* ---- Grids, built value by value ---- */

/* The candidates are all combinations of the values. Mistakes are reported when it is used. */
gridtune_grid *gridtune_grid_new(void);
void gridtune_grid_add_number(gridtune_grid *grid, const char *name, double value);
void gridtune_grid_add_integer(gridtune_grid *grid, const char *name, int64_t value);
void gridtune_grid_add_boolean(gridtune_grid *grid, const char *name, bool value);
/* One value, whatever it holds. For an open parameter it stays text even if it looks like a number.
 */
void gridtune_grid_add_word(gridtune_grid *grid, const char *name, const char *value);
/* A list, range or interval in the command line's syntax: "2^-9:-1:2". */
void gridtune_grid_add_syntax(gridtune_grid *grid, const char *name, const char *values);
/* Starts an explicit candidate, to which the values added from now on belong. A parameter that a
 * row leaves out has its default. Each row is combined with the values added before the first. */
void gridtune_grid_add_row(gridtune_grid *grid);
/* Gives an open parameter GRIDTUNE_KEY: candidates that agree in all keys share a group's memo. */
void gridtune_grid_mark_key(gridtune_grid *grid, const char *name);
/* Searches, fits and gridtune_write_grid then use the grid, beside any `values`. It must outlive
 * the options' use. NULL takes it away. */
void gridtune_options_set_grid(gridtune_options *options, const gridtune_grid *grid);
/* A grid without rows, as the text that gridtune_param_search and gridtune_fit take as `values`. */
const char *gridtune_grid_text(const gridtune_grid *grid);
void gridtune_grid_free(gridtune_grid *grid);

/* ---- Searching and fitting ---- */

/* Tunes `models` ("svm", or "svm,gbm") over `values` ("cost=0.1,1 kernel=linear,radial"; NULL for
 * the default grid). `formula` may be NULL with the option "target", or for LIBSVM data.
 *
 * Always free `*result`. It is set whenever the search got as far as judging its candidates, even
 * if it was cancelled, none succeeded, or the final fit or a file failed; it may then lack a model.
 * After an earlier failure it is NULL.
 *
 * Under the option "from", which names a run's folder, any of the first four arguments may be NULL.
 * They and the options that were not set are then that run's, and `values` add to its values. */
gridtune_status gridtune_param_search(const char *models, const char *formula,
                                      const gridtune_data *data, const char *values,
                                      const gridtune_options *options, gridtune_result **result,
                                      gridtune_error **error);

/* Fits the model of that name once, on all rows. `values` gives each parameter one value.
 * Under "from" it fits that run's winner, or its candidate of "rank", with the same defaults. */
gridtune_status gridtune_fit(const char *name, const char *formula, const gridtune_data *data,
                             const char *values, const gridtune_options *options,
                             gridtune_model **model, gridtune_error **error);

/* ---- Records ----
 *
 * A record holds what a JSON report does, under the same names, as a tree of typed values. Free the
 * root alone; the rest is borrowed from it. Every call accepts NULL or a record of another type,
 * and then gives NULL, 0 or NaN, so look-ups can be nested without checks. */

typedef enum gridtune_record_type {
    GRIDTUNE_RECORD_NULL, /* also a number that is not finite */
    GRIDTUNE_RECORD_BOOLEAN,
    GRIDTUNE_RECORD_INTEGER,
    GRIDTUNE_RECORD_REAL,
    GRIDTUNE_RECORD_TEXT,
    GRIDTUNE_RECORD_LIST,
    GRIDTUNE_RECORD_OBJECT
} gridtune_record_type;

gridtune_record_type gridtune_record_type_of(const gridtune_record *record);
/* Of a real, an integer or a boolean. */
double gridtune_record_number(const gridtune_record *record);
int64_t gridtune_record_integer(const gridtune_record *record);
const char *gridtune_record_text(const gridtune_record *record);
/* The number of a list's items, or of an object's members. */
size_t gridtune_record_size(const gridtune_record *record);
const gridtune_record *gridtune_record_item(const gridtune_record *record, size_t index);
const gridtune_record *gridtune_record_member(const gridtune_record *record, const char *name);
/* The name of the member after `name`, or of the first for NULL; NULL after the last. */
const char *gridtune_record_next_name(const gridtune_record *record, const char *name);
void gridtune_record_free(gridtune_record *record);

/* ---- Results ----
 *
 * A call that returns no status needs a handle that is not NULL. */

typedef struct gridtune_warning {
    const char *code;
    const char *message;
} gridtune_warning;

/* The winner's place among the candidates, which are in grid order; SIZE_MAX if there is none. */
size_t gridtune_result_best(const gridtune_result *result);
/* The winner's parameters, as "cost=0.1 kernel=linear", and its score; NULL and NaN if none.
 * Under the option "ensemble", or for "auto", the score is the cross-fitted one. */
const char *gridtune_result_params(const gridtune_result *result);
double gridtune_result_score(const gridtune_result *result);
const char *gridtune_result_metric(const gridtune_result *result);
/* The winner or the ensemble, fitted; NULL if there was no final fit. */
const gridtune_model *gridtune_result_model(const gridtune_result *result);
/* The same model, for the caller to free. It outlives the result, which can still report on it. */
gridtune_model *gridtune_result_take_model(const gridtune_result *result);
/* All that "search --json" has but for "candidates". The caller frees it. */
gridtune_record *gridtune_result_record(const gridtune_result *result);
/* NULL past the last. */
const gridtune_warning *gridtune_result_warning(const gridtune_result *result, size_t index);
void gridtune_result_free(gridtune_result *result);

typedef struct gridtune_candidate {
    const char *model;
    const char *status; /* "ok", "failed", "crashed", "timeout", "dropped" or "skipped" */
    const char *reason; /* why a cell failed; NULL if none did */
    bool converged;
    double score;
    double se;
    size_t n_folds;
    const double *folds; /* in split order; NaN where there is no score */
} gridtune_candidate;

size_t gridtune_result_n_candidates(const gridtune_result *result);
gridtune_candidate gridtune_result_candidate(const gridtune_result *result, size_t index);
/* A candidate's value for one parameter: NaN or NULL if it is unknown, inactive or of the other
 * kind. A boolean is the number 0 or 1. */
double gridtune_result_number(const gridtune_result *result, size_t index, const char *name);
const char *gridtune_result_word(const gridtune_result *result, size_t index, const char *name);
/* One item of "candidates", for the caller to free; NULL past the last. */
gridtune_record *gridtune_result_candidate_record(const gridtune_result *result, size_t index);
/* The index of the candidate with this rank, from 0; SIZE_MAX past the last complete one. */
size_t gridtune_result_ranked(const gridtune_result *result, size_t rank);

size_t gridtune_result_n_splits(const gridtune_result *result);
/* A candidate's score on each split by one of the record's "metrics", of which 0 selects. */
const double *gridtune_result_split_scores(const gridtune_result *result, size_t index,
                                           size_t metric);
/* The seconds that its fit and predictions took on each split; NaN where it did not run. */
const double *gridtune_result_split_seconds(const gridtune_result *result, size_t index);

/* Counts a split's held-out rows, and writes their numbers in the data unless `rows` is NULL. */
size_t gridtune_result_held_out_rows(const gridtune_result *result, size_t split, size_t *rows);
/* Writes those rows' responses and the winner's predictions, as gridtune_prediction_values has
 * them. Either array may be NULL. False if the predictions were not kept. */
bool gridtune_result_held_out_values(const gridtune_result *result, size_t split, double *truth,
                                     double *predicted);
/* Those rows by classes, or NULL. They are kept if a metric needs them, and under the options
 * "probabilities" and "out" if they cost no extra fits. */
const double *gridtune_result_held_out_probabilities(const gridtune_result *result, size_t split);
/* Writes any candidate's predictions for those rows, into each array that is not NULL. Margins and
 * probabilities are kept only if a metric uses them. False if something asked for was not kept, as
 * in a search of over 10,000 candidates or 10 million predicted numbers. */
bool gridtune_result_predictions(const gridtune_result *result, size_t index, size_t split,
                                 double *values, double *margins, double *probabilities);

/* ---- Models ---- */

gridtune_status gridtune_model_save(const gridtune_model *model, const char *path,
                                    gridtune_error **error);
/* `path` is a model's file, or the folder of the option "out". */
gridtune_status gridtune_model_load(const char *path, const gridtune_options *options,
                                    gridtune_model **model, gridtune_error **error);
/* From the bytes of a model file, as gridtune_write_model gives them. They are copied. */
gridtune_status gridtune_model_from_bytes(const void *bytes, size_t size,
                                          const gridtune_options *options, gridtune_model **model,
                                          gridtune_error **error);
size_t gridtune_model_n_classes(const gridtune_model *model); /* 0 for a regression */
const char *gridtune_model_class(const gridtune_model *model, size_t index);
const gridtune_warning *gridtune_model_warning(const gridtune_model *model, size_t index);
void gridtune_model_free(gridtune_model *model);

/* All that "summary --json" has, for the caller to free, and also:
 *   "inputs"     the names of the columns that gridtune_predict needs; empty for sparse rows
 *   "variables"  the formula's predictors, each with its "name", and "levels" if it is a factor
 *   "prepared"   the names of the columns that the plugin gets, or an ensemble's variables; null
 *                for sparse rows */
gridtune_record *gridtune_model_record(const gridtune_model *model);
/* One number for each prepared column, of which the record has "columns"; NULL if there is none. */
const double *gridtune_model_importance(const gridtune_model *model);

/* The schema of the model of that name: all that "models NAME --json" has. */
gridtune_status gridtune_describe(const char *model, const gridtune_options *options,
                                  gridtune_record **record, gridtune_error **error);

/* Columns are matched by name. Reads the options "probabilities", "threshold" and "interval". */
gridtune_status gridtune_predict(const gridtune_model *model, const gridtune_data *data,
                                 const gridtune_options *options, gridtune_prediction **prediction,
                                 gridtune_error **error);
/* For each row, the response or the class's number. */
const double *gridtune_prediction_values(const gridtune_prediction *prediction);
/* Rows by classes; NULL unless they were asked for. */
const double *gridtune_prediction_probabilities(const gridtune_prediction *prediction);
/* For each row, the ends of its interval; NULL without the option "interval". */
const double *gridtune_prediction_lower(const gridtune_prediction *prediction);
const double *gridtune_prediction_upper(const gridtune_prediction *prediction);
const gridtune_warning *gridtune_prediction_warning(const gridtune_prediction *prediction,
                                                    size_t index);
void gridtune_prediction_free(gridtune_prediction *prediction);

/* Predicts one row with no table. `row` has a number for each of the "variables" in the model's
 * record: its value, a level's place among its "levels" from 0, or NaN if it is missing. `value`
 * gets the response or the class's number, and `probabilities` one for each class; either may be
 * NULL. It refuses a model of sparse rows, offsets, dates or amounts. */
gridtune_status gridtune_predict_row(const gridtune_model *model, size_t n_variables,
                                     const double *row, double *value, double *probabilities,
                                     gridtune_error **error);

/* ---- Explanations ---- */

/* Gives each row a Shapley value for each predictor. With the row's base they add up to its total.
 * Reads the options "top", "class", "link" and "seed". */
gridtune_status gridtune_explain(const gridtune_model *model, const gridtune_data *data,
                                 const gridtune_options *options,
                                 gridtune_explanation **explanation, gridtune_error **error);
/* For the caller to free: "rows", and all that "explain --json" has but for "explanations". So it
 * names the "predictors", and says what the "total" is. */
gridtune_record *gridtune_explanation_record(const gridtune_explanation *explanation);
/* Rows by predictors. */
const double *gridtune_explanation_values(const gridtune_explanation *explanation);
/* One for each row. A class is the number of the one that the row is explained for. */
const double *gridtune_explanation_bases(const gridtune_explanation *explanation);
const double *gridtune_explanation_totals(const gridtune_explanation *explanation);
const size_t *gridtune_explanation_classes(const gridtune_explanation *explanation);
/* Under "top", a row's reasons in words, with the strongest at rank 0; NULL past the last. */
const char *gridtune_explanation_reason(const gridtune_explanation *explanation, size_t row,
                                        size_t rank);
const gridtune_warning *gridtune_explanation_warning(const gridtune_explanation *explanation,
                                                     size_t index);
void gridtune_explanation_free(gridtune_explanation *explanation);

/* What drives a model on these rows: each predictor's permutation importance, and the partial
 * dependence on the leading ones. The record, which the caller frees, has all that "explain
 * --effects --json" has. Reads "metric", "repeats", "top", "seed" and "time-budget". */
gridtune_status gridtune_effects(const gridtune_model *model, const gridtune_data *data,
                                 const gridtune_options *options, gridtune_record **record,
                                 gridtune_error **error);

/* A model's metrics and confusion matrix on labelled data. The record, which the caller frees, has
 * all that "score --json" has. Reads "metric", "costs" and "threshold". */
gridtune_status gridtune_score(const gridtune_model *model, const gridtune_data *data,
                               const gridtune_options *options, gridtune_record **record,
                               gridtune_error **error);

/* How a fit would read each column: its role, type, missing values and levels or range. `formula`
 * may be NULL, and the option "target" too. The record, which the caller frees, has all that
 * "columns --json" has. */
gridtune_status gridtune_columns(const char *formula, const gridtune_data *data,
                                 const gridtune_options *options, gridtune_record **record,
                                 gridtune_error **error);

/* ---- Reports ----
 *
 * These calls give their output to `write`, in pieces; if it returns false they stop, with
 * GRIDTUNE_SYSTEM_ERROR. The output is plain text, or JSON under the option "json". The options
 * "width" and "color" dress text for a terminal. */

typedef bool (*gridtune_write_fn)(const char *text, size_t size, void *user);

/* Text leaves warnings out. Each call gives them to this function once its output is written.
 * A search that will be long also calls it at once, with the code "long_search". */
typedef void (*gridtune_warning_fn)(const gridtune_warning *warning, void *user);
void gridtune_options_set_warning(gridtune_options *options, gridtune_warning_fn warn, void *user);

/* What was searched, the ranked candidates, the winner and its model. */
gridtune_status gridtune_write_result(const gridtune_result *result,
                                      const gridtune_options *options, gridtune_write_fn write,
                                      void *user, gridtune_error **error);
gridtune_status gridtune_write_summary(const gridtune_model *model, const gridtune_options *options,
                                       gridtune_write_fn write, void *user, gridtune_error **error);

typedef enum gridtune_html {
    GRIDTUNE_HTML_REPORT,
    GRIDTUNE_HTML_FIGURES /* only those of the scores and the held-out predictions */
} gridtune_html;

/* One web page that needs no network and has no script. A notebook shows it in an iframe. */
gridtune_status gridtune_write_html(const gridtune_result *result, gridtune_html contents,
                                    const gridtune_options *options, gridtune_write_fn write,
                                    void *user, gridtune_error **error);

/* The bytes of the file that gridtune_model_save would write, in one piece. */
gridtune_status gridtune_write_model(const gridtune_model *model, gridtune_write_fn write,
                                     void *user, gridtune_error **error);

/* What gridtune_columns finds. */
gridtune_status gridtune_write_columns(const char *formula, const gridtune_data *data,
                                       const gridtune_options *options, gridtune_write_fn write,
                                       void *user, gridtune_error **error);

/* What gridtune_score measures. */
gridtune_status gridtune_write_score(const gridtune_model *model, const gridtune_data *data,
                                     const gridtune_options *options, gridtune_write_fn write,
                                     void *user, gridtune_error **error);

/* What gridtune_effects measures. */
gridtune_status gridtune_write_effects(const gridtune_model *model, const gridtune_data *data,
                                       const gridtune_options *options, gridtune_write_fn write,
                                       void *user, gridtune_error **error);

/* CSV with a row for each row of the file at `path`, which is read in bounded memory. Reads
 * "probabilities", "threshold", "interval", "keep" and the options for reading. */
gridtune_status gridtune_write_predictions(const gridtune_model *model, const char *path,
                                           const gridtune_options *options, gridtune_write_fn write,
                                           void *user, gridtune_error **error);

/* The same with the answers of gridtune_explain, whose options it also reads. A warning with the
 * code "total" says what the totals of the CSV are. */
gridtune_status gridtune_write_explanations(const gridtune_model *model, const char *path,
                                            const gridtune_options *options,
                                            gridtune_write_fn write, void *user,
                                            gridtune_error **error);

/* The model in its back end's own format. With the option "prepared", that file's rows instead, as
 * the exported model takes them, in LIBSVM text. */
gridtune_status gridtune_write_export(const gridtune_model *model, const gridtune_options *options,
                                      gridtune_write_fn write, void *user, gridtune_error **error);

/* The candidates that a search would try, as CSV. `values` may be NULL. */
gridtune_status gridtune_write_grid(const char *model, const char *values,
                                    const gridtune_options *options, gridtune_write_fn write,
                                    void *user, gridtune_error **error);

/* One model's parameters or, for NULL, the list of all models. */
gridtune_status gridtune_write_models(const char *model, const gridtune_options *options,
                                      gridtune_write_fn write, void *user, gridtune_error **error);

/* What to cite for gridtune and for `models` ("svm,gbm"; may be NULL). Reads "bibtex". */
gridtune_status gridtune_write_citations(const char *models, const gridtune_options *options,
                                         gridtune_write_fn write, void *user,
                                         gridtune_error **error);

/* ---- Earlier runs ----
 *
 * `folder` is what a search wrote under the option "out". These calls only read it, and load no
 * plugin. The caller frees a record. */

/* What the search was asked for, as in request.json. It need not have finished. */
gridtune_status gridtune_run_request(const char *folder, const gridtune_options *options,
                                     gridtune_record **record, gridtune_error **error);
/* All that "search --json" had, candidates included. */
gridtune_status gridtune_run_record(const char *folder, const gridtune_options *options,
                                    gridtune_record **record, gridtune_error **error);
/* What gridtune_write_result wrote for the search, without colour. */
gridtune_status gridtune_write_run(const char *folder, const gridtune_options *options,
                                   gridtune_write_fn write, void *user, gridtune_error **error);

/* Two runs or more, each paired with the first if their splits agree. Both heed "metric". */
gridtune_status gridtune_compare(const char *const *folders, size_t n_folders,
                                 const gridtune_options *options, gridtune_record **record,
                                 gridtune_error **error);
gridtune_status gridtune_write_comparison(const char *const *folders, size_t n_folders,
                                          const gridtune_options *options, gridtune_write_fn write,
                                          void *user, gridtune_error **error);

/* ---- For plugin authors ---- */

/* Tests a plugin against the contract, and writes what it finds. */
gridtune_status gridtune_check(const char *model, const gridtune_options *options,
                               gridtune_write_fn write, void *user, gridtune_error **error);

/* These make a plugin project in the folder `name`: of a model, or of a step. */
gridtune_status gridtune_new_plugin(const char *name, gridtune_error **error);
gridtune_status gridtune_new_step(const char *name, gridtune_error **error);

/* ---- For front ends ---- */

typedef struct gridtune_option {
    const char *name;
    /* What its value is called, as "FILE", or its choices, as "best|one-se"; NULL for a switch. */
    const char *value;
    const char *help;     /* short lines, with "\n" between */
    const char *group;    /* a heading; the options of a group come together */
    const char *commands; /* that heed it, with spaces between; NULL for all */
    const char *joiner;   /* what separates the items of a list; NULL if it takes one value */
} gridtune_option;

/* Every option, and the name of every built-in metric; NULL past the last. */
const gridtune_option *gridtune_option_at(size_t index);
const char *gridtune_metric_name(size_t index);

/* The option of this name, or the one that other tools call so, as "n_jobs"; NULL if none is. */
const gridtune_option *gridtune_option_meant(const char *name);

/* The place of `given` among `known`, or GRIDTUNE_BAD_USAGE with a message that suggests the
 * nearest. `kind` says what the names are: "command". */
gridtune_status gridtune_find_name(const char *kind, const char *given, const char *const *known,
                                   size_t n_known, size_t *index, gridtune_error **error);

/* Whether one of `models` ("svm,gbm") has a parameter of this name or alias. */
bool gridtune_has_parameter(const char *models, const char *name, const gridtune_options *options);

/* Whether a formula may have this variable, such as "log(x + 1)", given its columns. */
bool gridtune_can_compute(const char *variable);

/* Writes a message with its control characters, but for line breaks, spelt out. A message can quote
 * the data, which must not be able to command a terminal. */
bool gridtune_write_message(const char *message, gridtune_write_fn write, void *user);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
