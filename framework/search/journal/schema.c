#include "search/journal/schema.h"

#include "base/borrowed.h"
#include "base/compare.h"
#include "base/number.h"

#include <string.h>
#include <zlib.h>

#define TABLES_SINCE_FORMAT_2                                                                      \
    "CREATE TABLE state(name TEXT PRIMARY KEY, value TEXT);"                                       \
    "CREATE TABLE setups(id INTEGER PRIMARY KEY, model TEXT, version TEXT, isa TEXT, basis TEXT);" \
    "CREATE TABLE candidates(id INTEGER PRIMARY KEY, setup INTEGER, part INTEGER, params TEXT,"    \
    " sample INTEGER, UNIQUE(setup, part, params, sample));"

static const char create_tables[] =
    "BEGIN; CREATE TABLE facts(subject TEXT PRIMARY KEY, value TEXT NOT NULL, checksum INTEGER);"
    "CREATE TABLE cells(candidate INTEGER NOT NULL, split INTEGER NOT NULL, status TEXT NOT NULL,"
    " reason TEXT, timeout REAL, converged INTEGER, parts INTEGER, numbers BLOB, checksum INTEGER,"
    " seconds REAL, metrics TEXT, UNIQUE(candidate, split));" TABLES_SINCE_FORMAT_2
    "PRAGMA user_version = " G_STRINGIFY(GT_JOURNAL_FORMAT) "; COMMIT";

#define FACT(subject) "(SELECT value FROM facts WHERE subject = '" subject "')"

/* Format 1 may hold one candidate under two spellings of its numbers. Their cells are merged. */
/* clang-format off */
static const char from_format_1[] =
    "BEGIN; ALTER TABLE candidates RENAME TO old;" TABLES_SINCE_FORMAT_2
    "ALTER TABLE facts ADD checksum INTEGER;"
    "ALTER TABLE cells ADD checksum INTEGER;"
    "ALTER TABLE cells ADD seconds REAL;"
    "ALTER TABLE cells ADD metrics TEXT;"
    "INSERT INTO state VALUES('first format', '1');"
    "INSERT INTO setups SELECT NULL, replace(subject, 'the version of the plugin ', ''), value, '',"
        FACT("the seed") "||" FACT("the data") "||" FACT("the weights") "||"
        FACT("the rows in the splits")
        " FROM facts WHERE subject LIKE 'the version of the plugin %';"
    "DELETE FROM facts WHERE subject LIKE 'the version of the plugin %';"
    "UPDATE facts SET checksum = checksum(subject, value);"
    "INSERT OR IGNORE INTO candidates SELECT old.id, setups.id, part, params_key(params), 0"
        " FROM old JOIN setups USING(model);"
    "UPDATE OR IGNORE cells SET candidate = (SELECT new.id FROM old JOIN setups USING(model)"
        " JOIN candidates AS new ON new.setup = setups.id AND new.part = old.part"
        " AND new.params = params_key(old.params) WHERE old.id = cells.candidate)"
        " WHERE candidate NOT IN (SELECT id FROM candidates);"
    "DELETE FROM cells WHERE candidate NOT IN (SELECT id FROM candidates);"
    "UPDATE cells SET checksum = checksum((SELECT"
        " checksum(printf('%s %s %s %d %s', model, version, basis, part, params)) FROM candidates"
        " JOIN setups ON setups.id = setup WHERE candidates.id = cells.candidate), "
        GT_CELL_COLUMNS ");"
    "DROP TABLE old; PRAGMA user_version = 2; COMMIT";
/* clang-format on */

/* The step from each format to the next. */
static const char *const migrations[GT_JOURNAL_FORMAT] = {[1] = from_format_1};

static uLong add_to_checksum(uLong sum, int place, int type, const void *bytes, size_t size) {
    const unsigned char tag[] = {(unsigned char)place, (unsigned char)type};
    sum = crc32_z(sum, tag, sizeof tag);
    return size ? crc32_z(sum, bytes, size) : sum;
}

uint32_t gt_text_checksum(const char *text) {
    return (uint32_t)add_to_checksum(0, 0, SQLITE_TEXT, text, strlen(text));
}

static void sql_checksum(sqlite3_context *context, int n_values, sqlite3_value **values) {
    uLong sum = 0;
    for (int i = 0; i < n_values; i++) {
        int type = sqlite3_value_type(values[i]);
        if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
            double number = sqlite3_value_double(values[i]) + 0.0;
            sum = add_to_checksum(sum, i, SQLITE_FLOAT, &number, sizeof number);
        } else if (type != SQLITE_NULL) {
            const void *bytes = sqlite3_value_blob(values[i]);
            sum = add_to_checksum(sum, i, type, bytes, (size_t)sqlite3_value_bytes(values[i]));
        }
    }
    sqlite3_result_int64(context, (sqlite3_int64)sum);
}

static void append_quoted(GString *key, const char *text) {
    g_string_append_c(key, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || g_ascii_iscntrl(*text))
            g_string_append_printf(key, "\\u%04x", (unsigned)*text);
        else
            g_string_append_c(key, *text);
    }
    g_string_append_c(key, '"');
}

static void append_value(GString *key, const json_t *value) {
    if (json_is_string(value)) {
        append_quoted(key, json_string_value(value));
    } else if (json_is_number(value)) {
        gt_number_text number = gt_number_format(json_number_value(value) + 0.0);
        g_string_append(key, number.text);
    } else {
        g_string_append(key, json_is_true(value) ? "true" : "false");
    }
}

char *gt_params_key(json_t *params) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (void *at = json_object_iter(params); at; at = json_object_iter_next(params, at))
        g_ptr_array_add(names, gt_borrowed(json_object_iter_key(at)));
    g_ptr_array_sort(names, gt_compare_strings);
    GString *key = g_string_new("{");
    for (size_t i = 0; i < names->len; i++) {
        if (i > 0)
            g_string_append_c(key, ',');
        append_quoted(key, names->pdata[i]);
        g_string_append_c(key, ':');
        append_value(key, json_object_get(params, names->pdata[i]));
    }
    g_string_append_c(key, '}');
    return g_string_free(key, FALSE);
}

static void sql_params_key(sqlite3_context *context, G_GNUC_UNUSED int n_values,
                           sqlite3_value **values) {
    g_autoptr(json_t) params = json_loads((const char *)sqlite3_value_text(values[0]), 0, NULL);
    if (json_is_object(params))
        sqlite3_result_text(context, gt_params_key(params), -1, g_free);
}

int gt_journal_upgrade(sqlite3 *database, int format) {
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    sqlite3_create_function(database, "checksum", -1, flags, NULL, sql_checksum, NULL, NULL);
    sqlite3_create_function(database, "params_key", 1, flags, NULL, sql_params_key, NULL, NULL);
    if (format <= 0)
        return sqlite3_exec(database, create_tables, NULL, NULL, NULL);
    int code = SQLITE_OK;
    for (; code == SQLITE_OK && format < GT_JOURNAL_FORMAT; format++)
        code = sqlite3_exec(database, migrations[format], NULL, NULL, NULL);
    return code;
}

static int is_complaint(G_GNUC_UNUSED void *unused, G_GNUC_UNUSED int n_columns, char **values,
                        G_GNUC_UNUSED char **names) {
    return g_strcmp0(values[0], "ok") != 0;
}

bool gt_journal_is_intact(sqlite3 *database) {
    return sqlite3_exec(database, "PRAGMA integrity_check(1)", is_complaint, NULL, NULL) ==
           SQLITE_OK;
}

/* Copies rows until one cannot be read. Only a failure to write is an error. */
static int copy_rows(sqlite3 *from, sqlite3 *to, const char *table, const char *direction) {
    g_autofree char *select =
        g_strdup_printf("SELECT * FROM %s ORDER BY rowid %s", table, direction);
    sqlite3_stmt *read = NULL;
    if (sqlite3_prepare_v2(from, select, -1, &read, NULL) != SQLITE_OK)
        return SQLITE_OK;
    g_autoptr(GString) insert = g_string_new(NULL);
    g_string_printf(insert, "INSERT OR IGNORE INTO %s VALUES(?", table);
    for (int i = 1; i < sqlite3_column_count(read); i++)
        g_string_append(insert, ", ?");
    g_string_append_c(insert, ')');
    sqlite3_stmt *write = NULL;
    int code = sqlite3_prepare_v2(to, insert->str, -1, &write, NULL);
    while (code == SQLITE_OK && sqlite3_step(read) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(read); i++)
            sqlite3_bind_value(write, i + 1, sqlite3_column_value(read, i));
        sqlite3_step(write);
        code = sqlite3_reset(write);
    }
    sqlite3_finalize(read);
    sqlite3_finalize(write);
    return code;
}

int gt_database_copy(sqlite3 *to, sqlite3 *from) {
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    if (!backup)
        return sqlite3_errcode(to);
    sqlite3_backup_step(backup, -1);
    return sqlite3_backup_finish(backup);
}

/* Each table is read from both ends, so that a bad page loses only the rows that it held. */
static int rebuild_through(sqlite3 *database, sqlite3 *spare) {
    static const char *const tables[] = {"facts", "state", "setups", "candidates", "cells"};
    int code = gt_journal_upgrade(spare, 0);
    for (size_t i = 0; code == SQLITE_OK && i < 2 * G_N_ELEMENTS(tables); i++)
        code = copy_rows(database, spare, tables[i / 2], i % 2 ? "DESC" : "ASC");
    if (code != SQLITE_OK)
        return code;
    return gt_database_copy(database, spare);
}

int gt_journal_rebuild(sqlite3 *database) {
    sqlite3 *spare = NULL;
    int code = sqlite3_open("", &spare); /* a temporary file, which SQLite removes */
    if (code == SQLITE_OK)
        code = rebuild_through(database, spare);
    sqlite3_close(spare);
    return code;
}
