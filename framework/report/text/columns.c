#include "report/text/columns.h"

#include "report/document/text_table.h"
#include "report/text/facts.h"
#include "run/run.h"

static void add_column(gt_text_table *table, const json_t *column) {
    gt_text_table_cell(table, "%s", gt_member_shown(column, "name"));
    gt_text_table_cell(table, "%s", gt_member_shown(column, "role"));
    const json_t *levels = json_object_get(column, "levels");
    const char *type = json_string_value(json_object_get(column, "type"));
    if (levels)
        gt_text_table_cell(table, "%s of %zu", type, json_object_size(levels));
    else
        gt_text_table_cell(table, "%s", type ? type : "");
    const json_t *missing = json_object_get(column, "missing");
    if (json_is_integer(missing))
        gt_text_table_cell(table, "%" JSON_INTEGER_FORMAT, json_integer_value(missing));
    else
        gt_text_table_cell(table, "%s", "");
    gt_text_table_cell(table, "%s", gt_member_shown(column, "values"));
}

void gt_report_columns_text(gt_document *document, const char *source, const gt_frame *frame,
                            const json_t *columns, const gt_notes *notes) {
    gt_document_fact(document, "Data", "%s: %zu row%s", source, frame->n_rows,
                     gt_plural(frame->n_rows));
    if (frame->y)
        gt_report_design(document, frame->design);
    gt_report_remarks(document, notes);
    g_auto(gt_text_table) table = {0};
    gt_text_table_column(&table, GT_LEFT, "column");
    gt_text_table_column(&table, GT_LEFT, "role");
    gt_text_table_column(&table, GT_LEFT, "type");
    gt_text_table_column(&table, GT_RIGHT, "missing");
    gt_text_table_column(&table, GT_LEFT, "values");
    for (size_t i = 0; i < json_array_size(columns); i++)
        add_column(&table, json_array_get(columns, i));
    gt_document_table(document, &table);
}
