/* A learner is one of the models that a search tunes: its plugin, and its space of candidates. */
#ifndef GT_SEARCH_SCHEDULE_LEARNER_H
#define GT_SEARCH_SCHEDULE_LEARNER_H

#include "plugin/host.h"
#include "plugin/plugin_info.h"
#include "space/candidate.h"

typedef struct gt_learner {
    gt_source source;
    gt_plugin_info *info;
    gt_space *space;
    gt_shape shape;
    gt_notes notes;   /* on the data, and on how this model takes it */
    unsigned outputs; /* what each of its cells holds */
    double fit_bytes; /* the most memory that any of its fits so far was estimated to need */
} gt_learner;

static inline void gt_learner_clear(gt_learner *learner) {
    gt_space_free(learner->space);
    gt_plugin_info_free(learner->info);
    gt_notes_clear(&learner->notes);
    gt_source_clear(&learner->source);
    *learner = (gt_learner){0};
}

/* What a model with these values can give. */
static inline unsigned gt_learner_outputs(const gt_learner *learner, const gridtune_value *values) {
    return gt_supported_outputs(learner->info->table.flags,
                                gt_schema_has_probabilities(learner->info->schema, values),
                                learner->space->design->n_classes);
}

#endif
