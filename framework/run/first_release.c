#include "run/first_release.h"

#include "base/number.h"
#include "data/table/table_internal.h"
#include "options/option_table.h"
#include "report/document/json_csv.h"
#include "run/request_file.h"
#include "run/run.h"

#include <string.h>

/* ---- The request ---- */

static void collect_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize size,
                         void *whole, G_GNUC_UNUSED GError **error) {
    g_string_append_len(whole, text, (gssize)size);
}

/* A user's text cannot forge the heading, since its "<" would have been escaped. */
static char *find_command(const char *page) {
    const char *heading = strstr(page, "<h2>To repeat this run</h2>");
    const char *start = heading ? strstr(heading, "<pre>") : NULL;
    const char *end = start ? strstr(start, "</pre>") : NULL;
    if (!end)
        return NULL;
    static const GMarkupParser parser = {.text = collect_text};
    GString *command = g_string_new(NULL);
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, command, NULL);
    bool parsed =
        g_markup_parse_context_parse(context, start, end + strlen("</pre>") - start, NULL);
    g_string_replace(command, "\\\n", "", 0);
    return g_string_free(command, !parsed);
}

/* Undoes gt_append_shell_word. GLib's own splitting does not know $'...'. */
static GStrv split_words(const char *command) {
    g_autoptr(GRegex) regex =
        g_regex_new("\\$'((?:[^'\\\\]|\\\\.)*+)'|(?:'[^']*+'|\\\\'|[^\\s'\\\\])++", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (g_regex_match(regex, command, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        bool is_escaped = g_match_info_get_match_count(match) > 1;
        g_autofree char *typed = g_match_info_fetch(match, is_escaped);
        g_autofree char *word = is_escaped ? g_strcompress(typed) : g_shell_unquote(typed, NULL);
        g_strv_builder_add(words, word ? word : typed);
    }
    return g_strv_builder_end(words);
}

static bool take_options(json_t *request, char **words) {
    for (; *words; words++) {
        const gt_option *option =
            g_str_has_prefix(*words, "--") ? gt_option_find(*words + 2) : NULL;
        if (!option || (option->about.value && !words[1]))
            return false;
        const char *name = option->about.name;
        const char *value = option->about.value ? *++words : "true";
        if (g_strcmp0(option->about.value, "FILE") == 0)
            json_object_set_new(request, name, gt_input_named(value));
        else
            json_object_set_new(json_object_get(request, "options"), name, gt_json_text(value));
    }
    return true;
}

/* A formula comes before any values, whose first "=" is not that of a comparison. */
static bool is_formula(const char *word) {
    return strchr(word, '~') && !g_regex_match_simple("^[^=~(`<>!]*=[^=]", word, G_REGEX_RAW, 0);
}

json_t *gt_request_from_report(const char *page) {
    g_autofree char *command = find_command(page);
    if (!command)
        return NULL;
    g_auto(GStrv) words = split_words(command);
    if (g_strv_length(words) < 4 || !g_str_equal(words[1], "search") || words[2][0] == '-')
        return NULL;
    g_autoptr(json_t) request = json_pack("{s:o, s:o, s:{}}", "models", gt_json_text(words[2]),
                                          "data", gt_input_named(words[3]), "options");
    char **next = words + 4;
    if (*next && is_formula(*next) && !g_str_has_prefix(*next, "--"))
        json_object_set_new(request, "formula", gt_json_text(*next++));
    g_autoptr(GString) values = g_string_new(NULL);
    for (; *next && !g_str_has_prefix(*next, "--"); next++)
        g_string_append_printf(values, " %s", *next);
    g_autoptr(gt_grid) grid = gt_grid_gather(values->str, NULL, NULL, NULL);
    if (!grid || !take_options(request, next))
        return NULL;
    gt_json_set_grid(request, grid);
    return g_steal_pointer(&request);
}

/* ---- The ranking ---- */

enum {
    RANK_COLUMN,
    MODEL_COLUMN,
    FIRST_PARAMETER_COLUMN
};

/* One spelling for a number, and for text with or without its guard against spreadsheets. */
static void append_to_key(GString *key, const char *text) {
    double number = 0;
    text += *text == '\'';
    g_string_append_printf(key, "%s\n",
                           gt_number_parse(text, &number) ? gt_number_format(number).text : text);
}

static char *key_of_candidate(const json_t *candidate, const gt_table *table, size_t end) {
    GString *key = g_string_new(NULL);
    append_to_key(key, gt_member_shown(candidate, "model"));
    for (size_t column = FIRST_PARAMETER_COLUMN; column < end; column++) {
        g_autofree char *value = gt_stored_value_format(
            json_object_get(json_object_get(candidate, "params"), gt_table_name(table, column)));
        append_to_key(key, value);
    }
    return g_string_free(key, FALSE);
}

static char *key_of_row(const gt_table *table, const gt_notation *notation, size_t row,
                        size_t end) {
    GString *key = g_string_new(NULL);
    for (size_t column = MODEL_COLUMN; column < end; column++) {
        g_autoptr(GString) field = g_string_new(NULL);
        gt_field read = gt_table_field(table, notation, row, column);
        if (read.kind == GT_FIELD_NUMBER)
            g_string_append(field, gt_number_format(read.number).text);
        else
            gt_table_append_field(table, row, column, field);
        append_to_key(key, field->str);
    }
    return g_string_free(key, FALSE);
}

json_t *gt_ranking_from_table(const gt_table *table, const json_t *candidates) {
    json_t *ranking = json_array();
    size_t end = 0;
    if (!table || !gt_table_lookup(table, "status", &end) || end < FIRST_PARAMETER_COLUMN)
        return ranking;
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(candidates); i++)
        g_hash_table_insert(places, key_of_candidate(json_array_get(candidates, i), table, end),
                            GSIZE_TO_POINTER(i + 1));
    gt_notation notation = gt_run_table_notation(table);
    for (size_t row = 0; row < gt_table_n_rows(table); row++) {
        g_autofree char *key = key_of_row(table, &notation, row, end);
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, key));
        gt_field rank = gt_table_field(table, &notation, row, RANK_COLUMN);
        if (place == 0 || rank.kind != GT_FIELD_NUMBER || rank.number != (double)(row + 1))
            break;
        json_array_append_new(ranking, gt_json_count(place - 1));
    }
    return ranking;
}
