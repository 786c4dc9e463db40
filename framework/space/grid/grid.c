#include "space/grid/grid.h"

#include "space/syntax/list.h"
#include "space/syntax/numbers.h"

#include <string.h>

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_INPUT, __VA_ARGS__)

gt_grid *gt_grid_new(void) {
    gt_grid *grid = g_new(gt_grid, 1);
    *grid = (gt_grid){.crossed = g_array_new(FALSE, FALSE, sizeof(gt_grid_entry)),
                      .rows = g_array_new(FALSE, FALSE, sizeof(gt_grid_row)),
                      .fields = g_array_new(FALSE, FALSE, sizeof(gt_grid_entry)),
                      .columns = g_ptr_array_new(),
                      .keys = g_ptr_array_new(),
                      .texts = g_string_chunk_new(256),
                      .syntax = g_string_new(NULL)};
    return grid;
}

void gt_grid_free(gt_grid *grid) {
    if (!grid)
        return;
    g_array_unref(grid->crossed);
    g_array_unref(grid->rows);
    g_array_unref(grid->fields);
    g_ptr_array_unref(grid->columns);
    g_ptr_array_unref(grid->keys);
    g_string_chunk_free(grid->texts);
    g_string_free(grid->syntax, TRUE);
    g_free(grid);
}

static void add_name(gt_grid *grid, GPtrArray *names, const char *name) {
    char *kept = g_string_chunk_insert_const(grid->texts, name);
    if (!g_ptr_array_find(names, kept, NULL))
        g_ptr_array_add(names, kept);
}

void gt_grid_add_column(gt_grid *grid, const char *name) {
    add_name(grid, grid->columns, name);
}

void gt_grid_mark_key(gt_grid *grid, const char *name) {
    add_name(grid, grid->keys, name);
}

void gt_grid_add(gt_grid *grid, const char *name, gt_item item) {
    gt_grid_entry entry = {.name = g_string_chunk_insert_const(grid->texts, name), .item = item};
    if (item.text)
        entry.item.text = g_string_chunk_insert_const(grid->texts, item.text);
    if (grid->rows->len == 0) {
        g_array_append_val(grid->crossed, entry);
        return;
    }
    gt_grid_add_column(grid, name);
    g_array_append_val(grid->fields, entry);
    g_array_index(grid->rows, gt_grid_row, grid->rows->len - 1).end++;
}

void gt_grid_add_row(gt_grid *grid, size_t line) {
    gt_grid_row row = {.first = grid->fields->len, .end = grid->fields->len, .line = line};
    g_array_append_val(grid->rows, row);
}

/* ---- Text ---- */

static const char *skip_blanks(const char *text) {
    while (g_ascii_isspace(*text))
        text++;
    return text;
}

/* The length of the name if `text` starts with "NAME=", and otherwise 0. */
static size_t name_length(const char *text) {
    size_t length = 0;
    while (text[length] && !g_ascii_isspace(text[length]) && !strchr("=,/<>\"(", text[length]))
        length++;
    return *skip_blanks(text + length) == '=' ? length : 0;
}

/* Values may hold blanks, as a class's name may, so they run up to the next "NAME=". */
static const char *end_of_values(const char *text) {
    while (*text) {
        const char *word = skip_blanks(text);
        if (word != text && name_length(word) > 0)
            break;
        text = word == text ? gt_list_skip(text) : word;
    }
    return text;
}

static bool add_text(gt_grid *grid, const char *text, GError **error) {
    if (!g_utf8_validate(text, -1, NULL))
        return BAD(error, "the parameters' values are not valid UTF-8");
    for (text = skip_blanks(text); *text;) {
        size_t length = name_length(text);
        if (length == 0)
            return BAD(error, "\"%.*s\" is not NAME=VALUES; write it like cost=1,10",
                       (int)strcspn(text, " \t\n"), text);
        const char *start = strchr(text, '=') + 1;
        const char *end = end_of_values(start);
        g_autofree char *name = g_strndup(text, length);
        g_autofree char *values = g_strndup(start, (size_t)(end - start));
        gt_grid_add(grid, name, (gt_item){.kind = GT_ITEM_SYNTAX, .text = values});
        text = skip_blanks(end);
    }
    return true;
}

/* ---- Another grid ---- */

static bool copy_entries(gt_grid *grid, const GArray *entries, size_t first, size_t end,
                         GError **error) {
    for (size_t i = first; i < end; i++) {
        const gt_grid_entry *entry = &g_array_index(entries, gt_grid_entry, i);
        const char *text = entry->item.text ? entry->item.text : "";
        if (!g_utf8_validate(entry->name, -1, NULL) || !g_utf8_validate(text, -1, NULL))
            return BAD(error, "the parameters' values are not valid UTF-8");
        if (!*entry->name)
            return BAD(error, "a value of the grid has no parameter name");
        gt_grid_add(grid, entry->name, entry->item);
    }
    return true;
}

bool gt_grid_copy_rows(gt_grid *grid, const gt_grid *from, GError **error) {
    if (from->file)
        grid->file = g_string_chunk_insert_const(grid->texts, from->file);
    for (size_t i = 0; i < from->columns->len; i++)
        gt_grid_add_column(grid, from->columns->pdata[i]);
    for (size_t i = 0; i < from->rows->len; i++) {
        gt_grid_row row = g_array_index(from->rows, gt_grid_row, i);
        gt_grid_add_row(grid, row.line);
        if (!copy_entries(grid, from->fields, row.first, row.end, error))
            return false;
    }
    return true;
}

static bool add_grid(gt_grid *grid, const gt_grid *given, GError **error) {
    if (given->rows->len > GT_MAX_CANDIDATES)
        return BAD(error, "the grid has more than the limit of %zu rows", GT_MAX_CANDIDATES);
    for (size_t i = 0; i < given->keys->len; i++)
        gt_grid_mark_key(grid, given->keys->pdata[i]);
    if (!copy_entries(grid, given->crossed, 0, given->crossed->len, error))
        return false;
    return gt_grid_copy_rows(grid, given, error);
}

gt_grid *gt_grid_gather(const char *values, const gt_table *file, const gt_grid *given,
                        GError **error) {
    if (file && given && given->rows->len > 0) {
        gt_set_error(error, GRIDTUNE_BAD_USAGE,
                     "both the grid and %s list candidates; give only one", gt_table_source(file));
        return NULL;
    }
    g_autoptr(gt_grid) grid = gt_grid_new();
    if (values && !add_text(grid, values, error))
        return NULL;
    if (given && !add_grid(grid, given, error))
        return NULL;
    if (file && !gt_grid_add_table(grid, file, error))
        return NULL;
    return g_steal_pointer(&grid);
}
