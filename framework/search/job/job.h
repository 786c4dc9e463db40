/* What a caller asks of a search or a single fit. */
#ifndef GT_SEARCH_JOB_JOB_H
#define GT_SEARCH_JOB_JOB_H

#include "search/job/result.h"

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

#endif
