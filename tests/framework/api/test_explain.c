/* Shapley values. The expected ones come from the definition, on a table that has each combination
 * of its predictors once: there, what is known of a row is worth the mean prediction of the rows
 * that agree with it. */
#include "base/random.h"
#include "calls.h"
#include "support/command.h"

#include <math.h>

#define STORED SOURCE_DIR "/tests/framework/plugin/stored/"

enum {
    N_PREDICTORS = 5,
    N_ROWS = 4 * 4 * 2 * 4 * 2,
    NOISE = 4
};

static const size_t n_values[N_PREDICTORS] = {4, 4, 2, 4, 2};

static size_t value_of(size_t row, size_t predictor) {
    for (size_t p = 0; p < predictor; p++)
        row /= n_values[p];
    return row % n_values[predictor];
}

/* `a` is a factor, `b` is sometimes missing, and `noise` has no effect. */
static void write_combinations(void) {
    static const char *const shades[] = {"red", "green", "blue", "grey"};
    static const char *const sizes[] = {"-1", "0", "2.5", "NA"};
    g_autoptr(GString) rows = g_string_new("a,b,c,d,noise,y,two,three\n");
    for (size_t row = 0; row < N_ROWS; row++) {
        size_t a = value_of(row, 0), b = value_of(row, 1), c = value_of(row, 2);
        size_t d = value_of(row, 3);
        size_t y = 1 + 3 * (a % 2) + b * (c + 1) + d + (a == 2 && d > 1 && c ? 5 : 0);
        g_string_append_printf(rows, "%s,%s,%zu,%zu,%zu,%zu,%s,%s\n", shades[a], sizes[b], c, d,
                               value_of(row, NOISE), y, y > 8 ? "high" : "low",
                               y > 8   ? "high"
                               : y > 5 ? "middle"
                                       : "low");
    }
    write_file("all.csv", rows->str);
}

static gridtune_explanation *explain_file(const char *path, const char *options) {
    gridtune_model *model = NULL;
    gridtune_data *data = NULL;
    gridtune_explanation *explanation = NULL;
    assert_ok(gridtune_model_load("m.gtm", NULL, &model, &error));
    assert_ok(gridtune_data_read(path, NULL, &data, &error));
    assert_ok(gridtune_explain(KEEP(model, model), KEEP(data, data), options_of(options),
                               &explanation, &error));
    return keep(explanation, (GDestroyNotify)gridtune_explanation_free);
}

static const gridtune_record *fact(const gridtune_explanation *explanation, const char *name) {
    return gridtune_record_member(KEEP(gridtune_explanation_record(explanation), record), name);
}

/* `known` has a bit for each predictor. */
static double worth(const double *totals, size_t row, unsigned known) {
    double sum = 0, count = 0;
    for (size_t other = 0; other < N_ROWS; other++) {
        bool agrees = true;
        for (size_t p = 0; agrees && p < N_PREDICTORS; p++)
            agrees = !(known >> p & 1) || value_of(row, p) == value_of(other, p);
        sum += agrees ? totals[other] : 0;
        count += agrees;
    }
    return sum / count;
}

static double shapley_value(const double *totals, size_t row, size_t predictor) {
    double value = 0;
    for (unsigned known = 0; known < 1U << N_PREDICTORS; known++) {
        if (known >> predictor & 1)
            continue;
        double size = __builtin_popcount(known);
        value += tgamma(size + 1) * tgamma(N_PREDICTORS - size) / tgamma(N_PREDICTORS + 1) *
                 (worth(totals, row, known | 1U << predictor) - worth(totals, row, known));
    }
    return value;
}

static void assert_adds_up(const gridtune_explanation *explanation) {
    size_t count = gridtune_record_size(fact(explanation, "predictors"));
    for (size_t row = 0; row < (size_t)gridtune_record_integer(fact(explanation, "rows")); row++) {
        double sum = gridtune_explanation_bases(explanation)[row];
        for (size_t p = 0; p < count; p++)
            sum += gridtune_explanation_values(explanation)[row * count + p];
        double total = gridtune_explanation_totals(explanation)[row];
        if (!(fabs(sum - total) < 1e-9 * (1 + fabs(total))))
            ck_abort_msg("row %zu adds up to %.17g, and not to %.17g", row, sum, total);
    }
}

static void assert_follows_definition(const gridtune_explanation *explanation, double tolerance) {
    const double *totals = gridtune_explanation_totals(explanation);
    ck_assert_uint_eq(gridtune_record_size(fact(explanation, "predictors")), N_PREDICTORS);
    assert_adds_up(explanation);
    ck_assert_double_eq_tol(gridtune_explanation_bases(explanation)[0], worth(totals, 0, 0),
                            tolerance);
    for (size_t row = 2; row < N_ROWS; row += 29)
        for (size_t p = 0; p < N_PREDICTORS; p++)
            ck_assert_double_eq_tol(
                gridtune_explanation_values(explanation)[row * N_PREDICTORS + p],
                shapley_value(totals, row, p), tolerance);
}

static void fit_all(const char *model, const char *formula, const char *values) {
    write_combinations();
    output_of("gridtune fit %s all.csv '%s' %s --save m.gtm", model, formula, values);
}

static bool is_installed(const char *model) {
    return shell("gridtune models %s", model).status == 0;
}

#define ALL " ~ a + b + c + d + noise"
#define WHOLE_BAG "n.trees=20 interaction.depth=6 n.minobsinnode=2 bag.fraction=1"
#define WHOLE_SAMPLE "num.trees=5 replace=false sample.fraction=1"

static const struct {
    const char *model;
    const char *formula;
    const char *values;
    const char *kind;
} exact_cases[] = {
    {"rpart", "y" ALL, "cp=0.001 minsplit=4", "prediction"},
    {"rpart", "three" ALL, "cp=0.02", "probability"},
    {"ranger", "two" ALL, WHOLE_SAMPLE, "probability"},
    {"ranger", "three" ALL, WHOLE_SAMPLE, "probability"},
    {"gbm", "y" ALL, WHOLE_BAG, "prediction"},
    {"gbm", "two" ALL, WHOLE_BAG, "log_odds"},
    {"gbm", "three" ALL, WHOLE_BAG, "log_odds"},
    {"gbm", "y" ALL, WHOLE_BAG " distribution=poisson", "link"},
    {"lightgbm", "y" ALL, "num_iterations=10 min_data_in_leaf=4 min_data_per_group=4",
     "prediction"},
    {"xgboost", "y" ALL, "nrounds=10", "prediction"},
    {"lm", "log(y)" ALL " + I(d^2)", "", "link"},
    {"glm", "two" ALL, "lambda=0.01", "log_odds"},
    {"glm", "three" ALL, "lambda=0.01", "log_odds"},
    {"linear", "two" ALL, "", NULL},
    {"linear", "three" ALL, "", "decision_value"},
    {"ksvm", "y" ALL, "kernel=linear", "prediction"},
    {"svm", "two" ALL, "kernel=linear", "log_odds"},
    {"select+lm", "y" ALL, "top=4", "prediction"},
    {"normalize+glm", "two" ALL, "lambda=0.01", "log_odds"},
    {"select+gbm", "y" ALL, "top=3 " WHOLE_BAG, "prediction"},
};

TEST_EACH(trees_and_linear_models_give_the_values_of_the_definition, G_N_ELEMENTS(exact_cases)) {
    if (!is_installed(exact_cases[_i].model))
        return;
    fit_all(exact_cases[_i].model, exact_cases[_i].formula, exact_cases[_i].values);
    gridtune_explanation *explanation =
        explain_file("all.csv", g_str_has_prefix(exact_cases[_i].formula, "three") ? "class=middle"
                                                                                   : "link=true");
    ck_assert(gridtune_record_number(fact(explanation, "exact")) == 1);
    if (exact_cases[_i].kind)
        ck_assert_str_eq(gridtune_record_text(fact(explanation, "total_kind")),
                         exact_cases[_i].kind);
    /* An SVM's kernel has single precision. */
    assert_follows_definition(explanation, strstr(exact_cases[_i].model, "svm") ? 1e-4 : 1e-9);
    if (g_strcmp0(exact_cases[_i].kind, "prediction") == 0)
        ck_assert_double_eq(
            gridtune_explanation_totals(explanation)[7],
            number_at(cli_json("predict m.gtm all.csv"), "predictions.7.prediction"));
}

/* The responses run from 1 to 15. */
TEST_EACH(sampled_values_are_near_those_of_the_definition, 4) {
    static const char *const fits[][3] = {{"ksvm", "y" ALL, "cost=10"},
                                          {"knn", "y" ALL, "k=2"},
                                          {"pca+lm", "y" ALL, "components=5"},
                                          {"lm", "y" ALL " + b:c + a:d", ""}};
    if (!is_installed(fits[_i][0]))
        return;
    fit_all(fits[_i][0], fits[_i][1], fits[_i][2]);
    gridtune_explanation *explanation = explain_file("all.csv", "");
    ck_assert(gridtune_record_number(fact(explanation, "exact")) == 0);
    assert_follows_definition(explanation, 0.4);
    ck_assert_double_eq(gridtune_explanation_totals(explanation)[7],
                        number_at(cli_json("predict m.gtm all.csv"), "predictions.7.prediction"));
}

TEST(sampled_values_add_up_and_give_a_column_of_noise_about_nothing) {
    gt_random random = {3};
    g_autoptr(GString) rows = g_string_new("u,v,noise,y\n");
    for (size_t i = 0; i < 400; i++) {
        double u = gt_random_unit(&random), v = gt_random_unit(&random);
        double noise = gt_random_unit(&random), error = gt_random_unit(&random);
        g_string_append_printf(rows, "%g,%g,%g,%g\n", u, v, noise,
                               sin(5 * u) + 3 * u * v + error / 5);
    }
    write_file("d.csv", rows->str);
    output_of("gridtune fit knn d.csv 'y ~ .' k=15 --save m.gtm && head -61 d.csv > new.csv");
    gridtune_explanation *explanation = explain_file("new.csv", "");
    assert_adds_up(explanation);
    double sizes[3] = {0};
    for (size_t i = 0; i < 3 * (size_t)60; i++)
        sizes[i % 3] += fabs(gridtune_explanation_values(explanation)[i]);
    ck_assert_double_lt(sizes[2], 0.15 * fmin(sizes[0], sizes[1]));
}

TEST_EACH(a_row_has_the_same_values_alone_and_with_any_number_of_workers, 2) {
    fit_all(_i ? "knn" : "ranger", "three" ALL, _i ? "" : "num.trees=10");
    const char *last = output_of("gridtune explain m.gtm all.csv --workers 2 | tail -1");
    ck_assert_str_eq(output_of("sed -n '1p;$p' all.csv | gridtune explain m.gtm - --workers 0 | "
                               "tail -1"),
                     last);
    const char *reseeded = output_of("gridtune explain m.gtm all.csv --seed 2 | tail -1");
    ck_assert_int_eq(!g_str_equal(reseeded, last), _i);
}

TEST_EACH(the_total_is_that_of_the_class_which_the_output_names, 2) {
    fit_all(_i ? "knn" : "rpart", "two" ALL, "");
    json_t *predicted = cli_json("predict m.gtm all.csv --probabilities");
    for (size_t k = 0; k < 2; k++) {
        const char *label = k ? "low" : "high";
        gridtune_explanation *explanation = explain_file("all.csv", k ? "class=low" : "");
        assert_adds_up(explanation);
        ck_assert_str_eq(gridtune_record_text(fact(explanation, "total")),
                         format("the probability that two is \"%s\"", label));
        ck_assert_double_eq_tol(
            gridtune_explanation_totals(explanation)[40],
            number_at(predicted, format("predictions.40.probabilities.%s", label)), 1e-12);
    }
}

TEST(among_more_classes_each_row_is_explained_for_its_predicted_one) {
    fit_all("rpart", "three" ALL, "");
    ck_assert_str_eq(output_of("gridtune explain m.gtm all.csv | cut -d, -f1"),
                     output_of("gridtune predict m.gtm all.csv | sed 1s/.*/explained_class/"));
    gridtune_explanation *predicted = explain_file("all.csv", "");
    gridtune_explanation *low = explain_file("all.csv", "class=low");
    for (size_t i = 0; i < N_ROWS * (size_t)N_PREDICTORS; i++)
        if (gridtune_explanation_classes(predicted)[i / N_PREDICTORS] ==
            gridtune_explanation_classes(low)[0])
            ck_assert_double_eq(gridtune_explanation_values(predicted)[i],
                                gridtune_explanation_values(low)[i]);
}

TEST_EACH(the_total_of_a_transformed_response_is_the_prediction, 4) {
    static const char *const fits[][3] = {
        {"rpart", "log(y)" ALL, ""},
        {"knn", "sqrt(y)" ALL, ""},
        {"gbm", "y ~ a + b + c + offset(d / 10)", "distribution=poisson"},
        {"gbm", "y ~ a + b + c:noise + offset(d)", "n.trees=5"}};
    fit_all(fits[_i][0], fits[_i][1], fits[_i][2]);
    gridtune_explanation *explanation = explain_file("all.csv", "");
    assert_adds_up(explanation);
    json_t *predicted = cli_json("predict m.gtm all.csv");
    ck_assert_str_eq(gridtune_record_text(fact(explanation, "total")), "the predicted y");
    for (size_t row = 0; row < N_ROWS; row += 9)
        ck_assert_double_eq_tol(gridtune_explanation_totals(explanation)[row],
                                number_at(predicted, format("predictions.%zu.prediction", row)),
                                1e-9);
}

TEST_EACH(an_ensemble_is_explained, 3) {
    static const char *const searches[] = {
        "lm,rpart all.csv 'y" ALL "' rpart:cp=0.02", "lm,knn all.csv 'y" ALL "' knn:k=9",
        "rpart,knn all.csv 'two" ALL "' rpart:cp=0.1 knn:k=25 --metric logloss"};
    if (!is_installed("lm"))
        return;
    write_combinations();
    output_of("gridtune search %s --as-given --ensemble --save m.gtm", searches[_i]);
    ck_assert_uint_eq(json_array_size(at(cli_json("summary m.gtm"), "members")), 2);
    gridtune_explanation *explanation = explain_file("all.csv", "");
    ck_assert(gridtune_record_number(fact(explanation, "exact")) == (_i == 0));
    assert_follows_definition(explanation, (const double[]){1e-9, 0.2, 0.05}[_i]);
    ck_assert_double_eq_tol(
        gridtune_explanation_totals(explanation)[7],
        _i < 2 ? number_at(cli_json("predict m.gtm all.csv"), "predictions.7.prediction")
               : number_at(cli_json("predict m.gtm all.csv --probabilities"),
                           "predictions.7.probabilities.high"),
        1e-14);
}

/* y is 2 x1 - x3. Column 1 is in most rows, with the mean 2, and the others are not. */
TEST_EACH(sparse_rows_are_explained_by_their_columns, 2) {
    write_file("d.svm", "2 1:1\n6 1:3 2:1\n3 1:2 3:1\n4 1:2\n-4 3:4\n0 2:5\n4 1:2\n");
    const char *model = _i ? "pca+lm d.svm components=3" : "lm d.svm";
    if (!is_installed("lm"))
        return;
    output_of("gridtune fit %s --task regression --save m.gtm", model);
    json_t *row = at(cli_json("explain m.gtm d.svm --top 1"), "explanations.4");
    ck_assert_double_eq_tol(number_at(row, "values.0"), _i ? -4 : -20.0 / 7, 1e-6);
    ck_assert_double_eq_tol(number_at(row, "values.2"), _i ? -4 : -4 + 5.0 / 7, 1e-6);
    ck_assert_double_eq_tol(number_at(row, "total"), -4, 1e-6);
    if (!_i)
        ck_assert_str_eq(text_at(row, "reasons.0"), "column 3 = 4 lowers it by 3.29");
}

/* One split, on plan: the leaves are 10 and 50, and weigh 3 and 1. */
static void fit_plans(void) {
    write_file("d.csv", "id,=plan,total,w,y\n@1,+basic,1,1.5,10\n2,+basic,1,1.5,10\n"
                        "3,\"gold, yearly\",1,0.5,50\n4,\"gold, yearly\",1,0.5,50\n");
    output_of("gridtune fit rpart d.csv 'y ~ . - id' --weight-column w minsplit=2 "
              "--task regression --save m.gtm");
}

TEST(the_csv_has_kept_columns_base_predictors_and_total_and_text_stays_text) {
    fit_plans();
    outcome run = shell(
        "gridtune explain m.gtm d.csv --keep id | sed -n '1p;2p;4p' | sed 's/[.]0000[0-9]*,/,/'");
    ck_assert_str_eq(run.out,
                     "id,base,'=plan,shapley_total,total\n'@1,20,-10,0,10\n3,20,30,0,50\n");
    assert_contains(run.err, "note: The total is the predicted y. The Shapley values are exact.");
    ck_assert_str_eq(output_of("gridtune explain m.gtm d.csv --keep =plan | head -2"),
                     "'=plan,base,shapley_=plan,shapley_total,total\n'+basic,20,-10,0,10\n");
}

TEST(top_gives_the_main_reasons_in_words) {
    fit_plans();
    ck_assert_str_eq(output_of("gridtune explain m.gtm d.csv --top 5 | sed -n '1p;2p;4p'"),
                     "base,reason_1,reason_2,total\n20,'=plan = +basic lowers it by 10,,10\n"
                     "20,\"'=plan = gold, yearly raises it by 30\",,50\n");
    gridtune_explanation *explanation = explain_file("d.csv", "top=2");
    ck_assert_str_eq(gridtune_explanation_reason(explanation, 0, 0),
                     "=plan = +basic lowers it by 10");
    ck_assert_ptr_null(gridtune_explanation_reason(explanation, 0, 1));
    ck_assert_ptr_null(gridtune_explanation_reason(explanation, 4, 0));

    gridtune_model *model = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    assert_ok(gridtune_model_load("m.gtm", NULL, &model, &error));
    assert_ok(gridtune_write_explanations(KEEP(model, model),
                                          write_file("new.csv", "=plan,total\n,1\n"),
                                          options_of("top=1"), collect, text, &error));
    assert_contains(text->str, "missing =plan lowers it by 10");
}

TEST(a_reason_gives_the_value_of_a_variable_of_several_columns_and_rounds_a_long_one) {
    fit_all("rpart", "y ~ I(c - d)", "");
    assert_contains(output_of("gridtune explain m.gtm all.csv --top 1"), "I(c - d) = -3 raises it");
    fit_all("rpart", "y ~ d", "");
    assert_contains(
        output_of("gridtune explain m.gtm %s --top 1", write_file("new.csv", "d\n2.718281828\n")),
        "d = 2.71828 raises it");
    assert_contains(output_of("printf 'x,y\\n0,0\\n1,0.5\\n2,0.5\\n' > d.csv && "
                              "gridtune fit lm d.csv 'y ~ x' --save m.gtm > /dev/null && "
                              "gridtune explain m.gtm d.csv --top 1"),
                    "\n0.3333,x = 2 raises it by 0.25,0.5833\n");
}

TEST_EACH(a_model_of_the_released_version_is_explained, 4) {
    static const char *const models[] = {"gbm", "lightgbm", "glm", "knn"};
    if (!is_installed(models[_i]))
        return;
    output_of("cp " STORED "1/%s-numbers.gtm m.gtm", models[_i]);
    gridtune_explanation *explanation = explain_file(STORED "rows.csv", "");
    assert_adds_up(explanation);
    ck_assert_str_eq(gridtune_explanation_warning(explanation, 0)->code, "no_background");
    ck_assert_double_eq_tol(
        gridtune_explanation_totals(explanation)[1],
        number_at(cli_json("predict m.gtm " STORED "rows.csv"), "predictions.1.prediction"), 1e-9);
}

TEST(a_mistake_is_refused_before_any_output) {
    fit_plans();
    output_of("gridtune fit rpart " EXAMPLE("heart.csv") " 'class ~ .' --save heart.gtm");
    const char *const cases[][2] = {
        {"m.gtm d.csv --class 10", "a regression has no class"},
        {"heart.gtm " EXAMPLE("heart.csv") " --class presnt", "did you mean \"present\"?"},
        {"heart.gtm " EXAMPLE("heart.csv") " --class pr\xe9sent", "did you mean \"present\"?"},
        {"m.gtm d.csv --keep total", "two columns called \"total\""},
        {"m.gtm d.csv --top 0", "--top"},
        {"heart.gtm d.csv", "has no columns"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome run = shell("gridtune explain %s", cases[i][0]);
        ck_assert_int_ne(run.status, 0);
        ck_assert_str_eq(run.out, "");
        assert_contains(run.err, cases[i][1]);
    }
}
