#include "plugin/services.h"

G_GNUC_PRINTF(1, 0) static char *valid_text(const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(gt_spelled(format), arguments);
    return g_utf8_make_valid(text, -1);
}

static void *allocate(gridtune_call *call, gridtune_scope scope, size_t count, size_t size) {
    return gt_memos_allocate(gt_call_of(call)->memos, scope, count, size, gt_call_error(call));
}

static void release(G_GNUC_UNUSED gridtune_call *call, void *block) {
    if (block)
        gt_memos_release(block);
}

static void *memo(gridtune_call *call, gridtune_scope scope, size_t size) {
    return gt_memos_get(gt_call_of(call)->memos, scope, size, gt_call_error(call));
}

static bool defer(gridtune_call *call, gridtune_scope scope, void (*finish)(void *), void *data) {
    return gt_memos_defer(gt_call_of(call)->memos, scope, finish, data, gt_call_error(call));
}

static size_t cores(gridtune_call *call) {
    const atomic_uchar *granted = gt_call_of(call)->cores;
    size_t count = granted ? *granted : call->lanes;
    return MAX(count, 1);
}

static void parallel(gridtune_call *call, size_t count,
                     void (*body)(void *data, size_t item, size_t lane), void *data) {
    gt_call *host = gt_call_of(call);
    if (!host->threads)
        host->threads = gt_thread_pool_new(call->lanes, host->cores);
    gt_thread_pool_run(host->threads, (gt_loop){.count = count, .body = body, .data = data});
}

G_GNUC_PRINTF(2, 3) static bool fail(gridtune_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = valid_text(format, arguments);
    va_end(arguments);
    return GT_FAIL(gt_call_error(call), GRIDTUNE_FIT_FAILED, "%s", reason);
}

G_GNUC_PRINTF(2, 3) static void warn(gridtune_call *call, const char *format, ...) {
    if (!gt_call_of(call)->notes)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = valid_text(format, arguments);
    va_end(arguments);
    gt_warn(gt_call_of(call)->notes, "model", "%s", message);
}

static void set_last_words(gridtune_call *call, const char *text) {
    gt_last_words sink = gt_call_of(call)->last_words;
    if (sink.send)
        sink.send(sink.user, text);
}

static void not_converged(gridtune_call *call) {
    gt_call_of(call)->not_converged = true;
}

static bool cancelled(gridtune_call *call) {
    gt_canceller canceller = gt_call_of(call)->canceller;
    return canceller.cancelled && canceller.cancelled(canceller.user);
}

static void write_bytes(gridtune_call *call, const void *bytes, size_t size) {
    if (gt_call_of(call)->output)
        gt_write_bytes(gt_call_of(call)->output, bytes, size);
}

G_GNUC_PRINTF(2, 3) static void print(gridtune_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(gt_spelled(format), arguments);
    va_end(arguments);
    write_bytes(call, text, strlen(text));
}

const gridtune_folds *gt_make_inner_folds(const gt_inner_request *request, gt_memos *memos,
                                          gridtune_scope scope, GError **error) {
    gridtune_folds *folds = gt_memos_allocate(memos, scope, 1, sizeof *folds, error);
    if (!folds)
        return NULL;
    uint32_t *of_row =
        gt_memos_allocate(memos, scope, request->rows->n_rows, 2 * sizeof *of_row, error);
    if (!of_row || !gt_inner_folds(request, of_row, folds, error))
        return NULL;
    if (folds->in_time && folds->count < 2) {
        gt_set_error(error, GRIDTUNE_FIT_FAILED,
                     "the model holds out some of its training rows, and --gap leaves none before "
                     "those to train on; make it shorter, or lower --cv");
        return NULL;
    }
    return folds;
}

static const gridtune_folds *inner_folds(gridtune_call *call, gridtune_scope scope,
                                         size_t n_folds) {
    const gt_call *host = gt_call_of(call);
    if (!host->training || n_folds < 2) {
        fail(call, "inner_folds serves only fit, and makes 2 or more folds");
        return NULL;
    }
    gt_inner_request request = {.rows = host->training,
                                .origin = host->origin,
                                .n_classes = call->layout->n_classes,
                                .n_folds = n_folds,
                                .seed = call->seed};
    return gt_make_inner_folds(&request, host->memos, scope, gt_call_error(call));
}

gridtune_call *gt_call_begin(gt_call *call) {
    gridtune_call *services = &call->call;
    services->size = sizeof *services;
    services->lanes = MAX(services->lanes, 1);
    services->allocate = allocate;
    services->release = release;
    services->memo = memo;
    services->defer = defer;
    services->parallel = parallel;
    services->fail = fail;
    services->warn = warn;
    services->set_last_words = set_last_words;
    services->not_converged = not_converged;
    services->cancelled = cancelled;
    services->write = write_bytes;
    services->print = print;
    services->cores = cores;
    services->inner_folds = inner_folds;
    return services;
}

bool gt_call_end(gt_call *call, const char *function, bool done, GError **error) {
    g_clear_pointer(&call->threads, gt_thread_pool_free);
    gt_memos_end(call->memos, GRIDTUNE_CALL);
    g_autoptr(GError) reason = g_steal_pointer(&call->error);
    if (done)
        return !call->output || gt_writer_check(call->output, error);
    if (!reason)
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED, "%s failed and gave no reason", function);
    g_propagate_error(error, g_steal_pointer(&reason));
    return false;
}
