#include "worker/prepared_split.h"

#include "base/memory.h"
#include "plugin/host.h"

static void forget_rows(gt_prepared_split *split) {
    g_clear_pointer(&split->prepared, gt_rows_free);
    g_clear_pointer(&split->held_out, gt_rows_free);
    g_clear_pointer(&split->recipe, gt_recipe_free);
    g_clear_pointer(&split->class_weights, g_free);
    g_clear_pointer(&split->weights, g_free);
    g_free(split->untrained.labels);
    split->untrained = (gt_untrained_classes){0};
}

void gt_prepared_split_clear(gt_prepared_split *split) {
    forget_rows(split);
    gt_writer_clear(&split->indices);
}

void gt_prepared_split_assign(gt_prepared_split *split, gt_subset train, gt_subset held_out) {
    gt_prepared_split_clear(split);
    size_t n_train = train.rows ? train.n_rows : 0;
    size_t n_held_out = held_out.rows ? held_out.n_rows : 0;
    gt_write_array(&split->indices, train.rows, n_train, sizeof *train.rows);
    gt_write_array(&split->indices, held_out.rows, n_held_out, sizeof *held_out.rows);
    gt_reader copy = gt_message_reader(&split->indices);
    split->train_rows = (gt_subset){.n_rows = train.n_rows};
    split->held_out_rows = (gt_subset){.n_rows = held_out.n_rows};
    if (n_train > 0)
        split->train_rows.rows = gt_read_array(&copy, n_train, sizeof *train.rows);
    if (n_held_out > 0)
        split->held_out_rows.rows = gt_read_array(&copy, n_held_out, sizeof *held_out.rows);
}

bool gt_prepared_split_is_current(const gt_prepared_split *split, const gt_task_header *task) {
    return split->recipe && split->scale == task->host.scale &&
           split->keep == (task->keep || task->may_keep) &&
           split->weighting == task->host.weighting &&
           (split->weighting != GT_WEIGHTS_GIVEN ||
            memcmp((const void *)split->class_weights, (const void *)task->host.class_weights,
                   task->n_classes * sizeof(double)) == 0);
}

static bool weigh_classes(gt_prepared_split *split, uint32_t flags, const gt_task_header *task,
                          GError **error) {
    const gridtune_rows *rows = split->prepared;
    split->train = *rows;
    if (task->host.weighting == GT_WEIGHTS_NONE)
        return true;
    split->class_weights = GT_NEW(double, task->n_classes, error);
    if (!split->class_weights)
        return false;
    if (task->host.weighting == GT_WEIGHTS_GIVEN)
        memcpy(split->class_weights, task->host.class_weights, task->n_classes * sizeof(double));
    else
        gt_inverse_class_weights(rows, task->n_classes, split->class_weights);
    if (flags & GRIDTUNE_CLASS_WEIGHTS)
        return true;
    split->weights = GT_NEW(double, rows->n_rows, error);
    if (!split->weights)
        return false;
    split->train.weights = split->weights;
    gt_fold_class_weights(rows, split->class_weights, split->weights);
    return true;
}

static bool prepare_rows(gt_prepared_split *split, const gt_frame *frame, uint32_t flags,
                         GError **error) {
    if (!gt_writer_check(&split->indices, error))
        return false;
    split->recipe = (split->keep ? gt_recipe_learn : gt_recipe_learn_for_frame)(
        frame, split->train_rows, flags, split->scale, error);
    if (!split->recipe)
        return false;
    split->prepared = gt_recipe_training_rows(split->recipe, frame, split->train_rows, error);
    if (!split->prepared)
        return false;
    if (!gt_untrained_find(&split->untrained, frame->y, split->train_rows.rows,
                           split->train_rows.n_rows, frame->design->n_classes, error))
        return false;
    split->held_out = gt_recipe_apply(split->recipe, frame, split->held_out_rows, error);
    return split->held_out != NULL;
}

bool gt_prepared_split_prepare(gt_prepared_split *split, const gt_frame *frame, uint32_t flags,
                               const gt_task_header *task, GError **error) {
    forget_rows(split);
    split->scale = task->host.scale;
    split->keep = task->keep || task->may_keep;
    split->weighting = task->host.weighting;
    if (!prepare_rows(split, frame, flags, error) || !weigh_classes(split, flags, task, error)) {
        forget_rows(split);
        return false;
    }
    return true;
}
