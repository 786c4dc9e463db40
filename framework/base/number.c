#include "base/number.h"

#include "base/system/simd.h"

#include <glib.h>
#include <string.h>

static double rounded(double number, const char *format) {
    gt_number_text digits;
    return g_ascii_strtod(g_ascii_formatd(digits.text, sizeof digits.text, format, number), NULL);
}

gt_number_text gt_number_label(double number) {
    bool is_short = rounded(number, "%.15g") == number;
    bool is_exact_count = number == floor(number) && fabs(number) <= 0x1p53;
    return gt_number_format(is_short || is_exact_count ? number : rounded(number, "%.7g"));
}

GT_VECTORISED static bool are_finite(const double *numbers, size_t count) {
    size_t n_finite = 0;
    for (size_t i = 0; i < count; i++)
        n_finite += fabs(numbers[i]) < INFINITY;
    return n_finite == count;
}

bool gt_are_finite(const double *numbers, size_t count) {
    return are_finite(numbers, count);
}

bool gt_number_parse(const char *text, double *number) {
    const char *end = gt_number_scan(text, text + strlen(text), number);
    return end && *end == '\0';
}

locale_t gt_use_c_locale(void) {
    /* The C library answers this request with its one built-in object, which needs no freeing. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}
