#include "search/schedule/leading_model.h"

#include "plugin/host.h"

bool gt_gives_scored_models(const gt_learner *learner) {
    uint32_t flags = learner->info->table.flags;
    return flags & GRIDTUNE_SAVES_CANDIDATES && !gt_calibrates(flags) &&
           !gt_model_stays_in_worker(learner);
}

bool gt_leading_model_request(gt_leading_model *incoming, gt_worker_pool *pool, size_t slot,
                              const gt_trial *trial, const gt_refit *plan, GError **error) {
    *incoming = (gt_leading_model){.trial = trial, .fit = *plan};
    incoming->fit.values = trial->values;
    return gt_refit_request_fitted(pool, slot, &incoming->fit, error);
}

bool gt_leading_model_receive(gt_leading_model *incoming, gt_worker_pool *pool,
                              gt_pool_event *event, const gt_trial *leader,
                              gt_leading_model *held) {
    if (!gt_refit_take_event(pool, &incoming->fit, event, NULL)) {
        gt_worker_pool_stop(pool, event->slot);
    } else if (!incoming->fit.predictions.numbers) {
        return false;
    } else if (incoming->trial == leader) {
        gt_leading_model beaten = *held;
        *held = *incoming;
        *incoming = beaten;
    }
    gt_leading_model_clear(incoming);
    return true;
}

void gt_leading_model_clear(gt_leading_model *model) {
    gt_refit_clear(&model->fit);
    model->trial = NULL;
}
