/* The runners of one search, each with one plugin. The pool starts them, knows which are busy, ends
 * those that take too long, and reports replies and losses as events.
 *
 *     empty --start--> starting --its plugin has loaded--> idle --submit--> busy --release--> idle
 *
 * A slot is empty again once its runner is stopped or lost. */
#ifndef GT_WORKER_POOL_H
#define GT_WORKER_POOL_H

#include "options/options.h"
#include "plugin/plugin_info.h"
#include "worker/executor.h"

/* How the pool's owner is consulted while the pool waits. Both functions may be NULL. */
typedef struct gt_pool_watcher {
    bool (*cancelled)(void *user); /* called at least 20 times a second; it ends any wait */
    bool (*stopped)(void *user);   /* tells a fit in this process that it is no longer wanted */
    void *user;
} gt_pool_watcher;

typedef struct gt_pool_settings {
    size_t n_workers;                  /* see gt_runs_in_caller */
    gt_executor_factory open_executor; /* for the workers; NULL for processes on this machine */
    double timeout;                    /* seconds that a busy runner may be silent; 0 for ever */
    gt_pool_watcher watcher;
    gt_check_handler check; /* for a runner in this process; may be NULL */
} gt_pool_settings;

/* Whether a pool with this many workers runs the plugin in this process. A worker program gets a
 * process whatever the number. */
bool gt_runs_in_caller(const gt_source *source, size_t n_workers);

typedef struct gt_worker_pool gt_worker_pool;

gt_worker_pool *gt_worker_pool_new(const gt_pool_settings *settings);
void gt_worker_pool_free(gt_worker_pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_worker_pool, gt_worker_pool_free)

/* The rows that fits refer to. The pointer is kept, and the frame is sent with the next request. */
void gt_worker_pool_set_frame(gt_worker_pool *pool, const gt_frame *frame);
void gt_worker_pool_set_timeout(gt_worker_pool *pool, double seconds);

/* Switches every slot to a plugin, and starts up to `n_runners` of it. If `*info` is NULL, it waits
 * for the first of them and sets it. Both pointers are kept. */
bool gt_worker_pool_use(gt_worker_pool *pool, const gt_source *source, gt_plugin_info **info,
                        size_t n_runners, GError **error);

/* Switches one slot to a plugin that has been loaded before, and starts its runner if need be. The
 * other slots go on with theirs. The plugin must be one that gt_worker_pool_can_assign allows. */
bool gt_worker_pool_assign(gt_worker_pool *pool, size_t slot, const gt_source *source,
                           gt_plugin_info **info, GError **error);
/* Whether the plugin runs where the one in use does: in workers, or in this process. */
bool gt_worker_pool_can_assign(const gt_worker_pool *pool, const gt_source *source);

/* Stops every runner, so that the sources that the pool was given can be freed. */
void gt_worker_pool_stop_all(gt_worker_pool *pool);

/* Drops every pointer that the pool was given, so that it can outlive its search. Its runners go on
 * answering, with no time limit, but none can be started. */
void gt_worker_pool_detach(gt_worker_pool *pool);

/* These two are about the plugin in use. */
gt_capacity gt_worker_pool_capacity(const gt_worker_pool *pool);
bool gt_worker_pool_is_local(const gt_worker_pool *pool);

/* The slots outside this process; 0 if no plugin has needed them. */
size_t gt_worker_pool_n_workers(const gt_worker_pool *pool);

/* ---- Many requests at once ---- */

/* Starts a runner if the slot is empty. */
bool gt_worker_pool_start(gt_worker_pool *pool, size_t slot, GError **error);
void gt_worker_pool_stop(gt_worker_pool *pool, size_t slot);
bool gt_worker_pool_is_idle(const gt_worker_pool *pool, size_t slot);
bool gt_worker_pool_is_busy(const gt_worker_pool *pool, size_t slot);

/* Sends a request to an idle slot. `split_id` is the owner's name for the rows that the runner will
 * hold afterwards, or 0 if they are of no further use. */
bool gt_worker_pool_submit(gt_worker_pool *pool, size_t slot, const gt_writer *request,
                           uint64_t split_id, GError **error);
/* As last submitted to the slot's present runner; otherwise 0. */
uint64_t gt_worker_pool_split_id(const gt_worker_pool *pool, size_t slot);

/* Says that the slot's request has had its last reply. */
void gt_worker_pool_release(gt_worker_pool *pool, size_t slot);

typedef enum gt_pool_event_kind {
    GT_POOL_NONE,
    GT_POOL_REPLY,
    GT_POOL_CRASH, /* with these three a busy runner is lost */
    GT_POOL_KILLED,
    GT_POOL_TIMEOUT
} gt_pool_event_kind;

/* What it points to lasts until the pool next waits, or that slot is stopped. */
typedef struct gt_pool_event {
    gt_pool_event_kind kind;
    size_t slot;
    gt_message_kind reply;
    gt_reader body;
    const char *reason; /* of a loss */
} gt_pool_event;

static inline bool gt_pool_event_is_loss(const gt_pool_event *event) {
    return event->kind != GT_POOL_NONE && event->kind != GT_POOL_REPLY;
}

/* Waits a twentieth of a second at most. A runner that cannot start is an error. */
bool gt_worker_pool_wait(gt_worker_pool *pool, gt_pool_event *event, GError **error);

/* ---- One request at a time, in slot 0 ---- */

/* Waits until the slot has an idle runner, and sends it the request. */
bool gt_worker_pool_request(gt_worker_pool *pool, const gt_writer *request, GError **error);

/* Waits for the next reply or loss. A cancel is an error. */
bool gt_worker_pool_next(gt_worker_pool *pool, gt_pool_event *event, GError **error);

/* Waits for a reply of the kind `expected`. A failure, a loss or a cancel is an error, and `event`
 * shows which it was. A failure also releases the slot. */
bool gt_worker_pool_receive(gt_worker_pool *pool, gt_message_kind expected, gt_pool_event *event,
                            GError **error);

/* Receives the cell that ends a request, as gt_cell_reply_read does, and releases the slot. */
bool gt_worker_pool_receive_cell(gt_worker_pool *pool, gt_pool_event *event, gt_cell_reply *cell,
                                 GError **error);

#endif
