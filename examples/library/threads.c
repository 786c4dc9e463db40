/* Runs two searches at once, on one table.   Usage: threads heart.csv */
#include <gridtune/gridtune.h>
#include <pthread.h>
#include <stdio.h>

typedef struct job {
    const char *model;
    const char *values;
    const gridtune_data *data;
    gridtune_result *result;
    gridtune_error *error;
} job;

static void *search(void *argument) {
    job *own = argument;
    gridtune_param_search(own->model, "class ~ .", own->data, own->values, NULL, &own->result,
                          &own->error);
    return NULL;
}

int main(int argc, char **argv) {
    gridtune_error *error = NULL;
    gridtune_data *data = NULL;
    if (gridtune_data_read(argc > 1 ? argv[1] : "heart.csv", NULL, &data, &error)) {
        fprintf(stderr, "%s\n", gridtune_error_message(error));
        gridtune_error_free(error);
        return 1;
    }

    job jobs[] = {{.model = "svm", .values = "cost=2^-3:3", .data = data},
                  {.model = "knn", .values = "k=1:25:2", .data = data}};
    pthread_t other;
    bool failed = pthread_create(&other, NULL, search, &jobs[0]) != 0;
    if (!failed) {
        search(&jobs[1]);
        pthread_join(other, NULL);
    }

    for (job *done = jobs; done < jobs + 2; done++) {
        if (done->error)
            fprintf(stderr, "%s: %s\n", done->model, gridtune_error_message(done->error));
        else if (done->result)
            printf("%s: %s, error %.4f\n", done->model, gridtune_result_params(done->result),
                   gridtune_result_score(done->result));
        failed |= done->error != NULL;
        gridtune_result_free(done->result);
        gridtune_error_free(done->error);
    }
    gridtune_data_free(data);
    return failed;
}
