#include "data/table/text.h"

#include <string.h>

enum {
    MAX_QUOTED = 60,
    MAX_LISTED = 8,
    BYTE_ORDER_MARK = 0xfeff,
    ZERO_WIDTH_SPACE = 0x200b
};

char *gt_text_clean(const char *text) {
    if (g_str_is_ascii(text))
        return g_strstrip(g_strdup(text));
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *plain = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter != BYTE_ORDER_MARK && letter != ZERO_WIDTH_SPACE)
            g_string_append_unichar(
                plain, g_unichar_type(letter) == G_UNICODE_SPACE_SEPARATOR ? ' ' : letter);
    }
    g_autofree char *spaced = g_string_free(plain, FALSE);
    return g_utf8_normalize(g_strstrip(spaced), -1, G_NORMALIZE_NFC);
}

char *gt_text_fold(const char *text) {
    if (g_str_is_ascii(text))
        return g_ascii_strdown(text, -1);
    g_autofree char *narrow = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    return g_utf8_casefold(narrow, -1);
}

char **gt_text_split(const char *list) {
    GPtrArray *items = g_ptr_array_new();
    g_autoptr(GString) item = g_string_new(NULL);
    bool quoted = false;
    for (const char *at = list;; at++) {
        if (*at == '`') {
            quoted = !quoted;
        } else if (*at && (quoted || *at != ',')) {
            g_string_append_c(item, *at);
        } else {
            g_ptr_array_add(items, gt_text_clean(item->str));
            g_string_truncate(item, 0);
            if (!*at)
                break;
        }
    }
    g_ptr_array_add(items, NULL);
    return (char **)g_ptr_array_free(items, FALSE);
}

gt_quoted gt_quote(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    text = valid;
    gt_quoted quoted = {"\""};
    char *end = quoted.text + 1;
    for (size_t i = 0; i < MAX_QUOTED && *text; i++, text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        end += g_unichar_to_utf8(g_unichar_iscntrl(letter) ? ' ' : letter, end);
    }
    g_stpcpy(end, *text ? "...\"" : "\"");
    return quoted;
}

void gt_listing_add(gt_listing *listing, const char *format, ...) {
    if (listing->count++ >= MAX_LISTED)
        return;
    if (listing->text)
        g_string_append(listing->text, ", ");
    else
        listing->text = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(listing->text, format, arguments);
    va_end(arguments);
}

const char *gt_listing_finish(gt_listing *listing) {
    if (listing->count > MAX_LISTED)
        g_string_append_printf(listing->text, " and %zu more", listing->count - MAX_LISTED);
    return listing->text ? listing->text->str : "";
}

void gt_listing_clear(gt_listing *listing) {
    if (listing->text)
        g_string_free(listing->text, TRUE);
    *listing = (gt_listing){0};
}
