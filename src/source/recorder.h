/* A source that remembers what another answered, failures too, and answers alike from then on. */
#pragma once

#include "source/source.h"

enum {
    CONFIG_WORD = 4,
};

/* Config space is slow to read, so it may be known word by word. */
struct config_words {
    size_t end; /* reads from here on give nothing */
    uint8_t bytes[CONFIG_SIZE];
    bool known[CONFIG_SIZE / CONFIG_WORD];
};

struct recorded {
    const char *name;
    int lookup_error; /* -ENOENT if it is absent; -ENODATA if only a listing has named it */
    int error;        /* of reading or listing it */
    struct source_status status;
    bool whole; /* a file read to its end, or a directory that was listed */
    char *data; /* the start of a file or a link's target, and a NUL; NULL if not read */
    size_t size;
    struct config_words *config;
    struct recorded *children, *last_child, *sibling;
};

/* Takes `inner` over, even on failure. */
int source_open_recorder(struct source *inner, struct source **out);
/* The source being recorded, for reads that must leave no trace. */
struct source *recorder_inner(struct source *source);
struct recorded *recorder_root(struct source *source);
/* At first, one word of a function's config space brings in all of it. This ends that. */
void recorder_spare_config(struct source *source);

/* A read of what is known; -ENODATA if that is not enough. */
ssize_t config_words_read(const struct config_words *config, size_t offset, void *buffer,
                          size_t size);
