#include "data/presplit.h"

#include "base/parallel.h"
#include "base/writer.h"

enum {
    MOST_LANES = 8,
    PIECES_PER_LANE = 2,
    PIECE_BYTES = 192 << 10,
    SERIAL_BYTES = 1 << 20 /* a file no larger than this is read sooner by one thread */
};

/* Each record is stored as its head, its offsets and its text. */
typedef struct stored_head {
    const char *line;
    uint32_t n_fields;
    uint32_t extent;
    size_t size;
} stored_head;

typedef struct piece {
    gt_lines lines;
    gt_writer records;
} piece;

struct gt_presplit {
    gt_input *input;
    char separator;
    size_t n_lanes;
    size_t bytes_taken;
    size_t next_look; /* when as many have been taken */
    size_t n_pieces;
    piece pieces[MOST_LANES * PIECES_PER_LANE];
    size_t next_piece;
    gt_reader reader; /* in the piece before that one */
    gt_record record;
};

gt_presplit *gt_presplit_new(gt_input *input, char separator) {
    gt_presplit *ahead = g_new0(gt_presplit, 1);
    ahead->input = input;
    ahead->separator = separator;
    ahead->n_lanes = MIN(gt_n_cores(), MOST_LANES);
    ahead->next_look = ahead->n_lanes > 1 ? SERIAL_BYTES : SIZE_MAX;
    return ahead;
}

void gt_presplit_free(gt_presplit *ahead) {
    for (size_t i = 0; ahead && i < G_N_ELEMENTS(ahead->pieces); i++)
        gt_writer_clear(&ahead->pieces[i].records);
    g_free(ahead);
}

/* Stops at the first line that is not a whole record. */
static void split_piece(void *data, size_t index, G_GNUC_UNUSED size_t lane) {
    gt_presplit *ahead = data;
    piece own = ahead->pieces[index];
    g_auto(gt_splitter) splitter;
    gt_splitter_init(&splitter, "", ahead->separator, '"');
    const gt_record *record = &splitter.record;
    own.records.size = 0;
    for (gt_lines line; gt_lines_next(&own.lines, &line) &&
                        gt_splitter_feed(&splitter, line, NULL) && splitter.complete;) {
        stored_head head = {line.text, (uint32_t)record->n_fields, (uint32_t)record->extent,
                            record->size};
        gt_write_bytes(&own.records, &head, sizeof head);
        gt_write_array(&own.records, record->offsets, record->n_fields, sizeof(uint32_t));
        gt_write_array(&own.records, record->text, record->size, 1);
    }
    if (own.records.failed)
        gt_writer_clear(&own.records);
    ahead->pieces[index] = own;
}

static bool split_ahead(gt_presplit *ahead, GError **error) {
    size_t most_pieces = ahead->n_lanes * PIECES_PER_LANE;
    gt_lines lines;
    if (!gt_input_peek(ahead->input, most_pieces * PIECE_BYTES, &lines, error))
        return false;
    ahead->next_look = ahead->bytes_taken + lines.size;
    ahead->n_pieces = ahead->next_piece = ahead->reader.left = 0;
    for (; lines.size > 0; ahead->n_pieces++) {
        size_t share = (lines.size - 1) / (most_pieces - ahead->n_pieces);
        const char *end = memchr(lines.text + share, '\n', lines.size - share);
        size_t size = (size_t)(end + 1 - lines.text);
        ahead->pieces[ahead->n_pieces].lines = (gt_lines){.text = lines.text, .size = size};
        lines.text += size;
        lines.size -= size;
    }
    gt_parallel(ahead->n_lanes, ahead->n_pieces, split_piece, ahead);
    return true;
}

static const gt_record *take_record(gt_presplit *ahead, gt_lines line) {
    while (ahead->reader.left == 0 && ahead->next_piece < ahead->n_pieces) {
        const gt_writer *records = &ahead->pieces[ahead->next_piece++].records;
        ahead->reader = (gt_reader){.next = records->bytes, .left = records->size};
    }
    const stored_head *head = (const stored_head *)ahead->reader.next;
    if (ahead->reader.left == 0 || head->line != line.text)
        return NULL;
    gt_read_array(&ahead->reader, 1, sizeof *head);
    gt_record *record = &ahead->record;
    *record = (gt_record){.line = line.number,
                          .n_fields = head->n_fields,
                          .extent = head->extent,
                          .size = head->size};
    record->offsets = (uint32_t *)gt_read_array(&ahead->reader, head->n_fields, sizeof(uint32_t));
    record->text = (char *)gt_read_array(&ahead->reader, head->size, 1);
    return record;
}

bool gt_presplit_line(gt_presplit *ahead, gt_lines *line, const gt_record **record,
                      GError **error) {
    if ((ahead->bytes_taken >= ahead->next_look && !split_ahead(ahead, error)) ||
        !gt_input_line(ahead->input, line, error))
        return false;
    ahead->bytes_taken += line->size;
    *record = take_record(ahead, *line);
    return true;
}
