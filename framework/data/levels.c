#include "data/levels.h"

#include "base/number.h"
#include "data/text.h"

#include <stdint.h>

/* Codes are stored from 1, so that 0 can mean none, or several. */
static bool look_up(GHashTable *index, const char *key, size_t *code) {
    *code = GPOINTER_TO_SIZE(g_hash_table_lookup(index, key)) - 1;
    return *code != SIZE_MAX;
}

static char *likeness(const char *clean, double number) {
    return isfinite(number) ? g_strdup(gt_number_format(number + 0.0).text) : gt_text_fold(clean);
}

bool gt_levels_init(gt_levels *levels, char **names) {
    *levels = (gt_levels){
        .count = g_strv_length(names),
        .names = names,
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .by_likeness = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (size_t code = 0; code < levels->count; code++) {
        if (!g_hash_table_insert(levels->by_name, names[code], GSIZE_TO_POINTER(code + 1)))
            return false;
        double number = 0;
        char *key = likeness(names[code], gt_number_parse(names[code], &number) ? number : GT_WORD);
        bool taken = g_hash_table_contains(levels->by_likeness, key);
        g_hash_table_insert(levels->by_likeness, key, GSIZE_TO_POINTER(taken ? 0 : code + 1));
    }
    return true;
}

gt_match gt_levels_find(const gt_levels *levels, const char *text, double number, size_t *code) {
    if (look_up(levels->by_name, text, code))
        return GT_MATCH_SAME;
    g_autofree char *clean = gt_text_clean(text);
    if (look_up(levels->by_name, clean, code))
        return GT_MATCH_SAME;
    g_autofree char *key = likeness(clean, number);
    if (isfinite(number) && look_up(levels->by_name, key, code))
        return GT_MATCH_SAME;
    if (!look_up(levels->by_likeness, key, code))
        return GT_MATCH_NONE;
    return isfinite(number) ? GT_MATCH_SAME : GT_MATCH_OTHER_CASE;
}

void gt_levels_clear(gt_levels *levels) {
    g_strfreev(levels->names);
    g_clear_pointer(&levels->by_name, g_hash_table_unref);
    g_clear_pointer(&levels->by_likeness, g_hash_table_unref);
    *levels = (gt_levels){0};
}
