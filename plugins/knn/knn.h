#ifndef PLUGINS_KNN_KNN_H
#define PLUGINS_KNN_KNN_H

#include "common/kernel/panel.h"

/* The parameters, and the choices of the second. */
enum {
    KNN_K,
    KNN_WEIGHTS
};
enum {
    KNN_UNIFORM,
    KNN_DISTANCE
};

typedef struct knn_model {
    kernel_rows training; /* with their responses */
    kernel_panel panel;
    size_t k;       /* the highest that it will be asked for */
    bool searching; /* other candidates will predict the same rows */
} knn_model;

/* The call's k, lowered to the number of training rows. */
static inline size_t knn_k(const gridtune_call *call, const kernel_rows *training) {
    double k = call->values[KNN_K].number;
    return k < (double)training->rows.n_rows ? (size_t)k : training->rows.n_rows;
}

bool knn_predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                 const gridtune_output *output);

#endif
