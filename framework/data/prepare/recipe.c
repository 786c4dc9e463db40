/* Allocates, writes and reads a recipe. docs/formats/design-and-recipe.md describes the bytes. */
#include "data/prepare/recipe_internal.h"

#include "base/memory.h"

/* How a stored recipe scales. */
enum {
    UNSCALED,
    SCALED,
    SCALED_WITH_SPARSE_CENTRES
};

void gt_recipe_free(gt_recipe *recipe) {
    if (!recipe)
        return;
    gt_columns_clear(&recipe->columns);
    g_free(recipe->is_categorical);
    g_free(recipe->fills);
    g_free(recipe->level_starts);
    g_free(recipe->seen);
    for (size_t v = 0; recipe->bases && v < recipe->design->n_dense; v++)
        g_free(recipe->bases[v]);
    g_free(recipe->bases);
    gt_target_encoder_free(recipe->encoder);
    g_free(recipe->center);
    g_free(recipe->spread);
    g_free(recipe->constant);
    g_clear_pointer(&recipe->centred, g_array_unref);
    gt_design_unref(recipe->design);
    g_free(recipe);
}

static bool allocate_variables(gt_recipe *recipe, GError **error) {
    const gt_design *design = recipe->design;
    recipe->fills = GT_NEW(double, design->n_dense, error);
    if (!recipe->fills)
        return false;
    size_t *starts = GT_NEW(size_t, design->n_dense + 1, error);
    if (!starts)
        return false;
    recipe->level_starts = starts;
    for (size_t v = 0; v < design->n_dense; v++)
        starts[v + 1] = starts[v] + gt_coded_levels(design, v, recipe->flags);
    recipe->bases = GT_NEW(gt_poly_basis *, design->n_dense, error);
    if (!recipe->bases)
        return false;
    for (size_t v = 0; v < design->n_dense; v++)
        if (design->dense[v].expression->kind == GT_EXPRESSION_POLY)
            recipe->bases[v] = g_new0(gt_poly_basis, 1);
    recipe->seen = GT_NEW(uint8_t, starts[design->n_dense], error);
    return recipe->seen != NULL;
}

static bool allocate_scaling(gt_recipe *recipe, GError **error) {
    size_t count = recipe->layout.n_columns;
    recipe->center = GT_NEW(double, count, error);
    if (!recipe->center)
        return false;
    recipe->spread = GT_NEW(double, count, error);
    if (!recipe->spread)
        return false;
    recipe->layout.center = recipe->center;
    recipe->layout.spread = recipe->spread;
    recipe->constant = GT_NEW(uint8_t, count, error);
    return recipe->constant != NULL;
}

static bool mark_categorical(gt_recipe *recipe, GError **error) {
    if (recipe->columns.count == 0)
        return true;
    recipe->is_categorical = GT_NEW(bool, recipe->layout.n_columns, error);
    if (!recipe->is_categorical)
        return false;
    for (size_t j = 0; j < recipe->columns.count; j++)
        recipe->is_categorical[j] = !gt_columns_is_numeric(&recipe->columns, j);
    recipe->layout.is_categorical = recipe->is_categorical;
    return true;
}

gt_recipe *gt_recipe_new(gt_design *design, uint32_t flags, bool scale, GError **error) {
    g_autoptr(gt_recipe) recipe = g_new0(gt_recipe, 1);
    recipe->design = gt_design_ref(design);
    recipe->flags = flags & GT_RECIPE_FLAGS;
    gt_columns *columns = &recipe->columns;
    bool has_columns = !(flags & GRIDTUNE_ROW_NUMBERS);
    size_t sparse_width = has_columns ? design->sparse_width : 0;
    if (has_columns && design->n_dense > 0 && !gt_columns_make(design, flags, columns, error))
        return NULL;
    if (design->n_dense == 0 && (flags & GRIDTUNE_FACTORS)) {
        columns->n_levels = GT_NEW(uint32_t, sparse_width, error);
        if (!columns->n_levels)
            return NULL;
    }
    recipe->layout = (gridtune_layout){
        .n_columns = columns->count + sparse_width,
        .n_classes = design->n_classes,
        .class_names = (const char *const *)design->classes,
        .names = design->sparse_names ? (const char *const *)design->sparse_names->pdata
                                      : columns->names,
        .n_levels = columns->n_levels,
        .levels = (const char *const *const *)columns->levels,
        .response_spread = 1,
        .weight_unit = 1};
    if (!mark_categorical(recipe, error))
        return NULL;
    if (!allocate_variables(recipe, error))
        return NULL;
    if (has_columns && gt_count_encoded(design) > 0) {
        recipe->encoder = gt_target_encoder_new(design, error);
        if (!recipe->encoder)
            return NULL;
    }
    if (scale && !allocate_scaling(recipe, error))
        return NULL;
    return g_steal_pointer(&recipe);
}

const gridtune_layout *gt_recipe_layout(const gt_recipe *recipe) {
    return &recipe->layout;
}

void gt_recipe_add_to_variables(const gt_recipe *recipe, const double *of_columns, double scale,
                                double *of_variables) {
    const gt_columns *columns = &recipe->columns;
    for (size_t j = 0; columns->count == 0 && j < recipe->layout.n_columns; j++)
        of_variables[j] += scale * of_columns[j];
    for (size_t j = 0; j < columns->count; j++)
        for (size_t part = columns->starts[j]; part < columns->starts[j + 1]; part++)
            of_variables[columns->parts[part].variable] +=
                scale * of_columns[j] / (double)(columns->starts[j + 1] - columns->starts[j]);
}

void gt_recipe_list_centred(gt_recipe *recipe) {
    for (uint32_t j = 0; j < recipe->design->sparse_width; j++) {
        if (recipe->center[j] == 0)
            continue;
        if (!recipe->centred)
            recipe->centred = g_array_new(FALSE, FALSE, sizeof j);
        g_array_append_val(recipe->centred, j);
    }
}

static size_t count_stored_centres(const gt_recipe *recipe, uint64_t scale) {
    return scale == SCALED_WITH_SPARSE_CENTRES ? recipe->layout.n_columns : recipe->columns.count;
}

void gt_recipe_write(const gt_recipe *recipe, gt_writer *writer) {
    const gt_design *design = recipe->design;
    size_t n_columns = recipe->layout.n_columns;
    uint64_t scale = recipe->centred  ? SCALED_WITH_SPARSE_CENTRES
                     : recipe->spread ? SCALED
                                      : UNSCALED;
    gt_write_count(writer, recipe->flags);
    gt_write_count(writer, n_columns);
    gt_write_count(writer, scale);
    gt_write_number(writer, recipe->layout.response_center);
    gt_write_number(writer, recipe->layout.response_spread);
    if (recipe->spread) {
        gt_write_array(writer, recipe->spread, n_columns, sizeof(double));
        gt_write_array(writer, recipe->center, count_stored_centres(recipe, scale), sizeof(double));
        gt_write_array(writer, recipe->constant, n_columns, 1);
    }
    gt_write_array(writer, recipe->fills, design->n_dense, sizeof(double));
    gt_write_array(writer, recipe->seen, recipe->level_starts[design->n_dense], 1);
    for (size_t v = 0; v < design->n_dense; v++)
        if (recipe->bases[v])
            gt_poly_write(recipe->bases[v], design->dense[v].expression->count, writer);
    if (recipe->encoder)
        gt_target_encoder_write(recipe->encoder, writer);
}

static void read_into(gt_reader *reader, void *items, size_t count, size_t size) {
    const void *stored = gt_read_array(reader, count, size);
    if (stored)
        memcpy(items, stored, count * size);
}

static bool are_flags(const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (bytes[i] > 1)
            return false;
    return true;
}

static bool is_valid_scaling(double center, double spread) {
    return isfinite(center) && isfinite(spread) && spread > 0;
}

static bool has_valid_scaling(const gt_recipe *recipe) {
    const gridtune_layout *layout = &recipe->layout;
    for (size_t j = 0; recipe->spread && j < layout->n_columns; j++) {
        bool untouched = recipe->center[j] == 0 && recipe->spread[j] == 1 && !recipe->constant[j];
        if (!is_valid_scaling(recipe->center[j], recipe->spread[j]) || recipe->constant[j] > 1 ||
            (j < recipe->columns.count && !gt_columns_is_numeric(&recipe->columns, j) &&
             !untouched))
            return false;
    }
    return layout->n_classes > 0
               ? layout->response_center == 0 && layout->response_spread == 1
               : is_valid_scaling(layout->response_center, layout->response_spread);
}

static bool has_valid_fills(const gt_recipe *recipe) {
    size_t n_dense = recipe->design->n_dense;
    for (size_t v = 0; v < n_dense; v++) {
        double fill = recipe->fills[v];
        double n_levels = (double)(recipe->level_starts[v + 1] - recipe->level_starts[v]);
        if (!isfinite(fill) ||
            (n_levels > 0 && (fill < 0 || fill >= n_levels || fill != floor(fill))))
            return false;
    }
    return are_flags(recipe->seen, recipe->level_starts[n_dense]);
}

static gt_recipe *refuse(GError **error) {
    gt_set_error(error, GRIDTUNE_BAD_INPUT, "the stored imputation and scaling are damaged");
    return NULL;
}

gt_recipe *gt_recipe_read(gt_design *design, gt_reader *reader, GError **error) {
    uint64_t flags = gt_read_count(reader);
    size_t n_columns = gt_read_count(reader);
    uint64_t scale = gt_read_count(reader);
    double response_center = gt_read_number(reader);
    double response_spread = gt_read_number(reader);
    if (reader->failed || (flags & ~(uint64_t)GT_RECIPE_FLAGS) ||
        scale > SCALED_WITH_SPARSE_CENTRES)
        return refuse(error);
    if (scale == SCALED_WITH_SPARSE_CENTRES && design->n_dense > 0)
        return refuse(error);
    bool has_columns = !(flags & GRIDTUNE_ROW_NUMBERS);
    size_t expected = has_columns ? design->sparse_width : 0;
    if (has_columns && design->n_dense > 0 &&
        !gt_columns_count(design, (uint32_t)flags, &expected, NULL))
        return refuse(error);
    if (!has_columns && scale)
        return refuse(error);
    if (n_columns != expected || (scale && n_columns > reader->left / sizeof(double)))
        return refuse(error);
    g_autoptr(gt_recipe) recipe = gt_recipe_new(design, (uint32_t)flags, scale, error);
    if (!recipe)
        return NULL;
    recipe->layout.response_center = response_center;
    recipe->layout.response_spread = response_spread;
    if (scale) {
        read_into(reader, recipe->spread, n_columns, sizeof(double));
        read_into(reader, recipe->center, count_stored_centres(recipe, scale), sizeof(double));
        read_into(reader, recipe->constant, n_columns, 1);
        gt_recipe_list_centred(recipe);
    }
    read_into(reader, recipe->fills, design->n_dense, sizeof(double));
    read_into(reader, recipe->seen, recipe->level_starts[design->n_dense], 1);
    for (size_t v = 0; v < design->n_dense; v++)
        if (recipe->bases[v] &&
            !gt_poly_read(recipe->bases[v], design->dense[v].expression->count, reader))
            return refuse(error);
    if (recipe->encoder && !gt_target_encoder_read(recipe->encoder, reader))
        return refuse(error);
    if (reader->failed || !has_valid_scaling(recipe) || !has_valid_fills(recipe))
        return refuse(error);
    return g_steal_pointer(&recipe);
}
