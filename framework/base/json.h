/* Jansson, with automatic clean-up: `g_autoptr(json_t)`. */
#ifndef GT_BASE_JSON_H
#define GT_BASE_JSON_H

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

#endif
