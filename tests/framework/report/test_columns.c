#include "framework/api/calls.h"
#include "support/command.h"

static const char *people_file(void) {
    g_autoptr(GString) text = g_string_new("id,town,rooms,rent,since,land,w,y\n");
    for (int i = 1; i <= 12; i++)
        g_string_append_printf(text, "%d,%s,%d,$%d,2024-01-%02d,UK,1,%s\n", i,
                               i == 1  ? ""
                               : i % 3 ? "York"
                                       : "Leeds",
                               i % 3, 700 - 10 * i, i % 3 + 1, i % 2 ? "yes" : "no");
    return write_file("people.csv", text->str);
}

TEST(each_column_gets_its_role_type_and_values) {
    const char *output =
        output_of("gridtune columns %s --target y --weight-column w | tr -s ' '", people_file());
    assert_contains(output, "Classes no, yes (positive)\n");
    assert_contains(output, "column role type missing values\n"
                            "id unused an ID or row number\n"
                            "town predictor factor of 2 1 York (7), Leeds (4)\n"
                            "rooms predictor number 0 0, 1, 2\n"
                            "rent predictor number 0 580 to 690\n"
                            "since predictor date 0 2024-01-01 to 2024-01-03\n"
                            "land unused only one level\n"
                            "w weights\n"
                            "y response factor of 2 0 no (6), yes (6)\n");
}

TEST(a_table_can_be_looked_at_before_its_response_is_known) {
    json_t *json = cli_json("columns %s --factors rooms --drop rent", people_file());
    ck_assert_ptr_null(json_object_get(json, "task"));
    ck_assert_double_eq(number_at(json, "columns.2.levels.1"), 4);
    ck_assert_str_eq(text_at(json, "columns.3.values"), "not in the formula");
    ck_assert_str_eq(text_at(json, "columns.7.role"), "predictor");
}

TEST(a_formula_lists_its_variables_under_their_columns) {
    write_file("d.csv", "a,b,note,y\n1,4,late bus,2.5\n2,4,late train,1\n4,1,bus,NA\n3,6,bus,3\n");
    assert_contains(output_of("gridtune columns d.csv 'y ~ I(a / b) + words(note)' | tr -s ' '"),
                    "I(a/b) predictor number 0 0.25, 0.5\n"
                    "note predictor words bus, late\n"
                    "y response number 0 1, 2.5, 3\n");
    write_file("d.svm", "1 1:2 7:1\n0 3:1\n");
    assert_contains(output_of("gridtune columns d.svm | tr -s ' '"), "1 to 7 predictor sparse\n");
}

TEST(the_library_gives_columns_and_scores_as_records) {
    gridtune_data *data = NULL;
    gridtune_model *model = NULL;
    gridtune_record *record = NULL;
    /* The model "dial" takes x for the probability of "yes", and so is wrong on the last row. */
    write_file("d.csv", "x,note,y\n0.125,5,no\n0.875,3,yes\n0.375,1,no\n0.625,9,no\n");
    assert_ok(gridtune_data_read("d.csv", NULL, &data, &error));
    KEEP(data, data);
    assert_ok(gridtune_columns("y ~ x", data, NULL, &record, &error));
    ck_assert_uint_eq(gridtune_record_size(gridtune_record_member(record, "columns")), 3);
    gridtune_record_free(record);
    g_autoptr(GString) text = g_string_new(NULL);
    assert_ok(gridtune_write_columns(NULL, data, NULL, collect, text, &error));
    assert_contains(text->str, "no (3), yes (1)");

    assert_ok(gridtune_fit("dial", "y ~ x", data, NULL, NULL, &model, &error));
    assert_ok(gridtune_score(KEEP(model, model), data, NULL, &record, &error));
    ck_assert_double_eq(gridtune_record_number(gridtune_record_member(record, "score")), 0.25);
    gridtune_record_free(record);
    ck_assert_str_eq(gridtune_option_meant("n_jobs")->name, "workers");
}

TEST(a_later_file_with_no_header_is_told_how_to_name_its_columns) {
    write_file("line.csv", "x,y\n0.5,2\n3.25,7.5\n1.5,4\n");
    output_of("gridtune fit dial line.csv 'y ~ x' --save m.gtm");
    assert_contains(shell("tail -n +2 line.csv | gridtune predict m.gtm -").err, "give --names");
}
