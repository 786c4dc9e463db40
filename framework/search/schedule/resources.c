#include "search/schedule/resources.h"

#include "base/memory.h"
#include "data/prepare/coding.h"
#include "search/scores/prediction_store.h"

#include <math.h>

#define DEFAULT_SHARE 0.6 /* of the machine's memory */

enum {
    PROCESS_BYTES = 16 << 20 /* a process with its libraries and small objects */
};

size_t gt_memory_for_fits(const gt_options *options, const gt_frame *frame) {
    size_t all =
        options->memory ? options->memory : (size_t)(DEFAULT_SHARE * (double)gt_memory_limit());
    /* The caller holds the table, the frame, and the copy that the workers map. */
    size_t n_numbers = frame ? frame->n_rows * gt_frame_n_dense(frame) : 0;
    size_t held = PROCESS_BYTES + 3 * n_numbers * sizeof(double);
    return all - MIN(held, all / 2);
}

size_t gt_prediction_cap(const gt_options *options, const gt_frame *frame) {
    size_t n_entries = frame->starts ? frame->starts[frame->n_rows] : 0;
    size_t n_numbers = frame->n_rows * gt_frame_n_dense(frame) + n_entries;
    size_t cap = MAX(GT_MAX_STORED_NUMBERS, n_numbers / 3);
    if (!options->memory)
        return cap;
    return MIN(cap, MAX(options->memory / 8 / sizeof(double), GT_MAX_STORED_NUMBERS / 10));
}

static size_t overhead(const gt_learner *learner) {
    return PROCESS_BYTES + learner->shape.bytes;
}

size_t gt_allowance(const gt_learner *learner, size_t memory, size_t n_fits) {
    size_t share = memory / n_fits;
    return share - MIN(overhead(learner), share / 2);
}

size_t gt_count_with_room(const gt_learner *learner, size_t memory) {
    return (size_t)((double)memory / (learner->fit_bytes + (double)overhead(learner)));
}

static void write_request(gt_writer *message, const gt_plan *plan,
                          const gt_estimate_request *request) {
    size_t n_values = plan->space->schema->n_own;
    g_autofree gridtune_value *cover = g_new(gridtune_value, n_values + 1);
    gt_estimate_request_write(message, request);
    for (size_t f = 0; f < plan->n_fits; f++) {
        memcpy(cover, plan->cells[plan->fits[f].begin].values, n_values * sizeof *cover);
        for (size_t i = plan->fits[f].begin + 1; i < plan->fits[f].end; i++)
            gt_plan_cover(plan, cover, plan->cells[i].values);
        gt_values_write(message, cover, n_values);
    }
}

/* An estimate is only advice: if it crashes or hangs, `estimates` stays as it is. */
static bool fetch_estimates(gt_worker_pool *pool, const gt_plan *plan,
                            const gt_estimate_request *request, gt_reader *estimates,
                            GError **error) {
    g_auto(gt_writer) message = {0};
    write_request(&message, plan, request);
    if (!gt_worker_pool_request(pool, &message, error))
        return false;
    gt_pool_event event = {0};
    g_autoptr(GError) failure = NULL;
    if (gt_worker_pool_receive(pool, GT_REPLY_ESTIMATES, &event, &failure)) {
        *estimates = event.body;
        gt_worker_pool_release(pool, 0);
        return true;
    }
    if (gt_pool_event_is_loss(&event))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* Also gives the most memory that any one fit needs. */
static bool order_plan(gt_plan *plan, gt_reader estimates, bool cheapest_first, double *max_bytes,
                       GError **error) {
    g_autofree double *costs = GT_NEW(double, plan->n_fits, error);
    if (!costs)
        return false;
    for (size_t f = 0; f < plan->n_fits; f++) {
        gridtune_demand estimate = gt_estimate_read(&estimates);
        *max_bytes = fmax(*max_bytes, estimate.bytes);
        costs[f] = cheapest_first ? -estimate.cost : estimate.cost;
    }
    return gt_plan_order(plan, costs, error);
}

bool gt_estimate_resources(gt_worker_pool *pool, gt_learner *learner, gt_plan *plan,
                           gt_resource_limits limits, size_t *n_at_once, gt_notes *notes,
                           GError **error) {
    size_t slots_per_host = MIN(*n_at_once, gt_worker_pool_capacity(pool).slots_per_host);
    /* A split of sparse rows may have far more than its share of the entries. */
    size_t n_entries = MIN(learner->shape.n_entries, limits.n_rows * learner->shape.n_columns);
    const gt_design *design = learner->space->design;
    uint32_t flags = learner->info->table.flags;
    bool has_codes =
        (flags & GRIDTUNE_FACTORS) && design->n_dense > 0 && learner->shape.n_columns > 0;
    g_auto(gt_columns) columns = {0};
    if (has_codes && !gt_columns_make(design, flags, &columns, error))
        return false;
    gt_estimate_request request = {.n_fits = plan->n_fits,
                                   .n_rows = limits.n_rows,
                                   .n_entries = n_entries,
                                   .n_columns = learner->shape.n_columns,
                                   .n_levels = columns.n_levels,
                                   .n_classes = design->n_classes,
                                   .memory = gt_allowance(learner, limits.memory, slots_per_host),
                                   .probabilities = learner->outputs & GT_OUTPUT_PROBABILITIES};
    gt_reader estimates = {0};
    if (learner->info->can_estimate && !fetch_estimates(pool, plan, &request, &estimates, error))
        return false;
    double max_bytes = 0;
    if (estimates.next && !order_plan(plan, estimates, limits.cheapest_first, &max_bytes, error))
        return false;
    learner->fit_bytes = fmax(learner->fit_bytes, max_bytes);
    double room = floor((double)limits.memory / (max_bytes + (double)overhead(learner)));
    if (room < (double)slots_per_host)
        *n_at_once = (size_t)room;
    if (room < 1)
        gt_warn(notes, "memory",
                "One fit of %s may need more memory than the run is allowed, so fits ran one at a "
                "time; raise --memory or use fewer rows.",
                learner->info->table.name);
    return true;
}
