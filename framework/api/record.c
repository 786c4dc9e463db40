/* Records: what the JSON reports hold, as typed values. A gridtune_record is a Jansson value. */
#include "api/record.h"

#include "base/borrowed.h"

#include <math.h>

static const json_t *json_of(const gridtune_record *record) {
    return (const json_t *)record;
}

gridtune_record_type gridtune_record_type_of(const gridtune_record *record) {
    switch (record ? json_typeof(json_of(record)) : JSON_NULL) {
    case JSON_OBJECT:
        return GRIDTUNE_RECORD_OBJECT;
    case JSON_ARRAY:
        return GRIDTUNE_RECORD_LIST;
    case JSON_STRING:
        return GRIDTUNE_RECORD_TEXT;
    case JSON_INTEGER:
        return GRIDTUNE_RECORD_INTEGER;
    case JSON_REAL:
        return GRIDTUNE_RECORD_REAL;
    case JSON_NULL:
        return GRIDTUNE_RECORD_NULL;
    default:
        return GRIDTUNE_RECORD_BOOLEAN;
    }
}

double gridtune_record_number(const gridtune_record *record) {
    const json_t *json = json_of(record);
    if (json_is_boolean(json))
        return json_is_true(json);
    return json_is_number(json) ? json_number_value(json) : (double)NAN;
}

int64_t gridtune_record_integer(const gridtune_record *record) {
    return json_integer_value(json_of(record));
}

const char *gridtune_record_text(const gridtune_record *record) {
    return json_string_value(json_of(record));
}

size_t gridtune_record_size(const gridtune_record *record) {
    return json_array_size(json_of(record)) + json_object_size(json_of(record));
}

const gridtune_record *gridtune_record_item(const gridtune_record *record, size_t index) {
    return gt_record_of(json_array_get(json_of(record), index));
}

const gridtune_record *gridtune_record_member(const gridtune_record *record, const char *name) {
    return gt_record_of(json_object_get(json_of(record), name));
}

const char *gridtune_record_next_name(const gridtune_record *record, const char *name) {
    json_t *object = gt_borrowed(json_of(record));
    void *next = name ? json_object_iter_next(object, json_object_iter_at(object, name))
                      : json_object_iter(object);
    return json_object_iter_key(next);
}

void gridtune_record_free(gridtune_record *record) {
    json_decref((json_t *)record);
}
