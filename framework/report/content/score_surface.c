#include "report/content/score_surface.h"

#include "base/compare.h"
#include "report/content/labels.h"

#include <math.h>

enum {
    MAX_LEVELS = 16,
    MIN_GROUPS = 5,
    MAX_GROUPS = 10
};

/* Numbers in order, then words; a choice's words keep the order of its declaration. */
static int compare_values(const gt_sweep *sweep, const gridtune_value *a, const gridtune_value *b) {
    const gt_schema *schema = sweep->result->best->space->schema;
    if (schema->parameters[sweep->parameter].type != GRIDTUNE_CHOICE && (a->word || b->word))
        return g_strcmp0(a->word, b->word);
    double x = gt_value_position(schema, sweep->parameter, *a);
    double y = gt_value_position(schema, sweep->parameter, *b);
    return x != y ? GT_COMPARE(x, y) : g_strcmp0(a->word, b->word);
}

static int compare_for_sort(const void *first, const void *second, void *sweep) {
    return compare_values(sweep, first, second);
}

static bool is_in_sweep(const gt_sweep *sweep, const gt_trial *trial) {
    return trial->status == GT_OK && isfinite(trial->scores[0]) &&
           trial->space == sweep->result->best->space &&
           gt_candidate_is_active(trial->space, trial->values, sweep->parameter);
}

static void collect_values(gt_sweep *sweep) {
    const GPtrArray *trials = sweep->result->score_table->trials;
    for (size_t i = 0; i < trials->len; i++) {
        const gt_trial *trial = trials->pdata[i];
        if (is_in_sweep(sweep, trial))
            g_array_append_val(sweep->values, trial->values[sweep->parameter]);
    }
    g_array_sort_with_data(sweep->values, compare_for_sort, sweep);
    gridtune_value *values = (gridtune_value *)(void *)sweep->values->data;
    guint n_distinct = 0;
    for (size_t i = 0; i < sweep->values->len; i++)
        if (n_distinct == 0 || compare_values(sweep, &values[n_distinct - 1], &values[i]) != 0)
            values[n_distinct++] = values[i];
    /* A heat map of sampled candidates should have about as many cells as there are of them. */
    size_t n_groups = (size_t)sqrt(sweep->values->len);
    sweep->n_levels =
        n_distinct <= MAX_LEVELS ? n_distinct : CLAMP(n_groups, MIN_GROUPS, MAX_GROUPS);
    g_array_set_size(sweep->values, n_distinct);
}

static size_t level_of(const gt_sweep *sweep, const gt_trial *trial) {
    size_t low = 0;
    for (size_t high = sweep->values->len - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_values(sweep, &g_array_index(sweep->values, gridtune_value, middle),
                           &trial->values[sweep->parameter]) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low * sweep->n_levels / sweep->values->len;
}

char *gt_sweep_label(const gt_sweep *sweep, size_t level) {
    size_t n = sweep->values->len;
    size_t first = (level * n + sweep->n_levels - 1) / sweep->n_levels;
    size_t last = ((level + 1) * n - 1) / sweep->n_levels;
    g_autofree char *label = gt_value_label(sweep->result->best->space->schema, sweep->parameter,
                                            g_array_index(sweep->values, gridtune_value, last));
    return g_strconcat(first == last ? "" : "<=", label, NULL);
}

const gt_trial **gt_best_trials_by_level(const gt_sweep *across, const gt_sweep *down) {
    const gt_result *result = across->result;
    size_t n_best = across->n_levels * (down ? down->n_levels : 1);
    const gt_trial **best = g_new0(const gt_trial *, n_best);
    for (size_t i = 0; i < result->score_table->trials->len; i++) {
        const gt_trial *trial = result->analysis.ranked[i];
        if (!is_in_sweep(across, trial) || (down && !is_in_sweep(down, trial)))
            continue;
        size_t row = down ? level_of(down, trial) : 0;
        const gt_trial **slot = &best[row * across->n_levels + level_of(across, trial)];
        if (!*slot)
            *slot = trial;
    }
    return best;
}

double gt_relative_rank(const gt_result *result, const gt_trial *const *best, size_t n_best,
                        const gt_trial *trial) {
    size_t n_lower = 0;
    size_t n_higher = 0;
    for (size_t i = 0; i < n_best; i++) {
        if (!best[i] ||
            gt_score_table_ties(result->score_table, best[i]->scores[0], trial->scores[0]))
            continue;
        n_lower += best[i]->scores[0] < trial->scores[0];
        n_higher += best[i]->scores[0] > trial->scores[0];
    }
    size_t n_beaten = result->metrics->items[0]->higher_is_better ? n_lower : n_higher;
    return n_lower + n_higher ? (double)n_beaten / (double)(n_lower + n_higher) : 1;
}

static double effect_of(const gt_sweep *sweep) {
    g_autofree const gt_trial **best = gt_best_trials_by_level(sweep, NULL);
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < sweep->n_levels; i++) {
        double score = best[i] ? best[i]->scores[0] : (double)NAN;
        low = fmin(low, score);
        high = fmax(high, score);
    }
    return high - low;
}

static int compare_effects(const void *first, const void *second) {
    const gt_sweep *a = *(const gt_sweep *const *)first;
    const gt_sweep *b = *(const gt_sweep *const *)second;
    return GT_COMPARE(b->effect, a->effect);
}

static void free_sweep(void *data) {
    gt_sweep *sweep = data;
    g_array_unref(sweep->values);
    g_free(sweep);
}

GPtrArray *gt_sweeps_new(const gt_result *result) {
    GPtrArray *sweeps = g_ptr_array_new_with_free_func(free_sweep);
    const gt_trial *best = result->best;
    size_t parameter = 0;
    for (size_t i = 0; best && (parameter = gt_space_searched(best->space, i)) != GT_NONE; i++) {
        const gridtune_parameter *declared = &best->space->schema->parameters[parameter];
        if (!gt_candidate_is_active(best->space, best->values, parameter))
            continue;
        gt_sweep *sweep = g_new(gt_sweep, 1);
        *sweep = (gt_sweep){.result = result,
                            .parameter = parameter,
                            .name = declared->name,
                            .numeric = declared->type == GRIDTUNE_REAL ||
                                       declared->type == GRIDTUNE_INTEGER,
                            .values = g_array_new(FALSE, FALSE, sizeof(gridtune_value))};
        collect_values(sweep);
        if (sweep->n_levels < 2) {
            free_sweep(sweep);
            continue;
        }
        sweep->effect = effect_of(sweep);
        g_ptr_array_add(sweeps, sweep);
    }
    g_ptr_array_sort(sweeps, compare_effects);
    return sweeps;
}
