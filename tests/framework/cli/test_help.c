#include "framework/report/samples.h"

#define GENERATED BUILD_DIR "/framework/cli/"

static const char *const commands[] = {"search",     "fit",  "predict", "score",  "summary",
                                       "export",     "grid", "models",  "cite",   "check",
                                       "new-plugin", "show", "compare", "columns"};

TEST_EACH(each_command_has_help_that_fits_a_terminal, G_N_ELEMENTS(commands)) {
    assert_contains(OUTPUT("gridtune --help"), format("\n  %s ", commands[_i]));
    const char *help = OUTPUT("gridtune %s --help", commands[_i]);
    ck_assert(g_str_has_prefix(help, format("Usage: gridtune %s ", commands[_i])));
    ck_assert_str_eq(OUTPUT("gridtune help %s", commands[_i]), help);
    g_auto(GStrv) lines = g_strsplit(help, "\n", -1);
    for (char **line = lines; *line; line++)
        ck_assert_msg(strlen(*line) <= 80, "too wide: %s", *line);
}

TEST(the_examples_in_the_help_run) {
    /* A machine without libsvm has the same model under another name. */
    bool has_svm = shell("gridtune models svm").status == 0;
    const char *output = OUTPUT("cp '%s' . && sed '%s' '%s' | sh -e", EXAMPLE("heart.csv"),
                                has_svm ? "" : "s/svm/ksvm/", SOURCE_DIR "/examples/cli/help.txt");
    assert_contains(output, "Best: ");
    assert_contains(output, "gridtune check build/mine.so");
}

TEST(help_lists_only_the_options_of_its_command) {
    assert_contains(OUTPUT("gridtune search -h"), "--cv K");
    assert_contains(OUTPUT("gridtune search -h"), "cross_entropy");
    assert_lacks(OUTPUT("gridtune predict -h"), "--cv");
    ck_assert_str_eq(OUTPUT("gridtune --version"), format("gridtune %s\n", gridtune_version()));
}

TEST(every_option_is_in_the_man_page_and_the_manual) {
    g_autoptr(GString) man = g_string_new(read_file(GENERATED "gridtune.1"));
    g_string_replace(man, "\\&", "", 0);
    g_string_replace(man, "\\-", "-", 0);
    const char *manual = read_file(SOURCE_DIR "/docs/cli.md");
    const gridtune_option *option = NULL;
    for (size_t i = 0; (option = gridtune_option_at(i)); i++) {
        assert_contains(man->str, format("\\fB--%s\\fR", option->name));
        ck_assert_msg(strstr(manual, format("`--%s%s", option->name, option->value ? " " : "`")),
                      "docs/cli.md lacks --%s", option->name);
    }
}

static const char *const completions[][2] = {
    {"se", "search"},
    {"search dia", "dial"},
    {"search svm,dia", "svm,dial"},
    {"search dial line.csv s", "slope= shift="},
    {"grid dial moo", "mood="},
    {"search dial --fold", "--fold-column"},
    {"predict a.gtm --fold", ""},
    {"search dial --strategy t", "tpe"},
    {"search dial --metric auc,kap", "auc,kappa"},
};

TEST_EACH(bash_completes_commands_models_parameters_and_options, G_N_ELEMENTS(completions)) {
    write_file("try", format("source '" GENERATED "gridtune.bash'\n"
                             "COMP_WORDS=(gridtune %s)\n"
                             "COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                             "_gridtune gridtune \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"\n"
                             "printf %%s \"${COMPREPLY[*]}\"\n",
                             completions[_i][0]));
    ck_assert_str_eq(OUTPUT("bash try"), completions[_i][1]);
}
