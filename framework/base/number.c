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

bool gt_number_parse(const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && text[strspn(text, "0123456789+-.eE")] == '\0' &&
           isfinite(*number);
}

locale_t gt_use_c_locale(void) {
    /* The C library answers this request with its one built-in object, which needs no freeing. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}
