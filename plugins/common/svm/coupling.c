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

/* Makes the k by k matrix of P(class a | class a or b). */
static void find_pairwise(size_t k, const double *log_odds, double *pairwise) {
    for (size_t a = 0; a < k; a++)
        for (size_t b = a + 1; b < k; b++) {
            double p = logistic(*log_odds++);
            p = p < MIN_PROBABILITY ? MIN_PROBABILITY : p;
            pairwise[a * k + b] = p > 1 - MIN_PROBABILITY ? 1 - MIN_PROBABILITY : p;
            pairwise[b * k + a] = 1 - pairwise[a * k + b];
        }
}

static void form_matrix(size_t k, const double *pairwise, double *q) {
    for (size_t a = 0; a < k; a++) {
        double diagonal = 0;
        for (size_t b = 0; b < k; b++) {
            double against = b == a ? 0 : pairwise[b * k + a];
            q[a * k + b] = -against * pairwise[a * k + b];
            diagonal += against * against;
        }
        q[a * k + a] = diagonal;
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

const double *svm_couple_probabilities(size_t k, double *work) {
    double *q = work;
    double *pairwise = q + k * k;
    double *qp = pairwise + k * k;
    double *p = qp + k;
    find_pairwise(k, work, pairwise);
    if (k == 2)
        return pairwise + 1;
    form_matrix(k, pairwise, q);
    for (size_t a = 0; a < k; a++)
        p[a] = 1 / (double)k;
    for (size_t a = 0; a < k; a++)
        qp[a] = dot(k, q + a * k, p);
    size_t n_sweeps = larger(MIN_SWEEPS, k);
    for (size_t sweep = 0; sweep < n_sweeps && !has_converged(k, qp, dot(k, p, qp)); sweep++)
        for (size_t a = 0; a < k; a++) {
            double step = (dot(k, p, qp) - qp[a]) / q[a * k + a];
            double shrink = 1 / (1 + step);
            p[a] += step;
            for (size_t b = 0; b < k; b++) {
                p[b] *= shrink;
                qp[b] = (qp[b] + step * q[a * k + b]) * shrink;
            }
        }
    return p;
}
