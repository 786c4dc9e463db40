/* Small helpers for the parameters of the plugins that wrap a boosting library. */
#ifndef PLUGINS_COMMON_BOOSTER_VALUES_H
#define PLUGINS_COMMON_BOOSTER_VALUES_H

#include "common/number_text.h"

#include <gridtune/plugin.h>

#include <string.h>

/* The libraries keep whole numbers as `int`. */
#define LARGEST_INT "2147483647"

static inline bool is_word(gridtune_value value, const char *word) {
    return value.word && strcmp(value.word, word) == 0;
}

static inline bool has_text(gridtune_value value) {
    return value.word && *value.word;
}

#endif
