/* Scores that neither flatter nor mislead, through the command line and real models. */
#include "support/fake_search.h"

#include <math.h>

#define HEART EXAMPLE("heart.csv") " 'class ~ .'"
#define GLASS EXAMPLE("glass.csv") " 'Type ~ .'"

static double score_of(const char *arguments) {
    return number_at(cli_json("search %s --as-given --no-refit", arguments), "candidates.0.score");
}

/* ---- Uneven splits ---- */

static double wrong_from_row_54(const fake_search *self, G_GNUC_UNUSED const gt_trial *trial,
                                size_t row) {
    return row < 54 ? self->frame->y[row] : 1 - self->frame->y[row];
}

TEST(very_uneven_splits_count_each_row_once) {
    g_autoptr(GString) csv = g_string_new("site,x,y\n");
    for (size_t row = 0; row < 56; row++)
        g_string_append_printf(csv, "s%zu,%zu,%s\n", row < 54 ? row / 27 : row, row,
                               row % 2 ? "a" : "b");
    fake_search *self = fake_run(
        (fake_search){csv->str, "cost=1,2", wrong_from_row_54,
                      .options = {.frame.group_column = (char *)"site", .splits.loo = true}});
    ck_assert_double_eq_tol(self->best->scores[0], 2.0 / 56, 1e-15);
    ck_assert_double_eq_tol(self->analysis.baseline, 0.5, 1e-15);
}

static double off_by_row(const fake_search *self, G_GNUC_UNUSED const gt_trial *trial, size_t row) {
    return self->frame->y[row] + (double)row;
}

TEST(leave_one_out_heeds_the_weights_of_its_rows) {
    fake_search *self = fake_run((fake_search){
        "x,w,y\n1,1,0.5\n2,1,1.5\n3,2,2.5\n", "cost=1,2", off_by_row,
        .options = {
            .metric = (char *)"mae", .frame.weight_column = (char *)"w", .splits.loo = true}});
    ck_assert_double_eq_tol(self->best->scores[0], (0 + 1 + 2 * 2) / 4.0, 1e-15);
}

/* ---- Pooled fits ---- */

static const char *const constant_models[] = {
    "rpart " HEART " cp=1", "rpart " HEART " cp=1 class.weights=inverse", "rpart " GLASS " cp=1",
    "glm " HEART " lambda=10 alpha=1", "rpart " HEART " cp=1 --group-column age"};

TEST_EACH(a_constant_model_ranks_no_better_or_worse_than_chance, G_N_ELEMENTS(constant_models)) {
    ck_assert_double_eq_tol(score_of(format("%s --loo --metric auc", constant_models[_i])), 0.5,
                            1e-12);
    ck_assert_double_eq_tol(score_of(format("%s --loo --metric lift", constant_models[_i])), 1,
                            1e-12);
}

/* The points of the first line of this class in the report's ROC figure. */
static const char *roc_line(const char *report, const char *kind) {
    const char *opening = format("class=\"%s\" points=\"", kind);
    const char *points = strstr(strstr(report, "ROC curve"), opening) + strlen(opening);
    return format("%.*s", (int)strcspn(points, "\""), points);
}

TEST(the_roc_curve_of_a_constant_model_is_the_diagonal) {
    cli_json("search rpart " HEART " cp=1 --as-given --loo --metric auc --out run");
    const char *report = read_file("run/report.html");
    ck_assert_str_eq(roc_line(report, "line"), roc_line(report, "guide"));
}

static const char *const good_models[] = {"glm " HEART, "rpart " HEART " maxdepth=1 cp=0.01",
                                          "knn " HEART " k=5"};

TEST_EACH(a_good_model_keeps_about_its_k_fold_auc, G_N_ELEMENTS(good_models)) {
    ck_assert_double_eq_tol(score_of(format("%s --loo --metric auc", good_models[_i])),
                            score_of(format("%s --cv 10 --metric auc", good_models[_i])), 0.05);
}

static const char *const timid_models[] = {"glm " HEART " lambda=100 alpha=0",
                                           "glm " GLASS " lambda=100 alpha=0",
                                           "glm " HEART " lambda=100 alpha=0 --group-column age",
                                           "gbm " HEART " n.trees=5 shrinkage=0.001"};

TEST_EACH(so_does_one_that_barely_leaves_the_classes_shares, G_N_ELEMENTS(timid_models)) {
    ck_assert_double_eq_tol(score_of(format("%s --loo --metric auc", timid_models[_i])),
                            score_of(format("%s --cv 8 --metric auc", timid_models[_i])), 0.05);
}

TEST(rebalancing_evens_out_the_weights_of_rows) {
    shell("awk '{print $0 \",\" (NR == 1 ? \"w\" : 1 + NR %% 3)}' %s > weighted.csv",
          EXAMPLE("heart.csv"));
    const char *search =
        "glm weighted.csv --target class --weight-column w lambda=100 alpha=0 --metric auc";
    ck_assert_double_eq_tol(score_of(format("%s --loo", search)),
                            score_of(format("%s --cv 8", search)), 0.05);
}

TEST_EACH(only_a_ranking_metric_takes_a_row_of_each_class_from_training, 2) {
    fake_search *self = fake_open((fake_search){
        fake_two_classes(20), "cost=1,2",
        .options = {.metric = (char *)(_i ? "error,auc" : "error,f1"), .splits.loo = true}});
    for (size_t split = 0; split < 20; split++) {
        uint32_t room[19];
        gt_subset train = gt_splits_train(self->splits, split, room);
        size_t n_alike = 0;
        for (size_t i = 0; i < train.n_rows; i++) {
            ck_assert_uint_ne(train.rows[i], split);
            n_alike += train.rows[i] % 2 == split % 2;
        }
        ck_assert_uint_eq(n_alike, 9);
        ck_assert_uint_eq(train.n_rows - n_alike, _i ? 9 : 10);
    }
}

TEST(a_run_keeps_rebalanced_fits_apart_from_the_others) {
    const char *search = "search glm " HEART " lambda=100 alpha=0 --as-given --loo --out run";
    cli_json("%s", search);
    json_t *ranked = cli_json("%s --metric auc", search);
    ck_assert_double_eq(number_at(ranked, "fits.resumed"), 0);
    ck_assert_double_gt(number_at(ranked, "best.score"), 0.85);
    ck_assert_double_eq(number_at(cli_json("%s", search), "fits.resumed"), 270);
}

TEST(a_model_of_noise_gains_nothing_from_pooling) {
    g_autoptr(GString) csv = g_string_new("x,y\n");
    for (size_t row = 0; row < 400; row++)
        g_string_append_printf(csv, "%f,%s\n", fake_noise(5, row), row % 2 ? "a" : "b");
    write_file("noise.csv", csv->str);
    ck_assert_double_lt(score_of("knn noise.csv --target y k=3 --loo --metric auc"), 0.58);
    ck_assert_double_lt(score_of("rpart noise.csv --target y cp=0 --loo --metric auc"), 0.58);
    ck_assert_double_lt(score_of("glm noise.csv --target y lambda=100 alpha=0 --loo --metric auc"),
                        0.58);
}

TEST(a_constant_model_of_even_classes_agrees_by_chance_alone) {
    write_file("even.csv", fake_two_classes(20));
    const char *search = "rpart even.csv --target y cp=1 --loo --metric";
    ck_assert_double_eq(score_of(format("%s kappa", search)), 0);
    ck_assert_double_eq(score_of(format("%s mcc", search)), 0);
    ck_assert_double_eq(score_of(format("%s balanced_accuracy", search)), 0.5);
    ck_assert_double_eq(score_of(format("%s error", search)), 0.5);
    ck_assert_double_eq(score_of(format("%s accuracy", search)), 0.5);
}

static double undecided(G_GNUC_UNUSED const fake_search *self, G_GNUC_UNUSED const gt_trial *trial,
                        G_GNUC_UNUSED size_t row) {
    return 0.5;
}

/* ---- Baselines ---- */

TEST(the_baseline_auc_in_time_is_a_half) {
    g_autoptr(GString) csv = g_string_new("t,x,y\n");
    for (size_t row = 0; row < 60; row++)
        g_string_append_printf(csv, "%zu,%zu,%s\n", row, row,
                               row > 25 && row % 5 ? "a"
                               : row == 3          ? "a"
                                                   : "b");
    fake_search *self = fake_run(
        (fake_search){csv->str, "cost=1,2", undecided,
                      .options = {.metric = (char *)"auc", .frame.time_column = (char *)"t"}});
    ck_assert(self->score_table->pooled[0]);
    ck_assert_double_eq(self->analysis.baseline, 0.5);
}

TEST(the_baseline_is_the_constant_that_suits_the_metric) {
    const struct {
        const char *metric;
        double score;
    } cases[] = {
        {"mae", (3 + 2 + 0 + 4 + 96) / 5.0},                      /* from 4 */
        {"pinball:0.3", (0.7 + 0.3 * (2 + 6 + 98)) / 5},          /* from 2 */
        {"mape", (1 / 2.0 + 3 / 4.0 + 7 / 8.0 + 99 / 100.0) / 5}, /* from 1 */
        {"huber:0.5", 0.5 * (3 + 2 + 4 + 96 - 4 * 0.25) / 5},     /* from 4 */
        {"poisson_deviance", 2 *
                                 (log(1 / 23.0) + 2 * log(2 / 23.0) + 4 * log(4 / 23.0) +
                                  8 * log(8 / 23.0) + 100 * log(100 / 23.0)) /
                                 5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        fake_search *self = fake_run(
            (fake_search){"x,y\n1,1\n2,2\n3,4\n4,8\n5,100\n", "cost=1,2", off_by_row,
                          .options = {.metric = (char *)cases[i].metric,
                                      .frame = {.task = GT_REGRESSION, .task_reason = "--task"},
                                      .splits.loo = true}});
        ck_assert_double_eq_tol(self->analysis.baseline, cases[i].score, 1e-12);
    }
}

TEST(the_baseline_of_f1_calls_every_row_positive) {
    /* 120 of the 270 rows are positive. */
    json_t *result = cli_json("search rpart " HEART " cp=0.01 --as-given --metric f1");
    ck_assert_double_eq_tol(number_at(result, "baseline"), 2 * 120.0 / (120 + 270), 1e-12);
}
