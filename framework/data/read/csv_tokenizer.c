#include "data/read/csv_tokenizer.h"

#include "base/memory.h"
#include "base/system/simd.h"
#include "data/table/limits.h"

#include <limits.h>
#include <string.h>

enum {
    OPTIONS = CSV_REPALL_NL | CSV_EMPTY_IS_NULL,
    BUFFER_STEP = 16 << 10,
    BLOCK = 64 /* bytes that are looked at together */
};

void gt_csv_tokenizer_init(gt_csv_tokenizer *tokenizer, const char *source, char separator) {
    *tokenizer = (gt_csv_tokenizer){.source = source, .complete = true};
    csv_init(&tokenizer->parser, OPTIONS);
    csv_set_delim(&tokenizer->parser, (unsigned char)separator);
    csv_set_blk_size(&tokenizer->parser, BUFFER_STEP);
}

void gt_csv_tokenizer_clear(gt_csv_tokenizer *tokenizer) {
    csv_free(&tokenizer->parser);
    g_free(tokenizer->record.offsets);
    g_free(tokenizer->record.text);
}

static void take_field(void *data, size_t size, void *user) {
    gt_csv_tokenizer *tokenizer = user;
    gt_record *record = &tokenizer->record;
    const char *field = data;
    if ((!field && tokenizer->parser.delim_char == GT_SPACES) || record->n_fields > GT_MAX_COLUMNS)
        return;
    if (!field)
        size = 0;
    for (; size > 0 && g_ascii_isspace(*field); size--)
        field++;
    while (size > 0 && g_ascii_isspace(field[size - 1]))
        size--;
    tokenizer->field_too_long |= size > GT_MAX_FIELD_BYTES;
    record->offsets[record->n_fields++] =
        (uint32_t)record->size | (tokenizer->field_quoted ? GT_QUOTED : 0);
    tokenizer->field_quoted = false;
    if (size > 0) {
        memcpy(record->text + record->size, field, size);
        record->extent = record->n_fields;
    }
    record->text[record->size + size] = '\0';
    record->size += size + 1;
}

static void end_record(G_GNUC_UNUSED int terminator, void *user) {
    ((gt_csv_tokenizer *)user)->complete = true;
}

/* A line adds no more bytes, and no more fields, than it has bytes. */
static bool make_room(gt_csv_tokenizer *tokenizer, size_t line_size, GError **error) {
    gt_record *record = &tokenizer->record;
    size_t needed = record->size + tokenizer->parser.entry_pos + line_size + 1;
    if (needed > GT_MAX_ROW_BYTES)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: the row is longer than %d MB, which is the limit",
                       tokenizer->source, record->line, GT_MAX_ROW_BYTES >> 20);
    if (needed <= tokenizer->room)
        return true;
    size_t room = 2 * needed;
    char *text = gt_reallocate(record->text, room + BLOCK, 1, error);
    if (!text)
        return false;
    record->text = text;
    uint32_t *offsets =
        gt_reallocate(record->offsets, MIN(room, GT_MAX_COLUMNS + 1), sizeof *offsets, error);
    if (!offsets)
        return false;
    record->offsets = offsets;
    tokenizer->room = room;
    return true;
}

static bool refuse_open_quote(const gt_csv_tokenizer *tokenizer, GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s:%zu: a quote opens a field and is not closed; close it, and double any "
                   "quote inside the field",
                   tokenizer->source, tokenizer->record.line);
}

/* libcsv tells whether a field is quoted only between calls, so a call ends at each quote. */
static size_t parse(gt_csv_tokenizer *tokenizer, const char *text, size_t size) {
    size_t done = 0;
    while (done < size) {
        const char *quote = memchr(text + done, '"', size - done);
        size_t end = quote ? (size_t)(quote + 1 - text) : size;
        done += csv_parse(&tokenizer->parser, text + done, end - done, take_field, end_record,
                          tokenizer);
        if (done < end)
            break;
        tokenizer->field_quoted = tokenizer->parser.quoted;
    }
    return done;
}

/* libcsv takes one separator, so a tab goes to it as a space. */
static bool parse_spaced(gt_csv_tokenizer *tokenizer, const char *text, size_t size) {
    for (const char *tab = NULL; (tab = memchr(text, '\t', size));) {
        size_t before = (size_t)(tab - text);
        if (parse(tokenizer, text, before) != before || parse(tokenizer, " ", 1) != 1)
            return false;
        text = tab + 1;
        size -= before + 1;
    }
    return parse(tokenizer, text, size) == size;
}

/* Makes zeros of a block's separators, and returns a bit for each. `least` is kept at or below the
 * other bytes. */
static inline uint64_t cut_block(unsigned char *restrict block, unsigned char separator,
                                 unsigned char *restrict least) {
    unsigned char cuts[BLOCK];
    for (size_t i = 0; i < BLOCK; i++) {
        cuts[i] = block[i] == separator ? UCHAR_MAX : 0;
        least[i] = MIN(least[i], (unsigned char)(block[i] | cuts[i]));
        block[i] &= (unsigned char)~cuts[i];
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < BLOCK; i += 8) {
        uint64_t eight = 0;
        memcpy(&eight, cuts + i, sizeof eight);
        /* Each byte keeps a different bit, and the product adds them up in the top one. */
        bits |= ((GUINT64_FROM_LE(eight) & 0x8040201008040201U) * 0x0101010101010101U >> 56) << i;
    }
    return bits;
}

/* Makes a field of each piece between separators. True if none can have a space or a quote. */
GT_VECTORISED static bool cut_at_separators(gt_lines line, char separator, gt_record *record) {
    unsigned char *text = (unsigned char *)record->text;
    uint32_t *offset = record->offsets;
    uint32_t size = (uint32_t)line.size - 1;
    unsigned char least[BLOCK];
    memset(least, UCHAR_MAX, BLOCK);
    memcpy(text, line.text, size);
    memset(text + size, UCHAR_MAX, BLOCK);
    *offset++ = 0;
    for (uint32_t start = 0; start < size; start += BLOCK)
        for (uint64_t bits = cut_block(text + start, (unsigned char)separator, least); bits;
             bits &= bits - 1)
            *offset++ = start + (uint32_t)__builtin_ctzll(bits) + 1;
    text[size] = '\0';
    record->n_fields = (size_t)(offset - record->offsets);
    record->size = line.size;
    unsigned char lowest = UCHAR_MAX;
    for (size_t i = 0; i < BLOCK; i++)
        lowest = MIN(lowest, least[i]);
    return lowest > '"';
}

static void trim(char **first, char **end) {
    while (*first < *end && g_ascii_isspace(**first))
        *(*first)++ = '\0';
    while (*first < *end && g_ascii_isspace((*end)[-1]))
        *--*end = '\0';
}

static char *end_of_piece(const gt_record *record, size_t piece) {
    size_t next = piece + 1 < record->n_fields ? record->offsets[piece + 1] : record->size;
    return record->text + next - 1;
}

/* Joins the pieces of a field in quotes, and takes spaces and quotes off the ends of the fields.
 * False if there are other quotes. */
static bool strip_fields(gt_record *record, char separator) {
    size_t n_fields = 0;
    for (size_t piece = 0; piece < record->n_fields; piece++) {
        char *first = record->text + record->offsets[piece];
        char *end = end_of_piece(record, piece);
        while (g_ascii_isspace(*first))
            *first++ = '\0';
        bool quoted = *first == '"';
        if (quoted) {
            *first++ = '\0';
            char *closing = memchr(first, '"', (size_t)(record->text + record->size - first));
            if (!closing)
                return false;
            for (; end < closing; end = end_of_piece(record, ++piece))
                *end = separator;
            trim(&first, &end);
            if (end != closing + 1)
                return false;
            *--end = '\0';
        }
        trim(&first, &end);
        record->offsets[n_fields++] = (uint32_t)(first - record->text) | (quoted ? GT_QUOTED : 0);
    }
    record->n_fields = n_fields;
    return !memchr(record->text, '"', record->size);
}

/* Most lines have no quotes but round whole fields, and libcsv would spend longer on one than all
 * the rest of reading does. A line this short is within every limit. */
static bool split_simple(gt_lines line, char separator, gt_record *record) {
    if (separator == GT_SPACES || line.size > MIN(GT_MAX_COLUMNS, GT_MAX_FIELD_BYTES))
        return false;
    gt_record simple = *record;
    if (!cut_at_separators(line, separator, &simple) && !strip_fields(&simple, separator))
        return false;
    simple.extent = simple.n_fields;
    while (simple.extent > 0 && !*gt_record_field(&simple, simple.extent - 1))
        simple.extent--;
    *record = simple;
    return true;
}

static bool split_any(gt_csv_tokenizer *tokenizer, gt_lines line, GError **error) {
    const gt_record *record = &tokenizer->record;
    /* A bare quote, as in 5'10", is harmless within a line. Across lines it could swallow rows. */
    csv_set_opts(&tokenizer->parser, tokenizer->complete ? OPTIONS : OPTIONS | CSV_STRICT);
    tokenizer->complete = false;
    bool parsed = tokenizer->parser.delim_char == GT_SPACES
                      ? parse_spaced(tokenizer, line.text, line.size)
                      : parse(tokenizer, line.text, line.size) == line.size;
    if (!parsed && csv_error(&tokenizer->parser) != CSV_EPARSE)
        return GT_FAIL(error, GRIDTUNE_NO_MEMORY, "out of memory");
    if (!parsed || tokenizer->parser.entry_pos > GT_MAX_FIELD_BYTES)
        return refuse_open_quote(tokenizer, error);
    if (tokenizer->field_too_long)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: a field is longer than %d MB, which is the limit",
                       tokenizer->source, record->line, GT_MAX_FIELD_BYTES >> 20);
    if (record->n_fields <= GT_MAX_COLUMNS)
        return true;
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s:%zu: the row has more than %d fields, which is the limit", tokenizer->source,
                   record->line, GT_MAX_COLUMNS);
}

bool gt_csv_tokenizer_feed(gt_csv_tokenizer *tokenizer, gt_lines line, GError **error) {
    gt_record *record = &tokenizer->record;
    if (tokenizer->complete)
        *record =
            (gt_record){.line = line.number, .offsets = record->offsets, .text = record->text};
    if (!make_room(tokenizer, line.size, error))
        return false;
    if (tokenizer->complete && split_simple(line, (char)tokenizer->parser.delim_char, record))
        return true;
    return split_any(tokenizer, line, error);
}

bool gt_csv_tokenizer_finish(const gt_csv_tokenizer *tokenizer, GError **error) {
    return tokenizer->complete || refuse_open_quote(tokenizer, error);
}
