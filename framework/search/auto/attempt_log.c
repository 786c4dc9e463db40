#include "search/auto/attempt_log.h"

#include <math.h>

#define SPLITS_STATE "auto splits"

static char *name_config(gt_journal_place place, size_t number) {
    return g_strdup_printf("auto config %zu %zu %zu", place.part, place.sample, number);
}

/* Takes over `json`. */
static bool write_json(gt_journal *journal, const char *name, json_t *json, GError **error) {
    g_autoptr(json_t) owned = json;
    g_autofree char *text = json_dumps(owned, JSON_COMPACT);
    return gt_journal_set_state(journal, name, text ? text : "[]", error);
}

/* `*json` is NULL if there is none. */
static bool read_json(gt_journal *journal, const char *name, json_t **json, GError **error) {
    g_autofree char *text = NULL;
    if (!gt_journal_get_state(journal, name, &text, error))
        return false;
    *json = text ? json_loads(text, 0, NULL) : NULL;
    return true;
}

bool gt_attempt_log_write(gt_journal *journal, gt_journal_place place, size_t number,
                          const gt_config *config, GError **error) {
    json_t *coordinates = json_array();
    for (size_t i = 0; i < MIN(config->proposal->space->searched->len, GT_MAX_DRAWN); i++)
        json_array_append_new(coordinates, json_real(config->coordinates[i]));
    g_autofree char *name = name_config(place, number);
    return write_json(journal, name,
                      json_pack("[sffffo]", config->proposal->text, config->rounds, config->rate,
                                config->copies, config->cost, coordinates),
                      error);
}

static gt_config parse_config(json_t *json, const gt_portfolio *portfolio) {
    gt_config config = {.length = 1};
    const char *text = NULL;
    json_t *coordinates = NULL;
    if (json_unpack(json, "[sffffo]", &text, &config.rounds, &config.rate, &config.copies,
                    &config.cost, &coordinates) != 0 ||
        config.rounds < 1 || config.rate <= 0 || config.copies < 1 || config.cost <= 0)
        return config;
    for (size_t i = 0; i < GT_MAX_DRAWN; i++) {
        double place = json_number_value(json_array_get(coordinates, i));
        config.coordinates[i] = CLAMP(place, 0, 1 - DBL_EPSILON);
    }
    for (size_t i = 0; i < portfolio->proposals->len; i++) {
        const gt_proposal *proposal = portfolio->proposals->pdata[i];
        if (g_str_equal(proposal->text, text) && config.rounds <= proposal->max_rounds &&
            config.rate <= proposal->max_rate &&
            config.copies <= gt_proposal_config(proposal).copies)
            config.proposal = proposal;
    }
    return config;
}

GArray *gt_attempt_log_read(gt_journal *journal, gt_journal_place place,
                            const gt_portfolio *portfolio, GError **error) {
    g_autoptr(GArray) configs = g_array_new(FALSE, FALSE, sizeof(gt_config));
    while (journal) {
        g_autofree char *name = name_config(place, configs->len);
        g_autoptr(json_t) json = NULL;
        if (!read_json(journal, name, &json, error))
            return NULL;
        if (!json)
            break;
        gt_config config = parse_config(json, portfolio);
        g_array_append_val(configs, config);
    }
    return g_steal_pointer(&configs);
}

bool gt_attempt_log_write_splits(gt_journal *journal, const gt_split_settings *settings,
                                 GError **error) {
    return write_json(journal, SPLITS_STATE,
                      json_pack("[IIf]", (json_int_t)settings->cv, (json_int_t)settings->repeats,
                                settings->holdout),
                      error);
}

bool gt_attempt_log_read_splits(gt_journal *journal, gt_split_settings *settings, GError **error) {
    g_autoptr(json_t) json = NULL;
    bool was_read = read_json(journal, SPLITS_STATE, &json, error);
    json_int_t cv = 0;
    json_int_t repeats = 0;
    double holdout = 0;
    if (json_unpack(json, "[IIf]", &cv, &repeats, &holdout) == 0) {
        settings->cv = (size_t)cv;
        settings->repeats = (size_t)repeats;
        settings->holdout = holdout;
    }
    return was_read;
}
