#include "base/number.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* std::from_chars of the C++ standard library, by its name in the platform's ABI. It rounds as
 * strtod does, in much less time, and strtod would take most of the time spent on a file. */
typedef struct conversion {
    const char *end;
    int error;
} conversion;
extern conversion from_chars(const char *text, const char *end, double *number,
                             int format) __asm__("_ZSt10from_charsPKcS0_RdSt12chars_format");

/* Likewise std::to_chars, which finds the fewest digits in one pass. */
extern conversion to_chars(char *text, char *end, double number,
                           int format) __asm__("_ZSt8to_charsPcS_dSt12chars_format");

enum {
    SCIENTIFIC = 1,
    FIXED = 2,
    FIXED_OR_SCIENTIFIC = 3
};

gt_number_text gt_number_format(double number) {
    gt_number_text result = {0};
    bool plain = number == 0 || (fabs(number) >= 1e-4 && fabs(number) < 1e16);
    to_chars(result.text, result.text + sizeof result.text - 1, number, plain ? FIXED : SCIENTIFIC);
    return result;
}

const char *gt_number_scan(const char *text, const char *limit, double *number) {
    /* Signs come at random, so a branch on them would cost nearly as much as all the rest. */
    static const double signs[] = {1, -1};
    bool negative = *text == '-';
    const char *digits = text + (negative | (*text == '+'));
    double size = 0;
    conversion done = from_chars(digits, limit, &size, FIXED_OR_SCIENTIFIC);
    /* It gives no value out of range, where a number too small to hold is to be zero. */
    if (done.error == ERANGE)
        size = strtod(digits, NULL);
    *number = signs[negative] * size;
    return done.error != EINVAL && *digits != '-' && isfinite(size) ? done.end : NULL;
}

bool gt_number_parse(const char *text, double *number) {
    const char *end = gt_number_scan(text, text + strlen(text), number);
    return end && *end == '\0';
}

locale_t gt_use_c_locale(void) {
    /* The C library answers this request with its one built-in object, which needs no freeing. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}
