/* Keeps the end of what a program prints, in a fixed amount of memory. */
#ifndef PLUGINS_COMMAND_OUTPUT_H
#define PLUGINS_COMMAND_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

enum {
    TAIL_BYTES = 4096
};

/* Start with `{0}`. Blank lines and repeated blanks are left out, so they push nothing away. */
typedef struct output_tail {
    char text[TAIL_BYTES];
    size_t size;
} output_tail;

void output_append(output_tail *tail, const char *bytes, size_t size);

/* The last `n_lines` lines, with " | " between them, as valid UTF-8. If that is long it is cut, and
 * starts with "...". The caller frees it with g_free. */
char *output_last_lines(const output_tail *tail, size_t n_lines);

#endif
