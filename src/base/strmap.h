/* A hash table from strings to pointers. Start from {0}. */
#pragma once

#include "base/arena.h"

struct strmap {
    struct strmap_entry **buckets;
    size_t bucket_count, count;
};

void *strmap_get(const struct strmap *map, const char *key, size_t length);
/* The key is copied and must be new. False when memory runs out. */
bool strmap_add(struct strmap *map, struct arena *arena, const char *key, size_t length,
                void *value);
