/* What lightgbm_team.so exports, beside its stand-in for libgomp's GOMP_parallel. */
#ifndef PLUGINS_LIGHTGBM_TEAM_H
#define PLUGINS_LIGHTGBM_TEAM_H

typedef void team_start(void (*region)(void *), void *data, unsigned n_threads, unsigned flags);

typedef struct team_settings {
    unsigned most_threads; /* that really run a region, however many it asks for */
    team_start *start;     /* libgomp's own function, without which there is one */
} team_settings;

#endif
