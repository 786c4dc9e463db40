/* Steps and a model, joined into one plugin. */
#include "support/command.h"

#include <gridtune/plugin.h>
#include <math.h>

#define HEART EXAMPLE("heart.csv") " 'class ~ .'"
#define CONCRETE EXAMPLE("concrete.csv") " 'compressive_strength ~ .'"

static bool is_built(const char *chain) {
    return shell("gridtune models %s", chain).status == 0;
}

/* ---- How often each part works ---- */

static struct {
    size_t step_fits;
    size_t transforms;
    size_t model_fits;
    size_t fresh_splits;
    size_t fresh_groups;
} counts;

static bool fit_step(G_GNUC_UNUSED gridtune_call *call, G_GNUC_UNUSED const gridtune_rows *rows,
                     void **model) {
    counts.step_fits++;
    *model = NULL;
    return true;
}

static bool transform(gridtune_call *call, G_GNUC_UNUSED const void *model,
                      const gridtune_rows *rows, size_t width, double *output) {
    counts.transforms++;
    for (size_t i = 0; i < rows->n_rows * width; i++)
        output[i] =
            rows->x[i / width * call->layout->n_columns + i % width] / call->values[1].number;
    return true;
}

static bool fit_model(gridtune_call *call, G_GNUC_UNUSED const gridtune_rows *rows, void **model) {
    bool *split = call->memo(call, GRIDTUNE_SPLIT, sizeof *split);
    bool *group = call->memo(call, GRIDTUNE_GROUP, sizeof *group);
    counts.model_fits++;
    counts.fresh_splits += !*split;
    counts.fresh_groups += !*group;
    *split = *group = true;
    *model = NULL;
    ck_assert_double_eq(call->values[0].number * (double)call->layout->n_columns,
                        round(call->values[0].number * (double)call->layout->n_columns));
    return true;
}

static bool predict(G_GNUC_UNUSED gridtune_call *call, G_GNUC_UNUSED const void *model,
                    G_GNUC_UNUSED const gridtune_rows *rows,
                    G_GNUC_UNUSED const gridtune_output *output) {
    return true;
}

static const gridtune_plugin first = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "first",
    .flags = GRIDTUNE_STEP | GRIDTUNE_REGRESSES,
    .parameters = (const gridtune_parameter[]){{.name = "n",
                                                .type = GRIDTUNE_INTEGER,
                                                .range = "1..p",
                                                .initial = "1",
                                                .sharing = GRIDTUNE_HIGHEST},
                                               {.name = "size", .initial = "1"},
                                               {0}},
    .width = "n",
    .fit = fit_step,
    .transform = transform};

static const gridtune_plugin counter = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "counter",
    .flags = GRIDTUNE_REGRESSES | GRIDTUNE_SCALE,
    .parameters =
        (const gridtune_parameter[]){{.name = "key", .initial = "1/p", .sharing = GRIDTUNE_KEY},
                                     {.name = "size", .initial = "1"},
                                     {.name = "depth", .initial = "1", .sharing = GRIDTUNE_HIGHEST},
                                     {0}},
    .fit = fit_model,
    .predict = predict};

/* Returns the error's message, which is empty if there is none. */
static const char *search_own(const char *values) {
    gridtune_options *options = gridtune_options_new();
    gridtune_options_add_plugin(options, &first);
    gridtune_options_add_plugin(options, &counter);
    gridtune_options_set(options, "cv", "3", NULL);
    gridtune_options_set(options, "no-refit", "true", NULL);
    gridtune_data *data = NULL;
    gridtune_result *result = NULL;
    gridtune_error *error = NULL;
    gridtune_data_read(EXAMPLE("concrete.csv"), NULL, &data, NULL);
    gridtune_param_search("first+counter", "compressive_strength ~ .", data, values, options,
                          &result, &error);
    const char *message = format("%s", error ? gridtune_error_message(error) : "");
    gridtune_error_free(error);
    gridtune_result_free(result);
    gridtune_data_free(data);
    gridtune_options_free(options);
    return message;
}

TEST(each_part_works_once_for_the_candidates_that_share_it) {
    ck_assert_str_eq(
        search_own(
            "n=1,4,2,8 first:size=1,2 scale=true,false key=1/p,2/p counter:size=1:3 depth=1:5"),
        "");
    const size_t n_splits = 3;
    ck_assert_uint_eq(counts.step_fits, n_splits * 2);
    ck_assert_uint_eq(counts.transforms, 2 * counts.step_fits);
    ck_assert_uint_eq(counts.fresh_splits, counts.step_fits * 4 * 2);
    ck_assert_uint_eq(counts.fresh_groups, counts.fresh_splits * 2);
    ck_assert_uint_eq(counts.model_fits, counts.fresh_groups * 3);
}

TEST(a_name_that_a_step_and_the_model_share_needs_a_prefix) {
    assert_contains(search_own("size=1,2"), "write first:size or counter:size");
}

TEST(a_step_that_gives_no_number_fails_under_its_name) {
    assert_contains(search_own("first:size=0 depth=1,2"), "first: the step gave a value of inf");
}

/* ---- The same bits ---- */

static const char *const searches[][2] = {
    {"pca+ksvm", HEART " components=3,9,6 cost=1,8 gamma=1/p,0.01 --metric cross_entropy"},
    {"select+pca+knn", HEART " top=8,20 components=2,12 k=3,9 --metric brier"},
    {"normalize+pls+lm", CONCRETE " method=power,quantile components=1:4 pls:scale=true,false"},
    {"balance+gbm",
     HEART " method=down,up,smote n.trees=5,20 class.weights=none,inverse --metric auc"},
    {"pca+balance+rpart", HEART " components=2,5 method=down,smote cp=0.01,0.1 --metric brier"}};

static const char *scores_of(const char *arguments) {
    json_t *candidates = at(cli_json("search %s --cv 3", arguments), "candidates");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t c = 0; c < json_array_size(candidates); c++) {
        ck_assert_str_eq(text_at(candidates, format("%zu.status", c)), "ok");
        g_string_append_printf(text, "%a\n", number_at(candidates, format("%zu.score", c)));
    }
    return format("%s", text->str);
}

TEST_EACH(sharing_workers_and_resuming_change_no_bit, G_N_ELEMENTS(searches)) {
    if (!is_built(searches[_i][0]))
        return;
    const char *search = format("%s %s", searches[_i][0], searches[_i][1]);
    const char *scores = scores_of(format("%s --workers 3 --out run", search));
    ck_assert_str_eq(scores_of(format("%s --workers 0", search)), scores);
    ck_assert_str_eq(scores_of(format("%s --no-share", search)), scores);
    ck_assert_str_eq(scores_of(format("%s --out run", search)), scores);
    ck_assert_double_eq(number_at(cli_json("search %s --cv 3 --out run", search), "fits.run"), 0);
}

TEST_EACH(a_chain_keeps_the_contract_of_a_model, G_N_ELEMENTS(searches)) {
    if (is_built(searches[_i][0]))
        output_of("gridtune check %s", searches[_i][0]);
}

static const char *const plain_searches[][2] = {
    {"ksvm", EXAMPLE("attrition.csv") " 'Attrition ~ .' cost=1 scale=true,false --metric auc"},
    {"svm", HEART " class.weights=inverse,none --metric auc"},
    {"gbm", HEART " n.trees=10,30 class.weights=present:3/absent:1 --metric brier"},
    {"glm", HEART " lambda=0,0.1 --metric brier"}};

/* At this ratio the step changes nothing, but that inner splits learn their own scaling. */
TEST_EACH(the_model_gets_a_steps_output_as_it_would_any_columns, G_N_ELEMENTS(plain_searches)) {
    if (!is_built(plain_searches[_i][0]))
        return;
    const char *search = format("%s %s", plain_searches[_i][0], plain_searches[_i][1]);
    ck_assert_str_eq(scores_of(format("balance+%s ratio=0.01", search)), scores_of(search));
}

TEST(a_scaled_response_comes_back_in_its_own_units) {
    if (!is_built("ksvm"))
        return;
    const char *data = EXAMPLE("concrete.csv") " 'compressive_strength ~ cement' cost=1,4";
    ck_assert_str_eq(scores_of(format("select+ksvm %s", data)), scores_of(format("ksvm %s", data)));
}

/* ---- Parameters ---- */

TEST(p_is_the_width_of_the_step_before) {
    if (!is_built("ksvm"))
        return;
    json_t *result = cli_json("search select+ksvm " HEART " top=4,10");
    ck_assert_double_eq(number_at(result, "candidates.0.params.gamma"), 0.25);
    ck_assert_double_eq(number_at(result, "candidates.1.params.gamma"), 0.1);
    json_t *given = cli_json("search select+ksvm " HEART " top=10 gamma=0.1 --as-given");
    ck_assert(json_equal(at(result, "candidates.1.folds"), at(given, "candidates.0.folds")));
}

TEST(a_count_is_brought_down_to_a_p_that_is_searched) {
    json_t *result = cli_json("search select+ranger " HEART " top=2,6 mtry=4 num.trees=5");
    ck_assert_double_eq(number_at(result, "candidates.0.params.mtry"), 2);
    ck_assert_double_eq(number_at(result, "candidates.1.params.mtry"), 4);
    result = cli_json("search select+ranger " HEART " top=3 mtry=1:p num.trees=5");
    ck_assert_uint_eq(json_array_size(at(result, "candidates")), 3);
}

TEST(a_prefix_names_a_step_a_model_or_a_whole_chain) {
    json_t *result = cli_json("search rpart,select+rpart,pls+rpart " HEART
                              " --as-given rpart:cp=0.2 top=3 pls:ncomp=4 pls+rpart:minsplit=7");
    for (size_t c = 0; c < 3; c++) {
        const json_t *params = at(result, format("candidates.%zu.params", c));
        ck_assert_double_eq(number_at(params, "cp"), 0.2);
        ck_assert_int_eq(json_number_value(at(params, "minsplit")) == 7, c == 2);
    }
    ck_assert_double_eq(number_at(result, "candidates.1.params.select:top"), 3);
    ck_assert_double_eq(number_at(result, "candidates.2.params.pls:components"), 4);
}

static const char *const mistakes[][2] = {
    {"select " HEART, "select is a step, so a model must follow it"},
    {"select+pls " HEART, "pls is a step, so a model must follow it"},
    {"rpart+gbm " HEART, "rpart is a model, so it must come last"},
    {"select+ " HEART, "lacks a name"},
    {"selct+rpart " HEART, "there is no step \"selct\"; did you mean \"select\""},
    {"select+select+rpart " HEART, "select is in the chain twice"},
    {"select+command " HEART, "command cannot be part of a chain"},
    {"select+rpart " HEART " select:cp=1", "select has no parameter \"cp\""},
    {"select+rpart " HEART " tpo=1", "did you mean \"top\""},
    {"select+rpart " HEART " top=26", "at most 25"},
    {"select+ranger " HEART " top=3 mtry=4", "at most 3"},
    {"select+ranger " HEART " top=3,5 mtry=1:p", "is a range in p"}};

TEST_EACH(a_mistake_is_named, G_N_ELEMENTS(mistakes)) {
    outcome run = shell("gridtune search %s", mistakes[_i][0]);
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, mistakes[_i][1]);
}

/* ---- Other commands ---- */

TEST(a_saved_chain_predicts_new_rows_as_it_scored_them) {
    output_of("head -n 201 " EXAMPLE("heart.csv") " > train.csv; sed 2,201d " EXAMPLE(
        "heart.csv") " > new.csv");
    const char *chain =
        "balance+select+pls+gbm train.csv 'class ~ .' n.trees=20 top=12 --metric brier";
    json_t *result = cli_json("search %s --as-given --test new.csv --save m.gtm", chain);
    ck_assert_double_eq(number_at(cli_json("score m.gtm new.csv --metric brier"), "scores.brier"),
                        number_at(result, "test.score"));
}

TEST(models_lists_steps_apart_and_cite_covers_every_part) {
    json_t *all = cli_json("models");
    ck_assert_str_eq(text_at(all, "steps.0.name"), "balance");
    for (size_t m = 0; m < json_array_size(at(all, "models")); m++)
        ck_assert(json_is_false(at(all, format("models.%zu.capabilities.step", m))));
    const char *works = output_of("gridtune cite balance+gbm");
    assert_contains(works, "SMOTE");
    assert_contains(works, "Friedman");
}
