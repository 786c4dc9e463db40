/* The body of GT_TELL_MODEL: what the caller keeps of a final fit. */
#ifndef GT_RUN_KEEP_H
#define GT_RUN_KEEP_H

#include "host/model.h"

bool gt_kept_write(gt_writer *writer, const gt_host *host, const gt_recipe *recipe,
                   const gridtune_value *values, GError **error);

/* Fills in a model that has its design. */
bool gt_kept_read(gt_reader *reader, gt_model *model, GError **error);

#endif
