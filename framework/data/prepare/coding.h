/* Works out which columns a design's terms become for one kind of plugin: numbers, indicators of
 * levels, codes, target encodings, and their products. It follows R's model.matrix. */
#ifndef GT_DATA_PREPARE_CODING_H
#define GT_DATA_PREPARE_CODING_H

#include "data/frame/variable_spec.h"
#include "data/prepare/recipe.h"

/* The flags of a plugin that affect how its rows are prepared. */
#define GT_RECIPE_FLAGS                                                                            \
    ((uint32_t)(GRIDTUNE_SPARSE | GRIDTUNE_MISSING | GRIDTUNE_FACTORS | GRIDTUNE_CONTRASTS |       \
                GRIDTUNE_ALL_LEVELS | GRIDTUNE_SCALE_RESPONSE | GRIDTUNE_ROW_NUMBERS))

/* A prepared column is a product of parts, one for each variable of its term. */
typedef enum gt_part_kind {
    GT_PART_NUMBER,
    GT_PART_POWER,     /* the column of poly() whose degree is `level` */
    GT_PART_WORD,      /* 1 or 0 already, like an indicator */
    GT_PART_INDICATOR, /* of `level` */
    GT_PART_CODE,
    GT_PART_ENCODED, /* a target encoding; with three or more classes, that of class `level` */
    GT_PART_WAS_MISSING
} gt_part_kind;

typedef struct gt_part {
    gt_part_kind kind;
    uint32_t variable;
    uint32_t level;
} gt_part;

/* Column j is the product of parts starts[j] to starts[j + 1] - 1. The last four arrays are those
 * of gridtune_layout. */
typedef struct gt_columns {
    size_t count;
    size_t *starts;
    gt_part *parts;
    GStringChunk *text;
    const char **names;
    uint32_t *n_levels;
    const char ***levels;
} gt_columns;

/* The number of factors that are target-encoded. */
size_t gt_count_encoded(const gt_design *design);

/* The number of columns in one factor's target encoding. */
static inline size_t gt_encoded_width(const gt_design *design) {
    return design->n_classes > 2 ? design->n_classes : 1;
}

/* The number of a factor's levels under these flags: its own and then, if there is one, that of
 * missing values.
 */
size_t gt_coded_levels(const gt_design *design, size_t variable, uint32_t flags);

/* For a dense design. Refuses more than GT_MAX_COLUMNS. */
bool gt_columns_count(const gt_design *design, uint32_t flags, size_t *count, GError **error);
bool gt_columns_make(const gt_design *design, uint32_t flags, gt_columns *columns, GError **error);
/* Indicators and codes are never scaled. */
bool gt_columns_is_numeric(const gt_columns *columns, size_t column);
void gt_columns_clear(gt_columns *columns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_columns, gt_columns_clear)

#endif
