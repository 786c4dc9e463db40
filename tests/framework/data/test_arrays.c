/* A caller's arrays and Arrow streams, through the public calls. */
#include "data/arrow/arrow.h"
#include "data/load/load.h"
#include "data/table/table_internal.h"
#include "fixture.h"

#include <errno.h>
#include <math.h>

#define ARRAY(type, c_type, ...) (&(gridtune_array){(c_type[]){__VA_ARGS__}, type, sizeof(c_type)})
#define TEXTS(...) ((const char *[]){__VA_ARGS__})
#define assert_ok(call) ck_assert_int_eq(call, GRIDTUNE_OK)
#define assert_refused(call, message)                                                              \
    do {                                                                                           \
        gridtune_error *error = NULL;                                                              \
        ck_assert_int_ne(call, GRIDTUNE_OK);                                                       \
        assert_contains(gridtune_error_message(error), message);                                   \
        gridtune_error_free(error);                                                                \
    } while (0)

static gridtune_data *new_data(size_t n_rows) {
    return keep(gridtune_data_new(n_rows), (GDestroyNotify)gridtune_data_free);
}

/* A column's cells, with "|" between. */
static const char *cells(const gt_table *table, size_t column) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < gt_table_n_rows(table); row++)
        gt_table_append_field(table, row, column, g_string_append(text, row ? "|" : ""));
    return format("%s", text->str);
}

TEST(arrays_of_each_type_keep_their_values) {
    const struct {
        const gridtune_array *array;
        const char *cells;
    } cases[] = {
        {ARRAY(GRIDTUNE_FLOAT64, double, 0.1, NAN), "0.1|"},
        {ARRAY(GRIDTUNE_FLOAT32, float, -0.5f, NAN), "-0.5|"},
        {ARRAY(GRIDTUNE_INT8, int8_t, -128, 127), "-128|127"},
        {ARRAY(GRIDTUNE_INT16, int16_t, -32768, 1), "-32768|1"},
        {ARRAY(GRIDTUNE_INT32, int32_t, -70001, 1), "-70001|1"},
        {ARRAY(GRIDTUNE_INT64, int64_t, -9007199254740993, 1), "-9007199254740993|1"},
        {ARRAY(GRIDTUNE_UINT8, uint8_t, 255, 0), "255|0"},
        {ARRAY(GRIDTUNE_UINT16, uint16_t, 65535, 0), "65535|0"},
        {ARRAY(GRIDTUNE_UINT32, uint32_t, 4294967295, 0), "4294967295|0"},
        {ARRAY(GRIDTUNE_UINT64, uint64_t, UINT64_MAX, 0), "18446744073709551615|0"},
    };
    gridtune_data *data = new_data(2);
    for (size_t j = 0; j < G_N_ELEMENTS(cases); j++) {
        assert_ok(gridtune_data_add_array(data, format("x%zu", j), cases[j].array, NULL));
        ck_assert_str_eq(cells(data, j), cases[j].cells);
    }
}

TEST(a_matrix_may_lie_in_any_order) {
    const int16_t items[] = {1, 2, 3, 4, 5, 6};
    const struct {
        gridtune_array first;
        ptrdiff_t column_stride;
        const char *cells;
    } cases[] = {{{items, GRIDTUNE_INT16, 4}, 2, "1|3|5 2|4|6"},
                 {{items, GRIDTUNE_INT16, 2}, 6, "1|2|3 4|5|6"},
                 {{items + 5, GRIDTUNE_INT16, -4}, -2, "6|4|2 5|3|1"},
                 {{items, GRIDTUNE_INT16, 0}, 2, "1|1|1 2|2|2"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        gridtune_data *data = new_data(3);
        assert_ok(gridtune_data_add_strided_matrix(data, 2, NULL, &cases[i].first,
                                                   cases[i].column_stride, NULL));
        ck_assert_str_eq(format("%s %s", cells(data, 0), cells(data, 1)), cases[i].cells);
    }
}

TEST(long_arrays_are_converted_whole) {
    enum {
        N = 600001
    };
    int8_t *items = keep(g_new(int8_t, N), g_free);
    for (size_t i = 0; i < N; i++)
        items[i] = (int8_t)(i % 3);
    gridtune_array array = {items, GRIDTUNE_INT8, 1};
    gridtune_data *data = new_data(N);
    assert_ok(gridtune_data_add_array(data, "x", &array, NULL));
    assert_ok(gridtune_data_add_codes(data, "g", &array, 0, 3, TEXTS("a", "b", "c"), NULL));
    size_t n_right = 0;
    for (size_t i = 0; i < N; i++)
        n_right += gt_table_column(data, 0)->numbers[i] == i % 3 &&
                   gt_table_column(data, 1)->codes[i] == i % 3;
    ck_assert_uint_eq(n_right, N);
    items[N - 1] = 3;
    assert_refused(gridtune_data_add_codes(data, "h", &array, 0, 3, TEXTS("a", "b", "c"), &error),
                   "row 600001");
}

TEST(long_ids_stay_apart_as_groups) {
    gridtune_data *data = new_data(3);
    const int64_t big = INT64_C(1) << 60;
    assert_ok(gridtune_data_add_array(data, "id",
                                      ARRAY(GRIDTUNE_INT64, int64_t, big, big + 1, big + 2), NULL));
    assert_ok(gridtune_data_add_numbers(data, "x", (double[]){3, 1, 2}, NULL));
    assert_ok(gridtune_data_add_numbers(data, "y", (double[]){0.5, 1, 2}, NULL));
    ck_assert_uint_eq(frame_of_table(data, (setup){.frame.group_column = TYPED("id")})->n_groups,
                      3);
}

TEST(levels_keep_their_order_in_classes_coding_and_stored_designs) {
    gridtune_data *data = new_data(4);
    assert_ok(gridtune_data_add_codes(data, "y", ARRAY(GRIDTUNE_INT32, int32_t, 4, 1, 3, INT32_MIN),
                                      1, 4, TEXTS("low", "unused", "mid", "high"), NULL));
    assert_ok(gridtune_data_add_codes(data, "g", ARRAY(GRIDTUNE_INT8, int8_t, 0, 1, 2, -1), 0, 3,
                                      TEXTS("30", "20", "10"), NULL));
    ck_assert_str_eq(cells(data, 1), "30|20|10|");
    gt_frame *frame = frame_of_table(data, (setup){0});
    ck_assert_str_eq(show_rows(recipe_of(frame, all_rows(frame), (setup){0}), frame),
                     "g30 g20 g10 | 1 0 0 > high | 0 1 0 > low | 0 0 1 > mid");
    g_autoptr(json_t) json = gt_design_to_json(frame->design);
    gt_design *stored = gt_design_from_json(json, NULL);
    ck_assert_str_eq(keep(g_strjoinv(" ", stored->classes), g_free), "low mid high");
    gt_design_unref(stored);
}

TEST(bad_arrays_are_refused_and_add_nothing) {
    gridtune_data *data = new_data(2);
    const gridtune_array *codes = ARRAY(GRIDTUNE_FLOAT64, double, 0, 2);
    assert_refused(gridtune_data_add_codes(data, "g", codes, 0, 2, TEXTS("a", "b"), &error),
                   "row 2: column \"g\": the code 2 is none of its 2 levels");
    assert_refused(gridtune_data_add_codes(data, "g", codes, 0, 3, TEXTS("a", "b", "a"), &error),
                   "the level \"a\" twice");
    assert_refused(gridtune_data_add_codes(data, "g", codes, 0, 3, NULL, &error), "level 1");
    assert_refused(gridtune_data_add_times(data, "t", codes, 0, &error), "seconds_per_unit");
    assert_refused(gridtune_data_add_array(data, "x", NULL, &error), "NULL");
    assert_refused(gridtune_data_add_array(data, "x", ARRAY(99, double, 1, 2), &error), "99");
    assert_refused(gridtune_data_add_text(data, "s", TEXTS("a", "\xff"), &error), "UTF-8");
    ck_assert_uint_eq(gt_table_n_columns(data), 0);
}

TEST(times_and_text_keep_their_values) {
    gridtune_data *data = new_data(2);
    assert_ok(gridtune_data_add_times(
        data, "t", ARRAY(GRIDTUNE_INT64, int64_t, 1700000000000000000, INT64_MIN), 1e-9, NULL));
    assert_ok(
        gridtune_data_add_times(data, "d", ARRAY(GRIDTUNE_FLOAT64, double, -1, NAN), 86400, NULL));
    assert_ok(gridtune_data_add_text(data, "s", TEXTS("NA", " b"), NULL));
    ck_assert_str_eq(cells(data, 0), "2023-11-14 22:13:20|");
    ck_assert_str_eq(cells(data, 1), "1969-12-31|");
    ck_assert_str_eq(cells(data, 2), "NA| b");
    assert_ok(gridtune_data_add_coded_text(data, "c", ARRAY(GRIDTUNE_INT8, int8_t, 1, -1), 0, 2,
                                           TEXTS("z", "a"), NULL));
    ck_assert_str_eq(cells(data, 3), "a|");
    assert_ok(gridtune_data_set_time_zone(data, "t", "+02:00", NULL));
    assert_refused(gridtune_data_set_time_zone(data, "t", "Mars/Olympus", &error), "not known");
    assert_refused(gridtune_data_set_time_zone(data, "s", "UTC", &error), "does not hold times");
}

/* A stream of a table with one column, x. */
typedef struct source {
    struct ArrowSchema field;
    struct ArrowArray chunks[2]; /* one of no length is left out */
    int64_t offset;              /* of each batch */
    int failure;
    struct ArrowSchema *fields;
    struct ArrowArray *children[2];
    size_t n_given;
    int n_held; /* things that have not been released */
} source;

static void release_schema(struct ArrowSchema *schema) {
    ((source *)schema->private_data)->n_held--;
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    ((source *)array->private_data)->n_held--;
    array->release = NULL;
}

static void release_stream(struct ArrowArrayStream *stream) {
    ((source *)stream->private_data)->n_held--;
    stream->release = NULL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    source *from = stream->private_data;
    from->field.name = "x";
    from->fields = &from->field;
    from->n_held++;
    *schema = (struct ArrowSchema){.format = "+s",
                                   .n_children = 1,
                                   .children = &from->fields,
                                   .release = release_schema,
                                   .private_data = from};
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    source *from = stream->private_data;
    size_t c = from->n_given++;
    *batch = (struct ArrowArray){0};
    if (c == 2 || from->chunks[c].length == 0)
        return from->failure;
    from->children[c] = &from->chunks[c];
    from->n_held++;
    *batch = (struct ArrowArray){.length = from->chunks[c].length - from->offset,
                                 .offset = from->offset,
                                 .n_children = 1,
                                 .children = &from->children[c],
                                 .release = release_array,
                                 .private_data = from};
    return 0;
}

static const char *get_last_error(G_GNUC_UNUSED struct ArrowArrayStream *stream) {
    return "the disk is gone";
}

static gridtune_status read_arrow(source from, gridtune_data **data, gridtune_error **error) {
    from.n_held = 1;
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release_stream, &from};
    gridtune_status status = gridtune_data_from_arrow(&stream, data, error);
    ck_assert_int_eq(from.n_held, 0);
    return status;
}

static gridtune_data *arrow_data(source from) {
    gridtune_data *data = NULL;
    assert_ok(read_arrow(from, &data, NULL));
    return keep(data, (GDestroyNotify)gridtune_data_free);
}

/* `valid` has a bit for each row. */
#define CHUNK(n, valid, ...)                                                                       \
    .length = n, .null_count = -1, .buffers = (const void *[]) {                                   \
        &(uint8_t){valid}, __VA_ARGS__                                                             \
    }

TEST(arrow_columns_of_each_type_keep_their_values) {
    const struct {
        int32_t size;
        union {
            char text[12];
            int32_t place[3];
        };
    } views[] = {{2, .text = "ab"}, {13, .place = {0, 0, 1}}};
    const struct {
        const char *format;
        struct ArrowArray chunk;
        const char *cells;
    } cases[] = {
        {"g", {CHUNK(3, 5, (double[]){1.5, 2, 3})}, "1.5||3"},
        {"s", {CHUNK(2, 3, (int16_t[]){7, -8, 9}), .offset = 1}, "-8|"},
        {"l", {CHUNK(2, 1, (int64_t[]){9007199254740993, 2})}, "9007199254740993|"},
        {"e", {CHUNK(3, 7, (uint16_t[]){0x3c00, 0xc100, 0x7e00})}, "1|-2.5|"},
        {"n", {.length = 2, .null_count = 2}, "|"},
        {"b", {CHUNK(3, 3, &(uint8_t){1})}, "TRUE|FALSE|"},
        {"u", {CHUNK(3, 3, (int32_t[]){0, 2, 3, 3}, "NAb")}, "NA|b|"},
        {"U", {CHUNK(1, 2, (int64_t[]){0, 1, 3}, "abc"), .offset = 1}, "bc"},
        {"vu", {CHUNK(2, 3, views, "-thirteen long-")}, "ab|thirteen long"},
        {"tdD", {CHUNK(2, 1, (int32_t[]){19723, 0})}, "2024-01-01|"},
        {"tdm", {CHUNK(1, 1, (int64_t[]){86400000})}, "1970-01-02"},
        {"tsu:UTC", {CHUNK(1, 1, (int64_t[]){61500000})}, "1970-01-01 00:01:01.500000"},
        {"tDm", {CHUNK(1, 1, (int64_t[]){1500})}, "1.5"},
        {"tts", {CHUNK(1, 1, (int32_t[]){61})}, "61"},
        {"d:9,2", {CHUNK(3, 7, (int64_t[]){1076, 0, -5, -1, 0, 0})}, "10.76|-0.05|0"},
        {"d:30,19", {CHUNK(1, 1, (int64_t[]){0, 1})}, "1.8446744073709551"},
        {"d:5,1,32", {CHUNK(1, 1, (int32_t[]){-15})}, "-1.5"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        source from = {.field = {.format = cases[i].format}, .chunks = {cases[i].chunk}};
        ck_assert_str_eq(cells(arrow_data(from), 0), cases[i].cells);
    }
}

TEST_EACH(dictionaries_of_batches_are_merged_and_sorted_unless_ordered, 2) {
    struct ArrowArray first = {CHUNK(2, 3, (int32_t[]){0, 1, 2}, "zb")};
    struct ArrowArray second = {CHUNK(2, 3, (int32_t[]){0, 1, 2}, "mz")};
    gridtune_data *data = arrow_data(
        (source){.field = {.format = "c",
                           .flags = _i ? ARROW_FLAG_DICTIONARY_ORDERED : 0,
                           .dictionary = &(struct ArrowSchema){.format = "u"}},
                 .chunks = {{CHUNK(3, 7, (int8_t[]){0, 1, 0}), .dictionary = &first},
                            {CHUNK(4, 7, (int8_t[]){0, 0, 1, 99}), .dictionary = &second}},
                 .offset = 1});
    ck_assert_str_eq(cells(data, 0), "b|z|m|z|");
    assert_ok(gridtune_data_add_numbers(data, "v", (double[]){3, 1, 2, 5, 4}, NULL));
    gt_frame *frame = frame_of_table(data, (setup){.formula = "x ~ v"});
    ck_assert_str_eq(keep(g_strjoinv(" ", frame->design->classes), g_free), _i ? "z b m" : "b m z");
}

TEST(a_type_that_is_not_read_matters_only_if_it_is_used) {
    gridtune_data *data =
        arrow_data((source){.field = {.format = "+l"}, .chunks = {{.length = 2}}});
    assert_ok(gridtune_data_add_matrix(data, 2, TEXTS("v", "y"), (double[]){1, 0.5, 2, 3}, NULL));
    ck_assert_uint_eq(frame_of_table(data, (setup){.formula = "y ~ . - x"})->n_rows, 2);
    g_autoptr(GError) error = NULL;
    ck_assert(!gt_frame_build(data, "y ~ .", &(gt_frame_settings){0}, test_notes(), &error));
    assert_contains(error->message, "column \"x\" holds lists or records");
}

TEST(a_stream_that_fails_is_released_and_gives_its_reason) {
    source from = {
        .field = {.format = "g"}, .chunks = {{CHUNK(1, 1, (double[]){1})}}, .failure = EIO};
    gridtune_data *data = NULL;
    assert_refused(read_arrow(from, &data, &error), "the disk is gone");
    ck_assert_ptr_null(data);
}
