/* Defines the parameters and the plugin table of the model "linear". */
#include "common/scores.h"
#include "common/text_of.h"
#include "linear/model.h"

#include <linear.h>
#include <math.h>
#include <stdio.h>

/* In the order of the parameter's choices. */
static const linear_solver solvers[] = {
    {L2R_LR, "L2R_LR", "logistic loss, L2 penalty", 0.01},
    {L2R_L2LOSS_SVC_DUAL, "L2R_L2LOSS_SVC_DUAL", "squared hinge loss, L2 penalty, dual", 0.1},
    {L2R_L2LOSS_SVC, "L2R_L2LOSS_SVC", "squared hinge loss, L2 penalty", 0.01},
    {L2R_L1LOSS_SVC_DUAL, "L2R_L1LOSS_SVC_DUAL", "hinge loss, L2 penalty, dual", 0.1},
    {MCSVM_CS, "MCSVM_CS", "Crammer and Singer's many-class SVM", 0.1},
    {L1R_L2LOSS_SVC, "L1R_L2LOSS_SVC", "squared hinge loss, L1 penalty", 0.01},
    {L1R_LR, "L1R_LR", "logistic loss, L1 penalty", 0.01},
    {L2R_LR_DUAL, "L2R_LR_DUAL", "logistic loss, L2 penalty, dual", 0.1},
    {L2R_L2LOSS_SVR, "L2R_L2LOSS_SVR", "squared loss outside a tube, L2 penalty", 0.0001},
    {L2R_L2LOSS_SVR_DUAL, "L2R_L2LOSS_SVR_DUAL", "squared loss outside a tube, L2 penalty, dual",
     0.1},
    {L2R_L1LOSS_SVR_DUAL, "L2R_L1LOSS_SVR_DUAL", "absolute loss outside a tube, L2 penalty, dual",
     0.1},
};

static const gridtune_parameter parameters[LINEAR_N_PARAMETERS + 1] = {
    [LINEAR_SOLVER] =
        {.name = "solver",
         .help = "the loss, the penalty and the way of solving; LIBLINEAR's numbers work too",
         .type = GRIDTUNE_CHOICE,
         .range = "logistic|L2R_LR|0,squared-hinge-dual|L2R_L2LOSS_SVC_DUAL|1,"
                  "squared-hinge|L2R_L2LOSS_SVC|2,hinge|L2R_L1LOSS_SVC_DUAL|3,"
                  "crammer-singer|MCSVM_CS|4,l1-squared-hinge|L1R_L2LOSS_SVC|5,"
                  "l1-logistic|L1R_LR|6,logistic-dual|L2R_LR_DUAL|7,"
                  "squared-svr|L2R_L2LOSS_SVR|11,squared-svr-dual|L2R_L2LOSS_SVR_DUAL|12,"
                  "svr|L2R_L1LOSS_SVR_DUAL|13",
         .initial = "logistic",
         .aliases = "type",
         .refused_names = "penalty,loss,dual",
         .classification = {.range = "logistic,squared-hinge-dual,squared-hinge,hinge,"
                                     "crammer-singer,l1-squared-hinge,l1-logistic,logistic-dual"},
         .regression = {.range = "squared-svr,squared-svr-dual,svr", .initial = "squared-svr"}},
    [LINEAR_COST] = {.name = "cost",
                     .help = "the weight of the training loss against the penalty",
                     .type = GRIDTUNE_REAL,
                     .range = "1e-30..1e30",
                     .initial = "1",
                     .grid = "2^-10:10:2",
                     .aliases = "C",
                     .simpler = GRIDTUNE_LOWER},
    [LINEAR_EPSILON] = {.name = "epsilon",
                        .help = "half the width of the tube within which errors cost nothing",
                        .type = GRIDTUNE_REAL,
                        .range = "0..inf",
                        .initial = "0.1",
                        .aliases = "svr_eps",
                        .active = "task=regression",
                        .simpler = GRIDTUNE_HIGHER,
                        .hint = "LiblineaR's epsilon is called tolerance here"},
    [LINEAR_BIAS] = {.name = "bias",
                     .help = "the value of the constant column behind the intercept; -1 for none",
                     .type = GRIDTUNE_REAL,
                     .range = "-1..inf",
                     .initial = "1",
                     .aliases = "intercept_scaling",
                     .refused_names = "fit_intercept",
                     .hint = "bias=1 fits an intercept, and bias=-1 does not"},
    [LINEAR_TOLERANCE] = {.name = "tolerance",
                          .help = "when the solver stops; auto is LIBLINEAR's default for it",
                          .type = GRIDTUNE_REAL,
                          .range = "(0..inf)",
                          .initial = "auto",
                          .aliases = "tol",
                          .words = "auto"},
};

static const gridtune_citation citations[] = {
    {.role = "software",
     .authors = "Rong-En Fan and Kai-Wei Chang and Cho-Jui Hsieh and Xiang-Rui Wang and "
                "Chih-Jen Lin",
     .title = "LIBLINEAR: A Library for Large Linear Classification",
     .journal = "Journal of Machine Learning Research",
     .year = "2008",
     .volume = "9",
     .pages = "1871--1874",
     .url = "https://www.csie.ntu.edu.tw/~cjlin/liblinear"},
    {0},
};

const linear_solver *linear_solver_of(const gridtune_call *call) {
    return &solvers[(size_t)call->values[LINEAR_SOLVER].number];
}

linear_model *linear_model_new(gridtune_call *call, size_t n_labels) {
    linear_model *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *model);
    if (!model)
        return NULL;
    model->solver = linear_solver_of(call);
    model->bias = call->values[LINEAR_BIAS].number;
    model->n_labels = n_labels;
    model->n_vectors = n_labels > 2 || model->solver->type == MCSVM_CS ? n_labels : 1;
    model->n_features = call->layout->n_columns + (model->bias >= 0);
    return model;
}

bool linear_is_finite(const linear_model *model) {
    return all_finite(model->weights, model->n_features * model->n_vectors);
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    int type = linear_solver_of(call)->type;
    double n = (double)n_rows;
    double nodes = (double)n_entries + 2 * n;
    double columns = (double)call->layout->n_columns;
    double vectors = call->layout->n_classes > 2 ? (double)call->layout->n_classes : 1;
    double copies = type == L1R_L2LOSS_SVC || type == L1R_LR ? 2 : 1; /* these transpose the rows */
    double numbers = (10 + vectors) * (columns + n);
    return (gridtune_demand){
        .bytes = copies * nodes * sizeof(struct feature_node) + numbers * sizeof(double),
        .cost = (nodes + columns) * vectors * (1 + log1p(call->values[LINEAR_COST].number))};
}

/* The layout of LIBLINEAR's structs has changed under one soname. */
static const char *unavailable(void) {
    static _Thread_local char reason[128];
    if (liblinear_version == LIBLINEAR_VERSION)
        return NULL;
    snprintf(reason, sizeof reason,
             "it was built for LIBLINEAR version %d, but version %d is installed; build it again",
             LIBLINEAR_VERSION, liblinear_version);
    return reason;
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "linear",
    .version = "2, LIBLINEAR " TEXT_OF(LIBLINEAR_VERSION),
    .title = "Logistic regression and linear support vector machines",
    .about = "For many rows or many columns, above all for sparse data such as text. Fitted by "
             "LIBLINEAR.",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_MARGINS |
             GRIDTUNE_FREE_PROBABILITIES | GRIDTUNE_CLASS_WEIGHTS | GRIDTUNE_SPARSE |
             GRIDTUNE_SCALE | GRIDTUNE_SCALE_RESPONSE,
    .parameters = parameters,
    .probabilities_when = "solver=logistic|l1-logistic|logistic-dual",
    .fit = linear_fit,
    .predict = linear_predict,
    .explain = linear_explain,
    .save = linear_save,
    .load = linear_load,
    .describe = linear_describe,
    .importance = linear_importance,
    .export_model = linear_export,
    .estimate = estimate,
    .unavailable = unavailable,
};
