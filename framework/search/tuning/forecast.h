/* Times a few small fits before a search of many rows, so that the search can say how long it will
 * take even if its first fit takes hours. */
#ifndef GT_SEARCH_TUNING_FORECAST_H
#define GT_SEARCH_TUNING_FORECAST_H

#include "search/setup/session.h"
#include "search/strategy/strategy.h"

/* Sets `*seconds` to what one of the batch's cells should take, or to NaN if that is not known or
 * nobody would be told. A fit that fails here is no error. */
bool gt_forecast_cell(gt_session *session, gt_learner *learner, const gt_splits *splits,
                      gt_batch batch, double *seconds, GError **error);

#endif
