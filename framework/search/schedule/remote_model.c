#include "search/schedule/remote_model.h"

typedef struct remote {
    gt_remote_model interface; /* first, so that its functions can get from it to the rest */
    GMutex lock;
    gt_worker_pool *pool;
    size_t n_values;
    gridtune_value *values;
    GStringChunk *words; /* what `values` point into */
} remote;

static bool remote_model_predict(gt_remote_model *interface, const gt_frame *frame,
                                 unsigned outputs, gt_predictions *predictions, GError **error) {
    remote *self = (remote *)interface;
    g_auto(gt_writer) request = {0};
    gt_prediction_request_write(&request, outputs, self->values, self->n_values, frame);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (!gt_worker_pool_is_idle(self->pool, 0))
        return GT_FAIL(error, GRIDTUNE_FIT_FAILED,
                       "the worker that held this model has gone; fit it again");
    if (!gt_worker_pool_request(self->pool, &request, error))
        return false;
    gt_pool_event event = {0};
    gt_cell_reply cell = {.predictions = {.n_rows = frame->n_rows,
                                          .n_classes = frame->design->n_classes,
                                          .outputs = outputs}};
    if (!gt_worker_pool_receive_cell(self->pool, &event, &cell, error))
        return false;
    *predictions = cell.predictions;
    return true;
}

static void remote_model_close(gt_remote_model *interface) {
    remote *self = (remote *)interface;
    gt_worker_pool_free(self->pool);
    g_free(self->values);
    g_string_chunk_free(self->words);
    g_mutex_clear(&self->lock);
    g_free(self);
}

static remote *new_remote(gt_worker_pool *pool, const gridtune_value *values, size_t n_values) {
    remote *self = g_new(remote, 1);
    *self = (remote){.interface = {.predict = remote_model_predict, .close = remote_model_close},
                     .pool = pool,
                     .n_values = n_values,
                     .values = g_memdup2(values, n_values * sizeof *values),
                     .words = g_string_chunk_new(64)};
    for (size_t i = 0; i < n_values; i++)
        if (values[i].word)
            self->values[i].word = g_string_chunk_insert(self->words, values[i].word);
    g_mutex_init(&self->lock);
    return self;
}

gt_remote_model *gt_remote_model_new(gt_worker_pool *pool, const gridtune_value *values,
                                     size_t n_values) {
    gt_worker_pool_detach(pool);
    return &new_remote(pool, values, n_values)->interface;
}

/* ---- A saved model in a worker of its own ---- */

static void append_folder(GString *dirs, const gt_source *source) {
    if (!source->path)
        return;
    g_autofree char *folder = g_path_get_dirname(source->path);
    g_string_append_printf(dirs, "%s%s", dirs->len ? ":" : "", folder);
}

static char *plugin_folders(const gt_learner *learners, size_t n_learners) {
    GString *dirs = g_string_new(NULL);
    for (size_t i = 0; i < n_learners; i++) {
        append_folder(dirs, &learners[i].source);
        for (size_t s = 0; s < learners[i].source.n_steps; s++)
            append_folder(dirs, &learners[i].source.steps[s]);
    }
    return g_string_free(dirs, FALSE);
}

static bool open_in_worker(gt_worker_pool *pool, const gt_model *model, const char *dirs,
                           GError **error) {
    g_auto(gt_writer) request = {0};
    if (!gt_open_request_write(&request, model, dirs, error))
        return false;
    if (!gt_worker_pool_request(pool, &request, error))
        return false;
    gt_pool_event event = {0};
    gt_cell_reply none = {0};
    if (!gt_worker_pool_receive_cell(pool, &event, &none, error))
        return false;
    g_free(none.predictions.numbers);
    return true;
}

gt_model *gt_model_in_worker(const gt_model *model, const gt_learner *learners, size_t n_learners,
                             gt_learner *first, gt_canceller canceller, GError **error) {
    g_autoptr(gt_worker_pool) pool = gt_worker_pool_new(&(gt_pool_settings){
        .n_workers = 1, .watcher = {.cancelled = canceller.cancelled, .user = canceller.user}});
    if (!gt_worker_pool_use(pool, &first->source, &first->info, 1, error))
        return NULL;
    g_autofree char *dirs = plugin_folders(learners, n_learners);
    if (!open_in_worker(pool, model, dirs, error))
        return NULL;
    size_t n_values = first->info->schema->n_own;
    g_autofree gridtune_value *unused = g_new0(gridtune_value, n_values + 1);
    gt_model *stand_in = gt_model_new();
    stand_in->name = g_strdup(model->name);
    stand_in->design = gt_design_ref(model->design);
    stand_in->supported_outputs = model->supported_outputs;
    stand_in->remote = &new_remote(g_steal_pointer(&pool), unused, n_values)->interface;
    return stand_in;
}
