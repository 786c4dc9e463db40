#include "summary.h"

#include <string.h>

double figure_of(const char *summary, size_t table, const char *name, size_t place) {
    g_auto(GStrv) tables = g_strsplit(summary, " Estimate", -1);
    ck_assert_uint_lt(table + 1, g_strv_length(tables));
    const char *start = format("\n%s ", name);
    char *next = strstr(tables[table + 1], start);
    if (!next)
        return 0;
    next += strlen(start);
    for (size_t skipped = 0; skipped < place; skipped++)
        g_ascii_strtod(next, &next);
    return g_ascii_strtod(next, NULL);
}

double figure_after(const char *summary, const char *label) {
    assert_contains(summary, label);
    return g_ascii_strtod(strstr(summary, label) + strlen(label), NULL);
}
