#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"
#include "base/threads/parallel.h"
#include "base/writer.h"
#include "support/support.h"

TEST(a_near_name_is_suggested_and_a_far_one_gets_the_list) {
    const char *known[] = {"cost", "coef0", "gamma"};
    ck_assert_str_eq(keep(gt_suggest("cots", known, 3), g_free), "; did you mean \"cost\"?");
    ck_assert_str_eq(keep(gt_suggest("trees", known, 3), g_free),
                     "; choose from cost, coef0, gamma");
}

TEST(only_a_number_too_long_to_have_been_typed_is_rounded_for_people) {
    ck_assert_str_eq(gt_number_label(0.3 / 6).text, "0.05");
    ck_assert_str_eq(gt_number_label(1.0 / 13).text, "0.07692308");
    ck_assert_str_eq(gt_number_label(0.123456789012).text, "0.123456789012");
    ck_assert_str_eq(gt_number_label(9007199254740991).text, "9007199254740991");
}

TEST(numbers_print_short_and_read_back) {
    ck_assert_str_eq(gt_number_format(0.1).text, "0.1");
    ck_assert_str_eq(gt_number_format(0.1 + 0.2).text, "0.30000000000000004");
    double number = 0;
    ck_assert(gt_number_parse("-1.5e3", &number) && number == -1500);
    ck_assert(gt_number_parse("+.5", &number) && number == 0.5);
    ck_assert(gt_number_parse("1e-999", &number) && number == 0);
    ck_assert(gt_number_parse("4.9e-324", &number) && number == 0x1p-1074);
    const char *bad[] = {"",    " 1",  "0x10", "inf", "nan",  "1e999", "1,5",
                         "+-1", "--1", "-+1",  "-",   "-inf", ".",     "1e"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        ck_assert_msg(!gt_number_parse(bad[i], &number), "%s", bad[i]);
}

/* The texts are Python's repr, less its ".0". */
TEST(numbers_take_an_exponent_only_when_far_from_one) {
    static const struct {
        double number;
        const char *text;
    } cases[] = {{-0.0, "-0"},
                 {1e5, "100000"},
                 {1e-4, "0.0001"},
                 {-1.5e-5, "-1.5e-05"},
                 {9007199254740991, "9007199254740991"},
                 {1e16, "1e+16"},
                 {0x1p-1074, "5e-324"},
                 {-0x1p-1022, "-2.2250738585072014e-308"},
                 {-0.00012345678901234567, "-0.00012345678901234567"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_str_eq(gt_number_format(cases[i].number).text, cases[i].text);
}

TEST(the_generator_is_splitmix64) {
    gt_random random = {0};
    ck_assert_uint_eq(gt_random_next(&random), 0xe220a8397b1dcdafU);
}

TEST(what_is_written_reads_back_and_no_further) {
    g_auto(gt_writer) writer = {0};
    gt_write_text(&writer, "abc");
    gt_write_number(&writer, 2.5);
    gt_reader reader = {.next = writer.bytes, .left = writer.size};
    ck_assert_str_eq(gt_read_text(&reader), "abc");
    ck_assert(gt_read_number(&reader) == 2.5 && !reader.failed);
    ck_assert(gt_read_count(&reader) == 0 && reader.failed);
}

TEST(an_impossible_allocation_is_an_error) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(GT_NEW(double, SIZE_MAX / 2, &error));
    ck_assert_int_eq(error->code, GRIDTUNE_NO_MEMORY);
}

TEST(an_unset_array_of_any_size_can_be_filled_or_refused) {
    const size_t counts[] = {0, 1, 300000, 500000};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autofree double *numbers = gt_allocate_unset(counts[i], sizeof(double), NULL);
        ck_assert_ptr_nonnull(numbers);
        memset(numbers, 1, counts[i] * sizeof(double));
        gt_fail_allocation(1);
        ck_assert_ptr_null(gt_allocate_unset(counts[i], sizeof(double), NULL));
    }
    ck_assert_ptr_null(gt_allocate_unset(SIZE_MAX / 2, sizeof(double), NULL));
}

static void count_visit(void *visits, size_t item, G_GNUC_UNUSED size_t lane) {
    ((int *)visits)[item]++;
}

TEST(a_parallel_loop_visits_each_item_once) {
    int visits[100] = {0};
    gt_parallel(4, G_N_ELEMENTS(visits), count_visit, visits);
    for (size_t i = 0; i < G_N_ELEMENTS(visits); i++)
        ck_assert_int_eq(visits[i], 1);
}
