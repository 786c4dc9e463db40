/* Notes where a run's data were, and finds them again from any working folder. */
#ifndef GT_RUN_INPUT_H
#define GT_RUN_INPUT_H

#include "base/json.h"

#include <stdbool.h>

/* What request.json keeps of a table that was read from `path`, for the run in `folder`. `path` is
 * NULL for a table that the caller made. */
json_t *gt_input_to_json(const char *path, const char *folder);
/* The same, of a file of which only the name is known. */
json_t *gt_input_named(const char *path);

/* The name that the file was given by, for the caller to free; NULL if it was no file. */
char *gt_input_name(const json_t *input);

/* The path of a plain file, for the caller to free; NULL if there is none where it was. `home` is
 * the real path of the run's folder. Sets whether it is known to have the same bytes. */
char *gt_input_find(const json_t *input, const char *home, bool *is_same);

/* Whether the file at `path`, which may be NULL, is known to have the input's bytes. */
bool gt_input_matches(const json_t *input, const char *path);

#endif
