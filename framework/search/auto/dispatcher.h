/* Runs the batches of several attempts side by side, so that no slot waits for another's fit. The
 * oldest attempts come first. */
#ifndef GT_SEARCH_AUTO_DISPATCHER_H
#define GT_SEARCH_AUTO_DISPATCHER_H

#include "search/auto/attempt.h"

typedef struct gt_dispatcher gt_dispatcher;

/* Borrows `attempts`, a list of gt_attempt that its owner may change between calls. */
gt_dispatcher *gt_dispatcher_new(gt_worker_pool *pool, const GPtrArray *attempts);

/* Gives work to the slots that have none. `*has_room` says that another attempt could start now. */
bool gt_dispatcher_feed(gt_dispatcher *self, bool *has_room, GError **error);

/* Waits a moment for a reply, and passes it to its attempt. */
bool gt_dispatcher_wait(gt_dispatcher *self, GError **error);

/* Cuts the attempt, unless it has ended. Call it before an attempt is freed. */
void gt_dispatcher_withdraw(gt_dispatcher *self, gt_attempt *attempt);

void gt_dispatcher_free(gt_dispatcher *self);

#endif
