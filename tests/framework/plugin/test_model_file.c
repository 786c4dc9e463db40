#include "base/random.h"
#include "plugin/model/model_file.h"
#include "support/support.h"

#include <glob.h>
#include <math.h>
#include <zlib.h>

#define STORED SOURCE_DIR "/tests/framework/plugin/stored"

static const struct {
    const char *name;
    const char *values;
} models[] = {{"svm", ""},
              {"ksvm", ""},
              {"linear", ""},
              {"knn", ""},
              {"glm", ""},
              {"rpart", ""},
              {"gbm", ""},
              {"ranger", "num.trees=20"},
              {"lightgbm", "num_iterations=10"},
              {"xgboost", "nrounds=10"}};

static const char *const tasks[][2] = {{EXAMPLE("heart.csv"), "class ~ ."},
                                       {EXAMPLE("glass.csv"), "Type ~ ."},
                                       {EXAMPLE("heart.csv"), "sqrt(age) ~ ."}};

static bool is_built(const char *model) {
    g_auto(gt_source) source = {0};
    return gt_source_find(model, &(gt_plugin_settings){0}, &source, NULL);
}

static const gridtune_prediction *predict(const gridtune_model *model, const char *path) {
    gridtune_data *data = NULL;
    gridtune_prediction *prediction = NULL;
    gridtune_options *options = gridtune_options_new();
    gridtune_options_set(options, "probabilities",
                         gridtune_model_n_classes(model) ? "true" : "false", NULL);
    ck_assert_int_eq(gridtune_data_read(path, NULL, &data, NULL), GRIDTUNE_OK);
    ck_assert_int_eq(gridtune_predict(model, data, options, &prediction, NULL), GRIDTUNE_OK);
    gridtune_data_free(data);
    gridtune_options_free(options);
    return keep(prediction, (GDestroyNotify)gridtune_prediction_free);
}

static void assert_same_rows(const gridtune_prediction *all, size_t first, size_t n_rows,
                             size_t n_classes, const gridtune_prediction *part) {
    ck_assert_mem_eq(gridtune_prediction_values(all) + first, gridtune_prediction_values(part),
                     n_rows * sizeof(double));
    if (n_classes)
        ck_assert_mem_eq(gridtune_prediction_probabilities(all) + first * n_classes,
                         gridtune_prediction_probabilities(part),
                         n_rows * n_classes * sizeof(double));
}

TEST_EACH(a_loaded_model_predicts_the_same_bits_and_each_row_on_its_own,
          G_N_ELEMENTS(models) * G_N_ELEMENTS(tasks)) {
    const char *name = models[_i / G_N_ELEMENTS(tasks)].name;
    const char *const *task = tasks[_i % G_N_ELEMENTS(tasks)];
    if (!is_built(name))
        return;
    g_autoptr(gt_table) data = gt_table_read(task[0], &(gt_read_settings){0}, NULL);
    g_autoptr(gt_model) fitted = NULL;
    g_autoptr(gt_model) loaded = NULL;
    ck_assert_int_eq(gridtune_fit(name, task[1], data, models[_i / G_N_ELEMENTS(tasks)].values,
                                  NULL, &fitted, NULL),
                     GRIDTUNE_OK);
    ck_assert_int_eq(gridtune_model_save(fitted, "m.gtm", NULL), GRIDTUNE_OK);
    ck_assert_int_eq(gridtune_model_load("m.gtm", NULL, &loaded, NULL), GRIDTUNE_OK);
    size_t n_classes = gridtune_model_n_classes(loaded);
    const gridtune_prediction *all = predict(fitted, task[0]);
    assert_same_rows(all, 0, gt_table_n_rows(data), n_classes, predict(loaded, task[0]));
    shell("sed -n '1p;39p' %s > one.csv", task[0]);
    assert_same_rows(all, 37, 1, n_classes, predict(loaded, "one.csv"));
}

static glob_t *find_files(const char *pattern) {
    glob_t *files = keep(g_new0(glob_t, 1), g_free);
    ck_assert_int_eq(glob(pattern, 0, NULL, files), 0);
    return keep(files, (GDestroyNotify)globfree);
}

static const char *plugin_of(const char *stored) {
    const char *name = strrchr(stored, '/') + 1;
    return format("%.*s", (int)strcspn(name, "-"), name);
}

/* Last bits may differ from one processor to another. */
static void assert_same_table(const char *got, const char *expected) {
    g_auto(GStrv) ours = g_strsplit_set(got, ",\n", -1);
    g_auto(GStrv) theirs = g_strsplit_set(expected, ",\n", -1);
    ck_assert_uint_eq(g_strv_length(ours), g_strv_length(theirs));
    for (size_t i = 0; ours[i]; i++)
        if (g_ascii_isdigit(theirs[i][0]))
            ck_assert_double_eq_tol(g_ascii_strtod(ours[i], NULL), g_ascii_strtod(theirs[i], NULL),
                                    1e-5);
        else
            ck_assert_str_eq(ours[i], theirs[i]);
}

TEST(every_stored_model_opens_and_predicts_as_it_did) {
    glob_t *files = find_files(STORED "/*/*.gtm");
    for (char **path = files->gl_pathv; *path; path++) {
        if (!is_built(plugin_of(*path)))
            continue;
        outcome run = shell("gridtune predict %s " STORED "/rows.csv %s", *path,
                            strstr(*path, "-numbers.") ? "" : "--probabilities");
        ck_assert_msg(run.status == 0, "%s", run.err);
        assert_same_table(run.out, read_file(format("%.*scsv", (int)strlen(*path) - 3, *path)));
    }
}

/* Cells of an earlier version of rpart are fitted again. search/test_journal.c migrates them. */
TEST(every_stored_journal_resumes) {
    glob_t *journals = find_files(STORED "/*/journal.sqlite");
    for (char **path = journals->gl_pathv; *path; path++) {
        shell("rm -rf run; mkdir run; cp %s run", *path);
        json_t *result =
            cli_json("search rpart " STORED "/rows.csv 'class ~ .' cp=0.01,0.3 --cv 3 --out run");
        g_autofree char *folder = g_path_get_dirname(*path);
        g_autoptr(json_t) stored = json_load_file(format("%s/run.json", folder), 0, NULL);
        bool same = json_equal(at(result, "models.0.version"), at(stored, "models.0.version"));
        ck_assert_double_eq(number_at(result, same ? "fits.resumed" : "fits.run"), 6);
        ck_assert(json_equal(at(result, "candidates.0.folds"), at(stored, "candidates.0.folds")));
    }
}

static unsigned char *bytes_of(const char *path, size_t *size) {
    char *bytes = NULL;
    ck_assert(g_file_get_contents(path, &bytes, size, NULL));
    return keep(bytes, g_free);
}

static const char *refusal_of(const unsigned char *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autofree void *exact = g_memdup2(bytes, size);
    g_autoptr(gt_model) model = gt_model_parse(exact, size, &(gt_plugin_settings){0}, &error);
    return format("%s", model ? "" : error->message);
}

static void repair_checksum(unsigned char *bytes, size_t size) {
    uint64_t checksum = crc32_z(0, bytes, size - sizeof checksum);
    memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
}

TEST(a_cut_or_damaged_file_is_refused) {
    size_t size = 0;
    unsigned char *bytes = bytes_of(STORED "/1/rpart-two.gtm", &size);
    for (size_t cut = 1; cut < size; cut += 7)
        assert_contains(refusal_of(bytes, cut), "damaged or cut short");
    for (size_t place = 16; place < size; place += 5) {
        bytes[place] ^= 4;
        assert_contains(refusal_of(bytes, size), "damaged");
        bytes[place] ^= 4;
    }
    assert_contains(refusal_of((const unsigned char *)"age,class\n", 10), "not a gridtune model");
    bytes[8] = 9;
    assert_contains(refusal_of(bytes, size), "format version 9, but this gridtune reads up to");
}

TEST(a_file_names_a_plugin_and_never_a_path) {
    size_t size = 0;
    unsigned char *bytes = bytes_of(STORED "/1/rpart-two.gtm", &size);
    shell("cp " TEST_PLUGIN_DIR "/faulty.so own");
    const char path[] = {'.', '/', 'o', 'w', 'n'};
    memcpy(memmem(bytes, size, "rpart", sizeof path), path, sizeof path);
    repair_checksum(bytes, size);
    assert_contains(refusal_of(bytes, size), "damaged");
}

TEST(changed_bytes_behind_a_right_checksum_give_an_error_or_a_working_model) {
    glob_t *files = find_files(STORED "/*/*.gtm");
    g_autoptr(gt_table) rows = gt_table_read(STORED "/rows.csv", &(gt_read_settings){0}, NULL);
    gt_random random = {1};
    for (size_t round = 0; round < 40 * files->gl_pathc; round++) {
        size_t size = 0;
        unsigned char *bytes = bytes_of(files->gl_pathv[round % files->gl_pathc], &size);
        bytes[size / 3 + gt_random_below(&random, size - size / 3)] =
            (unsigned char)gt_random_next(&random);
        repair_checksum(bytes, size);
        g_autoptr(GError) error = NULL;
        g_autoptr(gt_model) model = gt_model_parse(bytes, size, &(gt_plugin_settings){0}, &error);
        gridtune_prediction *prediction = NULL;
        ck_assert((model == NULL) == (error != NULL));
        if (model && gridtune_predict(model, rows, NULL, &prediction, NULL) == GRIDTUNE_OK)
            ck_assert(!isnan(gridtune_prediction_values(prediction)[0]));
        gridtune_prediction_free(prediction);
    }
}

TEST(saving_does_not_replace_a_file_that_is_no_model) {
    write_file("rows.csv", read_file(STORED "/rows.csv"));
    outcome run = shell("gridtune fit rpart rows.csv 'class ~ .' --save rows.csv");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "is not a model");
    ck_assert_str_eq(read_file("rows.csv"), read_file(STORED "/rows.csv"));
}

TEST(a_winner_keeps_no_note_about_its_rivals) {
    shell("awk -F, -v OFS=, 'NR %% 9 == 2 { $1 = \"\" } 1' " EXAMPLE("heart.csv") " > gaps.csv");
    json_t *search = cli_json("search glm,rpart gaps.csv 'class ~ .' --as-given --save model.gtm");
    const char *both = keep(json_dumps(at(search, "remarks"), 0), free);
    assert_contains(both, "imputed");
    assert_contains(both, "left for any model");
    ck_assert_str_eq(text_at(search, "best.model"), "glm");
    const char *own = shell("gridtune summary model.gtm --json").out;
    assert_contains(own, "imputed");
    ck_assert_ptr_null(strstr(own, "left for"));
}

TEST(a_fit_is_scored_on_its_own_rows_by_the_metrics_asked_for) {
    json_t *fit = cli_json(
        "fit glm " EXAMPLE("heart.csv") " 'class ~ .' --metric auc,brier --save model.gtm");
    json_t *score = cli_json("score model.gtm " EXAMPLE("heart.csv") " --metric auc,brier");
    ck_assert_uint_eq(json_object_size(at(fit, "training")), 2);
    ck_assert(json_equal(at(fit, "training"), at(score, "scores")));
}

TEST_EACH(a_saved_svm_has_probabilities_unless_they_were_declined, 2) {
    cli_json("fit ksvm " EXAMPLE("heart.csv") " 'class ~ .' --save model.gtm %s",
             _i ? "--no-calibration" : "");
    outcome asked = shell("gridtune predict model.gtm " EXAMPLE("heart.csv") " --probabilities");
    ck_assert_int_eq(asked.status, _i);
    assert_contains(_i ? asked.err : asked.out, _i ? "gives no probabilities" : "prob_present");
}

TEST(a_doubtful_number_in_a_row_that_is_left_out_does_not_stop_a_score) {
    write_file("rows.csv", "x;y\n0,5;2\n1,5;4\n2,5;6\n");
    write_file("new.csv", "x,y\n1,3\n1.234,\n2,5\n");
    cli_json("fit lm rows.csv 'y ~ x' --save model.gtm");
    ck_assert_double_eq_tol(number_at(cli_json("score model.gtm new.csv"), "scores.rmse"), 0, 1e-9);
    assert_contains(shell("gridtune predict model.gtm new.csv").err, "in doubt");
}
