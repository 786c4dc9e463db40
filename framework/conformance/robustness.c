/* The checks of saved models, and of a plugin's conduct when things go wrong. */
#include "base/memory.h"
#include "base/random.h"
#include "conformance/test_case.h"

enum {
    N_DAMAGES = 24,
    EVERY_ALLOCATION = 32 /* after so many, ever fewer are failed */
};

bool gt_case_save(gt_case *subject, gt_writer *saved, GError **error) {
    g_auto(gt_fitter) fitter = gt_fitter_for(subject);
    fitter.host.context.kept = true;
    if (!gt_fitter_fit(&fitter, subject->values, error))
        return false;
    return gt_fitter_write(&fitter, "save", subject->plugin->table.save, saved, error);
}

bool gt_check_saving(gt_case *subject, GError **error) {
    g_auto(gt_writer) saved = {0};
    if (!gt_case_save(subject, &saved, error))
        return false;
    /* Another model takes over any memory, or global, that the bytes might still refer to. */
    g_auto(gt_fitter) other = gt_fitter_for(subject);
    other.train.n_rows -= other.train.n_rows / 4;
    gt_fitter_fit(&other, subject->values, NULL);

    g_auto(gt_fitter) fitter = gt_fitter_for(subject);
    subject->stage = "after saving";
    if (!gt_fitter_load(&fitter, saved.bytes, saved.size, error))
        return false;
    if (!gt_fitter_expect(&fitter, subject->values, subject->expected, error))
        return false;
    g_auto(gt_writer) exported = {0};
    bool (*export_model)(gridtune_call *, const void *) = subject->plugin->table.export_model;
    /* A back end's format may not hold every kind of model, so it may decline. */
    if (!export_model || !gt_fitter_write(&fitter, "export_model", export_model, &exported, NULL) ||
        exported.size > 0)
        return true;
    return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "it wrote nothing");
}

/* Cuts the bytes short, or changes one: most often near the start, where the sizes tend to be. */
static size_t damage(unsigned char *bytes, size_t size, size_t round, gt_random *random) {
    if (round < 4 || size == 0)
        return size * round / 4;
    size_t reach = round % 3 ? MIN(size, 64) : size;
    bytes[gt_random_below(random, reach)] ^= (unsigned char)(1 + gt_random_below(random, 255));
    return size;
}

/* Any answer will do, so long as there is one. */
bool gt_check_damage(gt_case *subject, GError **error) {
    g_auto(gt_writer) saved = {0};
    if (!gt_case_save(subject, &saved, error))
        return false;
    g_auto(gt_fitter) fitter = gt_fitter_for(subject);
    gt_random random = {subject->request->seed};
    for (size_t round = 0; round < N_DAMAGES; round++) {
        g_autofree unsigned char *bytes = g_memdup2(saved.bytes, saved.size);
        size_t size = damage(bytes, saved.size, round, &random);
        subject->stage = size < saved.size ? "from bytes cut short" : "from damaged bytes";
        gt_predictions answer;
        if (!gt_fitter_load(&fitter, bytes, size, NULL))
            continue;
        gt_fitter_predict(&fitter, subject->values, &answer, NULL);
        if (subject->plugin->table.explain)
            gt_fitter_explain(&fitter, 1, &(gridtune_shapley){0}, NULL);
    }
    return true;
}

/* Every function in turn, as far as the first failure. */
static bool call_every_function(gt_fitter *fitter, GError **error) {
    gt_case *subject = fitter->subject;
    const gridtune_plugin *table = &subject->plugin->table;
    g_auto(gt_writer) output = {0};
    double *importance = GT_CASE_NEW(subject, double, fitter->host.context.layout->n_columns);
    if (!gt_fitter_fit(fitter, subject->values, error))
        return false;
    if (!gt_fitter_expect(fitter, subject->values, subject->expected, error))
        return false;
    if (!fitter->host.context.kept)
        return true;
    if (table->describe && !gt_fitter_write(fitter, "describe", table->describe, &output, error))
        return false;
    if (table->importance) {
        gt_case_announce(subject, "importance", subject->values);
        if (!gt_host_importance(&fitter->host, subject->values, importance, error))
            return false;
    }
    if (!table->save)
        return true;
    if (!gt_fitter_write(fitter, "save", table->save, &output, error))
        return false;
    if (!gt_fitter_load(fitter, output.bytes, output.size, error))
        return false;
    if (!gt_fitter_expect(fitter, subject->values, subject->expected, error))
        return false;
    if (table->explain && !gt_fitter_explain(fitter, 1, &(gridtune_shapley){0}, error))
        return false;
    if (table->export_model)
        gt_fitter_write(fitter, "export_model", table->export_model, &output, NULL);
    return true;
}

/* It may fail or find another way, but it may not give a wrong answer. */
static bool fail_each_allocation(gt_case *subject, bool kept, GError **error) {
    for (size_t nth = 1;; nth += nth < EVERY_ALLOCATION ? 1 : nth / 8) {
        g_auto(gt_fitter) fitter = gt_fitter_for(subject);
        fitter.host.context.kept = kept;
        g_autofree char *stage = g_strdup_printf("when allocation %zu fails", nth);
        g_autoptr(GError) failure = NULL;
        subject->stage = stage;
        gt_fail_allocation(nth);
        call_every_function(&fitter, &failure);
        bool reached = gt_fail_allocation(0) == 0;
        subject->stage = NULL;
        if (failure && failure->code != GRIDTUNE_NO_MEMORY)
            return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "%s", failure->message);
        if (!reached)
            return true;
    }
}

bool gt_check_allocations(gt_case *subject, GError **error) {
    if (!fail_each_allocation(subject, false, error))
        return false;
    return fail_each_allocation(subject, true, error);
}
