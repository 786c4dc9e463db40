#include "arguments.h"

#include "common/number_text.h"

#include <string.h>

static void append_value(GString *word, gridtune_type type, gridtune_value value) {
    if (value.word)
        g_string_append(word, value.word);
    else if (type == GRIDTUNE_BOOLEAN)
        g_string_append(word, value.number != 0 ? "true" : "false");
    else if (type == GRIDTUNE_INTEGER)
        g_string_append_printf(word, "%.0f", value.number);
    else
        g_string_append(word, format_number(value.number).digits);
}

/* The host has checked the placeholders of the whole line. Taking its quotes away can make braces
 * that name no parameter, and those stay as they are. */
static void append_placeholder(GString *word, const gridtune_call *call, gridtune_piece piece) {
    g_autofree char *name = g_strndup(piece.text, piece.length);
    for (size_t i = 0; call->parameters[i].name; i++) {
        if (strcmp(call->parameters[i].name, name) == 0) {
            append_value(word, call->parameters[i].type, call->values[i]);
            return;
        }
    }
    g_string_append_printf(word, "{%s}", name);
}

static char *fill(const gridtune_call *call, const char *template) {
    GString *word = g_string_new(NULL);
    while (*template) {
        gridtune_piece piece = gridtune_template_next(&template);
        if (piece.is_name)
            append_placeholder(word, call, piece);
        else
            g_string_append_len(word, piece.text, (gssize)piece.length);
    }
    return g_string_free(word, FALSE);
}

/* Whether the word is a pipe or a redirection, and stands in the line without quotes. */
static bool needs_shell(const char *line, const char *word) {
    if (!g_regex_match_simple("^(\\|\\|?|&&|<|[12&]?>.*)$", word, 0, 0))
        return false;
    g_autofree char *unquoted = g_strconcat(" ", word, NULL);
    return strstr(line, unquoted) != NULL;
}

GStrv command_arguments(gridtune_call *call, const char *line) {
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, &error)) {
        call->fail(call, "cannot split the command into words: %s", error->message);
        return NULL;
    }
    for (char **word = words; *word; word++) {
        if (needs_shell(line, *word)) {
            call->fail(call,
                       "the command has \"%s\", but no shell runs it; put the line in a script, or "
                       "quote that word",
                       *word);
            return NULL;
        }
        g_autofree char *template = *word;
        *word = fill(call, template);
    }
    return g_steal_pointer(&words);
}
