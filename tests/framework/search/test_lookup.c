/* The lookup table that "auto" gives its ensemble where rows repeat. */
#include "base/random.h"
#include "support/command.h"

#include <math.h>

/* 30 rows, each written twice, with a response that other rows say nothing of: 1 or -1, or one of
 * three classes. The first row has 1 or c0. new.csv has that row, and one that is very near it. */
static const char *write_twice(bool has_classes) {
    g_autoptr(GString) text = g_string_new("a,b,c,y\n");
    for (int i = 0; i < 60; i++) {
        int row = i % 30;
        g_string_append_printf(text, "%.4f,%.4f,%.4f,", sin(row * row), sin(2 * row * row),
                               sin(3 * row * row));
        if (has_classes)
            g_string_append_printf(text, "c%d\n", row % 3);
        else
            g_string_append_printf(text, "%d\n", row % 2 ? -1 : 1);
    }
    write_file("new.csv",
               format("a,b,c,y\n-0,0,0,%1$s\n1e-12,0,0,%1$s\n", has_classes ? "c0" : "1"));
    return format("%s --target y --metric %s", write_file("d.csv", text->str),
                  has_classes ? "cross_entropy" : "rmse");
}

TEST_EACH(a_repeat_gets_the_mean_of_its_copies_and_the_model, 2) {
    json_t *result = cli_json("search auto %s --test new.csv --save m.gtm", write_twice(_i));
    ck_assert(json_is_true(at(result, "ensemble.lookup")));
    ck_assert_double_gt(number_at(result, "ensemble.score"),
                        0.6); /* on copies it would be near 0.1 */
    ck_assert_double_eq(number_at(cli_json("summary m.gtm"), "lookup_rows"), 30);

    json_t *rows =
        at(cli_json("predict m.gtm new.csv %s", _i ? "--probabilities" : ""), "predictions");
    const char *part = _i ? "probabilities.c0" : "prediction";
    double repeated = number_at(rows, format("0.%s", part));
    double near = number_at(rows, format("1.%s", part));
    ck_assert_double_eq_tol(repeated, (2 + 0.3 * near) / 2.3, 1e-5);
    double loss = _i ? -log(repeated * near) / 2 : hypot(1 - repeated, 1 - near) / sqrt(2);
    ck_assert_double_eq_tol(number_at(result, "test.score"), loss, 1e-9);

    json_t *row =
        at(cli_json("explain m.gtm new.csv %s", _i ? "--class c0" : ""), "explanations.0");
    double total = number_at(row, "base");
    for (size_t p = 0; p < 3; p++)
        total += number_at(row, format("values.%zu", p));
    ck_assert_double_eq_tol(total, repeated, 1e-9);
}

/* With the table, the rmse on the training rows is 0.3 / 2.3 of what the rest of the model has. */
TEST(importance_is_measured_without_the_table) {
    cli_json("search auto %s --cv 3 --save m.gtm", write_twice(false));
    double with_table = number_at(cli_json("score m.gtm d.csv"), "scores.rmse");
    json_t *effects = cli_json("explain m.gtm d.csv --effects --metric rmse");
    ck_assert_double_eq_tol(number_at(effects, "score") * 0.3 / 2.3, with_table, 1e-6);
}

static const char *const without_lookup[] = {"--split-copies", "--test-fraction 0.3"};

TEST_EACH(there_is_none_unless_copies_are_kept_together_and_may_recur, 2) {
    json_t *result = cli_json("search auto %s --cv 2 %s", write_twice(false), without_lookup[_i]);
    ck_assert(json_is_false(at(result, "ensemble.lookup")));
}
