/* A fitted model as the caller holds it: the bytes that its plugin saved, with the design and the
 * recipe that turn a table into the plugin's rows. The plugin is loaded when the model is first
 * used. An ensemble has other models in place of all but the design. model_file.h stores a model
 * and reads it back. */
#ifndef GT_PLUGIN_MODEL_MODEL_H
#define GT_PLUGIN_MODEL_MODEL_H

#include "data/prepare/background.h"
#include "metric/blend.h"
#include "metric/residuals.h"
#include "plugin/host.h"
#include "plugin/model/lookup.h"
#include "plugin/untrained_classes.h"
#include "space/schema/schema.h"

typedef struct gridtune_model gt_model;

/* The plugin and its model in this process. It is a cache with a lock of its own, so threads may
 * share a `const gt_model`. */
typedef struct gt_loaded_model gt_loaded_model;

/* Stands in for a model that stays in a worker, because this process cannot load it. */
typedef struct gt_remote_model gt_remote_model;
struct gt_remote_model {
    bool (*predict)(gt_remote_model *self, const gt_frame *frame, unsigned outputs,
                    gt_predictions *predictions, GError **error);
    void (*close)(gt_remote_model *self);
};

typedef struct gt_member {
    gt_model *model; /* never an ensemble */
    double weight;
} gt_member;

struct gridtune_model {
    gatomicrefcount references;
    char *name; /* of the plugin */
    char *version;
    json_t *params; /* the active ones, by name */
    gt_design *design;
    gt_recipe *recipe;         /* NULL in an ensemble */
    gt_background *background; /* likewise, and if its file has none */
    size_t n_rows;             /* that it was fitted on */
    gt_untrained_classes untrained;
    bool converged;
    unsigned supported_outputs; /* GT_OUTPUT_ bits */
    double threshold;           /* NaN leaves the class to the model */
    char *description;          /* the plugin's summary; may be NULL */
    double *importance;         /* for each of gt_model_columns; may be NULL */
    /* Its scores on its own training rows, as an object from metric to score; may be NULL. */
    json_t *training;
    gt_residuals *residuals; /* of a regression that a search chose; otherwise NULL */
    gt_notes notes;

    /* Of an ensemble; see metric/blend.h. The members share its design. */
    size_t n_members;
    gt_member *members;
    gt_calibration calibration;
    gt_model *residual_model; /* if set, it corrects the sum, which it gets as its offsets */
    gt_lookup *lookup;        /* if set, it has the last word */
    const char **variable_names;

    uint64_t seed;
    gt_source source;
    const void *payload; /* what the plugin saved */
    size_t payload_size;
    gt_writer storage;       /* of the payload */
    gt_remote_model *remote; /* if set, it predicts, and the payload may be empty */
    gt_loaded_model *loaded;
};

/* The models that plugins fitted: an ensemble's members and then any residual model, or else the
 * model itself. NULL past the last. */
const gt_model *gt_model_part(const gt_model *model, size_t index);

/* A view of the model, for finding what each predictor does. A change to any one of them would take
 * a training row out of a lookup table, and so make it seem to matter. */
static inline gt_model gt_model_without_lookup(const gt_model *model) {
    gt_model view = *model;
    view.lookup = NULL;
    return view;
}

bool gt_model_can_save(const gt_model *model);

typedef struct gt_named_columns {
    size_t count;
    const char *const *names; /* NULL for numbered sparse columns */
} gt_named_columns;

/* The prepared columns or, since an ensemble's members each prepare their own, its variables. */
gt_named_columns gt_model_columns(const gt_model *model);

/* An empty model, to be filled in down to `remote`. */
gt_model *gt_model_new(void);
/* Adds an owner. Each calls gt_model_free. */
gt_model *gt_model_ref(gt_model *model);

/* Makes the bytes that were written to `storage` the payload. */
bool gt_model_settle_payload(gt_model *model, GError **error);

/* Loads the plugin and the payload, unless that has been done, and returns their host. It refuses
 * an ensemble. */
const gt_host *gt_model_open(const gt_model *model, GError **error);

/* Predicts all rows of a frame under the model's design, on the response's fitted scale. A
 * `threshold` that is not NaN overrides the model's. Free `predictions->numbers` with g_free. */
bool gt_model_predict(const gt_model *model, const gt_frame *frame, unsigned outputs,
                      double threshold, size_t n_threads, gt_canceller canceller,
                      gt_predictions *predictions, GError **error);

/* Asks the plugin for the Shapley values of prepared rows, on up to `lanes` threads. */
bool gt_model_explain(const gt_model *model, const gridtune_rows *rows, size_t lanes,
                      gt_canceller canceller, gridtune_shapley *shapley, GError **error);

/* Appends the back end's own format. */
bool gt_model_export(const gt_model *model, gt_writer *output, GError **error);

void gt_model_free(gt_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_model, gt_model_free)

#endif
