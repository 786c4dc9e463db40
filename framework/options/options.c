#include "options/options.h"

#include "base/number.h"
#include "options/option_table.h"
#include "options/spelling.h"

#include <math.h>
#include <string.h>

G_STATIC_ASSERT(sizeof(size_t) == sizeof(uint64_t) && sizeof(gt_task) == sizeof(unsigned));

static bool refuse(const gt_option *option, const char *value, const char *wanted, GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "%s takes %s, not \"%s\"",
                   gt_spelled_name(option->about.name), wanted, value);
}

static bool set_text(const gt_option *option, const char *value, char **field, GError **error) {
    /* The empty word can stand for a missing value, but names no file or column. */
    if (!*value && option->offset != offsetof(gt_options, read.na))
        return refuse(option, value, option->about.value, error);
    g_free(*field);
    *field = g_strdup(value);
    return true;
}

static bool set_switch(const gt_option *option, const char *value, bool *field, GError **error) {
    bool on = g_ascii_strcasecmp(value, "true") == 0;
    if (!on && g_ascii_strcasecmp(value, "false") != 0)
        return refuse(option, value, "true or false", error);
    *field = on;
    return true;
}

static bool set_choice(const gt_option *option, const char *value, unsigned *field,
                       GError **error) {
    g_auto(GStrv) choices = g_strsplit(option->about.value, "|", -1);
    for (size_t i = 0; choices[i]; i++) {
        if (g_ascii_strcasecmp(value, choices[i]) == 0) {
            *field = (unsigned)(option->min + i);
            return true;
        }
    }
    g_autofree char *hint = gt_suggest(value, (const char *const *)choices, g_strv_length(choices));
    return GT_FAIL(error, GRIDTUNE_BAD_USAGE, "%s has no choice \"%s\"%s",
                   gt_spelled_name(option->about.name), value, hint);
}

static bool set_count(const gt_option *option, const char *value, size_t *field, GError **error) {
    guint64 count = 0;
    if (!g_ascii_string_to_unsigned(value, 10, option->min, option->max, &count, NULL)) {
        g_autofree char *wanted =
            g_strdup_printf("a whole number from %zu to %zu", option->min, option->max);
        return refuse(option, value, wanted, error);
    }
    *field = count;
    return true;
}

static bool set_bytes(const gt_option *option, const char *value, size_t *field, GError **error) {
    static const char units[] = "KMGT";
    char *unit = NULL;
    double bytes = g_ascii_strtod(value, &unit);
    unit += strspn(unit, " ");
    const char *power = *unit ? strchr(units, g_ascii_toupper(*unit)) : NULL;
    if (power) {
        bytes = ldexp(bytes, 10 * (int)(power - units + 1));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    if ((*unit && g_ascii_strcasecmp(unit, "B") != 0) || !(bytes >= 1 && bytes < 0x1p62))
        return refuse(option, value, "a size such as 500M or 4G", error);
    *field = (size_t)bytes;
    return true;
}

static bool set_number(const gt_option *option, const char *value, double *field, GError **error) {
    double number = NAN;
    if (!gt_number_parse(value, &number))
        number = NAN;
    if (option->kind == GT_OPTION_FRACTION && !(number > 0 && number < 1))
        return refuse(option, value, "a share between 0 and 1, such as 0.25", error);
    if (option->kind == GT_OPTION_PROBABILITY && !(number >= 0 && number <= 1))
        return refuse(option, value, "a probability from 0 to 1", error);
    if (option->kind == GT_OPTION_SECONDS && !(number > 0))
        return refuse(option, value, "a number of seconds above 0", error);
    *field = number;
    return true;
}

static bool set_field(const gt_option *option, const char *value, void *field, GError **error) {
    switch (option->kind) {
    case GT_OPTION_TEXT:
        return set_text(option, value, field, error);
    case GT_OPTION_SWITCH:
        return set_switch(option, value, field, error);
    case GT_OPTION_CHOICE:
        return set_choice(option, value, field, error);
    case GT_OPTION_COUNT:
        return set_count(option, value, field, error);
    case GT_OPTION_BYTES:
        return set_bytes(option, value, field, error);
    default:
        return set_number(option, value, field, error);
    }
}

static size_t place_of(const gt_option *option) {
    return (size_t)(option - gt_option_at(0));
}

static const gt_option *find_option(const char *name, GError **error) {
    const gt_option *option = gt_option_find(name);
    if (option)
        return option;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; (option = gt_option_at(i)); i++) {
        g_ptr_array_add(names, gt_spell_option(option->about.name));
        if (g_str_equal(names->pdata[i], name))
            return option;
    }
    const gt_option *meant = gt_option_meant(name);
    const char *nearest = meant ? names->pdata[place_of(meant)] : name;
    g_autofree char *hint = gt_suggest(nearest, (const char *const *)names->pdata, names->len);
    gt_set_error(error, GRIDTUNE_BAD_USAGE, "there is no option \"%s\"%s", name, hint);
    return NULL;
}

bool gt_options_has(const gt_options *options, const char *name) {
    size_t place = place_of(gt_option_find(name));
    return options->given[place / 64] >> place % 64 & 1;
}

bool gt_options_set(gt_options *options, const char *name, const char *value, GError **error) {
    const gt_option *option = find_option(name, error);
    if (!option)
        return false;
    if (!set_field(option, value, (char *)options + option->offset, error))
        return false;
    options->given[place_of(option) / 64] |= UINT64_C(1) << place_of(option) % 64;
    if (options->frame.task != GT_TASK_UNKNOWN)
        options->frame.task_reason = "--task";
    return true;
}

gt_options gt_options_borrow(const gt_options *options) {
    gt_options copy = *options;
    const gt_option *option = NULL;
    for (size_t i = 0; (option = gt_option_at(i)); i++) {
        if (option->kind != GT_OPTION_TEXT)
            continue;
        char **text = (char **)((char *)&copy + option->offset);
        *text = g_strdup(*text);
    }
    return copy;
}

void gt_options_clear_texts(gt_options *options) {
    const gt_option *option = NULL;
    for (size_t i = 0; (option = gt_option_at(i)); i++)
        if (option->kind == GT_OPTION_TEXT)
            g_clear_pointer((char **)((char *)options + option->offset), g_free);
}

void gt_options_clear(gt_options *options) {
    gt_options_clear_texts(options);
    g_clear_pointer(&options->own_metrics, g_array_unref);
    g_clear_pointer(&options->plugins.own, g_array_unref);
    g_clear_pointer(&options->plugins.programs, g_hash_table_unref);
    gt_row_lists_clear(&options->splits.listed);
}

/* The value as it would be typed; NULL for text or a choice that was not given. */
static char *format_field(const gt_option *option, const gt_options *options) {
    const void *field = (const char *)options + option->offset;
    switch (option->kind) {
    case GT_OPTION_TEXT:
        return g_strdup(*(char *const *)field);
    case GT_OPTION_SWITCH:
        return g_strdup(*(const bool *)field ? "true" : "false");
    case GT_OPTION_CHOICE: {
        g_auto(GStrv) choices = g_strsplit(option->about.value, "|", -1);
        unsigned choice = *(const unsigned *)field;
        return choice < option->min ? NULL : g_strdup(choices[choice - option->min]);
    }
    case GT_OPTION_COUNT:
    case GT_OPTION_BYTES:
        return g_strdup_printf("%zu", *(const size_t *)field);
    default:
        return g_strdup(gt_number_format(*(const double *)field).text);
    }
}

char *gt_options_get(const gt_options *options, const char *name) {
    const gt_option *option = gt_option_find(name);
    gt_options defaults = gt_options_default();
    g_autofree char *value = format_field(option, options);
    g_autofree char *initial = format_field(option, &defaults);
    return g_strcmp0(value, initial) == 0 ? NULL : g_steal_pointer(&value);
}

void gt_options_to_words(const gt_options *options, GPtrArray *words) {
    const gt_option *option = NULL;
    for (size_t i = 0; (option = gt_option_at(i)); i++) {
        g_autofree char *value = gt_options_get(options, option->about.name);
        if (option->incidental || !value)
            continue;
        g_ptr_array_add(words, g_strconcat("--", option->about.name, NULL));
        if (option->about.value)
            g_ptr_array_add(words, g_steal_pointer(&value));
    }
}
