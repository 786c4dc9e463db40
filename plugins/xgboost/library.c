/* Loads libxgboost.so when it is first needed, in a link namespace of its own. */
#include "xgboost/library.h"

#include "common/booster/namespace.h"

#include <stdio.h>
#include <string.h>

#define OWN_VERSION "1"

char xgboost_plugin_version[XGBOOST_VERSION_SIZE] = OWN_VERSION;

static xgboost_library library;

#define API(name)                                                                                  \
    { "XG" #name, &library.name }

static const namespace_symbol symbols[] = {
    API(BoostVersion),
    API(BGetLastError),
    API(DMatrixCreateFromDense),
    API(DMatrixCreateFromCSR),
    API(DMatrixSetInfoFromInterface),
    API(DMatrixSetStrFeatureInfo),
    API(DMatrixFree),
    API(BoosterCreate),
    API(BoosterSetParam),
    API(BoosterUpdateOneIter),
    API(BoosterEvalOneIter),
    API(BoosterSaveModelToBuffer),
    API(BoosterFree),
    {0},
};

static void note_version(const char *path) {
    (void)path;
    xgboost_version version = xgboost_library_version();
    snprintf(xgboost_plugin_version, sizeof xgboost_plugin_version,
             OWN_VERSION ", XGBoost %d.%d.%d", version.major, version.minor, version.patch);
}

static const namespace_library description = {
    /* Debian's libxgboost0 has only the second name. */
    .files = (const char *const[]){"libxgboost.so", "libxgboost.so.0", NULL},
    .symbols = symbols,
    .needs = "XGBoost 1.7 or later: Debian's libxgboost0, or conda-forge's libxgboost with its "
             "folder in LD_LIBRARY_PATH",
    .shim = &library.shim,
    .on_load = note_version,
};

const char *xgboost_unavailable(void) {
    return namespace_enter(&description);
}

const xgboost_library *xgboost_open(void) {
    return xgboost_unavailable() ? NULL : &library;
}

xgboost_version xgboost_library_version(void) {
    xgboost_version version = {0};
    library.BoostVersion(&version.major, &version.minor, &version.patch);
    return version;
}

/* A message is "[TIME] FILE:LINE: TEXT", and then a stack trace. */
bool xgboost_succeeds(gridtune_call *call, int status) {
    if (status == 0)
        return true;
    const char *message = library.BGetLastError();
    const char *after_place = strstr(message, ": ");
    if (message[0] == '[' && after_place)
        message = after_place + 2;
    call->fail(call, "XGBoost: %.*s", (int)strcspn(message, "\n"), message);
    return false;
}
