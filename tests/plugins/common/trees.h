/* What the suites of the tree models share. Cases come from expected_trees.R. */
#ifndef TESTS_PLUGINS_COMMON_TREES_H
#define TESTS_PLUGINS_COMMON_TREES_H

#include "support/support.h"

static inline char **split_text(const char *text, const char *separator) {
    return keep(g_strsplit(text, separator, -1), (GDestroyNotify)g_strfreev);
}

static inline const char *save_text(const char *path, GString *text) {
    return write_file(path, keep(g_string_free(text, FALSE), g_free));
}

static inline void release_json(void *json) {
    json_decref(json);
}

/* One case of a list. Its rows, with folds and weights, are written to rows.csv. */
static inline json_t *load_case(const char *list, int index) {
    json_t *all = json_load_file(SOURCE_DIR "/tests/plugins/common/expected_trees.json", 0, NULL);
    json_t *wanted = at(keep(all, release_json), format("%s.%d", list, index));
    char **lines = split_text(read_file(format(EXAMPLE("%s"), text_at(wanted, "file"))), "\n");
    GString *rows = g_string_new(format("%s,fold,w\n", lines[0]));
    for (int row = 0; *lines[row + 1]; row++)
        g_string_append_printf(rows, "%s,%d,%d\n", lines[row + 1], row % 5, 1 + row % 3);
    save_text("rows.csv", rows);
    return wanted;
}

/* The lines of `predict`, after its header. */
static inline char **fit_and_predict(const char *model, const char *train, const char *arguments,
                                     const char *new_rows, bool probabilities) {
    outcome fit = shell("gridtune fit %s %s %s --save model.gtm", model, train, arguments);
    ck_assert_msg(fit.status == 0, "%s", fit.err);
    outcome run =
        shell("gridtune predict model.gtm %s %s", new_rows, probabilities ? "--probabilities" : "");
    ck_assert_msg(run.status == 0, "%s", run.err);
    return split_text(run.out, "\n") + 1;
}

static inline double field_of(const char *line, size_t field) {
    return g_ascii_strtod(split_text(line, ",")[field], NULL);
}

static inline void assert_predicts_as_r(const char *model, int index, double tolerance) {
    json_t *wanted = load_case(format("%s_predictions", model), index);
    json_t *rows = at(wanted, "expected");
    size_t width = json_array_size(json_array_get(rows, 0));
    char **lines =
        fit_and_predict(model, "rows.csv", text_at(wanted, "arguments"), "rows.csv", width > 1);
    ck_assert_uint_gt(json_array_size(rows), 0);
    for (size_t row = 0; row < json_array_size(rows); row++)
        for (size_t k = 0; k < width; k++) {
            double expected = number_at(rows, format("%zu.%zu", row, k));
            ck_assert_double_eq_tol(field_of(lines[row], k + (width > 1)), expected,
                                    tolerance * MAX(expected, 1));
        }
}

/* `tolerance` is relative. */
static inline void assert_scores_as_r(const char *model, int index, double tolerance) {
    json_t *wanted = load_case(format("%s_scores", model), index);
    bool regression = g_str_equal(text_at(wanted, "file"), "concrete.csv");
    json_t *result =
        cli_json("search %s rows.csv %s --as-given --no-refit --fold-column fold --metric %s",
                 model, text_at(wanted, "arguments"), regression ? "rmse" : "cross_entropy");
    double expected = number_at(wanted, "expected");
    ck_assert_double_eq_tol(number_at(result, "best.score"), expected, tolerance * expected);
}

#endif
