#include "data/gather.h"

#include "base/memory.h"
#include "data/words.h"

static const gt_full_design *design_of(const gt_gathering *work) {
    return gt_design_inside(work->frame->shown.design);
}

size_t gt_gather_tally(const gt_gathering *work, const char *kind, const char *name, size_t count) {
    gt_tally *tally = work->table->tally;
    if (!tally || (!tally->counts && count == 0))
        return count;
    if (!tally->counts)
        tally->counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *key = g_strconcat(kind, " ", name, NULL);
    count += GPOINTER_TO_SIZE(g_hash_table_lookup(tally->counts, key));
    if (!work->table->continues)
        return count;
    g_hash_table_insert(tally->counts, g_steal_pointer(&key), GSIZE_TO_POINTER(count));
    return 0;
}

bool gt_gather_start(gt_gathering *work) {
    gt_frame *frame = &work->frame->shown;
    uint32_t *rows = GT_NEW(uint32_t, work->table->n_rows, work->error);
    if (!rows)
        return false;
    frame->source_rows = rows;
    frame->n_rows = work->table->n_rows;
    for (size_t i = 0; i < frame->n_rows; i++)
        rows[i] = (uint32_t)i;
    gt_notes_merge(work->notes, &work->table->notes);
    return true;
}

bool gt_gather_column(const gt_gathering *work, const gt_measure *measure, size_t *column) {
    const char *name = gt_expression_column(measure->expression);
    *column = GT_COMPUTED;
    return !name || gt_table_lookup(work->table, name, column) ||
           gt_table_find(work->table, name, column, work->error);
}

double *gt_gather_values(const gt_gathering *work, const gt_measure *measures, size_t count,
                         size_t *columns) {
    gt_cells cells = gt_gathered(work);
    size_t n_rows = cells.rows.n_rows;
    g_autofree double *values = gt_allocate(count, n_rows * sizeof(double), work->error);
    if (!values)
        return NULL;
    for (size_t v = 0; v < count; v++)
        if (!gt_gather_column(work, &measures[v], &columns[v]) ||
            (columns[v] == GT_COMPUTED &&
             !gt_cells_compute(cells, measures[v].expression, values + v * n_rows, work->error)))
            return NULL;
    gt_cells_read(cells, columns, count, values);
    return g_steal_pointer(&values);
}

/* Leaves out the rows whose mark is NaN, and returns how many there were. */
static size_t keep_marked(gt_gathering *work, const double *marks) {
    gt_frame *frame = &work->frame->shown;
    uint32_t *rows = (uint32_t *)frame->source_rows;
    size_t before = frame->n_rows;
    frame->n_rows = 0;
    for (size_t i = 0; i < before; i++)
        if (!isnan(marks[i]))
            rows[frame->n_rows++] = rows[i];
    return before - frame->n_rows;
}

static void remark_left_out(const gt_gathering *work, const char *code, size_t count,
                            const char *reason) {
    count = gt_gather_tally(work, code, "", count);
    if (count > 0)
        gt_remark(work->notes, code, "%s: left out %zu row%s with %s", gt_table_source(work->table),
                  count, gt_plural(count), reason);
}

static double *read_response(const gt_gathering *work, size_t *column) {
    return gt_gather_values(work, &design_of(work)->response, 1, column);
}

static bool keep_answered(gt_gathering *work) {
    g_autofree double *y = read_response(work, &(size_t){0});
    if (y)
        remark_left_out(work, "no_response", keep_marked(work, y), "no response");
    return y != NULL;
}

/* A weight of zero reads as NaN. */
static double *read_weights(const gt_gathering *work, size_t column) {
    gt_cells cells = gt_gathered(work);
    g_autofree double *weights = GT_NEW(double, cells.rows.n_rows, work->error);
    if (!weights)
        return NULL;
    gt_cells_read(cells, &column, 1, weights);
    for (size_t i = 0; i < cells.rows.n_rows; i++) {
        size_t row = cells.rows.rows[i];
        if (weights[i] == GT_WORD) {
            gt_refuse_word(work->table, row, column, "a weight must be one", work->error);
            return NULL;
        }
        if (weights[i] < 0) {
            gt_table_set_error(work->table, row, work->error,
                               "column %s: the weight %s is negative; correct it",
                               gt_quote(gt_table_name(work->table, column)).text,
                               gt_table_quote(work->table, row, column).text);
            return NULL;
        }
        weights[i] = weights[i] == 0 ? NAN : weights[i];
    }
    return g_steal_pointer(&weights);
}

static bool keep_weighted(gt_gathering *work, size_t column) {
    g_autofree double *weights = read_weights(work, column);
    if (weights)
        remark_left_out(work, "no_weight", keep_marked(work, weights), "a weight of 0 or none");
    return weights != NULL;
}

/* Names the classes that have no row with a mark. */
static bool warn_of_lost_classes(const gt_gathering *work, const double *marks) {
    const gt_full_design *design = design_of(work);
    gt_cells cells = gt_gathered(work);
    size_t column = 0;
    g_auto(gt_levels) classes = {0};
    g_autofree double *y = read_response(work, &column);
    if (!y || !gt_cells_to_levels(cells, column, design->response.expression->logical, y, &classes,
                                  work->error))
        return false;
    g_autofree bool *kept = GT_NEW(bool, classes.count, work->error);
    if (!kept)
        return false;
    for (size_t i = 0; i < cells.rows.n_rows; i++)
        kept[(size_t)y[i]] |= !isnan(marks[i]);
    g_auto(gt_listing) lost = {0};
    for (size_t code = 0; code < classes.count; code++)
        if (!kept[code])
            gt_listing_add(&lost, "%s", gt_quote(classes.names[code]).text);
    if (lost.count > 0)
        gt_warn(work->notes, "class_dropped",
                "%s: --missing drop removes every row of the class%s %s; use --missing impute to "
                "keep them",
                gt_table_source(work->table), lost.count == 1 ? "" : "es",
                gt_listing_finish(&lost));
    return true;
}

bool gt_gather_complete_rows(gt_gathering *work) {
    const gt_full_design *design = design_of(work);
    size_t n_rows = work->frame->shown.n_rows;
    if (design->missing != GT_MISSING_DROP)
        return true;
    g_autofree size_t *columns = GT_NEW(size_t, design->n_dense, work->error);
    g_autofree double *marks = columns ? GT_NEW(double, n_rows, work->error) : NULL;
    g_autofree double *values =
        marks ? gt_gather_values(work, design->dense, design->n_dense, columns) : NULL;
    if (!values)
        return false;
    /* While the design is being made, a column with no values is about to be left out. */
    bool is_new = !design->reducible;
    for (size_t v = 0; v < design->n_dense; v++) {
        const double *variable = values + v * n_rows;
        bool is_empty = is_new && gt_count_missing(variable, n_rows) == n_rows;
        for (size_t i = 0; i < n_rows && !is_empty; i++)
            marks[i] = isnan(variable[i]) ? NAN : marks[i];
    }
    if (design->shown.task == GT_CLASSIFICATION && !work->table->tally &&
        !warn_of_lost_classes(work, marks))
        return false;
    remark_left_out(work, "dropped", keep_marked(work, marks),
                    "a missing predictor (--missing drop)");
    return true;
}

bool gt_gather_labelled_rows(gt_gathering *work, const char *weight_column) {
    size_t column = 0;
    return keep_answered(work) &&
           (!weight_column || (gt_table_find(work->table, weight_column, &column, work->error) &&
                               keep_weighted(work, column)));
}

bool gt_gather_weights(gt_gathering *work, const char *weight_column) {
    size_t column = 0;
    if (weight_column && gt_table_find(work->table, weight_column, &column, work->error))
        work->frame->shown.weights = read_weights(work, column);
    return !weight_column || work->frame->shown.weights;
}

bool gt_gather_check_missing(const gt_gathering *work) {
    const gt_full_design *design = design_of(work);
    const gt_frame *frame = &work->frame->shown;
    for (size_t v = 0; v < design->n_dense && design->missing == GT_MISSING_FAIL; v++) {
        size_t n_missing = work->frame->census[v].n_missing;
        if (n_missing == 0)
            continue;
        size_t i = 0;
        while (!isnan(gt_frame_values(frame, v)[i]))
            i++;
        return GT_FAIL_AT(work->table, frame->source_rows[i], work->error,
                          "column %s has a missing value, which --missing fail forbids; fill it "
                          "in, or fit with --missing impute",
                          gt_quote(gt_expression_name(design->dense[v].expression)).text);
    }
    return true;
}

static bool copy_sparse_row(gt_gathering *work, size_t row, size_t *count, size_t *n_beyond) {
    const gt_table *table = work->table;
    const size_t *starts = (const size_t *)table->starts.bytes;
    const uint32_t *indices = (const uint32_t *)table->indices.bytes;
    size_t base = table->source ? design_of(work)->sparse_base : 0;
    for (size_t k = starts[row]; k < starts[row + 1]; k++) {
        double entry = ((const double *)table->entries.bytes)[k];
        if (indices[k] < base)
            return GT_FAIL_AT(table, row, work->error,
                              "this file has index 0, and the training data counted from 1; "
                              "number the features alike in both");
        if (indices[k] - base >= design_of(work)->sparse_width) {
            *n_beyond += entry != 0;
        } else if (entry != 0) {
            ((uint32_t *)work->frame->columns)[*count] = (uint32_t)(indices[k] - base);
            ((double *)work->frame->entries)[(*count)++] = entry;
        }
    }
    return true;
}

bool gt_gather_sparse(gt_gathering *work) {
    gt_full_frame *frame = work->frame;
    if (design_of(work)->sparse_width == 0)
        return true;
    size_t most = work->table->entries.size / sizeof(double);
    size_t *starts = GT_NEW(size_t, frame->shown.n_rows + 1, work->error);
    frame->starts = starts;
    frame->columns = starts ? GT_NEW(uint32_t, most, work->error) : NULL;
    frame->entries = frame->columns ? GT_NEW(double, most, work->error) : NULL;
    if (!frame->entries)
        return false;
    size_t count = 0;
    size_t n_beyond = 0;
    for (size_t i = 0; i < frame->shown.n_rows; starts[++i] = count)
        if (!copy_sparse_row(work, frame->shown.source_rows[i], &count, &n_beyond))
            return false;
    n_beyond = gt_gather_tally(work, "unseen_feature", "", n_beyond);
    if (n_beyond > 0)
        gt_warn(work->notes, "unseen_feature",
                "%s: ignored %zu value%s past the training data's last feature",
                gt_table_source(work->table), n_beyond, gt_plural(n_beyond));
    return true;
}

size_t *gt_gather_predictors(const gt_gathering *work, const gt_full_design *design) {
    gt_full_frame *frame = work->frame;
    g_autofree size_t *columns = GT_NEW(size_t, design->n_dense, work->error);
    bool done = columns && (frame->census = GT_NEW(gt_census, design->n_dense, work->error)) &&
                (frame->values = gt_gather_values(work, design->dense, design->n_dense, columns));
    return done ? g_steal_pointer(&columns) : NULL;
}
