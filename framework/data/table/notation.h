/* How a file writes its numbers and its missing values. */
#ifndef GT_DATA_TABLE_NOTATION_H
#define GT_DATA_TABLE_NOTATION_H

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef enum gt_field_kind {
    GT_FIELD_NUMBER,
    GT_FIELD_MISSING,
    GT_FIELD_TEXT /* anything else, an infinity included */
} gt_field_kind;

/* What one field of a table reads as. */
typedef struct gt_field {
    gt_field_kind kind;
    double number; /* finite, or NaN if the field is not a number */
} gt_field;

static inline gt_field gt_field_of_number(double number) {
    if (isfinite(number))
        return (gt_field){GT_FIELD_NUMBER, number};
    return (gt_field){isnan(number) ? GT_FIELD_MISSING : GT_FIELD_TEXT, NAN};
}

/* A decimal mark. */
typedef enum gt_mark {
    GT_MARK_UNKNOWN,
    GT_MARK_POINT,
    GT_MARK_COMMA
} gt_mark;

/* `{0}` has a decimal point and the usual words for missing. */
typedef struct gt_notation {
    bool decimal_comma;
    bool certain; /* of the decimal mark, so that the other mark can be taken to group digits */
    bool point_in_doubt; /* so that "1.234" is no number */
    bool own_words_only;
    char **missing_words;
    double *missing_numbers; /* each of those words as a number, or NaN */
} gt_notation;

/* `words` is the option "na". */
void gt_notation_set_missing(gt_notation *notation, const char *words);
void gt_notation_clear(gt_notation *notation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_notation, gt_notation_clear)

/* Whether `text` is a word such as "NA", which is missing by default and not because the option
 * "na" names it. Such a word may also be a real value. */
bool gt_is_missing_by_default(const gt_notation *notation, const char *text);

/* Whether `text` is blank, or a word such as "NULL", "None" or "-". Among numbers or dates these
 * mark a missing value; among text they are values. */
bool gt_is_null_word(const char *text);
/* Whether it is one of those that may also stand for 0, as "-" does in accounts. */
bool gt_is_zero_word(const char *text);

/* `text` has no plain spaces at its ends. */
gt_field gt_notation_read(const gt_notation *notation, const char *text);

/* The same for many texts. `limit` is the end of a block that holds them all, or NULL. `is_text`
 * starts as false, and is set where a field is text. Returns whether any is. */
bool gt_notation_read_all(const gt_notation *notation, const char *const *texts, size_t count,
                          const char *limit, double *numbers, bool *is_text);

/* Whether `text` is a number with this decimal mark, and the other one for thousands. */
bool gt_is_number(const char *text, bool decimal_comma);

/* As "1.234" is: about one, or over a thousand. */
static inline bool gt_has_doubtful_point(const char *text) {
    return strchr(text, '.') && gt_is_number(text, false) && gt_is_number(text, true);
}

static inline bool gt_is_any_number(const char *text) {
    return gt_is_number(text, false) || gt_is_number(text, true);
}

#endif
