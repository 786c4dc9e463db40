/* The rules of the source tree, and what the binaries show to others. */
#include "support/command.h"

#define IN_FRAMEWORK "cd '" SOURCE_DIR "/framework' && "
#define LIBRARY "'" BUILD_DIR "/" LIB_DIR "/libgridtune.so'"
#define PLUGINS "'" BUILD_DIR "/" LIB_DIR "/gridtune/plugins'"

/* The folders of framework/ in the order of the table in docs/architecture.md, which is the order
 * in which they may include each other. */
static char **layers(void) {
    const char *listed = output_of("sed -n '/^## Layers/,/^## [^L]/s/^| `\\([a-z/]*\\)` |.*/\\1/p' "
                                   "'%s/docs/architecture.md'",
                                   SOURCE_DIR);
    return keep(g_strsplit(g_strchomp((char *)listed), "\n", -1), (GDestroyNotify)g_strfreev);
}

static size_t layer_of(char **folders, const char *path) {
    const char *file = keep(g_strndup(path, strcspn(path, " ")), g_free);
    const char *folder = keep(g_path_get_dirname(file), g_free);
    size_t layer = 0;
    while (folders[layer] && !g_str_equal(folders[layer], folder))
        layer++;
    ck_assert_msg(folders[layer], "docs/architecture.md does not list the folder of %s", file);
    return layer;
}

/* Lines of "FILE HEADER", for the headers in quotes that `folder`'s sources include, but for those
 * that the build generates. */
static char **includes(const char *folder) {
    const char *found =
        output_of(IN_FRAMEWORK "grep -r --include='*.[ch]' '^ *# *include *\"' %s | "
                               "sed 's/:[^\"]*\"/ /; s/\".*//; / generated/d'",
                  folder);
    ck_assert_str_ne(found, "");
    return keep(g_strsplit(g_strchomp((char *)found), "\n", -1), (GDestroyNotify)g_strfreev);
}

TEST(each_folder_includes_only_from_those_before_it) {
    char **folders = layers();
    for (char **line = includes("*"); *line; line++) {
        const char *header = strchr(*line, ' ') + 1;
        if (strchr(header, '/'))
            ck_assert_msg(layer_of(folders, header) <= layer_of(folders, *line), "%s", *line);
    }
}

/* No name has two meanings. */
TEST(all_internal_headers_compile_together) {
    write_file("all.c", output_of(IN_FRAMEWORK "find * -name '*.h' ! -path 'mpi/*' | sort | "
                                               "sed 's/.*/#include \"&\"/'"));
    assert_contains(read_file("all.c"), "#include \"worker/pool.h\"");
    output_of("cc -std=c11 -D_GNU_SOURCE -Wall -Wextra -Wredundant-decls -Werror -fsyntax-only "
              "-I'%s/framework' -I'%s/include' $(pkg-config --cflags glib-2.0 | "
              "sed 's/-I/-isystem /g') all.c",
              SOURCE_DIR, SOURCE_DIR);
}

TEST(the_command_line_is_a_client_of_the_public_header_alone) {
    for (char **line = includes("cli"); *line; line++) {
        const char *header = strchr(*line, ' ') + 1;
        ck_assert_msg(!strchr(header, '/') || g_str_has_prefix(header, "cli/"), "%s", *line);
    }
    ck_assert_str_eq(shell(IN_FRAMEWORK "grep -rn 'include.*plugin\\.h' cli").out, "");
    assert_contains(output_of("readelf -d '%s'", CLI_PATH), "[libgridtune.so.0]");
}

/* "command", "linear" and some steps' names are ordinary words too, and LIBSVM in capitals or alone
 * is a format of data. */
TEST(the_framework_names_no_model) {
    outcome found =
        shell(IN_FRAMEWORK "grep -rnwE \"$(ls ../plugins | grep -vxE "
                           "'balance|command|common|encode|linear|normalize|select|.*\\..*' | "
                           "paste -sd '|')|liblinear|linear\\.h\" .");
    ck_assert_msg(found.status == 1, "%.1500s%s", found.out, found.err);
}

TEST(the_framework_links_no_model_library) {
    const char *needed = output_of("ldd " LIBRARY " '%s' " PLUGINS "/../*worker", CLI_PATH);
    assert_contains(needed, "libglib");
    ck_assert_msg(
        !g_regex_match_simple("lib_?(svm|linear|lightgbm|xgboost|.*blas|lapack|sleef|mpi)\\S*\\.so",
                              needed, 0, 0),
        "%s", needed);
}

/* The loader takes an empty entry of a run path for the current folder. */
TEST(no_library_is_looked_for_in_the_current_folder) {
    const char *paths =
        output_of("cd '" BUILD_DIR "' && find bin " LIB_DIR " -type f \\( -perm -u+x "
                  "-o -name '*.so*' \\) -exec readelf -d {} + | grep PATH");
    assert_contains(paths, "$ORIGIN");
    ck_assert_msg(!g_regex_match_simple("\\[:|::|:]", paths, 0, 0), "%s", paths);
}

TEST(the_library_exports_what_its_header_declares_and_nothing_else) {
    const char *exported = output_of("nm -D --defined-only -j " LIBRARY " | sort");
    const char *declared = output_of("cc -E -P '%s/include/gridtune/gridtune.h' | "
                                     "grep -oE 'gridtune_\\w+\\(' | tr -d '(' | sort -u",
                                     SOURCE_DIR);
    assert_contains(exported, "gridtune_param_search\n");
    write_file("exported", exported);
    write_file("declared", declared);
    output_of("diff exported declared");
}

TEST(a_plugin_exports_its_table_alone) {
    ck_assert_str_eq(output_of("for plugin in " PLUGINS "/*.so; do "
                               "nm -D --defined-only -j \"$plugin\"; done | sort -u"),
                     "gridtune_plugin_table\n");
}

TEST_EACH(a_public_header_compiles_alone_as_c11_and_as_cxx, 4) {
    output_of("%s -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -fsyntax-only "
              "'%s/include/gridtune/%s'",
              _i % 2 ? "c++ -x c++ -std=c++11" : "cc -x c -std=c11", SOURCE_DIR,
              _i / 2 ? "plugin.h" : "gridtune.h");
}
