/* ksvm: the problems of svm, on a solver built for tuning. */
#include "common/citations.h"
#include "common/svm/schema.h"
#include "ksvm/suggest.h"
#include "ksvm/train.h"

#include <math.h>

/* A kernel cache of this size is enough to work well. It takes more if the allowance has it. */
#define USEFUL_CACHE 2.5e8

static const gridtune_parameter parameters[] = {
    [SVM_TYPE] = {.name = "type",
                  .help = "the problem to solve",
                  .type = GRIDTUNE_CHOICE,
                  .range = SVM_C_CLASSIFICATION "," SVM_EPS_REGRESSION,
                  .initial = "C-classification",
                  .classification = {.range = "C-classification"},
                  .regression = {.range = "eps-regression", .initial = "eps-regression"}},
    [SVM_KERNEL] = {SVM_KERNEL_FIELDS, .range = SVM_KERNELS ",laplace|laplacedot"},
    [SVM_COST] = {SVM_COST_FIELDS, .grid_unit = GRIDTUNE_PER_WEIGHT},
    [SVM_GAMMA] = {SVM_GAMMA_FIELDS, .words = "auto",
                   .active = "kernel=polynomial|radial|sigmoid|laplace"},
    [SVM_DEGREE] = {SVM_DEGREE_FIELDS},
    [SVM_COEF0] = {SVM_COEF0_FIELDS},
    [SVM_EPSILON] = {SVM_EPSILON_FIELDS},
    [SVM_TOLERANCE] = {SVM_TOLERANCE_FIELDS},
    {.name = "shrinking",
     .help = "has no effect here; it is taken so that svm's commands work unchanged",
     .type = GRIDTUNE_BOOLEAN,
     .initial = "true"},
    {0},
};

static const gridtune_citation citations[] = {
    {CITE_SUPPORT_VECTORS},
    {.role = "solver",
     .authors = "Rong-En Fan and Pai-Hsuen Chen and Chih-Jen Lin",
     .title = "Working set selection using second order information for training support vector "
              "machines",
     .journal = "Journal of Machine Learning Research",
     .year = "2005",
     .volume = "6",
     .pages = "1889--1918"},
    {.role = "parameter names and gamma=auto (ksvm is an independent implementation)",
     .authors = "Alexandros Karatzoglou and Alex Smola and Kurt Hornik and Achim Zeileis",
     .title = "kernlab -- An S4 Package for Kernel Methods in R",
     .journal = "Journal of Statistical Software",
     .year = "2004",
     .volume = "11",
     .pages = "1--20",
     .doi = "10.18637/jss.v011.i09"},
    {0},
};

static bool describe(gridtune_call *call, const void *fitted) {
    const fitted_svm *model = fitted;
    const gridtune_value *values = call->values;
    call->print(call, "Type: %s, cost %g", values[SVM_TYPE].word, values[SVM_COST].number);
    if (model->n_classes == 0)
        call->print(call, ", epsilon %g", values[SVM_EPSILON].number);
    call->print(call, "\n");
    return fitted_svm_describe(call, model);
}

static bool export_model(gridtune_call *call, const void *model) {
    return fitted_svm_export(call, model, call->layout->n_classes ? "c_svc" : "epsilon_svr");
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    double n_pairs = (double)n_rows * (double)n_rows;
    double tables = 48 * (double)n_rows * (double)(call->layout->n_classes + 4);
    return (gridtune_demand){.bytes = fmin(n_pairs * sizeof(double), USEFUL_CACHE) + tables +
                                      16 * (double)n_entries,
                             .cost = svm_relative_time(call, n_rows)};
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "ksvm",
    .version = "4",
    .title = "Support vector machine, on a vector solver built for tuning",
    .about = "Solves the same problems as svm, to the same stopping rule, much faster. Choose ksvm "
             "unless you need libsvm's own solutions or the nu types, which only svm has. It has "
             "svm's parameters and defaults, takes kernlab's names as aliases, and adds row "
             "weights and the laplace kernel. It is an independent implementation, not kernlab.",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_MARGINS |
             GRIDTUNE_WEIGHTS | GRIDTUNE_CLASS_WEIGHTS | GRIDTUNE_SPARSE | GRIDTUNE_SCALE |
             GRIDTUNE_SCALE_RESPONSE,
    .parameters = parameters,
    .fit = ksvm_fit,
    .predict = fitted_svm_predict,
    .explain = fitted_svm_explain,
    .save = fitted_svm_save,
    .load = fitted_svm_load,
    .describe = describe,
    .export_model = export_model,
    .estimate = estimate,
    .suggest = ksvm_suggest,
};
