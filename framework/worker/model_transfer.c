#include "worker/model_transfer.h"

#include "base/memory.h"
#include "plugin/chain.h"

#include <math.h>

enum {
    PIECE_BYTES = 1 << 16
};

static ssize_t send_pieces(void *transport, const char *bytes, size_t size) {
    g_auto(gt_writer) message = {0};
    size_t sent = 0;
    do {
        size_t piece = MIN(size - sent, PIECE_BYTES);
        message.size = 0;
        gt_write_count(&message, GT_REPLY_PAYLOAD);
        gt_write_count(&message, piece);
        gt_write_array(&message, bytes + sent, piece, 1);
        ((gt_transport *)transport)->send(transport, &message);
        sent += piece;
    } while (sent < size);
    return (ssize_t)size;
}

static bool send_payload(gt_transport *transport, const gt_host *host, const gridtune_value *values,
                         GError **error) {
    const gridtune_plugin *table = &host->plugin->table;
    g_autofree char *buffer = g_malloc(PIECE_BYTES);
    gt_writer output = {
        .stream = fopencookie(transport, "w", (cookie_io_functions_t){.write = send_pieces})};
    if (!output.stream)
        return GT_FAIL(error, GRIDTUNE_NO_MEMORY, "out of memory");
    setvbuf(output.stream, buffer, _IOFBF, PIECE_BYTES);
    bool done = true;
    if (table->save && table->load)
        done = gt_host_write(host, "save", table->save, values, &output, error);
    fclose(output.stream);
    return done;
}

static bool write_description(gt_writer *writer, const gt_host *host, const gridtune_value *values,
                              GError **error) {
    const gridtune_plugin *table = &host->plugin->table;
    g_auto(gt_writer) text = {0};
    if (table->describe && !gt_host_write(host, "describe", table->describe, values, &text, error))
        return false;
    gt_write_count(writer, text.size);
    gt_write_array(writer, text.bytes, text.size, 1);
    return true;
}

static bool write_importance(gt_writer *writer, const gt_host *host, const gridtune_value *values,
                             GError **error) {
    size_t count = host->plugin->table.importance ? host->context.layout->n_columns : 0;
    g_autofree double *importance = GT_NEW(double, count, error);
    if (!importance)
        return false;
    if (count > 0 && !gt_host_importance(host, values, importance, error))
        return false;
    for (size_t j = 0; j < count; j++)
        if (!isfinite(importance[j]))
            importance[j] = 0;
    gt_write_count(writer, count * sizeof *importance);
    gt_write_array(writer, importance, count, sizeof *importance);
    return true;
}

static bool write_background(gt_writer *writer, const gt_host *host, const gt_frame *frame,
                             const gt_prepared_split *split, GError **error) {
    g_autoptr(gt_background) background =
        gt_background_learn(frame, split->train_rows, host->context.seed, error);
    if (!background)
        return false;
    if (host->plugin->table.explain) {
        size_t n_columns = host->context.layout->n_columns;
        background->means = host->plugin->chain
                                ? gt_chain_means(host->model, n_columns, error)
                                : gt_column_means(split->prepared, n_columns, error);
        if (!background->means)
            return false;
    }
    gt_background_write(background, split->recipe, writer);
    return true;
}

bool gt_model_send(gt_transport *transport, const gt_host *host, const gt_frame *frame,
                   const gt_prepared_split *split, const gridtune_value *values, GError **error) {
    g_auto(gt_writer) message = {0};
    gt_write_count(&message, GT_REPLY_MODEL);
    gt_write_count(&message, host->converged);
    gt_recipe_write(split->recipe, &message);
    if (!write_background(&message, host, frame, split, error))
        return false;
    const gridtune_warning *warning = NULL;
    for (size_t i = 0; (warning = gt_note_at(host->notes.warnings, i)); i++)
        gt_write_text(&message, warning->message);
    gt_write_text(&message, NULL);
    if (!write_description(&message, host, values, error))
        return false;
    if (!write_importance(&message, host, values, error))
        return false;
    size_t untrained_size = split->untrained.count * sizeof *split->untrained.labels;
    gt_write_count(&message, untrained_size);
    gt_write_array(&message, split->untrained.labels, untrained_size, 1);
    if (!gt_writer_check(&message, error))
        return false;
    if (!send_payload(transport, host, values, error))
        return false;
    transport->send(transport, &message);
    return true;
}

static const void *read_sized(gt_reader *reader, size_t *size) {
    *size = gt_read_count(reader);
    const void *bytes = gt_read_array(reader, *size, 1);
    if (!bytes)
        *size = 0;
    return bytes;
}

void gt_model_receive_piece(gt_reader *reader, gt_model *model) {
    size_t size = 0;
    const void *bytes = read_sized(reader, &size);
    gt_write_bytes(&model->storage, bytes, size);
}

bool gt_model_receive(gt_reader *reader, gt_model *model, GError **error) {
    model->converged = gt_read_count(reader);
    model->recipe = gt_recipe_read(model->design, reader, error);
    if (!model->recipe)
        return false;
    model->background = gt_background_read(model->recipe, reader, error);
    if (!model->background)
        return false;
    for (const char *warning = NULL; (warning = gt_read_text(reader));)
        gt_warn(&model->notes, "model", "%s", warning);
    size_t size = 0;
    const void *bytes = read_sized(reader, &size);
    model->description = size ? g_utf8_make_valid(bytes, (gssize)size) : NULL;
    bytes = read_sized(reader, &size);
    model->importance = g_memdup2(bytes, size);
    bytes = read_sized(reader, &size);
    model->untrained = (gt_untrained_classes){
        .count = size / sizeof(size_t), .labels = g_memdup2(bytes, size), .n_rows = model->n_rows};
    if (reader->failed)
        return gt_fail_garbled(error);
    return gt_model_settle_payload(model, error);
}
