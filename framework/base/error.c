#include "base/error.h"

#include <string.h>

enum {
    LONGEST_COMPARED = 64,
    MAX_LISTED = 32
};

static _Thread_local char *(*current_speller)(const char *text);

void gt_set_speller(char *(*speller)(const char *text)) {
    current_speller = speller;
}

const char *gt_spelled(const char *text) {
    if (!current_speller || !strstr(text, "--"))
        return text;
    g_autofree char *spelled = current_speller(text);
    return g_intern_string(spelled);
}

void gt_set_error(GError **error, gridtune_status status, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    GQuark domain = g_quark_from_static_string("gridtune");
    g_propagate_error(error,
                      g_error_new_valist(domain, (int)status, gt_spelled(format), arguments));
    va_end(arguments);
}

/* Edits from a to b, ignoring case, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b) {
    size_t n = strnlen(a, LONGEST_COMPARED);
    size_t m = strnlen(b, LONGEST_COMPARED);
    size_t d[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= n; i++) {
        for (size_t j = 0; j <= m; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            size_t differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            d[i][j] = MIN(MIN(d[i - 1][j], d[i][j - 1]) + 1, d[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                d[i][j] = MIN(d[i][j], d[i - 2][j - 2] + 1);
        }
    }
    return d[n][m];
}

char *gt_suggest(const char *given, const char *const *known, size_t n_known) {
    const char *nearest = NULL;
    size_t least = strlen(given + strspn(given, "-")) / 3 + 1;
    for (size_t i = 0; i < n_known; i++) {
        size_t distance = edit_distance(given, known[i]);
        if (distance < least || (distance == least && !nearest && distance < strlen(given))) {
            nearest = known[i];
            least = distance;
        }
    }
    if (nearest)
        return g_strdup_printf("; did you mean \"%s\"?", nearest);
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < n_known && n_known <= MAX_LISTED; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "; choose from ", known[i]);
    return g_string_free(list, FALSE);
}
