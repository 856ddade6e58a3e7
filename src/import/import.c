#include "import/import.h"

#include <errno.h>
#include <stdlib.h>

static const struct importer *const importers[] = {
    &lspci_importer,
    &pair_line_importer,
};

struct run {
    struct import *import;
    void *states[COUNT_OF(importers)];
};

static void offer(void *context, const struct line *line)
{
    struct run *run = context;

    for (size_t i = 0; i < COUNT_OF(importers); i++)
        importers[i]->take(run->import, run->states[i], line);
}

void import_text(struct import *import, const struct byte_stream *stream)
{
    struct run run = {.import = import};

    for (size_t i = 0; i < COUNT_OF(importers); i++)
        if (!(run.states[i] = calloc(1, importers[i]->state_size)))
            model_fail(import->system, -ENOMEM, "out of memory");
    import->empty = !lines_read(import->system, stream, offer, &run);
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (!import->system->error)
            importers[i]->finish(import, run.states[i]);
        free(run.states[i]);
    }
}
