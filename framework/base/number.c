#include "base/number.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gt_number_text gt_number_format(double number) {
    gt_number_text result;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        g_snprintf(result.text, sizeof result.text, "%.*g", digits, number);
        if (strtod(result.text, NULL) == number)
            break;
    }
    return result;
}

const char *gt_number_scan(const char *text, double *number) {
    const char *digits = text + ((*text == '-') | (*text == '+'));
    *number = 0;
    if ((!g_ascii_isdigit(*digits) && *digits != '.') ||
        ((digits[1] | ' ') == 'x' && *digits == '0'))
        return NULL;
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && isfinite(*number) ? end : NULL;
}

bool gt_number_parse(const char *text, double *number) {
    const char *end = gt_number_scan(text, number);
    return end && *end == '\0';
}

locale_t gt_use_c_locale(void) {
    /* The C library answers this request with its one built-in object, which needs no freeing. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}
