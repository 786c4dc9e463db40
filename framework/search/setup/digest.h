/* Digests of what a search's cells depend on. Stored journals hold them, so what goes into them is
 * part of the journal's format. They cover only numbers that a cell depends on. */
#ifndef GT_SEARCH_SETUP_DIGEST_H
#define GT_SEARCH_SETUP_DIGEST_H

#include "search/setup/session.h"

typedef enum gt_digested {
    GT_DIGEST_DATA,
    GT_DIGEST_DATA_AS_FORMAT_1,
    GT_DIGEST_WEIGHTS,
    GT_DIGEST_SPLITS
} gt_digested;

/* "#" and a SHA-1 digest, for the caller to free. */
char *gt_digest_of(const gt_session *session, gt_digested what);

/* The result's digest, and after it one of any groups, folds and times, since those decide which
 * rows a fit holds out or never sees. NULL if the result has none. The caller frees it. */
char *gt_request_digest(const gt_result *result, const gt_options *options);

#endif
