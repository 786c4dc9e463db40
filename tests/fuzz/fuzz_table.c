/* Any bytes as a table: they are refused, or give sound rows. The size picks the options. */
#include "data_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    gt_read_settings settings = {.no_header = size % 7 == 0,
                                 .encoding = size % 11 == 0 ? (char[]){"UTF-16LE"} : NULL,
                                 .na = size % 13 == 0 ? (char[]){",-9,x"} : NULL,
                                 .names = size % 17 == 0 ? (char[]){"a,b,y"} : NULL};
    g_autoptr(gt_table) table = read_bytes(bytes, size, &settings);
    if (table)
        check_table(table, NULL, (char *)gt_table_name(table, gt_table_n_columns(table) - 1), size);
    return 0;
}
