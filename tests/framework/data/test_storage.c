/* Designs, recipes and frames as bytes; streams; and allocations that fail. */
#include "base/memory.h"
#include "data/load/load.h"
#include "fixture.h"

#define TABLE "w,a b,g,k,y\n1,1,p,7,2\n2,,q,7,4\n1,4,,8,8\n1,9,q,8,16\n"

static const struct {
    const char *text;
    setup how;
} cases[] = {
    {TABLE, {.formula = "log(y) ~ . + g:sqrt(`a b`) + I(g == \"p\")", .scale = true}},
    {TABLE,
     {.formula = "y ~ `a b` + g + factor(k)",
      .frame = {.weight_column = TYPED("w"), .missing = GT_MISSING_INDICATE, .coding = GT_CODING_R},
      .flags = GRIDTUNE_FACTORS | GRIDTUNE_MISSING}},
    {TABLE,
     {.frame = {.missing = GT_MISSING_DROP,
                .group_column = TYPED("k"),
                .time_column = TYPED("w")}}},
    {"x;y\n1,5;a\n2;b\n", {.scale = true}},
    {"1.5 3:2 1:1\n0 2:4\n", {.formula = "", .flags = GRIDTUNE_SPARSE, .scale = true}},
};

static gt_reader reader_of(const gt_writer *writer) {
    return (gt_reader){.next = writer->bytes, .left = writer->size};
}

static gt_design *design_from(const json_t *json) {
    return keep(gt_design_from_json(json, NULL), (GDestroyNotify)gt_design_unref);
}

TEST_EACH(what_is_stored_prepares_the_same_rows, G_N_ELEMENTS(cases)) {
    const gt_frame *frame = frame_of(cases[_i].text, cases[_i].how);
    const gt_recipe *recipe = recipe_of(frame, all_rows(frame), cases[_i].how);
    g_auto(gt_writer) bytes = {0};
    gt_recipe_write(recipe, &bytes);
    g_autoptr(json_t) json = gt_design_to_json(frame->design);
    gt_design *design = design_from(json);
    gt_reader reader = reader_of(&bytes);
    g_autoptr(gt_recipe) loaded = gt_recipe_read(design, &reader, NULL);
    g_autoptr(gt_frame) again =
        gt_frame_apply(design, table_of(cases[_i].text, (setup){0}), true, test_notes(), NULL);
    ck_assert_uint_eq(reader.left, 0);
    ck_assert_str_eq(show_rows(loaded, again), show_rows(recipe, frame));
    ck_assert_pstr_eq(design->response_scale, frame->design->response_scale);
    for (size_t size = 0; size < bytes.size; size++)
        ck_assert_ptr_null(gt_recipe_read(design, &(gt_reader){bytes.bytes, size, false}, NULL));
}

TEST_EACH(a_view_is_the_frame_where_it_lies, G_N_ELEMENTS(cases)) {
    const gt_frame *frame = frame_of(cases[_i].text, cases[_i].how);
    g_auto(gt_writer) packed = {0};
    g_auto(gt_writer) repacked = {0};
    gt_frame_pack(frame, &packed);
    gt_reader reader = reader_of(&packed);
    g_autoptr(gt_frame) view = gt_frame_view(&reader, NULL);
    gt_frame_pack(view, &repacked);
    ck_assert_uint_eq(repacked.size, packed.size);
    ck_assert_mem_eq(repacked.bytes, packed.bytes, packed.size);
    ck_assert((size_t)((const unsigned char *)view->y - packed.bytes) < packed.size);
    ck_assert_str_eq(show_rows(recipe_of(view, all_rows(view), cases[_i].how), view),
                     prepared(cases[_i].text, cases[_i].how));
    ck_assert_ptr_null(gt_frame_view(&(gt_reader){packed.bytes, packed.size - 8, false}, NULL));
}

/* The example of docs/formats/design-and-recipe.md. */
static const char documented[] =
    "{\"formula\": \"y ~ x * g\", \"task\": \"classification\","
    " \"task_reason\": \"the response is text\","
    " \"response\": {\"expression\": \"y\", \"levels\": [\"no\", \"yes\"]}, \"positive\": 1,"
    " \"coding\": \"r\", \"missing\": \"impute\", \"verbatim\": true,"
    " \"variables\": [{\"expression\": \"x\", \"has_missing\": true},"
    " {\"expression\": \"g\", \"levels\": [\"a\", \"b\"]}], \"terms\": [[0], [1], [0, 1]]}";

TEST(the_stored_forms_are_as_documented) {
    setup how = {.formula = "y ~ x * g", .frame.coding = GT_CODING_R, .scale = true};
    const gt_frame *frame = frame_of("x,g,y\n1,a,no\n,a,yes\n3,a,no\n5,b,no\n", how);
    g_autoptr(json_t) json = gt_design_to_json(frame->design);
    g_autoptr(json_t) expected = json_loads(documented, 0, NULL);
    ck_assert(json_equal(json, expected));
    static const struct {
        uint64_t flags, n_columns, scaled;
        double response[2], spread[4], center[4];
        uint8_t constant[8];
        double fills[2];
        uint8_t seen[8];
    } layout = {0, 4, 1, {0, 1}, {1, 1, 1, 1}, {2, 0, 0, 0}, {0, 0, 0, 1}, {2, 0}, {1, 0}};
    g_auto(gt_writer) bytes = {0};
    gt_recipe_write(recipe_of(frame, (gt_subset){.n_rows = 3}, how), &bytes);
    ck_assert_uint_eq(bytes.size, sizeof layout);
    ck_assert(memcmp(bytes.bytes, (const void *)&layout, sizeof layout) == 0);
}

static const char *const damage[][2] = {
    {"formula", "3"},
    {"task", "\"regression\""},
    {"task", "\"\""},
    {"positive", "2"},
    {"positive", "-1"},
    {"coding", "\"other\""},
    {"weights", "[]"},
    {"response", "{\"expression\": \"y\", \"levels\": [\"no\", \"no\"]}"},
    {"variables", "[{\"expression\": \"x\"}]"},
    {"variables", "[{\"expression\": \"x\"}, {\"expression\": \"factor(g)\"}]"},
    {"variables", "[{\"expression\": \"x\"}, {\"expression\": \"g + x\"}]"},
    {"terms", "[]"},
    {"terms", "[[1, 0]]"},
    {"terms", "[[0, 1], [0]]"},
    {"sparse", "{\"base\": 1, \"width\": 3}"},
};

TEST_EACH(a_damaged_design_is_refused, G_N_ELEMENTS(damage)) {
    g_autoptr(json_t) json = json_loads(documented, 0, NULL);
    ck_assert_ptr_nonnull(design_from(json));
    json_object_set_new(json, damage[_i][0], json_loads(damage[_i][1], JSON_DECODE_ANY, NULL));
    ck_assert_ptr_null(design_from(json));
}

static bool run_through(const setup *how, GError **error) {
    g_auto(gt_notes) notes = {0};
    const char *formula = !how->formula ? "y ~ ." : *how->formula ? how->formula : NULL;
    g_autoptr(gt_table) table = gt_table_read("t.csv", &how->read, error);
    g_autoptr(gt_frame) frame =
        table ? gt_frame_build(table, formula, &how->frame, &notes, error) : NULL;
    g_autoptr(gt_frame) more =
        frame ? gt_frame_apply(frame->design, table, true, &notes, error) : NULL;
    g_autoptr(gt_frame) both = more ? gt_frame_join(frame, more, error) : NULL;
    g_auto(gt_writer) packed = {0};
    if (both)
        gt_frame_pack(both, &packed);
    gt_reader reader = reader_of(&packed);
    g_autoptr(gt_frame) view =
        both && gt_writer_check(&packed, error) ? gt_frame_view(&reader, error) : NULL;
    g_autoptr(gt_recipe) recipe =
        view ? gt_recipe_learn(view, all_rows(view), how->flags, how->scale, error) : NULL;
    g_autoptr(gridtune_rows) rows =
        recipe ? gt_recipe_apply(recipe, view, all_rows(view), error) : NULL;
    return rows != NULL;
}

TEST_EACH(each_failed_allocation_is_an_error, G_N_ELEMENTS(cases)) {
    write_file("t.csv", cases[_i].text);
    for (size_t nth = 1;; nth++) {
        g_autoptr(GError) error = NULL;
        gt_fail_allocation(nth);
        bool done = run_through(&cases[_i].how, &error);
        if (gt_fail_allocation(0) > 0) {
            ck_assert(done && nth > 20);
            return;
        }
        ck_assert_msg(!done && error && error->code == GRIDTUNE_NO_MEMORY, "allocation %zu: %s",
                      nth, error ? error->message : "no error");
    }
}

typedef struct stream {
    const gt_frame *trained;
    const gt_recipe *recipe;
    size_t n_runs;
    GByteArray *x;
    GString *first_cell;
} stream;

static bool take_run(const gt_table *table, void *user, GError **error) {
    stream *seen = user;
    g_autoptr(gt_frame) frame =
        gt_frame_apply(seen->trained->design, table, false, test_notes(), error);
    g_byte_array_append(seen->x, (const guint8 *)rows_of(seen->recipe, frame)->x,
                        frame->n_rows * gt_recipe_layout(seen->recipe)->n_columns * sizeof(double));
    if (seen->n_runs++ == 0)
        gt_table_append_field(table, 0, 0, seen->first_cell);
    return true;
}

static const char *const streamed[][5] = {
    {"x,g,y\n1,a,p\n2,b,q\n", "x;g\n007,50;a\n", "1,234;b\n#;new\n;a\n", "007,50", "200000 in g"},
    {"1 1:1\n0 2:1\n", "+1 1:3\n", "0 2:# 7:1\n1\n", "+1", "ignored 200000 values"},
};

TEST_EACH(a_stream_gives_the_rows_and_notes_of_a_whole_read, G_N_ELEMENTS(streamed)) {
    const gt_frame *trained = frame_of(streamed[_i][0], (setup){.formula = _i ? "" : NULL});
    g_autoptr(GByteArray) x = g_byte_array_new();
    g_autoptr(GString) first_cell = g_string_new(NULL);
    stream seen = {trained, recipe_of(trained, all_rows(trained), (setup){0}), 0, x, first_cell};
    const gt_frame *whole =
        frame_under(trained, repeated(streamed[_i][1], streamed[_i][2], 200000), false);
    const char *notes = notes_text();
    assert_contains(notes, streamed[_i][4]);
    gt_notes_clear(test_notes());
    ck_assert(gt_table_stream("new.csv", &(gt_read_settings){0}, take_run, &seen, NULL));
    ck_assert_uint_gt(seen.n_runs, 1);
    ck_assert_uint_eq(x->len,
                      whole->n_rows * gt_recipe_layout(seen.recipe)->n_columns * sizeof(double));
    ck_assert_mem_eq(x->data, rows_of(seen.recipe, whole)->x, x->len);
    ck_assert_str_eq(notes_text(), notes);
    ck_assert_str_eq(first_cell->str, streamed[_i][3]);
}
