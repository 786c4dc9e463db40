/* What every suite shares. Each test runs in a process and an empty folder of its own. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "base/json.h"

#include <check.h>
#include <glib.h>
#include <gridtune/gridtune.h>

#define EXAMPLE(file) SOURCE_DIR "/examples/data/" file
#define TEST_PLUGIN_DIR BUILD_DIR "/tests/models"

/* A test that runs once for each `_i` below `count`. */
#define TEST_EACH(name, count)                                                                     \
    static void name(int _i);                                                                      \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        static const TTest test = {#name, name, __FILE__, __LINE__};                               \
        register_test(&test, (int)(count));                                                        \
    }                                                                                              \
    static void name(G_GNUC_UNUSED int _i)

#define TEST(name) TEST_EACH(name, 1)

void register_test(const TTest *test, int count);

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
        const char *part_ = (part);                                                                \
        ck_assert_msg(strstr(whole_, part_), "\"%s\" is not in \"%.1500s\"", part_, whole_);       \
    } while (0)

/* What the functions below return lasts until the test ends. */

/* Frees `data` when the test ends, and returns it. */
void *keep(void *data, GDestroyNotify destroy);
const char *format(const char *pattern, ...) G_GNUC_PRINTF(1, 2);

/* Returns `path`. */
const char *write_file(const char *path, const char *text);
const char *read_file(const char *path);

typedef struct outcome {
    int status; /* the exit status, or 128 plus the signal */
    const char *out;
    const char *err;
} outcome;

/* Runs a line of `sh`, in which `gridtune` is the one just built and finds the test plugins. */
outcome shell(const char *pattern, ...) G_GNUC_PRINTF(1, 2);

/* Runs `gridtune ARGUMENTS --json`, which must succeed, and parses its output. */
json_t *cli_json(const char *pattern, ...) G_GNUC_PRINTF(1, 2);

/* The value at a path such as "candidates.0.score", which must exist. */
json_t *at(const json_t *root, const char *path);
double number_at(const json_t *root, const char *path);
const char *text_at(const json_t *root, const char *path);

#endif
