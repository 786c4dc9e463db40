#include "support/support.h"

#include <sys/wait.h>

#define FORMATTED(text, pattern)                                                                   \
    va_list arguments;                                                                             \
    va_start(arguments, pattern);                                                                  \
    const char *(text) = keep(g_strdup_vprintf(pattern, arguments), g_free);                       \
    va_end(arguments)

const char *format(const char *pattern, ...) {
    FORMATTED(text, pattern);
    return text;
}

const char *write_file(const char *path, const char *text) {
    ck_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
    return path;
}

const char *read_file(const char *path) {
    char *text = NULL;
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return keep(text, g_free);
}

outcome shell(const char *pattern, ...) {
    FORMATTED(line, pattern);
    const char *argv[] = {"/bin/sh", "-c", line, NULL};
    char *out = NULL;
    char *err = NULL;
    int status = 0;
    ck_assert(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &out, &err,
                           &status, NULL));
    return (outcome){.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                     .out = keep(out, g_free),
                     .err = keep(err, g_free)};
}

static void release_json(void *json) {
    json_decref(json);
}

json_t *cli_json(const char *pattern, ...) {
    FORMATTED(line, pattern);
    outcome run = shell("gridtune %s --json", line);
    ck_assert_msg(run.status == 0, "gridtune %s: status %d: %.1500s", line, run.status, run.err);
    json_t *json = json_loads(run.out, 0, NULL);
    ck_assert_msg(json, "gridtune %s: not JSON: %.1500s", line, run.out);
    return keep(json, release_json);
}

json_t *at(const json_t *root, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    json_t *json = (json_t *)root;
    for (char **step = steps; *step; step++)
        json = json_is_array(json) ? json_array_get(json, g_ascii_strtoull(*step, NULL, 10))
                                   : json_object_get(json, *step);
    ck_assert_msg(json, "nothing at %s", path);
    return json;
}

double number_at(const json_t *root, const char *path) {
    ck_assert_msg(json_is_number(at(root, path)), "no number at %s", path);
    return json_number_value(at(root, path));
}

const char *text_at(const json_t *root, const char *path) {
    ck_assert_msg(json_is_string(at(root, path)), "no text at %s", path);
    return json_string_value(at(root, path));
}
