/* PAPI's entry points. Its interface has no context, so the one loaded machine is global. */
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "interface.h"

enum {
    VERSION_MAJOR = 7,
    ENUM_FIRST = 0,
    ENUM_CPU = 1 << TYPE_CPU,
    MAX_WALKS = 16,
};

enum type_attr {
    PAPI_ID,
    VENDOR_ID,
    NAME,
    COUNT,
    STATUS
};

/* A handle points to one of these. */
static const struct type {
    enum type_id id;
    const char *name;
    unsigned first_attr, attr_count;
} types[TYPE_COUNT] = {
    {TYPE_CPU, "UNKNOWN", 0, CPU_ATTRS},
    {TYPE_CUDA, "NVIDIA", CPU_ATTRS, CUDA_ATTRS},
    {TYPE_ROCM, "AMD/ATI", CPU_ATTRS + CUDA_ATTRS, ROCM_ATTRS},
};

/*
 * An enumeration that is under way. It belongs to the caller's handle variable, whose value alone
 * cannot serve as the cursor: programs pass it uninitialised, perhaps with a stale handle in it.
 */
struct walk {
    uintptr_t variable;
    const void *caller;
    const struct type *at;
    int modifier;
    unsigned session;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool initialized;
static unsigned session; /* counts shutdowns */
static struct peerlane *machine;
static char statuses[TYPE_COUNT][512];
static _Thread_local struct walk walks[MAX_WALKS]; /* the latest first */

int PAPI_library_init(int version)
{
    if (version >> 24 != VERSION_MAJOR)
        return PAPI_EINVAL;
    pthread_mutex_lock(&lock);
    initialized = true;
    pthread_mutex_unlock(&lock);
    return version;
}

int PAPI_is_initialized(void)
{
    pthread_mutex_lock(&lock);
    int state = initialized;
    pthread_mutex_unlock(&lock);
    return state;
}

int PAPI_thread_init(unsigned long (*thread_id)(void))
{
    (void)thread_id; /* every call is safe in threads without it */
    return PAPI_is_initialized() ? PAPI_OK : PAPI_ENOINIT;
}

void PAPI_shutdown(void)
{
    pthread_mutex_lock(&lock);
    peerlane_close(machine);
    machine = NULL;
    initialized = false;
    session++;
    pthread_mutex_unlock(&lock);
}

const char *PAPI_strerror(int error)
{
    static const char *const messages[] = {
        [-PAPI_OK] = "No error",
        [-PAPI_EINVAL] = "Invalid argument",
        [-PAPI_ENOMEM] = "Out of memory",
        [-PAPI_ESYS] = "The machine could not be read",
        [-PAPI_ECMP] = "The value is not known on this machine",
        [-PAPI_ENOINIT] = "PAPI_library_init has not been called",
        [-PAPI_ENOSUPP] = "Not supported",
    };

    return error <= PAPI_OK && error >= PAPI_ENOSUPP ? messages[-error] : NULL;
}

/* Takes the variable's walk out of the table, which leaves the first place free. */
static struct walk take_walk(uintptr_t variable)
{
    size_t i = 0;

    while (i + 1 < MAX_WALKS && walks[i].variable != variable)
        i++;

    struct walk walk = walks[i];
    memmove(&walks[1], &walks[0], i * sizeof(walk));
    return walk;
}

static bool continues(const struct walk *walk, const struct walk *call)
{
    return walk->at && walk->session == call->session &&
           (walk->modifier == call->modifier ||
            (walk->modifier == ENUM_FIRST && call->modifier != ENUM_CPU));
}

static int enumerate(struct walk call, void **handle)
{
    struct walk latest = walks[0], own = take_walk(call.variable);
    const struct type *type = types;

    if (call.modifier != ENUM_FIRST) {
        /* A loop that fills an array passes the next variable each time. */
        if (latest.caller == call.caller && latest.variable + sizeof(*handle) == call.variable &&
            continues(&latest, &call))
            type = latest.at + 1;
        else if (own.variable == call.variable && continues(&own, &call) && *handle == own.at)
            type = own.at + 1;
        while (type < types + TYPE_COUNT && !(call.modifier & 1 << type->id))
            type++;
    }
    call.at = type < types + TYPE_COUNT ? type : NULL;
    walks[0] = call;
    *handle = (void *)call.at;
    return call.at ? PAPI_OK : PAPI_EINVAL;
}

int PAPI_enum_dev_type(int modifier, void **handle)
{
    struct walk call = {
        .variable = (uintptr_t)handle, .caller = __builtin_return_address(0), .modifier = modifier};

    pthread_mutex_lock(&lock);
    call.session = session;
    int error = !initialized ? PAPI_ENOINIT : !handle ? PAPI_EINVAL : enumerate(call, handle);
    pthread_mutex_unlock(&lock);
    return error;
}

static int load_machine(void)
{
    struct peerlane_options *options;

    if (peerlane_options_new(&options))
        return PAPI_ENOMEM;
    peerlane_options_set_parts(options, PEERLANE_PART_DEVICES | PEERLANE_PART_NODES |
                                            PEERLANE_PART_CPU | PEERLANE_PART_GPU_DETAILS);
    peerlane_options_set_runtimes(options, PEERLANE_RUNTIMES_ALL);

    int error = peerlane_open(options, &machine);
    peerlane_options_free(options);
    for (enum type_id type = TYPE_CUDA; !error && type < TYPE_COUNT; type++)
        gpu_status(machine, type, statuses[type], sizeof(statuses[type]));
    return error == -ENOMEM ? PAPI_ENOMEM : error ? PAPI_ESYS : PAPI_OK;
}

/* Checks a query's arguments, and loads the machine for the first one. */
static int prepare(const void *handle, const void *value)
{
    if (!initialized)
        return PAPI_ENOINIT;
    for (size_t i = 0; value && i < TYPE_COUNT; i++)
        if (handle == &types[i])
            return machine ? PAPI_OK : load_machine();
    return PAPI_EINVAL;
}

static int count_of(const struct type *type)
{
    return type->id == TYPE_CPU ? 1 : gpu_count(machine, type->id);
}

static int type_attr(const struct type *type, unsigned attr, void *value)
{
    switch (attr) {
    case PAPI_ID:
        *(int *)value = (int)type->id;
        return PAPI_OK;
    case VENDOR_ID:
        *(int *)value = type->id == TYPE_CPU ? cpu_vendor_id(machine) : 0;
        return PAPI_OK;
    case NAME:
        if (type->id != TYPE_CPU ||
            give_attr(peerlane_system_record(machine), PEERLANE_ATTR_CPU_VENDOR, value))
            *(const char **)value = type->name;
        return PAPI_OK;
    case COUNT:
        *(int *)value = count_of(type);
        return PAPI_OK;
    case STATUS:
        *(const char **)value = count_of(type) ? "Device Initialized" : statuses[type->id];
        return PAPI_OK;
    default:
        return PAPI_ENOSUPP;
    }
}

int PAPI_get_dev_type_attr(void *handle, unsigned attr, void *value)
{
    pthread_mutex_lock(&lock);
    int error = prepare(handle, value);
    if (!error)
        error = type_attr(handle, attr, value);
    pthread_mutex_unlock(&lock);
    return error;
}

static int device_attr(const struct type *type, int id, unsigned attr, void *value)
{
    attr -= type->first_attr;
    if (attr >= type->attr_count)
        return PAPI_ENOSUPP;
    return type->id == TYPE_CPU ? cpu_attr(machine, id, attr, value)
                                : gpu_attr(machine, type->id, id, attr, value);
}

int PAPI_get_dev_attr(void *handle, int id, unsigned attr, void *value)
{
    pthread_mutex_lock(&lock);
    int error = prepare(handle, value);
    if (!error)
        error = device_attr(handle, id, attr, value);
    pthread_mutex_unlock(&lock);
    return error;
}
