/* Memory that is freed all at once. A failure is remembered, so most callers need not report it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

struct arena {
    struct arena_block *blocks;
    bool failed;
};

/* These return NULL when memory runs out. New memory is zeroed. */
void *arena_alloc(struct arena *arena, size_t size);
char *arena_copy(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Returns `items`, moved if need be, with room for one more. Start from NULL and a count of 0. */
void *arena_extend(struct arena *arena, void *items, size_t count, size_t item_size);
void arena_free(struct arena *arena);
