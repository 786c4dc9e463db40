/* Makes sparse rows from named columns, as those of sparse ARFF are. Unlike the numbered columns of
 * LIBSVM text, they are found by name in a later table, which may be of any format. */
#include "base/memory.h"
#include "data/load/builder.h"

/* ---- Choosing a sparse design ---- */

/* For each of the table's columns, whether some field that a row does have is missing. */
static bool *find_missing_values(const gt_loader *loader) {
    const gt_table *table = loader->table;
    bool *has_missing = GT_NEW(bool, table->columns->len, loader->error);
    if (!has_missing)
        return NULL;
    const size_t *starts = (const size_t *)table->starts.bytes;
    const uint32_t *indices = (const uint32_t *)table->indices.bytes;
    for (size_t row = 0; row < table->n_rows; row++)
        for (size_t k = starts[row]; k < starts[row + 1]; k++)
            has_missing[indices[k]] |=
                gt_table_field(table, &loader->notation, row, indices[k]).kind == GT_FIELD_MISSING;
    return has_missing;
}

/* The table's column, if the variable is a declared number or factor as it stands. */
static const gt_column *sparse_column_of(const gt_builder *builder, const gt_variable_spec *spec,
                                         const bool *has_missing) {
    const char *name = gt_expression_column(spec->expression);
    size_t index = 0;
    if (!name || !gt_table_lookup(builder->loader->table, name, &index))
        return NULL;
    const gt_column *column = gt_table_column(builder->loader->table, index);
    if (column->type != GT_COLUMN_SPARSE_FIELDS || gt_strings_count(&column->strings) == 0 ||
        has_missing[index])
        return NULL;
    bool made_a_factor =
        !column->factor && (spec->expression->factor || builder->loader->as_factor[index]);
    return made_a_factor ? NULL : column;
}

static void take_declared_levels(const gt_column *column, gt_levels *levels) {
    size_t count = gt_strings_count(&column->strings);
    GStrv names = g_new0(char *, count + 1);
    for (size_t code = 0; code < count; code++)
        names[code] = g_strdup(gt_strings_at(&column->strings, code));
    gt_levels_init(levels, names);
}

bool gt_build_sparse_variables(gt_builder *builder) {
    gt_design *design = builder->design;
    size_t n_terms = gt_terms_count(&design->terms);
    if (!builder->loader->table->has_sparse_fields || n_terms == 0 ||
        gt_terms_at(&design->terms, n_terms - 1)->degree > 1)
        return true;
    g_autofree bool *has_missing = find_missing_values(builder->loader);
    if (!has_missing)
        return false;
    size_t width = 0;
    for (size_t v = 0; v < design->n_dense; v++) {
        const gt_column *column = sparse_column_of(builder, &design->dense[v], has_missing);
        if (!column) {
            gt_remark(builder->loader->notes, "dense",
                      "the rows are made dense, since %s is not a plain number or factor without "
                      "missing values",
                      gt_expression_name(design->dense[v].expression));
            return true;
        }
        width += column->factor ? gt_strings_count(&column->strings) - 1 : 1;
    }
    if (width == 0 || width > GT_MAX_SPARSE_COLUMNS)
        return true;
    for (size_t v = 0; v < design->n_dense; v++) {
        const gt_column *column = sparse_column_of(builder, &design->dense[v], has_missing);
        if (column->factor)
            take_declared_levels(column, &design->dense[v].levels);
    }
    design->sparse_width = width;
    design->sparse_variables = g_steal_pointer(&design->dense);
    design->n_sparse_variables = design->n_dense;
    design->n_dense = 0;
    design->terms.size = 0;
    return true;
}

/* ---- Filling the rows ---- */

/* Where one of the design's variables comes from, and where it goes. */
typedef struct sparse_source {
    size_t table_column;
    uint32_t first_column; /* among the sparse ones */
} sparse_source;

typedef struct sparse_filler {
    const gt_loader *loader;
    sparse_source *sources;
    /* For each of the table's columns, its variable plus 1, or 0. NULL unless a row's entries are
     * all among the fields that it has, and in their order. */
    size_t *variable_of;
    gt_writer columns;
    gt_writer entries;
    size_t n_unseen;
} sparse_filler;

static void sparse_filler_clear(sparse_filler *filler) {
    g_free(filler->sources);
    g_free(filler->variable_of);
    gt_writer_clear(&filler->columns);
    gt_writer_clear(&filler->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sparse_filler, sparse_filler_clear)

static bool omitted_field_gives_no_entry(const gt_column *column, const gt_variable_spec *spec) {
    if (column->type != GT_COLUMN_SPARSE_FIELDS || gt_strings_count(&column->strings) == 0)
        return false;
    return strcmp(gt_strings_at(&column->strings, 0),
                  spec->levels.count ? spec->levels.names[0] : "0") == 0;
}

static bool find_sources(sparse_filler *filler) {
    const gt_loader *loader = filler->loader;
    const gt_design *design = loader->design;
    filler->sources = GT_NEW(sparse_source, design->n_sparse_variables, loader->error);
    if (!filler->sources)
        return false;
    bool follows_fields = true;
    uint32_t first_column = 0;
    for (size_t v = 0; v < design->n_sparse_variables; v++) {
        const gt_variable_spec *spec = &design->sparse_variables[v];
        size_t column = 0;
        if (!gt_table_find(loader->table, gt_expression_column(spec->expression), &column,
                           loader->error))
            return false;
        filler->sources[v] = (sparse_source){column, first_column};
        first_column += (uint32_t)gt_sparse_variable_width(spec);
        follows_fields &=
            omitted_field_gives_no_entry(gt_table_column(loader->table, column), spec);
        follows_fields &= v == 0 || column > filler->sources[v - 1].table_column;
    }
    if (!follows_fields)
        return true;
    filler->variable_of = GT_NEW(size_t, loader->table->columns->len, loader->error);
    if (!filler->variable_of)
        return false;
    for (size_t v = 0; v < design->n_sparse_variables; v++)
        filler->variable_of[filler->sources[v].table_column] = v + 1;
    return true;
}

static void add_entry(sparse_filler *filler, uint32_t column, double entry) {
    gt_write_bytes(&filler->columns, &column, sizeof column);
    gt_write_bytes(&filler->entries, &entry, sizeof entry);
}

static void add_level(sparse_filler *filler, size_t row, size_t variable, double number) {
    const gt_table *table = filler->loader->table;
    const gt_levels *levels = &filler->loader->design->sparse_variables[variable].levels;
    sparse_source source = filler->sources[variable];
    bool has_text = gt_column_has_text(gt_table_column(table, source.table_column));
    const char *text = has_text ? gt_table_text(table, row, source.table_column) : NULL;
    size_t code = 0;
    if (!gt_levels_find(levels, text, number, &code))
        filler->n_unseen++;
    else if (code > 0)
        add_entry(filler, source.first_column + (uint32_t)code - 1, 1);
}

static bool add_field(sparse_filler *filler, size_t row, size_t variable) {
    const gt_loader *loader = filler->loader;
    sparse_source source = filler->sources[variable];
    gt_field field = gt_fields_get(gt_loader_fields(loader), row, source.table_column);
    if (field.kind == GT_FIELD_MISSING)
        return GT_FAIL_AT(
            loader->table, row, loader->error,
            "column %s has a missing value, which a model of sparse rows cannot take; fill it in",
            gt_quote(gt_table_name(loader->table, source.table_column)).text);
    if (loader->design->sparse_variables[variable].levels.count > 0) {
        add_level(filler, row, variable, field.number);
        return true;
    }
    if (field.kind == GT_FIELD_TEXT) {
        gt_refuse_text(loader->table, row, source.table_column,
                       "the training data had numbers here, so correct it", loader->error);
        return false;
    }
    if (field.number != 0)
        add_entry(filler, source.first_column, field.number);
    return true;
}

static bool add_row(sparse_filler *filler, size_t row) {
    const gt_table *table = filler->loader->table;
    if (!filler->variable_of) {
        for (size_t v = 0; v < filler->loader->design->n_sparse_variables; v++)
            if (!add_field(filler, row, v))
                return false;
        return true;
    }
    const size_t *starts = (const size_t *)table->starts.bytes;
    const uint32_t *indices = (const uint32_t *)table->indices.bytes;
    for (size_t k = starts[row]; k < starts[row + 1]; k++) {
        size_t variable = filler->variable_of[indices[k]];
        if (variable > 0 && !add_field(filler, row, variable - 1))
            return false;
    }
    return true;
}

/* A copy that the frame owns. */
static void *adopt_array(const gt_loader *loader, const gt_writer *array) {
    if (!gt_writer_check(array, loader->error))
        return NULL;
    void *copy = gt_frame_adopt(loader->frame, gt_allocate(array->size, 1, loader->error));
    if (copy && array->size > 0)
        memcpy(copy, array->bytes, array->size);
    return copy;
}

bool gt_load_sparse_variables(gt_loader *loader) {
    g_auto(sparse_filler) filler = {.loader = loader};
    if (!find_sources(&filler))
        return false;
    gt_frame *frame = loader->frame;
    size_t *starts = gt_frame_adopt(frame, GT_NEW(size_t, loader->n_rows + 1, loader->error));
    if (!starts)
        return false;
    for (size_t i = 0; i < loader->n_rows; i++) {
        if (!add_row(&filler, loader->rows[i]))
            return false;
        starts[i + 1] = filler.entries.size / sizeof(double);
    }
    size_t n_unseen = gt_stream_count(loader, "unseen_sparse", "", filler.n_unseen);
    if (n_unseen > 0)
        gt_warn(loader->notes, "unseen_level",
                "%s has %zu value%s that the training data did not declare as a level; each counts "
                "as its factor's first level",
                gt_table_source(loader->table), n_unseen, gt_plural(n_unseen));
    frame->starts = starts;
    frame->columns = adopt_array(loader, &filler.columns);
    if (!frame->columns)
        return false;
    frame->entries = adopt_array(loader, &filler.entries);
    return frame->entries != NULL;
}
