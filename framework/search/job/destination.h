/* Where the options "save" and "out" put things, and whether that is safe. */
#ifndef GT_SEARCH_JOB_DESTINATION_H
#define GT_SEARCH_JOB_DESTINATION_H

#include "search/job/job.h"
#include "search/journal/journal.h"

/* The results in a run's folder. The last describes the others, so it is replaced last. */
typedef enum gt_result_file {
    GT_MODEL_FILE,
    GT_RESULTS_FILE,
    GT_PREDICTIONS_FILE,
    GT_REPORT_FILE,
    GT_REQUEST_FILE,
    GT_JSON_FILE,
    GT_N_RESULT_FILES
} gt_result_file;

char *gt_result_path(const char *folder, gt_result_file file);

/* Whether the folder has a journal. */
bool gt_destination_holds_search(const char *folder);

/* Refuses, before any fit, a job that could not write its files, or would write over an input or
 * over a search's results. It changes nothing. */
bool gt_destination_check(const gt_job *job, bool is_search, GError **error);

/* Whether the option "save" names a file other than the model in the folder of "out". */
bool gt_destination_saves_apart(const gt_options *options);

/* Removes a search's journal, and its results but for the model. */
bool gt_destination_remove_search(const char *folder, GError **error);

#endif
