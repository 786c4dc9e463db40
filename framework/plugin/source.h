/* Finds a plugin by its name or path, without loading it. A plugin is a shared object, a table that
 * the calling program supplies, or one that a worker program serves. */
#ifndef GT_PLUGIN_SOURCE_H
#define GT_PLUGIN_SOURCE_H

#include "base/error.h"

#include <gridtune/plugin.h>

/* Where to look before GRIDTUNE_PLUGIN_PATH and the installation. Each may be NULL. */
typedef struct gt_plugin_settings {
    char *dirs;           /* with ":" between */
    GArray *own;          /* of const gridtune_plugin *: the caller's tables */
    GHashTable *programs; /* from a model's name to the argv of the worker that serves it */
} gt_plugin_settings;

/* A caller's table, a file, or a worker program. A chain's source is its model's, with its steps.
 */
typedef struct gt_source {
    const gridtune_plugin *table;
    char *path;
    /* A worker program that fits it, and the name that it serves it by. `path` is then NULL, and
     * so is `table`, unless the caller has it too. */
    GStrv program;
    char *served_name;
    char *open_parameters; /* for gt_open_parameters_add; may be NULL */
    size_t n_steps;
    struct gt_source *steps;
} gt_source;

/* `model` is a name, a path if it holds a "/", or several of those with "+" between. */
bool gt_source_find(const char *model, const gt_plugin_settings *settings, gt_source *source,
                    GError **error);
/* Whether some part is a table that only the calling process has. */
bool gt_source_needs_caller(const gt_source *source);
gt_source gt_source_copy(const gt_source *source);
void gt_source_clear(gt_source *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_source, gt_source_clear)

/* The names of all that can be found, sorted. */
GStrv gt_plugin_names(const gt_plugin_settings *settings);
bool gt_is_plugin_name(const char *name);
/* Whether it is the name of a plugin or of a chain. */
bool gt_is_model_name(const char *name);

#endif
