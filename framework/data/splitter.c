#include "data/splitter.h"

#include "base/memory.h"
#include "data/bounds.h"

#include <string.h>

enum {
    OPTIONS = CSV_REPALL_NL | CSV_EMPTY_IS_NULL,
    BUFFER_STEP = 16 << 10
};

void gt_splitter_init(gt_splitter *splitter, const char *source, char separator, char quote) {
    *splitter = (gt_splitter){.source = source, .complete = true};
    csv_init(&splitter->parser, OPTIONS);
    csv_set_delim(&splitter->parser, (unsigned char)separator);
    csv_set_quote(&splitter->parser, (unsigned char)quote);
    csv_set_blk_size(&splitter->parser, BUFFER_STEP);
}

void gt_splitter_clear(gt_splitter *splitter) {
    csv_free(&splitter->parser);
    g_free(splitter->record.offsets);
    g_free(splitter->record.text);
}

static void take_field(void *data, size_t size, void *user) {
    gt_splitter *splitter = user;
    gt_record *record = &splitter->record;
    const char *field = data;
    if ((!field && splitter->parser.delim_char == GT_SPACES) || record->n_fields > GT_MOST_COLUMNS)
        return;
    if (!field)
        size = 0;
    for (; size > 0 && g_ascii_isspace(*field); size--)
        field++;
    while (size > 0 && g_ascii_isspace(field[size - 1]))
        size--;
    splitter->field_too_long |= size > GT_LONGEST_FIELD;
    record->offsets[record->n_fields++] = (uint32_t)record->size;
    if (size > 0) {
        memcpy(record->text + record->size, field, size);
        record->extent = record->n_fields;
    }
    record->text[record->size + size] = '\0';
    record->size += size + 1;
}

static void end_record(G_GNUC_UNUSED int terminator, void *user) {
    ((gt_splitter *)user)->complete = true;
}

/* A line adds no more bytes, and no more fields, than it has bytes. */
static bool make_room(gt_splitter *splitter, size_t line_size, GError **error) {
    gt_record *record = &splitter->record;
    size_t needed = record->size + splitter->parser.entry_pos + line_size + 1;
    if (needed > GT_LONGEST_ROW)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: the row is longer than %d MB, which is the limit", splitter->source,
                       record->line, GT_LONGEST_ROW >> 20);
    if (needed <= splitter->room)
        return true;
    size_t room = 2 * needed;
    char *text = gt_reallocate(record->text, room, 1, error);
    if (!text)
        return false;
    record->text = text;
    uint32_t *offsets =
        gt_reallocate(record->offsets, MIN(room, GT_MOST_COLUMNS + 1), sizeof *offsets, error);
    if (!offsets)
        return false;
    record->offsets = offsets;
    splitter->room = room;
    return true;
}

static bool refuse_open_quote(const gt_splitter *splitter, GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s:%zu: a quote opens a field and is not closed; close it, and double any "
                   "quote inside the field",
                   splitter->source, splitter->record.line);
}

static size_t parse(gt_splitter *splitter, const char *text, size_t size) {
    return csv_parse(&splitter->parser, text, size, take_field, end_record, splitter);
}

/* libcsv takes one separator, so a tab goes to it as a space. */
static bool parse_spaced(gt_splitter *splitter, const char *text, size_t size) {
    for (const char *tab = NULL; (tab = memchr(text, '\t', size));) {
        size_t before = (size_t)(tab - text);
        if (parse(splitter, text, before) != before || parse(splitter, " ", 1) != 1)
            return false;
        text = tab + 1;
        size -= before + 1;
    }
    return parse(splitter, text, size) == size;
}

bool gt_splitter_feed(gt_splitter *splitter, gt_lines line, GError **error) {
    gt_record *record = &splitter->record;
    /* A bare quote, as in 5'10", is harmless within a line. Across lines it could swallow rows. */
    csv_set_opts(&splitter->parser, splitter->complete ? OPTIONS : OPTIONS | CSV_STRICT);
    if (splitter->complete)
        *record =
            (gt_record){.line = line.number, .offsets = record->offsets, .text = record->text};
    splitter->complete = false;
    if (!make_room(splitter, line.size, error))
        return false;
    bool parsed = splitter->parser.delim_char == GT_SPACES
                      ? parse_spaced(splitter, line.text, line.size)
                      : parse(splitter, line.text, line.size) == line.size;
    if (!parsed && csv_error(&splitter->parser) != CSV_EPARSE)
        return GT_FAIL(error, GRIDTUNE_NO_MEMORY, "out of memory");
    if (!parsed || splitter->parser.entry_pos > GT_LONGEST_FIELD)
        return refuse_open_quote(splitter, error);
    if (splitter->field_too_long)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: a field is longer than %d MB, which is the limit", splitter->source,
                       record->line, GT_LONGEST_FIELD >> 20);
    return record->n_fields <= GT_MOST_COLUMNS ||
           GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s:%zu: the row has more than %d fields, which is the limit", splitter->source,
                   record->line, GT_MOST_COLUMNS);
}

bool gt_splitter_finish(const gt_splitter *splitter, GError **error) {
    return splitter->complete || refuse_open_quote(splitter, error);
}
