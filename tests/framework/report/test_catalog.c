#include "options/options.h"
#include "report/text/catalog.h"
#include "search/search.h"

#include "samples.h"

TEST(a_grid_is_csv_with_the_first_name_fastest) {
    ck_assert_str_eq(OUTPUT("gridtune grid dial shift=0.1:0.3:0.1 gain=2^0:1"),
                     "shift,slope\n0.1,1\n0.2,1\n0.3,1\n0.1,2\n0.2,2\n0.3,2\n");
    ck_assert_str_eq(OUTPUT("gridtune grid dial pause=1,2 mood=calm,unsure slope=-1"),
                     "pause,mood,slope\n1,calm,-1\n2,calm,-1\n,unsure,-1\n");
    ck_assert_double_eq(number_at(cli_json("grid dial"), "candidates.2.slope"), 3);
}

TEST(models_are_listed_and_a_broken_one_is_only_a_warning) {
    outcome run =
        shell("mkdir more && echo junk > more/junk.so && gridtune models --plugin-dir more");
    assert_contains(output_of(run), "  A straight line, set by hand\n");
    assert_contains(run.err, "junk.so");
    assert_lacks(run.out, "junk");
    ck_assert_uint_gt(json_array_size(at(cli_json("models"), "models")), 1);
}

TEST(one_model_shows_its_parameters) {
    const char *text = OUTPUT("gridtune models dial");
    assert_contains(text, "slope\n  Multiplies the first column. Also called gain.\n"
                          "  values    number\n  default   1\n  grid      1,2,3\n");
    assert_contains(text, "for regression: 0,1");
    assert_contains(text, "Only with mood=calm.\n  values    integer 0..999\n");
    assert_contains(text, "\nthreshold\n");
    json_t *json = cli_json("models dial");
    ck_assert_str_eq(text_at(json, "parameters.2.range"), "calm,grumpy,unsure");
    ck_assert(json_is_true(at(json, "capabilities.probabilities")));
    ck_assert(json_is_false(at(json, "capabilities.sparse")));
}

TEST(only_a_classifier_takes_class_weights) {
    ck_assert(json_is_true(at(cli_json("models glm"), "capabilities.class_weights")));
    ck_assert(json_is_false(at(cli_json("models lm"), "capabilities.class_weights")));
}

TEST(citations_come_as_text_bibtex_and_json) {
    const char *text = OUTPUT("gridtune cite dial glm");
    assert_contains(text, "To cite gridtune");
    assert_contains(text,
                    "The Test Suite and The Dial Makers (2001). Slopes & Shifts, 100% by Hand. "
                    "Arithmetic 4, 5-6. doi:10.0000/dial_1\n");
    assert_contains(text, "glm needs no citation");
    ck_assert_str_eq(OUTPUT("gridtune cite dial,dial | grep -c 2001"), "1\n");
    const char *bibtex = OUTPUT("gridtune cite dial,dial --bibtex");
    assert_contains(bibtex,
                    "@article{suite2001,\n  author = {The Test Suite and The Dial Makers},\n"
                    "  title = {{Slopes \\& Shifts, 100\\% by Hand}},\n");
    assert_contains(bibtex, "  doi = {10.0000/dial_1}\n}\n");
    assert_lacks(strstr(bibtex, "@article") + 1, "@article");
    ck_assert_str_eq(text_at(cli_json("cite dial"), "citations.1.year"), "2001");
}

/* ---- docs/models.md ---- */

#define MANUAL SOURCE_DIR "/docs/models.md"

static const char introduction[] =
    "# Models and steps\n\n"
    "This page lists the parameters, defaults and default grid of every model and\n"
    "[preprocessing step](steps.md). To see those of one model in the terminal:\n\n"
    "```sh\n"
    "gridtune models knn\n"
    "```\n\n"
    "```text\n"
    "...\n"
    "k\n"
    "  How many neighbours vote; any that tie with the last vote too. ...\n"
    "  values    integer 1..inf\n"
    "  default   5\n"
    "  grid      1:15:2,19,25,33,45\n"
    "...\n"
    "```\n\n"
    "A search that gives no values tries the [default grid](searches.md#default-grids). Grids are\n"
    "written [as on the command line](searches.md#values), so `1:15:2` is 1 to 15 in steps of 2. "
    "In a\n"
    "range such as `(0..1]`, a round bracket excludes that end. `|` separates spellings of one\n"
    "choice, and `p` is the number of columns after factors are coded.\n\n"
    "A *factor* is a categorical column, and its *levels* are its categories. Every model can be "
    "given\n"
    "factors and missing values. One that supports \"uncoded factors\" or \"missing values\" gets "
    "them as\n"
    "they are; for the others gridtune [codes and imputes](data.md#what-a-model-receives) them. "
    "\"One\n"
    "fit serves all values\" means that a list of values needs only one fit on each split.\n\n"
    "This page is generated from the plugins. After changing one, run\n"
    "`UPDATE_DOCS=1 build/tests/test_report_catalog` with every plugin built.\n";

static const char *section_of(const char *model) {
    gt_options options = gt_options_default();
    g_autoptr(gt_plugin_info) info = gt_describe(model, &options, NULL);
    ck_assert_msg(info, "%s does not load", model);
    g_autoptr(GString) text = g_string_new("\n");
    g_auto(gt_document) page = gt_document_open(collect, text, GT_MARKDOWN);
    page.width = 100;
    gt_report_info(&page, info);
    const char *method = format("methods/%s.md", strcmp(model, "lm") == 0 ? "glm" : model);
    if (g_file_test(format(SOURCE_DIR "/docs/%s", method), G_FILE_TEST_EXISTS))
        gt_document_paragraph(&page, "[How %s works](%s).", model, method);
    ck_assert(gt_document_flush(&page, NULL));
    return format("%s", text->str);
}

/* A model that was not built is not checked. */
TEST(the_manual_matches_the_schemas) {
    g_unsetenv("GRIDTUNE_PLUGIN_PATH");
    g_auto(GStrv) names = gt_plugin_names(&(gt_plugin_settings){0});
    ck_assert_ptr_nonnull(names[0]);
    if (g_getenv("UPDATE_DOCS")) {
        g_autoptr(GString) page = g_string_new(introduction);
        for (char **name = names; *name; name++)
            g_string_append(page, section_of(*name));
        write_file(MANUAL, page->str);
    }
    const char *manual = read_file(MANUAL);
    ck_assert(g_str_has_prefix(manual, introduction));
    for (char **name = names; *name; name++)
        ck_assert_msg(strstr(manual, section_of(*name)),
                      "docs/models.md is out of date for %s; run this suite with UPDATE_DOCS=1",
                      *name);
}
