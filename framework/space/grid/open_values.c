#include "space/grid/open_values.h"

#include "base/json.h"
#include "base/number.h"
#include "space/syntax/list.h"
#include "space/syntax/r_vectors.h"

#include <stdlib.h>
#include <string.h>

bool gt_is_exact_integer(double number) {
    return number == floor(number) && fabs(number) < 0x1p53;
}

bool gt_is_digit_string(const char *text) {
    const char *digits = text + (*text == '-');
    size_t length = strspn(digits, G_CSET_DIGITS);
    if (length < 2 || digits[length])
        return false;
    return *digits == '0' || !gt_is_exact_integer(g_ascii_strtod(digits, NULL));
}

char *gt_open_unquote(const char *item) {
    return *item == '"' || *item == '\'' ? gt_list_unwrap(item) : gt_list_unquote(item);
}

bool gt_open_is_numeric(const char *item) {
    double base = 0;
    const char *rest = gt_syntax_skip_base(item, &base);
    if (g_str_has_prefix(rest, "seq(") || (base > 0 && !strchr(rest, 'p')))
        return true;
    if (gt_number_parse(item, &(double){0}))
        return !gt_is_digit_string(item);
    /* A range or an interval starts with a number, and has no letters but for its suffixes. */
    size_t length = strspn(item, G_CSET_DIGITS "+-.eE^");
    const char *dots = strstr(item, "..");
    g_autofree char *first = g_strndup(item, dots ? MIN((size_t)(dots - item), length) : length);
    if (!gt_number_parse(first, &(double){0}) || gt_is_digit_string(first))
        return false;
    return dots ||
           (item[length] == ':' && g_regex_match_simple("^[-+.0-9eE:]+(log)?$", item, 0, 0));
}

static unsigned classify_numbers(const char *item) {
    if (gt_syntax_is_interval(item))
        return g_str_has_suffix(item, GT_WHOLE_SUFFIX) ? GT_GIVEN_INTEGER : GT_GIVEN_REAL;
    if (!g_str_has_prefix(item, "seq(") && strpbrk(item, ".eE"))
        return GT_GIVEN_REAL;
    /* A mistake is reported later, when the values are read. */
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    gt_vector_numbers(item, 0, GT_MAX_CANDIDATES, numbers, NULL);
    for (size_t i = 0; i < numbers->len; i++)
        if (!gt_is_exact_integer(g_array_index(numbers, double, i)))
            return GT_GIVEN_REAL;
    return GT_GIVEN_INTEGER;
}

static unsigned classify_list(const char *text) {
    unsigned given = 0;
    for (const char *rest = text; rest;) {
        g_autofree char *item = gt_list_next(&rest);
        g_autofree char *word = gt_open_unquote(item);
        g_autofree char *inside = word ? NULL : gt_list_unwrap(item);
        if (inside)
            given |= classify_list(inside);
        else
            given |= !word && gt_open_is_numeric(item) ? classify_numbers(item) : GT_GIVEN_WORD;
    }
    return given;
}

static unsigned classify(gt_item item) {
    switch (item.kind) {
    case GT_ITEM_SYNTAX:
        return classify_list(item.text);
    case GT_ITEM_REAL:
        return GT_GIVEN_REAL;
    case GT_ITEM_INTEGER:
        return GT_GIVEN_INTEGER;
    case GT_ITEM_BOOLEAN:
        return GT_GIVEN_BOOLEAN;
    default:
        return GT_GIVEN_WORD;
    }
}

static void add_bits(json_t *names, const char *name, unsigned bits) {
    json_int_t known = json_integer_value(json_object_get(names, name));
    if ((known | bits) != known)
        json_object_set_new(names, name, json_integer(known | bits));
}

static void add_entries(json_t *names, const GArray *entries) {
    for (size_t i = 0; i < entries->len; i++) {
        const gt_grid_entry *entry = &g_array_index(entries, gt_grid_entry, i);
        add_bits(names, entry->name, classify(entry->item));
    }
}

char *gt_grid_open_parameters(const gt_grid *grid) {
    g_autoptr(json_t) names = json_object();
    add_entries(names, grid->fields);
    add_entries(names, grid->crossed);
    for (size_t i = 0; i < grid->keys->len; i++)
        if (json_object_get(names, grid->keys->pdata[i]))
            add_bits(names, grid->keys->pdata[i], GT_GIVEN_KEY);
    char *dumped = json_dumps(names, JSON_COMPACT);
    char *text = g_strdup(dumped);
    free(dumped);
    return text;
}
