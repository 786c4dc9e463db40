#include "models/faulty.h"

#define HEART EXAMPLE("heart.csv") " 'class ~ .'"

/* Open MPI leaks at exit, and refuses root and more ranks than cores unless it is told. */
#define MPIRUN                                                                                     \
    "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 mpirun --allow-run-as-root --oversubscribe "        \
    "--mca btl self,vader --mca oob_tcp_if_include lo "

static json_t *on_ranks(int n_ranks, const char *arguments) {
    outcome run = shell(MPIRUN "-n %d gridtune-mpi %s --json", n_ranks, arguments);
    ck_assert_msg(run.status == 0, "%s", run.err);
    return keep(json_loads(run.out, 0, NULL), (GDestroyNotify)json_delete);
}

TEST(ranks_give_the_bits_of_one_machine) {
    const char *search = "search ksvm,ranger " HEART " cost=0.1,1,10 num.trees=20,40 mtry=2,4 "
                         "--metric auc";
    json_t *expected = cli_json("%s --out alone", search);
    ck_assert(json_equal(on_ranks(4, format("%s --out together", search)), expected));
    ck_assert_int_eq(shell("cmp alone/model.gtm together/model.gtm").status, 0);
}

TEST(text_from_ranks_is_as_plain_as_in_a_pipe) {
    const char *search = format("search faulty %s x=1:3", toy_data());
    ck_assert_str_eq(shell("TERM=xterm " MPIRUN "-n 2 gridtune-mpi %s", search).out,
                     shell("gridtune %s", search).out);
}

TEST(ranks_survive_crashes_and_hangs) {
    json_t *result = on_ranks(3, format("search faulty %s x=2 at=2 sleep=0.2 "
                                        "fault=none,segfault,hang,flood --fit-timeout 2",
                                        toy_data()));
    ck_assert_str_eq(statuses(result), "ok crashed timeout ok");
    ck_assert_double_eq_tol(number_at(result, "best.score"), toy_rmse(2), 1e-12);
}

TEST(ranks_run_a_command_for_each_candidate) {
    write_file("t", "echo $OMPI_COMM_WORLD_RANK >> ranks; sleep 0.2\n"
                    "[ $1 = 4 ] && { echo stuck; sleep 60; }; echo $(($1 * $1 - 6 * $1))\n");
    json_t *result = on_ranks(3, "search command --run 'sh t {x}' x=1:9 --fit-timeout 2");
    ck_assert_str_eq(statuses(result), "ok ok ok timeout ok ok ok ok ok");
    assert_contains(text_at(result, "candidates.3.reason"), "its last words: stuck");
    ck_assert_double_eq(number_at(result, "best.score"), -9);
    ck_assert_str_ne(shell("sort -u ranks").out, "0\n");
}

TEST(a_rank_with_another_version_of_the_plugin_is_refused) {
    shell("mkdir other; cp " TEST_PLUGIN_DIR "/faulty.newer.so other/faulty.so");
    const char *search = format("gridtune-mpi search faulty %s x=1:50 sleep=0.1", toy_data());
    outcome run = shell(MPIRUN "-n 1 %s : -n 1 env GRIDTUNE_PLUGIN_PATH=other %s", search, search);
    ck_assert_int_eq(run.status, 1);
    /* Either rank may be the first to load it. */
    ck_assert_msg(strstr(run.err, "version 2, but the search began with faulty version 1") ||
                      strstr(run.err, "version 1, but the search began with faulty version 2"),
                  "%s", run.err);
}
