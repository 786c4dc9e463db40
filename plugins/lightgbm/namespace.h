/* A link namespace with its own C and C++ run-time libraries. There is one, for the life of the
 * process. */
#ifndef PLUGINS_LIGHTGBM_NAMESPACE_H
#define PLUGINS_LIGHTGBM_NAMESPACE_H

#include <stddef.h>

/* A symbol's name, and the pointer that is to hold its address. */
typedef struct namespace_symbol {
    const char *name;
    void *pointer;
} namespace_symbol;

/* Makes the namespace from `root`, which links the C library and whose symbols come before all
 * others, finds those of them that are listed, and opens a library in it with its printing
 * discarded. Call it once. On NULL, `*reason` says why, until the thread's next use of the dynamic
 * linker. */
void *namespace_open(const char *root, const namespace_symbol *of_root, const char *file,
                     const char **reason);

/* Fills in a list that ends with a NULL name. Returns the first name that is missing, or NULL. */
const char *namespace_find(void *library, const namespace_symbol *symbols);

/* Readies the calling thread for calls into the namespace. */
void namespace_enter(void);

#endif
