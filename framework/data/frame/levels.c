#include "data/frame/levels.h"

#include "base/number.h"
#include "data/table/text.h"

#include <float.h>
#include <stdint.h>

/* Codes are stored from 1, so that 0 can mean none, or several. */
static bool look_up(GHashTable *index, const char *key, size_t *code) {
    *code = GPOINTER_TO_SIZE(g_hash_table_lookup(index, key)) - 1;
    return *code != SIZE_MAX;
}

static char *loose_key(const char *clean, double number) {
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
        bool is_number = gt_number_parse(names[code], &number);
        g_autofree char *clean = gt_text_clean(names[code]);
        char *key = loose_key(clean, is_number ? number : NAN);
        bool taken = g_hash_table_contains(levels->by_likeness, key);
        levels->spelling_matters |= taken && is_number;
        g_hash_table_insert(levels->by_likeness, key, GSIZE_TO_POINTER(taken ? 0 : code + 1));
    }
    return true;
}

/* "1", "1.0", "+1" and "1e+05" do. Codes such as "007" and "12E3" do not, and nor does an ID that
 * is too long for a double. */
static bool spells_whole_number(const char *text, double number) {
    if (!isfinite(number) || number != floor(number))
        return false;
    const char *digits = text + (*text == '-' || *text == '+');
    size_t n_digits = strspn(digits, "0123456789");
    if (n_digits > DBL_DIG || (n_digits > 1 && *digits == '0'))
        return false;
    return digits[n_digits] != 'E' || !g_ascii_isdigit(digits[n_digits + 1]);
}

char *gt_level_name(const char *text, double number) {
    g_autofree char *name = gt_text_clean(text);
    if (spells_whole_number(name, number))
        return g_strdup(gt_number_format(number + 0.0).text);
    /* A level has the same name under either decimal mark. */
    if (isfinite(number) && !strchr(name, '.'))
        g_strdelimit(name, ",", '.');
    return g_steal_pointer(&name);
}

static gt_match find_number(const gt_levels *levels, double number, size_t *code) {
    g_autofree char *key = loose_key("", number);
    if (look_up(levels->by_name, key, code) || look_up(levels->by_likeness, key, code))
        return GT_MATCH_SAME;
    return GT_MATCH_NONE;
}

gt_match gt_levels_find(const gt_levels *levels, const char *text, double number, size_t *code) {
    if (!text)
        return find_number(levels, number, code);
    if (look_up(levels->by_name, text, code))
        return GT_MATCH_SAME;
    g_autofree char *clean = gt_text_clean(text);
    if (look_up(levels->by_name, clean, code))
        return GT_MATCH_SAME;
    /* A factor's own fields do not decide the decimal mark, so either may be in them. */
    if (!isfinite(number) && gt_is_number(clean, false) != gt_is_number(clean, true))
        number =
            gt_notation_read(
                &(gt_notation){.decimal_comma = gt_is_number(clean, true), .certain = true}, clean)
                .number;
    g_autofree char *name = gt_level_name(clean, number);
    if (look_up(levels->by_name, name, code))
        return GT_MATCH_SAME;
    bool whole = spells_whole_number(clean, number);
    if (isfinite(number) && !whole && levels->spelling_matters)
        return GT_MATCH_NONE;
    g_autofree char *key = loose_key(clean, number);
    if (!look_up(levels->by_likeness, key, code))
        return GT_MATCH_NONE;
    return whole || !isnan(gt_read_boolean(clean)) ? GT_MATCH_SAME : GT_MATCH_LOOSE;
}

gt_match gt_levels_find_but_for_stop(const gt_levels *levels, const char *text, size_t *code) {
    g_autofree char *clean = gt_text_clean(text);
    g_autofree char *other = g_str_has_suffix(clean, ".") ? g_strndup(clean, strlen(clean) - 1)
                                                          : g_strconcat(clean, ".", NULL);
    return gt_levels_find(levels, other, NAN, code) ? GT_MATCH_LOOSE : GT_MATCH_NONE;
}

double gt_read_boolean(const char *text) {
    if (g_ascii_strcasecmp(text, "true") == 0)
        return 1;
    return g_ascii_strcasecmp(text, "false") == 0 ? 0 : NAN;
}

/* 1, 0 or NaN. */
static double read_flag(const char *text) {
    static const char *const words[][2] = {
        {"false", "true"}, {"f", "t"}, {"no", "yes"}, {"n", "y"}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        for (size_t value = 0; value < 2; value++)
            if (g_ascii_strcasecmp(text, words[i][value]) == 0)
                return (double)value;
    double number = 0;
    return gt_number_parse(text, &number) && (number == 0 || number == 1) ? number : NAN;
}

static bool is_plain_flag(const char *text) {
    return g_ascii_isdigit(*text) || !isnan(gt_read_boolean(text));
}

gt_match gt_levels_find_flag(const gt_levels *levels, const char *text, size_t *code) {
    if (levels->count != 2)
        return GT_MATCH_NONE;
    double first = read_flag(levels->names[0]);
    double value = read_flag(text);
    if (isnan(value) || first + read_flag(levels->names[1]) != 1)
        return GT_MATCH_NONE;
    *code = value != first;
    return is_plain_flag(text) && is_plain_flag(levels->names[*code]) ? GT_MATCH_SAME
                                                                      : GT_MATCH_LOOSE;
}

void gt_levels_clear(gt_levels *levels) {
    g_strfreev(levels->names);
    g_clear_pointer(&levels->by_name, g_hash_table_unref);
    g_clear_pointer(&levels->by_likeness, g_hash_table_unref);
    *levels = (gt_levels){0};
}

void gt_warn_of_case(const gt_levels *levels, const char *name, gt_notes *notes) {
    if (levels->count == 0)
        return;
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(gt_listing) pairs = {0};
    for (size_t code = 0; code < levels->count; code++) {
        g_autofree char *key = gt_text_fold(levels->names[code]);
        if (g_str_has_suffix(key, "."))
            key[strlen(key) - 1] = '\0';
        const char *first = g_hash_table_lookup(firsts, key);
        if (first)
            gt_listing_add(&pairs, "%s and %s", gt_quote(first).text,
                           gt_quote(levels->names[code]).text);
        else
            g_hash_table_insert(firsts, g_steal_pointer(&key), levels->names[code]);
    }
    if (pairs.count > 0)
        gt_warn(notes, "level_case",
                "%s has values that differ only in case, width or a full stop, and are kept apart: "
                "%s; spell them alike if they mean the same",
                gt_quote(name).text, gt_listing_finish(&pairs));
}
