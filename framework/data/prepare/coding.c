#include "data/prepare/coding.h"

#include "base/memory.h"

#define MISSING_LEVEL "(missing)"

/* The columns that one variable gives within one term: levels `first` to `first + count - 1`. */
typedef struct level_range {
    gt_part_kind kind;
    size_t first;
    size_t count;
} level_range;

typedef struct coder {
    const gt_design *design;
    uint32_t flags;
    bool needs_full_factor; /* to stand in for the intercept, under R's coding */
} coder;

size_t gt_count_encoded(const gt_design *design) {
    size_t count = 0;
    for (size_t v = 0; v < design->n_dense; v++)
        count += gt_has_many_levels(design, v);
    return count;
}

size_t gt_coded_levels(const gt_design *design, size_t variable, uint32_t flags) {
    const gt_variable_spec *spec = &design->dense[variable];
    bool stays_missing = (flags & GRIDTUNE_MISSING) && (flags & GRIDTUNE_FACTORS) &&
                         design->missing != GT_MISSING_INDICATE &&
                         !gt_has_many_levels(design, variable);
    size_t count = spec->levels.count;
    return count + (count > 0 && spec->has_missing && !stays_missing);
}

static coder start_coder(const gt_design *design, uint32_t flags) {
    return (coder){design, flags, .needs_full_factor = !(flags & GRIDTUNE_CONTRASTS)};
}

static level_range code_number(const gt_design *design, size_t variable) {
    const gt_expression *expression = design->dense[variable].expression;
    if (gt_has_many_levels(design, variable))
        return (level_range){GT_PART_ENCODED, 0, gt_encoded_width(design)};
    if (gt_expression_is_poly(expression))
        return (level_range){GT_PART_POWER, 1, expression->count};
    return (level_range){gt_expression_is_word(expression) ? GT_PART_WORD : GT_PART_NUMBER, 0, 1};
}

/* Fills in the levels that each variable of a term contributes. Call it for each term in order.
 * Returns its number of columns, or more than GT_MAX_COLUMNS. */
static size_t code_term(coder *state, size_t index, level_range *ranges) {
    const gt_design *design = state->design;
    const gt_term *term = gt_terms_at(&design->terms, index);
    bool contrasts = design->coding == GT_CODING_R || (state->flags & GRIDTUNE_CONTRASTS);
    size_t width = 1;
    for (size_t k = 0; k < term->degree; k++) {
        size_t n_levels = gt_coded_levels(design, term->variables[k], state->flags);
        if (n_levels == 0 || gt_has_many_levels(design, term->variables[k])) {
            ranges[k] = code_number(design, term->variables[k]);
            width = MIN(width * ranges[k].count, GT_MAX_COLUMNS + 1);
            continue;
        }
        if (term->degree == 1 && (state->flags & GRIDTUNE_FACTORS)) {
            ranges[k] = (level_range){GT_PART_CODE, 0, 1};
            continue;
        }
        bool reduced = contrasts && n_levels > 1 && (design->reducible[index] >> k & 1) &&
                       !state->needs_full_factor;
        state->needs_full_factor = false;
        ranges[k] = (level_range){GT_PART_INDICATOR, reduced, n_levels - reduced};
        width = MIN(width * ranges[k].count, GT_MAX_COLUMNS + 1);
    }
    return width;
}

static bool has_missing_indicator(const gt_design *design, size_t variable) {
    const gt_variable_spec *spec = &design->dense[variable];
    return design->missing == GT_MISSING_INDICATE && spec->has_missing && spec->levels.count == 0;
}

static bool has_extra_codes(const gt_design *design, size_t variable, uint32_t flags) {
    return (flags & GRIDTUNE_ALL_LEVELS) && (flags & GRIDTUNE_FACTORS) &&
           gt_has_many_levels(design, variable);
}

static bool count_columns(const gt_design *design, uint32_t flags, size_t *n_columns,
                          size_t *n_parts, GError **error) {
    coder state = start_coder(design, flags);
    level_range ranges[GT_MAX_DEGREE];
    *n_columns = 0;
    for (size_t v = 0; v < design->n_dense; v++)
        *n_columns += has_missing_indicator(design, v) || has_extra_codes(design, v, flags);
    *n_parts = *n_columns;
    for (size_t t = 0; t < gt_terms_count(&design->terms); t++) {
        size_t width = code_term(&state, t, ranges);
        *n_columns += width;
        *n_parts += width * gt_terms_at(&design->terms, t)->degree;
    }
    if (*n_columns > GT_MAX_COLUMNS)
        return GT_FAIL(
            error, GRIDTUNE_BAD_INPUT,
            "the formula %s expands to more than %d columns, which is the limit; use fewer "
            "interactions, or factors with fewer levels",
            gt_quote(design->formula).text, GT_MAX_COLUMNS);
    return true;
}

bool gt_columns_count(const gt_design *design, uint32_t flags, size_t *count, GError **error) {
    return count_columns(design, flags, count, &(size_t){0}, error);
}

static const char *level_name(const gt_variable_spec *spec, size_t level) {
    return level < spec->levels.count ? spec->levels.names[level] : MISSING_LEVEL;
}

/* As R names them: "age", "sexmale", "age:sexmale", "poly(age, 2)1". A target encoding has its
 * factor's name and, with three or more classes, the class: "town(setosa)". */
static const char *name_column(const gt_design *design, gt_columns *columns, const gt_part *parts,
                               size_t n_parts, GString *name) {
    if (n_parts == 1 && (parts->kind == GT_PART_NUMBER || parts->kind == GT_PART_CODE))
        return gt_expression_name(design->dense[parts->variable].expression);
    g_string_truncate(name, 0);
    for (size_t k = 0; k < n_parts; k++) {
        const gt_variable_spec *spec = &design->dense[parts[k].variable];
        if (k > 0)
            g_string_append_c(name, ':');
        g_string_append(name, gt_expression_name(spec->expression));
        if (parts[k].kind == GT_PART_POWER && spec->expression->count > 1)
            g_string_append_printf(name, "%u", parts[k].level);
        if (parts[k].kind == GT_PART_ENCODED && gt_encoded_width(design) > 1)
            g_string_append_printf(name, "(%s)", design->classes[parts[k].level]);
        if (parts[k].kind == GT_PART_INDICATOR || parts[k].kind == GT_PART_WAS_MISSING)
            g_string_append(name, level_name(spec, parts[k].level));
    }
    return g_string_chunk_insert(columns->text, name->str);
}

static gt_part *add_column(gt_columns *columns, size_t n_parts) {
    size_t start = columns->starts[columns->count];
    columns->starts[++columns->count] = start + n_parts;
    return columns->parts + start;
}

/* The first variable's levels vary fastest. */
static void add_parts(const gt_design *design, uint32_t flags, gt_columns *columns) {
    coder state = start_coder(design, flags);
    level_range ranges[GT_MAX_DEGREE];
    for (size_t t = 0; t < gt_terms_count(&design->terms); t++) {
        const gt_term *term = gt_terms_at(&design->terms, t);
        size_t width = code_term(&state, t, ranges);
        for (size_t c = 0; c < width; c++) {
            gt_part *parts = add_column(columns, term->degree);
            for (size_t k = 0, rest = c; k < term->degree; rest /= ranges[k++].count)
                parts[k] = (gt_part){ranges[k].kind, term->variables[k],
                                     (uint32_t)(ranges[k].first + rest % ranges[k].count)};
        }
    }
    for (uint32_t v = 0; v < design->n_dense; v++)
        if (has_missing_indicator(design, v))
            *add_column(columns, 1) = (gt_part){.kind = GT_PART_WAS_MISSING, .variable = v};
    for (uint32_t v = 0; v < design->n_dense; v++)
        if (has_extra_codes(design, v, flags))
            *add_column(columns, 1) = (gt_part){.kind = GT_PART_CODE, .variable = v};
}

static bool list_levels(const gt_design *design, uint32_t flags, gt_columns *columns,
                        GError **error) {
    columns->n_levels = GT_NEW(uint32_t, columns->count, error);
    if (!columns->n_levels)
        return false;
    columns->levels = GT_NEW(const char **, columns->count, error);
    if (!columns->levels)
        return false;
    for (size_t j = 0; j < columns->count; j++) {
        const gt_part *part = &columns->parts[columns->starts[j]];
        if (part->kind != GT_PART_CODE)
            continue;
        columns->n_levels[j] = (uint32_t)gt_coded_levels(design, part->variable, flags);
        columns->levels[j] = GT_NEW(const char *, columns->n_levels[j], error);
        if (!columns->levels[j])
            return false;
        for (size_t level = 0; level < columns->n_levels[j]; level++)
            columns->levels[j][level] = level_name(&design->dense[part->variable], level);
    }
    return true;
}

bool gt_columns_make(const gt_design *design, uint32_t flags, gt_columns *columns, GError **error) {
    size_t count = 0;
    size_t n_parts = 0;
    if (!count_columns(design, flags, &count, &n_parts, error))
        return false;
    columns->starts = GT_NEW(size_t, count + 1, error);
    if (!columns->starts)
        return false;
    columns->parts = GT_NEW(gt_part, n_parts, error);
    if (!columns->parts)
        return false;
    columns->names = GT_NEW(const char *, count, error);
    if (!columns->names)
        return false;
    add_parts(design, flags, columns);
    columns->text = g_string_chunk_new(1024);
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t j = 0; j < count; j++)
        columns->names[j] = name_column(design, columns, columns->parts + columns->starts[j],
                                        columns->starts[j + 1] - columns->starts[j], name);
    if (flags & GRIDTUNE_FACTORS)
        return list_levels(design, flags, columns, error);
    return true;
}

bool gt_columns_is_numeric(const gt_columns *columns, size_t column) {
    for (size_t k = columns->starts[column]; k < columns->starts[column + 1]; k++)
        if (columns->parts[k].kind == GT_PART_NUMBER || columns->parts[k].kind == GT_PART_POWER ||
            columns->parts[k].kind == GT_PART_ENCODED)
            return true;
    return false;
}

void gt_columns_clear(gt_columns *columns) {
    for (size_t j = 0; columns->levels && j < columns->count; j++)
        g_free(columns->levels[j]);
    g_free(columns->levels);
    g_free(columns->n_levels);
    g_free(columns->names);
    g_clear_pointer(&columns->text, g_string_chunk_free);
    g_free(columns->parts);
    g_free(columns->starts);
}
