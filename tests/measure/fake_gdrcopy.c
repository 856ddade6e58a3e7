/* gdrcopy 2.4's calls over ordinary memory. FAKE_GDR is the mapping type, or "no-module". */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum {
    HANDLE = 77
};

struct handle {
    unsigned long h;
};

static int setting_is(const char *value)
{
    const char *setting = getenv("FAKE_GDR");

    return setting && !strcmp(setting, value);
}

void *gdr_open(void)
{
    static int session;

    return setting_is("no-module") ? NULL : &session;
}

int gdr_pin_buffer(void *gdr, unsigned long address, size_t size, uint64_t token, uint32_t space,
                   struct handle *handle)
{
    handle->h = HANDLE;
    return !gdr || address % 65536 || size % 65536 || token || space ? EINVAL : 0;
}

int gdr_map(void *gdr, struct handle handle, void **mapped, size_t size)
{
    *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return gdr && handle.h == HANDLE ? 0 : EINVAL;
}

/* By offset, as a second statement of the layout: the flags are at 36, the type at 40. */
int gdr_get_info_v2(void *gdr, struct handle handle, uint32_t *info)
{
    info[10] = setting_is("device") ? 3 : setting_is("caching") ? 2 : 1;
    info[9] = info[10] == 1 ? 3 : 1;
    return gdr && handle.h == HANDLE ? 0 : EINVAL;
}

int gdr_copy_to_mapping(struct handle handle, void *mapped, const void *from, size_t size)
{
    memcpy(mapped, from, size);
    return handle.h == HANDLE ? 0 : EINVAL;
}

int gdr_copy_from_mapping(struct handle handle, void *to, const void *mapped, size_t size)
{
    memcpy(to, mapped, size);
    return handle.h == HANDLE ? 0 : EINVAL;
}
