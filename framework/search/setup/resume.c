#include "search/setup/resume.h"

#include "base/system/isa.h"
#include "data/prepare/coding.h"
#include "search/job/returned_scores.h"
#include "search/setup/digest.h"

/* How far a fact may differ in a journal that began in format 1. Those runs read and split some
 * tables in other ways, such as with a row's copies on both sides. Their cells stay under their own
 * setup. */
typedef enum leeway {
    NONE,
    SAME_FIRST_WORD, /* "5-fold" */
    ANY
} leeway;

typedef struct fact {
    const char *subject; /* for the message too */
    const char *value;   /* NULL if it does not apply; a digest starts with "#", and is not shown */
    leeway leeway;
} fact;

static bool agree(const gt_session *session, fact now, bool from_format_1, GError **error) {
    g_autofree char *stored = NULL;
    if (!gt_journal_get_fact(session->journal, now.subject, &stored, error))
        return false;
    if (!stored)
        return gt_journal_set_fact(session->journal, now.subject, now.value, error);
    leeway allowed = from_format_1 ? now.leeway : NONE;
    if (allowed == ANY || g_str_equal(stored, now.value))
        return true;
    if (allowed == SAME_FIRST_WORD && strncmp(stored, now.value, strcspn(stored, " ,")) == 0)
        return true;
    g_autofree char *how = now.value[0] == '#'
                               ? g_strdup("")
                               : g_strdup_printf(" from \"%s\" to \"%s\"", stored, now.value);
    if (gt_journal_is_copy(session->journal))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s changed%s", gt_spelled(now.subject), how);
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "cannot resume %s: %s changed%s; choose another --out, or add --force to start "
                   "again",
                   session->options->out, gt_spelled(now.subject), how);
}

/* A run of format 1 goes on with its own digest. Once that has matched, the journal notes which
 * digest of today's it stands for, so that the test rows no longer matter. */
static char *choose_data_digest(const gt_session *session, bool from_format_1, GError **error) {
    g_autofree char *digest = g_strdup(session->result->digest);
    g_autofree char *stored = NULL;
    g_autofree char *noted = NULL;
    if (!gt_journal_get_fact(session->journal, "the data", &stored, error))
        return NULL;
    if (!gt_journal_get_state(session->journal, "data digest", &noted, error))
        return NULL;
    if (!from_format_1 || !stored || g_str_equal(stored, digest))
        return g_steal_pointer(&digest);
    g_autofree char *former = gt_digest_of(session, GT_DIGEST_DATA_AS_FORMAT_1);
    if (!g_str_equal(stored, former) && g_strcmp0(noted, digest) != 0)
        return g_steal_pointer(&digest);
    if (!gt_journal_set_state(session->journal, "data digest", digest, error))
        return NULL;
    return g_steal_pointer(&stored);
}

/* Whether a note tells of a rule of reading that runs of format 1 did not have. Their digests are
 * then of other numbers, though the file is the same. */
static bool is_read_in_a_new_way(const gt_notes *notes) {
    static const char *const codes[] = {"id_left_out", "padded_codes",  "dates",  "amounts",
                                        "null_word",   "second_header", "header", NULL};
    const GPtrArray *lists[] = {notes->remarks, notes->warnings};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (size_t i = 0; gt_note_at(lists[list], i); i++)
            if (g_strv_contains(codes, gt_note_at(lists[list], i)->code))
                return true;
    return false;
}

/* The stored classes depend on the costs if those chose them. */
static char *describe_costs(const gt_design *design) {
    if (!gt_design_predicts_by_cost(design))
        return g_strdup("");
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)design->costs,
                                    design->n_classes * design->n_classes * sizeof(double));
    return g_strconcat(GT_BY_COST, digest, NULL);
}

/* Returns the basis of the run's setups. The facts go from the most telling to the least, since a
 * change in one also changes those after it. */
static char *agree_on_run(const gt_session *session, bool from_format_1, GError **error) {
    static const char *const missing[] = {"impute", "indicate", "drop", "fail"};
    const gt_options *options = session->options;
    const gt_result *result = session->result;
    const gt_design *design = result->frame->design;
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, options->seed);
    g_autoptr(GString) formula = g_string_new(design->formula);
    g_string_replace(formula, " ", "", 0);
    g_autofree char *data = choose_data_digest(session, from_format_1, error);
    if (!data)
        return NULL;
    const char *weights = result->weights_digest;
    g_autofree char *rows = gt_digest_of(session, GT_DIGEST_SPLITS);
    leeway of_data = is_read_in_a_new_way(&result->notes) ? ANY : NONE;
    const fact facts[] = {{"the seed", seed, NONE},
                          {"the formula", formula->str, NONE},
                          {"the task", gt_task_word(design->task), NONE},
                          {"--missing", missing[options->frame.missing], NONE},
                          {"--coding", options->frame.coding == GT_CODING_R ? "r" : "onehot", NONE},
                          {"the data", data, of_data},
                          {"the weights", weights, of_data},
                          {"the positive class",
                           design->n_classes == 2 ? design->classes[design->positive] : NULL, NONE},
                          {"the splits", result->splits->description, SAME_FIRST_WORD},
                          {"the rows in the splits", rows, ANY},
                          {"the outer splits",
                           result->outer_splits ? result->outer_splits->description : NULL,
                           SAME_FIRST_WORD}};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (facts[i].value && !agree(session, facts[i], from_format_1, error))
            return NULL;
    /* The encoded factors are those with the most levels, so their number says which they are. */
    size_t n_encoded = gt_count_encoded(design);
    g_autofree char *encoded =
        n_encoded > 0 ? g_strdup_printf(GT_ENCODED "%zu ", n_encoded) : g_strdup("");
    g_autofree char *costs = describe_costs(design);
    return g_strconcat(encoded, seed, data, weights, rows, costs,
                       result->splits->rebalanced ? GT_REBALANCED : "", NULL);
}

/* Likewise with no frame. With no data the repeats may change, since each stands alone. */
static char *agree_on_bare_run(const gt_session *session, GError **error) {
    const gt_result *result = session->result;
    const gt_splits *splits = result->splits;
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, session->options->seed);
    g_autofree char *data = splits ? g_strdup_printf("%zu rows", result->n_rows) : g_strdup("none");
    g_autofree char *rows = splits ? gt_digest_of(session, GT_DIGEST_SPLITS) : NULL;
    const fact facts[] = {{"the seed", seed, NONE},
                          {"the data", data, NONE},
                          {"the splits", splits ? splits->description : NULL, NONE},
                          {"the rows in the splits", rows, NONE}};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (facts[i].value && !agree(session, facts[i], false, error))
            return NULL;
    return g_strconcat(seed, "#", data, rows, NULL);
}

/* Returned scores are stored as they came, so their names and order must stay. */
static bool agree_on_scores(const gt_session *session, GError **error) {
    g_autofree char *names = gt_metrics_names(session->result->metrics);
    return agree(session, (fact){"the scores", names, NONE}, false, error);
}

static bool choose_setups(gt_session *session, const char *basis, GError **error) {
    gt_result *result = session->result;
    for (size_t m = 0; m < result->n_learners; m++) {
        const gridtune_plugin *table = &result->learners[m].info->table;
        gt_setup setup = {.model = table->name,
                          .version = table->version,
                          .isa = table->flags & GRIDTUNE_ANY_ISA ? "any" : gt_isa_name(),
                          .basis = basis};
        g_autofree char *difference = NULL;
        if (!gt_journal_use(session->journal, &setup, &difference, error))
            return false;
        if (!difference)
            continue;
        gt_remark(&result->notes, "fitted_again", "%s is fitted again, because %s", table->name,
                  difference);
        result->earlier = MAX(result->earlier, GT_EARLIER_OUTDATED);
    }
    return true;
}

static const char *const earlier_words[] = {[GT_EARLIER_CURRENT] = "current",
                                            [GT_EARLIER_OUTDATED] = "outdated",
                                            [GT_EARLIER_GIVEN_UP] = "given up"};

static bool read_earlier(gt_session *session, GError **error) {
    g_autofree char *word = NULL;
    if (!gt_journal_get_state(session->journal, "results", &word, error))
        return false;
    for (gt_earlier earlier = 0; earlier < G_N_ELEMENTS(earlier_words); earlier++)
        if (g_strcmp0(word, earlier_words[earlier]) == 0)
            session->result->earlier = earlier;
    if (session->options->force)
        session->result->earlier = GT_EARLIER_GIVEN_UP;
    return true;
}

static bool write_earlier(gt_session *session, GError **error) {
    const char *word = earlier_words[session->result->earlier];
    if (!gt_journal_set_state(session->journal, "results", word, error))
        return false;
    return gt_journal_commit(session->journal, true, error);
}

/* Holds the session's journal to this search, and returns the basis of its setups. */
static char *agree_on_all(const gt_session *session, GError **error) {
    g_autofree char *first_format = NULL;
    if (!gt_journal_get_state(session->journal, "first format", &first_format, error))
        return NULL;
    bool from_format_1 = g_strcmp0(first_format, "1") == 0;
    g_autofree char *basis = session->result->frame ? agree_on_run(session, from_format_1, error)
                                                    : agree_on_bare_run(session, error);
    if (!basis)
        return NULL;
    if (gt_returns_scores(session->result) && !agree_on_scores(session, error))
        return NULL;
    return g_steal_pointer(&basis);
}

/* ---- The run of the option "from" ---- */

/* A folder of the first release has its digests in the journal alone. */
static bool differs_from_journal(const gt_session *session, const char *folder) {
    if (is_read_in_a_new_way(&session->result->notes))
        return false;
    gt_session earlier = *session;
    g_autoptr(gt_journal) copy = earlier.journal = gt_journal_copy(folder);
    g_autofree char *data = copy ? choose_data_digest(&earlier, true, NULL) : NULL;
    if (!data)
        return false;
    const char *weights = session->result->weights_digest;
    return !agree(&earlier, (fact){"the data", data, NONE}, true, NULL) ||
           !agree(&earlier, (fact){"the weights", weights, NONE}, true, NULL);
}

static void take_digest(const gt_session *session) {
    gt_result *result = session->result;
    if (result->digest || !result->frame)
        return;
    result->digest = gt_digest_of(session, GT_DIGEST_DATA);
    result->weights_digest = gt_digest_of(session, GT_DIGEST_WEIGHTS);
}

bool gt_check_origin(const gt_session *session, const gt_origin *origin, gt_notes *notes,
                     GError **error) {
    if (!origin)
        return true;
    gt_notes_merge(notes, &origin->notes);
    const gt_result *result = session->result;
    if (!origin->checks_data || !result->frame)
        return true;
    take_digest(session);
    g_autofree char *digest = gt_request_digest(result, session->options);
    bool differs = origin->digest ? !g_str_equal(origin->digest, digest) ||
                                        g_strcmp0(origin->weights_digest, result->weights_digest)
                                  : differs_from_journal(session, origin->home);
    if (!differs)
        return true;
    if (origin->found)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s has changed since the search in %s; put the earlier file back or, to "
                       "use it as it is now, name it again%s",
                       origin->found, origin->name,
                       origin->is_out ? gt_spelled(" and choose another --out") : "");
    gt_warn(notes, "other_data",
            "The data have changed since the search in %s, so its scores are for other rows.",
            origin->name);
    return true;
}

/* A copy of the earlier run's journal, if its cells serve this search. */
static gt_journal *borrow_journal(const gt_session *session, const gt_origin *origin) {
    gt_session earlier = *session;
    g_autoptr(gt_journal) copy = earlier.journal = gt_journal_copy(origin->home);
    g_autoptr(GError) cause = NULL;
    g_autofree char *basis = copy ? agree_on_all(&earlier, &cause) : NULL;
    if (basis)
        return g_steal_pointer(&copy);
    gt_remark(&session->result->notes, "fitted_again", "no fit of %s is used, because %s",
              origin->name, cause ? cause->message : "it has no journal that can be read");
    return NULL;
}

/* A new folder's journal starts as a copy of the earlier run's. */
static bool open_journal(gt_session *session, const gt_origin *origin, GError **error) {
    const gt_options *options = session->options;
    if (origin && origin->is_out && options->force)
        session->given_up = gt_journal_copy(origin->home);
    session->journal = gt_journal_open(options->out, options->force, error);
    if (!session->journal)
        return false;
    g_autofree char *seed = NULL;
    if (!gt_journal_get_fact(session->journal, "the seed", &seed, error))
        return false;
    if (seed || !origin || origin->is_out)
        return true;
    g_autoptr(gt_journal) earlier = borrow_journal(session, origin);
    return !earlier || gt_journal_replace(session->journal, earlier, error);
}

/* ---- Starting and ending ---- */

bool gt_resume(gt_session *session, const gt_origin *origin, GError **error) {
    if (!gt_check_origin(session, origin, &session->result->notes, error))
        return false;
    if (!session->options->out && !origin)
        return true;
    take_digest(session);
    if (!session->options->out)
        session->journal = borrow_journal(session, origin);
    else if (!open_journal(session, origin, error))
        return false;
    if (!session->journal)
        return true;
    if (!read_earlier(session, error))
        return false;
    g_autofree char *basis = agree_on_all(session, error);
    if (!basis)
        return false;
    if (!choose_setups(session, basis, error))
        return false;
    return write_earlier(session, error);
}

void gt_resume_report_damage(gt_session *session) {
    if (session->journal && gt_journal_was_damaged(session->journal))
        gt_warn(&session->result->notes, "damaged_journal",
                "The journal in %s was damaged, so the fits that could not be trusted were made "
                "again; check the disk.",
                session->options->out ? session->options->out : session->options->from);
}

bool gt_resume_finish(gt_session *session, GError **error) {
    g_clear_pointer(&session->given_up, gt_journal_close);
    if (!session->journal)
        return true;
    return write_earlier(session, error);
}
