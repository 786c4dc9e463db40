#include "mlp/embedding.h"

#include "common/work.h"
#include "mlp/settings.h"

/* One number for each input of an embedding. A loaded model's weights are not aligned to it. */
typedef float group
    __attribute__((vector_size(MLP_MAX_EMBEDDING * sizeof(float)), may_alias, aligned(4)));

/* After its positions a table has a row for a missing value, and one that interpolation reads with
 * a share of 0. */
static size_t n_groups_of(const mlp_embedding *embedding) {
    return 1 + (embedding->n_positions ? embedding->n_positions + 2 : 0);
}

static mlp_embedding embedding_of(const mlp_encoding *encoding, size_t j, size_t n_curves) {
    size_t n_positions = mlp_n_positions(encoding, j);
    mlp_embedding embedding = {.column = j,
                               .n_inputs = n_positions > 2 ? n_curves : 1,
                               .n_positions = n_positions,
                               .is_factor = mlp_is_factor(encoding->n_levels, j)};
    if (embedding.is_factor)
        embedding.n_inputs = smaller(n_positions, MLP_MAX_EMBEDDING);
    else if (encoding->columns[j].has_missing)
        embedding.n_inputs = larger(embedding.n_inputs, 2);
    else if (n_positions <= 2)
        embedding.n_positions = 0;
    return embedding;
}

bool mlp_embeddings_plan(gridtune_call *call, const mlp_encoding *encoding, size_t n_curves,
                         mlp_embeddings *embeddings) {
    mlp_embedding *each =
        call->allocate(call, GRIDTUNE_MODEL, 2 * encoding->n_columns + 1, sizeof *each);
    if (!each)
        return false;
    size_t count = 0, n_inputs = 0, n_groups = 0;
    for (size_t j = 0; j < encoding->n_columns; j++) {
        mlp_embedding embedding = embedding_of(encoding, j, n_curves);
        size_t n_copies = embedding.is_factor && embedding.n_positions > 6 ? 2 : 1;
        for (size_t copy = 0; copy < n_copies; copy++) {
            embedding.first_input = n_inputs;
            embedding.first_group = n_groups;
            each[count++] = embedding;
            n_inputs += embedding.n_inputs;
            n_groups += n_groups_of(&embedding);
        }
    }
    *embeddings = (mlp_embeddings){.each = each,
                                   .count = count,
                                   .n_inputs = n_inputs,
                                   .n_weights = round_up(n_groups * MLP_MAX_EMBEDDING, MLP_PAD)};
    return true;
}

/* A number starts as itself in its first input, and as a random walk in the others. A level starts
 * as a little noise. */
void mlp_embeddings_initialise(const mlp_embeddings *embeddings, gt_random *random,
                               float *weights) {
    for (size_t e = 0; e < embeddings->count; e++) {
        const mlp_embedding *embedding = &embeddings->each[e];
        group *multiples = (group *)weights + embedding->first_group, *table = multiples + 1;
        double reach = embedding->is_factor ? 0.1 : 0.2;
        for (size_t place = 0; place < embedding->n_positions; place++)
            for (size_t k = embedding->is_factor ? 0 : 1; k < embedding->n_inputs; k++)
                table[place][k] = (float)(reach * (2 * gt_random_unit(random) - 1));
        if (embedding->is_factor)
            continue;
        (*multiples)[0] = 1;
        if (embedding->n_positions)
            table[embedding->n_positions / 2] = (group){0};
    }
    mlp_curves_from_increments(embeddings, weights);
}

ALWAYS_INLINE void embed_from_table(const group *multiples, size_t column, size_t n_inputs,
                                    const mlp_entry *const *rows, size_t n_rows, float *inputs) {
    const group *table = multiples + 1;
    for (size_t i = 0; i < n_rows; i++) {
        mlp_entry entry = rows[i][column];
        int32_t below = (int32_t)entry.position;
        float share = entry.position - (float)below;
        group sum =
            *multiples * entry.value + table[below] + (table[below + 1] - table[below]) * share;
#pragma GCC unroll 4
        for (size_t k = 0; k < MLP_MAX_EMBEDDING; k++)
            if (k < n_inputs)
                inputs[k * MLP_TILE + i] = sum[k];
    }
}

void mlp_embed(const mlp_embeddings *embeddings, const float *weights, const mlp_entry *const *rows,
               size_t n_rows, float *inputs) {
    for (size_t e = 0; e < embeddings->count; e++) {
        const mlp_embedding *embedding = &embeddings->each[e];
        const group *multiples = (const group *)weights + embedding->first_group;
        float *own = inputs + embedding->first_input * MLP_TILE, multiple = (*multiples)[0];
        if (embedding->n_positions)
            embed_from_table(multiples, embedding->column, embedding->n_inputs, rows, n_rows, own);
        else
            for (size_t i = 0; i < n_rows; i++)
                own[i] = multiple * rows[i][embedding->column].value;
    }
}

static void add_table_gradients(mlp_embedding embedding, const mlp_entry *const *rows,
                                size_t n_rows, const float *input_gradients, group *multiples) {
    group *table = multiples + 1, of_multiples = {0};
    for (size_t i = 0; i < n_rows; i++) {
        mlp_entry entry = rows[i][embedding.column];
        int32_t below = (int32_t)entry.position;
        group gradient = {0};
#pragma GCC unroll 4
        for (size_t k = 0; k < MLP_MAX_EMBEDDING; k++)
            if (k < embedding.n_inputs)
                gradient[k] = input_gradients[k * MLP_TILE + i];
        group above = gradient * (entry.position - (float)below);
        of_multiples += gradient * entry.value;
        table[below] += gradient - above;
        table[below + 1] += above;
    }
    *multiples += of_multiples;
}

void mlp_embed_backward(const mlp_embeddings *embeddings, const mlp_entry *const *rows,
                        size_t n_rows, const float *input_gradients, float *gradients) {
    for (size_t e = 0; e < embeddings->count; e++) {
        const mlp_embedding *embedding = &embeddings->each[e];
        group *multiples = (group *)gradients + embedding->first_group;
        const float *own = input_gradients + embedding->first_input * MLP_TILE;
        if (embedding->n_positions) {
            add_table_gradients(*embedding, rows, n_rows, own, multiples);
            continue;
        }
        float sum = 0;
        for (size_t i = 0; i < n_rows; i++)
            sum += own[i] * rows[i][embedding->column].value;
        (*multiples)[0] += sum;
    }
}

static size_t n_knots_of(const mlp_embedding *embedding) {
    return embedding->is_factor ? 0 : embedding->n_positions;
}

void mlp_curves_to_increments(const mlp_embeddings *embeddings, float *weights, float *gradients) {
    for (size_t e = 0; e < embeddings->count; e++) {
        const mlp_embedding *embedding = &embeddings->each[e];
        size_t n_knots = n_knots_of(embedding), middle = n_knots / 2;
        if (n_knots == 0)
            continue;
        group *curve = (group *)weights + embedding->first_group + 1;
        group *gradient = (group *)gradients + embedding->first_group + 1;
        for (size_t k = 0; k < middle; k++) {
            curve[k] -= curve[k + 1];
            gradient[k + 1] += gradient[k];
        }
        for (size_t k = n_knots - 1; k > middle; k--) {
            curve[k] -= curve[k - 1];
            gradient[k - 1] += gradient[k];
        }
        gradient[middle] = (group){0};
    }
}

void mlp_curves_from_increments(const mlp_embeddings *embeddings, float *weights) {
    for (size_t e = 0; e < embeddings->count; e++) {
        const mlp_embedding *embedding = &embeddings->each[e];
        size_t n_knots = n_knots_of(embedding), middle = n_knots / 2;
        group *curve = (group *)weights + embedding->first_group + 1;
        for (size_t k = middle; k > 0; k--)
            curve[k - 1] += curve[k];
        for (size_t k = middle + 1; k < n_knots; k++)
            curve[k] += curve[k - 1];
    }
}
