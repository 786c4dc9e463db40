#include "base/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20
};

static _Thread_local size_t countdown;

size_t gt_fail_allocation(size_t nth) {
    size_t left = countdown;
    countdown = nth;
    return left;
}

static bool must_fail(void) {
    return countdown > 0 && --countdown == 0;
}

static void *checked(void *block, size_t count, size_t size, GError **error) {
    if (!block)
        gt_set_error(error, GRIDTUNE_NO_MEMORY, "out of memory: could not allocate %.3g MB",
                     (double)count * (double)size / 1e6);
    return block;
}

/* First touching a large matrix in small pages can cost more than filling it. */
static void prefer_huge_pages(char *block, size_t size) {
    size_t lead = -(uintptr_t)block % HUGE_PAGE;
    if (size >= lead + HUGE_PAGE)
        madvise(block + lead, (size - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

void *gt_allocate(size_t count, size_t size, GError **error) {
    void *block = must_fail() ? NULL : g_try_malloc0_n(MAX(count, 1), MAX(size, 1));
    if (block)
        prefer_huge_pages(block, count * size);
    return checked(block, count, size, error);
}

void *gt_reallocate(void *block, size_t count, size_t size, GError **error) {
    void *moved = must_fail() ? NULL : g_try_realloc_n(block, MAX(count, 1), MAX(size, 1));
    return checked(moved, count, size, error);
}

/* The least limit in `file` from the cgroup at `root`/`path` up to `root`. */
static size_t cgroup_limit(const char *root, const char *path, const char *file) {
    g_autofree char *name = g_build_filename(root, path, file, NULL);
    g_autofree char *text = NULL;
    size_t limit = SIZE_MAX;
    if (g_file_get_contents(name, &text, NULL, NULL) && g_ascii_isdigit(text[0]))
        limit = g_ascii_strtoull(text, NULL, 10);
    g_autofree char *parent = g_path_get_dirname(path);
    size_t above = strcmp(parent, path) == 0 ? SIZE_MAX : cgroup_limit(root, parent, file);
    return MIN(limit, above);
}

size_t gt_memory_limit(void) {
    size_t limit = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL))
        return limit;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *memory = strstr(*line, ":memory:");
        size_t found = SIZE_MAX;
        if (g_str_has_prefix(*line, "0::"))
            found = cgroup_limit("/sys/fs/cgroup", *line + strlen("0::"), "memory.max");
        else if (memory)
            found = cgroup_limit("/sys/fs/cgroup/memory", memory + strlen(":memory:"),
                                 "memory.limit_in_bytes");
        limit = MIN(limit, found);
    }
    return limit;
}
