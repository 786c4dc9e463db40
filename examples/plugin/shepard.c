/* A whole plugin. It averages the responses of the training rows, the nearest counting most.
 * <gridtune/plugin.h> states the contract. */
#include <gridtune/plugin.h>
#include <math.h>

static const gridtune_parameter parameters[] = {
    {.name = "power",
     .help = "how quickly a row's weight falls with its distance",
     .type = GRIDTUNE_REAL,
     .range = "0..32",
     .initial = "4",
     .grid = "1,2,4,8,16",
     .simpler = GRIDTUNE_LOWER},
    {0}};

/* This model is no more than its training rows, which outlast it. */
static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    gridtune_rows *train = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *train);
    if (!train)
        return false;
    *train = *rows;
    *model = train;
    return true;
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    const gridtune_rows *train = model;
    size_t p = call->layout->n_columns, n_classes = call->layout->n_classes;
    size_t width = n_classes ? n_classes : 1;
    double power = call->values[0].number;
    for (size_t i = 0; i < rows->n_rows; i++) {
        double *sums = (n_classes ? output->probabilities : output->values) + i * width;
        double total = 0;
        for (size_t j = 0; j < train->n_rows; j++) {
            double distance = 0;
            for (size_t c = 0; c < p; c++)
                distance += pow(rows->x[i * p + c] - train->x[j * p + c], 2);
            double weight = pow(1 + distance, -power);
            for (size_t k = 0; k < width; k++)
                sums[k] += weight * (n_classes ? train->y[j] == (double)k : train->y[j]);
            total += weight;
        }
        for (size_t k = 0; k < width; k++)
            sums[k] /= total;
    }
    return true;
}

static bool save(gridtune_call *call, const void *model) {
    const gridtune_rows *train = model;
    call->write(call, train->y, train->n_rows * sizeof(double));
    call->write(call, train->x, train->n_rows * call->layout->n_columns * sizeof(double));
    return true;
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    size_t row_size = (1 + call->layout->n_columns) * sizeof(double), n = size / row_size;
    if (n == 0 || size % row_size != 0)
        return call->fail(call, "%zu bytes are not a whole number of rows", size);
    const double *numbers = bytes;
    return fit(call, &(gridtune_rows){.n_rows = n, .y = numbers, .x = numbers + n}, model);
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "shepard",
    .version = "1",
    .title = "Average of the training rows, weighted by inverse distance",
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_SCALE,
    .parameters = parameters,
    .fit = fit,
    .predict = predict,
    .save = save,
    .load = load,
};
