#include "svm/train.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* libsvm stops after this many iterations, or after 100 for each variable if that is more. */
#define ITERATION_CAP 10000000

/* ---- libsvm tells how a solve ended only in the text that it prints ---- */

typedef struct tally {
    double objective;
    size_t n_capped;
} tally;

/* A calibration's inner fits print too, and each ends with the line that ends the whole fit. So a
 * solve counts once another follows it directly, or once it is known to be the last. */
static _Thread_local struct {
    tally counted;
    tally latest;
    bool latest_ended_a_fit;
} heard;

static void count_latest(void) {
    heard.counted.objective += heard.latest.objective;
    heard.counted.n_capped += heard.latest.n_capped;
}

static const char *after(const char *text, const char *key) {
    const char *found = strstr(text, key);
    return found ? found + strlen(key) : NULL;
}

static void listen(const char *text) {
    const char *iterations = after(text, "#iter = ");
    const char *objective = after(text, "obj = ");
    if (iterations) {
        if (!heard.latest_ended_a_fit)
            count_latest();
        long count = strtol(iterations, NULL, 10);
        heard.latest = (tally){.n_capped = count >= ITERATION_CAP && count % 100 == 0};
        heard.latest_ended_a_fit = false;
    }
    if (objective)
        heard.latest.objective = strtod(objective, NULL);
    if (after(text, "Total nSV"))
        heard.latest_ended_a_fit = true;
}

/* ---- From libsvm's model to a machine ---- */

typedef struct copying {
    const struct svm_model *trained;
    const uint32_t *rows; /* the training row at each of libsvm's places */
    uint32_t *vectors;    /* where the next term goes */
    double *coefficients;
    bool finite;
} copying;

static void copy_terms(copying *copy, size_t against, int first, int count) {
    for (int s = first; s < first + count; s++) {
        double coefficient = copy->trained->sv_coef[against][s];
        copy->finite &= isfinite(coefficient) != 0;
        if (coefficient != 0) {
            *copy->vectors++ = copy->rows[copy->trained->sv_indices[s] - 1];
            *copy->coefficients++ = coefficient;
        }
    }
}

static void begin_decision(copying *copy, size_t d, machine *model) {
    model->decisions[d] = (machine_decision){
        .vectors = copy->vectors,
        .coefficients = copy->coefficients,
        .offset = copy->trained->rho[d],
        .slope = model->calibrated ? copy->trained->probA[d] : 0,
        .intercept = model->calibrated ? copy->trained->probB[d] : 0,
    };
}

static void end_decision(copying *copy, machine_decision *decision) {
    decision->n_terms = (size_t)(copy->vectors - decision->vectors);
    copy->finite &= isfinite(decision->offset + decision->slope + decision->intercept) != 0;
}

static void copy_decisions(copying *copy, machine *model) {
    if (model->n_classes == 0) {
        begin_decision(copy, 0, model);
        copy_terms(copy, 0, 0, copy->trained->l);
        end_decision(copy, model->decisions);
    }
    const int *counts = copy->trained->nSV;
    size_t d = 0;
    int first_of_a = 0;
    for (size_t a = 0; a < model->n_classes; first_of_a += counts[a++]) {
        int first_of_b = first_of_a + counts[a];
        for (size_t b = a + 1; b < model->n_classes; first_of_b += counts[b++], d++) {
            begin_decision(copy, d, model);
            copy_terms(copy, b - 1, first_of_a, counts[a]);
            copy_terms(copy, a, first_of_b, counts[b]);
            end_decision(copy, &model->decisions[d]);
        }
    }
}

static bool copy_model(gridtune_call *call, const problem *split, const struct svm_model *trained,
                       machine *model) {
    size_t most = (size_t)trained->l * (size_t)(trained->nr_class - 1);
    copying copy = {.trained = trained, .rows = split->order.rows, .finite = true};
    if (!(copy.vectors = call->allocate(call, GRIDTUNE_MODEL, most, sizeof *copy.vectors)) ||
        !(copy.coefficients = call->allocate(call, GRIDTUNE_MODEL, most, sizeof(double))))
        return false;
    copy_decisions(&copy, model);
    return copy.finite || call->fail(call, "libsvm found no finite solution; %s",
                                     trained->param.svm_type == NU_SVC
                                         ? "nu is too near 0 or its upper limit for these classes"
                                         : "use scale=true, or a lower cost");
}

bool train_machine(gridtune_call *call, const problem *split, const struct svm_parameter *settings,
                   machine *model) {
    const char *refusal = svm_check_parameter(&split->rows, settings);
    if (refusal)
        return call->fail(call, "libsvm refuses these parameters: %s", refusal);
    memset(&heard, 0, sizeof heard);
    svm_set_print_string_function(listen);
    struct svm_model *trained = svm_train(&split->rows, settings);
    count_latest();
    model->objective = heard.counted.objective;
    if (heard.counted.n_capped > 0)
        call->not_converged(call);
    bool copied = copy_model(call, split, trained, model);
    svm_free_and_destroy_model(&trained);
    return copied;
}
