/* Searches that are too large are refused before their memory is taken. */
#include "support/support.h"

#define HEART EXAMPLE("heart.csv") " 'class ~ .' "

static const struct {
    const char *arguments;
    const char *message;
} excesses[] = {
    {"knn " HEART "--bootstrap 1000000", "from 1 to 100000,"},
    {"knn " HEART "--repeats 1000000", "from 1 to 100000,"},
    {"knn " HEART "--repeats 10001 --cv 10", "give at most 10000"},
    {"knn " EXAMPLE("attrition.csv") " 'Attrition ~ .' --bootstrap 70000", "give at most 68027"},
    {"ksvm " HEART "cost=1..2 --levels 1000000", "from 2 to 10000,"},
    {"ksvm " HEART "cost=1:1000 gamma=1:1000 --loo", "would need 270000000 scores"},
    {"ksvm " HEART "--strategy random --trials 1000000 --loo", "would need 270000000 scores"},
    {"knn,ksvm " HEART "cost=1:1000 gamma=1:1000 --loo --out run", "ksvm: 1000000 candidates"},
};

TEST_EACH(too_many_splits_or_cells_are_refused, G_N_ELEMENTS(excesses)) {
    outcome run = shell("gridtune search %s", excesses[_i].arguments);
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, excesses[_i].message);
    ck_assert(!g_file_test("run", G_FILE_TEST_EXISTS));
}
