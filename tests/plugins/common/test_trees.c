/* What rpart, ranger and gbm must all do. */
#include "base/random.h"
#include "plugins/common/trees.h"

#include <math.h>

typedef struct tree_model {
    const char *name;
    const char *exact; /* values under which it fits a step function of one column */
    const char *grid;  /* over every parameter that shares work */
    const char *quick;
} tree_model;

static const tree_model models[] = {
    {"rpart", "minsplit=2 cp=0", "cp=0,0.003,0.03 maxdepth=2,5,30 minsplit=4,20", "cp=0.001"},
    {"ranger", "num.trees=3 replace=false sample.fraction=1 min.node.size=1",
     "num.trees=3,10 min.node.size=1,7,40 max.depth=0,3 mtry=1,5", "num.trees=8"},
    {"gbm", "n.trees=3 shrinkage=1 bag.fraction=1 n.minobsinnode=1 interaction.depth=20",
     "n.trees=1,7,20 interaction.depth=1,5", "n.trees=5 interaction.depth=6"},
};

enum {
    N_MODELS = G_N_ELEMENTS(models),
    N_TASKS = 3
};

static const char *const formulas[N_TASKS] = {"'number ~ . - two - many - w'",
                                              "'two ~ . - number - many - w'",
                                              "'many ~ . - number - two - w'"};

/* Columns of every kind, with gaps, and a response for each task. */
static const char *write_mixed(const char *path, int n_rows, int n_noise) {
    gt_random random = {7};
    GString *rows = g_string_new("smooth,gappy,sparse,few,lots,w,number,two,many");
    for (int column = 0; column < n_noise; column++)
        g_string_append_printf(rows, ",noise%d", column);
    for (int row = 0; row < n_rows; row++) {
        double smooth = gt_random_unit(&random), gappy = gt_random_unit(&random);
        size_t few = gt_random_below(&random, 5), lots = gt_random_below(&random, 70);
        double y = 2 * smooth + gappy + (few == 2) + (lots % 3 == 0) + gt_random_unit(&random);
        g_string_append_printf(rows, "\n%.5f,%.2f,%d,%s,l%zu,%g,%.4f,%s,c%d", smooth,
                               row % 7 ? gappy : NAN, row % 9 ? 0 : row % 5,
                               few ? format("f%zu", few) : "NA", lots, 0.5 + row % 4, y,
                               y > 2.5 ? "yes" : "no", (int)fmin(y, 4));
        for (int column = 0; column < n_noise; column++)
            g_string_append_printf(rows, ",%zu", gt_random_below(&random, 1000));
    }
    return save_text(path, rows);
}

static const char *output_of(const char *command) {
    outcome run = shell("%s", command);
    ck_assert_msg(run.status == 0, "%s: %s", command, run.err);
    return run.out;
}

static char **predict_steps(int model, const char *rows, const char *new_rows) {
    return fit_and_predict(models[model].name, write_file("steps.csv", rows),
                           format("'y ~ x' --task regression %s %s", models[model].exact,
                                  g_str_has_prefix(rows, "x,y\nl") ? "--factors x" : ""),
                           write_file("new.csv", new_rows), false);
}

static void assert_values(char **lines, const double *expected, size_t count) {
    for (size_t row = 0; row < count; row++)
        ck_assert_double_eq_tol(field_of(lines[row], 0), expected[row], 1e-5 * fabs(expected[row]));
}

#define ASSERT_VALUES(lines, ...)                                                                  \
    assert_values(lines, (const double[]){__VA_ARGS__},                                            \
                  sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

TEST_EACH(sharing_and_vector_width_change_no_bit, N_MODELS *N_TASKS * 2) {
    const tree_model *model = &models[_i % N_MODELS];
    bool weighted = _i >= N_MODELS * N_TASKS;
    const char *search = format(
        "gridtune search %s %s %s %s --cv 2 --json --metric %s %s", model->name,
        write_mixed("mixed.csv", 700, 1), formulas[_i / N_MODELS % N_TASKS], model->grid,
        _i / N_MODELS % N_TASKS ? "cross_entropy" : "rmse", weighted ? "--weight-column w" : "");
    const char *shared = output_of(search);
    ck_assert_ptr_null(strstr(shared, "\"failed\""));
    ck_assert(g_str_equal(shared, output_of(format("GRIDTUNE_ISA=avx2 %s --no-share", search))));
    ck_assert(
        g_str_equal(shared, output_of(format("GRIDTUNE_ISA=baseline %s --workers 0", search))));
}

/* The rows are enough for each model to use a second core. */
TEST_EACH(idle_cores_change_no_bit, N_MODELS * 2) {
    const tree_model *model = &models[_i % N_MODELS];
    const char *fit =
        format("gridtune fit %s %s %s %s --json", model->name, write_mixed("large.csv", 30000, 16),
               formulas[_i / N_MODELS * 2],
               _i == 2 ? "n.trees=3 bag.fraction=1 interaction.depth=3" : model->quick);
    ck_assert(g_str_equal(output_of(format("%s --workers 1", fit)),
                          output_of(format("%s --workers 2", fit))));
}

/* A fit and a split have different seeds, so this takes the models that can do without one. */
TEST_EACH(a_saved_model_scores_as_the_fitted_one_did, 2 * N_TASKS) {
    const char *model = _i % 2 ? "gbm" : "rpart", *metric = _i / 2 ? "cross_entropy" : "rmse";
    const char *arguments = format("%s %s %s", write_mixed("mixed.csv", 400, 0), formulas[_i / 2],
                                   _i % 2 ? "bag.fraction=1 interaction.depth=6" : "cp=0.004");
    json_t *search = cli_json("search %s %s --as-given --validation %s --metric %s", model,
                              arguments, write_mixed("more.csv", 600, 1), metric);
    cli_json("fit %s %s --save model.gtm", model, arguments);
    json_t *score = cli_json("score model.gtm more.csv --metric %s", metric);
    ck_assert_double_eq(number_at(score, format("scores.%s", metric)),
                        number_at(search, "best.score"));
}

TEST_EACH(a_row_alone_is_predicted_as_in_a_batch, N_MODELS *N_TASKS) {
    const tree_model *model = &models[_i % N_MODELS];
    const char *option = _i / N_MODELS ? "--probabilities" : "";
    char **batch = fit_and_predict(model->name, write_mixed("mixed.csv", 300, 0),
                                   format("%s %s", formulas[_i / N_MODELS], model->quick),
                                   "mixed.csv", *option);
    char **rows = split_text(read_file("mixed.csv"), "\n");
    for (int row = 0; row < 3; row++) {
        write_file("one.csv", format("%s\n%s\n", rows[0], rows[row + 1]));
        const char *alone = output_of(format("gridtune predict model.gtm one.csv %s", option));
        ck_assert_str_eq(split_text(alone, "\n")[1], batch[row]);
    }
}

TEST_EACH(a_threshold_is_a_midpoint_that_goes_right, N_MODELS) {
    ASSERT_VALUES(
        predict_steps(_i, "x,y\n-3,1\n-1,1\n2,5\n4,5\n", "x\n-1e300\n0.499\n0.5\n1e300\n"), 1, 1, 5,
        5);
}

TEST_EACH(neighbouring_doubles_can_be_separated, N_MODELS) {
    const char *rows = "x,y\n0.3,1\n0.30000000000000004,5\n-1e308,2\n1e308,7\n";
    ASSERT_VALUES(predict_steps(_i, rows, rows), 1, 5, 2, 7);
}

TEST_EACH(missing_values_learn_their_side, N_MODELS) {
    const char *new_rows = "x,z\nNA,0\n1,0\n4,0\n";
    ASSERT_VALUES(predict_steps(_i, "x,y\n1,1\n2,5\n3,5\n4,5\nNA,1\n", new_rows), 1, 1, 5);
    ASSERT_VALUES(predict_steps(_i, "x,y\n1,1\n2,1\n3,1\n4,5\nNA,5\n", new_rows), 5, 1, 5);
    ASSERT_VALUES(predict_steps(_i, "x,y\n1,1\n2,1\n3,1\nNA,9\nNA,9\n", new_rows), 9, 1, 1);
}

TEST_EACH(what_training_lacked_goes_to_the_larger_side, N_MODELS) {
    ASSERT_VALUES(predict_steps(_i, "x,y\n1,1\n2,5\n3,5\n", "x,z\nNA,0\n"), 5);
    ASSERT_VALUES(predict_steps(_i, "x,y\n1,1\n2,1\n3,5\n", "x,z\nNA,0\n"), 1);
    ASSERT_VALUES(predict_steps(_i, "x,y\na,1\na,1\nb,5\nb,5\nc,5\nc,5\n", "x\nnew\na\n"), 5, 1);
}

TEST_EACH(a_factor_splits_without_indicators, N_MODELS) {
    GString *rows = g_string_new("x,y\n");
    for (int row = 0; row < 600; row++)
        g_string_append_printf(rows, "l%03d,%d\n", row % 150, row % 150 % 3 ? 2 : 8);
    ASSERT_VALUES(predict_steps(_i, keep(g_string_free(rows, FALSE), g_free),
                                "x\nl000\nl001\nl063\nl064\nl147\nl149\n"),
                  8, 2, 8, 2, 8, 2);
}

/* The first 200 levels are the commonest, so they stay apart in gbm too. */
TEST_EACH(a_factor_can_have_more_levels_than_there_are_bins, 2) {
    GString *rows = g_string_new("x,y\n");
    for (int row = 0; row < 1200; row++) {
        int level = row < 800 ? row % 200 : 200 + row % 200;
        g_string_append_printf(rows, "l%03d,%d\n", level, level >= 200 ? 5 : level % 2 ? 2 : 8);
    }
    ASSERT_VALUES(predict_steps(2 * _i, keep(g_string_free(rows, FALSE), g_free),
                                "x\nl000\nl199\nl200\nl399\n"),
                  8, 2, 5, 5);
}

/* Quantiles alone would put the top 8 of these 2000 values in one bin. */
TEST_EACH(a_far_value_keeps_a_bin_of_its_own, N_MODELS) {
    GString *rows = g_string_new("x,y\n1e6,9\n");
    for (int x = 1; x < 2000; x++)
        g_string_append_printf(rows, "%d,1\n", x);
    ASSERT_VALUES(predict_steps(_i, keep(g_string_free(rows, FALSE), g_free), "x\n1999\n1e6\n"), 1,
                  9);
}

TEST_EACH(the_size_of_the_response_does_not_matter, N_MODELS) {
    const char *huge = "x,y\n1,1e150\n2,1e150\n3,3e150\n4,4e150\n";
    const char *tiny = "x,y\n1,1e-200\n2,1e-200\n3,3e-200\n4,4e-200\n";
    const char *offset = "x,y\n1,1000000000001\n2,1000000000001\n3,1000000000003\n";
    ASSERT_VALUES(predict_steps(_i, huge, huge), 1e150, 1e150, 3e150, 4e150);
    ASSERT_VALUES(predict_steps(_i, tiny, tiny), 1e-200, 1e-200, 3e-200, 4e-200);
    ck_assert_double_eq_tol(field_of(predict_steps(_i, offset, offset)[2], 0) - 1e12, 3, 1e-3);
}

TEST_EACH(the_size_of_the_weights_does_not_matter, N_MODELS * 2) {
    const char *w = _i < N_MODELS ? "e-200" : "e100";
    write_file("weighted.csv", format("x,y,w\n1,1,1%s\n2,1,2%s\n3,5,1%s\n4,5,3%s\n", w, w, w, w));
    const tree_model *model = &models[_i % N_MODELS];
    const char *arguments = format("'y ~ x' --task regression --weight-column w %s", model->exact);
    ASSERT_VALUES(fit_and_predict(model->name, "weighted.csv", arguments, "weighted.csv", false), 1,
                  1, 5, 5);
}

/* In scikit-learn these are shares, or words, or have no exact counterpart here. */
static const struct {
    const char *model;
    const char *given;
    const char *advice;
} foreign_values[] = {
    {"ranger", "max_features=1.0", "mtry=p for all"},
    {"ranger", "max_features=0.5", "mtry=0.5*p"},
    {"ranger", "max_features=sqrt", "mtry=sqrt(p)"},
    {"ranger", "max_depth=None", "max.depth=0"},
    {"ranger", "min_samples_leaf=0.1", "not a share"},
    {"ranger", "min_samples_split=4", "use min.node.size"},
    {"ranger", "bootstrap=false", "replace=false sample.fraction=1"},
    {"rpart", "min_samples_split=1.0", "not a share"},
    {"rpart", "min_samples_leaf=0.05", "not a share"},
    {"rpart", "max_depth=None", "maxdepth=30"},
    {"rpart", "ccp_alpha=0.01", "use cp"},
    {"gbm", "min_samples_leaf=0.05", "not a share"},
    {"gbm", "max_depth=3", "use interaction.depth"},
};

TEST_EACH(a_value_that_means_something_else_at_home_is_refused, G_N_ELEMENTS(foreign_values)) {
    outcome run = shell("gridtune fit %s %s 'class ~ .' %s", foreign_values[_i].model,
                        EXAMPLE("heart.csv"), foreign_values[_i].given);
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, foreign_values[_i].advice);
}

/* heart.csv has 13 predictors. */
TEST_EACH(mtry_takes_a_count_or_a_share_of_p, 4) {
    static const char *const given[] = {"max_features=1", "mtry=p", "mtry=0.5*p", "mtry=sqrt(p)"};
    static const int expected[] = {1, 13, 6, 3};
    json_t *model =
        cli_json("fit ranger %s 'class ~ .' num.trees=2 '%s'", EXAMPLE("heart.csv"), given[_i]);
    assert_contains(text_at(model, "summary"), format(" %d of 13 predictors", expected[_i]));
}

/* Each split holds out a whole class. A fit on n rows gives that class 1 / (n + 1). */
TEST_EACH(a_class_that_a_split_lacks_gets_one_rows_share, N_MODELS * 2) {
    const tree_model *model = &models[_i % N_MODELS];
    int n_classes = 2 + _i / N_MODELS;
    GString *rows = g_string_new("x,y,fold\n");
    for (int row = 0; row < 120; row++)
        g_string_append_printf(rows, "%d,c%d,%d\n", row % 11, row % n_classes, row % n_classes);
    json_t *result =
        cli_json("search %s %s 'y ~ x' %s --as-given --fold-column fold --metric cross_entropy",
                 model->name, save_text("classes.csv", rows), model->quick);
    int n_train = 120 - 120 / n_classes;
    ck_assert_double_eq_tol(number_at(result, "best.score"), log(n_train + 1), 1e-9);
}

/* The split on a lowers the squared error by 8 * 3^2 and that on b by 8 * 1^2, of 80 in all. */
TEST_EACH(importance_is_the_share_of_the_gain, N_MODELS) {
    write_file("sum.csv",
               "a,b,c,y\n0,0,0,0\n0,0,1,0\n0,1,0,2\n0,1,1,2\n1,0,0,6\n1,0,1,6\n1,1,0,8\n1,1,1,8\n");
    json_t *model = cli_json("fit %s sum.csv 'y ~ .' --task regression %s %s", models[_i].name,
                             models[_i].exact, _i == 1 ? "mtry=3" : "");
    ck_assert_double_eq_tol(number_at(model, "importance.a"), 90, 1e-3);
    ck_assert_double_eq_tol(number_at(model, "importance.b"), 10, 1e-3);
}

/* The same rows as a table and as LIBSVM text. Columns run from full to rare, and of every three
 * one is negative and one has both signs. The text spells out some zeros. */
static void write_sparse_and_dense(int n_classes) {
    enum {
        N_COLUMNS = 40
    };
    gt_random random = {3};
    GString *table = g_string_new("y"), *text = g_string_new(NULL);
    for (int j = 1; j <= N_COLUMNS; j++)
        g_string_append_printf(table, ",x%d", j);
    for (int row = 0; row < 900; row++) {
        double x[N_COLUMNS], y = gt_random_unit(&random);
        for (size_t j = 0; j < N_COLUMNS; j++) {
            double value = gt_random_unit(&random) - 0.5 * (double)(j % 3);
            x[j] = gt_random_below(&random, j + 1) ? 0 : value;
            y += x[j] * (double)(j % 4);
        }
        const char *response = format("%.5f", n_classes ? fmod(floor(fabs(y)), n_classes) : y);
        g_string_append_printf(table, "\n%s", response);
        g_string_append(text, response);
        for (int j = 0; j < N_COLUMNS; j++) {
            g_string_append_printf(table, ",%.5f", x[j]);
            if (x[j] != 0 || j == row % 300)
                g_string_append_printf(text, " %d:%.5f", j + 1, x[j]);
        }
        g_string_append_c(text, '\n');
    }
    save_text("twin.csv", table);
    save_text("twin.libsvm", text);
}

/* ranger breaks the ties of small nodes in another way for sparse rows, so its nodes stay large. */
TEST_EACH(sparse_rows_score_as_dense_ones, N_MODELS *N_TASKS) {
    static const char *const values[N_MODELS] = {
        "cp=0,0.01 minsplit=4,30", "num.trees=6 mtry=9,40 min.node.size=200",
        "n.trees=20 interaction.depth=8 n.minobsinnode=1,12"};
    int task = _i / N_MODELS;
    write_sparse_and_dense(task ? task + 1 : 0);
    const char *search =
        format("%s --cv 2 %s", values[_i % N_MODELS],
               task ? "--task classification --metric cross_entropy" : "--task regression");
    json_t *dense = cli_json("search %s twin.csv 'y ~ .' %s", models[_i % N_MODELS].name, search);
    json_t *sparse = cli_json("search %s twin.libsvm %s", models[_i % N_MODELS].name, search);
    ck_assert(json_equal(at(dense, "candidates"), at(sparse, "candidates")));
}

/* In full, these rows would take 32 GB. */
TEST_EACH(sparse_rows_stay_sparse, N_MODELS) {
    GString *text = g_string_new(NULL);
    for (int row = 0; row < 20000; row++)
        g_string_append_printf(text, "%s\n", row % 100 ? "1 1:1" : "5 1:1 200000:2");
    ASSERT_VALUES(fit_and_predict(models[_i].name, save_text("wide.libsvm", text),
                                  format("--task regression %s %s", models[_i].exact,
                                         _i == 1 ? "mtry=200000" : ""),
                                  write_file("new.libsvm", "0 200000:1.5\n0 7:1\n"), false),
                  5, 1);
}

/* Stored for every row, these columns would take 250 MB or more. */
TEST_EACH(negative_entries_stay_sparse, N_MODELS) {
    GString *text = g_string_new(NULL);
    for (int row = 0; row < 16000; row++)
        g_string_append_printf(text, "%s %d:-1\n", row % 100 ? "1" : "5 1:-2", 2 + row);
    ASSERT_VALUES(fit_and_predict(models[_i].name, save_text("signed.libsvm", text),
                                  format("--task regression --memory 100M %s %s", models[_i].exact,
                                         _i == 1 ? "mtry=16001" : ""),
                                  write_file("new.libsvm", "0 1:-1.5\n0 1:-0.5\n"), false),
                  5, 1);
}

/* Sets of 6,400 levels make the trees many times the size that gbm foresees, so two workers run
 * although the trees of each outgrow its half of the memory. */
TEST(a_fit_is_not_refused_for_sharing_the_memory) {
    GString *rows = g_string_new("x,y\n");
    for (int row = 0; row < 12800; row++)
        g_string_append_printf(rows, "l%d,%d\n", row / 2, row / 2 * 7919 % 1000);
    json_t *result = cli_json(
        "search gbm %s 'y ~ x' --factors x n.trees=1800 shrinkage=0.00001 "
        "interaction.depth=49 n.minobsinnode=1 bag.fraction=0.1 --as-given --cv 2 --no-refit "
        "--memory 160M --workers 2",
        save_text("levels.csv", rows));
    ck_assert_str_eq(text_at(result, "candidates.0.status"), "ok");
}

/* Ten million trees of about a hundred bytes or more each. */
TEST_EACH(trees_that_cannot_fit_in_memory_are_refused_at_once, 2) {
    outcome run =
        shell("gridtune fit %s %s %s %s.trees=10000000 --memory 500M", models[_i + 1].name,
              write_mixed("mixed.csv", 300, 0), formulas[0], _i ? "n" : "num");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "ask for fewer or smaller ones, or raise --memory");
}

/* The address sanitizer cannot start within a limit on the address space, and qemu-user ignores
 * the limit. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(EMULATED)
TEST(a_tree_that_malloc_refuses_fails_the_fit_with_its_reason) {
    write_file("few.csv", "x,y\n1,2\n2,7\n3,1\n4,9\n");
    outcome run = shell("ulimit -v 700000; gridtune fit gbm few.csv 'y ~ x' --task regression "
                        "n.trees=10000000 n.minobsinnode=1 --workers 1 --memory 8G");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "out of memory for a tree");
}
#endif

TEST_EACH(sparse_input_is_taken, N_MODELS) {
    write_file("rows.libsvm", "1 1:1\n1 1:2\n5 1:3\n5 1:4\n7 1:5\n");
    ASSERT_VALUES(fit_and_predict(models[_i].name, "rows.libsvm",
                                  format("--task regression %s", models[_i].exact), "rows.libsvm",
                                  false),
                  1, 1, 5, 5, 7);
}
