/* Implements the services that plugin.h offers during one call into a plugin: memory, threads,
 * messages, output and inner folds. */
#ifndef GT_PLUGIN_SERVICES_H
#define GT_PLUGIN_SERVICES_H

#include "base/notes.h"
#include "base/threads/thread_pool.h"
#include "base/writer.h"
#include "data/resample/inner_folds.h"
#include "plugin/memos.h"

#include <stdatomic.h>

typedef struct gt_canceller {
    bool (*cancelled)(void *user); /* may be NULL */
    void *user;
} gt_canceller;

/* Where `set_last_words` sends its text, so that it outlives the process. */
typedef struct gt_last_words {
    void (*send)(void *user, const char *text); /* may be NULL */
    void *user;
} gt_last_words;

typedef struct gt_call {
    gridtune_call call; /* first, so that a service can get from it to the rest */
    const struct gt_host *host;
    gt_memos *memos;
    gt_canceller canceller;
    gt_last_words last_words;
    const atomic_uchar *cores;     /* NULL for as many as the lanes */
    gt_notes *notes;               /* where warnings go; may be NULL */
    gt_writer *output;             /* where `write` and `print` go; may be NULL */
    gt_thread_pool *threads;       /* from the first use of `parallel` */
    const gridtune_rows *training; /* NULL outside `fit` */
    gt_row_origin origin;          /* of those rows */
    bool not_converged;
    GError *error;
} gt_call;

/* The host's side of a call that gt_call_begin returned. */
static inline gt_call *gt_call_of(gridtune_call *call) {
    return (gt_call *)call;
}

/* Where to record why the call failed. The first reason is the cause, so after it this is NULL. */
static inline GError **gt_call_error(gridtune_call *call) {
    return gt_call_of(call)->error ? NULL : &gt_call_of(call)->error;
}

/* Inner folds for a model, of which at least one has rows to train on if they are in time. */
const gridtune_folds *gt_make_inner_folds(const gt_inner_request *request, gt_memos *memos,
                                          gridtune_scope scope, GError **error);

/* Fills in the services, and returns what to give the plugin. */
gridtune_call *gt_call_begin(gt_call *call);

/* `done` is what the plugin's `function` returned. */
bool gt_call_end(gt_call *call, const char *function, bool done, GError **error);

#endif
