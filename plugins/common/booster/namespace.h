/* Loads a library with dlmopen, so that it gets C and C++ run-time libraries of its own. A plugin
 * has one such namespace, which lasts as long as the process.
 *
 * A plain dlopen is not enough. With workers=0 a fit runs in the caller's process, which may
 * already hold the system's libstdc++, as R or a program that has loaded LIBSVM does. conda-forge's
 * libraries need a newer one, so dlopen fails there with "version CXXABI_1.3.15 not found". The
 * namespace also keeps the library's global state apart from that of a caller that uses the library
 * itself, and hides the errors that it prints at any verbosity. */
#ifndef PLUGINS_COMMON_BOOSTER_NAMESPACE_H
#define PLUGINS_COMMON_BOOSTER_NAMESPACE_H

#include "common/booster/gomp_shim.h"

#include <stddef.h>

/* A symbol's name, and the pointer that is to hold its address. */
typedef struct namespace_symbol {
    const char *name;
    void *pointer;
} namespace_symbol;

typedef struct namespace_library {
    const char *const *files;          /* its file's names, in the order to try; ends with NULL */
    const namespace_symbol *symbols;   /* ends with a NULL name */
    const char *needs;                 /* what to install, for the message if it cannot be used */
    gomp_shim_settings **shim;         /* gets the settings of the namespace's shim */
    void (*on_load)(const char *path); /* called once, when the symbols have been found */
} namespace_library;

/* Loads the library on the first call, and prepares the calling thread for calls into it. Whatever
 * it prints is discarded. Returns NULL, or a lasting text that says why it cannot be used. */
const char *namespace_enter(const namespace_library *library);

#endif
