/* Works out, before any fit, how large a frame will be once it is prepared for one plugin, and
 * notes what will be done about missing values and factors with many levels. */
#include "data/prepare/coding.h"
#include "data/prepare/polynomial.h"
#include "data/prepare/target_encoder.h"

#include <math.h>

enum {
    /* What scaling takes for each sparse column, however few entries it has. */
    BYTES_PER_SPARSE_COLUMN = 5 * sizeof(double)
};

static size_t count_missing(const gt_frame *frame, gt_subset rows, size_t variable) {
    size_t in_frame = frame->missing_counts[variable].n_missing;
    if (in_frame == 0 || rows.n_rows == frame->n_rows)
        return in_frame;
    const double *values = gt_frame_values(frame, variable);
    size_t count = 0;
    for (size_t i = 0; i < rows.n_rows; i++)
        count += isnan(values[gt_subset_row(rows, i)]) != 0;
    return count;
}

static void note_missing(const gt_frame *frame, gt_subset rows, uint32_t flags, gt_notes *notes) {
    const gt_design *design = frame->design;
    enum {
        IMPUTED,
        OWN_LEVEL,
        KEPT,
        N_TREATMENTS
    };
    gt_listing places[N_TREATMENTS] = {{0}};
    size_t totals[N_TREATMENTS] = {0};
    for (size_t v = 0; v < design->n_dense; v++) {
        const gt_variable_spec *spec = &design->dense[v];
        size_t count = count_missing(frame, rows, v);
        if (count == 0 || (spec->levels.count > 0 && !spec->has_missing))
            continue;
        size_t treatment = gt_coded_levels(design, v, flags) > spec->levels.count ? OWN_LEVEL
                           : flags & GRIDTUNE_MISSING                             ? KEPT
                                                                                  : IMPUTED;
        totals[treatment] += count;
        gt_listing_add(&places[treatment], "%zu in %s", count,
                       gt_expression_name(spec->expression));
    }
    const char *done[] = {"imputed with the median of the training rows",
                          "imputed as a level of their own",
                          "left for any model that handles them"};
    for (size_t t = 0; t < N_TREATMENTS; t++) {
        bool marked = t != OWN_LEVEL && design->missing == GT_MISSING_INDICATE;
        if (totals[t] > 0)
            gt_remark(notes, t == KEPT ? "missing" : "imputed", "%zu missing value%s %s%s: %s",
                      totals[t], gt_plural(totals[t]), done[t],
                      marked ? ", and marked in was-missing columns" : "",
                      gt_listing_finish(&places[t]));
        gt_listing_clear(&places[t]);
    }
}

static void note_many_levels(const gt_design *design, gt_notes *notes) {
    g_auto(gt_listing) factors = {0};
    for (size_t v = 0; v < design->n_dense; v++)
        if (gt_has_many_levels(design, v))
            gt_listing_add(&factors, "%s (%zu levels)",
                           gt_expression_name(design->dense[v].expression),
                           design->dense[v].levels.count);
    if (factors.count == 0)
        return;
    const char *meaning = design->n_classes == 0   ? "mean response"
                          : design->n_classes == 2 ? "share of the positive class"
                                                   : "share of each class";
    gt_remark(notes, "target_encoded",
              "%s %s target-encoded: a level becomes its %s in each split's training rows, and "
              "rare levels are pooled; to keep the levels as they are, raise --max-levels from %zu",
              gt_listing_finish(&factors), factors.count == 1 ? "is" : "are", meaning,
              design->max_levels);
}

/* What to do about dense rows that are too large. */
static const char *advise(const gt_design *design) {
    for (size_t v = 0; v < design->n_dense; v++)
        if (design->dense[v].levels.count > GT_DEFAULT_MAX_LEVELS && !gt_has_many_levels(design, v))
            return gt_spelled("lower --max-levels");
    return "use fewer predictors";
}

static bool refuse_size(const gt_frame *frame, const char *model, gt_shape shape, size_t memory,
                        bool was_sparse, GError **error) {
    g_autofree char *needed = g_format_size(shape.bytes);
    g_autofree char *allowed = g_format_size(memory);
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s needs %s%zu rows by %zu columns, which take %s, and the memory allowed is "
                   "%s; %s, or raise --memory",
                   model, was_sparse ? "this sparse data dense: " : "", frame->n_rows,
                   shape.n_columns, needed, allowed,
                   was_sparse ? "choose a model that takes sparse rows" : advise(frame->design));
}

/* A split may still have too few values, and then its highest polynomials are 0. */
static bool check_polynomials(const gt_frame *frame, GError **error) {
    const gt_design *design = frame->design;
    for (size_t v = 0; v < design->n_dense; v++) {
        const gt_expression *expression = design->dense[v].expression;
        if (expression->kind != GT_EXPRESSION_POLY)
            continue;
        size_t n_points =
            gt_poly_count_points(gt_frame_values(frame, v), frame->n_rows, expression->count);
        if (n_points <= expression->count)
            return GT_FAIL(
                error, GRIDTUNE_BAD_INPUT,
                "%s needs at least %zu different values, and the data have %zu; lower its degree",
                expression->text, expression->count + 1, n_points);
    }
    return true;
}

bool gt_prepared_size(const gt_frame *frame, gt_subset fitted, const char *model, uint32_t flags,
                      size_t memory, gt_shape *shape, gt_notes *notes, GError **error) {
    const gt_design *design = frame->design;
    const size_t *starts = frame->starts;
    if (frame->offsets && !(flags & GRIDTUNE_OFFSETS))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s cannot take %s; choose a model that takes offsets, or make it an "
                       "ordinary predictor by writing I() in place of offset()",
                       model, design->offset->expression->text);
    if (!check_polynomials(frame, error))
        return false;
    if (flags & GRIDTUNE_ROW_NUMBERS) {
        *shape = (gt_shape){.bytes = frame->n_rows * sizeof(uint32_t)};
        return true;
    }
    size_t n_columns = design->sparse_width;
    if (!starts && !gt_columns_count(design, flags, &n_columns, error))
        return false;
    bool stays_sparse = starts && (flags & GRIDTUNE_SPARSE);
    size_t n_entries = stays_sparse ? starts[frame->n_rows] : frame->n_rows * n_columns;
    size_t index_bytes =
        stays_sparse ? n_entries * sizeof(uint32_t) + frame->n_rows * sizeof(size_t) : 0;
    size_t scaling_bytes = design->sparse_width * BYTES_PER_SPARSE_COLUMN;
    *shape =
        (gt_shape){n_columns, n_entries, n_entries * sizeof(double) + index_bytes + scaling_bytes};
    shape->bytes += gt_target_encoder_bytes(design, frame->n_rows);
    if (memory > 0 && shape->bytes > memory)
        return refuse_size(frame, model, *shape, memory, starts && !stays_sparse, error);
    note_missing(frame, fitted, flags, notes);
    note_many_levels(design, notes);
    return true;
}
