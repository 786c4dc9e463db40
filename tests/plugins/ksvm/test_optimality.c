/* Random problems, checked against the optimality conditions with a kernel computed here. */
#include "base/random.h"
#include "common/svm/model.h"
#include "common/svm/schema.h"
#include "plugin/host.h"
#include "support/support.h"

#include <math.h>

/* The sanitizers are ten times as slow, and need fewer problems to reach all the code. */
#ifdef __SANITIZE_ADDRESS__
#define N_PROBLEMS 40
#else
#define N_PROBLEMS 120
#endif
#define TOLERANCE 1e-3

/* A kernel held in floats may cost a few tolerances, as it does in LIBSVM. */
#define SLACK (3 * TOLERANCE)

typedef struct problem {
    gridtune_layout layout;
    gridtune_rows rows; /* as the plugin gets them */
    double *x;
    double class_weights[4];
    gridtune_value values[SVM_N_PARAMETERS + 1];
} problem;

static void *numbers(size_t count) {
    return keep(g_new0(double, count), g_free);
}

static double between(gt_random *random, double low, double high) {
    return low + (high - low) * gt_random_unit(random);
}

static bool one_in(gt_random *random, size_t n) {
    return gt_random_below(random, n) == 0;
}

/* Noisy responses, and some rows that repeat another's columns. */
static void draw_rows(gt_random *random, double scale, double shift, double filled, problem *made) {
    size_t n = made->rows.n_rows;
    size_t p = made->layout.n_columns;
    size_t k = made->layout.n_classes;
    double *x = made->x = numbers(n * p);
    double *y = numbers(n);
    double *weights = one_in(random, 3) ? numbers(n) : NULL;
    for (size_t i = 0; i < n; i++) {
        bool repeats = i > 0 && one_in(random, 10);
        double signal = between(random, -0.5, 0.5);
        for (size_t c = 0; c < p; c++) {
            double drawn = gt_random_unit(random) < filled ? between(random, -1.7, 1.7) : 0;
            x[i * p + c] = repeats ? x[(i - 1) * p + c] : shift + scale * drawn;
            signal += sin(drawn * (double)(1 + c % 2));
        }
        y[i] = k ? floor((double)k * (0.5 + 0.49 * tanh(signal))) : signal;
        if (weights)
            weights[i] = between(random, 0.2, 3);
    }
    made->rows = (gridtune_rows){.n_rows = n, .x = x, .y = y, .weights = weights};
}

static void make_sparse(problem *made) {
    size_t p = made->layout.n_columns;
    size_t *starts = numbers(made->rows.n_rows + 1);
    uint32_t *columns = numbers(made->rows.n_rows * p);
    double *entries = numbers(made->rows.n_rows * p);
    size_t count = 0;
    for (size_t cell = 0; cell < made->rows.n_rows * p; cell++) {
        columns[count] = cell % p;
        entries[count] = made->x[cell];
        starts[cell / p + 1] = count += made->x[cell] != 0;
    }
    made->rows.x = NULL;
    made->rows.starts = starts;
    made->rows.columns = columns;
    made->rows.entries = entries;
}

static problem draw_problem(int number) {
    gt_random random = {gt_random_derive(7, number)};
    static const size_t n_classes[] = {0, 2, 2, 4};
    kernel_kind kind = number % KERNEL_N_KINDS;
    bool sparse = one_in(&random, 5);
    bool unscaled = !sparse && one_in(&random, 4);
    /* The first few have more free variables than a working set has slots. */
    bool crowded = number < 10 && kernel_measure_of(kind) == KERNEL_SQUARED_DISTANCE;
    /* In the next few, most rows have no near neighbour but their copies. */
    bool narrow = number >= 10 && number < 40 && kernel_measure_of(kind) == KERNEL_SQUARED_DISTANCE;
    problem made = {
        .layout = {.n_columns = sparse || crowded ? 60 : 1 + gt_random_below(&random, 9),
                   .n_classes = crowded ? (size_t)number / 5 * 2 : n_classes[number % 4],
                   .response_spread = 1},
        .rows.n_rows = crowded ? 1500 + 700 * (size_t)(kind == KERNEL_LAPLACE)
                               : 2 + gt_random_below(&random, 200)};
    made.layout.n_columns += narrow ? 8 : 0;
    made.rows.n_rows += narrow ? 250 : 0;
    double scale = unscaled ? 30 : 1;
    bool far = unscaled && kernel_measure_of(kind) == KERNEL_SQUARED_DISTANCE;
    double filled = sparse ? between(&random, 0.03, 0.2) : 1;
    draw_rows(&random, scale, far ? 1e6 : 0, filled, &made);
    if (sparse)
        make_sparse(&made);
    for (size_t c = 0; c < G_N_ELEMENTS(made.class_weights); c++)
        made.class_weights[c] = number % 3 ? 1 : between(&random, 0.3, 3);
    double width = (double)made.layout.n_columns * filled * scale * scale;
    double gamma = (crowded ? 1 : narrow ? 40 : exp2(between(&random, -5, 1))) / width;
    made.values[SVM_KERNEL] = (gridtune_value){kind, "some"};
    /* A whole power puts the cost on a ladder. */
    double power = between(&random, crowded ? 3 : -5, 15);
    made.values[SVM_COST].number = exp2(number / KERNEL_N_KINDS % 3 ? ceil(power) : power);
    made.values[SVM_GAMMA].number = kind == KERNEL_LAPLACE ? sqrt(gamma) : gamma;
    made.values[SVM_DEGREE].number = 1 + (double)gt_random_below(&random, 4);
    made.values[SVM_COEF0].number = between(&random, -1, 1);
    made.values[SVM_EPSILON].number = one_in(&random, 4) ? 0 : 0.1;
    made.values[SVM_TOLERANCE].number = TOLERANCE;
    return made;
}

static double kernel_between(const problem *task, size_t i, size_t j) {
    size_t p = task->layout.n_columns;
    double dot = 0;
    double distance = 0;
    for (size_t c = 0; c < p; c++) {
        double a = task->x[i * p + c];
        double b = task->x[j * p + c];
        dot += a * b;
        distance += (a - b) * (a - b);
    }
    double gamma = task->values[SVM_GAMMA].number;
    double inner = gamma * dot + task->values[SVM_COEF0].number;
    switch ((kernel_kind)task->values[SVM_KERNEL].number) {
    case KERNEL_POLYNOMIAL:
        return pow(inner, task->values[SVM_DEGREE].number);
    case KERNEL_RADIAL:
        return exp(-gamma * distance);
    case KERNEL_SIGMOID:
        return tanh(inner);
    case KERNEL_LAPLACE:
        return exp(-gamma * sqrt(distance));
    default:
        return dot;
    }
}

static double decision_at(const problem *task, const svm_decision *decision, size_t row) {
    long double sum = -decision->offset;
    for (size_t t = 0; t < decision->n_terms; t++)
        sum += (long double)decision->coefficients[t] *
               kernel_between(task, decision->vectors[t], row);
    return (double)sum;
}

/* A variable that could grow must not see its row short of the margin, nor one that could shrink
 * see it beyond. */
static void check_row(double value, double lower, double upper, double residual, double epsilon) {
    ck_assert_double_ge(value, lower);
    ck_assert_double_le(value, upper);
    if (value < upper)
        ck_assert_double_le(residual - (value < 0 ? -epsilon : epsilon), SLACK);
    if (value > lower)
        ck_assert_double_ge(residual + (value > 0 ? -epsilon : epsilon), -SLACK);
}

static void check_decision(const problem *task, const svm_decision *decision, size_t first,
                           size_t second) {
    const gridtune_rows *rows = &task->rows;
    double cost = task->values[SVM_COST].number;
    double *values = numbers(rows->n_rows);
    double sum = 0;
    for (size_t t = 0; t < decision->n_terms; t++)
        sum += values[decision->vectors[t]] = decision->coefficients[t];
    ck_assert_double_eq_tol(sum, 0, 1e-10 * cost);
    for (size_t i = 0; i < rows->n_rows; i++) {
        size_t label = task->layout.n_classes ? (size_t)rows->y[i] : 0;
        double weight = rows->weights ? rows->weights[i] : 1;
        double bound = (task->layout.n_classes ? cost * task->class_weights[label] : cost) * weight;
        if (task->layout.n_classes == 0)
            check_row(values[i], -bound, bound, rows->y[i] - decision_at(task, decision, i),
                      task->values[SVM_EPSILON].number);
        else if (label == first)
            check_row(values[i], 0, bound, 1 - decision_at(task, decision, i), 0);
        else if (label == second)
            check_row(values[i], -bound, 0, -1 - decision_at(task, decision, i), 0);
        else
            ck_assert_double_eq(values[i], 0);
    }
}

static gt_host host_for(const problem *task, size_t memory, size_t lanes) {
    char path[] = BUILD_DIR "/" PLUGIN_DIR "/ksvm.so";
    gt_plugin *plugin = gt_plugin_load(&(gt_source){.path = path}, NULL);
    ck_assert_ptr_nonnull(plugin);
    return (gt_host){.plugin = keep(plugin, (GDestroyNotify)gt_plugin_free),
                     .context = {.layout = &task->layout,
                                 .class_weights = task->class_weights,
                                 .memory = memory,
                                 .lanes = lanes,
                                 .kept = lanes > 1}};
}

static const double *predictions_of(const gt_host *host, const problem *task) {
    gt_memos memos = {0};
    gt_predict_request request = {.values = task->values,
                                  .rows = &task->rows,
                                  .outputs = task->layout.n_classes == 2 ? GT_OUTPUT_MARGINS : 0,
                                  .memos = &memos};
    gt_predictions predictions;
    ck_assert(gt_host_predict(host, &request, &predictions, NULL));
    gt_memos_end(&memos, GRIDTUNE_SPLIT);
    keep(predictions.numbers, g_free);
    return predictions.numbers + (request.outputs ? task->rows.n_rows : 0);
}

TEST_EACH(a_solution_meets_the_optimality_conditions, N_PROBLEMS) {
    problem task = draw_problem(_i);
    g_auto(gt_host) host = host_for(&task, 1 << 28, 1);
    ck_assert(gt_host_fit(&host, task.values, &task.rows, NULL));
    ck_assert(host.converged);
    const fitted_svm *model = host.model;
    const svm_decision *decision = model->decisions;
    for (size_t a = 0; a < model->n_classes; a++)
        for (size_t b = a + 1; b < model->n_classes; b++)
            check_decision(&task, decision++, model->classes[a], model->classes[b]);
    if (model->n_classes > 0)
        return;
    check_decision(&task, decision, 0, 0);
    const double *predicted = predictions_of(&host, &task);
    for (size_t i = 0; i < task.rows.n_rows; i += 7)
        ck_assert_double_eq_tol(predicted[i], decision_at(&task, decision, i), SLACK);
}

TEST_EACH(memory_threads_and_earlier_fits_change_no_bit, N_PROBLEMS / 2) {
    problem task = draw_problem(_i);
    g_auto(gt_host) ample = host_for(&task, 1 << 28, 1);
    problem earlier = task;
    earlier.values[SVM_GAMMA].number *= 2;
    earlier.values[SVM_COST].number /= 64;
    ck_assert(gt_host_fit(&ample, earlier.values, &task.rows, NULL));
    earlier.values[SVM_GAMMA] = task.values[SVM_GAMMA];
    ck_assert(gt_host_fit(&ample, earlier.values, &task.rows, NULL));
    /* The rung below, and then one of the other ladder. */
    for (int divisor = 4; _i % 2 && divisor > 1; divisor /= 2) {
        earlier.values[SVM_COST].number = task.values[SVM_COST].number / divisor;
        ck_assert(gt_host_fit(&ample, earlier.values, &task.rows, NULL));
    }
    ck_assert(gt_host_fit(&ample, task.values, &task.rows, NULL));

    const double *predictions = predictions_of(&ample, &task);
    for (int starved = 0; starved < 2; starved++) {
        g_auto(gt_host) other = host_for(&task, starved ? 1 : 1 << 28, 3);
        ck_assert(gt_host_fit(&other, task.values, &task.rows, NULL));
        ck_assert_double_eq(((fitted_svm *)ample.model)->objective,
                            ((fitted_svm *)other.model)->objective);
        ck_assert_mem_eq(predictions, predictions_of(&other, &task),
                         task.rows.n_rows * sizeof(double));
    }
}
