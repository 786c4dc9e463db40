/* Numbers as text. Every entry point puts its thread in the C locale, so printf and strtod are
 * safe to use throughout. */
#ifndef GT_BASE_NUMBER_H
#define GT_BASE_NUMBER_H

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* Whether values with this standard deviation and mean differ only as rounding makes them, as 0.3
 * and 0.1 + 0.2 do. The limit allows for a few steps of arithmetic, and for printing in 15 digits.
 */
static inline bool gt_is_rounding_noise(double spread, double mean) {
    return spread <= 64 * DBL_EPSILON * fabs(mean);
}

bool gt_are_finite(const double *numbers, size_t count);

typedef struct gt_number_text {
    char text[32];
} gt_number_text;

/* The fewest digits that read back as the same number, in any locale. */
gt_number_text gt_number_format(double number);
/* For people: the same, unless it takes more digits than anyone types, as 0.3 / 6 does. It then has
 * seven. */
gt_number_text gt_number_label(double number);

/* Reads the finite decimal number that `text` starts with, and returns its end; or NULL if there is
 * none. Unlike strtod it takes no hex, infinity, NaN or blanks. `limit` is at or past the end of
 * the text, and the bytes up to it can be read. */
const char *gt_number_scan(const char *text, const char *limit, double *number);

/* The whole of `text` as a finite decimal number: no hex, infinity, NaN or blanks. */
bool gt_number_parse(const char *text, double *number);

/* Puts this thread in the C locale, and returns the one to give back to uselocale. */
locale_t gt_use_c_locale(void);

#endif
