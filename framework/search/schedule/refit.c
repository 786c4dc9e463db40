#include "search/schedule/refit.h"

#include "search/schedule/resources.h"
#include "worker/model_transfer.h"

#include <math.h>

enum {
    TIMED_ROWS = 256
};

static double threshold_of(const gt_refit *fit) {
    return gt_candidate_host_values(fit->learner->space, fit->values).threshold;
}

static bool needs_probabilities(const gt_refit *fit) {
    return fit->calibrate || fit->outputs & GT_OUTPUT_PROBABILITIES ||
           gt_host_chooses_classes(fit->learner->space->design, threshold_of(fit));
}

void gt_refit_clear(gt_refit *fit) {
    g_clear_pointer(&fit->model, gt_model_free);
    g_clear_pointer(&fit->predictions.numbers, g_free);
    g_clear_error(&fit->failure);
}

gt_refit gt_refit_of_part(const gt_refit *whole, gt_learner *learner, const gridtune_value *values,
                          unsigned outputs) {
    gt_subset timed = {MIN(whole->train.n_rows, TIMED_ROWS), whole->train.rows};
    return (gt_refit){.learner = learner,
                      .design = whole->design,
                      .values = values,
                      .train = whole->train,
                      .held_out = whole->held_out.n_rows ? whole->held_out : timed,
                      .outputs = outputs,
                      .seed = whole->seed,
                      .memory = whole->memory,
                      .timeout = whole->timeout,
                      .keep = whole->keep};
}

/* The fit's memory is for `n_at_once` fits together. */
static void write_request(const gt_worker_pool *pool, const gt_refit *fit, size_t n_at_once,
                          bool is_fitted, gt_writer *message) {
    const gt_learner *learner = fit->learner;
    size_t n_values = learner->info->schema->n_own;
    gt_task_header header = {.new_split = !is_fitted,
                             .is_fitted = is_fitted,
                             .share = true,
                             .keep = fit->keep,
                             .outputs = fit->outputs,
                             .seed = fit->seed,
                             .memory = gt_allowance(learner, fit->memory, n_at_once),
                             .lanes = fit->is_small ? 1 : gt_worker_pool_capacity(pool).n_cores,
                             .host = gt_candidate_host_values(learner->space, fit->values),
                             .n_classes = learner->space->design->n_classes,
                             .train = is_fitted ? (gt_subset){0} : fit->train,
                             .held_out = fit->held_out};
    gt_fit_request request = {.n_cells = 1,
                              .supported_outputs = gt_learner_outputs(learner, fit->values),
                              .probabilities = needs_probabilities(fit)};
    gt_cell_request cell = {.threshold = threshold_of(fit)};
    gt_task_header_write(message, &header);
    gt_fit_request_write(message, request, fit->values, n_values);
    gt_cell_request_write(message, cell, fit->values, n_values);
}

/* ---- One fit ---- */

bool gt_refit_start(gt_worker_pool *pool, const gt_refit *fit, GError **error) {
    if (!gt_worker_pool_use(pool, &fit->learner->source, &fit->learner->info, 1, error))
        return false;
    gt_worker_pool_set_timeout(pool, fit->timeout);
    g_auto(gt_writer) message = {0};
    write_request(pool, fit, 1, false, &message);
    if (!gt_worker_pool_request(pool, &message, error))
        return false;
    /* This fit may use the other runners' memory. Freeing it takes a while, so the fit goes first.
     */
    for (size_t slot = 1; !fit->is_small && slot < gt_worker_pool_capacity(pool).n_slots; slot++)
        gt_worker_pool_stop(pool, slot);
    return true;
}

bool gt_refit_request_fitted(gt_worker_pool *pool, size_t slot, const gt_refit *fit,
                             GError **error) {
    g_auto(gt_writer) message = {0};
    write_request(pool, fit, 1, true, &message);
    return gt_worker_pool_submit(pool, slot, &message, gt_worker_pool_split_id(pool, slot), error);
}

static gt_model *new_model(const gt_refit *fit) {
    const gt_learner *learner = fit->learner;
    gt_model *model = gt_model_new();
    model->name = g_strdup(learner->info->table.name);
    model->version = g_strdup(learner->info->table.version);
    model->params = gt_candidate_to_json(learner->space, fit->values);
    model->design = gt_design_ref(fit->design);
    model->n_rows = fit->train.n_rows;
    model->supported_outputs = gt_learner_outputs(learner, fit->values);
    if (gt_calibrates(learner->info->table.flags) && !needs_probabilities(fit))
        model->supported_outputs &= ~(unsigned)GT_OUTPUT_PROBABILITIES;
    model->threshold = threshold_of(fit);
    model->seed = fit->seed;
    model->source = gt_source_copy(&learner->source);
    return model;
}

static bool take_cell(gt_refit *fit, gt_reader *body, GError **error) {
    gt_cell_reply cell = {.predictions = {.n_rows = fit->held_out.n_rows,
                                          .n_classes = fit->learner->space->design->n_classes,
                                          .outputs = fit->outputs}};
    if (!gt_cell_reply_read(body, &cell, error))
        return false;
    fit->predictions = cell.predictions;
    fit->converged = cell.converged;
    fit->seconds = cell.seconds;
    return true;
}

bool gt_refit_take_event(gt_worker_pool *pool, gt_refit *fit, gt_pool_event *event,
                         GError **error) {
    if (gt_pool_event_is_loss(event))
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "%s", event->reason);
    if (fit->keep && !fit->model)
        fit->model = new_model(fit);
    if (fit->keep && event->reply == GT_REPLY_PAYLOAD) {
        gt_model_receive_piece(&event->body, fit->model);
        return true;
    }
    if (fit->keep && event->reply == GT_REPLY_MODEL && !fit->model->recipe)
        return gt_model_receive(&event->body, fit->model, error);
    gt_worker_pool_release(pool, event->slot);
    if (event->reply != GT_REPLY_CELL)
        return gt_failure_read(&event->body, error);
    if (fit->keep && !fit->model->recipe)
        return gt_fail_garbled(error);
    return take_cell(fit, &event->body, error);
}

static bool receive_results(gt_worker_pool *pool, gt_refit *fit, gt_pool_event *event,
                            GError **error) {
    gt_refit_clear(fit);
    while (!fit->predictions.numbers) {
        if (!gt_worker_pool_next(pool, event, error))
            return false;
        if (!gt_refit_take_event(pool, fit, event, error))
            return false;
    }
    return true;
}

/* A worker may die of an earlier fit's damage, or be killed, so a fit gets a second one. */
static bool deserves_retry(const gt_pool_event *event) {
    return event->kind == GT_POOL_CRASH || event->kind == GT_POOL_KILLED;
}

static bool receive_or_retry(gt_worker_pool *pool, gt_refit *fit, GError **error) {
    gt_pool_event event = {0};
    g_autoptr(GError) failure = NULL;
    if (receive_results(pool, fit, &event, &failure))
        return true;
    if (!deserves_retry(&event)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!gt_refit_start(pool, fit, error))
        return false;
    return receive_results(pool, fit, &event, error);
}

bool gt_refit_finish(gt_worker_pool *pool, gt_refit *fit, GError **error) {
    if (receive_or_retry(pool, fit, error))
        return true;
    g_clear_pointer(&fit->model, gt_model_free);
    return false;
}

bool gt_refit_run(gt_worker_pool *pool, gt_refit *fit, GError **error) {
    if (!gt_refit_start(pool, fit, error))
        return false;
    return gt_refit_finish(pool, fit, error);
}

/* ---- Several at once ---- */

typedef struct slot_fit {
    gt_refit *fit; /* NULL if the slot is free */
    bool is_sent;
    bool is_retry;
} slot_fit;

typedef struct refit_batch {
    gt_worker_pool *pool;
    gt_refit *const *fits;
    size_t n_fits;
    size_t n_started;
    size_t n_running;
    size_t n_slots;    /* that are used */
    size_t n_per_host; /* that share the memory */
    slot_fit *slots;
} refit_batch;

/* Begins with the next fit's plugin, which decides whether fits run in workers or in the caller. */
static bool open_slots(refit_batch *self, GError **error) {
    gt_refit *next = self->fits[self->n_started];
    if (!gt_worker_pool_can_assign(self->pool, &next->learner->source) &&
        !gt_worker_pool_use(self->pool, &next->learner->source, &next->learner->info, 1, error))
        return false;
    gt_worker_pool_set_timeout(self->pool, next->timeout);
    gt_capacity capacity = gt_worker_pool_capacity(self->pool);
    size_t n_with_room = SIZE_MAX;
    for (size_t i = self->n_started; i < self->n_fits; i++)
        n_with_room = MIN(n_with_room, gt_count_with_room(self->fits[i]->learner, next->memory));
    self->n_slots = MIN(self->n_fits - self->n_started, capacity.n_slots);
    if (n_with_room < capacity.slots_per_host)
        self->n_slots = MIN(self->n_slots, MAX(n_with_room, 1));
    self->n_per_host = MIN(self->n_slots, capacity.slots_per_host);
    for (size_t slot = 0; slot < capacity.n_slots; slot++)
        if (slot >= self->n_slots || gt_worker_pool_is_busy(self->pool, slot))
            gt_worker_pool_stop(self->pool, slot);
    return true;
}

static bool feed_slot(refit_batch *self, size_t slot, GError **error) {
    slot_fit *place = &self->slots[slot];
    if (!place->fit && self->n_started < self->n_fits &&
        gt_worker_pool_can_assign(self->pool, &self->fits[self->n_started]->learner->source)) {
        *place = (slot_fit){.fit = self->fits[self->n_started++]};
        self->n_running++;
    }
    if (!place->fit || place->is_sent)
        return true;
    gt_learner *learner = place->fit->learner;
    if (!gt_worker_pool_assign(self->pool, slot, &learner->source, &learner->info, error))
        return false;
    if (!gt_worker_pool_is_idle(self->pool, slot))
        return true;
    g_auto(gt_writer) message = {0};
    write_request(self->pool, place->fit, self->n_per_host, false, &message);
    place->is_sent = true;
    return gt_worker_pool_submit(self->pool, slot, &message, 0, error);
}

static void handle_event(refit_batch *self, gt_progress *progress, gt_pool_event *event) {
    slot_fit *place = &self->slots[event->slot];
    gt_refit *fit = place->fit;
    if (!fit)
        return;
    GError *failure = NULL;
    if (gt_refit_take_event(self->pool, fit, event, &failure) && !fit->predictions.numbers)
        return;
    if (failure) {
        /* A fit in the caller that was told to stop has failed for no other reason. */
        if (gt_progress_stopped(progress))
            failure->code = GRIDTUNE_CANCELLED;
        gt_worker_pool_stop(self->pool, event->slot);
        gt_refit_clear(fit);
        fit->failure = failure;
    }
    if (deserves_retry(event) && !place->is_retry) {
        gt_refit_clear(fit);
        *place = (slot_fit){.fit = fit, .is_retry = true};
        return;
    }
    place->fit = NULL;
    self->n_running--;
}

static bool run_batch(refit_batch *self, gt_progress *progress, GError **error) {
    while (self->n_started < self->n_fits || self->n_running > 0) {
        /* A fit in the caller has ended by now, and only its replies are left to read. */
        bool is_reading = self->n_running > 0 && gt_worker_pool_is_local(self->pool);
        if (!is_reading && gt_progress_stopped(progress))
            return GT_FAIL(error, GRIDTUNE_CANCELLED, "cancelled");
        bool is_first = self->n_slots == 0;
        if (self->n_running == 0 &&
            (is_first || !gt_worker_pool_can_assign(
                             self->pool, &self->fits[self->n_started]->learner->source)) &&
            !open_slots(self, error))
            return false;
        for (size_t slot = 0; slot < self->n_slots; slot++)
            if (!feed_slot(self, slot, error))
                return false;
        gt_pool_event event;
        if (!gt_worker_pool_wait(self->pool, &event, error))
            return false;
        if (event.kind != GT_POOL_NONE)
            handle_event(self, progress, &event);
    }
    return true;
}

void gt_refit_all(gt_worker_pool *pool, gt_progress *progress, gt_refit *const *fits,
                  size_t n_fits) {
    g_autofree slot_fit *slots = g_new0(slot_fit, n_fits);
    refit_batch self = {.pool = pool, .fits = fits, .n_fits = n_fits, .slots = slots};
    g_autoptr(GError) failure = NULL;
    if (run_batch(&self, progress, &failure))
        return;
    gt_worker_pool_stop_all(pool);
    for (size_t i = 0; i < n_fits; i++) {
        if (fits[i]->predictions.numbers || fits[i]->failure)
            continue;
        gt_refit_clear(fits[i]);
        fits[i]->failure = g_error_copy(failure);
    }
}

bool gt_model_stays_in_worker(const gt_learner *learner) {
    return !learner->info->can_save || (learner->source.program && !learner->source.table);
}
