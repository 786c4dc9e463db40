/* Leaves out the rows that lack a response, a weight, an offset or, under "drop", a predictor. */
#include "base/memory.h"
#include "data/load/loader.h"

#include <math.h>
#include <string.h>

/* Keeps the flagged rows, with their response and weights. Returns how many went. */
static size_t keep_rows(gt_loader *loader, const bool *kept) {
    if (!memchr(kept, false, loader->n_rows))
        return 0;
    size_t n_kept = 0;
    for (size_t i = 0; i < loader->n_rows; i++)
        if (kept[i])
            loader->rows[n_kept++] = loader->rows[i];
    gt_values_keep(loader->response.items, kept);
    if (loader->weights.items)
        gt_values_keep(loader->weights.items, kept);
    size_t n_left_out = loader->n_rows - n_kept;
    loader->n_rows = n_kept;
    return n_left_out;
}

static void remark_left_out(const gt_loader *loader, const char *code, size_t count,
                            const char *reason) {
    count = gt_stream_count(loader, code, "", count);
    if (count > 0)
        gt_remark(loader->notes, code, "%s: left out %zu row%s with %s",
                  gt_table_source(loader->table), count, gt_plural(count), reason);
}

static bool keep_rows_with_response(gt_loader *loader) {
    if (!gt_load_response(loader))
        return false;
    g_autofree bool *kept = GT_NEW(bool, loader->n_rows, loader->error);
    if (!kept)
        return false;
    /* Nothing is lost with a row of empty fields, and spreadsheets leave many. */
    size_t n_empty = 0;
    for (size_t i = 0; i < loader->n_rows; i++) {
        kept[i] = !gt_values_is_missing(loader->response.items, i);
        n_empty += !kept[i] && gt_table_row_is_empty(loader->table, loader->rows[i]);
    }
    remark_left_out(loader, "no_response", keep_rows(loader, kept) - n_empty, "no response");
    return true;
}

static bool keep_rows_with_weight(gt_loader *loader, size_t column) {
    gt_fields fields = gt_loader_fields(loader);
    if (!gt_values_list_read_column(&loader->weights, fields, column, loader->error))
        return false;
    if (!gt_values_check_numbers(loader->weights.items, fields, "a weight must be one",
                                 loader->error))
        return false;
    g_autofree bool *kept = GT_NEW(bool, loader->n_rows, loader->error);
    if (!kept)
        return false;
    for (size_t i = 0; i < loader->n_rows; i++) {
        if (loader->weights.numbers[i] < 0)
            return GT_FAIL_AT(loader->table, loader->rows[i], loader->error,
                              "column %s: the weight %s is negative; correct it",
                              gt_quote(gt_table_name(loader->table, column)).text,
                              gt_table_quote(loader->table, loader->rows[i], column).text);
        kept[i] = loader->weights.numbers[i] > 0;
    }
    remark_left_out(loader, "no_weight", keep_rows(loader, kept), "a weight of 0 or none");
    return true;
}

/* Names the classes that have no complete row. */
static bool warn_of_lost_classes(gt_loader *loader, const bool *complete) {
    gt_values *response = loader->response.items;
    if (!gt_values_encode(response, gt_loader_fields(loader), loader->error))
        return false;
    g_auto(gt_levels) classes = {0};
    if (!gt_values_make_levels(response, loader->table, &classes, loader->error))
        return false;
    g_autofree bool *kept = GT_NEW(bool, classes.count, loader->error);
    if (!kept)
        return false;
    for (size_t i = 0; i < loader->n_rows; i++)
        kept[gt_values_level(response, i)] |= complete[i];
    g_auto(gt_listing) lost = {0};
    for (size_t code = 0; code < classes.count; code++)
        if (!kept[code])
            gt_listing_add(&lost, "%s", gt_quote(classes.names[code]).text);
    if (lost.count > 0)
        gt_warn(loader->notes, "class_dropped",
                "%s: --missing drop removes every row of the class%s %s; use --missing impute to "
                "keep them",
                gt_table_source(loader->table), lost.count == 1 ? "" : "es",
                gt_listing_finish(&lost));
    return true;
}

bool gt_load_complete_rows(gt_loader *loader) {
    const gt_design *design = loader->design;
    size_t n_rows = loader->n_rows;
    if (design->missing != GT_MISSING_DROP)
        return true;
    if (!gt_load_predictors(loader))
        return false;
    g_autofree bool *complete = GT_NEW(bool, n_rows, loader->error);
    if (!complete)
        return false;
    memset(complete, true, n_rows);
    for (size_t v = 0; v < design->n_dense; v++) {
        /* While the design is being made, a column with no values is about to be left out. */
        if (!gt_design_is_applied(design) && loader->missing_counts[v].n_missing == n_rows)
            continue;
        for (size_t i = 0; i < n_rows; i++)
            complete[i] &= !gt_values_is_missing(&loader->predictors.items[v], i);
    }
    gt_values_list_clear(&loader->predictors);
    bool may_lose_classes = design->task == GT_CLASSIFICATION && !loader->table->stream;
    if (may_lose_classes && !warn_of_lost_classes(loader, complete))
        return false;
    remark_left_out(loader, "dropped", keep_rows(loader, complete),
                    gt_spelled("a missing predictor (--missing drop)"));
    return true;
}

static double *compute_offsets(const gt_loader *loader) {
    g_autofree double *offsets = GT_NEW(double, loader->n_rows, loader->error);
    if (!offsets)
        return NULL;
    if (!gt_fields_compute(gt_loader_fields(loader), loader->design->offset->expression, offsets,
                           loader->error))
        return NULL;
    return g_steal_pointer(&offsets);
}

static bool keep_rows_with_offset(gt_loader *loader) {
    if (!loader->design->offset)
        return true;
    g_autofree double *offsets = compute_offsets(loader);
    if (!offsets)
        return false;
    g_autofree bool *kept = GT_NEW(bool, loader->n_rows, loader->error);
    if (!kept)
        return false;
    for (size_t i = 0; i < loader->n_rows; i++)
        kept[i] = !isnan(offsets[i]);
    remark_left_out(loader, "no_offset", keep_rows(loader, kept), "no offset");
    return true;
}

bool gt_load_offsets(gt_loader *loader) {
    if (!loader->design->offset)
        return true;
    const double *offsets = gt_frame_adopt(loader->frame, compute_offsets(loader));
    if (!offsets)
        return false;
    for (size_t i = 0; i < loader->n_rows; i++)
        if (isnan(offsets[i]))
            return GT_FAIL_AT(
                loader->table, loader->rows[i], loader->error,
                "%s is missing, and an offset cannot be imputed; fill it in or remove the row",
                loader->design->offset->expression->text);
    loader->frame->offsets = offsets;
    return true;
}

bool gt_load_labelled_rows(gt_loader *loader, const char *weight_column) {
    if (!keep_rows_with_response(loader))
        return false;
    if (!weight_column)
        return keep_rows_with_offset(loader);
    size_t column = 0;
    if (!gt_table_find(loader->table, weight_column, &column, loader->error))
        return false;
    if (!keep_rows_with_weight(loader, column))
        return false;
    return keep_rows_with_offset(loader);
}
