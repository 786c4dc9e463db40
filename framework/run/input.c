#include "run/input.h"

#include "base/atomic_file.h"
#include "run/run.h"

#include <string.h>
#include <zlib.h>

/* A path need not be UTF-8, as JSON must. */
static json_t *path_to_json(const char *path) {
    g_autofree char *escaped =
        g_uri_escape_string(path, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH " ", TRUE);
    return json_string(escaped);
}

static char *path_in(const json_t *input, const char *member) {
    return g_uri_unescape_string(gt_member_text(input, member), NULL);
}

static bool is_plain_file(const char *path) {
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* It guards against accidents, not forgery. */
static char *checksum_of(const char *path) {
    g_autoptr(GMappedFile) file = is_plain_file(path) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (!file)
        return NULL;
    size_t size = g_mapped_file_get_length(file);
    uLong sum = crc32_z(0, (const Bytef *)g_mapped_file_get_contents(file), size);
    return g_strdup_printf("%zu:%08lx", size, sum);
}

/* Both are real paths. */
static char *relative_path(const char *path, const char *folder) {
    g_auto(GStrv) to = g_strsplit(path, "/", -1);
    g_auto(GStrv) from = g_strsplit(folder, "/", -1);
    size_t shared = 0;
    while (from[shared] && to[shared] && g_str_equal(from[shared], to[shared]))
        shared++;
    GString *way = g_string_new(NULL);
    for (size_t i = shared; from[i]; i++)
        g_string_append(way, "../");
    g_autofree char *rest = g_strjoinv("/", to + shared);
    return g_string_free(g_string_append(way, rest), FALSE);
}

json_t *gt_input_named(const char *path) {
    if (g_str_equal(path, "-") || g_str_equal(path, "the data"))
        return json_object();
    return json_pack("{s:o*}", "name", path_to_json(path));
}

json_t *gt_input_to_json(const char *path, const char *folder) {
    g_autofree char *checksum = checksum_of(path);
    if (!checksum)
        return json_object();
    g_autofree char *real = gt_real_path(path);
    g_autofree char *home = gt_real_path(folder);
    g_autofree char *relative = relative_path(real, home);
    return json_pack("{s:o*, s:o*, s:o*, s:s}", "name", path_to_json(path), "path",
                     path_to_json(real), "relative", path_to_json(relative), "checksum", checksum);
}

char *gt_input_name(const json_t *input) {
    return path_in(input, "name");
}

bool gt_input_matches(const json_t *input, const char *path) {
    const char *stored = gt_member_text(input, "checksum");
    g_autofree char *checksum = stored ? checksum_of(path) : NULL;
    return checksum && g_str_equal(checksum, stored);
}

/* The first release kept a name alone, and most searches start in a folder above their own. */
static void add_places_above(GPtrArray *places, const char *name, const char *home) {
    g_autofree char *folder = g_strdup(home);
    for (char *slash = folder + strlen(folder); slash; slash = strrchr(folder, '/')) {
        *slash = '\0';
        g_ptr_array_add(places, g_canonicalize_filename(name, *folder ? folder : "/"));
    }
    g_ptr_array_add(places, g_canonicalize_filename(name, NULL));
}

/* Where the file may be, the likeliest first. A run may have moved with its data, or without. */
static GPtrArray *list_places(const json_t *input, const char *name, const char *home) {
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *relative = path_in(input, "relative");
    if (!relative) {
        add_places_above(places, name, home);
        return places;
    }
    g_ptr_array_add(places, g_canonicalize_filename(relative, home));
    g_ptr_array_add(places, path_in(input, "path"));
    return places;
}

/* The name that was typed, while it still leads there, so that the same search prints the same. */
static char *shortest_name(const char *path, const char *name) {
    g_autofree char *real = gt_real_path(path);
    g_autofree char *named = gt_real_path(name);
    return g_strdup(g_str_equal(real, named) && !g_str_equal(name, "-") ? name : path);
}

char *gt_input_find(const json_t *input, const char *home, bool *is_same) {
    *is_same = false;
    g_autofree char *name = gt_input_name(input);
    if (!name)
        return NULL;
    g_autoptr(GPtrArray) places = list_places(input, name, home);
    const char *found = NULL;
    for (size_t i = 0; i < places->len && !*is_same; i++) {
        *is_same = gt_input_matches(input, places->pdata[i]);
        if (*is_same || (!found && is_plain_file(places->pdata[i])))
            found = places->pdata[i];
    }
    return found ? shortest_name(found, name) : NULL;
}
