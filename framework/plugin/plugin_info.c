#include "plugin/plugin_info.h"

#include <string.h>

/* The table, its parameters and its citations travel field by field: each struct's texts, and then
 * its flags and enumerations. A new field of plugin.h needs a place in the lists below. */

#define TABLE(field) offsetof(gridtune_plugin, field)
#define PARAMETER(field) offsetof(gridtune_parameter, field)
#define OVERRIDE(task)                                                                             \
    PARAMETER(task) + offsetof(gridtune_override, range),                                          \
        PARAMETER(task) + offsetof(gridtune_override, initial),                                    \
        PARAMETER(task) + offsetof(gridtune_override, grid)
#define CITATION(field) offsetof(gridtune_citation, field)

/* The offsets of a struct's fields. Each list ends with GT_NONE. */
typedef struct record {
    size_t size;
    const size_t *texts;   /* an array of such structs ends where the first text is NULL */
    const size_t *numbers; /* each of 32 bits */
} record;

G_STATIC_ASSERT(sizeof(gridtune_type) == sizeof(uint32_t));

static const record table_record = {
    .size = sizeof(gridtune_plugin),
    .texts =
        (const size_t[]){TABLE(name), TABLE(version), TABLE(title), TABLE(about),
                         TABLE(probabilities_when), TABLE(default_metrics), TABLE(width), GT_NONE},
    .numbers = (const size_t[]){TABLE(flags), GT_NONE}};

static const record parameter_record = {
    .size = sizeof(gridtune_parameter),
    .texts =
        (const size_t[]){PARAMETER(name), PARAMETER(help), PARAMETER(range), PARAMETER(initial),
                         PARAMETER(grid), PARAMETER(aliases), PARAMETER(words), PARAMETER(active),
                         PARAMETER(shared_when), PARAMETER(unlimited), PARAMETER(refused_names),
                         PARAMETER(hint), OVERRIDE(classification), OVERRIDE(regression), GT_NONE},
    .numbers = (const size_t[]){PARAMETER(type), PARAMETER(simpler), PARAMETER(sharing),
                                PARAMETER(grid_unit), GT_NONE}};

static const record citation_record = {
    .size = sizeof(gridtune_citation),
    .texts = (const size_t[]){CITATION(title), CITATION(role), CITATION(authors), CITATION(journal),
                              CITATION(publisher), CITATION(year), CITATION(volume),
                              CITATION(pages), CITATION(doi), CITATION(url), GT_NONE},
    .numbers = (const size_t[]){GT_NONE}};

static const char *text_at(const void *item, size_t offset) {
    const char *text = NULL;
    memcpy(&text, (const char *)item + offset, sizeof text);
    return text;
}

static void write_record(gt_writer *writer, const record *kind, const void *item) {
    for (const size_t *offset = kind->texts; *offset != GT_NONE; offset++) {
        const char *text = text_at(item, *offset);
        g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
        gt_write_text(writer, valid);
    }
    for (const size_t *offset = kind->numbers; *offset != GT_NONE; offset++) {
        uint32_t number = 0;
        memcpy(&number, (const char *)item + *offset, sizeof number);
        gt_write_count(writer, number);
    }
}

static void read_record(gt_reader *reader, const record *kind, void *item) {
    for (const size_t *offset = kind->texts; *offset != GT_NONE; offset++) {
        const char *text = gt_read_text(reader);
        memcpy((char *)item + *offset, &text, sizeof text);
    }
    for (const size_t *offset = kind->numbers; *offset != GT_NONE; offset++) {
        uint32_t number = (uint32_t)gt_read_count(reader);
        memcpy((char *)item + *offset, &number, sizeof number);
    }
}

static void write_list(gt_writer *writer, const record *kind, const void *items) {
    const char *first = items;
    size_t count = 0;
    while (text_at(first + count * kind->size, kind->texts[0]))
        count++;
    gt_write_count(writer, count);
    for (size_t i = 0; i < count; i++)
        write_record(writer, kind, first + i * kind->size);
}

/* A new array, which ends with a zeroed item. */
static void *read_list(gt_reader *reader, const record *kind) {
    size_t count = gt_read_count(reader);
    if (count > reader->left) {
        reader->failed = true;
        return NULL;
    }
    char *items = g_malloc0_n(count + 1, kind->size);
    for (size_t i = 0; i < count; i++)
        read_record(reader, kind, items + i * kind->size);
    return items;
}

void gt_plugin_info_write(const gridtune_plugin *table, gt_writer *writer) {
    write_record(writer, &table_record, table);
    write_list(writer, &parameter_record, table->parameters);
    write_list(writer, &citation_record, table->citations);
    bool can_save = table->save && table->load;
    gt_write_count(writer, can_save);
    gt_write_count(writer, can_save && table->export_model);
    gt_write_count(writer, table->evaluate != NULL);
    gt_write_count(writer, table->estimate != NULL);
    gt_write_count(writer, table->suggest != NULL);
}

gt_plugin_info *gt_plugin_info_read(gt_reader reader, GError **error) {
    g_autoptr(gt_plugin_info) info = g_new0(gt_plugin_info, 1);
    gt_write_bytes(&info->bytes, reader.next, reader.left);
    if (!gt_writer_check(&info->bytes, error))
        return NULL;
    reader.next = info->bytes.bytes;
    info->table = (gridtune_plugin){GRIDTUNE_PLUGIN_HEAD};
    read_record(&reader, &table_record, &info->table);
    info->table.parameters = info->parameters = read_list(&reader, &parameter_record);
    info->table.citations = info->citations = read_list(&reader, &citation_record);
    info->can_save = gt_read_count(&reader);
    info->can_export = gt_read_count(&reader);
    info->evaluates = gt_read_count(&reader);
    info->can_estimate = gt_read_count(&reader);
    info->can_suggest = gt_read_count(&reader);
    if (reader.failed) {
        gt_set_error(error, GRIDTUNE_BAD_PLUGIN, "a worker's account of its plugin was garbled");
        return NULL;
    }
    info->schema = gt_schema_new(&info->table, error);
    return info->schema ? g_steal_pointer(&info) : NULL;
}

void gt_plugin_info_free(gt_plugin_info *info) {
    if (!info)
        return;
    g_clear_pointer(&info->schema, gt_schema_free);
    g_free(info->parameters);
    g_free(info->citations);
    gt_writer_clear(&info->bytes);
    g_free(info);
}
