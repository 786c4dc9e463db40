#include "search/auto/dispatcher.h"

typedef enum slot_state {
    FREE,
    CLAIMED, /* it has a task, and its runner is starting */
    SENT
} slot_state;

typedef struct slot_work {
    slot_state state;
    gt_attempt *attempt; /* that it works for, or last did; may be NULL */
} slot_work;

struct gt_dispatcher {
    gt_worker_pool *pool;
    const GPtrArray *attempts;
    size_t n_slots;
    slot_work *slots;
};

gt_dispatcher *gt_dispatcher_new(gt_worker_pool *pool, const GPtrArray *attempts) {
    gt_dispatcher *self = g_new(gt_dispatcher, 1);
    size_t n_slots = MAX(gt_worker_pool_n_workers(pool), 1);
    *self = (gt_dispatcher){pool, attempts, n_slots, g_new0(slot_work, n_slots)};
    return self;
}

static bool is_any_taken(const gt_dispatcher *self, size_t first_slot) {
    for (size_t slot = first_slot; slot < self->n_slots; slot++)
        if (self->slots[slot].state != FREE)
            return true;
    return false;
}

static gt_learner *learner_of(const gt_attempt *attempt) {
    return attempt->config.proposal->learner;
}

/* A plugin in this process and one in workers cannot run together. Gives the number of attempts
 * before the first that has to wait for that. */
static bool count_runnable(gt_dispatcher *self, size_t *n_runnable, GError **error) {
    bool is_first = true;
    for (*n_runnable = 0; *n_runnable < self->attempts->len; ++*n_runnable) {
        const gt_attempt *attempt = self->attempts->pdata[*n_runnable];
        gt_learner *learner = learner_of(attempt);
        if (!attempt->batch)
            continue;
        if (!gt_worker_pool_can_assign(self->pool, &learner->source)) {
            if (!is_first || is_any_taken(self, 0))
                return true;
            if (!gt_worker_pool_use(self->pool, &learner->source, &learner->info, 0, error))
                return false;
        }
        is_first = false;
    }
    return true;
}

/* The slots that there is memory for. */
static size_t count_usable(const gt_dispatcher *self, size_t n_runnable) {
    size_t n_usable = gt_worker_pool_capacity(self->pool).n_slots;
    for (size_t i = 0; i < n_runnable; i++) {
        const gt_attempt *attempt = self->attempts->pdata[i];
        if (attempt->batch)
            n_usable = MIN(n_usable, attempt->config.proposal->n_at_once);
    }
    return n_usable;
}

/* A slot stays with its attempt, whose memos its runner holds. */
static bool claim(gt_dispatcher *self, size_t slot, size_t n_runnable) {
    gt_attempt *last = self->slots[slot].attempt;
    if (last && last->batch && gt_worker_pool_can_assign(self->pool, &learner_of(last)->source) &&
        gt_batch_run_claim(last->batch, slot, false))
        return true;
    for (size_t i = 0; i < n_runnable; i++) {
        gt_attempt *attempt = self->attempts->pdata[i];
        if (attempt->batch && gt_batch_run_claim(attempt->batch, slot, true)) {
            self->slots[slot].attempt = attempt;
            return true;
        }
    }
    return false;
}

static bool send_when_ready(gt_dispatcher *self, size_t slot, GError **error) {
    slot_work *work = &self->slots[slot];
    if (work->state != CLAIMED)
        return true;
    gt_learner *learner = learner_of(work->attempt);
    if (!gt_worker_pool_assign(self->pool, slot, &learner->source, &learner->info, error))
        return false;
    if (!gt_worker_pool_is_idle(self->pool, slot))
        return true;
    work->state = SENT;
    return gt_batch_run_send(work->attempt->batch, slot, error);
}

bool gt_dispatcher_feed(gt_dispatcher *self, bool *has_room, GError **error) {
    *has_room = false;
    size_t n_runnable = 0;
    if (!count_runnable(self, &n_runnable, error))
        return false;
    size_t n_usable = count_usable(self, n_runnable);
    bool is_crowded = is_any_taken(self, n_usable);
    for (size_t slot = 0; slot < self->n_slots; slot++) {
        slot_work *work = &self->slots[slot];
        if (work->state == FREE && slot >= n_usable)
            gt_worker_pool_stop(self->pool, slot); /* for the memory of its memos */
        if (work->state == FREE && slot < n_usable && !is_crowded) {
            work->state = claim(self, slot, n_runnable) ? CLAIMED : FREE;
            *has_room |= work->state == FREE && n_runnable == self->attempts->len;
        }
        if (!send_when_ready(self, slot, error))
            return false;
    }
    /* Looking for a task can be what shows a batch to be done. */
    for (size_t i = 0; i < n_runnable; i++)
        if (!gt_attempt_advance(self->attempts->pdata[i], error))
            return false;
    return true;
}

bool gt_dispatcher_wait(gt_dispatcher *self, GError **error) {
    if (!is_any_taken(self, 0))
        return true;
    gt_pool_event event;
    if (!gt_worker_pool_wait(self->pool, &event, error))
        return false;
    if (event.kind == GT_POOL_NONE)
        return true;
    slot_work *work = &self->slots[event.slot];
    if (!gt_batch_run_handle(work->attempt->batch, &event, error))
        return false;
    if (!gt_worker_pool_is_busy(self->pool, event.slot))
        work->state = FREE;
    return gt_attempt_advance(work->attempt, error);
}

void gt_dispatcher_withdraw(gt_dispatcher *self, gt_attempt *attempt) {
    for (size_t slot = 0; slot < self->n_slots; slot++) {
        if (self->slots[slot].attempt != attempt)
            continue;
        if (self->slots[slot].state != FREE)
            gt_worker_pool_stop(self->pool, slot);
        self->slots[slot] = (slot_work){0};
    }
    gt_attempt_cut(attempt);
}

void gt_dispatcher_free(gt_dispatcher *self) {
    g_free(self->slots);
    g_free(self);
}
