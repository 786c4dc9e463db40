/* Runs on a table that is large enough for reading, preparing and fitting to use threads. */
#include "support/command.h"

/* Of 50 predictors, the first two decide the class. */
#define WRITE_TABLE                                                                                \
    "awk 'BEGIN { srand(1); for (j = 0; j < 50; j++) printf \"x%%d,\", j; print \"y\"; "           \
    "for (i = 0; i < 2500; i++) { for (j = 0; j < 50; j++) printf \"%%.4f,\", x[j] = rand(); "     \
    "print (x[0] < 0.2 ? \"a\" : x[1] < 0.5 ? \"b\" : \"c\") } }' > table.csv"

static const char *const fits[][2] = {
    {"rpart", ""},
    {"ranger", "num.trees=8"},
    {"gbm", "n.trees=5"},
    {"glm", "lambda=0.05"},
    {"knn", ""},
    {"ksvm", "kernel=linear cost=0.1"},
    {"mlp", "epochs=3 networks=3"},
};

TEST_EACH(threads_change_no_prediction, G_N_ELEMENTS(fits)) {
    output_of(WRITE_TABLE " && head -n 301 table.csv > new.csv");
    const char *predictions[2];
    for (int workers = 1; workers <= 2; workers++) {
        output_of("gridtune fit %s table.csv 'y ~ .' %s --workers %d --save %d.gtm", fits[_i][0],
                  fits[_i][1], workers, workers);
        predictions[workers - 1] =
            output_of("gridtune predict %d.gtm new.csv --workers %d", workers, workers);
    }
    assert_contains(predictions[0], "\nb\n");
    ck_assert_str_eq(predictions[0], predictions[1]);
}

/* glm cuts its passes over this many rows into parts. The logarithm of the response is linear. */
TEST(threads_that_share_the_rows_of_a_glm_find_the_exact_fit) {
    output_of("awk 'BEGIN { srand(1); for (j = 0; j < 50; j++) printf \"x%%d,\", j; print \"y\"; "
              "for (i = 0; i < 10003; i++) { for (j = 0; j < 50; j++) "
              "printf \"%%d,\", x[j] = int(10 * rand()); print 2 ^ (x[0] + 9 - x[49]) } }' "
              "> table.csv && head -n 21 table.csv > new.csv");
    const char *predictions[2];
    for (int workers = 1; workers <= 2; workers++) {
        output_of("gridtune fit glm table.csv 'y ~ .' --task regression family=poisson --workers "
                  "%d --save %d.gtm",
                  workers, workers);
        predictions[workers - 1] = output_of("gridtune predict %d.gtm new.csv", workers);
    }
    ck_assert_str_eq(predictions[0], predictions[1]);
    g_auto(GStrv) lines = g_strsplit(predictions[0], "\n", -1);
    g_auto(GStrv) wanted = g_strsplit(output_of("cut -d, -f51 new.csv"), "\n", -1);
    for (int row = 1; row <= 20; row++)
        ck_assert_double_eq_tol(
            g_ascii_strtod(lines[row], NULL) / g_ascii_strtod(wanted[row], NULL), 1, 1e-6);
}
