/* One panel's part of a node's histogram. An ordered feature's cells hold running totals, so each
 * is the left side of a split; a factor's hold one level each. */
#ifndef PLUGINS_GBM_HISTOGRAM_H
#define PLUGINS_GBM_HISTOGRAM_H

#include "common/isa.h"
#include "common/tree/cell.h"
#include "gbm/panels.h"

enum {
    GBM_LOOK_AHEAD = 16
};

typedef struct gbm_histogram {
    tree_cell *cells;
    tree_cell *counts; /* their weights are numbers of rows; the same as `cells` if unweighted */
    tree_cell total;
    uint32_t n_rows;
} gbm_histogram;

/* A factor's cell stands for sending left the levels whose mean is no higher than its own. */
typedef struct gbm_choice {
    float gain; /* times the node's weight; not positive if there is no split */
    uint32_t cell;
} gbm_choice;

static inline float gbm_level_mean(tree_cell level) {
    return (float)tree_cell_sum(level) / (float)tree_cell_weight(level);
}

/* Each takes whole histograms, and touches only the panel's cells. */
typedef struct gbm_histogram_routines {
    /* `of_rows` has each row's own cell, and `total` is their sum over `rows`, after which
     * GBM_LOOK_AHEAD more rows must follow. */
    void (*build)(const gbm_panel *panel, const uint32_t *rows, size_t n_rows,
                  const tree_cell *of_rows, tree_cell total, tree_cell *cells);
    void (*subtract)(const gbm_panel *panel, tree_cell *whole, const tree_cell *part);
    gbm_choice (*search)(const gbm_panel *panel, const gbm_histogram *histogram, int32_t min_rows);
} gbm_histogram_routines;

ISA_DECLARE(gbm_histogram_routines, gbm_histograms);

#endif
