#include "base/random.h"
#include "support/request.h"
#include "toy.h"

#include <stdlib.h>

static const struct {
    const char *typed;
    const char *candidates;
} forms[] = {
    {"x=1,10,100", "x=1; x=10; x=100"},
    {"x=1:3", "x=1; x=2; x=3"},
    {"x=1:-1", "x=1; x=0; x=-1"},
    {"x=9:1:-4", "x=9; x=5; x=1"},
    {"x=500:1700:500", "x=500; x=1000; x=1500"},
    {"x=0.1:0.3:0.1", "x=0.1; x=0.2; x=0.3"},
    {"x=-.1:.1:1e-1", "x=-0.1; x=0; x=0.1"},
    {"x=0:2e-30:1e-30", "x=0; x=1e-30; x=2e-30"},
    {"x=1e30:3e30:1e30", "x=1e+30; x=2e+30; x=3e+30"},
    {"x=5:5:1", "x=5"},
    {"x=1:2,7,9:10", "x=1; x=2; x=7; x=9; x=10"},
    {"x=2^-5:0:2", "x=0.03125; x=0.125; x=0.5"},
    {"x=10^-3:-1", "x=0.001; x=0.01; x=0.1"},
    {"x=4^0:1:0.5", "x=1; x=2; x=4"},
    {"x=2^3,10^23", "x=8; x=1e+23"},
    {"x=0.1..0.9", "x=0.1; x=0.3; x=0.5; x=0.7; x=0.9"},
    {"x=-0.3..0.1", "x=-0.3; x=-0.2; x=-0.1; x=0; x=0.1"},
    {"x=1e-2..1e2:log", "x=0.01; x=0.1; x=1; x=10; x=100"},
    {"x=2^-2..2", "x=0.25; x=0.5; x=1; x=2; x=4"},
    {"x=0,2^0..2^4:log", "x=0; x=1; x=2; x=4; x=8; x=16"},
    {"mtry=1..3", "mtry=1; mtry=2; mtry=3"},
    {"mtry=sqrt(p),p/3,p,2*p,1/p", "mtry=4; mtry=6; mtry=20; mtry=1"},
    {"mtry=18:p", "mtry=18; mtry=19; mtry=20"},
    {"gamma=4/p,AUTO", "gamma=0.2; gamma=auto"},
    {"x=0,-0,0.0,1,1e0", "x=0; x=1"},
    {"cost=default,5", "cost=1; cost=10; cost=5"},
    {"x=default", "x=0"},
    {"kernel=LINEAR,Rbf,radial", "kernel=linear; kernel=radial"},
    {"scale=FALSE,t", "scale=false; scale=true"},
    {"cost=1 cost=10 C=100 penalty=1", "cost=1; cost=10; cost=100"},
    {"  cost = 1, 10\n\ttoy:x=2 ", "cost=1 x=2; cost=10 x=2"},
    {"class.weights=none,Inverse,yes:3,no:1/YES:3.0",
     "class.weights=none; class.weights=inverse; class.weights=no:1/yes:3"},
    {"threshold=auto,0.2:0.3:0.1", "threshold=auto; threshold=0.2; threshold=0.3"},
    /* As R 4 evaluates them. */
    {"x=10^(-1:2)", "x=0.1; x=1; x=10; x=100"},
    {"x=2^(2:4)", "x=4; x=8; x=16"},
    {"x=2^(-3),4^(1/2)", "x=0.125; x=2"},
    {"x=c(1, 10,100) cost=2", "x=1 cost=2; x=10 cost=2; x=100 cost=2"},
    {"x=c(0, 2^c(1, 3 : 4), c(7))", "x=0; x=2; x=8; x=16; x=7"},
    {"x=seq(0.5, 3)", "x=0.5; x=1.5; x=2.5"},
    {"x=seq(9, 1, -4)", "x=9; x=5; x=1"},
    {"x=seq(by = 4, 1, to = 9) cost=2", "x=1 cost=2; x=5 cost=2; x=9 cost=2"},
    {"x=2^seq(-3, 1, by=2)", "x=0.125; x=0.5; x=2"},
    {"x=10^seq(1, -1, length.out = 3)", "x=10; x=1; x=0.1"},
    {"threshold=seq(0.1, 0.4, len=4)",
     "threshold=0.1; threshold=0.2; threshold=0.3; threshold=0.4"},
    {"mtry=seq(10, p, 5)", "mtry=10; mtry=15; mtry=20"},
    {"kernel=c(\"linear\", 'rbf')", "kernel=linear; kernel=radial"},
    {"scale=c(TRUE, FALSE)", "scale=true; scale=false"},
    {"class.weights=c('none', \"yes:2\")", "class.weights=none; class.weights=no:1/yes:2"},
    /* Python's lists, and braces that no shell expanded. */
    {"x=[1, 10],{2,3}", "x=1; x=10; x=2; x=3"},
};

TEST_EACH(each_form_gives_its_values, G_N_ELEMENTS(forms)) {
    ck_assert_str_eq(candidates_of(forms[_i].typed), forms[_i].candidates);
}

static const struct {
    const char *typed;
    const char *message;
} mistakes[] = {
    {"cots=1", "toy has no parameter \"cots\"; did you mean \"cost\"?"},
    {"tyo:cost=1", "\"tyo\" is not one of the models given; did you mean \"toy\"?"},
    {"cost", "\"cost\" is not NAME=VALUES"},
    {"=1", "is not NAME=VALUES"},
    {"cost= x=1", "toy: cost: a value is missing"},
    {"cost=1,,2", "a value is missing"},
    {"cost=1 10", "put commas between values"},
    {"cost=0", "toy: cost: 0 is out of range; it must be above 0"},
    {"nu=1.5", "it must be above 0 and at most 1"},
    {"mtry=21", "21 is out of range; it must be at least 1 and at most 20"},
    {"depth=1e10", "at most 2147483647"},
    {"depth=2.5", "2.5 is not a whole number"},
    {"x=abc", "\"abc\" is not a finite number"},
    {"x=nan", "is not a finite number"},
    {"x=1e999", "is not a finite number"},
    {"x=0x10", "is not a finite number"},
    {"x=1/0", "is not a finite number"},
    {"x=-2^2", "is not a finite number"},
    {"gamma=atuo", "did you mean \"auto\"?"},
    {"kernel=radail", "did you mean \"radial\"?"},
    {"shrink=maybe", "choose from false, true"},
    {"type=eps-reg", "\"eps-reg\" is not for classification; choose from C-class, nu-class"},
    {"x=0.1:0.5", "needs a step"},
    {"x=1:5:0", "never reaches its end"},
    {"x=1:5:-1", "never reaches its end"},
    {"x=0.1:0.1:0.9", "the order is FROM:TO:STEP"},
    {"x=1:2:3:4", "is not a range"},
    {"x=1:", "is not a range"},
    {"x=2^1:2^5", "is not a range"},
    {"x=1:100:log", "write FROM..TO:log"},
    {"x=2^1:2000", "too large or too small"},
    {"x=1e-30:1:0.5", "more than 18 digits"},
    {"x=1...5", "is not an interval"},
    {"x=0..1:log", "both ends must be above 0"},
    {"x=-1e308..1e308", "too wide"},
    {"cost=1:1000000000000", "limit of 1000000 values"},
    {"x=1:600000,1:600000", "limit of 1000000 values"},
    {"x=1:1001 cost=1:1000", "1001000 or more candidates, and the limit is 1000000"},
    {"class.weights=yse:3", "\"yse\" is not a class; did you mean \"yes\"?"},
    {"class.weights=yes:0", "must be above 0"},
    {"class.weights=yes:1/yes:2", "twice"},
    {"class.weights=yes:3/no", "is not like yes:3/no:1"},
    {"class.weights=3", "write none, inverse, or weights"},
    {"class.weights=c(yes = 3, no = 1)", "weights as yes:3/no:1"},
    {"x=1:10/10", "may scale one end or the whole range; write FROM:TO:STEP"},
    {"x=50*1:10", "may scale one end or the whole range"},
    {"x=(1:10)*50", "write FROM:TO, FROM:TO:STEP"},
    {"x=(1,10)", "write a list as 1,10,100"},
    {"x=c(1,10", "write a list as 1,10,100"},
    {"x=c()", "a value is missing"},
    {"x=np.logspace(-3, 3, 7)", "powers as 10^-1:2"},
    {"x=range(1, 10)", "a range as FROM:TO:STEP"},
    {"x=2**3", "powers as 10^-1:2"},
    {"x=seq(5)", "seq(FROM, TO, STEP)"},
    {"x=seq(1, 9, by=2, length=3)", "seq(FROM, TO, STEP)"},
    {"x=seq(0.1, 1, 10)", "a step of 10, which is wider than itself"},
    {"threshold=seq(0.1, 0.9)", "a step of 1, which is wider than itself"},
    {"x=seq(1, 9, 0)", "never reaches its end"},
    {"x=seq(1, 9, length=1e9)", "length.out from 2 to 10000"},
    {"x=2^c(seq(0, 0.6, 1e-6), seq(0, 0.6, 1e-6))", "limit of 1000000 values"},
    {"x=[[[[[[[[[[1]]]]]]]]]]", "is not a finite number"},
    {"x=\xff", "not valid UTF-8"},
};

TEST_EACH(a_mistake_is_named, G_N_ELEMENTS(mistakes)) {
    assert_contains(refusal_of(mistakes[_i].typed, (gt_space_settings){.design = &two_classes}),
                    mistakes[_i].message);
}

TEST(a_class_may_have_any_name) {
    const gt_space *space =
        toy_space("class.weights=very high:2/a/b: c:0.5/<=50K:4 x=1",
                  (gt_space_settings){.design = &three_classes, .single = true});
    size_t count = 0;
    g_autofree gridtune_value *values = gt_space_expand(space, &count, NULL);
    gt_host_values host = gt_candidate_host_values(space, values);
    ck_assert_int_eq(host.weighting, GT_WEIGHTS_GIVEN);
    ck_assert_mem_eq(host.class_weights, ((double[]){4, 0.5, 2}), 3 * sizeof(double));
}

static gt_design design_of(char **classes) {
    return (gt_design){.task = GT_CLASSIFICATION, .n_classes = 2, .classes = classes};
}

static const struct {
    const char *classes[2];
    const char *typed;
    const char *candidates;
} awkward[] = {
    {{"high", "low, or none"},
     "none,low, or none:2,high:3",
     "class.weights=none; class.weights=high:1/\"low, or none\":2; class.weights=high:3/\"low, or "
     "none\":1"},
    {{"(0,10]", "(10,20]"}, "(0,10]:2/(10,20]:3", "class.weights=\"(0,10]\":2/\"(10,20]\":3"},
    {{"a:1/b", "stage = 2"},
     "\"a:1/b\":2 / \"stage = 2\":3",
     "class.weights=\"a:1/b\":2/\"stage = 2\":3"},
    {{"5\"", ":-("}, "5\":2/:-(:3 x=1", "class.weights=\"5\"\"\":2/:-(:3 x=1"},
};

TEST_EACH(a_class_may_hold_the_punctuation_of_values, G_N_ELEMENTS(awkward)) {
    gt_design design = design_of((char **)awkward[_i].classes);
    const gt_space *space = toy_space(format("class.weights=%s", awkward[_i].typed),
                                      (gt_space_settings){.design = &design, .as_given = true});
    ck_assert_str_eq(list_candidates(space), awkward[_i].candidates);
}

TEST(the_printed_weights_of_any_classes_read_back) {
    static const char *const pieces[] = {"a", "1", ",", ":", "/",  "\"",  "'",
                                         "=", " ", "(", "]", "c(", "none"};
    gt_random random = {5};
    for (int round = 0; round < 2000; round++) {
        const char *names[2] = {"", ""};
        for (size_t i = 0; i < 2; i++)
            for (size_t n = gt_random_below(&random, 4) + 1; n > 0; n--)
                names[i] = format("%s%s", names[i],
                                  pieces[gt_random_below(&random, G_N_ELEMENTS(pieces))]);
        if (strcmp(names[0], names[1]) == 0)
            continue;
        gt_design design = design_of((char **)names);
        gt_space_settings settings = {.design = &design, .as_given = true};
        g_autoptr(GString) quoted = g_string_new(names[1]);
        g_string_replace(quoted, "\"", "\"\"", 0);
        const char *printed =
            list_candidates(toy_space(format("class.weights=\"%s\":2 x=1", quoted->str), settings));
        ck_assert(g_str_has_suffix(printed, ":2 x=1"));
        ck_assert_str_eq(list_candidates(toy_space(printed, settings)), printed);
    }
}

TEST(a_range_holds_the_numbers_that_one_would_type) {
    gt_random random = {7};
    for (int round = 0; round < 200; round++) {
        long from = (long)gt_random_below(&random, 20000) - 10000;
        long step = (long)gt_random_below(&random, 999) + 1;
        long n_steps = (long)gt_random_below(&random, 30) + 1;
        int exponent = (int)gt_random_below(&random, 41) - 20;
        const gt_space *space = toy_space(format("x=%lde%d:%lde%d:%lde%d", from, exponent,
                                                 from + n_steps * step, exponent, step, exponent),
                                          (gt_space_settings){0});
        size_t count = 0;
        g_autofree gridtune_value *values = gt_space_expand(space, &count, NULL);
        ck_assert_uint_eq(count, n_steps + 1);
        size_t x = gt_schema_find(space->schema, "x");
        for (long i = 0; i <= n_steps; i++)
            ck_assert_double_eq(values[i * space->schema->n_parameters + x].number,
                                strtod(format("%lde%d", from + i * step, exponent), NULL));
    }
}

TEST(any_text_is_refused_or_gives_legal_values_that_read_back) {
    static const char *const pieces[] = {"1",  "2",    "0",  "7",  ".5",     "-", "e", ":",
                                         "..", ",",    ":2", "^",  "p",      "/", "*", ":log",
                                         "10", "auto", " ",  "c(", "seq(1,", "(", ")"};
    static const char *const names[] = {"x", "gamma", "mtry", "depth", "threshold"};
    const gt_schema *schema = schema_of(&toy_table);
    gt_space_settings settings = {.design = &two_classes, .p = 20, .as_given = true};
    gt_random random = {11};
    size_t n_accepted = 0;
    for (int round = 0; round < 10000; round++) {
        const char *name = names[gt_random_below(&random, G_N_ELEMENTS(names))];
        g_autoptr(GString) text = g_string_new(name);
        g_string_append_c(text, '=');
        for (size_t n = gt_random_below(&random, 5) + 1; n > 0; n--)
            g_string_append(text, pieces[gt_random_below(&random, G_N_ELEMENTS(pieces))]);
        g_autoptr(GError) error = NULL;
        g_autoptr(gt_request) request = typed_request(text->str, NULL, &schema, 1, &error);
        g_autoptr(gt_space) space =
            request ? gt_space_new(schema, request, &settings, NULL, &error) : NULL;
        ck_assert(!space != !error);
        if (!space)
            continue;
        size_t count = 0;
        g_autofree gridtune_value *values = gt_space_expand(space, &count, NULL);
        gridtune_value *last = values + (count - 1) * schema->n_parameters;
        size_t parameter = gt_schema_find(schema, name);
        ck_assert_msg(gt_schema_restore(schema, parameter, &last[parameter]), "%s", text->str);
        g_autofree char *typed = gt_candidate_format_exactly(space, last);
        ck_assert_str_eq(candidates_of(typed), typed);
        n_accepted++;
    }
    ck_assert_uint_gt(n_accepted, 500);
}

TEST(a_grid_built_value_by_value_reads_back_exactly) {
    gridtune_grid *grid = keep(gridtune_grid_new(), (GDestroyNotify)gridtune_grid_free);
    ck_assert_str_eq(gridtune_grid_text(grid), "");
    gridtune_grid_add_number(grid, "x", 0.1 + 0.2);
    gridtune_grid_add_number(grid, "x", 1);
    gridtune_grid_add_word(grid, "kernel", "linear");
    gridtune_grid_add_number(grid, "x", 2);
    ck_assert_str_eq(candidates_of(gridtune_grid_text(grid)),
                     "x=0.30000000000000004 kernel=linear; x=1 kernel=linear; x=2 kernel=linear");
}

static const char *grid_with(const char *name, const char *word) {
    gridtune_grid *grid = keep(gridtune_grid_new(), (GDestroyNotify)gridtune_grid_free);
    gridtune_grid_add_word(grid, name, word);
    return gridtune_grid_text(grid);
}

static const char *const not_one_value[][2] = {
    {"kernel", "linear x=5,6"},
    {"kernel", "linear,linear"},
    {"kernel", "linear` x=`5"},
    {"kernel", "linear\" x=5"},
    {"kernel", "default"},
    {"kernel", "c(linear)"},
    {"x", "1:3"},
    {"x", "1..3"},
    {"x", "1,2"},
};

TEST_EACH(a_word_of_a_grid_is_one_value_whatever_it_holds, G_N_ELEMENTS(not_one_value)) {
    const char *word = not_one_value[_i][1];
    assert_contains(refusal_of(grid_with(not_one_value[_i][0], word), (gt_space_settings){0}),
                    format("\"%s\" is not a choice", word));
}

TEST(a_word_of_a_grid_may_be_a_number_but_a_name_may_not_be_values) {
    ck_assert_str_eq(candidates_of(grid_with("x", "2^-1")), "x=0.5");
    assert_contains(refusal_of(grid_with("x=1 kernel", "linear"), (gt_space_settings){0}),
                    "x?1?kernel");
}
