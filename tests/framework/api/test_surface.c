/* The public header as a whole: what was released still works, and nothing goes untested. */
#include "support/support.h"

TEST(a_program_built_against_the_released_header_runs) {
    outcome run = shell(BUILD_DIR "/tests/released_program " EXAMPLE("heart.csv"));
    ck_assert_msg(run.status == 0, "%.2000s", run.err);
}

TEST(the_released_header_is_unedited) {
    const char *text = read_file(SOURCE_DIR "/tests/framework/api/frozen/gridtune.h");
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
    ck_assert_str_eq(sum, "da48414c37302981eeeb884e7d74553dfcfa7094");
}

static const char *without_comments(const char *source) {
    g_autoptr(GRegex) comment = g_regex_new("(?<!\\S)/\\* .*?\\*/", G_REGEX_DOTALL, 0, NULL);
    return keep(g_regex_replace_literal(comment, source, -1, 0, "", 0, NULL), g_free);
}

TEST(every_public_function_is_called_by_a_test) {
    const char *header = without_comments(read_file(SOURCE_DIR "/include/gridtune/gridtune.h"));
    const char *tests = without_comments(
        shell("find '%s/tests' -name '*.[ch]' ! -path '*/frozen/*.h' ! -path '*/tests/bench/*' "
              "-exec cat {} +",
              SOURCE_DIR)
            .out);
    g_autoptr(GRegex) function = g_regex_new("\\bgridtune_\\w+\\(", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) untested = g_string_new(NULL);
    size_t n_functions = 0;
    for (g_regex_match(function, header, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL), n_functions++) {
        g_autofree char *call = g_match_info_fetch(match, 0);
        g_autofree char *use = g_strdup_printf("\\b%.*s\\b", (int)strlen(call) - 1, call);
        if (!g_regex_match_simple(use, tests, 0, 0))
            g_string_append_printf(untested, " %s)", call);
    }
    ck_assert_uint_gt(n_functions, 60);
    ck_assert_msg(untested->len == 0, "no test calls%s", untested->str);
}
