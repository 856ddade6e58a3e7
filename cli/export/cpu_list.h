/* Sets of CPU numbers, from the library's lists such as "0-31,64-95". */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_CPUS = 8192
};

struct cpu_list {
    uint32_t words[MAX_CPUS / 32];
};

/* False if the text is NULL, is no such list, or names no CPU. */
bool cpu_list_parse(const char *text, struct cpu_list *list);
bool cpu_lists_overlap(const struct cpu_list *a, const struct cpu_list *b);
