#include "report/document/text_table.h"

#include "report/document/escape.h"

enum {
    GAP = 2,
    NARROWEST_CUT = 10,
    LONGEST_UNBROKEN = 40 /* on a web page, longer text may take several lines */
};

void gt_text_table_column(gt_text_table *table, gt_align align, const char *title) {
    if (!table->cells) {
        table->aligns = g_array_new(FALSE, FALSE, sizeof align);
        table->cells = g_ptr_array_new_with_free_func(g_free);
    }
    g_array_append_val(table->aligns, align);
    gt_text_table_cell(table, "%s", title);
}

void gt_text_table_cell(gt_text_table *table, const char *format, ...) {
    GT_FORMATTED(text, format);
    g_ptr_array_add(table->cells, gt_visible(text, false));
}

void gt_text_table_clear(gt_text_table *table) {
    g_clear_pointer(&table->aligns, g_array_unref);
    g_clear_pointer(&table->cells, g_ptr_array_unref);
}

static bool is_right(const gt_text_table *table, size_t column) {
    return g_array_index(table->aligns, gt_align, column) == GT_RIGHT;
}

static const char *cell_at(const gt_text_table *table, size_t row, size_t column) {
    return table->cells->pdata[row * table->aligns->len + column];
}

/* Each column's width. Numbers are never cut. */
static size_t *column_widths(const gt_text_table *table, size_t limit) {
    size_t n_columns = table->aligns->len;
    size_t *widths = g_new0(size_t, n_columns);
    for (size_t i = 0; i < table->cells->len; i++)
        widths[i % n_columns] = MAX(widths[i % n_columns], gt_text_width(table->cells->pdata[i]));
    size_t total = GAP * (n_columns - 1);
    for (size_t column = 0; column < n_columns; column++)
        total += widths[column];
    for (; limit && total > limit; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < n_columns; column++)
            if (!is_right(table, column) && widths[column] > (widest ? *widest : NARROWEST_CUT))
                widest = &widths[column];
        if (!widest)
            break;
        --*widest;
    }
    return widths;
}

static void write_text_row(gt_document *document, const gt_text_table *table, size_t row,
                           const size_t *widths) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t column = 0; column < table->aligns->len; column++) {
        g_autofree char *text = gt_shorten(cell_at(table, row, column), widths[column]);
        int spare = (int)(widths[column] - gt_text_width(text));
        int before = is_right(table, column) ? spare : 0;
        g_string_append_printf(line, "%*s%s%*s", before, "", text, spare - before + GAP, "");
    }
    bool styled = row == 0 || row == table->marked;
    if (styled)
        gt_document_style(document, row == 0 ? GT_DIM : GT_BOLD ";32");
    g_string_append(document->text, g_strchomp(line->str));
    if (styled)
        gt_document_style(document, GT_PLAIN);
    gt_document_raw(document, "\n");
}

static void write_html_row(gt_document *document, const gt_text_table *table, size_t row) {
    const char *tag = row == 0 ? "th" : "td";
    gt_document_raw(document, "<tr%s>", row && row == table->marked ? " class=\"marked\"" : "");
    for (size_t column = 0; column < table->aligns->len; column++) {
        bool is_long = gt_text_width(cell_at(table, row, column)) > LONGEST_UNBROKEN;
        gt_document_raw(document, "<%s class=\"%s%s%s\">", tag,
                        is_right(table, column) ? "number" : "text", is_long ? " long" : "",
                        table->diagonal && row > 0 && row == column ? " marked" : "");
        gt_document_text(document, cell_at(table, row, column));
        gt_document_raw(document, "</%s>", tag);
    }
    gt_document_raw(document, "</tr>\n");
}

static void write_markdown_row(gt_document *document, const gt_text_table *table, size_t row) {
    for (size_t column = 0; column < table->aligns->len; column++) {
        gt_document_raw(document, "| ");
        gt_document_text(document, cell_at(table, row, column));
        gt_document_raw(document, " ");
    }
    gt_document_raw(document, "|\n");
    for (size_t column = 0; row == 0 && column < table->aligns->len; column++)
        gt_document_raw(document, "|---%s", column + 1 == table->aligns->len ? "|\n" : "");
}

void gt_document_table(gt_document *document, const gt_text_table *table) {
    g_autofree size_t *widths = column_widths(table, document->width);
    gt_document_block(document);
    if (document->markup == GT_HTML)
        gt_document_raw(document, "<div class=\"scroll\"><table>\n");
    for (size_t row = 0; row < table->cells->len / table->aligns->len; row++) {
        if (document->markup == GT_HTML)
            write_html_row(document, table, row);
        else if (document->markup == GT_MARKDOWN)
            write_markdown_row(document, table, row);
        else
            write_text_row(document, table, row, widths);
    }
    if (document->markup == GT_HTML)
        gt_document_raw(document, "</table></div>\n");
}
