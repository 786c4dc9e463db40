#include "search/setup/digest.h"

#include "data/frame/variable_spec.h"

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
static size_t n_searched(const gt_result *result, const gt_options *options) {
    return options->test_fraction > 0 ? result->frame->n_rows : result->n_rows;
}

/* A level that the design lacks counts only if it is in a searched row. */
static size_t count_searched_levels(const gt_frame *frame, size_t index, size_t n_rows) {
    gt_variable variable = gt_frame_variable(frame, index);
    size_t n_known = frame->design->dense[index].levels.count;
    for (size_t row = 0; variable.n_levels > n_known && row < n_rows; row++)
        if (variable.values[row] >= (double)n_known)
            return variable.n_levels;
    return n_known;
}

static void digest_frame(GChecksum *sum, const gt_session *session, bool with_test_levels) {
    const gt_frame *frame = session->result->frame;
    size_t n_rows = n_searched(session->result, session->options);
    digest_count(sum, frame->design->n_variables);
    digest_array(sum, frame->y, n_rows, sizeof *frame->y);
    if (frame->offsets)
        digest_array(sum, frame->offsets, n_rows, sizeof *frame->offsets);
    for (size_t j = 0; j < gt_frame_n_dense(frame); j++) {
        gt_variable variable = gt_frame_variable(frame, j);
        digest_count(sum, with_test_levels ? variable.n_levels
                                           : count_searched_levels(frame, j, n_rows));
        digest_array(sum, variable.values, n_rows, sizeof *variable.values);
    }
    if (frame->starts) {
        digest_array(sum, frame->starts, n_rows + 1, sizeof *frame->starts);
        digest_array(sum, frame->columns, frame->starts[n_rows], sizeof *frame->columns);
        digest_array(sum, frame->entries, frame->starts[n_rows], sizeof *frame->entries);
    }
}

static void digest_data(GChecksum *sum, const gt_session *session) {
    digest_frame(sum, session, false);
}

/* Format 1 counted a new level in the test rows too. */
static void digest_data_as_format_1(GChecksum *sum, const gt_session *session) {
    digest_frame(sum, session, true);
}

static void digest_weights(GChecksum *sum, const gt_session *session) {
    digest_array(sum, session->result->frame->weights,
                 n_searched(session->result, session->options), sizeof(double));
}

/* The way of splitting, which is a fact of its own, gives the training rows from these. */
static void digest_splits(GChecksum *sum, const gt_session *session) {
    const gt_splits *splits = session->result->splits;
    digest_subset(sum, gt_splits_rows(splits));
    for (size_t s = 0; s < splits->count; s++)
        digest_subset(sum, gt_splits_held_out(splits, s));
    /* Nothing else gives the training rows of listed splits. */
    for (size_t s = 0; s < splits->listed.count; s += 2)
        digest_subset(sum, gt_row_list(&splits->listed, s));
}

char *gt_digest_of(const gt_session *session, gt_digested what) {
    static void (*const digests[])(GChecksum *, const gt_session *) = {
        [GT_DIGEST_DATA] = digest_data,
        [GT_DIGEST_DATA_AS_FORMAT_1] = digest_data_as_format_1,
        [GT_DIGEST_WEIGHTS] = digest_weights,
        [GT_DIGEST_SPLITS] = digest_splits};
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    digests[what](sum, session);
    return g_strconcat("#", g_checksum_get_string(sum), NULL);
}

char *gt_request_digest(const gt_result *result, const gt_options *options) {
    const gt_frame *frame = result->frame;
    if (!result->digest || !(frame->groups || frame->folds || frame->times))
        return g_strdup(result->digest);
    size_t n_rows = n_searched(result, options);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    digest_array(sum, frame->groups, n_rows, sizeof *frame->groups);
    digest_array(sum, frame->folds, n_rows, sizeof *frame->folds);
    digest_array(sum, frame->times, n_rows, sizeof *frame->times);
    return g_strconcat(result->digest, "#", g_checksum_get_string(sum), NULL);
}
