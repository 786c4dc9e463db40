#include "report/records/kept_columns.h"

#include "data/table/text.h"

GArray *gt_kept_columns_find(const gt_table *table, const char *list,
                             bool (*is_taken)(const void *user, const char *name), const void *user,
                             GError **error) {
    g_auto(GStrv) names = list ? gt_text_split(list) : NULL;
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (char **name = names; name && *name; name++) {
        size_t column = 0;
        if (!gt_table_find(table, *name, &column, error))
            return NULL;
        if (is_taken && is_taken(user, gt_table_name(table, column))) {
            gt_set_error(error, GRIDTUNE_BAD_INPUT,
                         "--keep would give the output two columns called \"%s\"; rename the "
                         "column in %s",
                         *name, gt_table_source(table));
            return NULL;
        }
        g_array_append_val(kept, column);
    }
    return g_steal_pointer(&kept);
}

void gt_csv_kept_titles(gt_document *document, const GArray *kept, const gt_table *table) {
    for (size_t i = 0; i < kept->len; i++)
        gt_csv_text(document, gt_table_name(table, g_array_index(kept, size_t, i)));
}

static char *field_text(const gt_table *table, size_t row, size_t column) {
    GString *field = g_string_new(NULL);
    gt_table_append_field(table, row, column, field);
    return g_string_free(field, FALSE);
}

void gt_csv_kept_fields(gt_document *document, const GArray *kept, const gt_table *table,
                        size_t row) {
    for (size_t i = 0; i < kept->len; i++) {
        g_autofree char *field = field_text(table, row, g_array_index(kept, size_t, i));
        gt_csv_text(document, field);
    }
}

json_t *gt_kept_to_json(const GArray *kept, const gt_table *table, size_t row) {
    json_t *object = kept->len ? json_object() : NULL;
    for (size_t i = 0; i < kept->len; i++) {
        size_t column = g_array_index(kept, size_t, i);
        g_autofree char *field = field_text(table, row, column);
        json_object_set_new(object, gt_table_name(table, column), gt_json_text(field));
    }
    return object;
}
