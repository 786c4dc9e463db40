#include "data/read/line_reader.h"

#include "base/memory.h"
#include "base/system/simd.h"
#include "data/read/decompress.h"
#include "data/table/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK = 128 << 10,
    MAX_GROWTH = 4, /* bytes of UTF-8 from one byte of another encoding */
    PEEKED_LINES = 8
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct gt_line_reader {
    char *name;
    gt_decompressor *file;
    size_t file_size;
    bool ended;
    bool after_return; /* the last chunk ended in "\r" */

    char *encoding;
    GIConv converter;
    char *raw; /* CHUNK bytes, waiting to be converted */
    size_t n_raw;

    /* next <= checked <= size <= capacity. Text up to `checked` is whole, valid lines. */
    char *text;
    size_t next;
    size_t checked;
    size_t size;
    size_t capacity;
    size_t line; /* the number of the line at `next` */
};

bool gt_lines_next(gt_lines *lines, gt_lines *line) {
    const char *end = lines->text && lines->size ? memchr(lines->text, '\n', lines->size) : NULL;
    *line = (gt_lines){lines->text, end ? (size_t)(end + 1 - lines->text) : 0, lines->number};
    if (end)
        *lines = (gt_lines){lines->text + line->size, lines->size - line->size, lines->number + 1};
    return end != NULL;
}

char *gt_lines_start(gt_lines lines) {
    char *start = lines.text;
    while (*start == ' ' || *start == '\t')
        start++;
    return start;
}

static bool set_encoding(gt_line_reader *input, const char *encoding, GError **error) {
    GIConv converter = g_iconv_open("UTF-8", encoding);
    if (converter == (GIConv)-1)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--encoding \"%s\" is not known; try latin1, windows-1252 or UTF-16",
                       encoding);
    input->converter = converter;
    input->encoding = g_strdup(encoding);
    input->raw = g_malloc(CHUNK);
    return true;
}

gt_line_reader *gt_line_reader_open(const char *path, const char *encoding, GError **error) {
    bool standard = strcmp(path, "-") == 0;
    g_autoptr(gt_line_reader) input = g_new0(gt_line_reader, 1);
    input->name = standard ? g_strdup("standard input") : g_utf8_make_valid(path, -1);
    input->line = 1;
    int descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        gt_set_error(error, GRIDTUNE_BAD_INPUT, "cannot read %s: %s", input->name,
                     g_strerror(errno));
        return NULL;
    }
    input->file = gt_decompressor_new(descriptor, input->name);
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        input->file_size = (size_t)status.st_size;
    return !encoding || set_encoding(input, encoding, error) ? g_steal_pointer(&input) : NULL;
}

void gt_line_reader_close(gt_line_reader *input) {
    if (!input)
        return;
    gt_decompressor_free(input->file);
    if (input->encoding)
        g_iconv_close(input->converter);
    g_free(input->encoding);
    g_free(input->raw);
    g_free(input->text);
    g_free(input->name);
    g_free(input);
}

const char *gt_line_reader_name(const gt_line_reader *input) {
    return input->name;
}

size_t gt_line_reader_file_size(const gt_line_reader *input) {
    return input->file_size;
}

static size_t line_at(const gt_line_reader *input, size_t place) {
    size_t line = input->line;
    for (size_t i = input->next; i < place; i++)
        line += input->text[i] == '\n';
    return line;
}

static bool refuse_text(const gt_line_reader *input, size_t place, GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "%s:%zu: %s %s text; name the file's encoding, as in --encoding windows-1252 or "
                   "--encoding UTF-16",
                   input->name, line_at(input, place),
                   place < input->size && !input->text[place] ? "a zero byte has no place in"
                                                              : "this is not valid",
                   input->encoding ? input->encoding : "UTF-8");
}

static bool read_bytes(gt_line_reader *input, char *bytes, size_t wanted, size_t *size,
                       GError **error) {
    size_t count = 0;
    if (!gt_decompressor_read(input->file, bytes, wanted, &count, error))
        return false;
    *size += count;
    input->ended = count < wanted;
    return true;
}

static bool read_converted(gt_line_reader *input, GError **error) {
    if (!read_bytes(input, input->raw + input->n_raw, CHUNK - input->n_raw, &input->n_raw, error))
        return false;
    char *from = input->raw;
    char *to = input->text + input->size;
    size_t room = (size_t)CHUNK * MAX_GROWTH;
    bool stopped = g_iconv(input->converter, &from, &input->n_raw, &to, &room) == (gsize)-1;
    bool invalid = stopped && (errno == EILSEQ || input->ended);
    if (input->ended)
        g_iconv(input->converter, NULL, NULL, &to, &room);
    input->size = (size_t)(to - input->text);
    memmove(input->raw, from, input->n_raw);
    if (invalid)
        return refuse_text(input, input->size, error);
    return true;
}

/* Makes "\n" of each "\r\n" and "\r" from `first` on. */
static void unify_line_ends(gt_line_reader *input, size_t first) {
    char *to = input->text + first;
    const char *from = to;
    const char *end = input->text + input->size;
    while (from < end) {
        from += input->after_return && *from == '\n';
        const char *found = memchr(from, '\r', (size_t)(end - from));
        size_t size = (size_t)((found ? found : end) - from);
        if (to != from)
            memmove(to, from, size);
        to += size;
        from += size;
        input->after_return = found != NULL;
        if (found) {
            *to++ = '\n';
            from++;
        }
    }
    input->size = (size_t)(to - input->text);
}

/* Validating plain ASCII would hold up the threads that split it. */
GT_VECTORISED static bool is_ascii(const char *text, size_t size) {
    signed char least = 1;
    for (size_t i = 0; i < size; i++)
        least = MIN(least, (signed char)text[i]);
    return least > 0;
}

/* Moves `checked` over the lines that end after `first`. */
static bool check_lines(gt_line_reader *input, size_t first, GError **error) {
    const char *last = memrchr(input->text + first, '\n', input->size - first);
    if (!last && input->size - input->checked > GT_MAX_ROW_BYTES)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s:%zu: the line is longer than %d MB, which is the limit", input->name,
                       line_at(input, input->checked), GT_MAX_ROW_BYTES >> 20);
    if (!last)
        return true;
    const char *start = input->text + input->checked;
    size_t size = (size_t)(last + 1 - start);
    const char *bad = NULL;
    if (!is_ascii(start, size) && !g_utf8_validate_len(start, size, &bad))
        return refuse_text(input, (size_t)(bad - input->text), error);
    if (input->line == 1 && input->checked == 0 && size > strlen(BYTE_ORDER_MARK) &&
        memcmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        input->next = strlen(BYTE_ORDER_MARK);
    input->checked += size;
    return true;
}

static bool make_room(gt_line_reader *input, GError **error) {
    if (input->next > 0) {
        memmove(input->text, input->text + input->next, input->size - input->next);
        input->size -= input->next;
        input->checked -= input->next;
        input->next = 0;
    }
    size_t needed = input->size + (size_t)CHUNK * (input->encoding ? MAX_GROWTH : 1) + 2;
    if (needed <= input->capacity)
        return true;
    char *grown = gt_reallocate(input->text, needed + input->size, 1, error);
    if (!grown)
        return false;
    input->text = grown;
    input->capacity = needed + input->size;
    return true;
}

static bool read_chunk(gt_line_reader *input, GError **error) {
    if (!make_room(input, error))
        return false;
    size_t first = input->size;
    if (!(input->encoding ? read_converted(input, error)
                          : read_bytes(input, input->text + first, CHUNK, &input->size, error)))
        return false;
    unify_line_ends(input, first);
    if (input->ended && input->size > 0 && input->text[input->size - 1] != '\n')
        input->text[input->size++] = '\n';
    input->text[input->size] = '\0';
    return check_lines(input, first, error);
}

static gt_lines unread(const gt_line_reader *input) {
    return (gt_lines){input->text ? input->text + input->next : NULL, input->checked - input->next,
                      input->line};
}

static bool is_enough(gt_lines lines, size_t size) {
    size_t count = 0;
    gt_lines line;
    if (lines.size < size)
        return false;
    while (count < PEEKED_LINES && gt_lines_next(&lines, &line))
        count++;
    return count == PEEKED_LINES;
}

bool gt_line_reader_peek(gt_line_reader *input, size_t size, gt_lines *lines, GError **error) {
    for (size_t seen = SIZE_MAX; !input->ended;) {
        *lines = unread(input);
        if (lines->size != seen && is_enough(*lines, size))
            break;
        seen = lines->size;
        if (!read_chunk(input, error))
            return false;
    }
    *lines = unread(input);
    return true;
}

void gt_line_reader_advance(gt_line_reader *input, gt_lines rest) {
    input->next = input->checked - rest.size;
    input->line = rest.number;
}

bool gt_line_reader_line(gt_line_reader *input, gt_lines *line, GError **error) {
    while (input->next == input->checked && !input->ended)
        if (!read_chunk(input, error))
            return false;
    gt_lines lines = unread(input);
    gt_lines_next(&lines, line);
    gt_line_reader_advance(input, lines);
    return true;
}

bool gt_line_reader_skip(gt_line_reader *input, size_t n_lines, GError **error) {
    gt_lines line = {.size = 1};
    for (size_t i = 0; i < n_lines && line.size > 0; i++)
        if (!gt_line_reader_line(input, &line, error))
            return false;
    return true;
}
