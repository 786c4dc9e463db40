/* A run's folder, as it is read back. It may be anyone's, so nothing in it is trusted to have the
 * right form, and reading it loads no plugin. */
#ifndef GT_RUN_RUN_H
#define GT_RUN_RUN_H

#include "base/json.h"
#include "data/table/notation.h"
#include "data/table/table.h"
#include "search/job/destination.h"

#include <math.h>

typedef struct gt_run {
    char *name;      /* the folder, as the caller wrote it */
    char *home;      /* the real path of the folder with the journal: this one, or above other/N */
    json_t *request; /* request.json, or as much as the first release kept; NULL if neither */
    json_t *result;  /* result.json; NULL until gt_run_read_result */
} gt_run;

gt_run *gt_run_open(const char *folder, GError **error);
bool gt_run_check_request(const gt_run *run, GError **error);
bool gt_run_read_result(gt_run *run, GError **error);
/* Opens it, and reads its result. */
gt_run *gt_run_open_finished(const char *folder, GError **error);

/* One of the folder's CSV files; NULL if it is missing or cannot be read. */
gt_table *gt_run_read_table(const gt_run *run, gt_result_file file);
/* How its numbers are written. A spreadsheet may have saved it with decimal commas. */
gt_notation gt_run_table_notation(const gt_table *table);

/* The complete candidate of this rank, from 0; NULL past the last. */
json_t *gt_run_ranked(const gt_run *run, size_t rank);
/* An option of the request, as it was typed; NULL if it was not given. */
const char *gt_run_option(const gt_run *run, const char *name);
/* A candidate's searched values, as "cost=1 kernel=linear". The caller frees it. */
char *gt_run_describe_candidate(const gt_run *run, const json_t *candidate);
/* A parameter's value as text, for the caller to free; "" for NULL. */
char *gt_stored_value_format(const json_t *value);

/* An object's member; NULL or NaN if it has none of that type. */
static inline const char *gt_member_text(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static inline double gt_member_number(const json_t *object, const char *name) {
    const json_t *member = json_object_get(object, name);
    return json_is_number(member) ? json_number_value(member) : (double)NAN;
}

/* For printing: "" if it has none. */
static inline const char *gt_member_shown(const json_t *object, const char *name) {
    const char *text = gt_member_text(object, name);
    return text ? text : "";
}

/* Whether its model is an ensemble, and not its winner. */
static inline bool gt_run_is_blended(const gt_run *run) {
    return json_is_true(json_object_get(json_object_get(run->result, "ensemble"), "used"));
}

void gt_run_free(gt_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_run, gt_run_free)

#endif
