#include "options/option_table.h"

#include "base/threads/parallel.h"
#include "data/table/limits.h"

#include <math.h>

enum {
    DEFAULT_SEED = 1,
    DEFAULT_LEVELS = 5,
    MAX_SPLITS = 1000000,
    MAX_DRAWS = 100000,
    MAX_LEVELS = 10000,
    MAX_CANDIDATES = 1000000,
    MAX_ROUNDS = 100,
    MAX_WORKERS = 4096,
    MAX_COLUMNS = 10000
};

#define SPLITS "Splits", "search"
#define SEARCH "Search", "search"
#define HONEST "Honest error", "search"
#define FITTING "search fit"
#define DATA "Data", FITTING " columns"
#define ROLE "Splits", FITTING " columns"
#define READING "Reading files", FITTING " columns predict explain score export"

#define FIELD(as, field) .kind = GT_OPTION_##as, .offset = offsetof(gt_options, field)
#define TEXT(field) FIELD(TEXT, field)
#define SWITCH(field) FIELD(SWITCH, field)
#define CHOICE(field, first) FIELD(CHOICE, field), .min = (first)
#define COUNT(field, from, to) FIELD(COUNT, field), .min = (from), .max = (to)

/* clang-format off */
#define OPTION(name, value, where, help, ...) {{name, value, help, where, NULL}, __VA_ARGS__}
#define LIST(name, value, joiner, where, help, ...) {{name, value, help, where, joiner}, __VA_ARGS__}
#define IN(group, commands) group, commands

static const gt_option table[] = {
    OPTION("cv", "K", SPLITS, "K-fold cross-validation, stratified and shuffled\n(default 5)",
           COUNT(splits.cv, 2, MAX_SPLITS)),
    OPTION("holdout", "FRACTION", SPLITS, "one split, which holds out this share of the rows",
           FIELD(FRACTION, splits.holdout)),
    OPTION("validation", "FILE", SPLITS, "fit on DATA, and score on this file;\nthe final fit uses both",
           TEXT(validation)),
    OPTION("repeats", "N", IN("Splits", "search explain"), "repeat --cv, --holdout or --effects with new\nshuffles",
           COUNT(splits.repeats, 1, MAX_DRAWS)),
    OPTION("loo", NULL, SPLITS, "leave out one row at a time",
           SWITCH(splits.loo)),
    OPTION("bootstrap", "N", SPLITS, "N resamples, each scored on the rows it missed",
           COUNT(splits.bootstrap, 1, MAX_DRAWS)),
    OPTION("group-column", "COLUMN", ROLE, "keep rows with the same value together",
           TEXT(frame.group_column)),
    OPTION("time-column", "COLUMN", ROLE, "fit on the past, and score on what follows",
           TEXT(frame.time_column)),
    OPTION("gap", "TIME", IN("Splits", FITTING), "with --time-column, the time that is left out before\neach held-out stretch: a number, or 7d or 12h",
           TEXT(splits.gap)),
    OPTION("fold-column", "COLUMN", ROLE, "take each row's fold from this column",
           TEXT(frame.fold_column)),
    OPTION("split-copies", NULL, IN("Splits", FITTING), "let copies of a row fall on both sides of a split",
           SWITCH(frame.split_copies)),
    OPTION("seed", "N", IN("Splits", FITTING " explain grid check"),
           "the seed of every random choice (default 1)",
           COUNT(seed, 0, INT64_MAX)),

    OPTION("target", "COLUMN", DATA, "the response, in place of a formula",
           TEXT(frame.target)),
    LIST("drop", "A,B", ",", DATA, "columns that are not to be predictors",
         TEXT(frame.drop)),
    OPTION("task", "classification|regression", DATA,
           "the task (default: what the response suggests)",
           CHOICE(frame.task, GT_CLASSIFICATION)),
    OPTION("positive", "CLASS", DATA, "the positive class (default: 1, yes or true, or\nelse the rarer one)",
           TEXT(frame.positive)),
    OPTION("weight-column", "COLUMN", DATA, "row weights, for fitting and for scoring",
           TEXT(frame.weight_column)),
    OPTION("missing", "impute|indicate|drop|fail", DATA,
           "what to do about missing predictors\n(default impute)",
           CHOICE(frame.missing, GT_MISSING_IMPUTE)),
    OPTION("coding", "onehot|r", IN("Data", FITTING), "a column for each level of a factor, or R's\ncoding (default onehot)",
           CHOICE(frame.coding, GT_CODING_ONEHOT)),
    OPTION("max-levels", "N", IN("Data", FITTING), "a factor with more levels is target-encoded\n(default " G_STRINGIFY(GT_DEFAULT_MAX_LEVELS) ")",
           COUNT(frame.max_levels, 1, GT_MAX_COLUMNS)),
    LIST("factors", "A,B", ",", DATA, "treat these columns, or \"all\", as factors",
         TEXT(frame.factors)),

    LIST("na", "WORDS", ",", READING, "words that stand for a missing value",
         TEXT(read.na)),
    OPTION("separator", "CHAR", READING, "what separates fields (default: recognised)",
           TEXT(read.separator)),
    OPTION("decimal", "CHAR", READING, "the decimal mark (default: recognised)",
           TEXT(read.decimal)),
    OPTION("date-order", "dmy|mdy|ymd", READING, "how to read 01/02/03 (default: as the other dates\nshow)",
           CHOICE(read.date_order, GT_DAY_FIRST)),
    OPTION("encoding", "NAME", READING, "the text's encoding (default UTF-8)",
           TEXT(read.encoding)),
    OPTION("skip", "N", READING, "lines to pass over before the table",
           COUNT(read.skip, 0, UINT32_MAX)),
    OPTION("header", NULL, READING, "the first row names the columns (default:\nrecognised)",
           SWITCH(read.header)),
    OPTION("no-header", NULL, READING, "the first row is data; columns are V1, V2, ...",
           SWITCH(read.no_header)),
    LIST("names", "A,B", ",", READING, "names for the columns",
         TEXT(read.names)),

    LIST("metric", "METRICS", ",", IN("Search", FITTING " score compare explain"),
         "what to measure; the first one picks the winner\n(default error, or rmse or the model's own loss)",
         TEXT(metric)),
    OPTION("costs", "COSTS", IN("Search", FITTING " score"),
           "what mistakes cost, for the metric cost:\nfp=100,fn=500, a matrix, or a file that holds one",
           TEXT(costs)),
    OPTION("maximize", NULL, SEARCH, "the highest wins, of a score that the model\nreturns itself (default: the lowest)",
           SWITCH(maximize)),
    OPTION("select", "best|one-se", SEARCH,
           "take the best score, or the simplest candidate\nwithin a standard error of it (default best)",
           CHOICE(select, GT_SELECT_BEST)),
    OPTION("strategy", "grid|random|tpe", SEARCH, "how candidates are proposed (default grid)",
           CHOICE(strategy, GT_STRATEGY_GRID)),
    OPTION("trials", "N", SEARCH, "how many random or tpe proposes (default 60)",
           COUNT(trials, 1, MAX_CANDIDATES)),
    OPTION("batch", "N", SEARCH, "how many trials tpe proposes at a time (default 4)",
           COUNT(batch, 1, MAX_DRAWS)),
    OPTION("levels", "N", IN("Search", "search grid"), "points that a grid puts on an interval (default 5)",
           COUNT(levels, 2, MAX_LEVELS)),
    OPTION("as-given", NULL, IN("Search", "search grid"), "try only the values typed, and no default grid",
           SWITCH(as_given)),
    OPTION("race", NULL, SEARCH, "drop candidates once they are clearly behind",
           SWITCH(race)),
    OPTION("halving", NULL, SEARCH, "start on a sample of the rows, and give three times\nas many to the best two in five candidates",
           SWITCH(halving)),
    OPTION("refine", "N", SEARCH, "N more rounds that extend the grid or zoom in",
           COUNT(refine, 0, MAX_ROUNDS)),
    OPTION("grid", "FILE", IN("Search", "search grid"), "take the candidates from the rows of a table",
           TEXT(grid)),
    OPTION("ensemble", NULL, SEARCH, "end with a weighted sum of candidates, if that\nbeats the single winner",
           SWITCH(ensemble)),
    OPTION("no-refit", NULL, SEARCH, "do not fit the winner again on all rows",
           SWITCH(no_refit)),
    OPTION("no-calibration", NULL, IN("Search", FITTING),
           "skip the final model's extra fits for probabilities;\nthe command line does so unless it saves the model",
           SWITCH(no_calibration), .incidental = true),

    OPTION("from", "DIR", IN("An earlier run", FITTING), "take what is not given from the run in this folder;\nvalues are added to those that it searched",
           TEXT(from), .incidental = true),
    OPTION("rank", "N", IN("An earlier run", "fit"), "with --from, fit the candidate of this rank\n(default: the winner)",
           COUNT(rank, 1, UINT32_MAX), .incidental = true),

    OPTION("test", "FILE", HONEST, "score the final model once on this file",
           TEXT(test)),
    OPTION("test-fraction", "FRACTION", HONEST, "set aside this share of the rows for that",
           FIELD(FRACTION, test_fraction)),
    OPTION("outer", "K", HONEST, "nested cross-validation with K outer folds",
           COUNT(outer, 2, MAX_SPLITS)),

    OPTION("probabilities", NULL, IN("Predicting", "predict"), "add a column prob_CLASS for each class",
           SWITCH(probabilities)),
    OPTION("interval", "LEVEL", IN("Predicting", "predict"),
           "add the columns lower and upper, between which this\nshare of new responses lie, as 0.9",
           FIELD(FRACTION, interval)),
    OPTION("threshold", "P", IN("Predicting", "predict score"),
           "the probability at which the positive class is\nchosen, in place of the model's own rule",
           FIELD(PROBABILITY, threshold)),
    LIST("keep", "A,B", ",", IN("Predicting", "predict explain"), "copy these columns of DATA to the output",
         TEXT(keep)),
    OPTION("effects", NULL, IN("Predicting", "explain"), "show how much each predictor matters to the model\nas a whole, and in which direction",
           SWITCH(effects)),
    OPTION("top", "N", IN("Predicting", "explain"), "give each row's N main reasons in words, or with\n--effects the direction of N predictors (default 10)",
           COUNT(top, 1, MAX_COLUMNS)),
    OPTION("class", "CLASS", IN("Predicting", "explain"), "the class to explain (default: the positive one,\nor among more each row's predicted class)",
           TEXT(explained_class)),
    OPTION("link", NULL, IN("Predicting", "explain"), "explain a response such as log(y), or a count, on\nthe scale that was fitted",
           SWITCH(link)),
    OPTION("prepared", "FILE", IN("Predicting", "export"),
           "write this file's rows in LIBSVM text, as the\nexported model takes them",
           TEXT(style.prepared), .incidental = true),

    OPTION("workers", "N", IN("Running", NULL),
           "worker processes (default: one for each core);\n0 runs plugins in this process",
           COUNT(workers, 0, MAX_WORKERS), .incidental = true),
    OPTION("memory", "SIZE", IN("Running", FITTING " check"), "what the whole run may use, as 500M or 4G",
           FIELD(BYTES, memory)),
    OPTION("fit-timeout", "SECONDS", IN("Running", FITTING " check"), "give up on a fit that takes longer",
           FIELD(SECONDS, fit_timeout)),
    OPTION("time-budget", "SECONDS", IN("Running", "search explain"), "end a search by then, with a model, or --effects;\nit uses samples of the rows if need be",
           FIELD(SECONDS, time_budget)),
    OPTION("no-share", NULL, IN("Running", FITTING), "fit each candidate alone: slower, same result",
           SWITCH(no_share)),
    LIST("plugin-dir", "DIR", ":", IN("Running", NULL), "look for models here first",
         TEXT(plugins.dirs)),

    OPTION("save", "FILE", IN("Output", FITTING), "save the model",
           TEXT(save)),
    OPTION("out", "DIR", IN("Output", FITTING), "keep results, model and report in a folder; the\nsame command again resumes",
           TEXT(out)),
    OPTION("force", NULL, IN("Output", FITTING), "start again in a folder that holds another run, or\nsave over a file that is not a model",
           SWITCH(force), .incidental = true),
    OPTION("json", NULL, IN("Output", FITTING " columns predict explain score summary show compare grid models cite check"), "write JSON",
           SWITCH(style.json), .incidental = true),
    OPTION("bibtex", NULL, IN("Output", "cite"), "write BibTeX",
           SWITCH(style.bibtex), .incidental = true),
    OPTION("step", NULL, IN("Output", "new-plugin"), "start a step, and not a model",
           SWITCH(style.step), .incidental = true),
    OPTION("width", "N", IN("Output", NULL), "lay text out for a terminal this wide; 0 for none",
           COUNT(style.width, 0, MAX_COLUMNS), .incidental = true),
    OPTION("color", NULL, IN("Output", NULL), "use colour even in a pipe; --color=false for none",
           SWITCH(style.color), .incidental = true),
    OPTION("quiet", NULL, IN("Output", NULL), "show no progress and no warnings",
           SWITCH(style.quiet), .incidental = true),
};
/* clang-format on */
G_STATIC_ASSERT(G_N_ELEMENTS(table) <= 8 * sizeof((gt_options){0}).given);

const gt_option *gt_option_at(size_t index) {
    return index < G_N_ELEMENTS(table) ? &table[index] : NULL;
}

const gt_option *gt_option_find(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (g_str_equal(table[i].about.name, name))
            return &table[i];
    return NULL;
}

/* What other tools call our options. */
static const char *const synonyms[][2] = {{"folds", "cv"},
                                          {"nfolds", "cv"},
                                          {"kfold", "cv"},
                                          {"j", "workers"},
                                          {"jobs", "workers"},
                                          {"n-jobs", "workers"},
                                          {"cores", "workers"},
                                          {"threads", "workers"},
                                          {"scoring", "metric"},
                                          {"o", "out"},
                                          {"output", "out"},
                                          {"sep", "separator"},
                                          {"n-iter", "trials"},
                                          {"n-trials", "trials"},
                                          {"random-state", "seed"},
                                          {"time-limit", "time-budget"},
                                          {"test-size", "test-fraction"},
                                          {"na-values", "na"}};

const gt_option *gt_option_meant(const char *name) {
    g_autofree char *dashed = g_strdelimit(g_strdup(name), "_.", '-');
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        if (g_str_equal(dashed, synonyms[i][0]))
            return gt_option_find(synonyms[i][1]);
    return gt_option_find(name);
}

gt_options gt_options_default(void) {
    return (gt_options){.seed = DEFAULT_SEED,
                        .levels = DEFAULT_LEVELS,
                        .frame.max_levels = GT_DEFAULT_MAX_LEVELS,
                        .workers = gt_n_cores(),
                        .threshold = NAN,
                        .spelling = GRIDTUNE_SPELL_C};
}
