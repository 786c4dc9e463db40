/* The messages between the caller's process and a runner, with one writer and one reader for each.
 *
 * A message is its kind, then its body, field by field. A writer of a whole message writes the kind
 * too. The receiver takes the kind with gt_message_kind_read, and passes the rest to the reader.
 * Texts and arrays that a reader gives point into the message, unless its comment says otherwise.
 * The messages that carry a fitted model are in worker/model_transfer.h, and those of
 * `gridtune check` in conformance/messages.h. */
#ifndef GT_WORKER_PROTOCOL_H
#define GT_WORKER_PROTOCOL_H

#include "base/writer.h"
#include "metric/metric.h"
#include "plugin/model/model.h"
#include "space/candidate.h"

typedef enum gt_message_kind {
    GT_REQUEST_LOAD,        /* the first to a worker: answered by GT_REPLY_INFO */
    GT_REQUEST_FITS,        /* by a GT_REPLY_CELL or GT_REPLY_FAILED_CELL for each cell */
    GT_REQUEST_ESTIMATES,   /* by GT_REPLY_ESTIMATES */
    GT_REQUEST_PREDICTION,  /* by one cell, from the model that the runner fitted or opened last */
    GT_REQUEST_CHECK,       /* by a series of GT_REPLY_CHECK */
    GT_REQUEST_SUGGESTIONS, /* by GT_REPLY_SUGGESTIONS: see worker/suggestions.h */
    GT_REQUEST_OPEN,        /* by a cell with no rows */

    GT_REPLY_INFO, /* the body is plugin/plugin_info.h's */
    GT_REPLY_CELL,
    GT_REPLY_FAILED_CELL,
    GT_REPLY_FAILURE,    /* of a fit with all its cells, or of any other request */
    GT_REPLY_WARNING,    /* a plugin's warning about the cell that comes next */
    GT_REPLY_LAST_WORDS, /* to be shown if no other reply follows */
    GT_REPLY_PAYLOAD,    /* these two come before the cell of a fit that is kept */
    GT_REPLY_MODEL,
    GT_REPLY_ESTIMATES,
    GT_REPLY_CHECK,
    GT_REPLY_SUGGESTIONS
} gt_message_kind;

/* The bytes that have been written, to be read or sent. */
static inline gt_reader gt_message_reader(const gt_writer *message) {
    return (gt_reader){.next = message->bytes, .left = message->size};
}

static inline gt_message_kind gt_message_kind_read(gt_reader *reader) {
    return (gt_message_kind)gt_read_count(reader);
}

/* A plugin's values for one candidate, as a part of the messages below. */
void gt_values_write(gt_writer *writer, const gridtune_value *values, size_t count);
void gt_values_read(gt_reader *reader, gridtune_value *values, size_t count);

/* ---- GT_REQUEST_LOAD: which plugin a worker is to run ---- */

void gt_load_request_write(gt_writer *writer, const gt_source *source);
/* The caller clears the source. From now on, this thread's messages spell options as the sender's
 * do. */
gt_source gt_load_request_read(gt_reader *reader);

/* ---- GT_REQUEST_FITS: a task, which is some fits of one group on one split ----
 *
 * The header comes first. Each fit follows, to the end of the message, with its cells after it. */

typedef struct gt_task_header {
    bool new_split; /* `train` and `held_out` are given; otherwise they are as before */
    bool new_group;
    bool share;         /* memos may outlive a fit */
    bool keep;          /* the model is sent back */
    bool may_keep;      /* the next task may ask for a model of the last fit */
    bool is_fitted;     /* it is such a task: it makes no fit, and gives its own `held_out` */
    bool send_warnings; /* the plugin's warnings are wanted for every cell */
    unsigned outputs;   /* what each cell is to hold */
    uint64_t seed;
    size_t memory;
    size_t lanes;
    gt_host_values host; /* its threshold is not sent: each cell has its own */
    size_t n_classes;
    size_t split; /* these two are for `evaluate` */
    size_t n_scores;
    gt_subset train;
    gt_subset held_out;
} gt_task_header;

void gt_task_header_write(gt_writer *writer, const gt_task_header *header);
gt_task_header gt_task_header_read(gt_reader *reader);

typedef struct gt_fit_request {
    size_t n_cells;
    unsigned supported_outputs;
    bool probabilities; /* the model must be able to give them, whatever its cells hold */
} gt_fit_request;

/* `values` are those to fit at. */
void gt_fit_request_write(gt_writer *writer, gt_fit_request fit, const gridtune_value *values,
                          size_t n_values);
gt_fit_request gt_fit_request_read(gt_reader *reader, gridtune_value *values, size_t n_values);

typedef struct gt_cell_request {
    bool repeat; /* it differs from the cell before in its threshold alone */
    double threshold;
} gt_cell_request;

/* `values` are those to predict for. They are neither written nor read for a repeat. */
void gt_cell_request_write(gt_writer *writer, gt_cell_request cell, const gridtune_value *values,
                           size_t n_values);
gt_cell_request gt_cell_request_read(gt_reader *reader, gridtune_value *values, size_t n_values);

/* ---- GT_REQUEST_ESTIMATES: the memory and time that some fits would take ---- */

/* The values of each fit follow it. */
typedef struct gt_estimate_request {
    size_t n_fits;
    size_t n_rows;
    size_t n_entries;
    size_t n_columns;
    const uint32_t *n_levels; /* of each column, as in a layout; NULL if none holds codes */
    size_t n_classes;
    size_t memory;
    bool probabilities;
} gt_estimate_request;

void gt_estimate_request_write(gt_writer *writer, const gt_estimate_request *request);
gt_estimate_request gt_estimate_request_read(gt_reader *reader);

/* The body of GT_REPLY_ESTIMATES is one of these for each fit. */
void gt_estimate_write(gt_writer *writer, gridtune_demand estimate);
gridtune_demand gt_estimate_read(gt_reader *reader);

/* ---- GT_REQUEST_PREDICTION: new rows for a model that stays in its runner ---- */

void gt_prediction_request_write(gt_writer *writer, unsigned outputs, const gridtune_value *values,
                                 size_t n_values, const gt_frame *frame);
/* Free the frame, which is NULL on failure. */
gt_frame *gt_prediction_request_read(gt_reader *reader, unsigned *outputs, gridtune_value *values,
                                     size_t n_values, GError **error);

/* ---- GT_REQUEST_OPEN: a saved model, for the predictions that follow ---- */

/* `dirs` are searched first for its plugins. */
bool gt_open_request_write(gt_writer *writer, const gt_model *model, const char *dirs,
                           GError **error);
/* Free the model, which is NULL on failure. */
gt_model *gt_open_request_read(gt_reader *reader, GError **error);

/* ---- Replies ---- */

typedef struct gt_cell_reply {
    gt_predictions predictions;
    bool converged;
    double seconds; /* to predict, plus an equal share of the fit that the cell came from */
} gt_cell_reply;

void gt_cell_reply_write(gt_writer *writer, const gt_cell_reply *cell);
/* `cell->predictions` must have the expected shape. Free its numbers with g_free. */
bool gt_cell_reply_read(gt_reader *reader, gt_cell_reply *cell, GError **error);

/* `kind` is GT_REPLY_FAILURE or GT_REPLY_FAILED_CELL. */
void gt_failure_write(gt_writer *writer, gt_message_kind kind, const GError *failure);
/* Sets the error, and returns false. */
bool gt_failure_read(gt_reader *reader, GError **error);

void gt_warning_write(gt_writer *writer, const char *warning);
const char *gt_warning_read(gt_reader *reader);

void gt_last_words_write(gt_writer *writer, const char *text);
const char *gt_last_words_read(gt_reader *reader);

/* Sets the error for a reply that makes no sense, and returns false. */
bool gt_fail_garbled(GError **error);

#endif
