/* A model that holds out rows of its own, behind a step that saw the response. The classes are coin
 * tosses, so the lowest cross-entropy that can be had is log 2, and a model that the step has
 * flattered does far worse. */
#include "plugins/svm/cases.h"

enum {
    N_ROWS = 80,
    N_COLUMNS = 400
};

/* Column x0 is shifted by `signal` times the class. */
static void write_wide(size_t n_classes, double signal) {
    gt_random random = {7};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t j = 0; j < N_COLUMNS; j++)
        g_string_append_printf(text, "x%zu,", j);
    g_string_append(text, "y\n");
    for (size_t i = 0; i < N_ROWS; i++) {
        size_t label = gt_random_below(&random, n_classes);
        for (size_t j = 0; j < N_COLUMNS; j++)
            g_string_append_printf(text, "%.3f,",
                                   gt_random_unit(&random) + (j == 0) * signal * (double)label);
        g_string_append_printf(text, "c%zu\n", label);
    }
    write_file("wide.csv", text->str);
}

static double cross_entropy_of(const char *const search[2]) {
    return number_at(cli_json("search %s wide.csv --target y %s --as-given --no-refit --cv 4 "
                              "--metric cross_entropy",
                              search[0], search[1]),
                     "best.score");
}

static const char *const searches[][2] = {
    {"select+ksvm", "top=20"},
    {"select+svm", "top=20"},
    {"pls+ksvm", "components=3"},
    {"select+pca+ksvm", "top=20 components=5"},
    {"normalize+select+ksvm", "top=20"},
    {"pls+gbm", "components=3 n.trees=300 n.minobsinnode=3 early.stopping=10"},
    {"pls+mlp", "components=3 epochs=200 learning.rate=0.003"},
};

TEST_EACH(a_step_does_not_make_a_model_sure_of_noise, G_N_ELEMENTS(searches)) {
    write_wide(2, 0);
    ck_assert_double_lt(cross_entropy_of(searches[_i]), M_LN2 + 0.12);
}

TEST(nor_of_noise_in_four_classes) {
    write_wide(4, 0);
    ck_assert_double_lt(cross_entropy_of(searches[0]), log(4) + 0.12);
}

/* The inner splits meet the classes in other orders than the model does. */
TEST_EACH(a_real_signal_still_gives_sure_probabilities, 4) {
    write_wide(_i % 2 ? 4 : 2, 3);
    ck_assert_double_lt(
        cross_entropy_of((const char *[]){_i / 2 ? "select+svm" : "select+ksvm", "top=1 cost=8"}),
        0.1);
}

TEST_EACH(sharing_changes_no_bit_behind_a_step, 4) {
    static const char *const grids[] = {
        "select+ksvm " GLASS " top=3,6 cost=1,4 gamma=0.1,1 class.weights=none,inverse",
        "pca+pls+svm " HEART " pca:components=6,9 pls:components=2,4 cost=1,4 scale=true,false",
        "balance+gbm " HEART " method=smote,down n.trees=20,60 early.stopping=5",
        "select+ksvm rows.svm top=5,10 cost=1,2"};
    write_sparse("rows.svm", 90, 60, 10, 0.3);
    assert_sharing_changes_nothing(format("%s --cv 2 --metric cross_entropy", grids[_i]));
}

TEST(the_gap_holds_in_the_inner_splits) {
    g_autoptr(GString) text = g_string_new("t,x,y\n");
    for (size_t t = 0; t < 100; t++)
        g_string_append_printf(text, "%zu,%zu,c%zu\n", t, t * 37 % 101, t / 3 % 2);
    write_file("series.csv", text->str);
    const char *search = "gridtune search select+ksvm series.csv 'y ~ x' top=1 --as-given "
                         "--time-column t --holdout 0.2 --metric cross_entropy --gap";
    output_of("%s 10", search);
    assert_contains(shell("%s 50", search).err, "--gap leaves none before those to train on");
}
