/* Figures from kernlab come from ../svm/expected.R. */
#include "plugins/svm/cases.h"

static const char *const data_sets[] = {HEART, GLASS, CONCRETE, ATTRITION};
static const char *const kernels[] = {"linear cost=0.5", "radial cost=16", "polynomial coef0=1"};

TEST_EACH(it_reaches_the_objective_and_error_of_libsvm,
          G_N_ELEMENTS(data_sets) * G_N_ELEMENTS(kernels)) {
    const char *search =
        format("%s kernel=%s --as-given --cv 2", data_sets[_i / G_N_ELEMENTS(kernels)],
               kernels[_i % G_N_ELEMENTS(kernels)]);
    json_t *ours = cli_json("search ksvm %s", search);
    json_t *theirs = cli_json("search svm %s", search);
    double objective = summary_number(at(theirs, "final"), "Dual objective: ");
    ck_assert_double_eq_tol(summary_number(at(ours, "final"), "Dual objective: "), objective,
                            1e-3 * fabs(objective));
    ck_assert_double_eq_tol(number_at(ours, "best.score"), number_at(theirs, "best.score"),
                            fmax(0.005, 2.01 / number_at(ours, "rows")));
}

TEST(the_laplace_kernel_under_kernlabs_names_gives_kernlabs_objective) {
    json_t *fit = cli_json("fit ksvm " GLASS " type=C-svc kernel=laplacedot sigma=0.3 C=4");
    ck_assert_double_eq_tol(summary_number(fit, "Dual objective: "), -441.6123179, 0.01);
    ck_assert_double_eq_tol(summary_number(fit, "Support vectors: "), 188, 2.5);
}

TEST(an_automatic_sigma_is_near_that_of_kernlab) {
    json_t *fit = cli_json("fit ksvm " GLASS " sigma=auto");
    ck_assert_double_eq_tol(summary_number(fit, "gamma "), 0.3665, 0.06);
}

TEST(an_automatic_sigma_that_overflows_is_refused) {
    write_file("tiny.csv", "x,y\n1e-160,a\n2e-160,a\n3e-160,b\n4e-160,b\n");
    outcome result = shell("gridtune fit ksvm tiny.csv 'y ~ .' scale=false gamma=auto");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "too close together for gamma=auto; use scale=true");
}

TEST_EACH(a_row_of_weight_three_acts_as_three_copies, 2) {
    const char *data = _i ? EXAMPLE("concrete.csv") : EXAMPLE("glass.csv");
    const char *formula = _i ? "'compressive_strength ~ .'" : "'Type ~ .'";
    output_of("awk '{print $0 \",\" (NR == 1 ? \"w\" : NR %% 4 ? 1 : 3)}' %s > weighted.csv && "
              "awk '{print} NR %% 4 == 0 {print; print}' %s > copied.csv",
              data, data);
    const char *values = "scale=false gamma=0.001 cost=10";
    json_t *weighted = cli_json("fit ksvm weighted.csv %s --weight-column w %s", formula, values);
    double objective =
        summary_number(cli_json("fit svm copied.csv %s %s", formula, values), "Dual objective: ");
    ck_assert_double_eq_tol(summary_number(weighted, "Dual objective: "), objective,
                            1e-5 * fabs(objective));
}

TEST(class_weights_act_as_in_libsvm) {
    json_t *fit = cli_json("fit ksvm " GLASS " class.weights=inverse");
    double objective =
        summary_number(cli_json("fit svm " GLASS " class.weights=inverse"), "Dual objective: ");
    ck_assert_double_eq_tol(summary_number(fit, "Dual objective: "), objective,
                            1e-5 * fabs(objective));
}

TEST(probabilities_are_as_good_as_those_of_libsvm) {
    const char *search = HEART " --as-given cost=1 --repeats 3 --metric cross_entropy --no-refit";
    ck_assert_double_eq_tol(number_at(cli_json("search ksvm %s", search), "best.score"),
                            number_at(cli_json("search svm %s", search), "best.score"), 0.01);
}

TEST(a_linear_kernel_converges_at_the_highest_costs) {
    json_t *fit = cli_json("fit ksvm " ATTRITION " kernel=linear cost=32768");
    ck_assert(json_is_true(at(fit, "converged")));
}

TEST(a_tolerance_that_doubles_cannot_meet_ends_as_not_converged) {
    json_t *fit = cli_json("fit ksvm " HEART " tolerance=1e-30");
    ck_assert(json_is_false(at(fit, "converged")));
    ck_assert_double_eq_tol(summary_number(fit, "Dual objective: "),
                            summary_number(cli_json("fit svm " HEART), "Dual objective: "), 1e-3);
}

TEST(a_laplace_model_is_not_exported) {
    outcome result = shell("gridtune fit ksvm " HEART
                           " kernel=laplace --save model.gtm && gridtune export model.gtm");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "LIBSVM has no laplace kernel");
}
