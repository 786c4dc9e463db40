/* What the suites of svm, ksvm and knn share. */
#ifndef TESTS_PLUGINS_SVM_CASES_H
#define TESTS_PLUGINS_SVM_CASES_H

#include "base/random.h"
#include "support/support.h"

#include <math.h>

#define HEART EXAMPLE("heart.csv") " 'class ~ .'"
#define GLASS EXAMPLE("glass.csv") " 'Type ~ .'"
#define CONCRETE EXAMPLE("concrete.csv") " 'compressive_strength ~ .'"
#define ATTRITION EXAMPLE("attrition.csv") " 'Attrition ~ .'"

/* Runs a line of `sh` that must succeed, and gives its output. */
#define output_of(...) succeeded(shell(__VA_ARGS__))

static inline const char *succeeded(outcome result) {
    ck_assert_msg(result.status == 0, "%s", result.err);
    return result.out;
}

/* The arguments that read an example with row i, from 0, in fold i mod 5. */
static inline const char *in_five_folds(const char *example, const char *response) {
    output_of("awk '{print $0 \",\" (NR == 1 ? \"fold\" : (NR - 2) %% 5)}' %s/%s > folds.csv",
              EXAMPLE(""), example);
    return format("folds.csv '%s ~ .' --fold-column fold", response);
}

/* The number that follows `label` in the summary of a fit. */
static inline double summary_number(const json_t *fit, const char *label) {
    const char *summary = text_at(fit, "summary");
    assert_contains(summary, label);
    return g_ascii_strtod(strstr(summary, label) + strlen(label), NULL);
}

/* Two texts hold the same numbers, with spaces, commas or line ends between them. */
static inline void assert_same_numbers(const char *found, const char *expected, double tolerance) {
    size_t count = 0;
    for (;; count++) {
        found += strspn(found, " ,\n");
        expected += strspn(expected, " ,\n");
        if (!*found && !*expected)
            break;
        char *ends[2];
        double a = g_ascii_strtod(found, &ends[0]);
        double b = g_ascii_strtod(expected, &ends[1]);
        ck_assert_msg(ends[0] > found && ends[1] > expected && fabs(a - b) <= tolerance,
                      "number %zu: \"%.30s\" is not \"%.30s\"", count, found, expected);
        found = ends[0];
        expected = ends[1];
    }
    ck_assert_uint_gt(count, 0);
}

/* LIBSVM text with classes 0, 1 and 2, and about one cell in `one_in` filled. */
static inline const char *write_sparse(const char *path, size_t n_rows, size_t n_columns,
                                       size_t one_in, double separation) {
    gt_random random = {n_rows};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < n_rows; i++) {
        g_string_append_printf(text, "%zu", i % 3);
        for (size_t c = 0; c < n_columns; c++)
            if (c == i % 3 || i == 0 || gt_random_below(&random, one_in) == 0)
                g_string_append_printf(text, " %zu:%.4f", c + 1,
                                       gt_random_unit(&random) + (c == i % 3) * separation);
        g_string_append_c(text, '\n');
    }
    return write_file(path, text->str);
}

/* The candidates of a search have the same bits however it is run. */
static inline void assert_sharing_changes_nothing(const char *search) {
    static const char *const ways[] = {"--workers 1", "--workers 2", "--workers 5",
                                       "--workers 2 --no-share"};
    json_t *first = cli_json("search %s --workers 0", search);
    for (size_t w = 0; w < G_N_ELEMENTS(ways); w++) {
        json_t *other = cli_json("search %s %s", search, ways[w]);
        ck_assert_msg(json_equal(at(first, "candidates"), at(other, "candidates")), "%s", ways[w]);
        ck_assert_msg(json_equal(at(first, "final"), at(other, "final")), "%s", ways[w]);
    }
}

/* A saved model gives a row the same answer alone as among the others. */
static inline void assert_rows_are_independent(const char *fit, const char *data,
                                               const char *options) {
    output_of("gridtune fit %s --save model.gtm --force", fit);
    output_of("sed -n '1p;78p' %s > one.csv", data);
    ck_assert_str_eq(
        output_of("gridtune predict model.gtm one.csv %s", options),
        output_of("gridtune predict model.gtm %s %s | sed -n '1p;78p'", data, options));
}

#endif
