#include "report/text/facts.h"

#include "base/number.h"
#include "space/schema/schema.h"

enum {
    MAX_CLASSES_NAMED = 30
};

static void report_classes(gt_document *document, const gt_design *design) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(design->n_classes, MAX_CLASSES_NAMED); i++)
        g_string_append_printf(list, "%s%s%s", i ? ", " : "", design->classes[i],
                               design->n_classes == 2 && i == design->positive ? " (positive)"
                                                                               : "");
    if (design->n_classes > MAX_CLASSES_NAMED)
        g_string_append_printf(list, " and %zu more", design->n_classes - MAX_CLASSES_NAMED);
    gt_document_fact(document, "Classes", "%s", list->str);
}

static void report_costs(gt_document *document, const gt_design *design) {
    size_t n = design->n_classes;
    if (n > 2) {
        gt_document_fact(document, "Costs", "a matrix of %zu by %zu%s", n, n,
                         design->minimises_cost ? "; the class of least expected cost is predicted"
                                                : "");
        return;
    }
    const double *of_positive = design->costs + 2 * design->positive;
    const double *of_negative = design->costs + 2 * (1 - design->positive);
    double true_positive = of_positive[design->positive];
    double true_negative = of_negative[1 - design->positive];
    g_autofree char *right =
        g_strdup_printf(", a true positive %s, a true negative %s",
                        gt_number_format(true_positive).text, gt_number_format(true_negative).text);
    gt_document_fact(document, "Costs", "a false positive %s, a false negative %s%s",
                     gt_number_format(of_negative[design->positive]).text,
                     gt_number_format(of_positive[1 - design->positive]).text,
                     true_positive != 0 || true_negative != 0 ? right : "");
}

void gt_report_design(gt_document *document, const gt_design *design) {
    g_autofree char *kind =
        design->n_classes > 2 ? g_strdup_printf("%zu-class ", design->n_classes) : g_strdup("");
    if (design->formula)
        gt_document_fact(document, "Formula", "%s", design->formula);
    gt_document_fact(document, "Task", "%s%s (%s)", kind, gt_task_word(design->task),
                     design->task_reason);
    if (design->n_classes > 0)
        report_classes(document, design);
    if (design->costs)
        report_costs(document, design);
}

void gt_report_remarks(gt_document *document, const gt_notes *notes) {
    const gridtune_warning *remark = NULL;
    for (size_t i = 0; (remark = gt_note_at(notes->remarks, i)); i++)
        gt_document_fact(document, "Note", "%s", remark->message);
}
