#include "search/auto/proposal.h"

#include "space/request/request_internal.h"
#include "space/unit_transform.h"

#include <math.h>

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, __VA_ARGS__)

#define MAX_ROUNDS_FACTOR 10 /* past the first guess, for which the memory was estimated */

enum {
    N_ROUND_COUNTS = 10, /* that a fit is scored at, each the last over the root of 2 */
    N_PLACES = 32,       /* among which a value's coordinate is looked for */
    MAX_CANDIDATES = 1000
};

static double first_number(const gt_proposal *proposal, size_t parameter) {
    if (parameter == GT_NONE)
        return 1;
    return gt_axis_value(&proposal->space->dimensions[parameter].axis, 0).number;
}

static bool find_parameter(const gt_proposal *proposal, const char *name, size_t *parameter,
                           GError **error) {
    *parameter = name ? gt_request_find(proposal->request, 0, name) : GT_NONE;
    if (name && *parameter == GT_NONE)
        return BAD(error, "there is no parameter \"%s\"", name);
    if (name && !(first_number(proposal, *parameter) > 0))
        return BAD(error, "%s needs a positive number", name);
    return true;
}

static bool read_space(gt_proposal *proposal, const char *values, const gt_space_settings *settings,
                       GError **error) {
    const gt_schema *schema = proposal->learner->info->schema;
    gt_grid *grid = gt_grid_gather(values, NULL, NULL, error);
    if (!grid)
        return false;
    proposal->request = gt_request_from_grid(grid, &schema, 1, error);
    if (!proposal->request)
        return false;
    proposal->space = gt_space_new(schema, proposal->request, settings, NULL, error);
    return proposal->space != NULL;
}

static bool is_drawn(const gt_proposal *proposal, size_t parameter) {
    gridtune_sharing sharing = proposal->space->schema->parameters[parameter].sharing;
    return proposal->is_space && sharing != GRIDTUNE_HIGHEST && sharing != GRIDTUNE_LOWEST;
}

static double count_candidates(const gt_proposal *proposal) {
    double count = 1;
    size_t parameter = 0;
    for (size_t i = 0; (parameter = gt_space_searched(proposal->space, i)) != GT_NONE; i++)
        if (!is_drawn(proposal, parameter))
            count *= proposal->space->dimensions[parameter].axis.values->len;
    return count;
}

gt_proposal *gt_proposal_new(gt_learner *learner, const gridtune_suggestion *suggestion,
                             const char *values, const gt_space_settings *settings,
                             GError **error) {
    if (!(suggestion->promise > 0 && suggestion->promise <= 1 && suggestion->seconds > 0)) {
        gt_set_error(error, GRIDTUNE_BAD_PLUGIN,
                     "it needs a promise from 0 to 1, and seconds; neither can be 0");
        return NULL;
    }
    g_autoptr(gt_proposal) proposal = g_new(gt_proposal, 1);
    *proposal = (gt_proposal){.learner = learner,
                              .text = g_strjoin(" ", learner->info->table.name, values, NULL),
                              .promise = suggestion->promise,
                              .seconds = suggestion->seconds,
                              .is_space = suggestion->is_space};
    if (!read_space(proposal, values, settings, error))
        return NULL;
    if (!find_parameter(proposal, suggestion->rounds, &proposal->rounds, error))
        return NULL;
    const char *rate = suggestion->rounds || suggestion->fits_residuals ? suggestion->rate : NULL;
    if (!find_parameter(proposal, rate, &proposal->rate, error))
        return NULL;
    if (!find_parameter(proposal, suggestion->copies, &proposal->copies, error))
        return NULL;
    proposal->max_rate =
        fmax(rate ? suggestion->max_rate : 1, first_number(proposal, proposal->rate));
    proposal->max_rounds = 1;
    if (proposal->rounds != GT_NONE)
        proposal->max_rounds = fmin(MAX_ROUNDS_FACTOR * first_number(proposal, proposal->rounds),
                                    gt_schema_bounds(learner->info->schema, proposal->rounds,
                                                     settings->design->task, settings->p)
                                        .high);
    if (count_candidates(proposal) > MAX_CANDIDATES) {
        gt_set_error(error, GRIDTUNE_BAD_PLUGIN, "it has more than %d candidates", MAX_CANDIDATES);
        return NULL;
    }
    return g_steal_pointer(&proposal);
}

void gt_proposal_free(gt_proposal *proposal) {
    if (!proposal)
        return;
    gt_space_free(proposal->space);
    gt_request_free(proposal->request);
    g_free(proposal->text);
    g_free(proposal);
}

/* ---- Configurations ---- */

gt_config gt_proposal_config(const gt_proposal *proposal) {
    gt_config config = {.proposal = proposal,
                        .rounds = first_number(proposal, proposal->rounds),
                        .rate = first_number(proposal, proposal->rate),
                        .copies = first_number(proposal, proposal->copies),
                        .cost = 1,
                        .length = 1};
    for (size_t i = 0; i < GT_MAX_DRAWN; i++)
        config.coordinates[i] = 0.5;
    return config;
}

double gt_declared_product(const gt_proposal *proposal) {
    gt_config declared = gt_proposal_config(proposal);
    return declared.rounds * declared.rate;
}

double gt_config_seconds(const gt_config *config) {
    const gt_proposal *proposal = config->proposal;
    return proposal->seconds * config->cost * config->rounds /
           first_number(proposal, proposal->rounds) * config->copies /
           first_number(proposal, proposal->copies);
}

static gridtune_value value_at(const gt_space *space, size_t parameter, double place) {
    gt_unit_transform transform;
    gt_unit_transform_init(&transform, space, parameter);
    gridtune_value value = gt_unit_transform_read(&transform, &place);
    gt_unit_transform_clear(&transform);
    return value;
}

void gt_config_locate(gt_config *config, const gridtune_value *values) {
    const gt_space *space = config->proposal->space;
    size_t parameter = 0;
    for (size_t i = 0; i < GT_MAX_DRAWN && (parameter = gt_space_searched(space, i)) != GT_NONE;
         i++) {
        double least = INFINITY;
        double sum = 0;
        double n_nearest = 0;
        for (size_t k = 0; k < N_PLACES; k++) {
            double place = ((double)k + 0.5) / N_PLACES;
            double distance =
                fabs(value_at(space, parameter, place).number - values[parameter].number);
            if (distance < least)
                sum = n_nearest = 0;
            least = fmin(least, distance);
            sum += distance == least ? place : 0;
            n_nearest += distance == least;
        }
        config->coordinates[i] = sum / n_nearest;
    }
}

/* Replaces each candidate with one for each of these values of a parameter. */
static void cross(GArray **candidates, size_t n_parameters, size_t parameter,
                  const GArray *values) {
    g_autoptr(GArray) before = *candidates;
    *candidates = g_array_new(FALSE, FALSE, sizeof(gridtune_value));
    for (size_t v = 0; v < values->len; v++) {
        size_t first = (*candidates)->len;
        g_array_append_vals(*candidates, before->data, before->len);
        for (size_t i = first + parameter; i < (*candidates)->len; i += n_parameters)
            g_array_index(*candidates, gridtune_value, i) =
                g_array_index(values, gridtune_value, v);
    }
}

static GArray *list_rounds(double most) {
    GArray *values = g_array_new(FALSE, FALSE, sizeof(gridtune_value));
    for (size_t k = N_ROUND_COUNTS; k-- > 0;) {
        double rounds = k ? gt_round_digits(most * exp2(-0.5 * (double)k), 2) : most;
        gridtune_value value = {.number = ceil(rounds)};
        g_array_append_val(values, value);
    }
    return values;
}

static gridtune_value *first_candidate(const gt_config *config) {
    const gt_proposal *proposal = config->proposal;
    const gt_space *space = proposal->space;
    gridtune_value *values = g_new0(gridtune_value, space->n_dimensions + 1);
    for (size_t j = 0; j < space->n_dimensions; j++)
        values[j] = gt_axis_value(&space->dimensions[j].axis, 0);
    size_t parameter = 0;
    for (size_t i = 0; i < GT_MAX_DRAWN && (parameter = gt_space_searched(space, i)) != GT_NONE;
         i++)
        if (is_drawn(proposal, parameter))
            values[parameter] = value_at(space, parameter, config->coordinates[i]);
    if (proposal->rate != GT_NONE)
        values[proposal->rate].number = config->rate;
    if (proposal->copies != GT_NONE)
        values[proposal->copies].number = config->copies;
    return values;
}

GArray *gt_config_candidates(const gt_config *config) {
    const gt_proposal *proposal = config->proposal;
    const gt_space *space = proposal->space;
    size_t n_parameters = space->n_dimensions;
    g_autofree gridtune_value *first = first_candidate(config);
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(gridtune_value));
    g_array_append_vals(candidates, first, (guint)MAX(n_parameters, 1));
    size_t parameter = 0;
    for (size_t i = 0; (parameter = gt_space_searched(space, i)) != GT_NONE; i++)
        if (!is_drawn(proposal, parameter))
            cross(&candidates, n_parameters, parameter, space->dimensions[parameter].axis.values);
    if (proposal->rounds != GT_NONE) {
        g_autoptr(GArray) rounds = list_rounds(config->rounds);
        cross(&candidates, n_parameters, proposal->rounds, rounds);
    }
    for (size_t i = 0; n_parameters > 0 && i < candidates->len; i += n_parameters) {
        gridtune_value *values = &g_array_index(candidates, gridtune_value, i);
        for (size_t j = 0; j < n_parameters; j++)
            if (!gt_candidate_is_active(space, values, j))
                values[j] = space->dimensions[j].initial;
        gt_space_adopt_words(proposal->learner->space, values);
    }
    return candidates;
}
