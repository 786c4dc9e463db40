/* What a search was asked for, as request.json keeps it; see docs/formats.md. */
#ifndef GT_RUN_REQUEST_FILE_H
#define GT_RUN_REQUEST_FILE_H

#include "options/option_table.h"
#include "run/input.h"
#include "search/search.h"

#define GT_REQUEST_FORMAT 1

/* All of the file but "output". The job has the option "out". */
json_t *gt_job_to_json(const gt_job *job, const gt_result *result);

/* Whether an option may be taken from a folder. None that names a file or a folder may. */
bool gt_option_is_restored(const gt_option *option);

/* Sets the members that hold a grid. */
void gt_json_set_grid(json_t *request, const gt_grid *grid);
/* The grid of a request, with each item marked as stored; NULL if it is damaged. */
gt_grid *gt_grid_from_json(const json_t *request);
/* A number, a boolean or a word as an item that borrows it; GT_ITEM_NONE for anything else. */
gt_item gt_item_from_json(const json_t *value);

#endif
