#include "run/stored_options.h"

#include "run/request_file.h"

#include <string.h>

static bool is_among(const char *name, const char *names) {
    g_auto(GStrv) words = g_strsplit(names, " ", -1);
    return g_strv_contains((const char *const *)words, name);
}

bool gt_chooses_splits(const gt_options *options) {
    const gt_split_settings *splits = &options->splits;
    return splits->cv || splits->holdout > 0 || splits->loo || splits->bootstrap ||
           splits->listed.count || options->validation || options->validation_data ||
           options->frame.fold_column;
}

/* Whether a stored option would conflict with those that were given. */
static bool is_replaced(const char *name, const gt_options *given) {
    if (is_among(name, "cv holdout loo bootstrap"))
        return gt_chooses_splits(given);
    if (g_str_equal(name, "repeats"))
        return gt_chooses_splits(given) && !given->splits.cv && given->splits.holdout == 0;
    if (g_str_equal(name, "test-fraction"))
        return given->test || given->test_data;
    if (is_among(name, "header no-header"))
        return given->read.header || given->read.no_header;
    if (is_among(name, "strategy trials batch") && given->grid)
        return true;
    if (!gt_options_has(given, "strategy"))
        return false;
    if (g_str_equal(name, "trials"))
        return given->strategy == GT_STRATEGY_GRID;
    return g_str_equal(name, "batch") && given->strategy != GT_STRATEGY_TPE;
}

/* A fit has "metric" only to score its training rows. */
static bool decides_final_model(const gridtune_option *option) {
    if (is_among(option->name, "metric test-fraction"))
        return !g_str_equal(option->name, "metric");
    return !option->commands || is_among("fit", option->commands);
}

bool gt_restore_options(gt_options *options, const gt_run *run, bool is_search, GError **error) {
    const gt_options given = *options;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(run->request, "options"), name, value) {
        const gt_option *option = gt_option_find(name);
        if (!option || !json_is_string(value))
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "%s has an option \"%s\" that this gridtune cannot read", run->name,
                           name);
        if (!gt_option_is_restored(option) || gt_options_has(&given, name) ||
            is_replaced(name, &given) || (!is_search && !decides_final_model(&option->about)))
            continue;
        g_autoptr(GError) cause = NULL;
        if (!gt_options_set(options, name, json_string_value(value), &cause))
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s: %s", run->name, cause->message);
    }
    return true;
}

void gt_forget_strategy(gt_options *options, const gt_options *given) {
    options->strategy = given->strategy;
    options->trials = given->trials;
    options->batch = given->batch;
    options->refine = given->refine;
}

static bool shapes_frame(const gridtune_option *option) {
    return g_str_equal(option->group, "Data") || g_str_equal(option->group, "Reading files") ||
           g_str_has_suffix(option->name, "-column");
}

static bool is_same_formula(const char *first, const char *second) {
    g_autoptr(GString) a = g_string_new(first);
    g_autoptr(GString) b = g_string_new(second);
    g_string_replace(a, " ", "", 0);
    g_string_replace(b, " ", "", 0);
    return g_string_equal(a, b);
}

bool gt_makes_same_frame(const gt_job *job, const gt_run *run) {
    const gt_options *options = job->options;
    const gt_option *option = NULL;
    for (size_t i = 0; (option = gt_option_at(i)); i++) {
        const char *name = option->about.name;
        if (!shapes_frame(&option->about) || !gt_options_has(options, name))
            continue;
        g_autofree char *value = gt_options_get(options, name);
        if (g_strcmp0(value, gt_run_option(run, name)) != 0)
            return false;
    }
    bool validates = options->validation || options->validation_data;
    return validates == (json_object_get(run->request, "validation") != NULL) &&
           is_same_formula(job->formula, gt_member_text(run->request, "formula"));
}
