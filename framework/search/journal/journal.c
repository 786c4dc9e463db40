/* The tables are described in docs/formats.md. */
#include "search/journal/journal.h"

#include "base/atomic_file.h"
#include "base/system/clock.h"
#include "base/writer.h"
#include "search/journal/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

#define COMMIT_SECONDS 0.04

typedef enum query {
    FIND_FACT,
    ADD_FACT,
    FIND_STATE,
    ADD_STATE,
    FIND_SETUP,
    DESCRIBE_CHANGE,
    ADD_SETUP,
    FIND_CANDIDATE,
    ADD_CANDIDATE,
    FIND_CELLS,
    ADD_CELL,
    REMOVE_DAMAGED_CELLS,
    N_QUERIES
} query;

#define CELL_IS_SOUND "checksum IS checksum(?2, " GT_CELL_COLUMNS ")"
/* A setup of format 1 has no instruction set, and takes that of the first search to resume it. */
#define SAME_SETUP "model = ?1 AND version = ?2 AND isa IN (?3, '') AND basis = ?4"

static const char *const queries[N_QUERIES] = {
    [FIND_FACT] = ("SELECT value, checksum IS NOT checksum(subject, value) FROM facts"
                   " WHERE subject = ?1"),
    [ADD_FACT] = "INSERT OR REPLACE INTO facts VALUES(?1, ?2, checksum(?1, ?2))",
    [FIND_STATE] = "SELECT value, 0 FROM state WHERE name = ?1",
    /* A resume that changes nothing then writes nothing, and need not wait for the disk. */
    [ADD_STATE] = ("INSERT INTO state VALUES(?1, ?2)"
                   " ON CONFLICT(name) DO UPDATE SET value = ?2 WHERE value IS NOT ?2"),
    [FIND_SETUP] = ("SELECT id, isa = '' FROM setups WHERE " SAME_SETUP),
    [DESCRIBE_CHANGE] =
        ("SELECT CASE WHEN version IS NOT ?2"
         " THEN printf('its version changed from \"%s\" to \"%s\"', version, ?2)"
         " WHEN (basis LIKE '%" GT_REBALANCED "') IS NOT (?4 LIKE '%" GT_REBALANCED "')"
         " THEN 'the training rows are rebalanced for a pooled ranking metric, and only for that'"
         " WHEN substr(basis, 1, instr(basis, ' ')) IS NOT substr(?4, 1, instr(?4, ' '))"
         " THEN 'other factors are target-encoded now'"
         " WHEN basis IS NOT ?4 AND basis || ?4 LIKE '%" GT_BY_COST "%'"
         " THEN 'the costs that choose its classes have changed'"
         " WHEN basis IS NOT ?4 THEN 'this version reads or splits these rows in another way'"
         " ELSE printf('the instruction set changed from %s to %s', isa, ?3) END, 0"
         " FROM setups WHERE model = ?1 ORDER BY id DESC LIMIT 1"),
    [ADD_SETUP] = ("INSERT OR REPLACE INTO setups"
                   " VALUES((SELECT id FROM setups WHERE " SAME_SETUP "), ?1, ?2, ?3, ?4)"),
    [FIND_CANDIDATE] = ("SELECT id FROM candidates"
                        " WHERE setup = ?1 AND part = ?2 AND params = ?3 AND sample = ?4"),
    [ADD_CANDIDATE] = "INSERT INTO candidates(setup, part, params, sample) VALUES(?1, ?2, ?3, ?4)",
    [FIND_CELLS] =
        ("SELECT " GT_CELL_COLUMNS ", " CELL_IS_SOUND " FROM cells WHERE candidate = ?1"),
    [ADD_CELL] = ("INSERT OR REPLACE INTO cells(candidate, " GT_CELL_COLUMNS ", checksum)"
                  " VALUES(?1, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11,"
                  " checksum(?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11))"),
    [REMOVE_DAMAGED_CELLS] = ("DELETE FROM cells WHERE candidate = ?1 AND NOT " CELL_IS_SOUND)};

typedef struct chosen_setup {
    int64_t id;
    char text[]; /* how the text under its candidates' checksums starts */
} chosen_setup;

struct gt_journal {
    char *folder;
    int lock; /* the folder, open */
    sqlite3 *database;
    sqlite3_stmt *statements[N_QUERIES];
    GHashTable *setups;   /* from a model's name to its chosen_setup */
    double first_unsaved; /* when the open transaction began */
    bool damaged;
};

static bool check(const gt_journal *journal, int code, GError **error) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s/" GT_JOURNAL_FILE " is damaged (%s); add --force to start again",
                       journal->folder, sqlite3_errmsg(journal->database));
    return GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR,
                   "cannot write %s/" GT_JOURNAL_FILE ": %s; the cells stored so far are kept, and "
                   "the same command resumes",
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

static int take_number(void *number, G_GNUC_UNUSED int n_columns, char **values,
                       G_GNUC_UNUSED char **names) {
    *(gint64 *)number = values[0] ? g_ascii_strtoll(values[0], NULL, 10) : 0;
    return 0;
}

/* Emptying the file keeps its permissions, and any link to it. SQLite then discards its log. */
static bool check_file(const gt_journal *journal, const char *path, bool force, GError **error) {
    if ((force ? truncate(path, 0) : access(path, R_OK | W_OK)) == 0 || errno == ENOENT)
        return true;
    return GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR, "cannot write %s/" GT_JOURNAL_FILE ": %s",
                   journal->folder, g_strerror(errno));
}

static bool open_tables(gt_journal *journal, GError **error) {
    gint64 format = 0;
    int code = sqlite3_exec(journal->database, "PRAGMA user_version", take_number, &format, NULL);
    if (!check(journal, code, error))
        return false;
    if (format > GT_JOURNAL_FORMAT)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s/" GT_JOURNAL_FILE " has format version %d, but this gridtune reads up "
                       "to version %d; use a newer gridtune",
                       journal->folder, (int)format, GT_JOURNAL_FORMAT);
    if (!execute(journal, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL", error))
        return false;
    if (!check(journal, gt_journal_upgrade(journal->database, (int)format), error))
        return false;
    if (format == 0 || gt_journal_is_intact(journal->database))
        return true;
    journal->damaged = true;
    return check(journal, gt_journal_rebuild(journal->database), error);
}

static bool prepare(gt_journal *journal, GError **error) {
    /* A file that was cut short is read as far as it goes. */
    sqlite3_db_config(journal->database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    if (!execute(journal, "PRAGMA locking_mode = EXCLUSIVE", error))
        return false;
    if (!open_tables(journal, error))
        return false;
    sqlite3_db_config(journal->database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 0, NULL);
    for (size_t i = 0; i < N_QUERIES; i++)
        if (!check(journal,
                   sqlite3_prepare_v2(journal->database, queries[i], -1, &journal->statements[i],
                                      NULL),
                   error))
            return false;
    return true;
}

static bool open_database(gt_journal *journal, bool force, GError **error) {
    g_autofree char *named = g_build_filename(journal->folder, GT_JOURNAL_FILE, NULL);
    /* Absolute, so that no folder's name is taken for a URI. */
    g_autofree char *path = gt_real_path(named);
    if (!check_file(journal, path, force, error))
        return false;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (!check(journal, sqlite3_open_v2(path, &journal->database, flags, NULL), error))
        return false;
    return prepare(journal, error);
}

int gt_journal_lock_folder(const char *folder, GError **error) {
    int lock = g_mkdir_with_parents(folder, 0777) == 0
                   ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                   : -1;
    if (lock < 0) {
        gt_set_error(error, GRIDTUNE_SYSTEM_ERROR, "cannot make the folder %s: %s", folder,
                     g_strerror(errno));
        return -1;
    }
    /* Where a network file system cannot lock a folder, SQLite's own lock still holds. */
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return lock;
    close(lock);
    gt_set_error(error, GRIDTUNE_BAD_INPUT,
                 "%s is in use by another search; wait for it, or choose another --out", folder);
    return -1;
}

static gt_journal *new_journal(const char *folder, int lock) {
    gt_journal *journal = g_new(gt_journal, 1);
    *journal =
        (gt_journal){.folder = g_strdup(folder),
                     .lock = lock,
                     .setups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return journal;
}

gt_journal *gt_journal_open(const char *folder, bool force, GError **error) {
    gt_journal *journal = new_journal(folder, gt_journal_lock_folder(folder, error));
    if (journal->lock < 0 || !open_database(journal, force, error))
        g_clear_pointer(&journal, gt_journal_close);
    return journal;
}

/* Read as immutable, the file needs no lock and no log beside it, so its folder may be read-only.
 * If a search is writing it meanwhile, that shows as damage. */
gt_journal *gt_journal_copy(const char *folder) {
    g_autofree char *named = g_build_filename(folder, GT_JOURNAL_FILE, NULL);
    if (!g_file_test(named, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autofree char *path = gt_real_path(named);
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    g_autofree char *uri = g_strconcat("file:", escaped, "?immutable=1", NULL);
    g_autoptr(gt_journal) copy = new_journal(folder, -1);
    sqlite3 *original = NULL;
    int code = sqlite3_open_v2(uri, &original, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_open("", &copy->database); /* a temporary file, which SQLite removes */
    if (code == SQLITE_OK)
        code = gt_database_copy(copy->database, original);
    sqlite3_close(original);
    return code == SQLITE_OK && prepare(copy, NULL) ? g_steal_pointer(&copy) : NULL;
}

bool gt_journal_is_copy(const gt_journal *journal) {
    return journal->lock < 0;
}

bool gt_journal_replace(gt_journal *journal, gt_journal *source, GError **error) {
    if (!gt_journal_commit(journal, true, error) || !gt_journal_commit(source, true, error))
        return false;
    return check(journal, gt_database_copy(journal->database, source->database), error);
}

/* `texts` ends with NULL. */
static sqlite3_stmt *bind_texts(const gt_journal *journal, query which, const char *const *texts) {
    for (int i = 0; texts[i]; i++)
        sqlite3_bind_text(journal->statements[which], i + 1, texts[i], -1, SQLITE_STATIC);
    return journal->statements[which];
}

/* Runs a query for a text, and for whether that is damaged. */
static bool find_text(gt_journal *journal, sqlite3_stmt *find, char **text, GError **error) {
    int code = sqlite3_step(find);
    bool damaged = code == SQLITE_ROW && sqlite3_column_int(find, 1);
    journal->damaged |= damaged;
    *text = code == SQLITE_ROW && !damaged ? g_strdup((const char *)sqlite3_column_text(find, 0))
                                           : NULL;
    sqlite3_reset(find);
    return check(journal, code, error);
}

bool gt_journal_get_fact(gt_journal *journal, const char *subject, char **value, GError **error) {
    const char *texts[] = {subject, NULL};
    return find_text(journal, bind_texts(journal, FIND_FACT, texts), value, error);
}

bool gt_journal_set_fact(gt_journal *journal, const char *subject, const char *value,
                         GError **error) {
    const char *texts[] = {subject, value, NULL};
    return change(journal, bind_texts(journal, ADD_FACT, texts), error);
}

bool gt_journal_get_state(gt_journal *journal, const char *name, char **value, GError **error) {
    const char *texts[] = {name, NULL};
    return find_text(journal, bind_texts(journal, FIND_STATE, texts), value, error);
}

bool gt_journal_set_state(gt_journal *journal, const char *name, const char *value,
                          GError **error) {
    const char *texts[] = {name, value, NULL};
    return change(journal, bind_texts(journal, ADD_STATE, texts), error);
}

bool gt_journal_use(gt_journal *journal, const gt_setup *setup, char **difference, GError **error) {
    const char *texts[] = {setup->model, setup->version, setup->isa, setup->basis, NULL};
    *difference = NULL;
    sqlite3_stmt *find = bind_texts(journal, FIND_SETUP, texts);
    int code = sqlite3_step(find);
    bool found = code == SQLITE_ROW;
    bool lacks_isa = found && sqlite3_column_int(find, 1);
    int64_t id = found ? sqlite3_column_int64(find, 0) : 0;
    sqlite3_reset(find);
    if (!check(journal, code, error))
        return false;
    if (!found &&
        !find_text(journal, bind_texts(journal, DESCRIBE_CHANGE, texts), difference, error))
        return false;
    if ((!found || lacks_isa) && !change(journal, bind_texts(journal, ADD_SETUP, texts), error))
        return false;
    g_autofree char *text = g_strjoin(" ", setup->model, setup->version, setup->basis, NULL);
    chosen_setup *chosen = g_malloc(sizeof *chosen + strlen(text) + 1);
    chosen->id = found ? id : sqlite3_last_insert_rowid(journal->database);
    memcpy(chosen->text, text, strlen(text) + 1);
    g_hash_table_insert(journal->setups, g_strdup(setup->model), chosen);
    return true;
}

bool gt_journal_find(gt_journal *journal, gt_journal_place place, const gt_trial *trial,
                     gt_journal_key *key, GError **error) {
    const chosen_setup *setup =
        g_hash_table_lookup(journal->setups, trial->space->schema->table->name);
    g_autoptr(json_t) json = gt_candidate_to_json(trial->space, trial->values);
    g_autofree char *params = gt_params_key(json);
    g_autofree char *whole = g_strdup_printf("%s %zu %s", setup->text, place.part, params);
    g_autofree char *sampled = place.sample ? g_strdup_printf("%s %zu", whole, place.sample) : NULL;
    key->checksum = gt_text_checksum(sampled ? sampled : whole);
    sqlite3_stmt *find = journal->statements[FIND_CANDIDATE];
    sqlite3_stmt *add = journal->statements[ADD_CANDIDATE];
    sqlite3_stmt *both[] = {find, add};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        sqlite3_bind_int64(both[i], 1, setup->id);
        sqlite3_bind_int64(both[i], 2, (sqlite3_int64)place.part);
        sqlite3_bind_text(both[i], 3, params, -1, SQLITE_STATIC);
        sqlite3_bind_int64(both[i], 4, (sqlite3_int64)place.sample);
    }
    int code = sqlite3_step(find);
    key->id = code == SQLITE_ROW ? sqlite3_column_int64(find, 0) : 0;
    sqlite3_reset(find);
    if (code != SQLITE_DONE)
        return check(journal, code, error);
    bool added = change(journal, add, error);
    key->id = sqlite3_last_insert_rowid(journal->database);
    return added;
}

static sqlite3_stmt *bind_key(const gt_journal *journal, query which, gt_journal_key key) {
    sqlite3_bind_int64(journal->statements[which], 1, key.id);
    sqlite3_bind_int64(journal->statements[which], 2, key.checksum);
    return journal->statements[which];
}

static gt_status status_named(const char *name) {
    gt_status status = GT_OK;
    while (status < GT_SKIPPED && g_strcmp0(gt_status_name(status), name) != 0)
        status++;
    return status;
}

/* The columns that FIND_CELLS gives. */
enum {
    SPLIT,
    STATUS,
    REASON,
    TIMEOUT,
    CONVERGED,
    OUTPUTS,
    NUMBERS,
    SECONDS,
    METRICS,
    IS_SOUND
};

/* Its numbers are copied to `aligned`, since SQLite does not align a blob. */
static gt_journal_cell current_cell(sqlite3_stmt *row, gt_writer *aligned) {
    aligned->size = 0;
    const void *blob = sqlite3_column_blob(row, NUMBERS);
    gt_write_bytes(aligned, blob, (size_t)sqlite3_column_bytes(row, NUMBERS));
    bool timed = sqlite3_column_type(row, SECONDS) != SQLITE_NULL;
    return (gt_journal_cell){
        .split = (size_t)sqlite3_column_int64(row, SPLIT),
        .status = status_named((const char *)sqlite3_column_text(row, STATUS)),
        .reason = (const char *)sqlite3_column_text(row, REASON),
        .timeout = sqlite3_column_double(row, TIMEOUT),
        .stats = {.converged = sqlite3_column_int(row, CONVERGED),
                  .seconds = timed ? sqlite3_column_double(row, SECONDS) : (double)NAN},
        .outputs = (unsigned)sqlite3_column_int(row, OUTPUTS),
        .numbers = (double *)(void *)aligned->bytes,
        .n_numbers = aligned->size / sizeof(double),
        .metrics = (const char *)sqlite3_column_text(row, METRICS)};
}

static bool read_cells(gt_journal *journal, sqlite3_stmt *find, gt_journal_cell_fn each, void *user,
                       bool *damaged, GError **error) {
    g_auto(gt_writer) aligned = {0};
    int code = SQLITE_OK;
    while ((code = sqlite3_step(find)) == SQLITE_ROW) {
        if (!sqlite3_column_int(find, IS_SOUND)) {
            *damaged = journal->damaged = true;
            continue;
        }
        gt_journal_cell cell = current_cell(find, &aligned);
        if (!gt_writer_check(&aligned, error))
            return false;
        if (!each(&cell, user, error))
            return false;
    }
    return check(journal, code, error);
}

bool gt_journal_read(gt_journal *journal, gt_journal_key key, gt_journal_cell_fn each, void *user,
                     GError **error) {
    sqlite3_stmt *find = bind_key(journal, FIND_CELLS, key);
    bool damaged = false;
    bool read = read_cells(journal, find, each, user, &damaged, error);
    sqlite3_reset(find);
    if (!read || !damaged)
        return read;
    return change(journal, bind_key(journal, REMOVE_DAMAGED_CELLS, key), error);
}

bool gt_journal_write(gt_journal *journal, gt_journal_key key, const gt_journal_cell *cell,
                      GError **error) {
    sqlite3_stmt *add = bind_key(journal, ADD_CELL, key);
    sqlite3_bind_int64(add, 3, (sqlite3_int64)cell->split);
    sqlite3_bind_text(add, 4, gt_status_name(cell->status), -1, SQLITE_STATIC);
    sqlite3_bind_text(add, 5, cell->reason, -1, SQLITE_STATIC);
    sqlite3_bind_double(add, 6, cell->timeout);
    sqlite3_bind_int(add, 7, cell->stats.converged);
    sqlite3_bind_int(add, 8, (int)cell->outputs);
    sqlite3_bind_double(add, 10, cell->stats.seconds); /* NaN becomes NULL */
    sqlite3_bind_text(add, 11, cell->metrics, -1, SQLITE_STATIC);
    size_t size = cell->n_numbers * sizeof(double);
    if (!check(journal, sqlite3_bind_blob64(add, 9, cell->numbers, size, SQLITE_STATIC), error))
        return false;
    return change(journal, add, error);
}

bool gt_journal_was_damaged(const gt_journal *journal) {
    return journal->damaged;
}

bool gt_journal_commit(gt_journal *journal, bool now, GError **error) {
    if (!journal || sqlite3_get_autocommit(journal->database))
        return true;
    if (!now && gt_now() < journal->first_unsaved + COMMIT_SECONDS)
        return true;
    return execute(journal, "COMMIT", error);
}

void gt_journal_close(gt_journal *journal) {
    if (!journal)
        return;
    for (size_t i = 0; i < N_QUERIES; i++)
        sqlite3_finalize(journal->statements[i]);
    sqlite3_close(journal->database);
    if (journal->lock >= 0)
        close(journal->lock);
    g_hash_table_unref(journal->setups);
    g_free(journal->folder);
    g_free(journal);
}
