/* The words that reports use for a plugin's flags and for the types of its parameters. */
#ifndef GT_REPORT_CONTENT_CAPABILITIES_H
#define GT_REPORT_CONTENT_CAPABILITIES_H

#include <gridtune/plugin.h>

typedef struct gt_capability {
    uint32_t flags;    /* a plugin has the capability if it has any of these, */
    uint32_t needs;    /* and all of these */
    const char *key;   /* in JSON */
    const char *label; /* in text */
} gt_capability;

bool gt_has_capability(const gridtune_plugin *table, const gt_capability *capability);

/* Ends with an entry of zeros. */
extern const gt_capability gt_capabilities[];

/* The name of each type of parameter. */
extern const char *const gt_parameter_type_names[];

#endif
