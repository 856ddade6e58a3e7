/* What the fake libraries share: made-up GPUs and faults, described in the environment. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FAKE_MAX_GPUS = 64
};

struct fake_gpu {
    char *text; /* "|key=value|key=value" */
    unsigned domain, bus, device, function;
    uint8_t uuid[16];
};

extern struct fake_gpu fake_gpus[FAKE_MAX_GPUS];
extern unsigned fake_count;

/* Loads a vendor's GPUs, or all if that is NULL, and acts out the fault. Returns an error code. */
int fake_start(const char *runtime, const char *vendor);
/* Keeps and reorders the GPUs that a list of indices or UUID prefixes names, if it is set. */
void fake_filter(const char *variable);
/* True if this call, or its query with this number, is to fail. */
bool fake_fails(const char *function, unsigned query);
#define FAILS(query) fake_fails(__func__, query)

/* The text is good until the next call. */
const char *fake_text(const struct fake_gpu *gpu, const char *key, const char *fallback);
uint64_t fake_number(const struct fake_gpu *gpu, const char *key, uint64_t fallback);
/* A MIG instance's UUID is its GPU's, with its number, from 1, in the last byte. */
void fake_instance_uuid(const struct fake_gpu *gpu, unsigned instance, uint8_t uuid[16]);
