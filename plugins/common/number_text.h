/* Writes a parameter's number for a library or a program. */
#ifndef PLUGINS_COMMON_NUMBER_TEXT_H
#define PLUGINS_COMMON_NUMBER_TEXT_H

#include "common/c_locale.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct number_text {
    char digits[32];
} number_text;

/* The fewest digits that read back as the same number. Another program may not round a longer text
 * correctly, so it gets the digits that were typed. */
static inline number_text format_number(double number) {
    number_text text;
    locale_t caller_locale = enter_c_locale();
    for (int n_digits = DBL_DIG; n_digits <= DBL_DECIMAL_DIG; n_digits++) {
        snprintf(text.digits, sizeof text.digits, "%.*g", n_digits, number);
        if (strtod(text.digits, NULL) == number)
            break;
    }
    leave_c_locale(caller_locale);
    return text;
}

#endif
