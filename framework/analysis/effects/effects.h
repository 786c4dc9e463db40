/* What drives any model: how much each predictor matters (permutation importance), and how the
 * prediction moves with it (partial dependence). docs/effects.md gives the method. */
#ifndef GT_ANALYSIS_EFFECTS_EFFECTS_H
#define GT_ANALYSIS_EFFECTS_EFFECTS_H

#include "plugin/model/model.h"

/* The mean prediction when every row is given one value. */
typedef struct gt_dependence_point {
    char *label;         /* the level, number or date; NULL for a missing value */
    double x;            /* a number, or a date's seconds; otherwise NaN */
    double share;        /* of the rows that have this level or lack a value; otherwise NaN */
    double *predictions; /* for each of the effects' outputs */
} gt_dependence_point;

typedef enum gt_dependence_kind {
    GT_OVER_NUMBERS,
    GT_OVER_DATES,
    GT_OVER_LEVELS,
    GT_OVER_WORDS /* each point adds one word to every row's text */
} gt_dependence_kind;

/* Partial dependence on a predictor, or on one part of a date. */
typedef struct gt_dependence {
    char *variable; /* "tenure", "month(sold)" */
    gt_dependence_kind kind;
    GArray *points;    /* of gt_dependence_point. Numbers rise, and a missing value comes last. */
    size_t n_left_out; /* rarer levels or words that have no point */
} gt_dependence;

typedef struct gt_effect {
    char *predictor;
    double importance;
    double sd;           /* over the shuffles; NaN with only one */
    GArray *dependences; /* of gt_dependence; empty for a predictor that ranks too low */
} gt_effect;

typedef struct gt_effects {
    gt_design *design;
    const char *metric;     /* NULL if importance is the change in prediction */
    double score;           /* by that metric, with nothing shuffled */
    bool has_probabilities; /* otherwise a class's prediction is the share of rows given it */
    size_t n_outputs;       /* the number of classes, or 1 for a response, on its column's scale */
    double *means;          /* of each output, over the rows of partial dependence as they are */
    size_t n_rows;
    size_t n_importance_rows; /* samples of those */
    size_t n_dependence_rows;
    size_t n_repeats;
    size_t n_predictors; /* in the design; a wide one has effects for only some */
    bool out_of_time;    /* the time limit cut the samples */
    GArray *items;       /* of gt_effect, the most important first */
} gt_effects;

typedef struct gt_effects_settings {
    const gt_metric *metric; /* NULL for the default */
    bool ignore_response;    /* measure the change in prediction, as if the frame had none */
    uint64_t seed;
    size_t n_repeats;       /* of each shuffle; 0 for as many as the work allows, up to 5 */
    size_t max_predictions; /* about; see gt_effects_work */
    double seconds;         /* a model too slow to make them in this time makes fewer */
    size_t max_dependences; /* predictors that get one */
    size_t max_points;      /* in each, of numbers or dates */
    size_t max_levels;      /* or words */
    size_t n_threads;
    gt_canceller canceller;
} gt_effects_settings;

/* How many rows to predict, where `usual` is right for a small model of a narrow table. It follows
 * sizes and never the clock, so that the same call gives the same answer. */
size_t gt_effects_work(const gt_model *model, const gt_frame *frame, size_t usual);

/* Whether the model's predictions come from the frame's predictors at all. */
bool gt_has_effects(const gt_model *model);

/* Measures on `rows` of a frame under the model's design, which need not have a response. */
gt_effects *gt_effects_new(const gt_model *model, const gt_frame *frame, gt_subset rows,
                           const gt_effects_settings *settings, GError **error);
void gt_effects_free(gt_effects *effects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_effects, gt_effects_free)

static inline gt_effect *gt_effect_at(const gt_effects *effects, size_t index) {
    return &g_array_index(effects->items, gt_effect, index);
}

static inline gt_dependence *gt_dependence_at(const gt_effect *effect, size_t index) {
    return &g_array_index(effect->dependences, gt_dependence, index);
}

static inline gt_dependence_point *gt_point_at(const gt_dependence *dependence, size_t index) {
    return &g_array_index(dependence->points, gt_dependence_point, index);
}

#endif
