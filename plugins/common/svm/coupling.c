/* The second method of Wu, Lin and Weng (2004): the probabilities p that minimise p'Qp, the
 * squared disagreement with the pairwise ones. It stops where LIBSVM does, so that an exported
 * model gives the same probabilities there. */
#include "common/scores.h"
#include "common/svm/model.h"

#include <math.h>

#define ACCURACY 0.005
#define MIN_SWEEPS 100

/* Pairwise probabilities stay this far from 0 and 1, as in LIBSVM. */
#define MIN_PROBABILITY 1e-7

static double pairwise_probability(double log_odds) {
    double p = logistic(log_odds);
    p = p < MIN_PROBABILITY ? MIN_PROBABILITY : p;
    return p > 1 - MIN_PROBABILITY ? 1 - MIN_PROBABILITY : p;
}

/* Q is symmetric, and is made from the probability of each pair's first class. */
static void form_matrix(size_t k, const double *log_odds, double *q) {
    for (size_t a = 0; a < k; a++)
        q[a * k + a] = 0;
    for (size_t a = 0; a < k; a++)
        for (size_t b = a + 1; b < k; b++) {
            double first = pairwise_probability(*log_odds++);
            double second = 1 - first;
            q[a * k + b] = q[b * k + a] = -first * second;
            q[a * k + a] += second * second;
            q[b * k + b] += first * first;
        }
}

static double dot(size_t k, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < k; i++)
        sum += a[i] * b[i];
    return sum;
}

/* At the optimum, every entry of Qp equals p'Qp. */
static bool has_converged(size_t k, const double *qp, double pqp) {
    for (size_t a = 0; a < k; a++)
        if (fabs(qp[a] - pqp) >= ACCURACY / (double)k)
            return false;
    return true;
}

static void add_multiple(size_t k, double factor, const double *restrict row,
                         double *restrict sums) {
    for (size_t b = 0; b < k; b++)
        sums[b] += factor * row[b];
}

/* Each class in turn takes its best probability, and all are rescaled to sum to 1. That waits
 * until the end here, so that a step costs one pass. */
static void sweep(size_t k, const double *q, double pqp, double *p, double *qp) {
    double total = 1;
    for (size_t a = 0; a < k; a++) {
        double step = (pqp - qp[a] * total) / (q[a * k + a] * total);
        pqp += step * (step * q[a * k + a] + 2 * qp[a]);
        total += step;
        p[a] += step;
        add_multiple(k, step, q + a * k, qp);
    }
    for (size_t a = 0; a < k; a++) {
        p[a] /= total;
        qp[a] /= total;
    }
}

const double *svm_couple_probabilities(size_t k, double *work) {
    double *q = work + k * k;
    double *qp = q + k * k;
    double *p = qp + k;
    if (k == 2) {
        p[0] = pairwise_probability(*work);
        p[1] = 1 - p[0];
        return p;
    }
    form_matrix(k, work, q);
    for (size_t a = 0; a < k; a++) {
        p[a] = 1 / (double)k;
        qp[a] = 0;
    }
    for (size_t a = 0; a < k; a++)
        add_multiple(k, p[a], q + a * k, qp);
    for (size_t n_sweeps = 0; n_sweeps < larger(MIN_SWEEPS, k); n_sweeps++) {
        double pqp = dot(k, p, qp);
        if (has_converged(k, qp, pqp))
            break;
        sweep(k, q, pqp, p, qp);
    }
    return p;
}
