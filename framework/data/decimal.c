#include "data/decimal.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    MOST_DIGITS = 19,  /* that always fit in 64 bits */
    MOST_EXPONENT = 27 /* of a power of ten that is exact in 64 bits */
};

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/* Past MOST_DIGITS, `*value` wraps round. */
static const char *add_digits(const char *at, uint64_t *value) {
    uint64_t sum = *value;
    for (; is_digit(*at); at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    *value = sum;
    return at;
}

static const char *scan_exponent(const char *at, long *exponent) {
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
    uint64_t size = 0;
    const char *end = add_digits(digits, &size);
    long capped = end - digits > 4 ? G_MAXINT32 : (long)size;
    *exponent += at[1] == '-' ? -capped : capped;
    return end > digits ? end : at;
}

/* whole * 10^exponent where one operation on exact operands rounds it correctly (Clinger, 1990).
 * That covers nearly all data, and strtod alone would take most of the time spent on a file. */
static bool scale_exactly(uint64_t whole, long exponent, double *number) {
    static const long double powers[MOST_EXPONENT + 1] = {
        1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
        1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
        1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    static const double short_powers[DBL_DIG + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (whole >> DBL_MANT_DIG == 0 && exponent <= 0 && exponent >= -DBL_DIG) {
        *number = (double)(int64_t)whole / short_powers[-exponent];
        return true;
    }
    if (LDBL_MANT_DIG < 64 || labs(exponent) > MOST_EXPONENT)
        return false;
    long double wide = exponent < 0 ? whole / powers[-exponent] : whole * powers[exponent];
    *number = (double)wide;
    /* Rounding a second time can go wrong only from halfway between two doubles. */
    long double mirrored = wide + (wide - *number);
    return mirrored == wide || (double)mirrored != mirrored;
}

static size_t count_leading_zeros(const char *digits, char decimal_mark) {
    size_t count = 0;
    for (const char *at = digits;
         *at == '0' || (*at == decimal_mark && at == digits + (*digits == '0')); at++)
        count += *at == '0';
    return count;
}

static bool convert(const char *digits, const char *end, double *number) {
    g_autofree char *copy = g_strndup(digits, (size_t)(end - digits));
    *number = strtod(g_strdelimit(copy, ",", '.'), NULL);
    return isfinite(*number);
}

const char *gt_scan_number(const char *text, char decimal_mark, double *number) {
    static const double signs[] = {1, -1};
    const char *digits = text + ((*text == '-') | (*text == '+'));
    uint64_t whole = 0;
    const char *mark = add_digits(digits, &whole);
    const char *last = *mark == decimal_mark ? add_digits(mark + 1, &whole) : mark;
    long exponent = last > mark ? mark + 1 - last : 0;
    size_t n_digits = (size_t)(mark - digits - exponent);
    if (n_digits == 0)
        return NULL;
    const char *end = scan_exponent(last, &exponent);
    bool fits = n_digits <= MOST_DIGITS ||
                n_digits - count_leading_zeros(digits, decimal_mark) <= MOST_DIGITS;
    double size = 0;
    if (!(fits && scale_exactly(whole, exponent, &size)) && !convert(digits, end, &size))
        return NULL;
    *number = size * signs[*text == '-'];
    return end;
}
