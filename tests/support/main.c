/* Runs the tests that a suite registered. TEST_ONLY=text picks those whose name holds the text. */
#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TIMEOUT_SECONDS = 300
};

static TCase *tests;
static GArray *kept;
static char *folder;

typedef struct kept_item {
    void *data;
    GDestroyNotify destroy;
} kept_item;

void register_test(const TTest *test, int count) {
    const char *only = getenv("TEST_ONLY");
    if (!tests)
        tests = tcase_create("tests");
    if (!only || strstr(test->name, only))
        tcase_add_loop_test(tests, test, 0, count);
}

void *keep(void *data, GDestroyNotify destroy) {
    kept_item item = {.data = data, .destroy = destroy};
    g_array_append_val(kept, item);
    return data;
}

static void enter_new_folder(void) {
    kept = g_array_new(FALSE, FALSE, sizeof(kept_item));
    char *own = keep(g_build_filename(folder, "XXXXXX", NULL), g_free);
    ck_assert(g_mkdtemp(own) && chdir(own) == 0);
}

static void free_kept(void) {
    for (guint i = kept->len; i-- > 0;)
        g_array_index(kept, kept_item, i).destroy(g_array_index(kept, kept_item, i).data);
    g_array_unref(kept);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place) {
    return remove(path);
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    g_autofree char *bin = g_path_get_dirname(CLI_PATH);
    g_autofree char *path = g_strconcat(bin, ":", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, TRUE);
    g_setenv("GRIDTUNE_PLUGIN_PATH", TEST_PLUGIN_DIR, TRUE);
    folder = g_dir_make_tmp("gridtune-test-XXXXXX", NULL);

    tcase_add_checked_fixture(tests, enter_new_folder, free_kept);
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);

    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_free(folder);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
