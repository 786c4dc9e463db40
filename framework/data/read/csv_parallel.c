/* Each piece of the text is given the place in the table that it has if all lines before it are
 * rows. Whatever is written after the first line that is not one is abandoned. */
#include "data/read/csv_parallel.h"

#include "base/system/simd.h"
#include "base/threads/parallel.h"
#include "data/table/limits.h"

enum {
    MAX_PIECES = 16,
    PIECES_PER_LANE = 2,
    MIN_PIECE_BYTES = 64 << 10
};

typedef struct piece {
    gt_lines lines; /* that have not been added */
    size_t row;     /* for the first of those */
    size_t start;   /* and where its text goes */
} piece;

typedef struct batch {
    const gt_csv_parallel *bulk;
    size_t n_pieces;
    piece pieces[MAX_PIECES];
} batch;

GT_VECTORISED static size_t count_lines(gt_lines lines) {
    enum {
        STEP = 192 /* few enough to count in a byte */
    };
    size_t count = 0;
    size_t i = 0;
    for (; i + STEP <= lines.size; i += STEP) {
        unsigned char some = 0;
        for (size_t k = 0; k < STEP; k++)
            some = (unsigned char)(some + (lines.text[i + k] == '\n'));
        count += some;
    }
    for (; i < lines.size; i++)
        count += lines.text[i] == '\n';
    return count;
}

/* Returns the number of lines. */
static size_t cut_pieces(batch *work, gt_lines lines) {
    const gt_table *table = work->bulk->table;
    size_t share = MAX(lines.size / MAX_PIECES, MIN_PIECE_BYTES);
    size_t count = 0;
    for (size_t done = 0; done < lines.size;) {
        char *text = lines.text + done;
        const char *end = rawmemchr(text + MIN(share, lines.size - done - 1), '\n');
        gt_lines own = {text, (size_t)(end + 1 - text), lines.number + count};
        work->pieces[work->n_pieces++] =
            (piece){own, table->n_rows + count, table->text.size + done};
        count += count_lines(own);
        done += own.size;
    }
    return count;
}

static void add_piece(void *data, size_t index, G_GNUC_UNUSED size_t lane) {
    batch *work = data;
    const gt_csv_parallel *bulk = work->bulk;
    gt_table *table = bulk->table;
    piece own = work->pieces[index];
    size_t end = own.start + own.lines.size;
    g_auto(gt_csv_tokenizer) tokenizer;
    gt_csv_tokenizer_init(&tokenizer, table->source, bulk->separator);
    const gt_record *record = &tokenizer.record;
    gt_lines rest = own.lines;
    for (gt_lines line; gt_lines_next(&rest, &line) &&
                        gt_csv_tokenizer_feed(&tokenizer, line, NULL) && tokenizer.complete &&
                        bulk->is_ordinary(record, bulk->user);) {
        gt_table_put_row(table, own.row, own.start, record);
        own = (piece){rest, own.row + 1, own.start + record->size};
    }
    /* A record is never longer than its line, but it can be shorter. */
    if (own.lines.size == 0)
        memset(table->text.bytes + own.start, 0, end - own.start);
    work->pieces[index] = own;
}

/* Arrays that grow bit by bit are copied, and lose their huge pages. A guess that is too large for
 * the machine is no failure. */
static void expect_more(gt_table *table, size_t n_lines, size_t bytes, size_t expected_bytes) {
    size_t n_rows = (expected_bytes / bytes + 1) * (n_lines + n_lines / 16);
    if (table->text.capacity == 0 && !gt_table_reserve(table, n_rows, expected_bytes))
        table->rows.failed = table->offsets.failed = table->text.failed = false;
}

void gt_csv_parallel_clear(gt_csv_parallel *bulk) {
    g_clear_pointer(&bulk->threads, gt_thread_pool_free);
}

size_t gt_csv_parallel_add(gt_csv_parallel *bulk, gt_lines *lines) {
    gt_table *table = bulk->table;
    batch work = {.bulk = bulk};
    size_t n_lines = cut_pieces(&work, *lines);
    /* Lines too short to be rows must not claim room for all their fields. */
    if (work.n_pieces < 2 || n_lines * table->columns->len > lines->size ||
        table->n_rows + n_lines > GT_MAX_ROWS)
        return 0;
    if (bulk->expected_bytes > lines->size)
        expect_more(table, n_lines, lines->size, bulk->expected_bytes);
    if (!gt_table_reserve(table, n_lines, lines->size))
        return 0;
    if (!bulk->threads)
        bulk->threads =
            gt_thread_pool_new(MIN(gt_n_cores(), work.n_pieces / PIECES_PER_LANE), NULL);
    gt_thread_pool_run(bulk->threads, (gt_loop){work.n_pieces, add_piece, &work});
    const piece *last = work.pieces;
    while (last->lines.size == 0 && last + 1 < work.pieces + work.n_pieces)
        last++;
    size_t n_added = last->row - table->n_rows;
    gt_table_set_size(table, last->row, last->start);
    lines->size -= (size_t)(last->lines.text - lines->text);
    lines->text = last->lines.text;
    lines->number = last->lines.number;
    return n_added;
}
