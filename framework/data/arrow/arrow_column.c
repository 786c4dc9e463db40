#include "data/arrow/arrow_column.h"

#include "base/memory.h"
#include "base/number.h"
#include "data/table/items.h"
#include "data/table/limits.h"
#include "data/table/text.h"
#include "data/table/text_index.h"

#include <stdlib.h>
#include <string.h>

/* How the values of an array lie in its buffers. */
typedef enum layout {
    UNSUPPORTED,
    NULLS,
    BITS,
    ITEMS,
    HALF_FLOATS,
    DECIMALS,
    STRINGS, /* with offsets of `item_type` */
    STRING_VIEWS
} layout;

typedef struct arrow_type {
    layout layout;
    gt_column_type column_type;
    gridtune_item_type item_type;
    double seconds_per_unit; /* 0 unless the items are times or durations */
    const char *time_zone;   /* or NULL */
    long scale;              /* a decimal's digits after the point */
    size_t decimal_size;     /* in bytes */
} arrow_type;

enum {
    MAX_DECIMAL_WORDS = 8, /* of 32 bits */
    VIEW_SIZE = 16,
    MAX_INLINE_STRING = 12
};

/* `format` is "d:PRECISION,SCALE" or "d:PRECISION,SCALE,BITS". */
static arrow_type decimal_type(const char *format) {
    const char *comma = strchr(format, ',');
    if (!comma)
        return (arrow_type){0};
    char *end = NULL;
    long scale = strtol(comma + 1, &end, 10);
    long bits = *end == ',' ? strtol(end + 1, NULL, 10) : 128;
    if (bits != 32 && bits != 64 && bits != 128 && bits != 256)
        return (arrow_type){0};
    return (arrow_type){DECIMALS, GT_COLUMN_NUMBERS, .scale = scale,
                        .decimal_size = (size_t)bits / 8};
}

/* Dates and timestamps are times. Durations and times of day are numbers of seconds. */
static arrow_type temporal_type(const char *format) {
    static const char units[] = "Dsmun";
    static const double seconds[] = {24 * 60 * 60, 1, 1e-3, 1e-6, 1e-9};
    char kind = format[1];
    const char *unit = kind && format[2] ? strchr(units, format[2]) : NULL;
    if (!unit || !strchr("dstD", kind))
        return (arrow_type){0};
    bool narrow = *unit == 'D' || (kind == 't' && (*unit == 's' || *unit == 'm'));
    return (arrow_type){
        .layout = ITEMS,
        .column_type = kind == 'd' || kind == 's' ? GT_COLUMN_TIMES : GT_COLUMN_NUMBERS,
        .item_type = narrow ? GRIDTUNE_INT32 : GRIDTUNE_INT64,
        .seconds_per_unit = seconds[unit - units],
        .time_zone = kind == 's' && format[3] == ':' && format[4] ? format + 4 : NULL};
}

static arrow_type parse_format(const char *format) {
    static const char item_formats[] = "gfcsilCSIL"; /* in the order of gridtune_item_type */
    static const struct {
        const char *format;
        arrow_type type;
    } others[] = {{"n", {.layout = NULLS, .column_type = GT_COLUMN_NUMBERS}},
                  {"b", {.layout = BITS, .column_type = GT_COLUMN_CODES}},
                  {"e", {HALF_FLOATS, GT_COLUMN_NUMBERS, .item_type = GRIDTUNE_UINT16}},
                  {"u", {STRINGS, GT_COLUMN_CODES, .item_type = GRIDTUNE_INT32}},
                  {"U", {STRINGS, GT_COLUMN_CODES, .item_type = GRIDTUNE_INT64}},
                  {"vu", {.layout = STRING_VIEWS, .column_type = GT_COLUMN_CODES}}};
    const char *item = strlen(format) == 1 ? strchr(item_formats, *format) : NULL;
    if (item)
        return (arrow_type){ITEMS, GT_COLUMN_NUMBERS,
                            .item_type = (gridtune_item_type)(item - item_formats)};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (strcmp(format, others[i].format) == 0)
            return others[i].type;
    if (g_str_has_prefix(format, "d:"))
        return decimal_type(format);
    return *format == 't' ? temporal_type(format) : (arrow_type){0};
}

static bool bit_at(const uint8_t *bits, size_t index) {
    return bits[index / 8] >> index % 8 & 1;
}

static bool may_have_nulls(gt_arrow_chunk chunk) {
    return chunk.array->null_count != 0 && chunk.array->buffers[0];
}

static bool is_null(gt_arrow_chunk chunk, size_t row) {
    return may_have_nulls(chunk) && !bit_at(chunk.array->buffers[0], chunk.first + row);
}

static gridtune_array items_of(gt_arrow_chunk chunk, gridtune_item_type type) {
    gridtune_array all = {chunk.array->buffers[1], type, (ptrdiff_t)gt_item_size(type)};
    return gt_items_from(all, chunk.first);
}

static double half_float(unsigned bits) {
    int exponent = bits >> 10 & 0x1f;
    unsigned fraction = bits & 0x3ff;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(fraction + 0x400, exponent - 25);
    if (exponent == 0x1f)
        size = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -size : size;
}

/* The nearest double, which is what the same digits in a file give. */
static double decimal_number(const uint8_t *bytes, arrow_type type) {
    uint32_t words[MAX_DECIMAL_WORDS] = {0}; /* the least significant first */
    size_t n_words = type.decimal_size / sizeof *words;
    memcpy(words, bytes, type.decimal_size);
    bool negative = words[n_words - 1] >> 31;
    bool carry = true;
    for (size_t w = 0; negative && w < n_words; w++) {
        words[w] = ~words[w] + carry;
        carry = carry && words[w] == 0;
    }
    char text[128];
    char *digits = text + sizeof text - sizeof "e-9223372036854775808";
    g_snprintf(digits, sizeof "e-9223372036854775808", "e%ld", -type.scale);
    while (n_words > 0) {
        uint64_t rest = 0;
        for (size_t w = n_words; w-- > 0;) {
            rest = rest << 32 | words[w];
            words[w] = (uint32_t)(rest / 10);
            rest %= 10;
        }
        *--digits = (char)('0' + rest);
        while (n_words > 0 && words[n_words - 1] == 0)
            n_words--;
    }
    double number = 0;
    if (!gt_number_parse(digits, &number))
        number = INFINITY;
    return negative ? -number : number;
}

static void read_numbers(gt_arrow_chunk chunk, arrow_type type, double *numbers) {
    if (type.layout == NULLS || type.layout == UNSUPPORTED) {
        for (size_t i = 0; i < chunk.n_rows; i++)
            numbers[i] = NAN;
        return;
    }
    if (type.layout == DECIMALS) {
        const uint8_t *bytes = chunk.array->buffers[1];
        for (size_t i = 0; i < chunk.n_rows; i++)
            numbers[i] = decimal_number(bytes + (chunk.first + i) * type.decimal_size, type);
    } else if (type.seconds_per_unit > 0) {
        gt_items_to_seconds(items_of(chunk, type.item_type), chunk.n_rows, type.seconds_per_unit,
                            numbers);
    } else {
        gt_items_to_numbers(items_of(chunk, type.item_type), chunk.n_rows, numbers);
    }
    for (size_t i = 0; type.layout == HALF_FLOATS && i < chunk.n_rows; i++)
        numbers[i] = half_float((unsigned)numbers[i]);
    for (size_t i = 0; may_have_nulls(chunk) && i < chunk.n_rows; i++)
        numbers[i] = is_null(chunk, i) ? NAN : numbers[i];
}

static size_t offset_at(gt_arrow_chunk chunk, arrow_type type, size_t row) {
    const char *offsets = chunk.array->buffers[1];
    int32_t narrow = 0;
    int64_t wide = 0;
    if (type.item_type == GRIDTUNE_INT32)
        memcpy(&narrow, offsets + (chunk.first + row) * sizeof narrow, sizeof narrow);
    else
        memcpy(&wide, offsets + (chunk.first + row) * sizeof wide, sizeof wide);
    return (size_t)(wide + narrow);
}

static const char *string_at(gt_arrow_chunk chunk, arrow_type type, size_t row, size_t *size) {
    const void **buffers = chunk.array->buffers;
    if (type.layout == STRING_VIEWS) {
        const char *view = (const char *)buffers[1] + (chunk.first + row) * VIEW_SIZE;
        struct {
            int32_t size, prefix, buffer, offset;
        } parts;
        memcpy(&parts, view, sizeof parts);
        *size = (size_t)parts.size;
        if (parts.size <= MAX_INLINE_STRING)
            return view + sizeof parts.size;
        return (const char *)buffers[2 + parts.buffer] + parts.offset;
    }
    size_t start = offset_at(chunk, type, row);
    *size = offset_at(chunk, type, row + 1) - start;
    return *size > 0 ? (const char *)buffers[2] + start : "";
}

/* Keeps the first fault. */
static void set_fault(gt_column *column, const char *problem) {
    if (!column->fault)
        column->fault = g_strdup_printf("column %s %s", gt_quote(column->name).text, problem);
}

/* Each distinct string is checked and stored once, as a level. */
static bool read_strings(gt_arrow_chunk chunk, arrow_type type, gt_text_index *levels,
                         gt_column *column, uint32_t *codes, GError **error) {
    for (size_t i = 0; i < chunk.n_rows; i++) {
        codes[i] = GT_NO_CODE;
        if (is_null(chunk, i))
            continue;
        size_t size = 0;
        const char *text = string_at(chunk, type, i, &size);
        if (size <= GT_MAX_FIELD_BYTES)
            codes[i] = gt_text_index_find(levels, text, size);
        if (codes[i] != GT_NO_CODE)
            continue;
        if (!gt_strings_add(&column->strings, text, size)) {
            set_fault(column, "has a value that is not UTF-8 text of at most 1 MB; correct it");
            continue;
        }
        codes[i] = (uint32_t)levels->count;
        if (!gt_text_index_add(levels, text, size, error))
            return false;
    }
    return true;
}

static bool read_all_strings(const gt_arrow_chunk *chunks, size_t n_chunks, arrow_type type,
                             gt_column *column, GError **error) {
    g_auto(gt_text_index) levels = {0};
    uint32_t *codes = column->codes;
    for (size_t c = 0; c < n_chunks; codes += chunks[c++].n_rows)
        if (!read_strings(chunks[c], type, &levels, column, codes, error))
            return false;
    return true;
}

static void read_booleans(gt_arrow_chunk chunk, uint32_t *codes) {
    for (size_t i = 0; i < chunk.n_rows; i++)
        codes[i] =
            is_null(chunk, i) ? GT_NO_CODE : bit_at(chunk.array->buffers[1], chunk.first + i);
}

/* Each batch may have a dictionary of its own. Their values are merged in order of appearance. */
typedef struct level_merger {
    const struct ArrowSchema *values;
    GHashTable *codes; /* from a level to its code plus 1 */
} level_merger;

static uint32_t merge_level(level_merger *merger, const char *level, gt_column *column) {
    uint32_t code = GPOINTER_TO_UINT(g_hash_table_lookup(merger->codes, level));
    if (code > 0)
        return code - 1;
    code = g_hash_table_size(merger->codes);
    g_hash_table_insert(merger->codes, g_strdup(level), GUINT_TO_POINTER(code + 1));
    gt_strings_add(&column->strings, level, strlen(level));
    return code;
}

/* For each value of a batch's dictionary, its code in the column. */
static uint32_t *merge_dictionary(level_merger *merger, const struct ArrowArray *dictionary,
                                  gt_column *column, GError **error) {
    gt_arrow_chunk all = {dictionary, (size_t)dictionary->offset, (size_t)dictionary->length};
    g_auto(gt_column) values = {.name = g_strdup(column->name)};
    if (!gt_arrow_read_column(merger->values, &all, all.n_rows > 0, &values, error))
        return NULL;
    if (!column->fault)
        column->fault = g_steal_pointer(&values.fault);
    uint32_t *merged = GT_NEW(uint32_t, all.n_rows, error);
    g_autoptr(GString) level = g_string_new(NULL);
    for (size_t k = 0; merged && k < all.n_rows; k++) {
        bool present = gt_column_append_value(&values, k, g_string_truncate(level, 0));
        merged[k] = present ? merge_level(merger, level->str, column) : GT_NO_CODE;
    }
    return merged;
}

static bool read_dictionary(gt_arrow_chunk chunk, arrow_type type, level_merger *merger,
                            gt_column *column, uint32_t *codes, GError **error) {
    const struct ArrowArray *dictionary = chunk.array->dictionary;
    g_autofree uint32_t *merged = merge_dictionary(merger, dictionary, column, error);
    if (!merged)
        return false;
    /* What lies under a null may be any number, so indices are checked once nulls are known. */
    gt_items_to_codes(items_of(chunk, type.item_type), chunk.n_rows, 0, (size_t)dictionary->length,
                      codes);
    bool has_nulls = may_have_nulls(chunk);
    bool has_strays = false;
    for (size_t i = 0; i < chunk.n_rows; i++) {
        if (has_nulls && is_null(chunk, i))
            codes[i] = GT_NO_CODE;
        else if (codes[i] != GT_NO_CODE)
            codes[i] = merged[codes[i]];
        else
            has_strays = true;
    }
    if (has_strays)
        set_fault(column, "has an index that is not in its dictionary");
    return true;
}

static bool read_codes(const struct ArrowSchema *field, const gt_arrow_chunk *chunks,
                       size_t n_chunks, gt_column *column, GError **error) {
    arrow_type type = parse_format(field->format);
    if (type.layout == STRINGS || type.layout == STRING_VIEWS)
        return read_all_strings(chunks, n_chunks, type, column, error);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    level_merger merger = {field->dictionary, known};
    column->factor = true;
    column->ordered = field->dictionary && field->flags & ARROW_FLAG_DICTIONARY_ORDERED;
    if (!field->dictionary) {
        merge_level(&merger, "FALSE", column);
        merge_level(&merger, "TRUE", column);
    }
    uint32_t *codes = column->codes;
    for (size_t c = 0; c < n_chunks; codes += chunks[c++].n_rows) {
        if (!field->dictionary)
            read_booleans(chunks[c], codes);
        else if (!read_dictionary(chunks[c], type, &merger, column, codes, error))
            return false;
    }
    return true;
}

static void read_all_numbers(const gt_arrow_chunk *chunks, size_t n_chunks, arrow_type type,
                             gt_column *column) {
    double *numbers = column->numbers;
    for (size_t c = 0; c < n_chunks; numbers += chunks[c++].n_rows)
        read_numbers(chunks[c], type, numbers);
    size_t n_rows = (size_t)(numbers - column->numbers);
    if (type.seconds_per_unit > 0 || !gt_items_lost_digits(type.item_type, column->numbers, n_rows))
        return;
    numbers = column->numbers;
    for (size_t c = 0; c < n_chunks; numbers += chunks[c++].n_rows)
        gt_items_to_digits(items_of(chunks[c], type.item_type), chunks[c].n_rows, numbers,
                           &column->strings);
}

static void refuse_type(const char *format, gt_column *column) {
    const char *kind = *format == '+'                       ? "lists or records"
                       : *format && strchr("zZwv", *format) ? "bytes"
                                                            : "values";
    g_autofree char *problem =
        g_strdup_printf("holds %s (Arrow format %s), which are not read; convert it to numbers, "
                        "text or times, or leave it out",
                        kind, gt_quote(format).text);
    set_fault(column, problem);
}

bool gt_arrow_read_column(const struct ArrowSchema *field, const gt_arrow_chunk *chunks,
                          size_t n_chunks, gt_column *column, GError **error) {
    size_t n_rows = 0;
    for (size_t c = 0; c < n_chunks; c++)
        n_rows += chunks[c].n_rows;
    arrow_type type = parse_format(field->format);
    if (type.layout == UNSUPPORTED) {
        refuse_type(field->format, column);
        type.column_type = GT_COLUMN_NUMBERS;
    }
    column->type = field->dictionary && type.layout == ITEMS ? GT_COLUMN_CODES : type.column_type;
    column->verbatim = column->type == GT_COLUMN_CODES;
    g_autoptr(GError) zone_error = NULL;
    if (type.time_zone && !gt_column_set_time_zone(column, type.time_zone, &zone_error))
        column->fault = g_strdup(zone_error->message);

    if (column->type == GT_COLUMN_CODES) {
        column->codes = gt_allocate_unset(n_rows, sizeof(uint32_t), error);
        if (!column->codes)
            return false;
        if (!read_codes(field, chunks, n_chunks, column, error))
            return false;
    } else {
        column->numbers = gt_allocate_unset(n_rows, sizeof(double), error);
        if (!column->numbers)
            return false;
        read_all_numbers(chunks, n_chunks, type, column);
    }
    return gt_strings_check(&column->strings, error);
}
