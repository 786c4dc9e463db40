#include "search/strategy/fit_groups.h"

#include "base/compare.h"
#include "base/memory.h"
#include "base/random.h"

#include <math.h>

enum {
    MAX_SPREAD = 256, /* later groups stay in random order */
    N_CHOICES = 6     /* the farthest of all would always be a corner of the space */
};

/* ---- Grouping ---- */

static guint hash_fit(const void *key) {
    const gt_trial *trial = key;
    guint hash = 0;
    for (size_t j = 0; j < gt_trial_n_values(trial); j++)
        if (!gt_candidate_is_covered(trial->space, trial->values, j))
            hash = hash * 31 + gt_values_hash(&trial->values[j], 1, GT_NONE);
    return hash;
}

bool gt_trials_share_fit(const gt_trial *a, const gt_trial *b) {
    if (a->space != b->space)
        return false;
    for (size_t j = 0; j < gt_trial_n_values(a); j++) {
        bool covered = gt_candidate_is_covered(a->space, a->values, j);
        if (covered != gt_candidate_is_covered(b->space, b->values, j))
            return false;
        if (!covered && !gt_value_equal(a->values[j], b->values[j]))
            return false;
    }
    return true;
}

static gboolean is_same_fit(const void *a, const void *b) {
    return gt_trials_share_fit(a, b);
}

bool gt_fit_groups_init(gt_fit_groups *groups, gt_trial *const *trials, size_t n_trials,
                        GError **error) {
    groups->items = GT_NEW(gt_fit_group, n_trials, error);
    if (!groups->items)
        return false;
    groups->trials = GT_NEW(gt_trial *, n_trials, error);
    if (!groups->trials)
        return false;
    g_autoptr(GHashTable) by_fit = g_hash_table_new(hash_fit, is_same_fit);
    for (size_t i = 0; i < n_trials; i++) {
        gt_fit_group *group = g_hash_table_lookup(by_fit, trials[i]);
        if (!group) {
            group = &groups->items[groups->count++];
            g_hash_table_insert(by_fit, trials[i], group);
        }
        group->n_trials++;
    }
    for (size_t g = 0, next = 0; g < groups->count; g++) {
        size_t size = groups->items[g].n_trials;
        groups->items[g] = (gt_fit_group){.trials = groups->trials + next};
        next += size;
    }
    for (size_t i = 0; i < n_trials; i++) {
        gt_fit_group *group = g_hash_table_lookup(by_fit, trials[i]);
        group->trials[group->n_trials++] = trials[i];
    }
    return true;
}

void gt_fit_groups_clear(gt_fit_groups *groups) {
    g_free(groups->items);
    g_free(groups->trials);
    *groups = (gt_fit_groups){0};
}

static double loss_of(const gt_ladder *ladder, const gt_trial *twin) {
    if (!twin || twin->status != GT_OK)
        return INFINITY;
    return gt_score_table_loss(ladder->rungs[0].score_table, twin->scores[0]);
}

const gt_trial *gt_fit_group_best(gt_fit_group group, const gt_ladder *ladder, size_t rung) {
    const gt_trial *best = NULL;
    for (size_t i = 0; i < group.n_trials; i++) {
        const gt_trial *twin = gt_ladder_twin(ladder, rung, group.trials[i]);
        if (loss_of(ladder, twin) < loss_of(ladder, best))
            best = twin;
    }
    return best;
}

double gt_fit_group_loss(gt_fit_group group, const gt_ladder *ladder, size_t rung) {
    return loss_of(ladder, gt_fit_group_best(group, ladder, rung));
}

/* ---- Spreading ---- */

/* A group, with its rank among the others on each parameter, scaled to lie from -1 to 1. */
typedef struct point {
    gt_fit_group group;
    double *ranks;
} point;

static int compare_values(const gt_trial *a, const gt_trial *b, size_t parameter) {
    double first = gt_value_position(a->space->schema, parameter, a->values[parameter]);
    double second = gt_value_position(b->space->schema, parameter, b->values[parameter]);
    int order = GT_COMPARE(first, second);
    return order ? order : g_strcmp0(a->values[parameter].word, b->values[parameter].word);
}

static double rank_of(const gt_fit_group *groups, size_t count, size_t index, size_t parameter) {
    const gt_trial *own = groups[index].trials[0];
    if (gt_candidate_is_covered(own->space, own->values, parameter))
        return 0;
    double balance = 0;
    for (size_t i = 0; i < count; i++) {
        int order = compare_values(own, groups[i].trials[0], parameter);
        balance += GT_COMPARE(order, 0);
    }
    return balance / (double)count;
}

/* `b` is NULL for the middle of the space. */
static double squared_distance(const double *a, const double *b, size_t width) {
    double sum = 0;
    for (size_t j = 0; j < width; j++) {
        double gap = a[j] - (b ? b[j] : 0);
        sum += gap * gap;
    }
    return sum;
}

/* The point to put in this place: the most central, or the farthest of a few from those before. */
static size_t choose_point(const point *points, size_t count, size_t place, size_t width) {
    size_t end = place == 0 ? count : MIN(place + N_CHOICES, count);
    size_t chosen = place;
    double best = -INFINITY;
    for (size_t i = place; i < end; i++) {
        double merit = place == 0 ? -squared_distance(points[i].ranks, NULL, width) : INFINITY;
        for (size_t before = 0; before < place; before++)
            merit = fmin(merit, squared_distance(points[i].ranks, points[before].ranks, width));
        if (merit > best) {
            best = merit;
            chosen = i;
        }
    }
    return chosen;
}

void gt_fit_groups_spread(gt_fit_groups *groups, uint64_t seed) {
    gt_fit_group *items = groups->items;
    gt_random random = {seed};
    for (size_t i = 0; i < groups->count; i++) {
        size_t drawn = i + gt_random_below(&random, groups->count - i);
        gt_fit_group moved = items[drawn];
        items[drawn] = items[i];
        items[i] = moved;
    }
    size_t count = MIN(groups->count, MAX_SPREAD);
    size_t width = count ? gt_trial_n_values(items[0].trials[0]) : 0;
    g_autofree double *ranks = g_new(double, count *width + 1);
    point points[MAX_SPREAD];
    for (size_t i = 0; i < count; i++) {
        points[i] = (point){.group = items[i], .ranks = ranks + i * width};
        for (size_t j = 0; j < width; j++)
            points[i].ranks[j] = rank_of(items, count, i, j);
    }
    for (size_t place = 0; place < count; place++) {
        size_t chosen = choose_point(points, count, place, width);
        point moved = points[chosen];
        points[chosen] = points[place];
        points[place] = moved;
        items[place] = moved.group;
    }
}
