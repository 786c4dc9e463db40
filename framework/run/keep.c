#include "run/keep.h"

#include "base/memory.h"
#include "run/protocol.h"

#include <math.h>

/* Appends what `function` writes, after its size. */
static bool write_output(gt_writer *writer, const gt_host *host, const char *name,
                         bool (*function)(gridtune_call *, const void *),
                         const gridtune_value *values, GError **error) {
    static const char zeros[GT_ITEM_ALIGNMENT];
    gt_write_count(writer, 0);
    size_t start = writer->size;
    if ((function && !gt_host_write(host, name, function, values, writer, error)) ||
        !gt_writer_check(writer, error))
        return false;
    uint64_t size = writer->size - start;
    memcpy(writer->bytes + start - sizeof size, &size, sizeof size);
    gt_write_bytes(writer, zeros, gt_item_padding(size));
    return true;
}

static bool write_importance(gt_writer *writer, const gt_host *host, const gridtune_value *values,
                             GError **error) {
    size_t count = host->plugin->table.importance ? host->context.layout->n_columns : 0;
    g_autofree double *importance = GT_NEW(double, count, error);
    if (!importance || (count && !gt_host_importance(host, values, importance, error)))
        return false;
    for (size_t j = 0; j < count; j++)
        if (!isfinite(importance[j]))
            importance[j] = 0;
    gt_write_count(writer, count * sizeof *importance);
    gt_write_array(writer, importance, count, sizeof *importance);
    return true;
}

bool gt_kept_write(gt_writer *writer, const gt_host *host, const gt_recipe *recipe,
                   const gridtune_value *values, GError **error) {
    const gridtune_plugin *table = &host->plugin->table;
    gt_write_count(writer, host->converged);
    gt_recipe_write(recipe, writer);
    const gridtune_warning *warning = NULL;
    for (size_t i = 0; (warning = gt_note_at(host->notes.warnings, i)); i++)
        gt_write_text(writer, warning->message);
    gt_write_text(writer, NULL);
    return write_output(writer, host, "describe", table->describe, values, error) &&
           write_importance(writer, host, values, error) &&
           write_output(writer, host, "save", table->load ? table->save : NULL, values, error);
}

static const void *read_sized(gt_reader *reader, size_t *size) {
    *size = gt_read_count(reader);
    const void *bytes = gt_read_array(reader, *size, 1);
    if (!bytes)
        *size = 0;
    return bytes;
}

bool gt_kept_read(gt_reader *reader, gt_model *model, GError **error) {
    model->converged = gt_read_count(reader);
    if (!(model->recipe = gt_recipe_read(model->design, reader, error)))
        return false;
    for (const char *warning = NULL; (warning = gt_read_text(reader));)
        gt_warn(&model->notes, "model", "%s", warning);
    size_t size = 0;
    const void *bytes = read_sized(reader, &size);
    model->description = size ? g_utf8_make_valid(bytes, (gssize)size) : NULL;
    bytes = read_sized(reader, &size);
    model->importance = g_memdup2(bytes, size);
    bytes = read_sized(reader, &size);
    return reader->failed ? gt_failure_read(reader, error)
                          : gt_model_set_payload(model, bytes, size, error);
}
