/* svm: libsvm, with the parameters of R's e1071::svm. */
#include "common/citations.h"
#include "common/svm/calibration.h"
#include "common/svm/schema.h"
#include "common/text_of.h"
#include "svm/train.h"

#include <float.h>
#include <math.h>

/* A cache of this size is enough for libsvm to work well. It takes more if the memory limit allows.
 */
#define USEFUL_CACHE 2.5e8

enum {
    NU = SVM_N_PARAMETERS,
    SHRINKING
};

/* In the order of the choices of `type`. */
static const struct {
    int code;
    const char *word;
} types[] = {
    {C_SVC, "c_svc"}, {NU_SVC, "nu_svc"}, {EPSILON_SVR, "epsilon_svr"}, {NU_SVR, "nu_svr"}};

static const gridtune_parameter parameters[] = {
    [SVM_TYPE] = {.name = "type",
                  .help = "the problem to solve",
                  .type = GRIDTUNE_CHOICE,
                  .range =
                      SVM_C_CLASSIFICATION ",nu-classification|nu-svc|nu_svc," SVM_EPS_REGRESSION
                                           ",nu-regression|nu-svr|nu_svr",
                  .initial = "C-classification",
                  .classification = {.range = "C-classification,nu-classification"},
                  .regression = {.range = "eps-regression,nu-regression",
                                 .initial = "eps-regression"}},
    [SVM_KERNEL] = {SVM_KERNEL_FIELDS, .range = SVM_KERNELS},
    [SVM_COST] = {SVM_COST_FIELDS, .active = "type=C-classification|eps-regression|nu-regression"},
    [SVM_GAMMA] = {SVM_GAMMA_FIELDS, .active = "kernel=polynomial|radial|sigmoid"},
    [SVM_DEGREE] = {SVM_DEGREE_FIELDS},
    [SVM_COEF0] = {SVM_COEF0_FIELDS},
    [SVM_EPSILON] = {SVM_EPSILON_FIELDS},
    [SVM_TOLERANCE] = {SVM_TOLERANCE_FIELDS},
    [NU] = {.name = "nu",
            .help = "the least share of rows that become support vectors",
            .type = GRIDTUNE_REAL,
            .range = "(0..1]",
            .initial = "0.5",
            .grid = "0.1,0.3,0.5,0.7",
            .active = "type=nu-classification|nu-regression",
            .simpler = GRIDTUNE_HIGHER},
    [SHRINKING] = {.name = "shrinking",
                   .help = "whether the solver sets aside rows that seem settled",
                   .type = GRIDTUNE_BOOLEAN,
                   .initial = "true"},
    {0},
};

static const gridtune_citation citations[] = {
    {CITE_SUPPORT_VECTORS},
    {.role = "software",
     .authors = "Chih-Chung Chang and Chih-Jen Lin",
     .title = "LIBSVM: a library for support vector machines",
     .journal = "ACM Transactions on Intelligent Systems and Technology",
     .year = "2011",
     .volume = "2",
     .pages = "27:1--27:27",
     .url = "http://www.csie.ntu.edu.tw/~cjlin/libsvm"},
    {.role = "parameters and defaults",
     .authors = "David Meyer and Evgenia Dimitriadou and Kurt Hornik and Andreas Weingessel and "
                "Friedrich Leisch",
     .title = "e1071: Misc Functions of the Department of Statistics, Probability Theory Group "
              "(Formerly: E1071), TU Wien",
     .year = "2023",
     .url = "https://CRAN.R-project.org/package=e1071"},
    {0},
};

static int type_code(const gridtune_call *call) {
    return types[(size_t)call->values[SVM_TYPE].number].code;
}

static struct svm_parameter settings_for(const gridtune_call *call, const problem *split,
                                         const fitted_svm *model) {
    const gridtune_value *values = call->values;
    return (struct svm_parameter){
        .svm_type = type_code(call),
        .kernel_type = split->precomputed ? PRECOMPUTED : (int)model->kernel.kind,
        .degree = (int)model->kernel.degree,
        .gamma = model->kernel.gamma,
        .coef0 = model->kernel.coef0,
        .eps = values[SVM_TOLERANCE].number,
        .C = values[SVM_COST].number,
        .nu = values[NU].number,
        .p = values[SVM_EPSILON].number,
        .shrinking = values[SHRINKING].number != 0,
    };
}

/* Each pair of classes needs nu below 2 * min(n1, n2) / (n1 + n2). */
static bool check_nu(gridtune_call *call, const class_blocks *order) {
    if (call->class_weights)
        return call->fail(call, "libsvm cannot weight classes under type=nu-classification; use "
                                "type=C-classification");
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    for (size_t a = 0; a < order->n_classes; a++) {
        fewest = smaller(fewest, class_block_size(order, a));
        most = larger(most, class_block_size(order, a));
    }
    double nu = call->values[NU].number;
    double limit = 2 * (double)fewest / (double)(fewest + most);
    if (nu >= limit)
        return call->fail(call,
                          "nu=%g is infeasible for classes of %zu and %zu rows; keep it below %g",
                          nu, most, fewest, limit);
    return true;
}

static bool fit_rows(gridtune_call *call, const gridtune_rows *rows, void **fitted) {
    kernel_function kernel = svm_kernel_of(call);
    problem *split = problem_of_split(call, rows);
    if (!split)
        return false;
    if (!svm_check_kernel_bound(call, &kernel, split->largest_norm, FLT_MAX))
        return false;
    fitted_svm *model = fitted_svm_create(call, &split->training, &split->order, &kernel);
    if (!model)
        return false;
    *fitted = model;
    if (split->precomputed && !matrix_fill(call, &split->entries, &kernel))
        return false;
    return train_with_libsvm(call, split, settings_for(call, split, model), model);
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **fitted) {
    const problem *split = problem_of_split(call, rows);
    if (!split)
        return false;
    if (type_code(call) == NU_SVC && !check_nu(call, &split->order))
        return false;
    if (!fit_rows(call, rows, fitted))
        return false;
    return svm_calibrate_on_inner_splits(call, fit_rows, *fitted);
}

static bool describe(gridtune_call *call, const void *model) {
    const gridtune_value *values = call->values;
    int type = type_code(call);
    call->print(call, "Type: %s", values[SVM_TYPE].word);
    if (type != NU_SVC)
        call->print(call, ", cost %g", values[SVM_COST].number);
    if (type == NU_SVC || type == NU_SVR)
        call->print(call, ", nu %g", values[NU].number);
    if (type == EPSILON_SVR)
        call->print(call, ", epsilon %g", values[SVM_EPSILON].number);
    call->print(call, "\n");
    return fitted_svm_describe(call, model);
}

static bool export_model(gridtune_call *call, const void *model) {
    return fitted_svm_export(call, model, types[(size_t)call->values[SVM_TYPE].number].word);
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    double n_pairs = (double)n_rows * (double)n_rows;
    double nodes = (double)(n_entries + n_rows) * sizeof(struct svm_node);
    double fixed = problem_must_precompute(n_rows) ? matrix_bytes(n_rows) : nodes;
    return (gridtune_demand){.bytes = fixed + fmin(n_pairs * sizeof(float), USEFUL_CACHE),
                             .cost = svm_relative_time(call, n_rows)};
}

static const char *unavailable(void) {
    return libsvm_version == LIBSVM_VERSION ? NULL
                                            : "it was built for another version of libsvm than the "
                                              "one installed; build it again";
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "svm",
    .version = "4, LIBSVM " TEXT_OF(LIBSVM_VERSION),
    .title = "Support vector machine, solved by libsvm",
    .about = "Runs libsvm with the parameters and defaults of R's e1071::svm. Choose svm to "
             "reproduce libsvm's own solutions, or for nu-classification and nu-regression. "
             "Otherwise choose ksvm, which solves the same problems much faster and also takes "
             "row weights.",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_MARGINS |
             GRIDTUNE_CLASS_WEIGHTS | GRIDTUNE_SPARSE | GRIDTUNE_SCALE | GRIDTUNE_SCALE_RESPONSE,
    .parameters = parameters,
    .fit = fit,
    .predict = fitted_svm_predict,
    .explain = fitted_svm_explain,
    .save = fitted_svm_save,
    .load = fitted_svm_load,
    .describe = describe,
    .export_model = export_model,
    .estimate = estimate,
    .unavailable = unavailable,
};
