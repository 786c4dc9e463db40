#include "worker/pool.h"

#include "base/system/clock.h"

#include <math.h>

#define POLL_SECONDS 0.05 /* the longest wait between two calls of the watcher */
#define LOADING_SECONDS 60.0
#define PROGRAM_LOADING_SECONDS 600.0 /* it may be an interpreter, with data of its own to read */

enum {
    MAX_RESTARTS = 3 /* of a runner that is killed before its plugin has loaded */
};

typedef enum slot_state {
    EMPTY,
    STARTING,
    IDLE,
    BUSY
} slot_state;

typedef struct pool_slot {
    slot_state state;
    double last_activity;
    size_t n_restarts;
    uint64_t split_id;
    char last_words[512]; /* the plugin's, since its last reply */
} pool_slot;

typedef struct slot_plugin {
    const gt_source *source;
    gt_plugin_info **info;
} slot_plugin;

/* An executor, opened when a plugin first needs it. */
typedef struct backend {
    gt_executor *executor;
    bool has_frame;
} backend;

struct gt_worker_pool {
    gt_pool_settings settings;
    const gt_frame *frame;
    backend local;
    backend remote;

    backend *backend; /* the one in use */
    size_t n_slots;
    pool_slot *slots;
    slot_plugin *plugins; /* for each slot */

    char *reason; /* of the last loss */
};

gt_worker_pool *gt_worker_pool_new(const gt_pool_settings *settings) {
    gt_worker_pool *pool = g_new0(gt_worker_pool, 1);
    pool->settings = *settings;
    return pool;
}

static void close_backend(const backend *place) {
    if (place->executor)
        place->executor->close(place->executor->state);
}

void gt_worker_pool_free(gt_worker_pool *pool) {
    if (!pool)
        return;
    close_backend(&pool->local);
    close_backend(&pool->remote);
    g_free(pool->slots);
    g_free(pool->plugins);
    g_free(pool->reason);
    g_free(pool);
}

void gt_worker_pool_set_frame(gt_worker_pool *pool, const gt_frame *frame) {
    pool->frame = frame;
}

void gt_worker_pool_set_timeout(gt_worker_pool *pool, double seconds) {
    pool->settings.timeout = seconds;
}

void gt_worker_pool_detach(gt_worker_pool *pool) {
    for (size_t slot = 0; slot < pool->n_slots; slot++) {
        if (pool->slots[slot].state == STARTING)
            gt_worker_pool_stop(pool, slot);
        pool->plugins[slot] = (slot_plugin){0};
    }
    pool->settings = (gt_pool_settings){0};
    pool->frame = NULL;
}

gt_capacity gt_worker_pool_capacity(const gt_worker_pool *pool) {
    return pool->backend->executor->capacity;
}

bool gt_worker_pool_is_local(const gt_worker_pool *pool) {
    return pool->backend == &pool->local;
}

size_t gt_worker_pool_n_workers(const gt_worker_pool *pool) {
    return pool->remote.executor ? pool->remote.executor->capacity.n_slots : 0;
}

static bool is_cancelled(const gt_worker_pool *pool) {
    gt_pool_watcher watcher = pool->settings.watcher;
    return watcher.cancelled && watcher.cancelled(watcher.user);
}

static bool is_stopped(void *state) {
    const gt_worker_pool *pool = state;
    gt_pool_watcher watcher = pool->settings.watcher;
    return watcher.stopped && watcher.stopped(watcher.user);
}

/* ---- Slots ---- */

bool gt_worker_pool_start(gt_worker_pool *pool, size_t slot, GError **error) {
    const gt_executor *executor = pool->backend->executor;
    if (pool->slots[slot].state != EMPTY)
        return true;
    pool->slots[slot].state = STARTING;
    pool->slots[slot].last_activity = gt_now();
    return executor->start(executor->state, slot, pool->plugins[slot].source, error);
}

void gt_worker_pool_stop(gt_worker_pool *pool, size_t slot) {
    if (slot >= pool->n_slots || pool->slots[slot].state == EMPTY)
        return;
    const gt_executor *executor = pool->backend->executor;
    executor->stop(executor->state, slot);
    pool->slots[slot] = (pool_slot){.n_restarts = pool->slots[slot].n_restarts};
}

void gt_worker_pool_stop_all(gt_worker_pool *pool) {
    for (size_t slot = 0; slot < pool->n_slots; slot++) {
        gt_worker_pool_stop(pool, slot);
        pool->slots[slot] = (pool_slot){0};
        pool->plugins[slot] = (slot_plugin){0};
    }
}

bool gt_worker_pool_is_idle(const gt_worker_pool *pool, size_t slot) {
    return pool->slots[slot].state == IDLE;
}

bool gt_worker_pool_is_busy(const gt_worker_pool *pool, size_t slot) {
    return pool->slots[slot].state == BUSY;
}

static bool share_frame(gt_worker_pool *pool, GError **error) {
    backend *place = pool->backend;
    if (place->has_frame || !pool->frame)
        return true;
    place->has_frame = true;
    return place->executor->share_frame(place->executor->state, pool->frame, error);
}

bool gt_worker_pool_submit(gt_worker_pool *pool, size_t slot, const gt_writer *request,
                           uint64_t split_id, GError **error) {
    const gt_executor *executor = pool->backend->executor;
    if (!gt_writer_check(request, error))
        return false;
    if (!share_frame(pool, error))
        return false;
    pool->slots[slot] = (pool_slot){.state = BUSY, .last_activity = gt_now(), .split_id = split_id};
    return executor->submit(executor->state, slot, gt_message_reader(request), error);
}

uint64_t gt_worker_pool_split_id(const gt_worker_pool *pool, size_t slot) {
    return pool->slots[slot].split_id;
}

void gt_worker_pool_release(gt_worker_pool *pool, size_t slot) {
    if (pool->slots[slot].state == BUSY)
        pool->slots[slot].state = IDLE;
}

/* Divides the cores among the runners that are at work. */
static void grant_cores(const gt_worker_pool *pool) {
    const gt_executor *executor = pool->backend->executor;
    size_t n_working = 0;
    for (size_t slot = 0; slot < pool->n_slots; slot++)
        n_working += pool->slots[slot].state == BUSY || pool->slots[slot].state == STARTING;
    if (executor->grant_cores && n_working > 0)
        executor->grant_cores(executor->state, MAX(executor->capacity.n_cores / n_working, 1));
}

/* ---- Events ---- */

static const char *plugin_name(const gt_worker_pool *pool, size_t slot) {
    const gt_source *source = pool->plugins[slot].source;
    if (source->program)
        return source->served_name;
    return source->table ? source->table->name : source->path;
}

/* The file may have been replaced since the first runner loaded it, or differ between machines. */
static bool check_same_plugin(const gt_plugin_info *first, const gt_plugin_info *other, size_t slot,
                              GError **error) {
    if (strcmp(other->table.name, first->table.name) == 0 &&
        strcmp(other->table.version, first->table.version) == 0 &&
        other->schema->n_own == first->schema->n_own)
        return true;
    return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN,
                   "worker %zu has %s version %s, but the search began with %s version %s; install "
                   "the same one everywhere",
                   slot, other->table.name, other->table.version, first->table.name,
                   first->table.version);
}

static bool take_first_reply(gt_worker_pool *pool, size_t slot, gt_reader message, GError **error) {
    if (gt_message_kind_read(&message) != GT_REPLY_INFO)
        return gt_failure_read(&message, error);
    g_autoptr(gt_plugin_info) info = gt_plugin_info_read(message, error);
    if (!info)
        return false;
    pool->slots[slot] = (pool_slot){.state = IDLE};
    gt_plugin_info **known = pool->plugins[slot].info;
    if (*known)
        return check_same_plugin(*known, info, slot, error);
    *known = g_steal_pointer(&info);
    return true;
}

static bool handle_starting(gt_worker_pool *pool, const gt_event *event, GError **error) {
    if (event->kind == GT_EVENT_MESSAGE)
        return take_first_reply(pool, event->slot, event->message, error);
    if (event->kind == GT_EVENT_CRASH || pool->slots[event->slot].n_restarts++ == MAX_RESTARTS)
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "cannot load %s: %s",
                       plugin_name(pool, event->slot), event->reason);
    gt_worker_pool_stop(pool, event->slot);
    return true;
}

/* Empties the slot, and takes over `reason`. */
static gt_pool_event lose_runner(gt_worker_pool *pool, size_t slot, gt_pool_event_kind kind,
                                 char *reason) {
    g_free(pool->reason);
    g_autofree char *cause = reason;
    g_autofree char *words = g_utf8_make_valid(pool->slots[slot].last_words, -1);
    pool->reason = *words ? g_strconcat(cause, "; its last words: ", words, NULL) : g_strdup(cause);
    gt_worker_pool_stop(pool, slot);
    return (gt_pool_event){.kind = kind, .slot = slot, .reason = pool->reason};
}

static gt_pool_event handle_busy(gt_worker_pool *pool, const gt_event *event) {
    if (event->kind != GT_EVENT_MESSAGE)
        return lose_runner(pool, event->slot,
                           event->kind == GT_EVENT_KILLED ? GT_POOL_KILLED : GT_POOL_CRASH,
                           g_strdup(event->reason));
    gt_pool_event reply = {.kind = GT_POOL_REPLY, .slot = event->slot, .body = event->message};
    reply.reply = gt_message_kind_read(&reply.body);
    pool_slot *slot = &pool->slots[event->slot];
    /* Last words are no progress, so the time limit runs on. */
    if (reply.reply == GT_REPLY_LAST_WORDS) {
        g_strlcpy(slot->last_words, gt_last_words_read(&reply.body), sizeof slot->last_words);
        return (gt_pool_event){.kind = GT_POOL_NONE};
    }
    slot->last_words[0] = '\0';
    slot->last_activity = gt_now();
    return reply;
}

static double time_limit(const gt_worker_pool *pool, size_t slot) {
    slot_state state = pool->slots[slot].state;
    if (state == STARTING)
        return pool->plugins[slot].source->program ? PROGRAM_LOADING_SECONDS : LOADING_SECONDS;
    if (state == BUSY && pool->settings.timeout > 0)
        return pool->settings.timeout;
    return INFINITY;
}

/* The slot whose time runs out first, and when. */
static double first_deadline(const gt_worker_pool *pool, size_t *slot) {
    double first = INFINITY;
    for (size_t i = 0; i < pool->n_slots; i++) {
        double deadline = pool->slots[i].last_activity + time_limit(pool, i);
        if (deadline < first) {
            first = deadline;
            *slot = i;
        }
    }
    return first;
}

static bool time_out(gt_worker_pool *pool, size_t slot, gt_pool_event *event, GError **error) {
    double limit = time_limit(pool, slot);
    if (pool->slots[slot].state == STARTING)
        return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "%s had not loaded after %g s",
                       plugin_name(pool, slot), limit);
    char *reason = g_strdup_printf("timed out after %g s", limit);
    *event = lose_runner(pool, slot, GT_POOL_TIMEOUT, reason);
    return true;
}

bool gt_worker_pool_wait(gt_worker_pool *pool, gt_pool_event *event, GError **error) {
    const gt_executor *executor = pool->backend->executor;
    *event = (gt_pool_event){.kind = GT_POOL_NONE};
    size_t late_slot = 0;
    double deadline = first_deadline(pool, &late_slot);
    double now = gt_now();
    grant_cores(pool);
    gt_event next;
    if (!executor->wait(executor->state, CLAMP(deadline - now, 0, POLL_SECONDS), &next, error))
        return false;
    /* A runner is late only if nothing is left to read: it may have replied while we were busy. */
    if (next.kind == GT_EVENT_NONE)
        return now < deadline ? true : time_out(pool, late_slot, event, error);
    slot_state state = pool->slots[next.slot].state;
    if (state == STARTING)
        return handle_starting(pool, &next, error);
    if (state == BUSY)
        *event = handle_busy(pool, &next);
    else if (next.kind != GT_EVENT_MESSAGE)
        gt_worker_pool_stop(pool, next.slot);
    return true;
}

static bool wait_unless_cancelled(gt_worker_pool *pool, gt_pool_event *event, GError **error) {
    if (!gt_worker_pool_wait(pool, event, error))
        return false;
    if (is_cancelled(pool))
        return GT_FAIL(error, GRIDTUNE_CANCELLED, "cancelled");
    return true;
}

/* ---- One request at a time ---- */

static bool wait_for_first_slot(gt_worker_pool *pool, GError **error) {
    if (pool->slots[0].state == BUSY)
        gt_worker_pool_stop(pool, 0);
    while (pool->slots[0].state != IDLE) {
        gt_pool_event event;
        if (!gt_worker_pool_start(pool, 0, error))
            return false;
        if (!wait_unless_cancelled(pool, &event, error))
            return false;
    }
    return true;
}

bool gt_worker_pool_request(gt_worker_pool *pool, const gt_writer *request, GError **error) {
    if (!wait_for_first_slot(pool, error))
        return false;
    gt_reader message = gt_message_reader(request);
    bool replaces_rows = gt_message_kind_read(&message) == GT_REQUEST_FITS;
    uint64_t split_id = replaces_rows ? 0 : pool->slots[0].split_id;
    if (!gt_worker_pool_submit(pool, 0, request, split_id, error))
        return false;
    grant_cores(pool);
    return true;
}

bool gt_worker_pool_next(gt_worker_pool *pool, gt_pool_event *event, GError **error) {
    do {
        if (!wait_unless_cancelled(pool, event, error))
            return false;
    } while (event->kind == GT_POOL_NONE);
    return true;
}

bool gt_worker_pool_receive(gt_worker_pool *pool, gt_message_kind expected, gt_pool_event *event,
                            GError **error) {
    if (!gt_worker_pool_next(pool, event, error))
        return false;
    if (gt_pool_event_is_loss(event))
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "%s", event->reason);
    if (event->reply == expected)
        return true;
    gt_worker_pool_release(pool, 0);
    return gt_failure_read(&event->body, error);
}

bool gt_worker_pool_receive_cell(gt_worker_pool *pool, gt_pool_event *event, gt_cell_reply *cell,
                                 GError **error) {
    if (!gt_worker_pool_receive(pool, GT_REPLY_CELL, event, error))
        return false;
    gt_worker_pool_release(pool, 0);
    return gt_cell_reply_read(&event->body, cell, error);
}

/* ---- Switching plugins ---- */

bool gt_runs_in_caller(const gt_source *source, size_t n_workers) {
    return gt_source_needs_caller(source) || (!source->program && n_workers == 0);
}

static gt_executor *open_executor(gt_worker_pool *pool, bool local, GError **error) {
    const gt_pool_settings *settings = &pool->settings;
    if (local)
        return gt_local_executor((gt_canceller){.cancelled = is_stopped, .user = pool},
                                 settings->check);
    if (settings->open_executor)
        return settings->open_executor(settings->n_workers, error);
    return gt_process_executor(MAX(settings->n_workers, 1), error);
}

static bool switch_backend(gt_worker_pool *pool, const gt_source *source, GError **error) {
    gt_worker_pool_stop_all(pool);
    bool local = gt_runs_in_caller(source, pool->settings.n_workers);
    backend *place = local ? &pool->local : &pool->remote;
    if (!place->executor)
        place->executor = open_executor(pool, local, error);
    if (!place->executor)
        return false;
    g_free(pool->slots);
    g_free(pool->plugins);
    pool->backend = place;
    pool->n_slots = place->executor->capacity.n_slots;
    pool->slots = g_new0(pool_slot, pool->n_slots);
    pool->plugins = g_new0(slot_plugin, pool->n_slots);
    return true;
}

static void switch_plugin(gt_worker_pool *pool, size_t slot, slot_plugin plugin) {
    if (pool->plugins[slot].source == plugin.source)
        return;
    gt_worker_pool_stop(pool, slot);
    pool->slots[slot] = (pool_slot){0};
    pool->plugins[slot] = plugin;
}

bool gt_worker_pool_can_assign(const gt_worker_pool *pool, const gt_source *source) {
    bool local = gt_runs_in_caller(source, pool->settings.n_workers);
    return pool->backend == (local ? &pool->local : &pool->remote);
}

bool gt_worker_pool_assign(gt_worker_pool *pool, size_t slot, const gt_source *source,
                           gt_plugin_info **info, GError **error) {
    switch_plugin(pool, slot, (slot_plugin){source, info});
    return gt_worker_pool_start(pool, slot, error);
}

bool gt_worker_pool_use(gt_worker_pool *pool, const gt_source *source, gt_plugin_info **info,
                        size_t n_runners, GError **error) {
    if (!gt_worker_pool_can_assign(pool, source) && !switch_backend(pool, source, error))
        return false;
    for (size_t slot = 0; slot < pool->n_slots; slot++)
        switch_plugin(pool, slot, (slot_plugin){source, info});
    for (size_t slot = 0; slot < MIN(n_runners, pool->n_slots); slot++)
        if (!gt_worker_pool_start(pool, slot, error))
            return false;
    if (*info)
        return true;
    return wait_for_first_slot(pool, error);
}
