#include "search/auto/portfolio.h"

#include "data/prepare/coding.h"
#include "search/schedule/resources.h"
#include "worker/suggestions.h"

#include <math.h>

/* One suggestion as it came. */
typedef struct offer {
    const char *model;
    const char *values;
    gridtune_suggestion suggestion;
} offer;

typedef struct builder {
    const gt_portfolio_input *input;
    gridtune_problem problem;
    GArray *offers;
    GStringChunk *texts; /* the offers' */
    GError *refusal;     /* the first reason why a learner could not serve */
    gt_portfolio *portfolio;
} builder;

static void clear_builder(builder *self) {
    g_array_unref(self->offers);
    g_string_chunk_free(self->texts);
    g_clear_error(&self->refusal);
    gt_portfolio_free(self->portfolio);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(builder, clear_builder)

/* ---- The problem ---- */

/* The spread has one digit, so that the values that follow from it are round. */
static void describe_response(const gt_portfolio_input *input, gridtune_problem *problem) {
    gt_subset rows = input->rows;
    gt_units units = gt_units_of(input->frame, rows);
    double unit = pow(10, units.response_exponent);
    problem->weight_unit = pow(10, units.weight_exponent);
    problem->response_spread = 1;
    if (problem->n_classes > 0)
        return;
    const double *y = input->frame->y;
    double mean = 0;
    problem->response_low = INFINITY;
    for (size_t i = 0; i < rows.n_rows; i++) {
        mean += y[gt_subset_row(rows, i)] / (double)rows.n_rows;
        problem->response_low = fmin(problem->response_low, y[gt_subset_row(rows, i)]);
    }
    double variance = 0;
    double cubes = 0;
    for (size_t i = 0; i < rows.n_rows; i++) {
        double deviation = (y[gt_subset_row(rows, i)] - mean) / unit;
        variance += deviation * deviation / (double)rows.n_rows;
        cubes += deviation * deviation * deviation / (double)rows.n_rows;
    }
    problem->response_spread = unit * CLAMP(round(sqrt(variance)), 1, 10);
    problem->response_skewness = variance > 0 ? cubes / pow(variance, 1.5) : 0;
}

static bool describe_problem(const gt_portfolio_input *input, gridtune_problem *problem,
                             GError **error) {
    const gt_frame *frame = input->frame;
    const gt_design *design = frame->design;
    *problem = (gridtune_problem){.n_rows = input->rows.n_rows,
                                  .n_predictors = design->sparse_width,
                                  .n_columns = design->sparse_width,
                                  .n_classes = design->n_classes,
                                  .is_sparse = frame->starts != NULL,
                                  .metric = input->metrics->items[0]->name};
    describe_response(input, problem);
    if (frame->starts) {
        problem->n_entries = frame->starts[problem->n_rows];
        return true;
    }
    if (!gt_columns_count(design, GRIDTUNE_FACTORS, &problem->n_predictors, error))
        return false;
    if (!gt_columns_count(design, 0, &problem->n_columns, error))
        return false;
    problem->n_entries = problem->n_rows * problem->n_predictors;
    for (size_t v = 0; v < design->n_dense; v++) {
        size_t n_levels = design->dense[v].levels.count;
        problem->n_factors += n_levels > 0;
        problem->max_levels = MAX(problem->max_levels, n_levels);
    }
    return true;
}

/* ---- Asking the plugins ---- */

/* A plugin's failure only leaves it out. Returns false if the search itself cannot go on. */
static bool pass_over(GError *failure, GError **error) {
    if (failure->code != GRIDTUNE_CANCELLED && failure->code != GRIDTUNE_SYSTEM_ERROR)
        return true;
    g_propagate_error(error, g_error_copy(failure));
    return false;
}

static bool load(const builder *self, const char *model, gt_learner *learner, GError **error) {
    const gt_portfolio_input *input = self->input;
    if (!gt_source_find(model, &input->options->plugins, &learner->source, error))
        return false;
    return gt_worker_pool_use(input->pool, &learner->source, &learner->info, 1, error);
}

static const char *keep_text(const builder *self, const char *text) {
    return text ? g_string_chunk_insert_const(self->texts, text) : NULL;
}

static bool fetch_offers(builder *self, const char *name, gt_learner *plugin, GError **error) {
    gt_worker_pool *pool = self->input->pool;
    if (!load(self, name, plugin, error))
        return false;
    if (!plugin->info->can_suggest)
        return true;
    g_auto(gt_writer) request = {0};
    gt_suggestions_request_write(&request, &self->problem);
    if (!gt_worker_pool_request(pool, &request, error))
        return false;
    gt_pool_event event;
    if (!gt_worker_pool_receive(pool, GT_REPLY_SUGGESTIONS, &event, error))
        return false;
    for (offer item = {0}; gt_suggestion_read(&event.body, &item.suggestion, &item.values);) {
        item.model = keep_text(self, item.suggestion.model ? item.suggestion.model : name);
        item.values = keep_text(self, item.values);
        item.suggestion.rounds = keep_text(self, item.suggestion.rounds);
        item.suggestion.rate = keep_text(self, item.suggestion.rate);
        item.suggestion.copies = keep_text(self, item.suggestion.copies);
        g_array_append_val(self->offers, item);
    }
    return true;
}

static bool ask_plugins(builder *self, GError **error) {
    g_auto(GStrv) names = gt_plugin_names(&self->input->options->plugins);
    for (char **name = names; *name; name++) {
        gt_learner plugin = {0};
        g_autoptr(GError) failure = NULL;
        bool answered = fetch_offers(self, *name, &plugin, &failure);
        gt_worker_pool_stop_all(self->input->pool);
        gt_learner_clear(&plugin);
        if (!answered && !pass_over(failure, error))
            return false;
    }
    return true;
}

/* ---- Learners and their proposals ---- */

static bool count_fits(const builder *self, gt_proposal *proposal, GError **error) {
    const gt_portfolio_input *input = self->input;
    const gt_space *space = proposal->learner->space;
    gt_config middle = gt_proposal_config(proposal);
    g_autoptr(GArray) values = gt_config_candidates(&middle);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (size_t i = 0; i < values->len; i += MAX(space->n_dimensions, 1))
        g_ptr_array_add(candidates, &g_array_index(values, gridtune_value, i));
    g_autoptr(gt_plan) plan = gt_plan_new(space, (const gridtune_value *const *)candidates->pdata,
                                          candidates->len, true, error);
    if (!plan)
        return false;
    proposal->n_fits = plan->n_fits;
    gt_resource_limits limits = {.n_rows = input->rows.n_rows, .memory = input->memory};
    g_auto(gt_notes) unreported = {0};
    proposal->n_at_once = SIZE_MAX;
    return gt_estimate_resources(input->pool, proposal->learner, plan, limits, &proposal->n_at_once,
                                 &unreported, error);
}

/* The residuals of a row's neighbours say little of a new group or a later time. */
static bool may_fit_residuals(const gt_frame *frame, const gt_learner *learner) {
    size_t n_classes = frame->design->n_classes;
    return learner->info->table.flags & GRIDTUNE_OFFSETS && (n_classes == 0 || n_classes == 2) &&
           !frame->offsets && !frame->groups && !frame->times;
}

static bool add_proposal(builder *self, gt_learner *learner, const offer *item, GError **error) {
    bool fits_residuals = item->suggestion.fits_residuals;
    if (fits_residuals && !may_fit_residuals(self->input->frame, learner))
        return true;
    const gt_axis_context *context = &learner->space->context;
    gt_space_settings settings = {
        .design = context->design, .p = context->p, .units = context->units, .as_given = true};
    g_autoptr(GError) failure = NULL;
    g_autoptr(gt_proposal) proposal =
        gt_proposal_new(learner, &item->suggestion, item->values, &settings, &failure);
    if (!proposal) {
        gt_remark(self->input->notes, "bad_suggestion", "The suggestion \"%s %s\" is left out: %s",
                  item->model, item->values, failure->message);
        return true;
    }
    bool needs_probabilities = learner->outputs & GT_OUTPUT_PROBABILITIES;
    g_autofree char *lacking = NULL;
    if (needs_probabilities && !gt_space_has_probabilities(proposal->space, &lacking))
        return true;
    double fit_bytes = learner->fit_bytes;
    if (!count_fits(self, proposal, error))
        return false;
    if (fits_residuals) /* that fit runs alone, so it limits no others */
        learner->fit_bytes = fit_bytes;
    gt_portfolio *portfolio = self->portfolio;
    g_ptr_array_add(fits_residuals ? portfolio->residual_proposals : portfolio->proposals,
                    g_steal_pointer(&proposal));
    return true;
}

static bool open_learner(builder *self, const char *model, gt_learner *learner, GError **error) {
    const gt_portfolio_input *input = self->input;
    if (!load(self, model, learner, error))
        return false;
    if (learner->info->evaluates || !learner->info->can_save)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s cannot save its models", model);
    if (!input->open_learner(input->user, learner, error))
        return false;
    for (size_t i = 0; i < self->offers->len; i++) {
        const offer *item = &g_array_index(self->offers, offer, i);
        if (item->model == model && !add_proposal(self, learner, item, error))
            return false;
    }
    return true;
}

static bool is_first_for_model(const builder *self, size_t index) {
    const offer *offers = &g_array_index(self->offers, offer, 0);
    for (size_t i = 0; i < index; i++)
        if (offers[i].model == offers[index].model)
            return false;
    return true;
}

static bool open_learners(builder *self, gt_learner *learners, size_t *n_learners, GError **error) {
    GPtrArray *proposals = self->portfolio->proposals;
    for (size_t i = 0; i < self->offers->len; i++) {
        if (!is_first_for_model(self, i))
            continue;
        gt_learner *learner = &learners[*n_learners];
        guint n_before = proposals->len;
        guint n_residual_before = self->portfolio->residual_proposals->len;
        g_autoptr(GError) failure = NULL;
        if (open_learner(self, g_array_index(self->offers, offer, i).model, learner, &failure) &&
            proposals->len > n_before) {
            ++*n_learners;
            continue;
        }
        g_ptr_array_set_size(proposals, (int)n_before);
        g_ptr_array_set_size(self->portfolio->residual_proposals, (int)n_residual_before);
        gt_worker_pool_stop_all(self->input->pool);
        gt_learner_clear(learner);
        if (failure && !pass_over(failure, error))
            return false;
        if (!self->refusal)
            self->refusal = g_steal_pointer(&failure);
    }
    return true;
}

/* What does not fit in memory is left out, unless nothing does. */
static void keep_within_memory(const builder *self) {
    GPtrArray *proposals = self->portfolio->proposals;
    bool some_fit = false;
    for (size_t i = 0; i < proposals->len; i++)
        some_fit |= ((gt_proposal *)proposals->pdata[i])->n_at_once > 0;
    for (guint i = proposals->len; i-- > 0;) {
        gt_proposal *proposal = proposals->pdata[i];
        if (proposal->n_at_once == 0 && some_fit)
            g_ptr_array_remove_index(proposals, i);
        else
            proposal->n_at_once = MAX(proposal->n_at_once, 1);
    }
    if (!some_fit)
        gt_warn(self->input->notes, "memory",
                "One fit of any model may need more memory than the run is allowed, so fits ran "
                "one at a time; raise --memory or use fewer rows.");
}

static void free_proposal(void *proposal) {
    gt_proposal_free(proposal);
}

gt_portfolio *gt_portfolio_new(const gt_portfolio_input *input, gt_learner **learners,
                               size_t *n_learners, GError **error) {
    g_auto(builder) self = {.input = input,
                            .offers = g_array_new(FALSE, FALSE, sizeof(offer)),
                            .texts = g_string_chunk_new(256),
                            .portfolio = g_new0(gt_portfolio, 1)};
    if (!describe_problem(input, &self.problem, error))
        return NULL;
    *self.portfolio =
        (gt_portfolio){.proposals = g_ptr_array_new_with_free_func(free_proposal),
                       .residual_proposals = g_ptr_array_new_with_free_func(free_proposal),
                       .n_rows = self.problem.n_rows,
                       .n_entries = self.problem.n_entries};
    if (!ask_plugins(&self, error))
        return NULL;
    *learners = g_new0(gt_learner, self.offers->len + 1);
    if (!open_learners(&self, *learners, n_learners, error))
        return NULL;
    if (*n_learners == 0) {
        gt_set_error(error, GRIDTUNE_BAD_INPUT, "auto has no model to try: %s",
                     self.refusal ? self.refusal->message : "no installed plugin suggests one");
        return NULL;
    }
    keep_within_memory(&self);
    return g_steal_pointer(&self.portfolio);
}

void gt_portfolio_free(gt_portfolio *portfolio) {
    if (!portfolio)
        return;
    g_clear_pointer(&portfolio->proposals, g_ptr_array_unref);
    g_clear_pointer(&portfolio->residual_proposals, g_ptr_array_unref);
    g_free(portfolio);
}
