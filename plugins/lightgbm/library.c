/* Loads lib_lightgbm.so when it is first needed, in a link namespace of its own. */
#include "lightgbm/library.h"

#include "common/booster/namespace.h"

#include <stdio.h>
#include <sys/stat.h>

#define OWN_VERSION "3"

char lightgbm_plugin_version[LIGHTGBM_VERSION_SIZE] = OWN_VERSION;

static lightgbm_library library;

#define API(name)                                                                                  \
    { "LGBM_" #name, &library.name }

static const namespace_symbol symbols[] = {
    API(GetLastError),
    API(DatasetCreateFromMat),
    API(DatasetCreateFromCSR),
    API(DatasetSetField),
    API(DatasetFree),
    API(BoosterCreate),
    API(BoosterAddValidData),
    API(BoosterUpdateOneIter),
    API(BoosterGetEval),
    API(BoosterGetCurrentIteration),
    API(BoosterSaveModelToString),
    API(BoosterFree),
    {0},
};

/* The library has no call that gives its version, so the size of its file stands for that. */
static void note_version(const char *path) {
    struct stat file;
    if (stat(path, &file) == 0)
        snprintf(lightgbm_plugin_version, sizeof lightgbm_plugin_version,
                 OWN_VERSION ", a LightGBM of %jd bytes", (intmax_t)file.st_size);
}

static const namespace_library description = {
    .files = (const char *const[]){"lib_lightgbm.so", NULL},
    .symbols = symbols,
    .needs = "conda-forge's liblightgbm, 4.2 or later, with its folder in LD_LIBRARY_PATH",
    .shim = &library.shim,
    .on_load = note_version,
};

const char *lightgbm_unavailable(void) {
    return namespace_enter(&description);
}

const lightgbm_library *lightgbm_open(void) {
    return lightgbm_unavailable() ? NULL : &library;
}
