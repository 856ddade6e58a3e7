/* Finds a device by any of its names. */
#include <errno.h>
#include <strings.h>

#include "base/text.h"
#include "model/model.h"

/* Besides lspci's spelling: udev's "pci-" prefix, and NVIDIA's "PCI:0000:05:00". */
static bool parse_address(const char *name, pci_address *out)
{
    uint64_t domain, bus, slot;
    const char *rest;

    if (!strncasecmp(name, "pci", 3) && (name[3] == ':' || name[3] == '-' || name[3] == '@'))
        name += 4;
    if ((rest = address_scan(name, out)))
        return !*rest;

    rest = scan_hex(skip_prefix(scan_hex(name, &bus), ":"), &slot);
    domain = 0;
    if (rest && *rest == ':') {
        domain = bus;
        bus = slot;
        rest = scan_hex(rest + 1, &slot);
    }
    /* Without a domain, "3:0" would read as a device file's major and minor. */
    if (!rest || *rest || rest - name < (int)sizeof("0000:0:0") - 1 || domain > UINT32_MAX ||
        bus > 0xff || slot > 0x1f)
        return false;
    *out = address_make((uint32_t)domain, (unsigned)bus, (unsigned)slot << 3);
    return true;
}

bool peerlane_device_has_name(const struct peerlane_device *device, const char *name)
{
    const char *label = fact_text(&device->facts, PEERLANE_ATTR_LABEL);
    pci_address address;

    if (parse_address(name, &address))
        return device->on_pci && device->address == address;
    return label && !strcasecmp(label, name);
}

int peerlane_find(const struct peerlane *system, const char *name,
                  const struct peerlane_device **out)
{
    *out = NULL;
    for (size_t i = 0; i < system->device_count; i++) {
        if (!peerlane_device_has_name(system->devices[i], name))
            continue;
        if (*out) {
            *out = NULL;
            return -ENOTUNIQ;
        }
        *out = system->devices[i];
    }
    return *out ? 0 : -ENODEV;
}
