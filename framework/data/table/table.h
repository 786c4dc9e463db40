/* A table as it was read, before any formula gives its columns a role. */
#ifndef GT_DATA_TABLE_TABLE_H
#define GT_DATA_TABLE_TABLE_H

#include "base/notes.h"
#include "data/table/dates.h"

typedef struct gridtune_data gt_table;

/* The reading options as typed; NULL where not given. */
typedef struct gt_read_settings {
    char *separator;
    char *decimal;
    char *encoding;
    char *na;
    char *names;
    size_t skip;
    bool header;
    bool no_header;
    gt_date_order date_order;
    const char *target; /* a name that the header is known to have; borrowed */
} gt_read_settings;

gt_table *gt_table_read(const char *path, const gt_read_settings *settings, GError **error);

/* Reads `path` in bounded memory, giving `each` one run of rows after another. */
bool gt_table_stream(const char *path, const gt_read_settings *settings,
                     bool (*each)(const gt_table *rows, void *user, GError **error), void *user,
                     GError **error);

size_t gt_table_n_rows(const gt_table *table);
size_t gt_table_n_columns(const gt_table *table);
const char *gt_table_source(const gt_table *table); /* the file's name, for messages */
/* A view of the table, to be freed with g_free, that messages call `label` unless it is a file. */
gt_table *gt_table_labelled(const gt_table *table, const char *label);
const char *gt_table_name(const gt_table *table, size_t column);
bool gt_table_find(const gt_table *table, const char *name, size_t *column, GError **error);
/* Appends a field as text, exactly as it was written if the table was streamed. */
void gt_table_append_field(const gt_table *table, size_t row, size_t column, GString *text);

void gt_table_free(gt_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_table, gt_table_free)

#endif
