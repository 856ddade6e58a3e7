#include "fake.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct fake_gpu fake_gpus[FAKE_MAX_GPUS];
unsigned fake_count;

const char *fake_text(const struct fake_gpu *gpu, const char *key, const char *fallback)
{
    static char value[512];

    snprintf(value, sizeof(value), "|%s=", key);

    const char *start = strstr(gpu->text, value);
    if (!start)
        return fallback;
    start += strlen(value);
    snprintf(value, sizeof(value), "%.*s", (int)strcspn(start, "|"), start);
    return value;
}

uint64_t fake_number(const struct fake_gpu *gpu, const char *key, uint64_t fallback)
{
    const char *text = fake_text(gpu, key, NULL);

    return text ? strtoull(text, NULL, 0) : fallback;
}

void fake_instance_uuid(const struct fake_gpu *gpu, unsigned instance, uint8_t uuid[16])
{
    memcpy(uuid, gpu->uuid, 16);
    if (instance)
        uuid[15] = (uint8_t)instance;
}

static void read_gpu(struct fake_gpu *gpu)
{
    char *rest;

    gpu->domain = (unsigned)strtoul(fake_text(gpu, "bdf", "0:0:0.0"), &rest, 16);
    gpu->bus = (unsigned)strtoul(rest + 1, &rest, 16);
    gpu->device = (unsigned)strtoul(rest + 1, &rest, 16);
    gpu->function = (unsigned)strtoul(rest + 1, &rest, 16);

    const char *digits = fake_text(gpu, "uuid", "");
    for (size_t i = 0; i < 16 && strlen(digits) == 32; i++)
        gpu->uuid[i] = (uint8_t)strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
}

static void note(const char *runtime)
{
    const char *path = getenv("FAKE_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;

    if (log) {
        fprintf(log, "%s %d\n", runtime, getpid());
        fclose(log);
    }
}

static int act_out(const char *fault)
{
    if (!strcmp(fault, "crash"))
        raise(SIGSEGV);
    if (!strcmp(fault, "exit"))
        exit(0);
    if (!strcmp(fault, "chatter")) {
        for (int i = 0; i < 20000; i++) {
            puts("[device 9]");
            fputs("a warning\n", stderr);
        }
        fflush(stdout);
    }
    if (!strcmp(fault, "hang") || (!strcmp(fault, "daemon") && !fork())) {
        note("waiting");
        signal(SIGTERM, SIG_IGN);
        sleep(100);
        _exit(0);
    }
    if (!strcmp(fault, "daemon"))
        usleep(100000);
    return (int)strtol(fault, NULL, 0);
}

int fake_start(const char *runtime, const char *vendor)
{
    const char *all = getenv("FAKE_GPUS");
    static char copy[64 << 10];
    char variable[32], *rest = copy, *text;

    snprintf(copy, sizeof(copy), "%s", all ? all : "");
    note(runtime);
    for (fake_count = 0; fake_count < FAKE_MAX_GPUS && (text = strsep(&rest, ";")) && *text;) {
        struct fake_gpu gpu = {.text = text};

        read_gpu(&gpu);
        if (!vendor || !strcmp(fake_text(&gpu, "vendor", ""), vendor))
            fake_gpus[fake_count++] = gpu;
    }
    snprintf(variable, sizeof(variable), "FAKE_FAULT_%s", runtime);

    const char *fault = getenv(variable);
    return fault ? act_out(fault) : 0;
}

static unsigned find_entry(const char *entry, size_t length)
{
    if (strncmp(entry, "GPU-", 4) != 0)
        return *entry >= '0' && *entry <= '9' ? (unsigned)strtoul(entry, NULL, 10) : fake_count;

    unsigned index = 0;
    while (index < fake_count &&
           strncmp(fake_text(&fake_gpus[index], "uuid", ""), entry + 4, length - 4) != 0)
        index++;
    return index;
}

void fake_filter(const char *variable)
{
    struct fake_gpu kept[FAKE_MAX_GPUS];
    const char *list = getenv(variable);
    unsigned count = 0;

    if (!list)
        return;
    while (*list && count < FAKE_MAX_GPUS) {
        size_t length = strcspn(list, ",");
        unsigned index = find_entry(list, length);

        if (index >= fake_count)
            break;
        kept[count++] = fake_gpus[index];
        list += length + (list[length] == ',');
    }
    memcpy(fake_gpus, kept, count * sizeof(*kept));
    fake_count = count;
}

bool fake_fails(const char *function, unsigned query)
{
    const char *list = getenv("FAKE_FAILING");
    char whole[128], one[128];

    snprintf(whole, sizeof(whole), " %s ", function);
    snprintf(one, sizeof(one), " %s:%u ", function, query);
    return list && (strstr(list, whole) || strstr(list, one));
}
