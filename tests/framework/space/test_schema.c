#include "toy.h"

#include <math.h>

#define CHOICE .type = GRIDTUNE_CHOICE

static const struct {
    gridtune_parameter parameter;
    const char *message;
} faults[] = {
    {{.name = "a"}, "plugin \"faulty\": parameter \"a\": it has no default"},
    {{.name = "a b", .initial = "1"}, "must be a letter, then"},
    {{.name = "task", .initial = "1"}, "conditions use the name"},
    {{.name = "kind", .initial = "1"}, "is taken by another parameter"},
    {{.name = "a", .initial = "1", .aliases = "b,size"}, "\"size\" is taken"},
    {{.name = "scale", .initial = "1"}, "a parameter that the host adds"},
    {{.name = "a", .initial = "1", .range = "1-5"}, "the range \"1-5\" is not like"},
    {{.name = "a", .initial = "1", .range = "5..1"}, "the range \"5..1\""},
    {{.name = "a", .initial = "0", .range = "(0..1]"}, "the default: 0 is out of range"},
    {{.name = "a", .initial = "1,2"}, "must be one value"},
    {{.name = "a", .initial = "p+1"}, "the default: \"p+1\""},
    {{.name = "a", .initial = "1", .range = "0..1", .grid = "1:2"}, "the default grid: 2 is out"},
    {{.name = "a", .initial = "1", .grid = "default"}, "the default grid"},
    {{.name = "a", .initial = "1", .regression = {.range = "2..3"}}, "1 is out of range"},
    {{.name = "a", .initial = "1", .unlimited = "none"}, "not a number"},
    {{.name = "a", .initial = "1", .active = "kind=three"}, "\"three\" is not a choice"},
    {{.name = "a", .initial = "1", .active = "size=1"}, "not a choice or boolean that comes"},
    {{.name = "a", .initial = "1", .active = "kind"}, "is not like"},
    {{.name = "a", .initial = "1", .shared_when = "task=ranking"}, "is not a task"},
    {{.name = "a", CHOICE, .initial = "u"}, "lists its choices in `range`"},
    {{.name = "a", CHOICE, .initial = "u", .range = "u,U"}, "listed twice"},
    {{.name = "a", CHOICE, .initial = "u", .range = "u,"}, "an empty item"},
    {{.name = "a", CHOICE, .initial = "w", .range = "u,v"}, "\"w\" is not a choice"},
    {{.name = "a", CHOICE, .initial = "u", .range = "u,v", .active = "a=u"}, "comes earlier"},
    {{.name = "a", CHOICE, .initial = "u", .range = "u,v", .regression = {.range = "v"}},
     "\"u\" is not for regression"},
    {{.name = "a", CHOICE, .initial = "u", .range = "u", .sharing = GRIDTUNE_HIGHEST},
     "for numbers only"},
};

TEST_EACH(a_faulty_schema_is_explained, G_N_ELEMENTS(faults)) {
    gridtune_parameter parameters[] = {
        {.name = "kind", CHOICE, .range = "one,two", .initial = "one"},
        {.name = "size", .initial = "1"},
        faults[_i].parameter,
        {0},
    };
    gridtune_plugin table = {.name = "faulty", .flags = toy_table.flags, .parameters = parameters};
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(gt_schema_new(&table, &error));
    ck_assert_int_eq(error->code, GRIDTUNE_BAD_PLUGIN);
    assert_contains(error->message, faults[_i].message);
}

TEST(the_hosts_parameters_follow_the_flags) {
    const gt_schema *toy = schema_of(&toy_table);
    ck_assert_uint_eq(toy->n_parameters, toy->n_own + 3);
    ck_assert_uint_eq(gt_schema_find(toy, "scale"), toy->scale);
    ck_assert_uint_eq(gt_schema_find(toy, "class.weights"), toy->class_weights);
    ck_assert_uint_eq(gt_schema_find(toy, "threshold"), toy->threshold);

    static const gridtune_plugin bare = {.name = "bare",
                                         .flags = GRIDTUNE_REGRESSES | GRIDTUNE_WEIGHTS};
    const gt_schema *schema = schema_of(&bare);
    ck_assert_uint_eq(schema->n_parameters, 0);
    g_autoptr(gt_space) space = gt_space_new(schema, NULL, &(gt_space_settings){0}, NULL, NULL);
    ck_assert_double_eq(gt_space_size(space), 1);
    ck_assert_str_eq(list_candidates(space), "");
}

TEST(defaults_follow_the_task_and_the_columns) {
    const gt_schema *schema = schema_of(&toy_table);
    size_t mtry = gt_schema_find(schema, "mtry");
    ck_assert_double_eq(gt_schema_default(schema, mtry, GT_CLASSIFICATION, 20).number, 4);
    ck_assert_double_eq(gt_schema_default(schema, mtry, GT_REGRESSION, 20).number, 6);
    ck_assert_double_eq(gt_schema_default(schema, mtry, GT_REGRESSION, 2).number, 1);
    ck_assert_str_eq(gt_schema_default(schema, mtry, GT_REGRESSION, 0).word, "p/3");
    gridtune_value type = gt_schema_default(schema, 0, GT_REGRESSION, 20);
    ck_assert_str_eq(type.word, "eps-reg");
    ck_assert_double_eq(type.number, 2);
}

TEST(a_stored_value_is_found_by_its_word_and_checked) {
    const gt_schema *schema = schema_of(&toy_table);
    size_t kernel = gt_schema_find(schema, "kernel");
    gridtune_value value = {.number = 7, .word = "rbf"};
    ck_assert(gt_schema_restore(schema, kernel, &value));
    ck_assert_double_eq(value.number, 2);
    ck_assert_ptr_eq(value.word, gt_schema_default(schema, kernel, GT_REGRESSION, 1).word);

    static const struct {
        const char *name;
        gridtune_value value;
    } illegal[] = {{"kernel", {.word = "cubic"}}, {"kernel", {.number = 3}},
                   {"cost", {.number = 0}},       {"x", {.number = NAN}},
                   {"depth", {.number = 1.5}},    {"cost", {.word = "auto"}},
                   {"shrink", {.number = 2}}};
    for (size_t i = 0; i < G_N_ELEMENTS(illegal); i++) {
        value = illegal[i].value;
        ck_assert(!gt_schema_restore(schema, gt_schema_find(schema, illegal[i].name), &value));
    }
}
