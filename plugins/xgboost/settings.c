#include "xgboost/settings.h"

#include "common/row.h"
#include "xgboost/library.h"
#include "xgboost/model.h"

/* XGBoost makes no split that gains under 1e-6, so a response with less spread is rescaled. */
#define MIN_SPREAD 0x1p-4
/* The bytes of ",-1". */
#define DIRECTION_SIZE 3

/* These objectives set each leaf to a quantile of its rows, once the tree is grown. */
static bool refits_leaves(gridtune_value objective) {
    return is_word(objective, "reg:absoluteerror") || is_word(objective, "reg:quantileerror");
}

static bool check_response(gridtune_call *call, const gridtune_rows *rows) {
    gridtune_value objective = call->values[OBJECTIVE];
    if (xgboost_loss(call).kind != LOSS_LOG_LINK)
        return true;
    bool takes_zero = !is_word(objective, "reg:gamma");
    for (size_t i = 0; i < rows->n_rows; i++)
        if (rows->y[i] < 0 || (rows->y[i] == 0 && !takes_zero))
            return call->fail(call, "objective=%s needs a response %s, and one is %g",
                              objective.word, takes_zero ? "of 0 or more" : "above 0", rows->y[i]);
    return true;
}

bool xgboost_check_request(gridtune_call *call, const gridtune_rows *rows) {
    const gridtune_value *values = call->values;
    const gridtune_layout *layout = call->layout;
    if (rows->n_rows >= INT32_MAX || layout->n_columns >= INT32_MAX)
        return call->fail(call, "XGBoost takes fewer than %d rows and columns", INT32_MAX);
    if (is_word(values[OBJECTIVE], "reg:quantileerror") && xgboost_library_version().major < 2)
        return call->fail(call,
                          "objective=reg:quantileerror needs XGBoost 2 or later; put the folder "
                          "of conda-forge's libxgboost in LD_LIBRARY_PATH");
    if (refits_leaves(values[OBJECTIVE]) && has_text(values[MONOTONE]))
        return call->fail(call,
                          "XGBoost cannot keep objective=%s monotone; choose another objective",
                          values[OBJECTIVE].word);
    if (layout->n_classes > 2 && values[SCALE_POS_WEIGHT].number != 1)
        return call->fail(call, "scale_pos_weight is for two classes, not %zu; use class.weights",
                          layout->n_classes);
    size_t factor = xgboost_first_factor(layout);
    if (is_word(values[TREE_METHOD], "exact") && factor < layout->n_columns)
        return call->fail(call, "tree_method=exact cannot split the factor \"%s\"; use hist",
                          layout->names[factor]);
    return check_response(call, rows);
}

booster_loss xgboost_loss(const gridtune_call *call) {
    gridtune_value objective = call->values[OBJECTIVE];
    if (call->layout->n_classes)
        return (booster_loss){.kind = LOSS_UNSCALABLE};
    if (is_word(objective, "count:poisson"))
        return (booster_loss){.kind = LOSS_LOG_LINK, .degree = 1};
    if (is_word(objective, "reg:gamma"))
        return (booster_loss){.kind = LOSS_LOG_LINK, .degree = 0};
    if (is_word(objective, "reg:tweedie"))
        return (booster_loss){.kind = LOSS_LOG_LINK,
                              .degree = 2 - call->values[TWEEDIE_VARIANCE_POWER].number};
    return (booster_loss){.kind = refits_leaves(objective) ? LOSS_ABSOLUTE : LOSS_SQUARED,
                          .min_spread = MIN_SPREAD};
}

static bool set_text(gridtune_call *call, void *booster, const char *name, const char *text) {
    return xgboost_succeeds(call, xgboost_open()->BoosterSetParam(booster, name, text));
}

static bool set_number(gridtune_call *call, void *booster, const char *name, double number) {
    return set_text(call, booster, name, format_number(number).digits);
}

/* The size, in the user's terms, of a parameter's value of 1 on the rescaled data. */
static double unit_of(const booster_scaling *scaling, size_t parameter) {
    switch (parameter) {
    case GAMMA:
        return scaling->gain_unit;
    case ALPHA:
        return scaling->gain_unit / scaling->step_unit;
    case LAMBDA:
    case MIN_CHILD_WEIGHT:
        return booster_hessian_unit(scaling);
    case MAX_DELTA_STEP:
    case HUBER_SLOPE:
        return scaling->step_unit;
    default:
        return 1;
    }
}

/* XGBoost's own default stands for `auto`, and so applies to the rescaled data as it is. */
static bool set_parameter(gridtune_call *call, void *booster, const booster_scaling *scaling,
                          size_t parameter) {
    const char *name = xgboost_parameters[parameter].name;
    gridtune_value value = call->values[parameter];
    if (parameter == OBJECTIVE)
        return set_text(call, booster, name, xgboost_objective(call));
    if (parameter == SEED && value.word)
        return set_number(call, booster, name, (double)(call->seed & INT32_MAX));
    if (parameter == NROUNDS || is_word(value, "auto"))
        return true;
    if (value.word)
        return set_text(call, booster, name, value.word);
    return set_number(call, booster, name,
                      fmin(value.number / unit_of(scaling, parameter), FLT_MAX / 2));
}

static bool set_directions(gridtune_call *call, void *booster, const xgboost_column *columns) {
    if (!has_text(call->values[MONOTONE]))
        return true;
    size_t n_columns = call->layout->n_columns;
    char *text = call->allocate(call, GRIDTUNE_CALL, n_columns + 1, DIRECTION_SIZE);
    if (!text)
        return false;
    char *end = text;
    for (size_t j = 0; j < n_columns; j++)
        end += snprintf(end, DIRECTION_SIZE + 1, "%c%d", j ? ',' : '(', columns[j].direction);
    *end = ')';
    return set_text(call, booster, "monotone_constraints", text);
}

/* XGBoost 3 starts from the mean, and earlier ones are told to. Its start for the Huber loss is one
 * Newton step from 0, which overshoots by orders of magnitude, so that starts from the median. */
static bool set_initial_score(gridtune_call *call, void *booster, const gridtune_rows *rows,
                              const xgboost_units *units) {
    const booster_scaling *scaling = &units->scaling;
    gridtune_value objective = call->values[OBJECTIVE];
    if (is_word(objective, "reg:pseudohubererror"))
        return set_number(call, booster, "base_score",
                          (units->magnitudes.median - scaling->label_offset) / scaling->label_unit);
    if (xgboost_library_version().major >= 3 || call->layout->n_classes > 2 ||
        refits_leaves(objective))
        return true;
    double sum = 0;
    double weight = 0;
    for (size_t i = 0; i < rows->n_rows; i++) {
        sum += row_weight(rows, i) * (rows->y[i] - scaling->label_offset) / scaling->label_unit;
        weight += row_weight(rows, i);
    }
    double mean = sum / weight;
    return set_number(call, booster, "base_score",
                      call->layout->n_classes ? xgboost_bound_probability(mean) : mean);
}

static void free_booster(void *booster) {
    xgboost_open()->BoosterFree(booster);
}

void *xgboost_create_booster(gridtune_call *call, const gridtune_rows *rows,
                             const xgboost_units *units, void *const *matrices, size_t n_matrices) {
    void *booster = NULL;
    if (!xgboost_succeeds(call, xgboost_open()->BoosterCreate(matrices, n_matrices, &booster)))
        return NULL;
    if (!call->defer(call, GRIDTUNE_CALL, free_booster, booster))
        return NULL;
    /* XGBoost's sums depend on its number of threads, and it needs all that it was told of. */
    if (!set_text(call, booster, "nthread", "1"))
        return NULL;
    size_t n_classes = call->layout->n_classes;
    if (n_classes > 2 && !set_number(call, booster, "num_class", (double)n_classes))
        return NULL;
    for (size_t parameter = 0; parameter <= SEED; parameter++)
        if (!set_parameter(call, booster, &units->scaling, parameter))
            return NULL;
    if (!set_directions(call, booster, units->columns))
        return NULL;
    return set_initial_score(call, booster, rows, units) ? booster : NULL;
}
