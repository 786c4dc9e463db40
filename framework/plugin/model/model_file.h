/* Writes models to files, and reads them back. docs/formats.md describes the format. */
#ifndef GT_PLUGIN_MODEL_MODEL_FILE_H
#define GT_PLUGIN_MODEL_MODEL_FILE_H

#include "base/atomic_file.h"
#include "plugin/model/model.h"

/* Refuses a path where saving would fail, or would replace anything but a model. */
bool gt_model_check_path(const char *path, bool force, GError **error);
bool gt_model_save(const gt_model *model, const char *path, GError **error);
/* Writes the bytes of a model file to an empty writer. */
bool gt_model_serialize(const gt_model *model, gt_writer *file, GError **error);
/* Writes a model to a draft, and finishes the draft. Fails unless gt_model_can_save. */
bool gt_model_write(const gt_model *model, gt_atomic_file *draft, GError **error);

gt_model *gt_model_load(const char *path, const gt_plugin_settings *plugins, GError **error);
/* Reads a model file's bytes, which must be aligned as a gt_reader needs. */
gt_model *gt_model_parse(const void *bytes, size_t size, const gt_plugin_settings *plugins,
                         GError **error);

#endif
