/* The names of a factor's levels, or of the classes. */
#ifndef GT_DATA_LEVELS_H
#define GT_DATA_LEVELS_H

#include "data/notation.h"

#include <glib.h>

/* Start with `{0}`, which has no levels. */
typedef struct gt_levels {
    size_t count;
    char **names;
    GHashTable *by_name;
    GHashTable *by_likeness; /* the same but for case, or the same number */
} gt_levels;

/* Takes `names`, which ends with NULL. False if a name is there twice. */
bool gt_levels_init(gt_levels *levels, char **names);

typedef enum gt_match {
    GT_MATCH_NONE,
    GT_MATCH_SAME,      /* the name, or its number written another way */
    GT_MATCH_OTHER_CASE /* and no other level is */
} gt_match;

/* `number` is what `text` reads as in its file. */
gt_match gt_levels_find(const gt_levels *levels, const char *text, double number, size_t *code);

void gt_levels_clear(gt_levels *levels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_levels, gt_levels_clear)

#endif
