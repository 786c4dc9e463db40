/* LightGBM's builds often need a newer libstdc++ than the one that the process already holds, so it
 * is opened in a namespace of its own. That also keeps its thread count apart from the caller's,
 * and stops it from printing its errors, which it does whatever it is told. */
#include "lightgbm/library.h"

#include "lightgbm/namespace.h"

#include <pthread.h>
#include <stdio.h>

#define ROOT_FILE "$ORIGIN/../lightgbm_team.so"
#define LIBRARY_FILE "lib_lightgbm.so"

static lightgbm_library library;
static char refusal[512];

#define API(name)                                                                                  \
    { "LGBM_" #name, &library.name }

static const namespace_symbol symbols[] = {
    API(GetLastError),
    API(DatasetCreateFromMat),
    API(DatasetCreateFromCSR),
    API(DatasetSetField),
    API(DatasetFree),
    API(BoosterCreate),
    API(BoosterUpdateOneIter),
    API(BoosterGetCurrentIteration),
    API(BoosterSaveModelToString),
    API(BoosterFree),
    {0},
};

static const namespace_symbol root_symbols[] = {{"lightgbm_team", &library.team}, {0}};

static void open_library(void) {
    const char *reason = NULL;
    void *handle = namespace_open(ROOT_FILE, root_symbols, LIBRARY_FILE, &reason);
    const char *missing = handle ? namespace_find(handle, symbols) : NULL;
    if (!handle)
        snprintf(refusal, sizeof refusal,
                 "%s; it needs conda-forge's liblightgbm, with its folder in LD_LIBRARY_PATH",
                 reason);
    else if (missing)
        snprintf(refusal, sizeof refusal, LIBRARY_FILE " has no %s; install LightGBM 4.2 or later",
                 missing);
    else /* A build without GNU OpenMP lacks it, and never calls the stand-in. */
        namespace_find(handle, (namespace_symbol[]){{"GOMP_parallel", &library.team->start}, {0}});
}

const char *lightgbm_unavailable(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return refusal[0] ? refusal : NULL;
}

const lightgbm_library *lightgbm_open(void) {
    if (lightgbm_unavailable())
        return NULL;
    namespace_enter();
    return &library;
}
