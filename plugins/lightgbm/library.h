/* Gives access to the part of LightGBM's C API that fitting needs. The functions are declared here
 * because the header of most releases does not compile as C. */
#ifndef PLUGINS_LIGHTGBM_LIBRARY_H
#define PLUGINS_LIGHTGBM_LIBRARY_H

#include "common/booster/gomp_shim.h"

#include <stdint.h>

enum {
    LIGHTGBM_FLOAT32 = 0,
    LIGHTGBM_FLOAT64 = 1,
    LIGHTGBM_INT64 = 3,
    LIGHTGBM_ROW_MAJOR = 1,
    LIGHTGBM_COUNT_SPLITS = 0
};

/* Each is LGBM_ and its name. Those that return int give 0 on success. */
typedef struct lightgbm_library {
    const char *(*GetLastError)(void);
    int (*DatasetCreateFromMat)(const void *entries, int entry_type, int32_t n_rows,
                                int32_t n_columns, int order, const char *settings, void *reference,
                                void **dataset);
    int (*DatasetCreateFromCSR)(const void *starts, int start_type, const void *columns,
                                const void *entries, int entry_type, int64_t n_starts,
                                int64_t n_entries, int64_t n_columns, const char *settings,
                                void *reference, void **dataset);
    int (*DatasetSetField)(void *dataset, const char *name, const void *items, int count, int type);
    int (*DatasetFree)(void *dataset);
    int (*BoosterCreate)(void *dataset, const char *settings, void **booster);
    int (*BoosterAddValidData)(void *booster, void *dataset);
    int (*BoosterGetEval)(void *booster, int dataset, int *n_metrics, double *metrics);
    int (*BoosterUpdateOneIter)(void *booster, int *found_no_split);
    int (*BoosterGetCurrentIteration)(void *booster, int *n_rounds);
    int (*BoosterSaveModelToString)(void *booster, int first_round, int n_rounds, int importance,
                                    int64_t capacity, int64_t *size, char *text);
    int (*BoosterFree)(void *booster);
    gomp_shim_settings *shim;
} lightgbm_library;

/* Loads the library once, and prepares it for the calling thread. NULL if it cannot be used. */
const lightgbm_library *lightgbm_open(void);
/* Why it cannot be used; NULL if it can. */
const char *lightgbm_unavailable(void);

/* The plugin's own version and, once it is loaded, what tells the library from other releases. */
#define LIGHTGBM_VERSION_SIZE 64
extern char lightgbm_plugin_version[LIGHTGBM_VERSION_SIZE];

#endif
