#include "samples.h"

static void assert_in_order(const char *text, const char *const *parts) {
    for (; *parts; parts++) {
        assert_contains(text, *parts);
        text = strstr(text, *parts);
    }
}

/* Every tag after the head is closed, in order. */
static void assert_well_formed(const char *html) {
    static const GMarkupParser parser = {0};
    const char *start = strstr(html, "<main>");
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);
    g_autoptr(GError) error = NULL;
    if (g_markup_parse_context_parse(context, start, strstr(html, "</body>") - start, &error))
        g_markup_parse_context_end_parse(context, &error);
    ck_assert_msg(!error, "%s", error ? error->message : "");
    assert_lacks(html, "nan");
}

TEST(results_are_ranked_with_every_split) {
    line_file();
    const char *json = OUTPUT("gridtune search dial line.csv 'y ~ x' --metric mae --cv 2 slope=2 "
                              "shift=3,1.5 --out run --json");
    ck_assert_str_eq(read_file("run/result.json"), json);
    ck_assert_str_eq(read_file("run/results.csv"),
                     "rank,model,slope,shift,status,mae,mae_se,converged,reason,split_1,split_2\n"
                     "1,dial,2,1.5,ok,0.5,0,true,,0.5,0.5\n"
                     "2,dial,2,3,ok,2,0,true,,2,2\n");
    ck_assert_str_eq(OUTPUT("ls run | grep -c part; true"), "0\n");
}

TEST(predictions_name_their_source_row_and_split) {
    write_file("gaps.csv", "x,fold,y\n0.25,b,no\n0.5,a,\n0.75,a,yes\n0.125,a,no\n0.375,b,yes\n");
    OUTPUT("gridtune search dial gaps.csv 'y ~ x' --as-given --fold-column fold --out run");
    ck_assert_str_eq(read_file("run/predictions.csv"),
                     "row,split,truth,prediction,prob_no,prob_yes\n"
                     "3,1,yes,yes,0.25,0.75\n"
                     "4,1,no,no,0.875,0.125\n"
                     "1,2,no,no,0.75,0.25\n"
                     "5,2,yes,no,0.625,0.375\n");
}

TEST(the_truth_of_a_transformed_response_is_the_number_in_the_data) {
    write_file("homes.csv", "x,fold,y\n1,a,445000\n2,a,290000\n3,b,0.1\n4,b,1234.56\n");
    OUTPUT("gridtune search dial homes.csv 'log(y) ~ x' --as-given --fold-column fold --out run");
    ck_assert_str_eq(OUTPUT("cut -d, -f3 run/predictions.csv"),
                     "truth\n445000\n290000\n0.1\n1234.56\n");
}

TEST(the_report_gives_the_answer_first_and_needs_no_network) {
    coin_file();
    OUTPUT("gridtune search dial coin.csv 'y ~ .' slope=1,2 shift=0,0.5 mood=calm,grumpy --cv 2 "
           "--out run");
    const char *html = read_file("run/report.html");
    assert_well_formed(html);
    assert_in_order(html, (const char *const[]){"<time datetime=\"2",
                                                "<h1>Predicting y",
                                                "Baseline",
                                                "<b>dial</b>",
                                                "Warnings",
                                                "What drives the predictions",
                                                "probability of y = yes",
                                                "<b>x</b> rises",
                                                "Confusion matrix",
                                                "ROC curve for the class yes",
                                                "Calibration",
                                                "4 of 8 candidates",
                                                "± one standard error",
                                                "for each pair",
                                                "Most important columns",
                                                "Failed fits",
                                                "To repeat this run",
                                                "<details>",
                                                "Slopes &amp; Shifts",
                                                "</details>",
                                                NULL});
    assert_lacks(html, "src=");
    assert_lacks(html, "href=");
    assert_lacks(html, "url(");
}

static const struct {
    const char *values;
    const char *verdict;
} verdicts[] = {{"slope=2 shift=1.5", "% better than guessing"},
                {"slope=2 shift=9", "No better than guessing"}};

TEST_EACH(the_report_compares_the_model_with_guessing, G_N_ELEMENTS(verdicts)) {
    line_file();
    OUTPUT("gridtune search dial line.csv 'y ~ x' %s --metric mae --out run", verdicts[_i].values);
    const char *html = read_file("run/report.html");
    assert_contains(html, verdicts[_i].verdict);
    assert_contains(html, _i ? "is 8.00, against" : "is 0.500, against");
    assert_contains(html, _i ? "rises from 9.50 at 0.25 to 18.00 at 4.5" : "to 10.50 at 4.5");
}

TEST(the_report_gives_a_classifiers_accuracy_whatever_the_metric) {
    coin_file();
    OUTPUT("gridtune search dial coin.csv 'y ~ x' --as-given --cv 2 --metric brier --out run");
    assert_contains(read_file("run/report.html"), "62.5% of those rows right, and 62.5% have");
}

/* The two shifts are off by 1 in opposite directions, so their mean is exact. */
TEST(the_report_of_an_ensemble_has_its_members_and_its_effects) {
    line_file();
    OUTPUT("gridtune search dial line.csv 'y ~ x' slope=2 shift=0,2 --ensemble --out run");
    const char *html = read_file("run/report.html");
    assert_well_formed(html);
    assert_in_order(html, (const char *const[]){"an ensemble of 2", "dial 100%",
                                                "rises from 1.500 at 0.25 to 10.00 at 4.5",
                                                "members</h2>", ">0.500<", NULL});
}

TEST(a_search_in_time_is_plotted_over_its_dates) {
    g_autoptr(GString) table = g_string_new("x,when,y\n");
    for (int i = 0; i < 72; i++)
        g_string_append_printf(table, "%d,%d-%02d-15,%d.5\n", i, 2015 + i / 12, i % 12 + 1, i);
    write_file("months.csv", table->str);
    OUTPUT("gridtune search dial months.csv 'y ~ x' --time-column when --out run");
    const char *html = read_file("run/report.html");
    assert_well_formed(html);
    assert_in_order(html, (const char *const[]){"Over time", ">2017</text>", ">2020</text>", NULL});
    OUTPUT("gridtune search dial months.csv 'y ~ x' --out shuffled");
    assert_lacks(read_file("shuffled/report.html"), "Over time");
}

TEST(a_model_that_cannot_be_loaded_costs_the_report_only_its_effects) {
    line_file();
    const char *json = OUTPUT("gridtune search dial line.csv 'y ~ x' shift=-666 --out run --json");
    ck_assert_str_eq(json, read_file("run/result.json"));
    assert_contains(read_file("run/report.html"), "This could not be measured");
    assert_contains(read_file("run/report.html"), "Residuals");
}

TEST(levels_and_classes_stay_text_in_the_effects) {
    g_autoptr(GString) table = g_string_new("<u>a,\"\"\"><u>x\",when,<u>y\n");
    for (int i = 0; i < 120; i++)
        g_string_append_printf(table, "<u>%d,%d,%d,</title><u>%d\n", i % 2, i % 7, i,
                               i % 2 ? 0 : 1 + (i % 7 > 3));
    write_file("tags.csv", table->str);
    OUTPUT("gridtune search knn tags.csv --target '<u>y' k=1 --time-column when --out run");
    const char *html = read_file("run/report.html");
    assert_well_formed(html);
    assert_contains(html,
                    "<b>&lt;u&gt;a</b> class &lt;/title&gt;&lt;u&gt;0 is highest for &lt;u&gt;1");
    assert_contains(html, "aria-label=\"&quot;&gt;&lt;u&gt;x\"");
    assert_lacks(html, "<u>");
}

TEST(a_regression_shows_residuals) {
    line_file();
    OUTPUT("gridtune search dial line.csv 'y ~ x' --out run");
    assert_well_formed(read_file("run/report.html"));
    assert_contains(read_file("run/report.html"), "Residuals");
}

TEST(ticks_far_from_zero_can_be_told_apart) {
    write_file("far.csv", "x,y\n1,10000000.5\n2,10000020\n3,10000040\n4,10000050\n");
    OUTPUT("gridtune search dial far.csv 'y ~ x' slope=10 shift=1e7 --cv 2 --out run");
    assert_contains(read_file("run/report.html"), ">10000020</text>");
    assert_contains(read_file("run/report.html"), ">10000040</text>");
}

TEST(the_command_in_the_report_repeats_the_run) {
    line_file();
    OUTPUT("mv line.csv \"it's \\$HOME.csv\" && gridtune search dial it*.csv 'y ~ x' slope=2^0:1 "
           "--cv 3 --seed 9 --no-refit --metric mae,rmse --out run");
    const char *start = strstr(read_file("run/report.html"), "gridtune search");
    g_autoptr(GString) command = g_string_new_len(start, strstr(start, "</pre>") - start);
    g_string_replace(command, "&apos;", "'", 0);
    g_string_replace(command, "&#39;", "'", 0);
    OUTPUT("mv run first && %s", command->str);
    ck_assert_str_eq(read_file("run/result.json"), read_file("first/result.json"));
}

TEST(text_from_the_data_stays_text_everywhere) {
    write_file("<i>.csv", "<script>x\033[2J,y\n0.1,=cmd()\n0.9,<img src>\033[0m\n0.2,=cmd()\n"
                          "0.8,<img src>\033[0m\n");
    outcome run = shell("gridtune search dial '<i>.csv' 'y ~ .' mood=calm,grumpy --cv 2 --out run");
    assert_lacks(output_of(run), "\033");
    assert_lacks(run.err, "\033");
    const char *html = read_file("run/report.html");
    assert_well_formed(html);
    assert_contains(html, "&lt;script&gt;x");
    const char *const tags[] = {"<script", "<img", "<i>", "<b>today"};
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
        assert_lacks(html, tags[i]);
    assert_contains(read_file("run/predictions.csv"), ",'=cmd(),");
    assert_lacks(read_file("run/predictions.csv"), ",=");
    assert_contains(read_file("run/results.csv"), ",'=not");
}

TEST(a_file_that_cannot_be_written_leaves_the_old_one) {
    line_file();
    OUTPUT("gridtune search dial line.csv 'y ~ x' --out run");
    const char *before = read_file("run/report.html");
    outcome run = shell("mkdir run/report.html.part && "
                        "gridtune search dial line.csv 'y ~ x' slope=5,6 --out run");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "cannot write run/report.html");
    ck_assert_str_eq(read_file("run/report.html"), before);
}

static const char *const classifiers[] = {"knn", "linear", "rpart", "ksvm"};

TEST_EACH(probabilities_are_left_out_only_where_they_cost_extra_fits, G_N_ELEMENTS(classifiers)) {
    const char *model = classifiers[_i];
    if (shell("gridtune models %s", model).status != 0)
        return; /* its library was not found */
    const char *job = format("search %s '%s' 'class ~ .' --as-given", model, EXAMPLE("heart.csv"));
    bool costless = !g_str_equal(model, "ksvm");
    ck_assert(json_is_true(at(cli_json("%s", job), "final.probabilities")) == costless);
    ck_assert(json_is_true(at(cli_json("%s --out run", job), "final.probabilities")));
    ck_assert((strstr(read_file("run/predictions.csv"), "prob_present") != NULL) == costless);
}
