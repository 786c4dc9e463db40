/* Switches the calling thread to the "C" locale for a while. The libraries' texts have a decimal
 * point, whatever the caller's locale. */
#ifndef PLUGINS_COMMON_C_LOCALE_H
#define PLUGINS_COMMON_C_LOCALE_H

#include <locale.h>

/* Returns the locale to restore. glibc makes its constant "C" without allocating. */
static inline locale_t enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void leave_c_locale(locale_t caller_locale) {
    freelocale(uselocale(caller_locale));
}

#endif
