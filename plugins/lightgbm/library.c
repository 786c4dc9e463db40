/* LightGBM is opened in a link namespace of its own, with its own C and C++ run-time libraries.
 * Its builds often need a newer libstdc++ than the one that the process already holds. The
 * namespace also keeps its thread count and its printing apart from the caller's. */
#include "lightgbm/library.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define LIBRARY_FILE "lib_lightgbm.so"

static lightgbm_library library;
static char refusal[512];

/* From the namespace's own C library. */
static struct {
    locale_t (*uselocale)(locale_t locale);
    FILE *(*fopencookie)(void *cookie, const char *mode, cookie_io_functions_t functions);
    FILE **out;
    FILE **err;
} inner;

#define API(name)                                                                                  \
    { "LGBM_" #name, &library.name }

static const struct {
    const char *name;
    void *pointer; /* where its address goes */
} symbols[] = {
    API(GetLastError),
    API(SetMaxThreads),
    API(DatasetCreateFromMat),
    API(DatasetCreateFromCSR),
    API(DatasetSetField),
    API(DatasetFree),
    API(BoosterCreate),
    API(BoosterUpdateOneIter),
    API(BoosterGetCurrentIteration),
    API(BoosterSaveModelToString),
    API(BoosterFree),
    {"uselocale", &inner.uselocale},
    {"fopencookie", &inner.fopencookie},
    {"stdout", &inner.out},
    {"stderr", &inner.err},
};

static bool find_symbols(void *handle) {
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        void *address = dlsym(handle, symbols[i].name);
        if (!address) {
            snprintf(refusal, sizeof refusal,
                     LIBRARY_FILE " has no %s; install LightGBM 4.2 or later", symbols[i].name);
            return false;
        }
        memcpy(symbols[i].pointer, &address, sizeof address);
    }
    return true;
}

/* LightGBM prints its errors whatever it is told. A stream with no functions discards them. */
static void silence(void) {
    FILE *nowhere = inner.fopencookie(NULL, "w", (cookie_io_functions_t){0});
    if (nowhere)
        *inner.out = *inner.err = nowhere;
}

static void open_library(void) {
    void *handle = dlmopen(LM_ID_NEWLM, LIBRARY_FILE, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        snprintf(refusal, sizeof refusal,
                 "%s; install conda-forge's liblightgbm and put its folder in LD_LIBRARY_PATH",
                 dlerror());
    } else if (find_symbols(handle)) {
        silence();
        library.SetMaxThreads(1);
    }
}

const char *lightgbm_unavailable(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return refusal[0] ? refusal : NULL;
}

const lightgbm_library *lightgbm_open(void) {
    if (lightgbm_unavailable())
        return NULL;
    /* A C library sets up its character tables only for the threads that it started itself. */
    inner.uselocale(LC_GLOBAL_LOCALE);
    return &library;
}
