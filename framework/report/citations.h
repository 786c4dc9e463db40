/* What to cite. */
#ifndef GT_REPORT_CITATIONS_H
#define GT_REPORT_CITATIONS_H

#include "host/card.h"
#include "report/records.h"

/* Each covers gridtune itself and then the models. */
void gt_report_citations(gt_page *page, const gt_card *const *cards, size_t n_cards);
void gt_report_bibtex(gt_page *page, const gt_card *const *cards, size_t n_cards);
void gt_report_citations_json(gt_page *page, const gt_card *const *cards, size_t n_cards);

#endif
