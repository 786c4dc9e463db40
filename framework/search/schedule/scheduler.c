#include "search/schedule/scheduler.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/system/clock.h"
#include "search/schedule/queue.h"
#include "search/schedule/resources.h"

#include <math.h>

/* A task is long enough to hide the trip to its worker, and short enough to keep all busy. */
#define TASK_SECONDS 0.002
/* Under a time budget, each split is returned to about this often. */
#define TURNS_PER_SPLIT 8

enum {
    MAX_FITS_IN_TASK = 256
};

/* A cell that was sent, and the fit that it was sent with. */
typedef struct sent_cell {
    size_t cell;
    size_t fit_begin; /* places among those sent */
    size_t fit_end;
} sent_cell;

typedef struct task {
    gt_cell_span range;
    GArray *sent;
    size_t n_answered;
    size_t n_fits;
    size_t group; /* whose memos the slot's runner holds, by its end; 0 for none */
    bool cold;    /* it began a group */
    double started;
    double turn_ends;
    gt_leading_model incoming; /* what the slot sends after its cells */
} task;

typedef struct mean {
    double sum;
    double count;
} mean;

typedef struct gt_batch_run {
    gt_scheduler *scheduler;
    gt_worker_pool *pool;
    gt_progress *progress;
    gt_cell_recorder *recorder;
    gt_plan *plan;
    gt_queue *queue;
    size_t n_slots;
    size_t n_busy;
    task *tasks;
    size_t allowance;
    bool low_memory; /* one fit may not have room, so a failure may not recur with more memory */
    double turn;
    mean cold_fit; /* seconds */
    mean warm_fit;
    uint32_t *train;
    uint32_t *held_out; /* only for `evaluate`, which gets the table's row numbers */
    gridtune_value *cover;
    gt_writer message;
} batch;

uint64_t gt_split_seed(uint64_t seed, size_t part, size_t split) {
    return gt_random_derive(gt_random_derive(seed, part), split);
}

static double mean_of(mean seconds) {
    return seconds.count > 0 ? seconds.sum / seconds.count : 0;
}

static const sent_cell *sent_at(const task *work, size_t index) {
    return &g_array_index(work->sent, sent_cell, index);
}

/* ---- Sending ---- */

/* Lists the cells of the task's range that the score table lacks. */
static void list_cells(const batch *run, task *work) {
    g_array_set_size(work->sent, 0);
    work->n_answered = work->n_fits = 0;
    const gt_plan_cell *cells = run->plan->cells;
    for (size_t i = work->range.begin; i < work->range.end;) {
        size_t end =
            work->range.alone ? i + 1 : MIN(run->plan->fits[cells[i].fit].end, work->range.end);
        size_t first = work->sent->len;
        for (; i < end; i++) {
            sent_cell sent = {.cell = i, .fit_begin = first};
            if (!gt_trial_has_cell(run->recorder->trials[cells[i].candidate], work->range.split))
                g_array_append_val(work->sent, sent);
        }
        for (size_t k = first; k < work->sent->len; k++)
            g_array_index(work->sent, sent_cell, k).fit_end = work->sent->len;
        work->n_fits += work->sent->len > first;
    }
}

static bool repeats_last(const batch *run, const task *work, size_t index) {
    const sent_cell *sent = sent_at(work, index);
    bool repeat = index > sent->fit_begin;
    for (size_t i = sent->cell; repeat && i > sent_at(work, index - 1)->cell; i--)
        repeat = run->plan->cells[i].repeat;
    return repeat;
}

static void write_fit(batch *run, const task *work, size_t begin, size_t end) {
    const gt_learner *learner = run->scheduler->learner;
    const gt_plan_cell *cells = run->plan->cells;
    size_t n_values = learner->info->schema->n_own;
    const gridtune_value *first = cells[sent_at(work, begin)->cell].values;
    gt_fit_request fit = {.n_cells = end - begin,
                          .supported_outputs = gt_learner_outputs(learner, first),
                          .probabilities = learner->outputs & GT_OUTPUT_PROBABILITIES};
    memcpy(run->cover, first, n_values * sizeof *first);
    for (size_t k = begin; k < end; k++) {
        const gridtune_value *values = cells[sent_at(work, k)->cell].values;
        gt_plan_cover(run->plan, run->cover, values);
        fit.probabilities |= !isnan(gt_candidate_host_values(learner->space, values).threshold);
    }
    gt_fit_request_write(&run->message, fit, run->cover, n_values);
    for (size_t k = begin; k < end; k++) {
        const gridtune_value *values = cells[sent_at(work, k)->cell].values;
        gt_cell_request cell = {.repeat = repeats_last(run, work, k),
                                .threshold =
                                    gt_candidate_host_values(learner->space, values).threshold};
        gt_cell_request_write(&run->message, cell, values, n_values);
    }
}

/* The last tasks prepare a thread for every core, and get the cores as other tasks end. */
static size_t count_lanes(const batch *run, const task *work) {
    size_t n_cores = gt_worker_pool_capacity(run->pool).n_cores;
    size_t n_left = gt_queue_n_cells(run->queue);
    bool is_last = n_left <= (work->range.end - work->range.begin) * (run->n_slots - 1);
    return is_last ? n_cores : MAX(n_cores / run->n_slots, 1);
}

static size_t max_train(const gt_cell_recorder *recorder) {
    return recorder->splits ? recorder->splits->max_train : 0;
}

/* `numbers` may be where `rows` are. */
static gt_subset as_table_rows(const gt_cell_recorder *recorder, gt_subset rows,
                               uint32_t *numbers) {
    for (size_t i = 0; i < rows.n_rows; i++) {
        size_t row = gt_subset_row(rows, i);
        numbers[i] = recorder->source_rows ? recorder->source_rows[row] : (uint32_t)row;
    }
    return (gt_subset){.n_rows = rows.n_rows, .rows = numbers};
}

static void set_rows(const batch *run, size_t split, gt_task_header *header) {
    const gt_cell_recorder *recorder = run->recorder;
    if (!recorder->splits)
        return;
    header->train = gt_splits_train(recorder->splits, split, run->train);
    header->held_out = gt_splits_held_out(recorder->splits, split);
    if (!run->held_out)
        return;
    header->train = as_table_rows(recorder, header->train, run->train);
    header->held_out = as_table_rows(recorder, header->held_out, run->held_out);
}

static bool send_task(batch *run, size_t slot, GError **error) {
    task *work = &run->tasks[slot];
    const gt_learner *learner = run->scheduler->learner;
    const gt_options *options = run->progress->options;
    const gt_plan_cell *first = &run->plan->cells[work->range.begin];
    size_t split = work->range.split;
    gt_journal_place place = run->recorder->place;
    uint64_t split_id = gt_split_seed(place.sample, place.part, split) | 1;
    size_t group_id = run->plan->fits[first->fit].group_end;
    gt_task_header header = {.new_split = gt_worker_pool_split_id(run->pool, slot) != split_id,
                             .new_group = work->group != group_id,
                             .share = !options->no_share,
                             .may_keep = run->scheduler->leading != NULL,
                             .send_warnings = options->fit_warning != NULL,
                             .outputs = learner->outputs,
                             .seed = gt_split_seed(options->seed, place.part, split),
                             .memory = run->allowance,
                             .lanes = count_lanes(run, work),
                             .host = gt_candidate_host_values(learner->space, first->values),
                             .n_classes = learner->space->design->n_classes,
                             .split = split,
                             .n_scores = run->recorder->score_table->metrics->count};
    if (header.new_split)
        set_rows(run, split, &header);
    work->group = group_id;
    run->message.size = 0;
    gt_task_header_write(&run->message, &header);
    for (size_t k = 0; k < work->sent->len; k = sent_at(work, k)->fit_end)
        write_fit(run, work, k, sent_at(work, k)->fit_end);
    work->cold = header.new_split || header.new_group;
    work->started = gt_now();
    return gt_worker_pool_submit(run->pool, slot, &run->message, split_id, error);
}

static bool take_task(batch *run, size_t slot) {
    task *work = &run->tasks[slot];
    if (isfinite(run->turn) && gt_now() >= work->turn_ends) {
        gt_queue_rotate(run->queue, slot);
        work->turn_ends = gt_now() + run->turn;
    }
    double warm = mean_of(run->warm_fit);
    double max_fits = warm > 0 ? fmin(TASK_SECONDS / warm, MAX_FITS_IN_TASK) : 1;
    size_t fair_share = gt_queue_n_cells(run->queue) / (4 * run->n_slots);
    /* Joining a group means rebuilding its memos, which its own slot need not do. */
    double worth_taking = warm > 0 ? fmin(mean_of(run->cold_fit) / warm, MAX_FITS_IN_TASK) : 1;
    do {
        if (!gt_queue_take(run->queue, slot, MIN((size_t)max_fits, fair_share),
                           (size_t)worth_taking, &work->range))
            return false;
        list_cells(run, work);
    } while (work->sent->len == 0);
    run->n_busy++;
    return true;
}

static bool feed_idle_slots(batch *run, GError **error) {
    for (size_t slot = 0; slot < run->n_slots && gt_queue_n_cells(run->queue) > 0; slot++) {
        if (!gt_worker_pool_start(run->pool, slot, error))
            return false;
        if (!gt_worker_pool_is_idle(run->pool, slot) || !take_task(run, slot))
            continue;
        if (!send_task(run, slot, error))
            return false;
    }
    return true;
}

/* ---- Receiving ---- */

typedef struct failure {
    gt_status status;
    const char *reason;
    bool lasting;
} failure;

static bool fail_cells(batch *run, task *work, size_t end, failure cause, GError **error) {
    for (; work->n_answered < end; work->n_answered++)
        if (!gt_cell_recorder_fail(
                run->recorder, run->plan->cells[sent_at(work, work->n_answered)->cell].candidate,
                work->range.split, cause.status, cause.reason, cause.lasting, error))
            return false;
    return true;
}

/* Takes the unanswered cells up to `end` out of the task. There must be some. */
static gt_cell_span withdraw_cells(task *work, size_t end, bool alone) {
    gt_cell_span range = {.split = work->range.split,
                          .begin = sent_at(work, work->n_answered)->cell,
                          .end = sent_at(work, end - 1)->cell + 1,
                          .alone = alone || work->range.alone};
    work->n_answered = end;
    return range;
}

/* A fit that covered several candidates may have failed for the sake of one. */
static bool fail_fit(batch *run, task *work, failure cause, GError **error) {
    const sent_cell *sent = sent_at(work, work->n_answered);
    if (sent->fit_end - sent->fit_begin == 1)
        return fail_cells(run, work, sent->fit_end, cause, error);
    gt_queue_return(run->queue, withdraw_cells(work, sent->fit_end, true));
    return true;
}

/* A worker may die of an earlier fit's damage, or be killed, so a fit is blamed only when it has
 * also died as the first of the slot's new worker. */
static bool handle_loss(batch *run, task *work, const gt_pool_event *event, GError **error) {
    failure cause = {.status = event->kind == GT_POOL_TIMEOUT ? GT_TIMEOUT : GT_CRASHED,
                     .reason = event->reason,
                     .lasting = event->kind != GT_POOL_KILLED};
    if (cause.status == GT_CRASHED && !work->range.retried)
        gt_queue_retry(run->queue, event->slot,
                       withdraw_cells(work, sent_at(work, work->n_answered)->fit_end, false));
    else if (!fail_fit(run, work, cause, error))
        return false;
    if (work->n_answered < work->sent->len)
        gt_queue_return(run->queue, withdraw_cells(work, work->sent->len, false));
    return true;
}

/* The place, among the recorder's trials, of the cell that the task answers next. */
static size_t next_candidate(const batch *run, const task *work) {
    return run->plan->cells[sent_at(work, work->n_answered)->cell].candidate;
}

static bool handle_failure(batch *run, task *work, gt_message_kind kind, const GError *reason,
                           GError **error) {
    /* A plugin in this process fails when it sees that it was cancelled. */
    if (gt_progress_stopped(run->progress))
        return true;
    failure cause = {.status = GT_FAILED,
                     .reason = reason->message,
                     .lasting = reason->code != GRIDTUNE_NO_MEMORY && !run->low_memory};
    if (kind == GT_REPLY_FAILURE)
        return fail_fit(run, work, cause, error);
    return fail_cells(run, work, work->n_answered + 1, cause, error);
}

static bool handle_cell(batch *run, task *work, gt_reader *body, GError **error) {
    gt_cell_reply cell = {.predictions = gt_cell_recorder_shape(run->recorder, work->range.split)};
    g_autoptr(GError) reason = NULL;
    if (!gt_cell_reply_read(body, &cell, &reason))
        return handle_failure(run, work, GT_REPLY_FAILED_CELL, reason, error);
    bool recorded =
        gt_cell_recorder_record(run->recorder, next_candidate(run, work), work->range.split,
                                cell.predictions, cell.converged, cell.seconds, error);
    g_free(cell.predictions.numbers);
    work->n_answered++;
    return recorded;
}

static bool handle_reply(batch *run, task *work, gt_pool_event *event, GError **error) {
    if (event->reply == GT_REPLY_WARNING) {
        gt_progress_warn(run->progress, run->recorder->trials[next_candidate(run, work)],
                         work->range.split, gt_warning_read(&event->body));
        return true;
    }
    if (event->reply == GT_REPLY_CELL)
        return handle_cell(run, work, &event->body, error);
    g_autoptr(GError) reason = NULL;
    gt_failure_read(&event->body, &reason);
    return handle_failure(run, work, event->reply, reason, error);
}

/* A runner holds only its last fit, so the leader's model is fetched before the next task. */
static bool fetch_leading_model(batch *run, size_t slot, GError **error) {
    task *work = &run->tasks[slot];
    const gt_trial *leader = gt_score_table_leader(run->recorder->score_table);
    for (size_t k = sent_at(work, work->sent->len - 1)->fit_begin; k < work->sent->len; k++) {
        if (run->recorder->trials[run->plan->cells[sent_at(work, k)->cell].candidate] != leader)
            continue;
        run->n_busy++;
        return gt_leading_model_request(&work->incoming, run->pool, slot, leader,
                                        &run->scheduler->final_fit, error);
    }
    return true;
}

static bool handle_event(batch *run, gt_pool_event *event, GError **error) {
    g_assert(event->slot < run->n_slots); /* no other was given work */
    task *work = &run->tasks[event->slot];
    if (work->incoming.trial) {
        const gt_trial *leader = gt_score_table_leader(run->recorder->score_table);
        run->n_busy -= gt_leading_model_receive(&work->incoming, run->pool, event, leader,
                                                run->scheduler->leading);
        return true;
    }
    if (gt_pool_event_is_loss(event)) {
        run->n_busy--;
        return handle_loss(run, work, event, error);
    }
    if (!handle_reply(run, work, event, error))
        return false;
    if (work->n_answered < work->sent->len)
        return true;
    run->n_busy--;
    gt_worker_pool_release(run->pool, event->slot);
    mean *seconds = work->cold ? &run->cold_fit : &run->warm_fit;
    seconds->sum += gt_now() - work->started;
    seconds->count += (double)work->n_fits;
    return run->scheduler->leading ? fetch_leading_model(run, event->slot, error) : true;
}

/* ---- The batch ---- */

static bool has_work(const batch *run) {
    return run->n_busy > 0 || (run->queue && gt_queue_n_cells(run->queue) > 0);
}

/* Gives work to every idle runner, then handles one event. */
static bool advance(batch *run, GError **error) {
    /* A slow fit in this process would hold back the commit of what is done. */
    bool commit_now = gt_worker_pool_is_local(run->pool) && run->n_busy == 0 &&
                      mean_of(run->cold_fit) > TASK_SECONDS;
    if (!gt_journal_commit(run->recorder->journal, commit_now, error))
        return false;
    if (!feed_idle_slots(run, error))
        return false;
    if (!has_work(run))
        return true;
    gt_pool_event event;
    if (!gt_worker_pool_wait(run->pool, &event, error))
        return false;
    if (event.kind == GT_POOL_NONE)
        return true;
    return handle_event(run, &event, error);
}

static bool plan_batch(batch *run, GError **error) {
    const gt_cell_recorder *recorder = run->recorder;
    g_autofree const gridtune_value **values =
        GT_NEW(const gridtune_value *, recorder->n_trials, error);
    if (!values)
        return false;
    for (size_t i = 0; i < recorder->n_trials; i++)
        values[i] = recorder->trials[i]->values;
    run->plan = gt_plan_new(run->scheduler->learner->space, values, recorder->n_trials,
                            !run->progress->options->no_share, error);
    return run->plan != NULL;
}

static void set_slots(batch *run, size_t n_slots, size_t n_per_host) {
    const gt_scheduler *scheduler = run->scheduler;
    run->n_slots = n_slots;
    gt_progress_begin_batch(run->progress, run->plan->n_fits * run->recorder->n_splits, n_slots);
    gt_worker_pool_set_timeout(run->pool, run->progress->options->fit_timeout);
    run->allowance = gt_allowance(scheduler->learner, scheduler->memory, MIN(n_slots, n_per_host));
    run->tasks = g_new0(task, n_slots);
    for (size_t slot = 0; slot < n_slots; slot++)
        run->tasks[slot].sent = g_array_new(FALSE, FALSE, sizeof(sent_cell));
}

/* Starts the runners, orders the plan by cost, and decides how many fits run at once and with how
 * much memory. */
static bool choose_slots(batch *run, GError **error) {
    const gt_scheduler *scheduler = run->scheduler;
    gt_learner *learner = scheduler->learner;
    size_t n_fits = run->plan->n_fits * run->recorder->n_splits;
    if (!gt_worker_pool_use(run->pool, &learner->source, &learner->info, n_fits, error))
        return false;
    gt_worker_pool_set_timeout(run->pool, run->progress->options->fit_timeout);
    gt_capacity capacity = gt_worker_pool_capacity(run->pool);
    gt_resource_limits limits = {.n_rows = max_train(run->recorder),
                                 .memory = scheduler->memory,
                                 .cheapest_first = isfinite(run->progress->deadline)};
    size_t n_slots = MIN(capacity.n_slots, n_fits);
    if (!gt_estimate_resources(run->pool, learner, run->plan, limits, &n_slots, scheduler->notes,
                               error))
        return false;
    run->low_memory = n_slots == 0;
    set_slots(run, MAX(n_slots, 1), capacity.slots_per_host);
    /* A runner that sits this batch out would still hold its memos. */
    for (size_t slot = run->n_slots; slot < capacity.n_slots; slot++)
        if (gt_worker_pool_split_id(run->pool, slot))
            gt_worker_pool_stop(run->pool, slot);
    return true;
}

static size_t max_held_out(const gt_splits *splits) {
    size_t most = 0;
    for (size_t split = 0; split < splits->count; split++)
        most = MAX(most, gt_splits_held_out(splits, split).n_rows);
    return most;
}

static bool open_queue(batch *run, GError **error) {
    const gt_cell_recorder *recorder = run->recorder;
    run->cover = g_new(gridtune_value, run->scheduler->learner->info->schema->n_own + 1);
    run->train = GT_NEW(uint32_t, max_train(recorder), error);
    if (!run->train)
        return false;
    if (recorder->splits && run->scheduler->learner->info->evaluates) {
        run->held_out = GT_NEW(uint32_t, max_held_out(recorder->splits), error);
        if (!run->held_out)
            return false;
    }
    run->queue =
        gt_queue_new(run->plan, recorder->split_numbers, recorder->n_splits, run->n_slots, error);
    return run->queue != NULL;
}

static bool run_batch(batch *run, GError **error) {
    if (!plan_batch(run, error))
        return false;
    if (!choose_slots(run, error))
        return false;
    if (!open_queue(run, error))
        return false;
    run->turn = (run->progress->deadline - gt_now()) * (double)run->n_slots /
                (double)(TURNS_PER_SPLIT * run->recorder->n_splits);
    while (has_work(run)) {
        if (gt_progress_stopped(run->progress)) {
            run->scheduler->stopped = true;
            break;
        }
        if (!advance(run, error))
            return false;
    }
    return gt_journal_commit(run->recorder->journal, true, error);
}

static void clear_batch(batch *run) {
    for (size_t slot = 0; slot < run->n_slots; slot++) {
        g_array_unref(run->tasks[slot].sent);
        gt_leading_model_clear(&run->tasks[slot].incoming);
    }
    g_free(run->tasks);
    g_free(run->train);
    g_free(run->held_out);
    g_free(run->cover);
    gt_writer_clear(&run->message);
    gt_queue_free(run->queue);
    gt_plan_free(run->plan);
    gt_cell_recorder_clear(run->recorder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(batch, clear_batch)

bool gt_schedule(gt_scheduler *scheduler, gt_trial *const *trials, size_t n_trials, size_t n_splits,
                 GError **error) {
    g_auto(batch) run = {.scheduler = scheduler,
                         .pool = scheduler->pool,
                         .progress = scheduler->progress,
                         .recorder = &scheduler->recorder};
    if (!gt_cell_recorder_open(run.recorder, trials, n_trials, n_splits, error))
        return false;
    if (run.recorder->n_trials == 0)
        return true;
    bool done = run_batch(&run, error);
    for (size_t slot = 0; slot < run.n_slots; slot++)
        if (gt_worker_pool_is_busy(run.pool, slot))
            gt_worker_pool_stop(run.pool, slot);
    return done;
}

/* ---- In steps ---- */

gt_batch_run *gt_batch_run_new(gt_scheduler *scheduler, gt_trial *const *trials, size_t n_trials,
                               size_t n_splits, size_t n_at_once, GError **error) {
    g_autoptr(gt_batch_run) run = g_new(batch, 1);
    *run = (batch){.scheduler = scheduler,
                   .pool = scheduler->pool,
                   .progress = scheduler->progress,
                   .recorder = &scheduler->recorder,
                   .turn = INFINITY};
    if (!gt_cell_recorder_open(run->recorder, trials, n_trials, n_splits, error))
        return NULL;
    if (run->recorder->n_trials == 0)
        return g_steal_pointer(&run);
    if (!plan_batch(run, error))
        return NULL;
    size_t n_slots = MAX(gt_worker_pool_n_workers(run->pool), 1);
    set_slots(run, MIN(n_slots, n_at_once), gt_worker_pool_capacity(run->pool).slots_per_host);
    if (!open_queue(run, error))
        return NULL;
    return g_steal_pointer(&run);
}

bool gt_batch_run_claim(gt_batch_run *run, size_t slot, bool is_new) {
    if (slot >= run->n_slots)
        return false;
    if (is_new)
        run->tasks[slot].group = 0;
    return take_task(run, slot);
}

bool gt_batch_run_send(gt_batch_run *run, size_t slot, GError **error) {
    return send_task(run, slot, error);
}

bool gt_batch_run_handle(gt_batch_run *run, gt_pool_event *event, GError **error) {
    return handle_event(run, event, error);
}

bool gt_batch_run_is_done(const gt_batch_run *run) {
    return !has_work(run);
}

void gt_batch_run_free(gt_batch_run *run) {
    if (run)
        clear_batch(run);
    g_free(run);
}
