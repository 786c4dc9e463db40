/* What holds for svm and ksvm alike. */
#include "plugins/svm/cases.h"

static const char *const models[] = {"svm", "ksvm"};
#define EACH_MODEL(name) TEST_EACH(name, G_N_ELEMENTS(models))

EACH_MODEL(sharing_changes_no_bit_of_a_classification) {
    assert_sharing_changes_nothing(format("%s " GLASS " --cv 3 cost=0.5,8,64 gamma=0.05,2 "
                                          "kernel=radial,polynomial degree=2 "
                                          "--metric cross_entropy,error",
                                          models[_i]));
}

/* Each metric must ask for calibration by itself. Votes would score 34.5 for each wrong row. */
EACH_MODEL(every_metric_of_probabilities_gets_calibrated_ones) {
    static const char *const metrics[] = {"brier", "cross_entropy", "cross_entropy_sum"};
    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++) {
        json_t *result = cli_json("search %s " GLASS " --as-given --cv 3 --no-refit --metric %s",
                                  models[_i], metrics[m]);
        ck_assert_double_lt(number_at(result, "best.score"), 0.7 * number_at(result, "baseline"));
    }
}

EACH_MODEL(sharing_changes_no_bit_of_a_regression) {
    output_of("head -n 301 " EXAMPLE("concrete.csv") " > part.csv");
    assert_sharing_changes_nothing(format("%s part.csv 'compressive_strength ~ .' --cv 3 "
                                          "cost=1,4 epsilon=0.1,0.3 kernel=linear,radial",
                                          models[_i]));
}

EACH_MODEL(sharing_changes_no_bit_with_sparse_rows) {
    write_sparse("rows.svm", 150, 400, 40, 0.3);
    assert_sharing_changes_nothing(
        format("%s rows.svm --cv 3 scale=false cost=1,100,1e5 "
               "gamma=0.05,0.2 kernel=radial,sigmoid --metric cross_entropy",
               models[_i]));
}

EACH_MODEL(asking_for_probabilities_changes_no_label) {
    const char *search = format("search %s " GLASS " cost=1,8 --no-refit", models[_i]);
    json_t *plain = cli_json("%s", search);
    json_t *calibrated = cli_json("%s --metric error,cross_entropy", search);
    for (int c = 0; c < 2; c++)
        ck_assert(json_equal(at(plain, format("candidates.%d.folds", c)),
                             at(calibrated, format("candidates.%d.folds", c))));
    /* Guessing the classes' shares gives 1.51. */
    ck_assert_double_lt(number_at(calibrated, "best.scores.cross_entropy"), 0.95);
}

static double cross_entropy_of(const char *model, const char *search) {
    return number_at(cli_json("search %s %s 'y ~ .' --as-given --metric cross_entropy --no-refit",
                              model, search),
                     "best.score");
}

/* The classes are coin tosses, so the best that can be had is log 2. */
EACH_MODEL(copies_of_a_row_do_not_make_probabilities_confident) {
    gt_random random = {1};
    g_autoptr(GString) text = g_string_new("x,z,y\n");
    for (int i = 0; i < 400; i++) {
        for (int column = 0; column < 2; column++)
            g_string_append_printf(text, "%zu,", gt_random_below(&random, 1000000));
        g_string_append(text, gt_random_below(&random, 2) ? "a\n" : "b\n");
    }
    write_file("noise.csv", text->str);
    ck_assert_double_eq_tol(
        cross_entropy_of(models[_i], "noise.csv gamma=100 cost=100 --bootstrap 3"), M_LN2, 0.03);
}

/* A patient's visits are nearly the same, and the patient's class is a coin toss. Parting the
 * visits would make the model sure of itself, at a cost far above log 2. */
TEST_EACH(calibration_respects_groups_and_time, 2 * G_N_ELEMENTS(models)) {
    gt_random random = {1};
    g_autoptr(GString) text = g_string_new("patient,x,z,y\n");
    for (int patient = 0; patient < 150; patient++) {
        size_t x = gt_random_below(&random, 1000000), z = gt_random_below(&random, 1000000);
        char label = gt_random_below(&random, 2) ? 'a' : 'b';
        for (size_t visit = 0; visit < 4; visit++)
            g_string_append_printf(text, "%d,%zu,%zu,%c\n", patient, x + visit, z, label);
    }
    write_file("visits.csv", text->str);
    const char *search = format("visits.csv gamma=30 cost=100 --%s-column patient --holdout 0.4",
                                _i % 2 ? "group" : "time");
    ck_assert_double_eq_tol(cross_entropy_of(models[_i / 2], search), M_LN2, 0.08);
}

/* The level tells the class, with 200, 20 or 5 rows of each. Guessing gives log 2. */
TEST_EACH(rows_that_repeat_by_nature_still_give_sharp_probabilities, 3 * G_N_ELEMENTS(models)) {
    static const int n_levels[] = {2, 20, 80};
    g_autoptr(GString) text = g_string_new("x,y\n");
    for (int i = 0; i < 400; i++)
        g_string_append_printf(text, "level%d,%c\n", i % n_levels[_i % 3], 'a' + i % 2);
    write_file("levels.csv", text->str);
    ck_assert_double_lt(cross_entropy_of(models[_i / 3], "levels.csv gamma=1 cost=10"), 0.15);
}

/* 20 classes of 10 rows. With a `spacing` of 0 the rows are noise. */
static void write_clusters(size_t spacing) {
    gt_random random = {2};
    g_autoptr(GString) text = g_string_new("x,z,y\n");
    for (size_t i = 0; i < 200; i++) {
        size_t x = i % 5 * spacing + gt_random_below(&random, 1000);
        size_t z = i % 20 / 5 * spacing + gt_random_below(&random, 1000);
        g_string_append_printf(text, "%zu,%zu,c%zu\n", x, z, i % 20);
    }
    write_file("clusters.csv", text->str);
}

/* Platt's targets alone leave each of 19 rivals a ninth of the true class's odds: log(28 / 9). */
EACH_MODEL(many_small_classes_that_lie_apart_get_sure_probabilities) {
    write_clusters(5000);
    ck_assert_double_lt(cross_entropy_of(models[_i], "clusters.csv gamma=1 cost=10 --cv 5"), 0.05);
}

EACH_MODEL(many_small_classes_of_noise_get_even_probabilities) {
    write_clusters(0);
    ck_assert_double_eq_tol(cross_entropy_of(models[_i], "clusters.csv gamma=1 cost=10 --cv 5"),
                            log(20), 0.03);
}

EACH_MODEL(a_class_that_a_split_lacks_is_scored) {
    write_file("rare.csv", "x,y\n1,a\n2,a\n3,a\n4,a\n5,a\n11,b\n12,b\n13,b\n14,b\n30,c\n");
    json_t *result = cli_json("search %s rare.csv 'y ~ .' --loo --as-given cost=10 "
                              "--metric error,cross_entropy",
                              models[_i]);
    ck_assert_double_eq_tol(number_at(result, "best.score"), 0.1, 1e-12);
}

EACH_MODEL(a_split_with_one_class_predicts_that_class) {
    write_file("rare.csv", "x,y\n1,a\n2,a\n3,a\n4,a\n30,b\n");
    json_t *result = cli_json("search %s rare.csv 'y ~ .' --loo --as-given cost=10 "
                              "--metric error,cross_entropy,auc",
                              models[_i]);
    ck_assert_double_eq_tol(number_at(result, "best.score"), 0.2, 1e-12);
}

EACH_MODEL(a_higher_margin_means_the_second_class) {
    static const char *const files[] = {"x,y\n1,0\n2,0\n3,0\n4,0\n7,1\n8,1\n9,1\n10,1\n",
                                        "x,y\n10,1\n9,1\n8,1\n7,1\n4,0\n3,0\n2,0\n1,0\n"};
    for (size_t f = 0; f < G_N_ELEMENTS(files); f++) {
        json_t *result =
            cli_json("search %s %s 'y ~ .' --cv 2 --as-given kernel=linear --metric auc",
                     models[_i], write_file("line.csv", files[f]));
        ck_assert_double_eq(number_at(result, "best.score"), 1);
    }
}

EACH_MODEL(a_tube_wider_than_the_responses_gives_a_constant) {
    write_file("flat.csv", "x,y\n1,1.5\n2,2.25\n3,4.5\n");
    json_t *fit = cli_json("fit %s flat.csv 'y ~ .' epsilon=9 --save model.gtm", models[_i]);
    ck_assert_double_eq(summary_number(fit, "Support vectors: "), 0);
    assert_same_numbers(output_of("gridtune predict model.gtm flat.csv | tail -n +2"), "3 3 3",
                        1e-12);
}

EACH_MODEL(a_kernel_that_overflows_is_refused_with_the_way_out) {
    outcome result = shell(
        "gridtune fit %s " HEART " scale=false kernel=polynomial degree=40 gamma=4000", models[_i]);
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "overflows on these rows; use scale=true");
}

EACH_MODEL(a_row_on_which_the_kernel_overflows_gets_no_class) {
    write_file("line.csv", "x,y\n1,a\n2,a\n3,a\n4,b\n5,b\n6,b\n");
    output_of("gridtune fit %s line.csv 'y ~ .' kernel=polynomial --save model.gtm", models[_i]);
    for (int n_before = 0; n_before <= 20; n_before += 20) {
        outcome result = shell("(echo x; seq %d; echo 1e200) > far.csv && "
                               "gridtune predict model.gtm far.csv",
                               n_before);
        ck_assert_int_eq(result.status, 1);
        assert_contains(result.err, "the kernel overflows");
    }
}

EACH_MODEL(a_prediction_does_not_depend_on_its_batch) {
    static const char *const kernels[] = {"linear", "polynomial", "radial", "sigmoid"};
    const char *sparse = write_sparse("rows.svm", 150, 400, 40, 0.3);
    for (size_t k = 0; k < G_N_ELEMENTS(kernels); k++) {
        assert_rows_are_independent(format("%s " GLASS " kernel=%s", models[_i], kernels[k]),
                                    EXAMPLE("glass.csv"), "--probabilities");
        output_of(
            "gridtune fit %s %s kernel=%s --save sparse.gtm --force && head -n 2 %s > two.svm",
            models[_i], sparse, kernels[k], sparse);
        ck_assert_str_eq(
            output_of("gridtune predict sparse.gtm two.svm --probabilities"),
            output_of("gridtune predict sparse.gtm %s --probabilities | sed -n 1,3p", sparse));
    }
}

static void export_both(const char *fit, const char *data) {
    output_of("gridtune fit %s --save model.gtm && gridtune export model.gtm > exported && "
              "gridtune export model.gtm --prepared %s > prepared",
              fit, data);
}

EACH_MODEL(svm_predict_gives_our_classes_and_probabilities) {
    /* The classes first appear as 2, 0, 1. */
    write_sparse("rows.svm", 200, 30, 3, 0.3);
    output_of("tail -n +3 rows.svm > turned.svm");
    export_both(format("%s turned.svm kernel=polynomial degree=2 coef0=1", models[_i]), "rows.svm");
    assert_same_numbers(output_of("gridtune predict model.gtm rows.svm | tail -n +2"),
                        output_of("svm-predict -q prepared exported labels && cat labels"), 0);
    assert_same_numbers(
        output_of(
            "gridtune predict model.gtm rows.svm --probabilities | tail -n +2 | cut -d, -f2-"),
        output_of("svm-predict -q -b 1 prepared exported shares && awk 'NR > 1 {print $3, $4, $2}' "
                  "shares"),
        1e-4);
}

EACH_MODEL(svm_predict_gives_our_responses_on_their_own_scale) {
    export_both(format("%s " CONCRETE, models[_i]), EXAMPLE("concrete.csv"));
    assert_same_numbers(
        output_of("gridtune predict model.gtm " EXAMPLE("concrete.csv") " | tail -n +2"),
        output_of("svm-predict -q prepared exported responses && cat responses"), 1e-3);
}
