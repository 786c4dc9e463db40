/* Each check passes a sound plugin, and fails one that has its flaw. */
#include "conformance/checks.h"
#include "support/command.h"

#define FLAWED "'" BUILD_DIR "/tests/conformance/nonconforming.so'"

static const struct {
    const char *flaw;
    const char *check; /* the first to fail */
    const char *reason;
} flaws[] = {
    {"default-out-of-range", "schema", "shrink"},
    {"crash-at-load", "schema", "bort"},
    {"silent", "fitting", "fit failed and gave no reason"},
    {"sum", "fitting", "probabilities that sum to"},
    {"crash-on-a-choice", "fitting", "In fit, on two classes, at shape=odd: "},
    {"hang", "fitting", "timed out after 2 s"},
    {"global", "repeatability", "fitted a second time"},
    {"kept", "repeatability", "`kept`"},
    {"lanes", "repeatability", "`lanes`"},
    {"memory", "repeatability", "`memory`"},
    {"missing", "missing", "nan"},
    {"order", "order", "the probabilities give the rows of class 0 to class 1"},
    {"absent-class", "absent-class", "is given to class 0"},
    {"weights", "weights", "changed nothing"},
    {"class-weights", "class-weights", "changed nothing"},
    {"sparse", "sparse", "far from"},
    {"batch", "single-rows", "for one row: row 1 "},
    {"split", "sharing", "at pull=4, with the memos left by a fit at the defaults"},
    {"group", "sharing", "at shrink=0.5"},
    {"axis", "sharing", "at sharpness=1, from a fit at the defaults"},
    {"memos", "memos", "after some memos were dropped"},
    {"mute", "reports", "In describe, on two classes with sparse input"},
    {"importance", "reports", "importance nan"},
    {"estimate", "reports", "a cost of inf"},
    {"rounding", "saving", "after saving"},
    {"export", "saving", "In export_model"},
    {"total", "explanations", "the total of row 1 stands for"},
    {"label", "explanations", "In explain, on three classes"},
    {"columns", "explanations", "with several columns to a predictor"},
    {"trusting", "damage", "from damaged bytes"},
    {"allocation", "allocations", "when allocation 3 fails"},
};

TEST(a_sound_plugin_that_declares_everything_passes_every_check) {
    json_t *checks = at(cli_json("check " FLAWED), "checks");
    for (size_t c = 0; gt_check_at(c); c++)
        ck_assert_str_eq(text_at(checks, format("%zu.status", c)), "ok");
}

TEST_EACH(a_flaw_fails_its_check_with_a_reason, G_N_ELEMENTS(flaws)) {
    outcome run = shell("FLAW=%s gridtune check " FLAWED " --json %s", flaws[_i].flaw,
                        g_str_equal(flaws[_i].flaw, "hang") ? "--fit-timeout 2" : "");
    ck_assert_msg(run.status == 1, "%s: status %d", flaws[_i].flaw, run.status);
    g_autoptr(json_t) report = json_loads(run.out, 0, NULL);
    size_t first = 0;
    while (!g_str_equal(text_at(report, format("checks.%zu.status", first)), "failed"))
        first++;
    json_t *check = at(report, format("checks.%zu", first));
    assert_contains(text_at(check, "reason"), flaws[_i].reason);
    ck_assert_str_eq(text_at(check, "name"), flaws[_i].check);
}

TEST(every_check_has_a_flaw_that_fails_it) {
    for (size_t c = 0; gt_check_at(c); c++) {
        size_t f = 0;
        while (f < G_N_ELEMENTS(flaws) && !g_str_equal(flaws[f].check, gt_check_at(c)->name))
            f++;
        ck_assert_msg(f < G_N_ELEMENTS(flaws), "%s", gt_check_at(c)->name);
    }
}

TEST(the_checks_go_on_after_a_crash_and_the_text_gives_advice) {
    outcome run = shell("FLAW=trusting gridtune check " FLAWED);
    assert_contains(run.out, "damage         failed   In predict");
    assert_contains(run.out, "load must check every size");
    assert_contains(run.out, "allocations    ok");
    assert_contains(run.err, "failed 1 of 17 checks");
}

TEST(the_checks_stop_after_a_failure_that_would_spoil_them_all) {
    assert_contains(shell("FLAW=sum gridtune check " FLAWED).out,
                    "sharing        skipped  it needs \"fitting\" to pass");
}

TEST(an_unknown_model_is_an_error_and_not_a_failed_check) {
    outcome run = shell("gridtune check rparts");
    ck_assert_int_eq(run.status, 1);
    ck_assert_str_eq(run.out, "");
    assert_contains(run.err, "did you mean \"rpart\"?");
}

static bool fit_nothing(G_GNUC_UNUSED gridtune_call *call, G_GNUC_UNUSED const gridtune_rows *rows,
                        G_GNUC_UNUSED void **model) {
    return true;
}

static bool predict_zero(G_GNUC_UNUSED gridtune_call *call, G_GNUC_UNUSED const void *model,
                         G_GNUC_UNUSED const gridtune_rows *rows,
                         G_GNUC_UNUSED const gridtune_output *output) {
    return true;
}

static bool append(const char *text, size_t size, void *report) {
    return g_string_append_len(report, text, (gssize)size);
}

static gridtune_status check_own(const gridtune_plugin *table, GString *report) {
    gridtune_options *options = gridtune_options_new();
    gridtune_options_add_plugin(options, table);
    gridtune_status status = gridtune_check(table->name, options, append, report, NULL);
    gridtune_options_free(options);
    return status;
}

TEST(a_callers_own_table_is_checked_and_need_not_learn) {
    gridtune_plugin table = {GRIDTUNE_PLUGIN_HEAD, .name = "zero", .flags = GRIDTUNE_REGRESSES,
                             .fit = fit_nothing, .predict = predict_zero};
    g_autoptr(GString) report = g_string_new(NULL);
    ck_assert_int_eq(check_own(&table, report), GRIDTUNE_OK);
    assert_contains(report->str, "saving         skipped  it has no save and load");

    table.flags |= GRIDTUNE_SCALE_RESPONSE;
    ck_assert_int_eq(check_own(&table, report), GRIDTUNE_BAD_PLUGIN);
    assert_contains(report->str, "GRIDTUNE_SCALE");
}

TEST(a_plugin_that_returns_scores_is_checked) {
    const char *out = output_of("gridtune check scorer");
    assert_contains(out, "repeatability  ok");
    assert_contains(out, "All 6 checks that apply passed");
}

static bool count_calls(G_GNUC_UNUSED gridtune_call *call,
                        G_GNUC_UNUSED const gridtune_split *split, G_GNUC_UNUSED size_t n_scores,
                        double *scores) {
    static int count;
    scores[0] = ++count;
    return true;
}

/* It keeps in the split's memo what depends on a parameter. */
static bool remember_first(gridtune_call *call, G_GNUC_UNUSED const gridtune_split *split,
                           G_GNUC_UNUSED size_t n_scores, double *scores) {
    double *memo = call->memo(call, GRIDTUNE_SPLIT, sizeof *memo);
    if (!memo)
        return false;
    scores[0] = *memo = *memo != 0 ? *memo : call->values[0].number;
    return true;
}

static bool write_no_score(G_GNUC_UNUSED gridtune_call *call,
                           G_GNUC_UNUSED const gridtune_split *split, G_GNUC_UNUSED size_t n_scores,
                           double *scores) {
    scores[0] *= 2;
    return true;
}

TEST_EACH(a_flaw_in_evaluate_fails_its_check, 3) {
    static const char *const findings[] = {"repeatability  failed", "sharing        failed",
                                           "fitting        failed"};
    static const gridtune_parameter parameters[] = {{.name = "x", .help = "x", .initial = "1"},
                                                    {0}};
    gridtune_plugin table = {GRIDTUNE_PLUGIN_HEAD, .name = "own", .parameters = parameters};
    table.evaluate = _i == 0 ? count_calls : _i == 1 ? remember_first : write_no_score;
    g_autoptr(GString) report = g_string_new(NULL);
    ck_assert_int_eq(check_own(&table, report), GRIDTUNE_BAD_PLUGIN);
    assert_contains(report->str, findings[_i]);
}
