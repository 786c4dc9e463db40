/* A chain is steps and then a model, written "STEP+MODEL", joined into one plugin. Its table has
 * the parameters of all the parts, and functions that call each part through a host of its own. So
 * the search, the workers, the journal and the model file treat it as they do any model.
 *
 * chain_table.c joins the tables, chain_fit.c fits the parts, chain_predict.c sends new rows
 * through them, and chain_output.c saves and describes them. chain_inner.c fits the steps again for
 * a model that holds out rows of its own. chain_stage.c has what those share. */
#ifndef GT_PLUGIN_CHAIN_H
#define GT_PLUGIN_CHAIN_H

#include "plugin/host.h"
#include "plugin/step_rows.h"
#include "space/schema/parts.h"

typedef struct gt_chain_part {
    gt_plugin *plugin;
    size_t first_value; /* where its own values start among the chain's */
    size_t n_values;
    size_t scale; /* the place of its `scale` among the chain's values, or GT_NONE */
} gt_chain_part;

struct gt_chain {
    size_t n_steps;
    gt_chain_part *parts; /* the steps, and then the model */
    gt_schema *schema;    /* of the joined table */
    GStringChunk *texts;  /* those that the joined table adds */
};

/* Joins a list of gt_plugin, which it empties even if it fails. */
gt_plugin *gt_chain_join(GPtrArray *plugins, GError **error);
void gt_chain_free(gt_chain *chain);

/* The `means` that a chain's `explain` takes: those of its model's training columns, each in the
 * place of the column that it stands for. The caller frees them. */
typedef struct gt_fitted_chain gt_fitted_chain;
double *gt_chain_means(const gt_fitted_chain *fitted, size_t n_columns, GError **error);

/* ---- For the chain's own files ---- */

/* One part of a fitted chain. Each time its input or output is made anew, it gets a serial number
 * that no other has had, by which what was derived from it is known to be stale. */
typedef struct gt_stage {
    gt_host host;
    gt_memos memos;     /* the input lasts for GRIDTUNE_SPLIT, and the output for GRIDTUNE_MODEL */
    gt_step_rows input; /* the first columns of the stage before's output, scaled if so asked */
    gt_rows_scaling scaling;
    uint64_t input_serial;        /* 0 while there is none */
    const gridtune_value *values; /* a step's own, as it was fitted */
    gt_step_rows output;
    uint64_t output_serial;
    struct gt_inner_splits *inner; /* of the first step that sees the response; or NULL */
} gt_stage;

/* The model that the chain's `fit` and `load` make. */
struct gt_fitted_chain {
    const gt_chain *chain;
    gt_stage stages[];
};

/* The chain that a call is for. */
const gt_chain *gt_chain_of(gridtune_call *call);
/* The call's values, with those in p worked out. They last for the call. NULL on failure. */
const gridtune_value *gt_chain_values(gridtune_call *call);
/* The model's own among them. */
const gridtune_value *gt_chain_model_values(gridtune_call *call);
/* Allocates from `memos`, and reports a failure as the call's. */
gt_rows_arena gt_chain_arena(gridtune_call *call, gt_memos *memos, gridtune_scope scope);

/* The part's host, set up to serve within the chain's call. */
gt_host gt_stage_host(gridtune_call *call, const gt_stage *stage);
/* Puts a step's name before the call's error, and returns false. */
bool gt_chain_blame(gridtune_call *call, const gt_stage *stage);

/* Has `finish` run when the scope ends, unless that is arranged already. It takes the scope's memo.
 */
bool gt_chain_tie_scope(gridtune_call *call, gridtune_scope scope, void (*finish)(void *),
                        void *data);

/* A chain with nothing fitted, which lasts for `scope` of `memos`. NULL on failure. */
gt_fitted_chain *gt_fitted_chain_new(gridtune_call *call, gt_memos *memos, gridtune_scope scope);
/* Empties the stages from `first` on. */
void gt_chain_drop_stages(gt_fitted_chain *fitted, size_t first);
/* Gives a stage the first `width` columns of `source` as its input, under its `scaling`. */
bool gt_stage_set_input(gridtune_call *call, gt_stage *stage, const gt_step_rows *source,
                        size_t width);
/* Describes the `width` columns that a step has been fitted, or loaded, to make. */
bool gt_stage_set_output(gridtune_call *call, gt_stage *stage, const gt_step_rows *source,
                         const gridtune_value *values, size_t width);
/* Runs a step's `transform`. It sets the columns of `output`, in `memos`, for GRIDTUNE_MODEL. */
bool gt_stage_transform(gridtune_call *call, const gt_stage *stage, const gridtune_rows *rows,
                        gt_memos *memos, gridtune_rows *output);

/* The chain's column that a column of its model stands for, where no step makes new ones. */
size_t gt_chain_source_column(const gt_fitted_chain *fitted, size_t column);

/* Training rows on their way down the chain, in one call of `fit`. */
typedef struct gt_chain_job {
    gridtune_call *call;
    gt_fitted_chain *fitted;
    const gridtune_value *values;
    const gt_step_rows *source; /* of the next stage, which takes its first `width` columns */
    size_t width;
} gt_chain_job;

/* Fits what is stale of the steps from `first` on, and gives the model's stage its input. */
bool gt_chain_fit_steps(gt_chain_job job, size_t first);
/* What the rows between the stages take, at most. */
size_t gt_chain_held_bytes(const gt_fitted_chain *fitted);

/* Other rows than the training ones, as one stage gets them and as it passes them on. */
typedef struct gt_stage_rows {
    gt_memos memos;
    gridtune_rows input;
    uint64_t input_serial;
    gridtune_rows output;
    uint64_t output_serial;
} gt_stage_rows;

/* Sends rows from the stage `first` to the model's input. `passed` has an item for each stage, and
 * what is not stale in them stays. */
bool gt_chain_pass_rows(gridtune_call *call, const gt_fitted_chain *fitted, size_t first,
                        const gridtune_rows *rows, size_t n_columns, gt_stage_rows *passed);

/* Lets the model's next fit call `inner_split`, if a step saw the response. `job` is as it was
 * before the first step, and must outlast that fit. */
void gt_chain_offer_inner_splits(gt_chain_job *job, gt_host *model);
/* Ends GRIDTUNE_GROUP for the model, on its own rows and on the inner splits. */
void gt_chain_end_group(void *fitted);

/* These go into the joined table. */
bool gt_chain_fit(gridtune_call *call, const gridtune_rows *rows, void **model);
gridtune_demand gt_chain_estimate(gridtune_call *call, size_t n_rows, size_t n_entries);
bool gt_chain_predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                      const gridtune_output *output);
bool gt_chain_save(gridtune_call *call, const void *model);
bool gt_chain_load(gridtune_call *call, const void *bytes, size_t size, void **model);
bool gt_chain_describe(gridtune_call *call, const void *model);
bool gt_chain_importance(gridtune_call *call, const void *model, double *of_columns);
bool gt_chain_explain(gridtune_call *call, const void *model, const gridtune_rows *rows,
                      gridtune_shapley *shapley);

#endif
