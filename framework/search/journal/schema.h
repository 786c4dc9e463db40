/* The journal's tables, as docs/formats.md describes them: making, migrating and repairing them.
 * Functions that return an int return SQLite's result code. */
#ifndef GT_SEARCH_JOURNAL_SCHEMA_H
#define GT_SEARCH_JOURNAL_SCHEMA_H

#include "base/json.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#define GT_JOURNAL_FORMAT 2

/* What a cell's checksum covers, after that of its candidate. A NULL adds nothing to a checksum, so
 * a column that is added at the end leaves older cells valid. */
#define GT_CELL_COLUMNS                                                                            \
    "split, status, reason, timeout, converged, parts, numbers, seconds, metrics"

/* Defines the SQL function checksum(VALUE...), and brings the tables from `format` to the present
 * one, wholly or not at all. An empty database has format 0. */
int gt_journal_upgrade(sqlite3 *database, int format);

/* Whether SQLite finds the database's own structure sound. */
bool gt_journal_is_intact(sqlite3 *database);

/* Rebuilds a database whose structure is damaged from the rows that can still be read. */
int gt_journal_rebuild(sqlite3 *database);

/* Overwrites one database with another. */
int gt_database_copy(sqlite3 *to, sqlite3 *from);

/* A candidate's parameters as JSON with sorted keys and one spelling for each value. */
char *gt_params_key(json_t *params);

/* What the SQL function gives for one text. */
uint32_t gt_text_checksum(const char *text);

#endif
