#include "api/entry.h"

const char *gridtune_version(void) {
    return GT_VERSION;
}

gt_entry gt_enter(void) {
    return (gt_entry){.locale = gt_use_c_locale()};
}

gridtune_status gt_leave(gt_entry entry, gridtune_error **error) {
    uselocale(entry.locale);
    if (!entry.error)
        return GRIDTUNE_OK;
    gridtune_status status = (gridtune_status)entry.error->code;
    if (error)
        *error = (gridtune_error *)entry.error;
    else
        g_error_free(entry.error);
    return status;
}

const char *gridtune_error_message(const gridtune_error *error) {
    return error ? ((const GError *)error)->message : "";
}

void gridtune_error_free(gridtune_error *error) {
    if (error)
        g_error_free((GError *)error);
}
