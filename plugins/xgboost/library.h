/* Gives access to the part of XGBoost's C API that fitting needs. It is the same from 1.7 to 3, so
 * one build of the plugin serves whichever library it finds when it runs. */
#ifndef PLUGINS_XGBOOST_LIBRARY_H
#define PLUGINS_XGBOOST_LIBRARY_H

#include "common/booster/gomp_shim.h"

#include <gridtune/plugin.h>

/* Each is XG and its name. Those that return int give 0 on success. An array is passed as the JSON
 * text of NumPy's array interface. */
typedef struct xgboost_library {
    void (*BoostVersion)(int *major, int *minor, int *patch);
    const char *(*BGetLastError)(void);
    int (*DMatrixCreateFromDense)(const char *entries, const char *settings, void **matrix);
    int (*DMatrixCreateFromCSR)(const char *starts, const char *columns, const char *entries,
                                uint64_t n_columns, const char *settings, void **matrix);
    int (*DMatrixSetInfoFromInterface)(void *matrix, const char *field, const char *items);
    int (*DMatrixSetStrFeatureInfo)(void *matrix, const char *field, const char **texts,
                                    uint64_t count);
    int (*DMatrixFree)(void *matrix);
    int (*BoosterCreate)(void *const *matrices, uint64_t n_matrices, void **booster);
    int (*BoosterSetParam)(void *booster, const char *name, const char *value);
    int (*BoosterUpdateOneIter)(void *booster, int round, void *matrix);
    int (*BoosterEvalOneIter)(void *booster, int round, void **matrices, const char **names,
                              uint64_t n_matrices, const char **line);
    int (*BoosterSaveModelToBuffer)(void *booster, const char *settings, uint64_t *size,
                                    const char **bytes);
    int (*BoosterFree)(void *booster);
    gomp_shim_settings *shim;
} xgboost_library;

/* Loads the library once, and prepares it for the calling thread. NULL if it cannot be used. */
const xgboost_library *xgboost_open(void);
/* Why it cannot be used; NULL if it can. */
const char *xgboost_unavailable(void);

typedef struct xgboost_version {
    int major;
    int minor;
    int patch;
} xgboost_version;

/* The rest need an open library. */
xgboost_version xgboost_library_version(void);
/* Checks the status of a call into the library, and reports its message if it failed. */
bool xgboost_succeeds(gridtune_call *call, int status);

/* The plugin's own version and, once it is loaded, the library's. */
#define XGBOOST_VERSION_SIZE 64
extern char xgboost_plugin_version[XGBOOST_VERSION_SIZE];

#endif
