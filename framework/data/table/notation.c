#include "data/table/notation.h"

#include "base/number.h"
#include "data/table/text.h"

#include <string.h>

enum {
    GROUP = 3,
    SHORT_TEXT = 32
};

#define MINUS_SIGN "\u2212"

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static const char *skip_digits(const char *at) {
    while (is_digit(*at))
        at++;
    return at;
}

/* Takes the marks out of "12,345,678.9", in place; leaves any other text alone. */
static void ungroup(char *text, const char *marks) {
    char *digits = text + (*text == '-' || *text == '+');
    size_t lead = (size_t)(skip_digits(digits) - digits);
    char mark = digits[lead];
    if (lead == 0 || lead > GROUP || *digits == '0' || !mark || !strchr(marks, mark))
        return;
    char *from = digits + lead;
    char *to = from;
    for (; *from == mark && skip_digits(from + 1) == from + 1 + GROUP; from += 1 + GROUP) {
        memmove(to, from + 1, GROUP);
        to += GROUP;
    }
    memmove(to, from, strlen(from) + 1);
}

/* This and the next two return NaN unless the text is a number. */
static double read_with_point(const char *text) {
    double number = 0;
    return gt_number_parse(text, &number) ? number : NAN;
}

static double read_plain(const char *text, bool decimal_comma) {
    if (!decimal_comma || !strpbrk(text, ".,"))
        return read_with_point(text);
    char room[SHORT_TEXT];
    bool fits = g_strlcpy(room, text, sizeof room) < sizeof room;
    g_autofree char *copy = fits ? NULL : g_strdup(text);
    char *pointed = fits ? room : copy;
    char *comma = strchr(pointed, ',');
    if (!comma)
        return NAN;
    *comma = '.';
    return read_with_point(pointed);
}

/* A number as it is typeset: with grouped digits, wide digits or a true minus sign. */
static double read_typeset(const char *text, bool decimal_comma, bool certain) {
    bool ascii = g_str_is_ascii(text);
    if (ascii && !is_digit(text[*text == '-' || *text == '+']))
        return NAN;
    /* Compatibility forms would turn a superscript or a fraction into more digits. */
    for (const char *at = text; !ascii && *at; at = g_utf8_next_char(at))
        if (g_unichar_type(g_utf8_get_char(at)) == G_UNICODE_OTHER_NUMBER)
            return NAN;
    g_autofree char *narrow = ascii ? g_strdup(text) : g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    char *start = g_strstrip(narrow);
    if (g_str_has_prefix(start, MINUS_SIGN)) {
        start += strlen(MINUS_SIGN) - 1;
        *start = '-';
    }
    ungroup(start, !certain ? " '" : decimal_comma ? " '." : " ',");
    return read_plain(start, decimal_comma);
}

bool gt_is_number(const char *text, bool decimal_comma) {
    return isfinite(read_plain(text, decimal_comma)) ||
           isfinite(read_typeset(text, decimal_comma, true));
}

static bool is_usual_missing_word(const gt_notation *notation, const char *text) {
    static const char *const usual[] = {"NA", "NaN", "nan", "N/A", "n/a", "?", "#N/A"};
    for (size_t i = 0; i < G_N_ELEMENTS(usual) && !notation->own_words_only; i++)
        if (*text == *usual[i] && strcmp(text, usual[i]) == 0)
            return true;
    return false;
}

static bool is_named_missing_word(const gt_notation *notation, const char *text) {
    return notation->missing_words &&
           g_strv_contains((const char *const *)notation->missing_words, text);
}

static bool is_missing_word(const gt_notation *notation, const char *text) {
    return !*text || is_usual_missing_word(notation, text) || is_named_missing_word(notation, text);
}

bool gt_is_missing_by_default(const gt_notation *notation, const char *text) {
    return is_usual_missing_word(notation, text) && !is_named_missing_word(notation, text);
}

bool gt_is_null_word(const char *text) {
    static const char *const words[] = {"null",       "none",
                                        "nil",        "na",
                                        "n.a.",       "n/a",
                                        "nan",        "-nan",
                                        "nat",        "<na>",
                                        "#na",        "#null!",
                                        "\\n",        "unknown",
                                        "missing",    "?",
                                        ".",          "..",
                                        "...",        "-",
                                        "--",         "---",
                                        "\u2013",     "\u2014",
                                        "0000-00-00", "0000-00-00 00:00:00"};
    char first = g_ascii_tolower(*text);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (first == *words[i] && g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    return !text[strspn(text, " ")];
}

bool gt_is_zero_word(const char *text) {
    return !strcmp(text, "-") || !strcmp(text, "\u2013") || !strcmp(text, "\u2014") ||
           !g_ascii_strcasecmp(text, "none") || !g_ascii_strcasecmp(text, "nil");
}

static const gt_field missing_field = {GT_FIELD_MISSING, NAN};
static const gt_field text_field = {GT_FIELD_TEXT, NAN};

G_GNUC_NO_INLINE static gt_field read_unusual(const gt_notation *notation, const char *text) {
    g_autofree char *clean = g_str_is_ascii(text) ? NULL : gt_text_clean(text);
    if (clean)
        text = clean;
    if (is_missing_word(notation, text))
        return missing_field;
    double number = read_typeset(text, notation->decimal_comma, notation->certain);
    return isnan(number) ? text_field : gt_field_of_number(number);
}

/* Most words can be told by their first letter. */
static bool is_plain_word(const gt_notation *notation, char first) {
    return g_ascii_isalpha(first) && first != 'N' && first != 'n' && !notation->missing_words;
}

gt_field gt_notation_read(const gt_notation *notation, const char *text) {
    double number = read_plain(text, notation->decimal_comma);
    gt_field field = isnan(number) ? read_unusual(notation, text) : gt_field_of_number(number);
    for (size_t i = 0; notation->missing_words && notation->missing_words[i]; i++)
        if (field.number == notation->missing_numbers[i])
            return missing_field;
    return notation->point_in_doubt && gt_has_doubtful_point(text) ? text_field : field;
}

bool gt_notation_read_all(const gt_notation *notation, const char *const *texts, size_t count,
                          const char *limit, double *numbers, bool *is_text) {
    bool usual = !notation->decimal_comma && !notation->point_in_doubt && !notation->missing_words;
    bool has_text = false;
    for (size_t i = 0; i < count; i++) {
        const char *text = texts[i];
        gt_field field = text_field;
        if (!is_plain_word(notation, *text)) {
            const char *end = usual && limit ? gt_number_scan(text, limit, &numbers[i]) : NULL;
            if (end && !*end)
                continue;
            field = gt_notation_read(notation, text);
        }
        numbers[i] = field.number;
        if (field.kind == GT_FIELD_TEXT)
            has_text = is_text[i] = true;
    }
    return has_text;
}

void gt_notation_set_missing(gt_notation *notation, const char *words) {
    notation->missing_words = gt_text_split(words);
    notation->own_words_only = !*notation->missing_words[0];
    size_t count = g_strv_length(notation->missing_words);
    notation->missing_numbers = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        if (!gt_number_parse(notation->missing_words[i], &notation->missing_numbers[i]))
            notation->missing_numbers[i] = NAN;
}

void gt_notation_clear(gt_notation *notation) {
    g_strfreev(notation->missing_words);
    g_free(notation->missing_numbers);
    *notation = (gt_notation){0};
}
