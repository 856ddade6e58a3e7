/* Text to facts. One input may mix several forms, so every importer is offered every line. */
#pragma once

#include "import/lines.h"

struct import {
    struct peerlane *system;
    const char *name; /* of the input, for messages */
    bool understood;  /* some importer found evidence */
    bool empty;
};

struct importer {
    size_t state_size; /* the state starts zeroed */
    void (*take)(struct import *import, void *state, const struct line *line);
    void (*finish)(struct import *import, void *state);
};

extern const struct importer lspci_importer, pair_line_importer;

/* Errors go through model_fail. Text that no importer knows is left for the caller to refuse. */
void import_text(struct import *import, const struct byte_stream *stream);
