/* Sets of hardware threads, in the kernel's two notations. Start from {0}. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

enum {
    MAX_CPUS = 8192,             /* the most that Linux can be built for */
    CPU_SET_TEXT = 5 * MAX_CPUS, /* room for any set in either notation */
};

struct cpu_set {
    uint32_t words[MAX_CPUS / 32];
};

static inline bool cpu_set_has(const struct cpu_set *set, size_t cpu)
{
    return cpu < MAX_CPUS && set->words[cpu / 32] >> cpu % 32 & 1;
}

static inline void cpu_set_add(struct cpu_set *set, size_t cpu)
{
    set->words[cpu / 32] |= 1U << cpu % 32;
}

/* The first member at or after `cpu`, or MAX_CPUS. */
size_t cpu_set_next(const struct cpu_set *set, size_t cpu);
size_t cpu_set_count(const struct cpu_set *set);
void cpu_set_join(struct cpu_set *set, const struct cpu_set *other);
void cpu_set_intersect(struct cpu_set *set, const struct cpu_set *other);

/* "0-3,8" and "0000010f". False for anything else, NULL included. */
bool cpu_set_parse_ranges(const char *text, struct cpu_set *out);
bool cpu_set_parse_mask(const char *text, struct cpu_set *out);
/* `text` has CPU_SET_TEXT bytes. */
void cpu_set_format(const struct cpu_set *set, char *text);
