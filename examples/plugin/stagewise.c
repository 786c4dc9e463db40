/* A plugin whose candidates share work: forward stagewise regression, in which each step moves the
 * one coefficient that lowers the squared error most. Build it with
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags gridtune) stagewise.c -o stagewise.so
 */
#include <gridtune/plugin.h>

enum {
    STEPS,
    RATE
};

static const gridtune_parameter parameters[] = {
    [STEPS] = {.name = "steps",
               .help = "how many times a coefficient moves",
               .type = GRIDTUNE_INTEGER,
               .range = "1..1000000",
               .initial = "100",
               .grid = "50:500:50",
               .simpler = GRIDTUNE_LOWER,
               .sharing = GRIDTUNE_HIGHEST},
    [RATE] = {.name = "rate",
              .help = "the share of the best move that a step takes",
              .type = GRIDTUNE_REAL,
              .range = "(0..1]",
              .initial = "0.1",
              .grid = "0.03,0.1,0.3",
              .simpler = GRIDTUNE_LOWER},
    {0}};

/* The model is an array of steps. Column p is the intercept's. */
typedef struct step {
    size_t column;
    double change;
} step;

static double cell(const gridtune_rows *rows, size_t p, size_t row, size_t column) {
    return column < p ? rows->x[row * p + column] : 1;
}

typedef struct products {
    bool ready;
    double gram[]; /* the columns' products with each other */
} products;

/* They depend on the training rows alone, so every fit of a split can use the same ones. */
static const double *gram_matrix(gridtune_call *call, const gridtune_rows *rows, size_t p) {
    size_t size = sizeof(products) + (p + 1) * (p + 1) * sizeof(double);
    products *memo = call->memo(call, GRIDTUNE_SPLIT, size);
    if (!memo)
        return NULL;
    if (!memo->ready)
        for (size_t i = 0; i < rows->n_rows; i++)
            for (size_t a = 0; a <= p; a++)
                for (size_t b = 0; b <= p; b++)
                    memo->gram[a * (p + 1) + b] += cell(rows, p, i, a) * cell(rows, p, i, b);
    memo->ready = true;
    return memo->gram;
}

/* `pull` holds each column's product with the residuals. */
static step best_step(const double *gram, const double *pull, size_t p) {
    step best = {0};
    double most = 0;
    for (size_t c = 0; c <= p; c++) {
        double norm = gram[c * (p + 1) + c];
        if (norm > 0 && pull[c] * pull[c] / norm > most) {
            most = pull[c] * pull[c] / norm;
            best = (step){.column = c, .change = pull[c] / norm};
        }
    }
    return best;
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    size_t p = call->layout->n_columns, n_steps = (size_t)call->values[STEPS].number;
    const double *gram = gram_matrix(call, rows, p);
    double *pull = call->allocate(call, GRIDTUNE_CALL, p + 1, sizeof *pull);
    step *steps = call->allocate(call, GRIDTUNE_MODEL, n_steps, sizeof *steps);
    if (!gram || !pull || !steps)
        return false;
    for (size_t i = 0; i < rows->n_rows; i++)
        for (size_t c = 0; c <= p; c++)
            pull[c] += cell(rows, p, i, c) * rows->y[i];
    for (size_t s = 0; s < n_steps; s++) {
        steps[s] = best_step(gram, pull, p);
        steps[s].change *= call->values[RATE].number;
        for (size_t c = 0; c <= p; c++)
            pull[c] -= steps[s].change * gram[steps[s].column * (p + 1) + c];
    }
    *model = steps;
    return true;
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    const step *steps = model;
    size_t p = call->layout->n_columns;
    /* This candidate's own number, which may be lower than the one that was fitted. */
    size_t n_steps = (size_t)call->values[STEPS].number;
    for (size_t i = 0; i < rows->n_rows; i++)
        for (size_t s = 0; s < n_steps; s++)
            output->values[i] += steps[s].change * cell(rows, p, i, steps[s].column);
    return true;
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "stagewise",
    .version = "1",
    .title = "Forward stagewise linear regression",
    .flags = GRIDTUNE_REGRESSES | GRIDTUNE_SCALE | GRIDTUNE_SCALE_RESPONSE,
    .parameters = parameters,
    .fit = fit,
    .predict = predict,
};
