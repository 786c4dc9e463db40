/* Any text as a formula: it is refused, or gives sound rows. */
#include "data_checks.h"

static const char text[] = "y,a,b,c d,f,g,\u00e9`\n"
                           "1,1,-2,0,p,u,1e150\n"
                           "2,4,,7,q,v,1\n"
                           "2,9,3,7,,v,2\n"
                           "3,2,0.5,1,r,u,3\n";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static gt_table *table;
    if (!table)
        table = read_bytes(text, sizeof text - 1, &(gt_read_settings){0});
    g_autofree char *formula = g_strndup((const char *)bytes, size);
    check_table(table, formula, NULL, size);
    return 0;
}
