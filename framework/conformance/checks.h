/* The list of checks that hold a plugin to the contract of plugin.h. They run in the runner that
 * has loaded the plugin. A new check is a function in one of this folder's files,
 * and an entry in checks.c. */
#ifndef GT_CONFORMANCE_CHECKS_H
#define GT_CONFORMANCE_CHECKS_H

#include "conformance/messages.h"

typedef struct gt_check {
    const char *name;
    const char *claim;  /* what holds if it passes */
    const char *advice; /* for when it fails */
    bool basic;         /* the later checks make no sense if this one fails */
} gt_check;

/* NULL past the last. The first is that the plugin loads and describes itself properly. */
const gt_check *gt_check_at(size_t index);

/* The gt_check_handler of every runner that can be asked for a check. */
void gt_check_run(const gt_plugin *plugin, gt_transport *transport, gt_reader *message);

#endif
