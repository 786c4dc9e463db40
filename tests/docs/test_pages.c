/* Holds README.md and the pages of docs/ to what they show, each in a folder with the example data.
 *
 * An `sh` block is run if one of its lines starts with gridtune. A `c` block with an #include is a
 * whole file, which is compiled and, if it is a program, run. Any other is an excerpt of an example
 * or of a public header. */
#include "support/command.h"

#include <glob.h>

#define TUTORIAL SOURCE_DIR "/docs/tutorial.md"

static glob_t pages;

static size_t find_pages(void) {
    if (!pages.gl_pathc)
        glob(SOURCE_DIR "/{README.md,docs/*.md}", GLOB_BRACE, NULL, &pages);
    return pages.gl_pathc;
}

/* Calls `visit` with the groups of each match of `pattern` in the page. */
static void each_match(const char *page, const char *pattern,
                       void (*visit)(const char *page, char **groups)) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, read_file(page), 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        visit(page, groups);
    }
}

static void run_commands(const char *page, const char *block) {
    if (!g_regex_match_simple("^ *(build/bin/)?gridtune ", block, G_REGEX_MULTILINE, 0))
        return;
    outcome run = shell("bash -e %s", write_file("block.sh", block));
    ck_assert_msg(run.status == 0, "%s:\n%.1500s%.1500s", page, block, run.err);
}

static void compile_file(const char *page, const char *block) {
    write_file("block.c", block);
    outcome run =
        shell("cc -std=c11 -Wall -Wextra -Werror -I'%s/include' block.c %s", SOURCE_DIR,
              strstr(block, "int main(") ? "-L'" BUILD_DIR "/" LIB_DIR "' -Wl,-rpath,'" BUILD_DIR
                                           "/" LIB_DIR "' -lgridtune -lm && ./a.out"
                                         : "-c");
    ck_assert_msg(run.status == 0, "%s:\n%.1500s%.1500s", page, block, run.err);
}

static void find_excerpt(const char *page, const char *block) {
    const char *excerpt = output_of("tr -d ' \\n' < %s", write_file("block.c", block));
    const char *sources =
        output_of("cat examples/*/*.c '%s'/include/*/*.h | tr -d ' \\n'", SOURCE_DIR);
    ck_assert_msg(strstr(sources, excerpt), "%s: this is in no example:\n%.1500s", page, block);
}

static void try_block(const char *page, char **groups) {
    const char *language = groups[1];
    const char *block = groups[2];
    if (g_str_equal(language, "sh"))
        run_commands(page, block);
    else if (g_str_equal(language, "c") && strstr(block, "#include"))
        compile_file(page, block);
    else if (g_str_equal(language, "c"))
        find_excerpt(page, block);
}

TEST_EACH(commands_run_and_code_compiles, find_pages()) {
    output_of("cp -r '%s/examples' '%s/include' . && cp examples/data/*.csv . && mkdir build && "
              "ln -s \"$(dirname '%s')\" build/bin",
              SOURCE_DIR, SOURCE_DIR, CLI_PATH);
    g_unsetenv("GRIDTUNE_PLUGIN_PATH");
    each_match(pages.gl_pathv[_i], "^ *```(\\w*)\n(.*?)^ *```$", try_block);
}

static void find_in_output(const char *page, char **groups) {
    const char *output = output_of("ln -s '%s/examples' . && %s", SOURCE_DIR, groups[1]);
    g_auto(GStrv) parts = g_strsplit(groups[2], "\n\n", -1);
    for (char **part = parts; *part; part++)
        ck_assert_msg(strstr(output, *part), "%s shows\n%s\nbut it is\n%.2500s", page, *part,
                      output);
    write_file("compared", "");
}

TEST(the_readme_shows_what_its_search_prints) {
    each_match(
        SOURCE_DIR "/README.md",
        "^build/bin/(gridtune search[^`]*)```\\s+Among what it prints:\\s+```text\n(.*?)^```",
        find_in_output);
    ck_assert(g_file_test("compared", G_FILE_TEST_EXISTS));
}

static char *replace_all(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    return keep(g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL), g_free);
}

/* Later digits may differ between processors, and a column's width with the rows left out. */
static const char *roughly(const char *text) {
    return replace_all(replace_all(text, "(?<=\\.\\d\\d)\\d+", ""), " +", " ");
}

static void find_shown_lines(const char *page, char **groups) {
    outcome run = shell("bash -e %s 2>&1", write_file("block.sh", groups[1]));
    ck_assert_msg(run.status == 0, "%s:\n%.1500s%.1500s", page, groups[1], run.out);
    g_auto(GStrv) parts = g_regex_split_simple("\\.\\.\\.\n?", groups[2] ? groups[2] : "", 0, 0);
    for (char **part = parts; *part; part++)
        ck_assert_msg(strstr(roughly(run.out), roughly(*part)), "%s shows\n%s\nbut it is\n%.2500s",
                      page, *part, run.out);
}

TEST(the_tutorial_shows_what_its_commands_print) {
    output_of("ln -s '%s/examples' .", SOURCE_DIR);
    g_unsetenv("GRIDTUNE_PLUGIN_PATH");
    each_match(TUTORIAL, "^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", find_shown_lines);
    ck_assert(g_file_test("scores.csv", G_FILE_TEST_EXISTS));
}

/* As on GitHub, a heading's anchor is its words in lower case, with "-" for each space. */
static bool has_anchor(const char *page, const char *anchor) {
    const char *prose = replace_all(read_file(page), "^ *```.*?^ *```$", "");
    g_auto(GStrv) lines = g_strsplit(prose, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line != '#')
            continue;
        g_autofree char *words = g_utf8_strdown(replace_all(*line, "^#+ +|[^\\w -]", ""), -1);
        if (g_str_equal(g_strdelimit(words, " ", '-'), anchor))
            return true;
    }
    return false;
}

static void follow_link(const char *page, char **groups) {
    const char *file = groups[1];
    const char *anchor = groups[2];
    g_autofree char *folder = g_path_get_dirname(page);
    const char *target = *file ? format("%s/%s", folder, file) : page;
    ck_assert_msg(g_file_test(target, G_FILE_TEST_EXISTS), "%s links to %s, which does not exist",
                  page, file);
    ck_assert_msg(!anchor || has_anchor(target, anchor), "%s links to %s#%s, which is no heading",
                  page, file, anchor);
}

TEST(links_lead_to_a_file_and_a_heading_in_it) {
    glob_t linking;
    ck_assert_int_eq(glob(SOURCE_DIR "/{*.md,docs/*.md,docs/*/*.md}", GLOB_BRACE, NULL, &linking),
                     0);
    for (size_t i = 0; i < linking.gl_pathc; i++)
        each_match(linking.gl_pathv[i], "\\]\\(([\\w./-]*)(?:#([^)]+))?\\)", follow_link);
    globfree(&linking);
}
