/* Compares names and levels, and shows them in messages. Only gt_text_fold needs valid UTF-8. */
#ifndef GT_DATA_TABLE_TEXT_H
#define GT_DATA_TABLE_TEXT_H

#include <glib.h>
#include <stdbool.h>

/* `text` composed (NFC), with every kind of space made plain and none at its ends. */
char *gt_text_clean(const char *text);

/* A key that is the same for texts which differ only in case or in the width of letters. */
char *gt_text_fold(const char *text);

/* The cleaned items of a list with commas between. An item may be in backquotes. */
char **gt_text_split(const char *list);

typedef struct gt_quoted {
    char text[256];
} gt_quoted;

/* The start of `text` on one line, in double quotes. */
gt_quoted gt_quote(const char *text);

static inline const char *gt_plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* The first few items of what may be a long list. Start with `{0}`. */
typedef struct gt_listing {
    size_t count;
    GString *text;
} gt_listing;

void gt_listing_add(gt_listing *listing, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "a, b, c and 4 more". Call it once. */
const char *gt_listing_finish(gt_listing *listing);
void gt_listing_clear(gt_listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_listing, gt_listing_clear)

#endif
