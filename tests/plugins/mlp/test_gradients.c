/* The backward pass against finite differences, and the vector routines against plain arithmetic.
 */
#include "mlp/network.h"
#include "support/support.h"

#include <math.h>

enum {
    N_ROWS = 53,
    N_COLUMNS = 5
};

static void *allocate(G_GNUC_UNUSED gridtune_call *call, G_GNUC_UNUSED gridtune_scope scope,
                      size_t count, size_t size) {
    size_t bytes = round_up(count * size, 64);
    return keep(memset(aligned_alloc(64, bytes), 0, bytes), free);
}

static float *new_floats(size_t count) {
    return allocate(NULL, GRIDTUNE_CALL, count, sizeof(float));
}

typedef struct network {
    mlp_shape shape;
    mlp_pass pass;
    float *weights;
    double dropout;
} network;

/* The columns are a number, a number with gaps, a flag, and factors of 3 and of 9 levels. */
static network draw_network(size_t n_classes, mlp_settings settings) {
    static const uint32_t n_levels[N_COLUMNS] = {0, 0, 0, 3, 9};
    gridtune_layout layout = {.n_columns = N_COLUMNS, .n_classes = n_classes, .n_levels = n_levels};
    gridtune_call call = {.layout = &layout, .allocate = allocate};
    gt_random random = {1};
    double x[N_ROWS * N_COLUMNS];
    for (size_t i = 0; i < N_ROWS; i++) {
        double row[] = {gt_random_unit(&random), i % 5 ? gt_random_unit(&random) : NAN, i % 2,
                        i % 3, i % 7 ? (double)(i % 9) : NAN};
        memcpy(x + i * N_COLUMNS, row, sizeof row);
    }
    network drawn = {.pass.n_rows = N_ROWS, .dropout = settings.dropout};
    mlp_encoding encoding;
    gridtune_rows rows = {.n_rows = N_ROWS, .x = x};
    ck_assert(mlp_encoding_learn(&call, &rows, settings.n_bins, &encoding));
    ck_assert(mlp_shape_plan(&call, &encoding, &settings, &drawn.shape));
    mlp_entry *entries = allocate(&call, GRIDTUNE_CALL, G_N_ELEMENTS(x), sizeof *entries);
    mlp_encode(&encoding, x, N_ROWS, entries);
    mlp_pass_allocate(&(scope_arena){.call = &call}, &drawn.shape, true, &drawn.pass);
    for (size_t i = 0; i < N_ROWS; i++) {
        drawn.pass.rows[i] = entries + i * N_COLUMNS;
        drawn.pass.y[i] = n_classes ? gt_random_below(&random, n_classes) : gt_random_unit(&random);
        drawn.pass.row_weights[i] = 2 * gt_random_unit(&random) / N_ROWS;
    }
    drawn.weights = new_floats(drawn.shape.n_weights);
    for (size_t i = 0; i < drawn.shape.n_weights; i++)
        drawn.weights[i] = gt_random_unit(&random) - 0.5;
    return drawn;
}

/* Every call drops the same units. */
static double loss_of(network *net, float *gradients) {
    mlp_add_gradients(&net->shape, net->weights, net->dropout, &(gt_random){7}, &net->pass,
                      gradients);
    const float *outputs = net->pass.tiles[net->shape.n_layers];
    size_t n_outputs = net->shape.layers[net->shape.n_layers - 1].n_outputs;
    double loss = 0;
    for (size_t i = 0; i < N_ROWS; i++) {
        double y = net->pass.y[i], total = 0;
        for (size_t k = 0; k < n_outputs; k++)
            total += exp((double)outputs[k * MLP_TILE + i]);
        loss += net->pass.row_weights[i] * (n_outputs == 1
                                                ? pow(outputs[i] - y, 2) / 2
                                                : log(total) - outputs[(size_t)y * MLP_TILE + i]);
    }
    return loss;
}

/* The loss with one of the optimiser's weights moved, which for a curve is an increment. */
static double moved_loss(network *net, size_t i, float step, float *scratch) {
    network moved = *net;
    g_autofree float *weights = g_memdup2(net->weights, net->shape.n_weights * sizeof(float));
    mlp_curves_to_increments(&net->shape.embeddings, weights, scratch);
    weights[i] += step;
    mlp_curves_from_increments(&net->shape.embeddings, weights);
    moved.weights = weights;
    return loss_of(&moved, scratch);
}

/* A curve is held at 0 at its middle knot. */
static bool is_held(const mlp_embeddings *embeddings, size_t weight) {
    for (const mlp_embedding *e = embeddings->each; e < embeddings->each + embeddings->count; e++)
        if (!e->is_factor && e->n_positions &&
            weight / 4 == e->first_group + 1 + e->n_positions / 2)
            return true;
    return false;
}

/* The rows after a layer's biases only fill a block, and the optimiser leaves them alone. */
static bool is_padding(const mlp_shape *shape, size_t weight) {
    for (const mlp_layer *layer = shape->layers + shape->n_layers; layer-- > shape->layers;)
        if (weight >= layer->first_weight)
            return (weight - layer->first_weight) / layer->stride > layer->n_inputs;
    return false;
}

static const struct {
    size_t n_classes;
    mlp_settings settings;
    double step, tolerance; /* ReLU's kink needs a short step, which rounds worse */
} cases[] = {
    {0, {.width = 7, .n_hidden_layers = 2, .n_bins = 4, .embedding = 4}, 0.01, 1e-4},
    {2, {.width = 16, .n_hidden_layers = 1, .embedding = 1}, 0.01, 1e-4},
    {5,
     {.width = 18, .n_hidden_layers = 3, .n_bins = 7, .embedding = 2, .dropout = 0.3},
     0.01,
     1e-4},
    {19, {.width = 50, .n_hidden_layers = 1, .n_bins = 3, .embedding = 3}, 0.01, 1e-4},
    {3,
     {.width = 9, .n_hidden_layers = 2, .n_bins = 4, .embedding = 1, .activation = MLP_RELU},
     0.0001,
     2e-3},
};

TEST_EACH(gradients_are_those_of_finite_differences, G_N_ELEMENTS(cases)) {
    network net = draw_network(cases[_i].n_classes, cases[_i].settings);
    size_t n_weights = net.shape.n_weights, n_large = 0;
    float *gradients = new_floats(n_weights), *scratch = new_floats(n_weights);
    loss_of(&net, gradients);
    mlp_curves_to_increments(&net.shape.embeddings, scratch, gradients);
    for (size_t i = 0; i < n_weights; i += i < 1000 ? 1 : 7) {
        if (is_held(&net.shape.embeddings, i) || is_padding(&net.shape, i))
            continue;
        double step = cases[_i].step;
        double slope =
            (moved_loss(&net, i, step, scratch) - moved_loss(&net, i, -step, scratch)) / (2 * step);
        ck_assert_msg(fabs(gradients[i] - slope) < cases[_i].tolerance,
                      "weight %zu has the gradient %g, and the slope %g", i, gradients[i], slope);
        n_large += fabs(slope) > 5 * cases[_i].tolerance;
    }
    ck_assert_uint_gt(n_large, 20);
}

TEST(silu_is_the_input_times_its_logistic) {
    float *tile = new_floats(MLP_TILE);
    for (int i = 0; i < MLP_TILE; i++)
        tile[i] = (i - 32) * 0.7F;
    ISA_SELECT(mlp_routines)->activate(MLP_SILU, tile, 1, MLP_TILE);
    for (int i = 0; i < MLP_TILE; i++) {
        double x = (i - 32) * 0.7F, expected = x / (1 + exp(-x));
        ck_assert_double_le(fabs(tile[i] - expected), 1e-5 * fabs(expected));
    }
}

/* Of 6,400 entries 1,600 are expected to drop, with a standard deviation of 35. */
TEST(dropout_drops_its_share_and_scales_up_the_rest) {
    size_t n_units = 100, count = n_units * MLP_TILE, n_dropped = 0;
    float *tile = new_floats(count);
    for (size_t i = 0; i < count; i++)
        tile[i] = 3;
    ISA_SELECT(mlp_routines)
        ->activate_in_training(MLP_RELU, (mlp_dropout){.rate = 0.25F, .seed = 5}, tile,
                               new_floats(count), n_units, MLP_TILE);
    for (size_t i = 0; i < count; i++) {
        ck_assert(tile[i] == 0 || fabsf(tile[i] - 4) < 1e-6);
        n_dropped += tile[i] == 0;
    }
    ck_assert_double_eq_tol(n_dropped, 1600, 120);
}

TEST(steps_are_those_of_adamw) {
    mlp_optimiser optimiser = {new_floats(MLP_PAD), new_floats(MLP_PAD), new_floats(MLP_PAD),
                               new_floats(MLP_PAD), new_floats(MLP_PAD)};
    mlp_step step = {.size = 0.1F, .decay = 0.02F, .averaging = 0.25F};
    double weight = 0, first = 0, second = 0, average = 0;
    for (int t = 1; t <= 10; t++) {
        double gradient = optimiser.gradients[3] = sin(t);
        ISA_SELECT(mlp_routines)->update(&optimiser, step, 0, MLP_PAD);
        first = 0.9 * first + 0.1 * gradient;
        second = 0.95 * second + 0.05 * gradient * gradient;
        weight = 0.98 * weight - 0.1 * first / sqrt(second);
        average = 0.75 * average + 0.25 * weight;
        ck_assert_double_eq_tol(optimiser.weights[3], weight, 1e-6);
        ck_assert_double_eq_tol(optimiser.averages[3], average, 1e-6);
        ck_assert(optimiser.gradients[3] == 0);
    }
}
