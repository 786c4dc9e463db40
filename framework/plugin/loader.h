/* Loads a plugin into this process, and checks its table. */
#ifndef GT_PLUGIN_LOADER_H
#define GT_PLUGIN_LOADER_H

#include "plugin/source.h"

typedef struct gt_chain gt_chain;

/* A plugin in this process, with its table brought to the present size. */
typedef struct gt_plugin {
    gridtune_plugin table;
    gridtune_parameter *parameters; /* the copies that `table` points to */
    gridtune_citation *citations;
    int (*blas_threads)(void); /* NULL unless it links OpenBLAS */
    void (*set_blas_threads)(int);
    gt_chain *chain; /* NULL unless it is a chain: see chain.h */
} gt_plugin;

gt_plugin *gt_plugin_load(const gt_source *source, GError **error);
void gt_plugin_free(gt_plugin *plugin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_plugin, gt_plugin_free)

#endif
