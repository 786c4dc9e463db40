/* A plugin's description: its texts, flags and parameters. A worker loads the plugin and sends this
 * back, so that the caller's process can plan a search without loading any model's library. */
#ifndef GT_PLUGIN_PLUGIN_INFO_H
#define GT_PLUGIN_PLUGIN_INFO_H

#include "base/writer.h"
#include "space/schema/schema.h"

typedef struct gt_plugin_info {
    gridtune_plugin table; /* its texts and flags; every function is NULL */
    gt_schema *schema;
    bool can_save;
    bool can_export;
    bool can_estimate;
    bool can_suggest;
    bool evaluates;  /* it returns scores, and makes no predictions or models */
    gt_writer bytes; /* these three hold what `table` points to */
    gridtune_parameter *parameters;
    gridtune_citation *citations;
} gt_plugin_info;

void gt_plugin_info_write(const gridtune_plugin *table, gt_writer *writer);
gt_plugin_info *gt_plugin_info_read(gt_reader reader, GError **error);
void gt_plugin_info_free(gt_plugin_info *info);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_plugin_info, gt_plugin_info_free)

#endif
