/* Sends a fitted model from a runner to the caller. The plugin's saved bytes come first, in
 * GT_REPLY_PAYLOAD messages, so that neither side holds a large model
 * twice. The rest is one GT_REPLY_MODEL. */
#ifndef GT_WORKER_MODEL_TRANSFER_H
#define GT_WORKER_MODEL_TRANSFER_H

#include "plugin/model/model.h"
#include "worker/prepared_split.h"
#include "worker/runner.h"

bool gt_model_send(gt_transport *transport, const gt_host *host, const gt_frame *frame,
                   const gt_prepared_split *split, const gridtune_value *values, GError **error);

/* These read the two kinds of body into a model that has its design. */
void gt_model_receive_piece(gt_reader *reader, gt_model *model);
bool gt_model_receive(gt_reader *reader, gt_model *model, GError **error);

#endif
