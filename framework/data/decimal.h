/* Decimal numbers in text. */
#ifndef GT_DATA_DECIMAL_H
#define GT_DATA_DECIMAL_H

/* Reads the finite number that `text` starts with, correctly rounded, and returns its end; or NULL
 * if there is none. Unlike strtod it takes no hex, infinity, NaN or leading spaces. */
const char *gt_scan_number(const char *text, char decimal_mark, double *number);

#endif
