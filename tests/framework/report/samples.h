/* Small files for the model "dial", whose answers follow from them by hand. */
#ifndef TESTS_REPORT_SAMPLES_H
#define TESTS_REPORT_SAMPLES_H

#include "support/support.h"

#define assert_lacks(text, part)                                                                   \
    ck_assert_msg(!strstr(text, part), "\"%s\" is in \"%.1500s\"", part, text)

/* y = 2x + 1, so with slope=2 every row is off by the same |shift - 1|. */
static inline const char *line_file(void) {
    return write_file("line.csv", "x,y\n0.5,2\n3.25,7.5\n1.5,4\n2.75,6.5\n0.25,1.5\n4.5,10\n"
                                  "2.25,5.5\n1.25,3.5\n3.5,8\n0.75,2.5\n");
}

/* With the default dial, x is the probability of "yes". It is wrong on rows 3, 6 and 8: one false
 * "no" and two false "yes". */
static inline const char *coin_file(void) {
    return write_file("coin.csv", "x,note,y\n0.125,5,no\n0.875,3,yes\n0.25,8,yes\n0.375,1,no\n"
                                  "0.75,4,yes\n0.625,9,no\n0.125,2,no\n0.875,7,no\n");
}

/* A gridtune_write_fn that appends to a GString. */
static inline bool collect(const char *text, size_t size, void *all) {
    g_string_append_len(all, text, (gssize)size);
    return true;
}

/* The output of a line that must succeed. */
#define OUTPUT(...) output_of(shell(__VA_ARGS__))
static inline const char *output_of(outcome run) {
    ck_assert_msg(run.status == 0, "status %d: %.1500s", run.status, run.err);
    return run.out;
}

#endif
