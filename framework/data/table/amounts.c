#include "data/table/amounts.h"

#include "base/number.h"

enum {
    MAX_CURRENCY_LETTERS = 3, /* before its sign, as in "US$" */
    MAX_UNIT_LETTERS = 8
};

static const char *const currency_words[] = {"Rs",  "Rp",  "RM",  "kr",  "USD", "EUR", "GBP", "INR",
                                             "JPY", "CNY", "CHF", "AUD", "CAD", "BRL", "MXN", "SEK",
                                             "NOK", "DKK", "PLN", "RUB", "AED", NULL};

/* Other letters straight after digits make a code, such as 136A or 860xx. */
static const char *const attached_units[] = {
    "mg", "g",  "kg", "lb", "lbs",    "oz",      "mm",      "cm",      "m",  "km",  "in",
    "ft", "mi", "ml", "l",  "cc",     "ms",      "s",       "min",     "h",  "mph", "km/h",
    "hp", "kW", "W",  "V",  "mAh",    "Hz",      "MHz",     "GHz",     "KB", "MB",  "GB",
    "TB", "k",  "K",  "M",  "\u00b0", "\u00b0C", "\u00b0F", "m\u00b2", NULL};

static const char *skip_spaces(const char *at) {
    while (*at && g_unichar_isspace(g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    return at;
}

static const char *read_sign(const char *at, gt_amount *amount) {
    gunichar sign = g_utf8_get_char(at);
    bool minus = sign == '-' || sign == 0x2212;
    amount->negative |= minus;
    return minus || sign == '+' ? skip_spaces(g_utf8_next_char(at)) : at;
}

static bool is_currency(gunichar letter) {
    return g_unichar_type(letter) == G_UNICODE_CURRENCY_SYMBOL;
}

/* Adds the letters and signs of a unit to the amount's. Returns what follows them, or NULL if they
 * are too many. */
static const char *read_unit(const char *at, glong max_letters, gt_amount *amount) {
    glong n_letters = 0;
    for (; *at; at = skip_spaces(g_utf8_next_char(at))) {
        gunichar letter = g_utf8_get_char(at);
        bool is_word = g_unichar_isalpha(letter) || letter == 0xb0 /* degree */ ||
                       letter == 0xb2 /* squared */ || (letter == '/' && *amount->unit);
        if (!is_word && letter != '%' && !is_currency(letter))
            break;
        size_t size = strlen(amount->unit);
        n_letters += is_word;
        if (n_letters > max_letters || size + 4 >= sizeof amount->unit)
            return NULL;
        g_unichar_to_utf8(letter, amount->unit + size);
        if (!is_word)
            amount->kind = letter == '%' ? GT_UNIT_PERCENT : GT_UNIT_CURRENCY;
    }
    return at;
}

/* Spaces and apostrophes between digits are kept as "'". */
static const char *read_digits(const char *at, gt_amount *amount) {
    for (size_t size = 0; size + 1 < sizeof amount->digits; size++) {
        const char *next = *at == '\'' ? at + 1 : skip_spaces(at);
        if (next > at && size > 0 && g_ascii_isdigit(*next)) {
            amount->digits[size] = '\'';
            at = next;
        } else if (g_ascii_isdigit(*at) || ((*at == '.' || *at == ',') && g_ascii_isdigit(at[1]))) {
            amount->digits[size] = *at++;
        } else {
            return size > 0 ? skip_spaces(at) : NULL;
        }
    }
    return NULL;
}

bool gt_amount_parse(const char *text, gt_amount *amount) {
    *amount = (gt_amount){0};
    const char *at = skip_spaces(text);
    bool bracketed = *at == '('; /* as accountants write a negative amount */
    at = read_unit(read_sign(at + bracketed, amount), MAX_CURRENCY_LETTERS, amount);
    if (at && g_strv_contains(currency_words, amount->unit)) {
        amount->kind = GT_UNIT_CURRENCY;
        at = skip_spaces(at + (*at == '.'));
    }
    if (!at || (*amount->unit && amount->kind == GT_UNIT_NONE))
        return false;
    at = read_digits(read_sign(at, amount), amount);
    if (!at)
        return false;
    bool attached = g_ascii_isdigit(at[-1]);
    at = read_unit(at, MAX_UNIT_LETTERS, amount);
    if (!at || (bracketed && *at++ != ')'))
        return false;
    amount->negative |= bracketed;
    if (*amount->unit && amount->kind == GT_UNIT_NONE)
        amount->kind =
            g_strv_contains(currency_words, amount->unit) ? GT_UNIT_CURRENCY : GT_UNIT_WORD;
    bool is_code =
        amount->kind == GT_UNIT_WORD && attached && !g_strv_contains(attached_units, amount->unit);
    return !*skip_spaces(at) && !is_code;
}

bool gt_is_bracketed_number(const char *text) {
    gt_amount amount;
    return *text == '(' && gt_amount_parse(text, &amount) && amount.kind == GT_UNIT_NONE;
}

/* Groups have three digits, or two before the last as in India's 12,34,567. */
double gt_amount_number(const gt_amount *amount, gt_mark mark) {
    char decimal = mark == GT_MARK_COMMA ? ',' : '.';
    char plain[sizeof amount->digits];
    size_t size = 0;
    bool in_fraction = false;
    for (const char *at = amount->digits; *at; at++) {
        if (g_ascii_isdigit(*at) || *at == decimal) {
            in_fraction |= *at == decimal;
            plain[size++] = *at == decimal ? '.' : *at;
            continue;
        }
        size_t group = strspn(at + 1, "0123456789");
        bool starts_well = size > 0 && *plain != '0' && strspn(amount->digits, "0123456789") <= 3;
        if (in_fraction || !starts_well || (group != 3 && (group != 2 || at[3] != *at)))
            return NAN;
    }
    plain[size] = '\0';
    double number = 0;
    if (!gt_number_parse(plain, &number))
        return NAN;
    return amount->negative ? -number : number;
}

static size_t singular_size(const char *unit) {
    size_t size = strlen(unit);
    return size - (size > 2 && unit[size - 1] == 's');
}

bool gt_units_match(const char *first, const char *second) {
    size_t size = singular_size(first);
    return size == singular_size(second) && strncmp(first, second, size) == 0;
}
