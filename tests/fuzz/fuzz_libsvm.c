/* Any bytes after a line of LIBSVM text: they are refused, or give sound rows. */
#include "data_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(GString) text = g_string_new("1 2:0.5\n");
    g_string_append_len(text, (const char *)bytes, (gssize)size);
    g_autoptr(gt_table) table = read_bytes(text->str, text->len, &(gt_read_settings){0});
    if (table)
        check_table(table, NULL, NULL, size);
    return 0;
}
