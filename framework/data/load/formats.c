/* Converts a table's columns of amounts, dates and times, and tells the user. */
#include "data/fields/conversion.h"
#include "data/load/loader.h"

static bool find_column(const gt_loader *loader, const gt_column_format *format, size_t *column) {
    return gt_table_lookup(loader->table, format->column, column);
}

static bool is_large_factor(const gt_column *column) {
    return column->factor && column->type == GT_COLUMN_CODES &&
           gt_strings_count(&column->strings) > GT_FEW_LEVELS;
}

/* Levels such as 250.1 may be codes, so a number needs a unit. */
static bool shows_quantities(const gt_column_format *format) {
    return format->kind == GT_FORMAT_AMOUNT ? *format->unit != '\0'
                                            : format->kind != GT_FORMAT_PLAIN;
}

bool gt_load_is_factor_of_quantities(const gt_loader *loader, size_t column) {
    if (!is_large_factor(gt_table_column(loader->table, column)))
        return false;
    gt_column_format format = gt_infer_format(gt_loader_fields(loader), column);
    bool has_quantities = shows_quantities(&format);
    g_free(format.column);
    g_free(format.unit);
    return has_quantities;
}

bool gt_load_is_declared_factor(const gt_loader *loader, size_t column) {
    const gt_column *source = gt_table_column(loader->table, column);
    if (loader->as_factor[column])
        return true;
    if (!is_large_factor(source))
        return source->factor;
    const gt_column_format *format = gt_column_formats_find(loader->design->formats, source->name);
    return !format || !shows_quantities(format);
}

void gt_warn_of_null_words(const gt_loader *loader, size_t column, size_t count, size_t row) {
    const gt_table *table = loader->table;
    if (count == 0)
        return;
    const char *name = gt_table_name(table, column);
    /* The text names no count, so that the runs of a stream give it once. */
    gt_warn(loader->notes, "null_word",
            "%s: %s in column %s is taken as missing; name it in --na to say so, or name the "
            "column in --factors",
            gt_table_source(table), gt_table_quote(table, row, column).text, gt_quote(name).text);
}

static bool convert(gt_loader *loader, size_t column, gt_conversion *conversion) {
    g_free(loader->converted[column]);
    loader->converted[column] =
        gt_convert_column(gt_loader_fields(loader), column, conversion, loader->error);
    if (!loader->converted[column])
        return false;
    gt_warn_of_null_words(loader, column, conversion->n_words, conversion->first_word);
    return true;
}

/* An option decides first, then the column's own digits, then the file's other numbers. */
static gt_mark choose_mark(const gt_loader *loader, size_t column, gt_mark trained) {
    if (loader->table->mark)
        return loader->table->mark;
    gt_mark shown = gt_infer_amount_mark(gt_loader_fields(loader), column);
    if (shown || trained)
        return shown ? shown : trained;
    if (!loader->notation.certain)
        return GT_MARK_UNKNOWN;
    return loader->notation.decimal_comma ? GT_MARK_COMMA : GT_MARK_POINT;
}

/* Dates that fit several orders follow the table's other dates, if those agree. */
static void settle_date_orders(const gt_loader *loader, gt_date_order given) {
    GArray *formats = loader->design->formats;
    unsigned shown = 0; /* a bit for each order */
    for (guint i = 0; i < formats->len; i++) {
        gt_column_format *format = &g_array_index(formats, gt_column_format, i);
        size_t column = 0;
        if (format->kind != GT_FORMAT_DATE || !find_column(loader, format, &column))
            continue;
        format->order = given ? given : gt_infer_date_order(gt_loader_fields(loader), column);
        shown |= format->order ? 1U << format->order : 0;
    }
    for (guint i = 0; i < formats->len; i++) {
        gt_column_format *format = &g_array_index(formats, gt_column_format, i);
        if (format->kind == GT_FORMAT_DATE && !format->order && shown && !(shown & (shown - 1)))
            format->order = (gt_date_order)g_bit_nth_lsf(shown, -1);
    }
}

static void remark_formats(const gt_loader *loader) {
    g_auto(gt_listing) amounts = {0};
    g_auto(gt_listing) clocks = {0};
    for (guint i = 0; i < loader->design->formats->len; i++) {
        const gt_column_format *format =
            &g_array_index(loader->design->formats, gt_column_format, i);
        if (format->kind == GT_FORMAT_AMOUNT)
            gt_listing_add(&amounts, "%s (%s%s)", format->column,
                           *format->unit ? "in " : "given as text", format->unit);
        if (format->kind == GT_FORMAT_CLOCK)
            gt_listing_add(&clocks, "%s", format->column);
    }
    if (amounts.count > 0)
        gt_remark(loader->notes, "amounts",
                  "read as numbers: %s; name a column in --factors to keep its text",
                  gt_listing_finish(&amounts));
    if (clocks.count > 0)
        gt_remark(loader->notes, "clock_times",
                  "times such as 14:30 are read as numbers of hours: %s",
                  gt_listing_finish(&clocks));
}

bool gt_load_new_formats(gt_loader *loader, const bool *candidates, size_t response,
                         gt_date_order order) {
    GArray *formats = loader->design->formats;
    for (size_t j = 0; j < loader->table->columns->len; j++) {
        gt_column_format format =
            candidates[j] ? gt_infer_format(gt_loader_fields(loader), j) : (gt_column_format){0};
        if (format.kind == GT_FORMAT_PLAIN)
            continue;
        if (format.kind == GT_FORMAT_AMOUNT)
            format.mark = choose_mark(loader, j, GT_MARK_UNKNOWN);
        g_array_append_val(formats, format);
        if (j == response && format.kind != GT_FORMAT_AMOUNT)
            g_array_set_size(formats, formats->len - 1);
    }
    settle_date_orders(loader, order);
    for (guint i = 0; i < formats->len; i++) {
        gt_column_format *format = &g_array_index(formats, gt_column_format, i);
        size_t column = 0;
        if (!gt_table_find(loader->table, format->column, &column, loader->error))
            return false;
        if (format->kind == GT_FORMAT_DATE)
            format->first_year =
                gt_infer_first_year(gt_loader_fields(loader), column, format->order);
        if (!convert(loader, column, &(gt_conversion){.format = format}))
            return false;
    }
    remark_formats(loader);
    return true;
}

bool gt_load_known_formats(gt_loader *loader, const bool *used) {
    const gt_table *table = loader->table;
    for (guint i = 0; i < loader->design->formats->len; i++) {
        gt_column_format format = g_array_index(loader->design->formats, gt_column_format, i);
        size_t column = 0;
        if (!find_column(loader, &format, &column) || !used[column])
            continue;
        if (format.kind == GT_FORMAT_AMOUNT)
            format.mark = choose_mark(loader, column, format.mark);
        format.order = table->date_order ? table->date_order : format.order;
        if (format.kind == GT_FORMAT_DATE && !format.order)
            format.order = gt_infer_date_order(gt_loader_fields(loader), column);
        gt_conversion conversion = {.format = &format};
        if (!convert(loader, column, &conversion))
            return false;
        if (g_strcmp0(format.unit, "%") == 0 && conversion.n_bare > 0)
            gt_warn(loader->notes, "bare_percent",
                    "%s: column %s has numbers without the %% of the training data, and 5 is taken "
                    "as 5%%; multiply them by 100 if they are fractions",
                    gt_table_source(table), gt_quote(format.column).text);
    }
    return true;
}
