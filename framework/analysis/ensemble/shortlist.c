#include "analysis/ensemble/shortlist.h"

#include "base/memory.h"
#include "base/radix_sort.h"
#include "search/strategy/fit_groups.h"

/* How many of a model's candidates, and of a fit's, may be on the list after each pass. */
static const struct {
    size_t of_model;
    size_t of_fit;
} passes[] = {{1, 1}, {2, 1}, {SIZE_MAX, 1}, {SIZE_MAX, SIZE_MAX}};

static bool has_place(const gt_blend *shortlist, const gt_trial *trial, size_t pass) {
    size_t of_model = 0;
    size_t of_fit = 0;
    for (size_t j = 0; j < shortlist->n_members; j++) {
        const gt_trial *listed = shortlist->members[j].trial;
        if (listed->space != trial->space)
            continue;
        of_fit += gt_trials_share_fit(listed, trial);
        if (listed == trial || ++of_model >= passes[pass].of_model || of_fit >= passes[pass].of_fit)
            return false;
    }
    return true;
}

bool gt_shortlist(const gt_blend_member *candidates, const double *losses, size_t n_candidates,
                  size_t max_count, gt_blend *shortlist, GError **error) {
    g_autofree gt_sort_item *ranked = GT_NEW(gt_sort_item, 2 * n_candidates, error);
    if (!ranked)
        return false;
    for (size_t i = 0; i < n_candidates; i++)
        ranked[i] = gt_sort_item_of(losses[i], i);
    gt_radix_sort(ranked, n_candidates);
    *shortlist = (gt_blend){.calibration = GT_NO_CALIBRATION};
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++)
        for (size_t i = 0; i < n_candidates && shortlist->n_members < max_count; i++)
            if (has_place(shortlist, candidates[ranked[i].row].trial, pass))
                shortlist->members[shortlist->n_members++] = candidates[ranked[i].row];
    return true;
}
