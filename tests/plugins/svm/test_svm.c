/* Figures from e1071 come from expected.R. */
#include "plugins/svm/cases.h"

TEST(the_heart_search_makes_the_errors_of_e1071) {
    static const int errors[] = {120, 44, 40, 42, 45, 43, 120, 120, 49, 42, 52, 67};
    json_t *result = cli_json("search svm %s --coding r cost=0.001,0.01,0.1,1,10,100 "
                              "kernel=linear,radial",
                              in_five_folds("heart.csv", "class"));
    ck_assert_uint_eq(json_array_size(at(result, "candidates")), G_N_ELEMENTS(errors));
    for (size_t c = 0; c < G_N_ELEMENTS(errors); c++) {
        json_t *candidate = at(result, format("candidates.%zu", c));
        long place = lround(log10(number_at(candidate, "params.cost"))) + 3;
        place += strcmp(text_at(candidate, "params.kernel"), "radial") == 0 ? 6 : 0;
        ck_assert_double_eq_tol(number_at(candidate, "score") * 270, errors[place], 1e-9);
    }
    ck_assert_str_eq(text_at(result, "best.params.kernel"), "linear");
    ck_assert_double_eq(number_at(result, "best.params.cost"), 0.1);
}

static const struct {
    const char *example;
    const char *response;
    const char *values;
    double score;
    double tolerance;
} e1071_scores[] = {
    {"heart.csv", "class", "type=nu-classification nu=0.4", 43 / 270.0, 1e-9},
    {"heart.csv", "class", "kernel=sigmoid coef0=-1", 41 / 270.0, 1e-9},
    /* The folds differ in size by a row. */
    {"glass.csv", "Type", "cost=4", 64 / 214.0, 2e-3},
    {"concrete.csv", "compressive_strength", "cost=4", 5.79854367, 1e-3},
    {"concrete.csv", "compressive_strength", "type=nu-regression cost=4", 5.885479198, 1e-3},
};

TEST_EACH(each_type_scores_as_in_e1071, G_N_ELEMENTS(e1071_scores)) {
    json_t *result = cli_json("search svm %s --coding r --as-given --no-refit %s",
                              in_five_folds(e1071_scores[_i].example, e1071_scores[_i].response),
                              e1071_scores[_i].values);
    ck_assert_double_eq_tol(number_at(result, "best.score"), e1071_scores[_i].score,
                            e1071_scores[_i].tolerance);
}

TEST(unscaled_glass_has_the_support_vectors_and_errors_of_e1071) {
    json_t *fit = cli_json("fit svm " GLASS " scale=false kernel=polynomial degree=4");
    ck_assert_double_eq(summary_number(fit, "Classes: "), 6);
    ck_assert_double_eq_tol(summary_number(fit, "Support vectors: "), 127, 2.5);
    ck_assert_double_eq_tol(number_at(fit, "training.error") * 214, 42, 2.5);
}

TEST(inverse_class_weights_act_as_in_e1071) {
    json_t *fit = cli_json("fit svm " GLASS " class.weights=inverse");
    ck_assert_double_eq(summary_number(fit, "Support vectors: "), 194);
    ck_assert_double_eq_tol(number_at(fit, "training.error") * 214, 53, 1e-9);
}

static const struct {
    size_t n_rows;
    size_t n_columns;
    size_t one_in;
    double separation;
} sparse_shapes[] = {
    {300, 8, 2, 0.3},    /* worked on as dense */
    {300, 400, 40, 0.3}, /* stays sparse */
    {8400, 6, 3, 3},     /* many rows */
};

TEST_EACH(sparse_rows_give_the_model_of_svm_train, G_N_ELEMENTS(sparse_shapes)) {
    write_sparse("rows.svm", sparse_shapes[_i].n_rows, sparse_shapes[_i].n_columns,
                 sparse_shapes[_i].one_in, sparse_shapes[_i].separation);
    json_t *fit = cli_json("fit svm rows.svm scale=false gamma=0.125 cost=2 --save model.gtm");
    const char *objective = output_of("svm-train -g 0.125 -c 2 rows.svm theirs | "
                                      "awk '/^obj/ {sum += $3} END {printf \"%%f\", sum}'");
    ck_assert_double_eq_tol(summary_number(fit, "Dual objective: "),
                            g_ascii_strtod(objective, NULL), 1e-3);
    assert_same_numbers(output_of("gridtune predict model.gtm rows.svm | tail -n +2"),
                        output_of("svm-predict -q rows.svm theirs labels && cat labels"), 0);
}

TEST(an_infeasible_nu_fails_its_own_cells_and_names_the_limit) {
    json_t *result = cli_json("search svm " ATTRITION " type=nu-classification nu=0.3,0.9");
    ck_assert_double_eq(number_at(result, "best.params.nu"), 0.3);
    ck_assert_str_eq(text_at(result, "candidates.1.status"), "failed");
    assert_contains(text_at(result, "candidates.1.reason"), "keep it below 0.32");
}

TEST(the_iteration_cap_is_reported_as_not_converged) {
    output_of("head -n 41 " EXAMPLE("heart.csv") " | cut -d, -f1,4,5,14 > few.csv");
    const char *fit = "fit svm few.csv 'class ~ .' scale=false kernel=linear";
    ck_assert(json_is_false(at(cli_json("%s cost=1e5", fit), "converged")));
    ck_assert(json_is_true(at(cli_json("%s cost=0.001", fit), "converged")));
}
