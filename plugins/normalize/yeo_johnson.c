/* Yeo and Johnson's power transformation, with the power of greatest likelihood. The result is
 * standardised. */
#include "normalize/method.h"
#include "normalize/routines.h"

#define ROUTINES ISA_SELECT(normalize_routines)

/* The power stays this near to 1, and near enough that no exponent exceeds MAX_SPAN. */
#define MAX_DISTANCE 50.0
#define MAX_SPAN 100.0
#define TOLERANCE 1e-7
#define MAX_STEPS 100
/* The smaller part of the golden section. */
#define GOLDEN 0.3819660112501051

/* The numbers that a column learns. */
enum {
    LAMBDA,
    PIVOT,
    MEAN,
    SPREAD,
    N_NUMBERS
};

typedef struct likelihood {
    const training_column *column; /* with signed logs as its values */
    double pivot;
    double mean_offset; /* of the signed logs from the pivot */
} likelihood;

typedef struct loss_point {
    double lambda;
    double loss; /* minus the log-likelihood of a row, but for a constant */
    double mean;
    double variance;
} loss_point;

static loss_point try_power(const likelihood *problem, double lambda) {
    const training_column *column = problem->column;
    loss_point tried = {.lambda = lambda};
    ROUTINES->apply_curve((power_curve){lambda, problem->pivot}, column->values, column->count,
                          column->scratch);
    tried.variance =
        ROUTINES->variance(column->scratch, column->weights, column->count, &tried.mean);
    tried.loss =
        tried.variance > 0 ? log(tried.variance) / 2 - lambda * problem->mean_offset : INFINITY;
    return tried;
}

/* The move from the best point to the vertex of the parabola through the three. It may be NaN. */
static double parabola_move(const loss_point best[3]) {
    double to_second = best[0].lambda - best[1].lambda;
    double to_third = best[0].lambda - best[2].lambda;
    double r = to_second * (best[0].loss - best[2].loss);
    double q = to_third * (best[0].loss - best[1].loss);
    return (to_second * r - to_third * q) / (2 * (q - r));
}

static void rank_point(loss_point best[3], loss_point tried) {
    if (tried.loss <= best[0].loss) {
        best[2] = best[1];
        best[1] = best[0];
        best[0] = tried;
    } else if (tried.loss <= best[1].loss || best[1].lambda == best[0].lambda) {
        best[2] = best[1];
        best[1] = tried;
    } else if (tried.loss <= best[2].loss || best[2].lambda == best[0].lambda ||
               best[2].lambda == best[1].lambda) {
        best[2] = tried;
    }
}

/* Brent's method: parabolic steps while they shrink quickly, and golden sections otherwise. */
static loss_point minimise(const likelihood *problem, double low, double high) {
    loss_point start = try_power(problem, (low + high) / 2);
    loss_point best[3] = {start, start, start};
    double last = 0;
    double before_last = 0;
    for (size_t step = 0; step < MAX_STEPS; step++) {
        double at = best[0].lambda;
        double to_far_end = at < (low + high) / 2 ? high - at : low - at;
        if (fabs(to_far_end) <= 3 * TOLERANCE)
            break;
        double move = parabola_move(best);
        bool is_useful = fabs(move) < fabs(before_last) / 2 && at + move > low && at + move < high;
        before_last = is_useful ? last : to_far_end;
        last = is_useful ? move : GOLDEN * to_far_end;
        loss_point tried = try_power(
            problem, at + (fabs(last) < TOLERANCE ? copysign(TOLERANCE, to_far_end) : last));
        bool improves = tried.loss <= best[0].loss;
        double bound = improves ? at : tried.lambda;
        if (improves == (tried.lambda > at))
            low = bound;
        else
            high = bound;
        rank_point(best, tried);
    }
    return best[0];
}

static size_t learn(const training_column *column, double *numbers) {
    double *logs = column->values;
    ROUTINES->signed_logs(logs, column->count);
    double lowest = logs[0];
    double highest = logs[0];
    for (size_t i = 1; i < column->count; i++) {
        lowest = logs[i] < lowest ? logs[i] : lowest;
        highest = logs[i] > highest ? logs[i] : highest;
    }
    likelihood problem = {.column = column, .pivot = fmin(fmax(0, lowest), highest)};
    for (size_t i = 0; i < column->count; i++)
        problem.mean_offset += column->weights[i] * (logs[i] - problem.pivot);
    double distance = fmax(fmin(MAX_DISTANCE, MAX_SPAN / (highest - lowest)), 2);
    loss_point best = minimise(&problem, 1 - distance, 1 + distance);
    numbers[LAMBDA] = best.lambda;
    numbers[PIVOT] = problem.pivot;
    numbers[MEAN] = best.mean;
    numbers[SPREAD] = best.variance > 0 ? sqrt(best.variance) : 1;
    return N_NUMBERS;
}

static void apply(const double *numbers, size_t n_numbers, double *values, size_t count) {
    (void)n_numbers;
    ROUTINES->signed_logs(values, count);
    ROUTINES->apply_curve((power_curve){numbers[LAMBDA], numbers[PIVOT]}, values, count, values);
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] - numbers[MEAN]) / numbers[SPREAD];
}

static bool is_valid(const double *numbers, size_t n_numbers) {
    return n_numbers == N_NUMBERS && numbers[SPREAD] > 0;
}

static size_t max_numbers(size_t n_rows) {
    (void)n_rows;
    return N_NUMBERS;
}

static size_t scratch_bytes(size_t n_rows) {
    return round_up(n_rows, VALUES_PACK) * sizeof(double);
}

const normalize_method yeo_johnson_method = {.max_numbers = max_numbers,
                                             .scratch_bytes = scratch_bytes,
                                             .learn = learn,
                                             .is_valid = is_valid,
                                             .apply = apply};
