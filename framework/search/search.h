/* The entry points of the framework: a whole search or a single fit, from a table to a result. */
#ifndef GT_SEARCH_SEARCH_H
#define GT_SEARCH_SEARCH_H

#include "search/result.h"

/* The earlier run that a job starts from, under the option "from". */
typedef struct gt_origin {
    const char *name;   /* its folder, as the caller wrote it */
    const char *home;   /* the folder of its journal */
    bool is_out;        /* that is the folder of "out" too */
    const char *digest; /* of its frame; NULL if only the journal has it */
    const char *weights_digest;
    bool checks_data;  /* the data may have changed, and the digests would tell */
    const char *found; /* a file that the caller did not name, and that must not have changed */
    gt_notes notes;
} gt_origin;

/* What a caller asks for. `formula` and `values` may be NULL, and so may `data` for models that
 * return scores themselves. */
typedef struct gt_job {
    const char *models;
    const char *formula;
    const gt_table *data;
    const char *values;
    const gt_options *options;
    const gt_origin *origin; /* may be NULL */
    /* Called before a search's first fit, once its folder is locked; may be NULL. */
    bool (*on_start)(gt_result *result, const struct gt_job *job, GError **error);
} gt_job;

/* Writes the files of a search that was not cancelled. It may add to the result's notes. */
typedef bool (*gt_delivery)(gt_result *result, const gt_job *job, bool failed, GError **error);

/* `*result` is set whenever the search came to an analysis, even if it then fails: when it was
 * cancelled, no candidate succeeded, or the final fit or the delivery failed. */
bool gt_search(const gt_job *job, gt_delivery deliver, gt_result **result, GError **error);

gt_model *gt_fit(const gt_job *job, GError **error);

/* Asks a worker what a plugin is. */
gt_plugin_info *gt_describe(const char *model, const gt_options *options, GError **error);
/* With the open parameters that `grid` names. */
gt_plugin_info *gt_describe_with(const char *model, const gt_grid *grid, const gt_options *options,
                                 GError **error);

#endif
