/* Loads a model file whose checksum has been repaired, so that every parser behind it is reached,
 * and uses the model on rows of the example data. */
#include "data/load/load.h"
#include "plugin/model/model_file.h"

#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use_on_rows(const gt_model *model, const gt_table *table) {
    g_auto(gt_notes) notes = {0};
    g_autoptr(gt_frame) frame = gt_frame_apply(model->design, table, false, &notes, NULL);
    gt_predictions predictions = {0};
    if (frame)
        gt_model_predict(model, frame, model->supported_outputs, model->threshold, 1,
                         (gt_canceller){0}, &predictions, NULL);
    g_free(predictions.numbers);
}

static bool discard(G_GNUC_UNUSED const char *text, G_GNUC_UNUSED size_t size,
                    G_GNUC_UNUSED void *user) {
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static gt_table *table;
    if (!table)
        table = gt_table_read(SOURCE_DIR "/tests/framework/plugin/stored/rows.csv",
                              &(gt_read_settings){0}, NULL);
    uint64_t checksum = 0;
    g_autofree uint8_t *bytes = g_memdup2(data, size);
    if (size >= sizeof checksum) {
        checksum = crc32_z(0, bytes, size - sizeof checksum);
        memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
    }
    g_autoptr(gt_model) model = gt_model_parse(bytes, size, &(gt_plugin_settings){0}, NULL);
    if (!model)
        return 0;
    g_auto(gt_writer) exported = {0};
    gt_model_export(model, &exported, NULL);
    gridtune_write_summary(model, NULL, discard, NULL, NULL);
    use_on_rows(model, table);
    return 0;
}
