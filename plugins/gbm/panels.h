/* A split's binned rows, laid out for building histograms. Features are grouped into panels whose
 * histograms fit the first-level cache. Within one, each row lists the cells that it falls in. A
 * sparse panel leaves out every feature's commonest bin, which is found by subtraction. */
#ifndef PLUGINS_GBM_PANELS_H
#define PLUGINS_GBM_PANELS_H

#include "common/tree/bins.h"

enum {
    GBM_CHUNK = 8,        /* a sparse row's list is padded to a multiple of this, */
    GBM_WASTE_CELLS = 32, /* with cells from these, at the start of the panel */
    GBM_CELL_PADDING = 16
};

typedef struct gbm_feature {
    const tree_bins *bins;
    uint32_t first_cell; /* within the panel */
    uint32_t n_bins;
    uint32_t commonest;
    uint32_t n_listed; /* rows in the other bins */
} gbm_feature;

typedef struct gbm_panel {
    gbm_feature *features; /* the ordered ones first */
    size_t n_features;
    size_t n_ordered;
    size_t first_cell;  /* within a whole histogram */
    size_t ordered_end; /* where the ordered features' cells end, padded */
    size_t n_cells;     /* with room for a vector to overrun the last feature */
    size_t width; /* in a dense panel, the length of every row's list: 4, 8 or 12. Otherwise 0 */
    uint32_t *starts; /* in a sparse one, row i has chunks starts[i] to starts[i + 1] - 1 */
    uint16_t *cells;
} gbm_panel;

typedef struct gbm_panels {
    gbm_panel *items;
    size_t count;
    size_t n_cells;       /* in a whole histogram */
    size_t cells_per_row; /* listed, on average */
} gbm_panels;

/* The group's panels, from its memo if they are there; or NULL. They leave out the features that
 * cannot put `min_rows` on each side. */
const gbm_panels *gbm_panels_of(gridtune_call *call, const gridtune_rows *rows, size_t min_rows);

#endif
