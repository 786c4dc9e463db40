/* The names of a factor's levels, or of the classes. */
#ifndef GT_DATA_FRAME_LEVELS_H
#define GT_DATA_FRAME_LEVELS_H

#include "base/notes.h"
#include "data/table/notation.h"

#include <glib.h>

/* Start with `{0}`, which has no levels. */
typedef struct gt_levels {
    size_t count;
    char **names;
    GHashTable *by_name;
    GHashTable *by_likeness; /* the same but for case, or the same number */
    bool spelling_matters;   /* two levels are the same number, as 1.1 and 1.10 are */
} gt_levels;

/* The level that a field of a file names. `number` is what it reads as, or NaN. */
char *gt_level_name(const char *text, double number);

/* Takes `names`, which ends with NULL. False if a name is there twice. */
bool gt_levels_init(gt_levels *levels, char **names);

typedef enum gt_match {
    GT_MATCH_NONE,
    GT_MATCH_SAME, /* the name, or its whole number written another way */
    GT_MATCH_LOOSE /* in another case or spelling, and no other level is */
} gt_match;

/* `number` is what `text` reads as in its file. `text` is NULL for a number that was never text. */
gt_match gt_levels_find(const gt_levels *levels, const char *text, double number, size_t *code);

/* Finds a level that has a final full stop more or less than `text`: "Yes" from "Yes.". */
gt_match gt_levels_find_but_for_stop(const gt_levels *levels, const char *text, size_t *code);

/* 1 for "true" and 0 for "false", in any case; otherwise NaN. */
double gt_read_boolean(const char *text);

/* Where the levels say yes and no, finds one from another way to say it: "True" from "1". */
gt_match gt_levels_find_flag(const gt_levels *levels, const char *text, size_t *code);

/* Warns of levels that differ only in case, or as little. `name` is the variable's. */
void gt_warn_of_case(const gt_levels *levels, const char *name, gt_notes *notes);

void gt_levels_clear(gt_levels *levels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_levels, gt_levels_clear)

#endif
