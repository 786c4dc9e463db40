/* A sigmoid that was fitted to n rows of a class leaves about 1 / n to the other class, however far
 * apart the two are. Coupling adds that up over all the other classes, so with many classes of few
 * rows no probability comes near 1. One factor on all the log odds mends this, since all the rows
 * together are evidence for it. */
#include "common/arena.h"
#include "common/svm/held_out.h"

#include <math.h>

/* The rows of one part. Their number falls with that of the pairs, down to the minimum. */
#define MAX_ROWS 200
#define MIN_ROWS 40
#define MAX_LOG_ODDS ((size_t)1 << 16)

/* The factor is searched in steps of the square root of 2, from 1/4 to 16. */
#define LOWEST_STEP (-4)
#define HIGHEST_STEP 8

#define MIN_PROBABILITY 1e-15

typedef struct odds_table {
    size_t n_classes;
    size_t n_rows;
    double *log_odds; /* for each row, those of every pair */
    size_t *classes;
    double *weights;
    double *work;
} odds_table;

size_t svm_sharpness_rows(size_t n_classes) {
    return smaller(larger(MAX_LOG_ODDS / svm_n_decisions(n_classes), MIN_ROWS), MAX_ROWS);
}

/* A row has pulled the sigmoids of its own class toward itself. With few rows that would pass for
 * knowledge, even of noise, so it is taken back. */
static void add_row(odds_table *table, const pair_calibration *pairs, const held_out_rows *held,
                    size_t i, size_t own) {
    size_t k = table->n_classes;
    double *log_odds = table->log_odds + table->n_rows * svm_n_decisions(k);
    for (size_t a = 0, d = 0; a < k; a++)
        for (size_t b = a + 1; b < k; b++, d++) {
            const platt_sigmoid *fit = &pairs[d].sigmoid;
            platt_point point = {.decision = held->values[d * held->width + i],
                                 .weight = a == own ? held->weights[i] : -held->weights[i]};
            log_odds[d] = a == own || b == own ? platt_left_out(fit, point)
                                               : -(fit->slope * point.decision + fit->intercept);
        }
    table->classes[table->n_rows] = own;
    table->weights[table->n_rows++] = held->weights[i];
}

static bool create_table(gridtune_call *call, const pair_calibration *pairs,
                         const held_out_rows *parts, odds_table *table) {
    size_t k = table->n_classes;
    size_t most = svm_sharpness_rows(k);
    size_t n_rows = 0;
    for (size_t part = 0; part < PLATT_FOLDS; part++)
        n_rows += smaller(most, parts[part].count);
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    table->log_odds = arena_allocate(&arena, n_rows * svm_n_decisions(k), sizeof(double));
    table->classes = arena_allocate(&arena, n_rows, sizeof *table->classes);
    table->weights = arena_allocate(&arena, n_rows, sizeof *table->weights);
    table->work = arena_allocate(&arena, svm_coupling_size(k), sizeof *table->work);
    if (arena.failed)
        return false;
    for (const held_out_rows *held = parts; held < parts + PLATT_FOLDS; held++)
        for (size_t own = 0; held->count > 0 && own < k; own++)
            for (size_t i = held->starts[own]; i < held->starts[own + 1]; i++)
                if (is_sampled(i, held->count, most))
                    add_row(table, pairs, held, i, own);
    return true;
}

/* As in Platt's targets, about one row's worth is spread over all the classes. So the factor stays
 * finite when every row is right. */
static double loss_at(const odds_table *table, int step) {
    size_t k = table->n_classes;
    size_t n_pairs = svm_n_decisions(k);
    double sharpness = exp2(step / 2.0);
    double doubt = 1 / ((double)table->n_rows + 2);
    double loss = 0;
    for (size_t i = 0; i < table->n_rows; i++) {
        for (size_t d = 0; d < n_pairs; d++)
            table->work[d] = sharpness * table->log_odds[i * n_pairs + d];
        const double *probabilities = svm_couple_probabilities(k, table->work);
        for (size_t a = 0; a < k; a++) {
            double target = doubt / (double)k + (a == table->classes[i] ? 1 - doubt : 0);
            loss -= table->weights[i] * target * log(fmax(probabilities[a], MIN_PROBABILITY));
        }
    }
    return loss;
}

/* Walks downhill, and ends at the lowest point of the parabola through the last three losses. */
static double best_step(const odds_table *table) {
    int step = 1;
    double below = loss_at(table, 0);
    double here = loss_at(table, 1);
    double above = here < below ? loss_at(table, 2) : INFINITY;
    while (above < here && step < HIGHEST_STEP) {
        below = here;
        here = above;
        above = loss_at(table, ++step + 1);
    }
    while (below <= here && step > LOWEST_STEP) {
        above = here;
        here = below;
        below = loss_at(table, --step - 1);
    }
    if (!(here < below && here <= above))
        return step;
    return step + (below - above) / (2 * (below - 2 * here + above));
}

bool svm_fit_sharpness(gridtune_call *call, size_t n_classes, const pair_calibration *pairs,
                       const held_out_rows *parts, double *sharpness) {
    odds_table table = {.n_classes = n_classes};
    if (!create_table(call, pairs, parts, &table))
        return false;
    *sharpness = table.n_rows > 0 ? exp2(best_step(&table) / 2) : 1;
    return true;
}
