#include "toy.h"
#include "support/request.h"

static const gridtune_parameter parameters[] = {
    {.name = "type",
     .type = GRIDTUNE_CHOICE,
     .range = "C-class,nu-class,eps-reg",
     .initial = "C-class",
     .classification = {.range = "C-class,nu-class"},
     .regression = {.range = "eps-reg", .initial = "eps-reg"}},
    {.name = "kernel",
     .type = GRIDTUNE_CHOICE,
     .range = "linear,polynomial,radial|rbf",
     .initial = "radial",
     .grid = "linear,radial"},
    {.name = "cost",
     .range = "(0..inf",
     .initial = "1",
     .grid = "1,10",
     .aliases = "C,penalty",
     .simpler = GRIDTUNE_LOWER},
    {.name = "gamma",
     .range = "(0..inf",
     .initial = "1/p",
     .grid = "1/p,4/p",
     .words = "auto",
     .active = "kernel=polynomial|radial",
     .simpler = GRIDTUNE_LOWER,
     .sharing = GRIDTUNE_KEY},
    {.name = "x", .initial = "0"},
    {.name = "nu", .range = "(0..1]", .initial = "0.5", .active = "type=nu-class"},
    {.name = "mtry",
     .type = GRIDTUNE_INTEGER,
     .range = "1..p",
     .initial = "sqrt(p)",
     .regression = {.initial = "p/3", .grid = "2,50"}},
    {.name = "depth",
     .type = GRIDTUNE_INTEGER,
     .range = "0..inf",
     .initial = "0",
     .simpler = GRIDTUNE_LOWER,
     .sharing = GRIDTUNE_HIGHEST,
     .shared_when = "kernel=linear|radial",
     .unlimited = "0"},
    {.name = "shrink", .type = GRIDTUNE_BOOLEAN, .initial = "true"},
    {0},
};

const gridtune_plugin toy_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "toy",
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_WEIGHTS |
             GRIDTUNE_SCALE,
    .parameters = parameters,
    .probabilities_when = "kernel=linear|radial",
};

const gt_design two_classes = {.task = GT_CLASSIFICATION,
                               .n_classes = 2,
                               .classes = (char *[]){(char[]){"no"}, (char[]){"yes"}}};
const gt_design three_classes = {
    .task = GT_CLASSIFICATION,
    .n_classes = 3,
    .classes = (char *[]){(char[]){"<=50K"}, (char[]){"a/b: c"}, (char[]){"very high"}}};
const gt_design regression = {.task = GT_REGRESSION};

const gt_schema *schema_of(const gridtune_plugin *table) {
    GError *error = NULL;
    gt_schema *schema = gt_schema_new(table, &error);
    ck_assert_msg(schema, "%s", error->message);
    return keep(schema, (GDestroyNotify)gt_schema_free);
}

static gt_space *try_space(const char *values, gt_space_settings settings, GError **error) {
    const gt_schema *schema = schema_of(&toy_table);
    settings.p = settings.p ? settings.p : 20;
    g_auto(gt_notes) notes = {0};
    g_autoptr(gt_request) request = typed_request(values, NULL, &schema, 1, error);
    gt_space *space = request ? gt_space_new(schema, request, &settings, &notes, error) : NULL;
    return space ? keep(space, (GDestroyNotify)gt_space_free) : NULL;
}

const gt_space *toy_space(const char *values, gt_space_settings settings) {
    GError *error = NULL;
    const gt_space *space = try_space(values, settings, &error);
    ck_assert_msg(space, "%s", error->message);
    return space;
}

const char *list_candidates(const gt_space *space) {
    size_t count = 0;
    g_autofree gridtune_value *candidates = gt_space_expand(space, &count, NULL);
    ck_assert_ptr_nonnull(candidates);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *one =
            gt_candidate_format_exactly(space, candidates + i * space->schema->n_parameters);
        g_string_append_printf(text, "%s%s", i ? "; " : "", one);
    }
    return keep(g_string_free(text, FALSE), g_free);
}

const char *candidates_of(const char *values) {
    return list_candidates(
        toy_space(values, (gt_space_settings){.design = &two_classes, .as_given = true}));
}

const char *refusal_of(const char *values, gt_space_settings settings) {
    g_autoptr(GError) error = NULL;
    const gt_space *space = try_space(values, settings, &error);
    ck_assert_msg(!space || !gt_space_check_size(space, &error), "\"%s\" was accepted", values);
    ck_assert_int_eq(error->code, GRIDTUNE_BAD_INPUT);
    return format("%s", error->message);
}
