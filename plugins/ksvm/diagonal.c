/* A start for narrow kernels. Where most rows have no near neighbour, nearly all are support
 * vectors, and each time that the offset moves, pairwise steps must visit them all again. Here the
 * kernel is replaced by a diagonal matrix of each row's sum within its class. That problem is
 * solved at once, and its solution is right for rows that stand alone and for copies. */
#include "ksvm/solver.h"

#include <math.h>
#include <string.h>

#define SAMPLED_ROWS 8
/* The kernel is narrow if a row's own entry is on average this share of its sum. */
#define MIN_OWN_SHARE 0.5
#define MIN_WIDTH 128
#define N_BISECTIONS 24

static bool has_room(const variable *b) {
    return b->lower < b->upper;
}

static double own_share(solver *dual, const class_block *block) {
    const kernel_panel *panel = block->panel;
    double total = 0;
    for (size_t n = 0; n < SAMPLED_ROWS; n++) {
        double *entries = memset(dual->diagonal, 0, panel->width * sizeof *entries);
        uint32_t row = dual->rows[block->first + n * panel->count / SAMPLED_ROWS];
        kernel_cache_accumulate(&dual->cache, block->panel_id, panel, &row, (double[]){1}, 1,
                                entries);
        double sum = 0;
        for (size_t j = 0; j < panel->count; j++)
            sum += entries[j];
        total += 1 / fmax(sum, 1);
    }
    return total / SAMPLED_ROWS;
}

static bool is_narrow(solver *dual) {
    if (dual->width < MIN_WIDTH ||
        kernel_measure_of(dual->cache.kernel.kind) != KERNEL_SQUARED_DISTANCE)
        return false;
    for (size_t r = 0; r < dual->n_blocks; r++)
        if (own_share(dual, &dual->blocks[r]) < MIN_OWN_SHARE)
            return false;
    return true;
}

static void sum_rows(solver *dual, const class_block *block) {
    working_set_state *working = dual->working;
    double *sums = memset(dual->diagonal + block->first, 0, block->panel->width * sizeof *sums);
    for (size_t i = block->first, end = i + block->panel->count; i < end;) {
        size_t count = 0;
        for (; i < end && count < SMO_CAPACITY; i++) {
            working->rows[count] = dual->rows[i];
            working->coefficients[count] = 1;
            count += has_room(&dual->variables[i]);
        }
        kernel_cache_accumulate(&dual->cache, block->panel_id, block->panel, working->rows,
                                working->coefficients, count, sums);
    }
    for (size_t j = 0; j < block->panel->width; j++)
        sums[j] = fmax(sums[j], 1);
}

static double clamp(double value, double lower, double upper) {
    return value < lower ? lower : value > upper ? upper : value;
}

/* The best value of variable i, if the free variables' residuals are to be `bias`. */
static double value_at(const solver *dual, size_t i, double bias) {
    const variable *b = &dual->variables[i];
    double pull = dual->residuals[i] + dual->diagonal[i] * b->value - bias;
    pull -= clamp(pull, -dual->epsilon, dual->epsilon);
    return clamp(pull / dual->diagonal[i], b->lower, b->upper);
}

static double sum_at(const solver *dual, double bias) {
    double sum = 0;
    for (size_t i = 0; i < dual->width; i++)
        sum += value_at(dual, i, bias);
    return sum;
}

/* The values' sum falls as the bias rises, and must be 0. Returns whether a bound mattered. */
static bool solve_diagonal(solver *dual) {
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < dual->width; i++) {
        double pull = dual->residuals[i] + dual->diagonal[i] * dual->variables[i].value;
        low = has_room(&dual->variables[i]) && pull < low ? pull : low;
        high = has_room(&dual->variables[i]) && pull > high ? pull : high;
    }
    for (int n = 0; n < N_BISECTIONS; n++) {
        double middle = (low + high) / 2;
        *(sum_at(dual, middle) > 0 ? &low : &high) = middle;
    }
    double above = sum_at(dual, low);
    double share = above > 0 ? above / (above - sum_at(dual, high)) : 0;
    bool reached_bound = false;
    for (size_t i = 0; i < dual->width; i++) {
        variable *b = &dual->variables[i];
        double most = value_at(dual, i, low);
        double least = value_at(dual, i, high);
        reached_bound |= (most > 0 && most == b->upper) || (least < 0 && least == b->lower);
        b->value = clamp(most + share * (least - most), least, most);
    }
    return reached_bound;
}

bool solver_start_diagonally(solver *dual) {
    if (!is_narrow(dual))
        return false;
    for (size_t r = 0; r < dual->n_blocks; r++)
        sum_rows(dual, &dual->blocks[r]);
    dual->reached_bound = solve_diagonal(dual);
    return true;
}
