/* The nonzero entries of a matrix, line by line. It is made in four steps: start, tally each entry,
 * place, and append each entry. */
#ifndef PLUGINS_COMMON_COMPRESSED_H
#define PLUGINS_COMMON_COMPRESSED_H

#include <gridtune/plugin.h>

/* Line i has entries starts[i] to starts[i + 1] - 1, in the order in which they were appended. */
typedef struct compressed {
    size_t n_lines;
    size_t *starts;
    uint32_t *places; /* along the line */
    double *values;
} compressed;

static inline bool compressed_start(gridtune_call *call, gridtune_scope scope, compressed *lines,
                                    size_t n_lines) {
    *lines = (compressed){.n_lines = n_lines,
                          .starts = call->allocate(call, scope, n_lines + 2, sizeof(size_t))};
    return lines->starts != NULL;
}

/* Each line's number of entries, from 0, until they are placed. */
static inline size_t *compressed_tallies(const compressed *lines) {
    return lines->starts + 2;
}

/* Leaves each line's start in starts[i + 1], which appending then brings to its end. */
static inline bool compressed_place(gridtune_call *call, gridtune_scope scope, compressed *lines) {
    for (size_t i = 0; i < lines->n_lines; i++)
        lines->starts[i + 2] += lines->starts[i + 1];
    size_t n_entries = lines->starts[lines->n_lines + 1];
    lines->places = call->allocate(call, scope, n_entries, sizeof *lines->places);
    lines->values = call->allocate(call, scope, n_entries, sizeof *lines->values);
    return lines->places && lines->values;
}

static inline void compressed_append(const compressed *lines, size_t line, size_t place,
                                     double value) {
    size_t e = lines->starts[line + 1]++;
    lines->places[e] = (uint32_t)place;
    lines->values[e] = value;
}

static inline void compressed_release(gridtune_call *call, compressed lines) {
    call->release(call, lines.starts);
    call->release(call, lines.places);
    call->release(call, lines.values);
}

#endif
