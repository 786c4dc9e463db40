#include "options/spelling.h"

#include "metric/metric.h"
#include "options/option_table.h"

#include <string.h>

typedef struct notation {
    const char *name_quote;
    char separator; /* between the words of a name */
    const char *equals;
    const char *switch_on; /* follows a switch's name */
} notation;

static const notation notations[] = {[GRIDTUNE_SPELL_COMMAND_LINE] = {"", '-', " ", ""},
                                     [GRIDTUNE_SPELL_C] = {"\"", '-', " = ", ""},
                                     [GRIDTUNE_SPELL_PYTHON] = {"`", '_', "=", "=True"},
                                     [GRIDTUNE_SPELL_R] = {"`", '.', " = ", " = TRUE"}};

static _Thread_local gridtune_spelling current;

gridtune_spelling gt_current_spelling(void) {
    return current;
}

char *gt_spell_option(const char *name) {
    if (current == GRIDTUNE_SPELL_PYTHON && g_str_equal(name, "from"))
        return g_strdup("from_"); /* a keyword there */
    return g_strdelimit(g_strdup(name), "-", notations[current].separator);
}

const char *gt_spelled_name(const char *name) {
    const char *quote = notations[current].name_quote;
    g_autofree char *bare = gt_spell_option(name);
    g_autofree char *quoted = g_strconcat(*quote ? quote : "--", bare, quote, NULL);
    return g_intern_string(quoted);
}

static bool is_metric(const char *word) {
    const gt_metric *metric = NULL;
    for (size_t i = 0; (metric = gt_metric_at(i)); i++)
        if (g_str_equal(metric->name, word))
            return true;
    return false;
}

/* Whether the word after an option's name is its value, and not the rest of the sentence. */
static bool is_value(const gt_option *option, const char *word) {
    if (!option->about.value || !*word)
        return false;
    if (word[0] != '(' && (!g_ascii_isalpha(word[0]) || strpbrk(word, G_CSET_DIGITS)))
        return true;
    if (g_str_equal(option->about.name, "metric"))
        return is_metric(word);
    g_auto(GStrv) choices = g_strsplit(option->about.value, "|", -1);
    return g_strv_contains((const char *const *)choices, word);
}

/* The word that follows a space at the start of `text`, without closing punctuation. */
static char *next_word(const char *text) {
    if (*text != ' ')
        return g_strdup("");
    size_t length = strcspn(text + 1, " \n");
    while (length > 1 && strchr(",;:.)", text[length]))
        length--;
    return g_strndup(text + 1, length);
}

static void append_value(GString *text, const gt_option *option, const char *value) {
    bool is_text = option->kind == GT_OPTION_TEXT || option->kind == GT_OPTION_CHOICE;
    const char *quote = is_text && !strchr("\"'", *value) ? "\"" : "";
    g_string_append_printf(text, "%s%s%s%s", notations[current].equals, quote, value, quote);
}

/* Appends the option, with its value if `rest` starts with one. Returns what is left of `rest`. */
static const char *append_option(GString *text, const gt_option *option, const char *rest) {
    const notation *style = &notations[current];
    g_autofree char *name = gt_spell_option(option->about.name);
    g_autofree char *word = next_word(rest);
    bool has_value = is_value(option, word);
    /* An assignment reads as code without quotes, unless its name is itself a string. */
    bool is_assigned = *style->switch_on && (has_value || !option->about.value);
    const char *quote = is_assigned ? "" : style->name_quote;
    g_string_append_printf(text, "%s%s%s", quote, name, quote);
    if (!option->about.value)
        g_string_append(text, style->switch_on);
    if (!has_value)
        return rest;
    append_value(text, option, word);
    return rest + 1 + strlen(word);
}

static char *respell(const char *message) {
    GString *text = g_string_new(NULL);
    for (const char *dashes = NULL; (dashes = strstr(message, "--"));) {
        g_string_append_len(text, message, dashes - message);
        size_t length = strspn(dashes + 2, G_CSET_a_2_z "-");
        g_autofree char *name = g_strndup(dashes + 2, length);
        const gt_option *option = gt_option_find(name);
        message = dashes + 2 + length;
        if (option)
            message = append_option(text, option, message);
        else
            g_string_append_printf(text, "--%s", name);
    }
    return g_string_free(g_string_append(text, message), FALSE);
}

gridtune_spelling gt_use_spelling(gridtune_spelling spelling) {
    gridtune_spelling before = current;
    current = spelling < G_N_ELEMENTS(notations) ? spelling : GRIDTUNE_SPELL_C;
    gt_set_speller(current == GRIDTUNE_SPELL_COMMAND_LINE ? NULL : respell);
    return before;
}
