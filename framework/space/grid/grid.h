/* A grid: the parameter names and values that a caller gave, before any model has checked them.
 * Text such as "cost=1,10", a grid file and the gridtune_grid calls all fill one. */
#ifndef GT_SPACE_GRID_GRID_H
#define GT_SPACE_GRID_GRID_H

#include "data/table/table.h"

typedef enum gt_item_kind {
    GT_ITEM_NONE,
    GT_ITEM_SYNTAX, /* `text` is in the value syntax, and may give many values */
    GT_ITEM_FIELD,  /* `text` is a file's field: syntax, but one word where any text is allowed */
    GT_ITEM_WORD,   /* `text` is one value */
    GT_ITEM_REAL,
    GT_ITEM_INTEGER,
    GT_ITEM_BOOLEAN
} gt_item_kind;

/* Who gave an item. A stored one is left out if no model has its parameter, and is never taken for
 * a template, since that names a program. */
typedef enum gt_item_source {
    GT_FROM_CALLER,
    GT_FROM_RUN,
    GT_FROM_CANDIDATE /* stored too, and gives way to the caller's value */
} gt_item_source;

/* What one call, one field or one NAME=VALUES gives a parameter. */
typedef struct gt_item {
    gt_item_kind kind;
    double number;
    const char *text;
    gt_item_source source;
    bool widens; /* it adds to the values that would be tried without it, defaults included */
} gt_item;

typedef struct gt_grid_entry {
    const char *name;
    gt_item item;
} gt_grid_entry;

/* One explicit candidate. */
typedef struct gt_grid_row {
    size_t first; /* its entries in `fields` */
    size_t end;
    size_t line; /* in the file, or else the row's number; from 1 */
} gt_grid_row;

/* The candidates are each row with each combination of the crossed values. Within one grid, equal
 * names are the same pointer. */
typedef struct gridtune_grid {
    GArray *crossed;    /* of gt_grid_entry, in the order given */
    GArray *rows;       /* of gt_grid_row */
    GArray *fields;     /* of gt_grid_entry, row after row */
    GPtrArray *columns; /* the names that the rows use, in order */
    GPtrArray *keys;    /* the names that were marked as sharing keys */
    const char *file;   /* that the rows came from; NULL if none */
    GStringChunk *texts;
    GString *syntax; /* see gridtune_grid_text */
} gt_grid;

gt_grid *gt_grid_new(void);
void gt_grid_free(gt_grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_grid, gt_grid_free)

/* Adds to the last row or, while there is none, to the crossed values. Texts are copied. */
void gt_grid_add(gt_grid *grid, const char *name, gt_item item);
void gt_grid_add_row(gt_grid *grid, size_t line);
void gt_grid_add_column(gt_grid *grid, const char *name);
void gt_grid_mark_key(gt_grid *grid, const char *name);

/* Gathers "cost=1,10 MODEL:gamma=2^-3:0", the rows of a grid file and a caller's grid into a new
 * grid. Each may be NULL. */
gt_grid *gt_grid_gather(const char *values, const gt_table *file, const gt_grid *given,
                        GError **error);

/* Adds the rows of `from` to a grid that has none. */
bool gt_grid_copy_rows(gt_grid *grid, const gt_grid *from, GError **error);

/* For gt_grid_gather: adds the rows of a table. */
bool gt_grid_add_table(gt_grid *grid, const gt_table *file, GError **error);

#endif
