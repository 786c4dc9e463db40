/* The tables are described in docs/formats.md. */
#include "search/journal.h"

#include "base/clock.h"
#include "base/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

#define JOURNAL "journal.sqlite"
#define COMMIT_SECONDS 0.04

enum {
    FORMAT_VERSION = 1
};

static const char *const own_files[] = {
    JOURNAL,       JOURNAL "-wal",    JOURNAL "-shm", JOURNAL "-journal", "results.csv",
    "result.json", "predictions.csv", "report.html",  "model.gtm"};

static const char tables[] =
    "BEGIN; CREATE TABLE facts(subject TEXT PRIMARY KEY, value TEXT NOT NULL);"
    "CREATE TABLE candidates(id INTEGER PRIMARY KEY, part INTEGER NOT NULL, model TEXT NOT NULL,"
    " params TEXT NOT NULL, UNIQUE(part, model, params));"
    "CREATE TABLE cells(candidate INTEGER NOT NULL, split INTEGER NOT NULL, status TEXT NOT NULL,"
    " reason TEXT, timeout REAL, converged INTEGER, parts INTEGER, numbers BLOB,"
    " UNIQUE(candidate, split));"
    "PRAGMA user_version = 1; COMMIT";

typedef enum query {
    FIND_FACT,
    ADD_FACT,
    FIND_CANDIDATE,
    ADD_CANDIDATE,
    FIND_CELLS,
    ADD_CELL,
    N_QUERIES
} query;

static const char *const queries[N_QUERIES] = {
    [FIND_FACT] = "SELECT value FROM facts WHERE subject = ?1",
    [ADD_FACT] = "INSERT INTO facts VALUES(?1, ?2)",
    [FIND_CANDIDATE] = "SELECT id FROM candidates WHERE part = ?1 AND model = ?2 AND params = ?3",
    [ADD_CANDIDATE] = "INSERT INTO candidates VALUES(NULL, ?1, ?2, ?3)",
    [FIND_CELLS] = ("SELECT split, status, reason, timeout, converged, parts, numbers FROM cells"
                    " WHERE candidate = ?1"),
    [ADD_CELL] = "INSERT OR REPLACE INTO cells VALUES(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"};

struct gt_journal {
    char *folder;
    int lock; /* the folder, open */
    sqlite3 *database;
    sqlite3_stmt *statements[N_QUERIES];
    double first_unsaved; /* when the open transaction began */
};

static bool check(const gt_journal *journal, int code, GError **error) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s/" JOURNAL " is damaged (%s); add --force to start again",
                       journal->folder, sqlite3_errmsg(journal->database));
    return GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR,
                   "cannot write %s/" JOURNAL ": %s; the cells stored so far are kept, and the "
                   "same command resumes",
                   journal->folder, sqlite3_errstr(code));
}

static bool execute(gt_journal *journal, const char *sql, GError **error) {
    return check(journal, sqlite3_exec(journal->database, sql, NULL, NULL, NULL), error);
}

/* Runs a statement that changes the database, within the open transaction. */
static bool change(gt_journal *journal, sqlite3_stmt *statement, GError **error) {
    if (sqlite3_get_autocommit(journal->database)) {
        journal->first_unsaved = gt_now();
        if (!execute(journal, "BEGIN", error))
            return false;
    }
    int code = sqlite3_step(statement);
    sqlite3_reset(statement);
    return check(journal, code, error);
}

static bool lock_folder(gt_journal *journal, GError **error) {
    if (g_mkdir_with_parents(journal->folder, 0777) != 0 ||
        (journal->lock = open(journal->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR, "cannot make the folder %s: %s",
                       journal->folder, g_strerror(errno));
    /* Where a network file system cannot lock a folder, SQLite's own lock still holds. */
    return flock(journal->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s is in use by another search; wait for it, or choose another --out",
                   journal->folder);
}

/* Without a journal beside it, a file with one of our names is somebody else's. */
static bool clear_folder(const gt_journal *journal, bool force, GError **error) {
    bool ours = faccessat(journal->lock, JOURNAL, F_OK, 0) == 0;
    for (size_t i = G_N_ELEMENTS(own_files); i-- > 0;) {
        if (faccessat(journal->lock, own_files[i], F_OK, 0) != 0)
            continue;
        if (force && unlinkat(journal->lock, own_files[i], 0) != 0)
            return GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR, "cannot remove %s/%s: %s", journal->folder,
                           own_files[i], g_strerror(errno));
        if (!force && !ours)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "%s/%s exists, but the folder holds no run; choose another --out, or "
                           "add --force to replace it",
                           journal->folder, own_files[i]);
    }
    return true;
}

static int take_number(void *number, G_GNUC_UNUSED int n_columns, char **values,
                       G_GNUC_UNUSED char **names) {
    *(gint64 *)number = g_ascii_strtoll(values[0], NULL, 10);
    return 0;
}

static bool open_database(gt_journal *journal, GError **error) {
    /* Absolute, so that no folder's name is taken for a URI. */
    g_autofree char *folder = g_canonicalize_filename(journal->folder, NULL);
    g_autofree char *path = g_build_filename(folder, JOURNAL, NULL);
    gint64 version = 0;
    if (!check(journal, sqlite3_open(path, &journal->database), error) ||
        !execute(journal, "PRAGMA locking_mode = EXCLUSIVE", error) ||
        !check(journal,
               sqlite3_exec(journal->database, "PRAGMA user_version", take_number, &version, NULL),
               error))
        return false;
    if (version > FORMAT_VERSION)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s has format version %d, but this gridtune reads up to version %d; use a "
                       "newer gridtune",
                       path, (int)version, FORMAT_VERSION);
    if (!execute(journal, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL", error) ||
        (version == 0 && !execute(journal, tables, error)))
        return false;
    for (size_t i = 0; i < N_QUERIES; i++)
        if (!check(journal,
                   sqlite3_prepare_v2(journal->database, queries[i], -1, &journal->statements[i],
                                      NULL),
                   error))
            return false;
    return true;
}

gt_journal *gt_journal_open(const char *folder, bool force, GError **error) {
    gt_journal *journal = g_new(gt_journal, 1);
    *journal = (gt_journal){.folder = g_strdup(folder), .lock = -1};
    if (lock_folder(journal, error) && clear_folder(journal, force, error) &&
        open_database(journal, error))
        return journal;
    gt_journal_close(journal);
    return NULL;
}

bool gt_journal_reserves(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(own_files); i++)
        if (g_str_equal(name, own_files[i]))
            return !g_str_has_suffix(name, ".gtm");
    return false;
}

bool gt_journal_agree(gt_journal *journal, const char *subject, const char *value, GError **error) {
    sqlite3_stmt *find = journal->statements[FIND_FACT];
    sqlite3_bind_text(find, 1, subject, -1, SQLITE_STATIC);
    int code = sqlite3_step(find);
    g_autofree char *stored =
        code == SQLITE_ROW ? g_strdup((const char *)sqlite3_column_text(find, 0)) : NULL;
    sqlite3_reset(find);
    if (!check(journal, code, error))
        return false;
    if (!stored) {
        sqlite3_stmt *add = journal->statements[ADD_FACT];
        sqlite3_bind_text(add, 1, subject, -1, SQLITE_STATIC);
        sqlite3_bind_text(add, 2, value, -1, SQLITE_STATIC);
        return change(journal, add, error);
    }
    g_autofree char *how =
        value[0] == '#' ? g_strdup("") : g_strdup_printf(" from \"%s\" to \"%s\"", stored, value);
    return strcmp(stored, value) == 0 ||
           GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "cannot resume %s: %s changed%s; choose another --out, or add --force to start "
                   "again",
                   journal->folder, subject, how);
}

bool gt_journal_key(gt_journal *journal, size_t part, const gt_trial *trial, int64_t *key,
                    GError **error) {
    g_autoptr(json_t) json = gt_candidate_to_json(trial->space, trial->values);
    g_autofree char *params = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
    sqlite3_stmt *find = journal->statements[FIND_CANDIDATE];
    sqlite3_stmt *add = journal->statements[ADD_CANDIDATE];
    sqlite3_stmt *both[] = {find, add};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        sqlite3_bind_int64(both[i], 1, (sqlite3_int64)part);
        sqlite3_bind_text(both[i], 2, trial->space->schema->table->name, -1, SQLITE_STATIC);
        sqlite3_bind_text(both[i], 3, params, -1, SQLITE_STATIC);
    }
    int code = sqlite3_step(find);
    *key = code == SQLITE_ROW ? sqlite3_column_int64(find, 0) : 0;
    sqlite3_reset(find);
    if (code != SQLITE_DONE)
        return check(journal, code, error);
    bool added = change(journal, add, error);
    *key = sqlite3_last_insert_rowid(journal->database);
    return added;
}

static gt_status status_named(const char *name) {
    gt_status status = GT_OK;
    while (status < GT_SKIPPED && g_strcmp0(gt_status_name(status), name) != 0)
        status++;
    return status;
}

bool gt_journal_read(gt_journal *journal, int64_t key,
                     bool (*each)(const gt_journal_cell *cell, void *user, GError **error),
                     void *user, GError **error) {
    sqlite3_stmt *find = journal->statements[FIND_CELLS];
    sqlite3_bind_int64(find, 1, key);
    g_auto(gt_writer) aligned = {0};
    int code = SQLITE_OK;
    bool going = true;
    while (going && (code = sqlite3_step(find)) == SQLITE_ROW) {
        aligned.size = 0;
        const void *blob = sqlite3_column_blob(find, 6);
        gt_write_bytes(&aligned, blob, (size_t)sqlite3_column_bytes(find, 6));
        gt_journal_cell cell = {.split = (size_t)sqlite3_column_int64(find, 0),
                                .status = status_named((const char *)sqlite3_column_text(find, 1)),
                                .reason = (const char *)sqlite3_column_text(find, 2),
                                .timeout = sqlite3_column_double(find, 3),
                                .converged = sqlite3_column_int(find, 4),
                                .wants = (unsigned)sqlite3_column_int(find, 5),
                                .numbers = (const double *)(void *)aligned.bytes,
                                .n_numbers = aligned.size / sizeof(double)};
        going = gt_writer_check(&aligned, error) && each(&cell, user, error);
    }
    sqlite3_reset(find);
    return going && check(journal, code, error);
}

bool gt_journal_write(gt_journal *journal, int64_t key, const gt_journal_cell *cell,
                      GError **error) {
    sqlite3_stmt *add = journal->statements[ADD_CELL];
    sqlite3_bind_int64(add, 1, key);
    sqlite3_bind_int64(add, 2, (sqlite3_int64)cell->split);
    sqlite3_bind_text(add, 3, gt_status_name(cell->status), -1, SQLITE_STATIC);
    sqlite3_bind_text(add, 4, cell->reason, -1, SQLITE_STATIC);
    sqlite3_bind_double(add, 5, cell->timeout);
    sqlite3_bind_int(add, 6, cell->converged);
    sqlite3_bind_int(add, 7, (int)cell->wants);
    return check(journal,
                 sqlite3_bind_blob64(add, 8, cell->numbers, cell->n_numbers * sizeof(double),
                                     SQLITE_STATIC),
                 error) &&
           change(journal, add, error);
}

bool gt_journal_commit(gt_journal *journal, bool now, GError **error) {
    return !journal || sqlite3_get_autocommit(journal->database) ||
           (!now && gt_now() < journal->first_unsaved + COMMIT_SECONDS) ||
           execute(journal, "COMMIT", error);
}

void gt_journal_close(gt_journal *journal) {
    if (!journal)
        return;
    for (size_t i = 0; i < N_QUERIES; i++)
        sqlite3_finalize(journal->statements[i]);
    sqlite3_close(journal->database);
    if (journal->lock >= 0)
        close(journal->lock);
    g_free(journal->folder);
    g_free(journal);
}
