/* Looks product names up in pci.ids, which is sorted, so a lookup touches a few pages of it. */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "probe/probe.h"

struct span {
    const char *start, *end;
};

static const char *next_line(const char *at, const char *end)
{
    const char *newline = memchr(at, '\n', (size_t)(end - at));

    return newline ? newline + 1 : end;
}

/* A vendor's line is "VVVV  Name"; a device's has one tab before that. */
static bool scan_entry(const char *line, const char *end, size_t tabs, uint64_t *id)
{
    return end - line > 8 && (!tabs || *line == '\t') &&
           skip_prefix(scan_hex_digits(line + tabs, 4, id), "  ");
}

/* The first line at or after `at` that is an entry of this depth. */
static const char *next_entry(const char *at, const char *end, size_t tabs, uint64_t *id)
{
    while (at < end && !scan_entry(at, end, tabs, id))
        at = next_line(at, end);
    return at;
}

/* The first entry whose ID is at least `wanted`. */
static const char *search(struct span lines, size_t tabs, uint64_t wanted, uint64_t *id)
{
    const char *low = lines.start, *high = lines.end;

    while (high - low > 256) {
        const char *middle = low + (high - low) / 2;
        const char *limit = next_line(high, lines.end);
        const char *entry = next_entry(next_line(middle, limit), limit, tabs, id);

        if (entry < high && *id < wanted)
            low = entry;
        else
            high = middle;
    }
    while ((low = next_entry(low, lines.end, tabs, id)) < lines.end && *id < wanted)
        low = next_line(low, lines.end);
    return low;
}

static int name_length(const char *name, const char *end)
{
    const char *newline = memchr(name, '\n', (size_t)(end - name));

    return (int)((newline ? newline : end) - name);
}

static void name_device(struct peerlane_device *device, struct span database)
{
    struct arena *arena = &device->system->arena;
    uint64_t vendor_id, device_id, id = 0;

    if (!fact_get(&device->facts, PEERLANE_ATTR_VENDOR_ID, &vendor_id) ||
        !fact_get(&device->facts, PEERLANE_ATTR_DEVICE_ID, &device_id))
        return;

    const char *vendor = search(database, 0, vendor_id, &id);
    if (vendor == database.end || id != vendor_id)
        return;
    struct span devices = {.start = next_line(vendor, database.end)};
    devices.end = next_entry(devices.start, database.end, 0, &id);
    const char *product = search(devices, 1, device_id, &id);

    vendor += strlen("VVVV  ");
    int vendor_length = name_length(vendor, database.end);
    if (product < devices.end && id == device_id) {
        product += strlen("\tDDDD  ");
        fact_set_text(&device->facts, PEERLANE_ATTR_NAME,
                      arena_printf(arena, "%.*s %.*s", vendor_length, vendor,
                                   name_length(product, database.end), product),
                      PEERLANE_FROM_DATABASE);
    } else if (!fact_known(&device->facts, PEERLANE_ATTR_NAME)) {
        fact_set_text(
            &device->facts, PEERLANE_ATTR_NAME,
            arena_printf(arena, "%.*s Device %04" PRIx64, vendor_length, vendor, device_id),
            PEERLANE_FROM_INFERENCE);
    }
}

static bool needs_name(const struct peerlane_device *device)
{
    return (device->on_path || device_kind(device) != PEERLANE_KIND_OTHER) &&
           fact_origin(&device->facts, PEERLANE_ATTR_NAME) <= PEERLANE_FROM_INFERENCE;
}

void probe_product_names(struct peerlane *system)
{
    static const char *const paths[] = {"/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids",
                                        "/usr/share/pci.ids"};
    int descriptor = -1;
    struct stat file;

    if (!model_wants(system, PEERLANE_PART_PRODUCTS))
        return;
    for (size_t i = 0; i < COUNT_OF(paths) && descriptor < 0; i++)
        descriptor = open(paths[i], O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;

    char *text = fstat(descriptor, &file)
                     ? MAP_FAILED
                     : mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (text == MAP_FAILED)
        return;
    for (size_t i = 0; i < system->pci_count; i++)
        if (needs_name(system->devices[i]))
            name_device(system->devices[i], (struct span){text, text + file.st_size});
    munmap(text, (size_t)file.st_size);
}
