/* The part of PAPI 7's binary interface that this library offers. Clients use PAPI's own header. */
#pragma once

#include <peerlane.h>

enum {
    PAPI_OK = 0,
    PAPI_EINVAL = -1,
    PAPI_ENOMEM = -2,
    PAPI_ESYS = -3,
    PAPI_ECMP = -4,
    PAPI_ENOINIT = -16,
    PAPI_ENOSUPP = -18,
};

enum type_id {
    TYPE_CPU,
    TYPE_CUDA,
    TYPE_ROCM,
    TYPE_COUNT
};

#pragma GCC visibility push(default)
int PAPI_library_init(int version);
int PAPI_is_initialized(void);
int PAPI_thread_init(unsigned long (*thread_id)(void));
void PAPI_shutdown(void);
const char *PAPI_strerror(int error);
int PAPI_enum_dev_type(int modifier, void **handle);
int PAPI_get_dev_type_attr(void *handle, unsigned attr, void *value);
int PAPI_get_dev_attr(void *handle, int id, unsigned attr, void *value);
#pragma GCC visibility pop

/* The rest is internal. All of it returns PAPI's codes. */

/* Attributes are numbered from the first of their type. */
enum {
    CPU_ATTRS = 27,
    CUDA_ATTRS = 21,
    ROCM_ATTRS = 16
};

int cpu_attr(const struct peerlane *system, int id, unsigned attr, void *value);
int cpu_vendor_id(const struct peerlane *system);

int gpu_attr(const struct peerlane *system, enum type_id type, int id, unsigned attr, void *value);
int gpu_count(const struct peerlane *system, enum type_id type);
/* Why the count is 0, if it is. */
void gpu_status(const struct peerlane *system, enum type_id type, char *text, size_t size);

/* Each leaves `value` alone unless it has one to give. */
int give_number(uint64_t number, void *value);
/* A string, or a number or flag as an unsigned int. */
int give_attr(const struct peerlane_record *record, enum peerlane_attr attr, void *value);
