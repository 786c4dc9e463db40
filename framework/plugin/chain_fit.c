/* Fits a chain. The stages last for the split, and a fit redoes only those from the first whose
 * values have changed. So a step is learned once for all the candidates that share it, and the
 * model keeps its memos for as long as its rows stay the same. */
#include "plugin/chain.h"

/* Rows of up to this many bytes are made whatever the memory limit. */
#define FREE_BYTES ((size_t)64 << 20)

/* ---- Inputs ---- */

/* Gives the model the class weights apart, or folded into its rows' weights, as its flags ask. */
static bool weigh_classes(gridtune_call *call, gt_stage *model) {
    gridtune_rows *rows = &model->input.rows;
    size_t n_classes = call->layout->n_classes;
    gt_rows_arena arena = gt_chain_arena(call, &model->memos, GRIDTUNE_SPLIT);
    double *class_weights = gt_rows_allocate(&arena, n_classes, sizeof *class_weights);
    double *row_weights = gt_rows_allocate(&arena, rows->n_rows, sizeof *row_weights);
    if (arena.failed)
        return false;
    /* A step may have changed the sizes of the classes. */
    if (gt_call_of(call)->host->has_inverse_weights)
        gt_inverse_class_weights(rows, n_classes, class_weights);
    else
        memcpy(class_weights, call->class_weights, n_classes * sizeof *class_weights);
    if (model->host.plugin->table.flags & GRIDTUNE_CLASS_WEIGHTS) {
        model->host.context.class_weights = class_weights;
        return true;
    }
    gt_fold_class_weights(rows, class_weights, row_weights);
    rows->weights = row_weights;
    return true;
}

static bool prepare_input(const gt_chain_job *job, size_t index) {
    const gt_chain *chain = job->fitted->chain;
    const gt_chain_part *part = &chain->parts[index];
    gt_stage *stage = &job->fitted->stages[index];
    bool scales = part->scale != GT_NONE && job->values[part->scale].number != 0;
    if (stage->input_serial && stage->input.layout.n_columns == job->width &&
        scales == (stage->scaling.center != NULL))
        return true;
    gt_chain_drop_stages(job->fitted, index);
    bool is_model = index == chain->n_steps;
    bool scales_response = is_model && part->plugin->table.flags & GRIDTUNE_SCALE_RESPONSE &&
                           job->call->layout->n_classes == 0;
    gt_rows_arena arena = gt_chain_arena(job->call, &stage->memos, GRIDTUNE_SPLIT);
    if (scales &&
        !gt_rows_learn_scaling(&arena, job->source, job->width, scales_response, &stage->scaling))
        return false;
    if (!gt_stage_set_input(job->call, stage, job->source, job->width))
        return false;
    return is_model && job->call->class_weights ? weigh_classes(job->call, stage) : true;
}

/* ---- Steps ---- */

/* The widest scope that must end before the step serves the job's values: GRIDTUNE_CALL if its
 * output serves them as it is. A model that is kept gets no more columns than it uses. */
static gridtune_scope stale_scope(const gt_chain_job *job, size_t index) {
    const gt_chain_part *part = &job->fitted->chain->parts[index];
    const gt_stage *stage = &job->fitted->stages[index];
    if (!stage->output_serial)
        return GRIDTUNE_MODEL;
    size_t width_parameter = job->fitted->chain->schema->parts[index].width_parameter;
    gridtune_scope scope = GRIDTUNE_CALL;
    for (size_t j = 0; j < part->n_values; j++) {
        gridtune_value had = stage->values[j];
        gridtune_value wanted = job->values[part->first_value + j];
        const gridtune_parameter *declared = &part->plugin->table.parameters[j];
        if (had.number == wanted.number && g_strcmp0(had.word, wanted.word) == 0)
            continue;
        if (declared->sharing == GRIDTUNE_KEY)
            return GRIDTUNE_GROUP;
        bool is_covered = part->first_value + j == width_parameter &&
                          declared->sharing == GRIDTUNE_HIGHEST && !declared->shared_when &&
                          wanted.number < had.number && !job->call->kept;
        if (!is_covered)
            scope = GRIDTUNE_MODEL;
    }
    return scope;
}

static bool check_size(gridtune_call *call, size_t n_rows, size_t width) {
    double bytes = (double)n_rows * (double)width * sizeof(double);
    if (bytes <= (double)MAX(call->memory, FREE_BYTES))
        return true;
    return call->fail(
        call,
        "its %zu rows by %zu columns would take about %.0f MB, and the fit may use %zu MB; "
        "ask for fewer, or raise --memory",
        n_rows, width, bytes / (1 << 20), call->memory >> 20);
}

static bool run_resample(const gt_chain_job *job, gt_stage *stage, const gridtune_value *values) {
    gridtune_call *call = job->call;
    const gridtune_draw *draws = NULL;
    size_t n_draws = 0;
    if (!gt_host_resample(&stage->host, values, &stage->input.rows, &draws, &n_draws,
                          gt_call_error(call)))
        return false;
    if (!check_size(call, n_draws, job->width))
        return false;
    if (!gt_stage_set_output(call, stage, job->source, values, job->width))
        return false;
    gt_rows_arena arena = gt_chain_arena(call, &stage->memos, GRIDTUNE_MODEL);
    return gt_rows_draw(&arena, job->source, job->width, draws, n_draws, &stage->output);
}

static bool run_transform(const gt_chain_job *job, gt_stage *stage, const gridtune_value *values,
                          size_t width) {
    gridtune_call *call = job->call;
    if (!check_size(call, stage->input.rows.n_rows, width))
        return false;
    if (!gt_host_fit(&stage->host, values, &stage->input.rows, gt_call_error(call)))
        return false;
    if (!gt_stage_set_output(call, stage, job->source, values, width))
        return false;
    return gt_stage_transform(call, stage, &stage->input.rows, &stage->memos, &stage->output.rows);
}

static bool prepare_output(const gt_chain_job *job, size_t index, size_t width) {
    gridtune_scope scope = stale_scope(job, index);
    if (scope == GRIDTUNE_CALL)
        return true;
    const gt_chain_part *part = &job->fitted->chain->parts[index];
    gt_stage *stage = &job->fitted->stages[index];
    gt_chain_drop_stages(job->fitted, index + 1);
    gt_host_end(&stage->host, scope);
    gt_memos_end(&stage->memos, GRIDTUNE_MODEL);
    stage->host = gt_stage_host(job->call, stage);
    const gridtune_value *values = job->values + part->first_value;
    return part->plugin->table.resample ? run_resample(job, stage, values)
                                        : run_transform(job, stage, values, width);
}

bool gt_chain_fit_steps(gt_chain_job job, size_t first) {
    const gt_chain *chain = job.fitted->chain;
    for (size_t s = first; s < chain->n_steps; s++) {
        size_t width = gt_step_width(chain->schema, s, job.values, job.width);
        if (!prepare_input(&job, s))
            return false;
        if (!prepare_output(&job, s, width))
            return gt_chain_blame(job.call, &job.fitted->stages[s]);
        job.source = &job.fitted->stages[s].output;
        job.width = width;
    }
    return prepare_input(&job, chain->n_steps);
}

/* ---- The model ---- */

static void end_model(void *host) {
    gt_host_end(host, GRIDTUNE_MODEL);
}

size_t gt_chain_held_bytes(const gt_fitted_chain *fitted) {
    size_t count = 0;
    for (size_t s = 0; s <= fitted->chain->n_steps; s++) {
        const gt_stage *stage = &fitted->stages[s];
        if (s > 0 || stage->scaling.center)
            count += stage->input.rows.n_rows * stage->input.layout.n_columns;
        count += stage->output.rows.n_rows * stage->output.layout.n_columns;
    }
    return count * sizeof(double);
}

static bool fit_model(gt_chain_job *job) {
    gridtune_call *call = job->call;
    size_t index = job->fitted->chain->n_steps;
    gt_stage *stage = &job->fitted->stages[index];
    if (!gt_chain_tie_scope(call, GRIDTUNE_GROUP, gt_chain_end_group, job->fitted))
        return false;
    if (!gt_chain_tie_scope(call, GRIDTUNE_MODEL, end_model, &stage->host))
        return false;
    stage->host = gt_stage_host(call, stage);
    stage->host.context.memory -= MIN(gt_chain_held_bytes(job->fitted), call->memory / 2);
    gt_chain_offer_inner_splits(job, &stage->host);
    return gt_host_fit(&stage->host, job->values + job->fitted->chain->parts[index].first_value,
                       &stage->input.rows, gt_call_error(call));
}

static void pass_on_warnings(gridtune_call *call, const gt_host *part) {
    const gridtune_plugin *table = &part->plugin->table;
    const gridtune_warning *warning = NULL;
    for (size_t i = 0; (warning = gt_note_at(part->notes.warnings, i)); i++) {
        if (table->flags & GRIDTUNE_STEP)
            call->warn(call, "%s: %s", table->name, warning->message);
        else
            call->warn(call, "%s", warning->message);
    }
    if (!part->converged)
        call->not_converged(call);
}

bool gt_chain_fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    gt_fitted_chain **memo = call->memo(call, GRIDTUNE_SPLIT, sizeof(gt_fitted_chain *));
    if (!memo)
        return false;
    if (!*memo)
        *memo = gt_fitted_chain_new(call, gt_call_of(call)->memos, GRIDTUNE_SPLIT);
    gt_step_rows given = {*call->layout, *rows, gt_call_of(call)->origin};
    gt_chain_job job = {call, *memo, gt_chain_values(call), &given, call->layout->n_columns};
    if (!job.fitted || !job.values)
        return false;
    if (!gt_chain_fit_steps(job, 0))
        return false;
    if (!fit_model(&job))
        return false;
    for (size_t s = 0; s <= job.fitted->chain->n_steps; s++)
        pass_on_warnings(call, &job.fitted->stages[s].host);
    *model = job.fitted;
    return true;
}

/* It allows for each class, or a numeric response, to be resampled up to as many rows again. */
gridtune_demand gt_chain_estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    const gt_chain *chain = gt_chain_of(call);
    const gridtune_value *values = gt_chain_values(call);
    gridtune_layout layout = *call->layout;
    gridtune_demand total = {0};
    for (size_t s = 0; values && s <= chain->n_steps; s++) {
        const gt_chain_part *part = &chain->parts[s];
        gt_host host = {.plugin = part->plugin, .context = gt_call_of(call)->host->context};
        host.context.layout = &layout;
        gridtune_demand own = {0};
        if (part->plugin->table.estimate)
            own = gt_host_estimate(&host, values + part->first_value, n_rows, n_entries);
        /* A stage holds the output of the one before, and its own copy of that. */
        size_t n_copies = s > 0 ? 2 : part->scale != GT_NONE;
        total.bytes += own.bytes + (double)(n_copies * n_entries) * sizeof(double);
        total.cost = own.cost;
        if (s == chain->n_steps)
            break;
        if (part->plugin->table.resample)
            n_rows *= MAX(layout.n_classes, 2);
        else
            layout.n_levels = NULL;
        layout.n_columns = gt_step_width(chain->schema, s, values, layout.n_columns);
        n_entries = n_rows * layout.n_columns;
    }
    return total;
}
