#include "search/resume.h"

#include "data/design.h"

/* Stored journals hold these digests, so what goes into them is part of the journal's format. They
 * cover only numbers that a cell depends on. */

static void digest_array(GChecksum *sum, const void *items, size_t count, size_t size) {
    uint64_t n_bytes = items ? count * size : 0;
    g_checksum_update(sum, (const guchar *)&n_bytes, sizeof n_bytes);
    if (n_bytes)
        g_checksum_update(sum, items, (gssize)n_bytes);
}

static void digest_count(GChecksum *sum, uint64_t count) {
    digest_array(sum, &count, 1, sizeof count);
}

static void digest_subset(GChecksum *sum, gt_subset subset) {
    digest_array(sum, subset.rows, subset.n_rows, sizeof *subset.rows);
}

/* The frame's rows up to the last that is searched: those of a test file follow them. */
static size_t n_searched(const gt_session *session) {
    return session->options->test_fraction > 0 ? session->result->frame->n_rows
                                               : session->result->n_rows;
}

static void digest_data(GChecksum *sum, const gt_session *session) {
    const gt_frame *frame = session->result->frame;
    const gt_full_frame *inside = gt_frame_inside(frame);
    size_t n_rows = n_searched(session);
    digest_count(sum, frame->design->n_variables);
    digest_array(sum, frame->y, n_rows, sizeof *frame->y);
    for (size_t j = 0; j < gt_frame_n_dense(frame); j++) {
        gt_variable variable = gt_frame_variable(frame, j);
        digest_count(sum, variable.n_levels);
        digest_array(sum, variable.values, n_rows, sizeof *variable.values);
    }
    if (inside->starts) {
        digest_array(sum, inside->starts, n_rows + 1, sizeof *inside->starts);
        digest_array(sum, inside->columns, inside->starts[n_rows], sizeof *inside->columns);
        digest_array(sum, inside->entries, inside->starts[n_rows], sizeof *inside->entries);
    }
}

static void digest_weights(GChecksum *sum, const gt_session *session) {
    digest_array(sum, session->result->frame->weights, n_searched(session), sizeof(double));
}

/* The way of splitting, which is a fact of its own, gives the training rows from these. */
static void digest_splits(GChecksum *sum, const gt_session *session) {
    const gt_splits *splits = session->result->splits;
    digest_subset(sum, gt_splits_rows(splits));
    for (size_t s = 0; s < splits->count; s++)
        digest_subset(sum, gt_splits_held_out(splits, s));
}

static bool agree_on_digest(const gt_session *session, const char *subject,
                            void (*digest)(GChecksum *, const gt_session *), GError **error) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    digest(sum, session);
    g_autofree char *value = g_strconcat("#", g_checksum_get_string(sum), NULL);
    return gt_journal_agree(session->journal, subject, value, error);
}

/* From the most telling to the least, since a change in one also changes those after it. */
static bool agree_on_run(const gt_session *session, GError **error) {
    static const char *const missing[] = {"impute", "indicate", "drop", "fail"};
    const gt_options *options = session->options;
    const gt_result *result = session->result;
    const gt_design *design = result->frame->design;
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, options->seed);
    g_autoptr(GString) formula = g_string_new(design->formula);
    g_string_replace(formula, " ", "", 0);
    const char *facts[][2] = {{"the seed", seed},
                              {"the formula", formula->str},
                              {"the task", gt_task_word(design->task)},
                              {"--missing", missing[options->frame.missing]},
                              {"--coding", options->frame.coding == GT_CODING_R ? "r" : "onehot"}};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (!gt_journal_agree(session->journal, facts[i][0], facts[i][1], error))
            return false;
    return agree_on_digest(session, "the data", digest_data, error) &&
           agree_on_digest(session, "the weights", digest_weights, error) &&
           (design->n_classes != 2 || gt_journal_agree(session->journal, "the positive class",
                                                       design->classes[design->positive], error)) &&
           gt_journal_agree(session->journal, "the splits", result->splits->description, error) &&
           agree_on_digest(session, "the rows in the splits", digest_splits, error) &&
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
