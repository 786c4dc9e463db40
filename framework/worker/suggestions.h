/* GT_REQUEST_SUGGESTIONS and its reply: what a plugin would have "auto" try on a problem. */
#ifndef GT_WORKER_SUGGESTIONS_H
#define GT_WORKER_SUGGESTIONS_H

#include "worker/protocol.h"

void gt_suggestions_request_write(gt_writer *writer, const gridtune_problem *problem);

/* Calls the plugin's `suggest` for the body of a request, and writes the whole reply. */
void gt_suggestions_answer(const gridtune_plugin *table, gt_reader *request, gt_writer *reply);

/* Takes the next suggestion from the body of a reply; false if there is none. */
bool gt_suggestion_read(gt_reader *reader, gridtune_suggestion *suggestion, const char **values);

#endif
