#include "base/radix_sort.h"
#include "base/random.h"
#include "metric/curves.h"
#include "metric/tally.h"
#include "support/support.h"

#include <stdlib.h>

enum {
    N_CLASSIFICATIONS = 7,
    N_CASES = 10
};

/* One case of expected.json, which make_expected.py wrote with scikit-learn. */
typedef struct example {
    const json_t *json;
    gt_design design;
    gt_frame frame;
    gt_subset rows;
    gt_predictions predictions;
} example;

static double *numbers_of(const json_t *array) {
    if (!json_is_array(array))
        return NULL;
    double *numbers = keep(g_new(double, json_array_size(array)), g_free);
    for (size_t i = 0; i < json_array_size(array); i++)
        numbers[i] = json_number_value(json_array_get(array, i));
    return numbers;
}

static void free_json(void *json) {
    json_decref(json);
}

static example *example_of(size_t n_classes, size_t positive, size_t n_rows, const double *y,
                           unsigned outputs, double *numbers) {
    example *self = keep(g_new0(example, 1), g_free);
    self->design = (gt_design){.task = n_classes ? GT_CLASSIFICATION : GT_REGRESSION,
                               .response = (char *)"y",
                               .n_classes = n_classes,
                               .positive = positive};
    self->frame = (gt_frame){.design = &self->design, .n_rows = n_rows, .y = y};
    self->rows = (gt_subset){n_rows, NULL};
    self->predictions = (gt_predictions){n_rows, n_classes, outputs, numbers};
    return self;
}

static example *load(int index) {
    json_t *all = keep(json_load_file(SOURCE_DIR "/tests/framework/metric/expected.json", 0, NULL),
                       free_json);
    ck_assert_uint_eq(json_array_size(at(all, "cases")), N_CASES);
    json_t *json = json_array_get(at(all, "cases"), index);
    size_t n_classes = number_at(json, "n_classes");
    example *self =
        example_of(n_classes, number_at(json, "positive"), json_array_size(at(json, "truth")),
                   numbers_of(at(json, "truth")), n_classes ? GT_OUTPUT_PROBABILITIES : 0,
                   numbers_of(at(json, "numbers")));
    self->json = json;
    self->frame.weights = numbers_of(at(json, "weights"));
    return self;
}

static double score(const example *self, const char *name) {
    g_autoptr(gt_metrics) metrics = gt_metrics_new(name, NULL, &self->design, NULL);
    double value = 0;
    ck_assert(gt_metrics_score(metrics, &self->frame, self->rows, self->predictions, &value, NULL));
    return value;
}

static void assert_near(const char *what, double value, double expected, double tolerance) {
    ck_assert_msg(fabs(value - expected) <= tolerance * fmax(1, fabs(expected)),
                  "%s is %.17g, not %.17g", what, value, expected);
}

TEST_EACH(every_metric_agrees_with_scikit_learn, N_CASES) {
    example *self = load(_i);
    g_autoptr(gt_metrics) all = gt_metrics_all(&self->design, self->predictions.outputs);
    ck_assert_uint_eq(all->count, json_object_size(at(self->json, "scores")));
    for (size_t m = 0; m < all->count; m++) {
        const char *name = all->items[m]->name;
        assert_near(name, score(self, name), number_at(at(self->json, "scores"), name), 1e-12);
    }
}

TEST_EACH(the_metrics_given_on_request_agree_too, N_CASES) {
    example *self = load(_i);
    const char *name = NULL;
    json_t *expected = NULL;
    json_object_foreach(at(self->json, "on_request"), name, expected) {
        assert_near(name, score(self, name), json_number_value(expected), 1e-12);
    }
}

TEST(a_count_of_zero_has_a_deviance_but_no_relative_error) {
    example *self = example_of(0, 0, 2, (double[]){0, 3}, 0, (double[]){4, 3});
    assert_near("Poisson", score(self, "poisson_deviance"), 2 * 4 / 2.0, 1e-15);
    assert_near("Tweedie", score(self, "tweedie_deviance:1.5"), 4 * sqrt(4) / 2, 1e-14);
    for (size_t i = 0; i < 2; i++) {
        g_autoptr(gt_metrics) metrics =
            gt_metrics_new(i ? "mape" : "gamma_deviance", NULL, &self->design, NULL);
        g_autoptr(GError) error = NULL;
        double value = 0;
        ck_assert(!gt_metrics_score(metrics, &self->frame, self->rows, self->predictions, &value,
                                    &error));
        assert_contains(error->message, "y has the value 0");
    }
}

TEST_EACH(a_bad_argument_is_refused, 5) {
    const char *const cases[][2] = {{"pinball:1", "between 0 and 1"},
                                    {"fbeta:", "above 0"},
                                    {"lift:ten", "not \"ten\""},
                                    {"tweedie_deviance:0.5", "at least 1"},
                                    {"poisson_deviance:2", "takes no argument"}};
    gt_task task = GT_TASK_UNKNOWN;
    g_autoptr(GError) error = NULL;
    ck_assert(!gt_metrics_task(cases[_i][0], NULL, &task, &error));
    assert_contains(error->message, cases[_i][1]);
}

/* The score of the tallies of three blocks, with the first counted `times` times. */
static double score_of_blocks(const example *self, const gt_metric *metric, double times) {
    uint8_t blocks[100];
    double sums[3 * 16] = {0};
    for (size_t i = 0; i < self->rows.n_rows; i++)
        blocks[i] = i % 3;
    size_t width = gt_metric_width(metric, self->design.n_classes);
    g_autofree gridtune_outcome *rows =
        gt_outcome_new(&self->frame, self->rows, self->predictions, NULL);
    ck_assert(
        gt_metric_tally(metric, rows, &(gt_tallies){3, width, blocks, 1, sums, 0, NULL}, NULL));
    for (size_t j = 0; j < width; j++)
        sums[j] = times * sums[j] + sums[width + j] + sums[2 * width + j];
    return gt_metric_impl_of(metric)->score(sums, self->design.n_classes, self->design.positive);
}

TEST_EACH(tallies_of_blocks_follow_a_change_in_their_weights, N_CASES) {
    const double times = 1.001;
    example *self = load(_i);
    example *heavier = load(_i);
    double weights[100];
    for (size_t i = 0; i < self->rows.n_rows; i++)
        weights[i] = (self->frame.weights ? self->frame.weights[i] : 1) * (i % 3 ? 1 : times);
    heavier->frame.weights = weights;
    g_autoptr(gt_metrics) all = gt_metrics_all(&self->design, self->predictions.outputs);
    for (size_t m = 0; m < all->count; m++) {
        const char *name = all->items[m]->name;
        assert_near(name, score_of_blocks(self, all->items[m], 1), score(self, name), 1e-12);
        assert_near(name, score_of_blocks(self, all->items[m], times), score(heavier, name), 2e-8);
    }
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(at(self->json, "on_request"), name, unused) {
        g_autoptr(gt_metrics) one = gt_metrics_new(name, NULL, &self->design, NULL);
        assert_near(name, score_of_blocks(self, one->items[0], times), score(heavier, name), 1e-7);
    }
}

static void assert_curve(const gt_curve *curve, const json_t *expected) {
    const double *numbers = numbers_of(expected);
    ck_assert_uint_eq(2 * curve->n_points, json_array_size(expected));
    for (size_t i = 0; i < curve->n_points; i++) {
        assert_near("x", curve->points[i].x, numbers[2 * i], 1e-12);
        assert_near("y", curve->points[i].y, numbers[2 * i + 1], 1e-12);
    }
}

TEST_EACH(the_confusion_matrix_and_curves_agree_with_scikit_learn, N_CLASSIFICATIONS) {
    example *self = load(_i);
    size_t label = self->design.positive;
    g_autofree double *matrix = gt_confusion(&self->frame, self->rows, self->predictions, NULL);
    const double *expected = numbers_of(at(self->json, "confusion"));
    for (size_t i = 0; i < self->design.n_classes * self->design.n_classes; i++)
        assert_near("a count", matrix[i], expected[i], 1e-12);
    g_autofree gt_curve *roc =
        gt_roc_curve(&self->frame, self->rows, self->predictions, label, 0, NULL);
    assert_curve(roc, at(self->json, "roc"));
    g_autofree gt_curve *calibration =
        gt_calibration_curve(&self->frame, self->rows, self->predictions, label, 5, NULL);
    if (!self->frame.weights)
        assert_curve(calibration, at(self->json, "calibration"));
}

TEST(a_thinned_curve_keeps_its_ends) {
    example *self = load(0);
    g_autofree gt_curve *roc =
        gt_roc_curve(&self->frame, self->rows, self->predictions, 1, 0.5, NULL);
    ck_assert_uint_le(roc->n_points, 6);
    ck_assert(roc->points[0].x == 0 && roc->points[0].y == 0);
    ck_assert(roc->points[roc->n_points - 1].x == 1 && roc->points[roc->n_points - 1].y == 1);
}

TEST_EACH(auc_is_never_flipped_whichever_class_is_positive, 2) {
    const double y[] = {0, 0, 0, 0, 0, 1, 1, 1, 1, 1};
    double numbers[20] = {0};
    example *self = example_of(2, _i, 10, y, GT_OUTPUT_MARGINS, numbers);
    for (int i = 0; i < 10; i++)
        numbers[10 + i] = i;
    ck_assert_double_eq(score(self, "auc"), 1);
    ck_assert_double_eq(score(self, "pr_auc"), 1);
    for (int i = 0; i < 10; i++)
        numbers[10 + i] = -i;
    ck_assert_double_eq(score(self, "auc"), 0);
}

TEST(margins_rank_the_rows_and_values_label_them_whatever_the_probabilities_say) {
    const double y[] = {0, 1};
    double numbers[] = {0, 1, /* margins */ -2, 3, /* probabilities */ 0.1, 0.9, 0.8, 0.2};
    example *self = example_of(2, 1, 2, y, GT_OUTPUT_MARGINS | GT_OUTPUT_PROBABILITIES, numbers);
    ck_assert_double_eq(score(self, "error"), 0);
    ck_assert_double_eq(score(self, "auc"), 1);
    assert_near("cross_entropy", score(self, "log_loss"), -(log(0.1) + log(0.2)) / 2, 1e-15);
}

TEST_EACH(cross_entropy_clamps_each_rows_probability_of_its_true_class, 2) {
    const double y[] = {1, 0, 1};
    double numbers[] = {1, 0, 0, /* probabilities */ 0.1, 0.9, 0.8, 0.2, 1, 0};
    example *self = example_of(2, _i, 3, y, GT_OUTPUT_PROBABILITIES, numbers);
    ck_assert_double_eq_tol(score(self, "cross_entropy_sum"), 34.8673, 5e-5);
    ck_assert_double_eq_tol(score(self, "cross_entropy"), 11.6224, 5e-5);
}

TEST_EACH(a_weight_of_three_counts_as_three_copies, N_CASES) {
    example *weighted = load(_i);
    example *copied = load(_i);
    size_t n = weighted->rows.n_rows;
    size_t k = weighted->design.n_classes;
    double weights[100];
    uint32_t rows[102];
    double numbers[102 * 5];
    copied->rows = (gt_subset){n + 2, rows};
    copied->predictions.n_rows = n + 2;
    copied->predictions.numbers = numbers;
    for (size_t i = 0; i < n + 2; i++) {
        rows[i] = i % n * (i < n);
        weights[i] = i ? 1 : 3;
        numbers[i] = weighted->predictions.numbers[rows[i]];
        memcpy(numbers + n + 2 + i * k, weighted->predictions.numbers + n + rows[i] * k,
               k * sizeof(double));
    }
    weighted->frame.weights = weights;
    copied->frame.weights = NULL;
    g_autoptr(gt_metrics) all = gt_metrics_all(&copied->design, copied->predictions.outputs);
    for (size_t m = 0; m < all->count; m++) {
        const char *name = all->items[m]->name;
        assert_near(name, score(weighted, name), score(copied, name), 1e-12);
    }
}

TEST_EACH(the_unit_of_the_weights_changes_no_score, 2 * N_CASES) {
    example *self = load(_i / 2);
    double *weights = keep(g_new(double, self->frame.n_rows), g_free);
    for (size_t i = 0; i < self->frame.n_rows; i++)
        weights[i] = (self->frame.weights ? self->frame.weights[i] : 1) * (_i % 2 ? 1e200 : 1e-200);
    self->frame.weights = weights;
    const char *name = NULL;
    json_t *expected = NULL;
    json_object_foreach(at(self->json, "scores"), name, expected) {
        if (!g_str_equal(name, "cross_entropy_sum"))
            assert_near(name, score(self, name), json_number_value(expected), 1e-9);
    }
}

TEST(a_metric_is_nan_where_the_rows_do_not_define_it) {
    const double y[] = {0, 0};
    double numbers[] = {0, 0, -1, -2};
    example *classes = example_of(2, 1, 2, y, GT_OUTPUT_MARGINS, numbers);
    const char *undefined[] = {"auc", "pr_auc", "recall", "precision", "f1", "kappa", "mcc"};
    for (size_t i = 0; i < G_N_ELEMENTS(undefined); i++)
        ck_assert_msg(isnan(score(classes, undefined[i])), "%s", undefined[i]);
    ck_assert_double_nan(score(example_of(0, 0, 2, y, 0, numbers), "r2"));
}

TEST(predicting_no_positives_scores_zero) {
    const double y[] = {0, 0, 1};
    double numbers[] = {0, 0, 0};
    const char *zero[] = {"precision", "recall", "f1", "kappa", "mcc"};
    for (size_t i = 0; i < G_N_ELEMENTS(zero); i++)
        ck_assert_double_eq(score(example_of(2, 1, 3, y, 0, numbers), zero[i]), 0);
}

TEST(names_ignore_case_blanks_and_repeats) {
    example *self = load(0);
    g_autoptr(gt_metrics) metrics =
        gt_metrics_new("AUC, log_loss,cross_entropy", NULL, &self->design, NULL);
    ck_assert_uint_eq(metrics->count, 2);
    ck_assert_str_eq(metrics->items[0]->name, "auc");
    ck_assert_str_eq(metrics->items[1]->name, "cross_entropy");
    ck_assert_uint_eq(metrics->outputs, GT_OUTPUT_MARGINS | GT_OUTPUT_PROBABILITIES);
}

TEST_EACH(a_wrong_list_of_metrics_is_explained, 3) {
    const char *cases[][2] = {{"acuracy", "did you mean \"accuracy\"?"},
                              {"auc,rmse", "auc is for classification, and rmse is for regression"},
                              {"auc,,error", "there is no metric \"\""}};
    g_autoptr(GError) error = NULL;
    gt_task task = GT_TASK_UNKNOWN;
    ck_assert(!gt_metrics_task(cases[_i][0], NULL, &task, &error));
    assert_contains(error->message, cases[_i][1]);
}

TEST(a_metric_of_the_other_task_is_refused) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(gt_metrics_new("rmse", NULL, &load(0)->design, &error));
    assert_contains(error->message, "rmse is for regression");
}

static double worst_miss(const gridtune_outcome *rows, void *factor) {
    double worst = 0;
    for (size_t i = 0; i < rows->n_rows; i++)
        worst = fmax(worst, fabs(rows->truth[i] - rows->predicted[i]));
    return worst * *(double *)factor;
}

TEST(a_callers_metric_selects_unless_others_are_named) {
    const double y[] = {1, 2, 3};
    double numbers[] = {1, 6, 2};
    double factor = 10;
    example *self = example_of(0, 0, 3, y, 0, numbers);
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(gridtune_metric));
    gridtune_metric worst = {.name = "worst", .score = worst_miss, .user = &factor};
    g_array_append_val(own, worst);
    g_autoptr(gt_metrics) alone = gt_metrics_new(NULL, own, &self->design, NULL);
    ck_assert_str_eq(alone->items[0]->name, "worst");
    g_autoptr(gt_metrics) both = gt_metrics_new("mae,worst", own, &self->design, NULL);
    double scores[2];
    ck_assert(gt_metrics_score(both, &self->frame, self->rows, self->predictions, scores, NULL));
    ck_assert_double_eq(scores[0], 5.0 / 3);
    ck_assert_double_eq(scores[1], 40);
}

TEST_EACH(ordering_is_stable_at_every_scale, 12) {
    enum {
        N = 3000
    };
    static double values[N];
    static gt_sort_item items[2 * N];
    gt_random random = {_i};
    size_t n = _i < 4 ? 30 + _i : N;
    for (size_t i = 0; i < n; i++) {
        double u = gt_random_unit(&random);
        double choices[] = {u - 0.5, floor(4 * u) * -0.0, 1 - u * 1e-13, exp(1400 * u - 700)};
        values[i] = choices[_i < 8 ? _i % 4 : (int)gt_random_below(&random, 4)];
        items[i] = gt_sort_item_of(values[i], i);
    }
    gt_radix_sort(items, n);
    size_t n_wrong = 0;
    for (size_t i = 1; i < n; i++) {
        double before = values[items[i - 1].row];
        double after = values[items[i].row];
        n_wrong += !(before < after || (before == after && items[i - 1].row < items[i].row));
    }
    ck_assert_uint_eq(n_wrong, 0);
}
