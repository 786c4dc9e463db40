#include "search/resume.h"

static void digest_rows(GChecksum *sum, gt_subset subset) {
    uint32_t end = UINT32_MAX;
    for (size_t i = 0; i < subset.n_rows; i++) {
        uint32_t row = (uint32_t)gt_subset_row(subset, i);
        g_checksum_update(sum, (const guchar *)&row, sizeof row);
    }
    g_checksum_update(sum, (const guchar *)&end, sizeof end);
}

/* The way of splitting, which is a fact of its own, gives the training rows from these. */
static char *digest_splits(const gt_splits *splits) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    digest_rows(sum, gt_splits_rows(splits));
    for (size_t s = 0; s < splits->count; s++)
        digest_rows(sum, gt_splits_held_out(splits, s));
    return g_strconcat("#", g_checksum_get_string(sum), NULL);
}

static bool agree_on_data(gt_journal *journal, const gt_frame *frame, GError **error) {
    g_auto(gt_writer) bytes = {0};
    gt_frame_pack(frame, &bytes);
    if (!gt_writer_check(&bytes, error))
        return false;
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA1, bytes.bytes, bytes.size);
    g_autofree char *digest = g_strconcat("#", sum, NULL);
    return gt_journal_agree(journal, "the data", digest, error);
}

/* From the most telling to the least, since a change in one also changes those after it. */
static bool agree_on_run(const gt_session *session, GError **error) {
    static const char *const missing[] = {"impute", "indicate", "drop", "fail"};
    const gt_options *options = session->options;
    const gt_result *result = session->result;
    const gt_design *design = result->frame->design;
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, options->seed);
    const char *facts[][2] = {
        {"the seed", seed},
        {"the formula", design->formula ? design->formula : ""},
        {"the task", design->task == GT_REGRESSION ? "regression" : "classification"},
        {"--missing", missing[options->frame.missing]},
        {"--coding", options->frame.coding == GT_CODING_R ? "r" : "onehot"},
        {"--positive", options->frame.positive ? options->frame.positive : ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (!gt_journal_agree(session->journal, facts[i][0], facts[i][1], error))
            return false;
    g_autofree char *rows = digest_splits(result->splits);
    return agree_on_data(session->journal, result->frame, error) &&
           gt_journal_agree(session->journal, "the splits", result->splits->description, error) &&
           gt_journal_agree(session->journal, "the rows in the splits", rows, error) &&
           (!result->outer_splits || gt_journal_agree(session->journal, "the outer splits",
                                                      result->outer_splits->description, error));
}

bool gt_resume(gt_session *session, GError **error) {
    const gt_options *options = session->options;
    if (!options->out)
        return true;
    if (!(session->journal = gt_journal_open(options->out, options->force, error)) ||
        !agree_on_run(session, error))
        return false;
    for (size_t m = 0; m < session->result->n_entrants; m++) {
        const gridtune_plugin *table = &session->result->entrants[m].card->table;
        g_autofree char *subject = g_strconcat("the version of the plugin ", table->name, NULL);
        if (!gt_journal_agree(session->journal, subject, table->version, error))
            return false;
    }
    return gt_journal_commit(session->journal, true, error);
}
