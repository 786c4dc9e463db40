#include "plugin/model/model_file.h"

#include "base/memory.h"
#include "data/prepare/coding.h"
#include "metric/blend.h"
#include "plugin/model/model_ensemble.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define MAGIC "\x89GTM\r\n\x1a\n"
#define WEIGHT_SLACK 1e-9

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    PLAIN_FORMAT_VERSION = 1,
    COMPOUND_FORMAT_VERSION = 2, /* which added chains, target encoding, residuals and ensembles */
    FORMAT_VERSION = 3           /* which added an ensemble's smoothing and lookup table */
};

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static json_t *notes_to_json(const GPtrArray *notes) {
    json_t *list = json_array();
    const gridtune_warning *note = NULL;
    for (size_t i = 0; (note = gt_note_at(notes, i)); i++)
        json_array_append_new(list, json_pack("[ss]", note->code, note->message));
    return list;
}

static void notes_from_json(json_t *list, gt_notes *notes,
                            void (*add)(gt_notes *, const char *, const char *, ...)) {
    const char *code = NULL;
    const char *message = NULL;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_unpack(json_array_get(list, i), "[ss]", &code, &message) == 0)
            add(notes, code, "%s", message);
}

static json_t *header_to_json(const gt_model *model, bool is_member) {
    return json_pack("{s:s, s:s, s:O, s:o*, s:I, s:I, s:b, s:b, s:b, s:o*, s:s*, s:O*, s:o, s:o}",
                     "plugin", model->name, "version", model->version, "params", model->params,
                     "design", is_member ? NULL : gt_design_to_json(model->design), "rows",
                     (json_int_t)model->n_rows, "seed", (json_int_t)model->seed, "converged",
                     model->converged, "margins", model->supported_outputs & GT_OUTPUT_MARGINS,
                     "probabilities", model->supported_outputs & GT_OUTPUT_PROBABILITIES,
                     "threshold", json_real(model->threshold), "description", model->description,
                     "training", model->training, "warnings", notes_to_json(model->notes.warnings),
                     "remarks", notes_to_json(model->notes.remarks));
}

static bool header_from_json(gt_model *model, json_t *header) {
    const char *name = NULL;
    const char *version = NULL;
    json_t *params = NULL;
    json_int_t n_rows = 0;
    json_int_t seed = 0;
    int converged = 0;
    int margins = 0;
    int probabilities = 0;
    if (json_unpack(header, "{s:s, s:s, s:o, s:I, s:I, s:b, s:b, s:b, s?F}", "plugin", &name,
                    "version", &version, "params", &params, "rows", &n_rows, "seed", &seed,
                    "converged", &converged, "margins", &margins, "probabilities", &probabilities,
                    "threshold", &model->threshold) != 0)
        return false;
    model->name = g_strdup(name);
    model->version = g_strdup(version);
    model->params = json_incref(params);
    model->n_rows = (size_t)n_rows;
    model->seed = (uint64_t)seed;
    model->converged = converged;
    model->supported_outputs =
        (margins ? GT_OUTPUT_MARGINS : 0U) | (probabilities ? GT_OUTPUT_PROBABILITIES : 0U);
    model->description = g_strdup(json_string_value(json_object_get(header, "description")));
    model->training = json_incref(json_object_get(header, "training"));
    notes_from_json(json_object_get(header, "warnings"), &model->notes, gt_warn);
    notes_from_json(json_object_get(header, "remarks"), &model->notes, gt_remark);
    const json_t *residuals = json_object_get(header, "residuals");
    model->residuals = gt_residuals_from_json(residuals);
    if (residuals && !model->residuals)
        return false;
    return gt_is_model_name(name) && json_is_object(params);
}

static bool starts_with_magic(const char *path) {
    char start[MAGIC_SIZE];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return memcmp(start, MAGIC, size) == 0;
}

bool gt_model_check_path(const char *path, bool force, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(folder, W_OK | X_OK) != 0)
        return GT_FAIL(error, GRIDTUNE_SYSTEM_ERROR, "cannot save a model in %s: %s", folder,
                       g_strerror(errno));
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s is not a plain file; name a file for the model", path);
    if (!force && !starts_with_magic(path))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s exists and is not a model; choose another name, or add --force", path);
    return true;
}

static void write_header(const gt_model *model, bool is_member, gt_writer *file) {
    g_autoptr(json_t) header = header_to_json(model, is_member);
    if (model->source.table || model->source.program)
        json_object_set_new(header, "callers_code", json_true());
    if (model->residuals)
        json_object_set_new(header, "residuals", gt_residuals_to_json(model->residuals));
    if (model->untrained.count)
        json_object_set_new(header, "untrained_classes", gt_untrained_to_json(&model->untrained));
    if (model->n_members)
        json_object_set_new(header, "members", json_integer((json_int_t)model->n_members));
    if (model->residual_model)
        json_object_set_new(header, "residual_model", json_true());
    if (model->calibration.smoothing > 0)
        json_object_set_new(header, "smoothing", json_real(model->calibration.smoothing));
    if (model->lookup)
        json_object_set_new(header, "lookup", json_true());
    g_autofree char *text = json_dumps(header, JSON_COMPACT);
    file->failed |= !text;
    gt_write_text(file, text);
}

static void write_fitted(const gt_model *model, gt_writer *file) {
    size_t n_importances = model->importance ? gt_model_columns(model).count : 0;
    gt_recipe_write(model->recipe, file);
    gt_write_count(file, n_importances);
    gt_write_array(file, model->importance, n_importances, sizeof(double));
    gt_write_count(file, model->payload_size);
    gt_write_array(file, model->payload, model->payload_size, 1);
    if (model->background)
        gt_background_write(model->background, model->recipe, file);
}

/* Its size in bytes, and what a file of its own would hold but the design. */
static void write_part(const gt_model *part, gt_writer *file) {
    gt_write_count(file, 0);
    size_t start = file->size;
    write_header(part, true, file);
    write_fitted(part, file);
    uint64_t size = file->size - start;
    if (!file->failed)
        memcpy(file->bytes + start - sizeof size, &size, sizeof size);
}

static void write_members(const gt_model *ensemble, gt_writer *file) {
    gt_write_number(file, ensemble->calibration.temperature);
    for (size_t m = 0; m < ensemble->n_members; m++) {
        gt_write_number(file, ensemble->members[m].weight);
        write_part(ensemble->members[m].model, file);
    }
    if (ensemble->residual_model)
        write_part(ensemble->residual_model, file);
    if (ensemble->lookup)
        gt_lookup_write(ensemble->lookup, file);
}

static bool refuse_unsavable(const gt_model *model, GError **error) {
    size_t index = 0;
    while (gt_model_can_save(gt_model_part(model, index)))
        index++;
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s cannot save its models",
                   gt_model_part(model, index)->name);
}

/* The oldest that can hold the model. */
static uint64_t version_for(const gt_model *model) {
    bool is_plain = model->source.n_steps == 0 && gt_count_encoded(model->design) == 0 &&
                    !model->residuals && !model->design->costs && model->n_members == 0 &&
                    model->untrained.count == 0;
    if (model->lookup || model->calibration.smoothing > 0)
        return FORMAT_VERSION;
    return is_plain ? PLAIN_FORMAT_VERSION : COMPOUND_FORMAT_VERSION;
}

bool gt_model_serialize(const gt_model *model, gt_writer *file, GError **error) {
    if (!gt_model_can_save(model))
        return refuse_unsavable(model, error);
    gt_write_array(file, MAGIC, MAGIC_SIZE, 1);
    gt_write_count(file, version_for(model));
    write_header(model, false, file);
    (model->n_members ? write_members : write_fitted)(model, file);
    gt_write_count(file, crc32_z(0, file->bytes, file->size));
    return gt_writer_check(file, error);
}

bool gt_model_write(const gt_model *model, gt_atomic_file *draft, GError **error) {
    g_auto(gt_writer) file = {0};
    if (!gt_model_serialize(model, &file, error))
        return false;
    gt_atomic_file_write((const char *)file.bytes, file.size, draft);
    return gt_atomic_file_finish(draft, error);
}

bool gt_model_save(const gt_model *model, const char *path, GError **error) {
    if (!gt_model_can_save(model))
        return refuse_unsavable(model, error);
    if (!gt_model_check_path(path, true, error))
        return false;
    g_autoptr(gt_atomic_file) draft = gt_atomic_file_open(path, path, error);
    if (!draft)
        return false;
    if (!gt_model_write(model, draft, error))
        return false;
    return gt_atomic_file_commit(draft, error);
}

static bool damaged(GError **error) {
    return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                   "the model file is damaged or cut short; copy or save it again");
}

/* Leaves `reader` on what lies between the version and the checksum. */
static bool open_envelope(gt_reader *reader, GError **error) {
    const unsigned char *start = reader->next;
    size_t size = reader->left;
    if (size == 0 || memcmp(start, MAGIC, MIN(size, MAGIC_SIZE)) != 0)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "this is not a gridtune model; --save and --out write those");
    gt_read_array(reader, MAGIC_SIZE, 1);
    uint64_t version = gt_read_count(reader);
    if (version > FORMAT_VERSION)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "the model has format version %" G_GUINT64_FORMAT
                       ", but this gridtune reads up to version %d; use a newer gridtune",
                       version, FORMAT_VERSION);
    uint64_t checksum = 0;
    if (reader->failed || version == 0 || reader->left < sizeof checksum)
        return damaged(error);
    reader->left -= sizeof checksum;
    memcpy(&checksum, reader->next + reader->left, sizeof checksum);
    if (checksum != crc32_z(0, start, size - sizeof checksum))
        return damaged(error);
    return true;
}

/* NULL if it is damaged. */
static json_t *read_header(gt_model *model, gt_reader *reader) {
    const char *text = gt_read_text(reader);
    g_autoptr(json_t) header = text ? json_loads(text, 0, NULL) : NULL;
    return header && header_from_json(model, header) ? g_steal_pointer(&header) : NULL;
}

static bool read_fitted(gt_model *model, gt_reader *reader, GError **error) {
    model->recipe = gt_recipe_read(model->design, reader, error);
    if (!model->recipe)
        return false;
    size_t n_importances = gt_read_count(reader);
    const double *importance = gt_read_array(reader, n_importances, sizeof(double));
    size_t size = gt_read_count(reader);
    const void *payload = gt_read_array(reader, size, 1);
    if (reader->failed ||
        (n_importances && n_importances != gt_recipe_layout(model->recipe)->n_columns))
        return damaged(error);
    if (reader->left > 0) {
        model->background = gt_background_read(model->recipe, reader, error);
        if (!model->background)
            return false;
    }
    if (n_importances)
        model->importance = g_memdup2(importance, n_importances * sizeof(double));
    gt_write_bytes(&model->storage, payload, size);
    return gt_model_settle_payload(model, error);
}

static void refuse_missing_plugin(const char *name, bool is_callers_code, GError **error) {
    if (is_callers_code)
        gt_set_error(error, GRIDTUNE_BAD_PLUGIN,
                     "the model is \"%s\", a program's own code, and a model file runs no code; in "
                     "Python, repeat the search, which resumes from its folder, and keep the model "
                     "with pickle; in C, add the plugin to the options",
                     name);
    else
        gt_set_error(error, GRIDTUNE_BAD_PLUGIN,
                     "the model needs the plugin \"%s\"; name its folder with --plugin-dir", name);
}

/* The design has been set. */
static bool read_plugins_model(gt_model *model, const json_t *header, gt_reader *reader,
                               const gt_plugin_settings *plugins, GError **error) {
    if (!gt_untrained_from_json(&model->untrained, json_object_get(header, "untrained_classes"),
                                model->n_rows, model->design->n_classes))
        return damaged(error);
    if (!read_fitted(model, reader, error))
        return false;
    if (gt_source_find(model->name, plugins, &model->source, NULL))
        return gt_model_open(model, error) != NULL;
    refuse_missing_plugin(model->name, json_is_true(json_object_get(header, "callers_code")),
                          error);
    return false;
}

static gt_model *read_part(gt_design *design, gt_reader *reader, const gt_plugin_settings *plugins,
                           GError **error) {
    gt_reader contents = {.left = gt_read_count(reader)};
    contents.next = gt_read_array(reader, contents.left, 1);
    g_autoptr(gt_model) part = gt_model_new();
    part->design = gt_design_ref(design);
    g_autoptr(json_t) header = reader->failed ? NULL : read_header(part, &contents);
    if (!header) {
        damaged(error);
        return NULL;
    }
    return read_plugins_model(part, header, &contents, plugins, error) ? g_steal_pointer(&part)
                                                                       : NULL;
}

static bool read_members(gt_model *ensemble, const json_t *header, gt_reader *reader,
                         const gt_plugin_settings *plugins, GError **error) {
    json_int_t n_members = json_integer_value(json_object_get(header, "members"));
    double temperature = gt_read_number(reader);
    double smoothing = json_number_value(json_object_get(header, "smoothing"));
    ensemble->calibration = (gt_calibration){temperature, smoothing};
    if (n_members < 1 || n_members > GT_MAX_MEMBERS || smoothing < 0 || smoothing >= 1 ||
        !(temperature >= 1 / GT_MAX_TEMPERATURE && temperature <= GT_MAX_TEMPERATURE))
        return damaged(error);
    double total = 0;
    for (json_int_t m = 0; m < n_members; m++) {
        double weight = gt_read_number(reader);
        if (!(weight > 0 && weight <= 1))
            return damaged(error);
        gt_model *member = read_part(ensemble->design, reader, plugins, error);
        if (!member)
            return false;
        gt_model_add_member(ensemble, member, weight);
        total += weight;
    }
    if (fabs(total - 1) > WEIGHT_SLACK)
        return damaged(error);
    if (json_object_get(header, "residual_model")) {
        size_t n_classes = ensemble->design->n_classes;
        if (n_classes != 0 && n_classes != 2)
            return damaged(error);
        ensemble->residual_model = read_part(ensemble->design, reader, plugins, error);
        if (!ensemble->residual_model)
            return false;
    }
    if (json_object_get(header, "lookup")) {
        ensemble->lookup = gt_lookup_read(reader, ensemble->design->n_classes);
        if (!ensemble->lookup)
            return damaged(error);
    }
    return gt_model_complete_ensemble(ensemble, error);
}

gt_model *gt_model_parse(const void *bytes, size_t size, const gt_plugin_settings *plugins,
                         GError **error) {
    gt_reader reader = {.next = bytes, .left = size};
    g_autoptr(gt_model) model = gt_model_new();
    if (!open_envelope(&reader, error))
        return NULL;
    g_autoptr(json_t) header = read_header(model, &reader);
    if (!header) {
        damaged(error);
        return NULL;
    }
    model->design = gt_design_from_json(json_object_get(header, "design"), error);
    if (!model->design)
        return NULL;
    bool is_ensemble = json_object_get(header, "members");
    bool done =
        (is_ensemble ? read_members : read_plugins_model)(model, header, &reader, plugins, error);
    return done ? g_steal_pointer(&model) : NULL;
}

gt_model *gt_model_load(const char *path, const gt_plugin_settings *plugins, GError **error) {
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &bytes, &size, &cause)) {
        gt_set_error(error, GRIDTUNE_BAD_INPUT, "%s", cause->message);
        return NULL;
    }
    gt_model *model = gt_model_parse(bytes, size, plugins, error);
    if (!model)
        g_prefix_error(error, "%s: ", path);
    return model;
}
