#include "search/auto/draws.h"

#include <math.h>

#define REDRAWN_SHARE 0.2 /* of the coordinates of a draw near a candidate */
#define RADIUS 0.2

enum {
    MAX_TRIES = 16,
    DRAW_STREAM = 4
};

static void free_bytes(void *bytes) {
    g_bytes_unref(bytes);
}

gt_draws gt_draws_start(uint64_t seed) {
    return (gt_draws){.random = {gt_random_derive(~seed, DRAW_STREAM)},
                      .drawn =
                          g_hash_table_new_full(g_bytes_hash, g_bytes_equal, free_bytes, NULL)};
}

static void draw_coordinates(gt_random *random, gt_config *config, const gridtune_value *near) {
    if (near)
        gt_config_locate(config, near);
    for (size_t i = 0; i < GT_MAX_DRAWN; i++) {
        double place = gt_random_unit(random);
        if (near && gt_random_unit(random) >= REDRAWN_SHARE)
            place = fabs(config->coordinates[i] + RADIUS * (2 * place - 1));
        config->coordinates[i] = fmin(place > 1 ? 2 - place : place, 1 - DBL_EPSILON);
    }
}

/* Its values, but for those that follow the time. */
static GBytes *key_of(gt_config config) {
    config.rounds = config.rate = config.copies = 1;
    g_autoptr(GArray) values = gt_config_candidates(&config);
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)&config.proposal, sizeof(void *));
    g_byte_array_append(bytes, (const guint8 *)values->data,
                        values->len * (guint)sizeof(gridtune_value));
    return g_byte_array_free_to_bytes(bytes);
}

bool gt_draws_next(gt_draws *draws, gt_config *config, const gridtune_value *near) {
    for (size_t i = 0; i < MAX_TRIES; i++) {
        draw_coordinates(&draws->random, config, i < MAX_TRIES / 2 ? near : NULL);
        g_autoptr(GBytes) key = key_of(*config);
        if (!g_hash_table_contains(draws->drawn, key))
            return true;
    }
    return false;
}

void gt_draws_note(const gt_draws *draws, const gt_config *config) {
    g_hash_table_add(draws->drawn, key_of(*config));
}

bool gt_can_draw_near(const gt_proposal *space, const gridtune_value *values) {
    for (size_t j = 0; j < space->space->n_dimensions; j++) {
        const gt_axis *axis = &space->space->dimensions[j].axis;
        bool is_choice = space->space->schema->parameters[j].type == GRIDTUNE_CHOICE;
        if (is_choice && axis->values->len == 1 &&
            gt_axis_value(axis, 0).number != values[j].number)
            return false;
    }
    return true;
}
