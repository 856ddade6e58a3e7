/* Threads share one loaded system, and load others meanwhile. All must get the same answers. */
#include <pthread.h>

#include "use.h"

enum {
    THREADS = 4
};

static struct peerlane_options *options;
static struct peerlane *shared;

static void *work(void *out)
{
    size_t *sums = out;
    struct peerlane *own;

    sums[0] = use_system(shared);
    if (peerlane_open(options, &own))
        abort();
    sums[1] = use_system(own);
    peerlane_close(own);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    size_t sums[THREADS][2];
    int wrong = 0;

    if (argc != 2 || peerlane_options_new(&options) ||
        peerlane_options_add_input(options, argv[1]) || peerlane_open(options, &shared))
        return 2;
    for (size_t i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, sums[i]))
            return 2;
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++)
        wrong |= sums[i][0] != use_system(shared) || sums[i][1] != sums[i][0];
    peerlane_close(shared);
    peerlane_options_free(options);
    return wrong;
}
