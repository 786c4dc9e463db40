/* The columns that say how rows may be split: groups, folds and times. */
#include "base/memory.h"
#include "data/fields/conversion.h"
#include "data/fields/missing_words.h"
#include "data/load/builder.h"

/* `role` is "group", "fold" or "time". Every row must have one. */
static bool read_column(const gt_loader *loader, const char *name, const char *role,
                        gt_values_list *list) {
    gt_fields fields = gt_loader_fields(loader);
    size_t column = 0;
    if (!gt_table_find(loader->table, name, &column, loader->error))
        return false;
    if (!gt_values_list_read_column(list, fields, column, loader->error))
        return false;
    gt_missing_resolve(fields, NULL, list->items);
    for (size_t i = 0; i < loader->n_rows; i++)
        if (gt_values_is_missing(list->items, i))
            return GT_FAIL_AT(loader->table, loader->rows[i], loader->error,
                              "column %s: the row has no %s; give it one, or remove the row",
                              gt_quote(gt_table_name(loader->table, column)).text, role);
    return true;
}

/* Numbers the column's labels from 0, in the order of levels. With `minus_one_trains`, rows
 * labelled -1 get `*n_labels`: they always train, as in scikit-learn's PredefinedSplit. */
static const uint32_t *read_labels(const gt_loader *loader, const char *name, const char *role,
                                   bool minus_one_trains, size_t *n_labels) {
    g_auto(gt_values_list) list = {0};
    if (!read_column(loader, name, role, &list))
        return NULL;
    gt_values *values = list.items;
    if (!gt_values_encode(values, gt_loader_fields(loader), loader->error))
        return NULL;
    g_auto(gt_levels) levels = {0};
    if (!gt_values_make_levels(values, loader->table, &levels, loader->error))
        return NULL;
    gt_warn_of_case(&levels, gt_table_name(loader->table, values->column), loader->notes);
    *n_labels = levels.count;
    for (size_t i = 0; i < values->n_rows; i++) {
        bool trains = minus_one_trains && values->numbers[i] == -1;
        values->codes[i] = (uint32_t)(trains ? levels.count : gt_values_level(values, i));
    }
    return gt_frame_adopt(loader->frame, g_steal_pointer(&list.codes));
}

/* Dates with zones are put in order as instants, whatever their own clocks say. */
static bool read_times(const gt_loader *loader, const char *name) {
    gt_fields fields = gt_loader_fields(loader);
    g_auto(gt_values_list) list = {0};
    if (!read_column(loader, name, "time", &list))
        return false;
    size_t column = list.items->column;
    size_t text = gt_values_first_text(list.items);
    if (text < loader->n_rows)
        return GT_FAIL_AT(loader->table, loader->rows[text], loader->error,
                          "column %s: %s cannot be put in order; write all times as numbers, "
                          "or all as 2024-01-31 or 2024-01-31 23:59:00",
                          gt_quote(gt_table_name(loader->table, column)).text,
                          gt_table_quote(loader->table, loader->rows[text], column).text);
    double *times = gt_frame_adopt(loader->frame, g_steal_pointer(&list.numbers));
    loader->frame->times = times;
    const gt_column_format *format =
        gt_column_formats_find(loader->design->formats, gt_table_name(loader->table, column));
    if (!format || format->kind != GT_FORMAT_DATE)
        return true;
    g_autofree double *instants = gt_convert_column(
        fields, column, &(gt_conversion){.format = format, .in_utc = true}, loader->error);
    if (!instants)
        return false;
    for (size_t i = 0; i < loader->n_rows; i++)
        times[i] = instants[loader->rows[i]];
    loader->frame->times_are_dates = true;
    return true;
}

bool gt_build_split_columns(gt_builder *builder) {
    const gt_loader *loader = builder->loader;
    const gt_frame_settings *settings = builder->settings;
    gt_frame *frame = loader->frame;
    if (settings->group_column) {
        frame->groups =
            read_labels(loader, settings->group_column, "group", false, &frame->n_groups);
        if (!frame->groups)
            return false;
    }
    if (settings->fold_column) {
        frame->folds = read_labels(loader, settings->fold_column, "fold", true, &frame->n_folds);
        if (!frame->folds)
            return false;
    }
    return settings->time_column ? read_times(loader, settings->time_column) : true;
}
