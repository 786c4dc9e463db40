/* A fitted support vector machine, as the plugins svm and ksvm both make it. This module predicts
 * with one, saves and loads it, describes it, and exports it in LIBSVM's format. */
#ifndef PLUGINS_COMMON_SVM_MODEL_H
#define PLUGINS_COMMON_SVM_MODEL_H

#include "common/kernel/cache.h"

/* The shares of a call's memory that the kernel may take in fitting and in predicting. */
#define SVM_FIT_SHARE 0.7
#define SVM_PREDICT_SHARE 0.15

/* One decision function: the sum of coefficients[t] * kernel(row vectors[t], x), less `offset`. */
typedef struct svm_decision {
    size_t n_terms;
    const uint32_t *vectors;
    const double *coefficients; /* never 0; positive for the first class of a pair */
    double offset;
    /* The first class has the probability 1 / (1 + exp(slope * decision + intercept)). */
    double slope;
    double intercept;
    /* If not 0: in another model of the split, this pair's decision has the same terms, offset and
     * kernel if it has the same serial. */
    size_t serial;
} svm_decision;

typedef struct fitted_svm {
    kernel_function kernel;
    kernel_rows basis;  /* the training rows or, once loaded, the support vectors */
    kernel_panel panel; /* of the basis, once loaded; otherwise its width is 0 */
    /* The classes of the training rows, in order of first appearance. None in a regression. */
    size_t n_classes;
    const uint32_t *classes;
    /* One for a regression. Otherwise one for each pair of `classes`: (0, 1), (0, 2) ... (1, 2). */
    svm_decision *decisions;
    bool calibrated;
    bool searching;   /* other models on the same basis will predict the same rows */
    double objective; /* of the dual problems, summed; not saved */
} fitted_svm;

static inline size_t svm_n_decisions(size_t n_classes) {
    return n_classes == 0 ? 1 : n_classes * (n_classes - 1) / 2;
}

/* Training rows sorted into one block for each class. A regression has one block and no class. */
typedef struct class_blocks {
    size_t n_classes;
    size_t n_blocks;
    uint32_t *classes; /* in order of first appearance */
    size_t *starts;    /* n_blocks + 1 places in `rows` */
    uint32_t *rows;
} class_blocks;

static inline size_t class_block_size(const class_blocks *order, size_t r) {
    return order->starts[r + 1] - order->starts[r];
}

/* The arrays belong to the split. */
bool class_blocks_create(gridtune_call *call, const gridtune_rows *rows, class_blocks *order);

/* A model for `fit` to complete: its decisions are zeroed. NULL on failure. */
fitted_svm *fitted_svm_create(gridtune_call *call, const kernel_rows *training,
                              const class_blocks *order, const kernel_function *kernel);

/* Fails, saying why, if the kernel can exceed `limit` on rows of this squared norm. */
bool svm_check_kernel_bound(gridtune_call *call, const kernel_function *kernel, double squared_norm,
                            double limit);

/* The rows of the basis that some decision uses, by class. Its arrays belong to the call. */
typedef struct support_vectors {
    size_t count;
    uint32_t *rows;
    uint32_t *places; /* for each of those rows of the basis, its place in `rows` */
    size_t *starts;   /* where each class starts in `rows`, and where the last one ends */
} support_vectors;

bool support_vectors_find(gridtune_call *call, const fitted_svm *model, support_vectors *support);

/* Fills `values`, which has the panel's width, with a decision's value for each of its rows. */
void svm_decision_values(const svm_decision *decision, kernel_cache *cache, size_t slot,
                         const kernel_panel *panel, double *values);

static inline size_t svm_coupling_size(size_t k) {
    return 2 * k * (k + 1);
}

/* `work` has room for svm_coupling_size(k) numbers, and starts with each pair's log odds of its
 * first class. Returns the k classes' probabilities, which lie in `work`. */
const double *svm_couple_probabilities(size_t k, double *work);

/* Prints the lines of a summary that follow the type and the solver's parameters. */
bool fitted_svm_describe(gridtune_call *call, const fitted_svm *model);

/* `type` is LIBSVM's word for the problem, such as "c_svc". */
bool fitted_svm_export(gridtune_call *call, const fitted_svm *model, const char *type);

/* These go straight into a plugin's table. */
bool fitted_svm_predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                        const gridtune_output *output);
bool fitted_svm_explain(gridtune_call *call, const void *model, const gridtune_rows *rows,
                        gridtune_shapley *shapley);
bool fitted_svm_save(gridtune_call *call, const void *model);
bool fitted_svm_load(gridtune_call *call, const void *bytes, size_t size, void **model);

#endif
