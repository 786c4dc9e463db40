#include "base/cgroup.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#define ROOT "/sys/fs/cgroup"

static double least_above(const char *tree, const char *path, const char *file) {
    g_autofree char *name = g_build_filename(ROOT, tree, path, file, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *text = NULL;
    double limit = strcmp(parent, path) == 0 ? (double)INFINITY : least_above(tree, parent, file);
    return g_file_get_contents(name, &text, NULL, NULL) && g_ascii_isdigit(text[0])
               ? fmin(limit, g_ascii_strtod(text, NULL))
               : limit;
}

double gt_cgroup_limit(const char *controller, const char *file, const char *old_file) {
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    double limit = INFINITY;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) < 3)
            continue;
        g_auto(GStrv) controllers = g_strsplit(fields[1], ",", -1);
        if (!controllers[0] || g_strv_contains((const char *const *)controllers, controller))
            limit =
                fmin(limit, least_above(fields[1], fields[2], controllers[0] ? old_file : file));
    }
    return limit;
}
