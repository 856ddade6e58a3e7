/* Questions about the inventory whose answers are no single fact. */
#include <errno.h>
#include <string.h>

#include "base/cpu_set.h"
#include "model/model.h"

/* The runtime through which each vendor's GPUs give their attributes. */
static const struct vendor {
    unsigned id;
    const char *runtime, *unasked, *hidden, *broken;
} vendors[] = {
    {VENDOR_NVIDIA, "cuda", "the attributes come from CUDA, which was not asked",
     "CUDA shows none of these GPUs to this process", "CUDA crashed or hung when it was asked"},
    {VENDOR_ATI, "hsa", "the kernel's KFD topology shows none of these GPUs, and HSA was not asked",
     "neither the kernel's KFD topology nor HSA shows these GPUs to this process",
     "HSA crashed or hung when it was asked"},
    {VENDOR_INTEL, "ze", "the attributes come from Level Zero, which was not asked",
     "Level Zero shows none of these GPUs to this process",
     "Level Zero crashed or hung when it was asked"},
};

static bool lists_cpu(const struct peerlane_record *record, unsigned cpu)
{
    struct cpu_set cpus;

    return cpu_set_parse_ranges(fact_text(record, PEERLANE_ATTR_CPUS), &cpus) &&
           cpu_set_has(&cpus, cpu);
}

int peerlane_cpu_node(const struct peerlane *system, unsigned cpu, unsigned *out)
{
    struct record_list nodes = fact_list(&system->facts, PEERLANE_ATTR_NUMA);

    if (fact_known(&system->facts, PEERLANE_ATTR_CPUS) && !lists_cpu(&system->facts, cpu))
        return -ERANGE;
    for (size_t i = 0; i < nodes.count; i++) {
        if (lists_cpu(nodes.items[i], cpu)) {
            *out = (unsigned)fact_or(nodes.items[i], PEERLANE_ATTR_NUMA_ID, 0);
            return 0;
        }
    }
    return -ENODATA;
}

static bool is_described(const struct peerlane_record *gpu)
{
    struct record_list partitions = fact_list(gpu, PEERLANE_ATTR_PARTITIONS);

    for (size_t i = 0; i < partitions.count; i++)
        if (fact_known(partitions.items[i], PEERLANE_ATTR_COMPUTE_UNITS))
            return true;
    return fact_known(gpu, PEERLANE_ATTR_COMPUTE_UNITS);
}

/* What keeps every runtime from a GPU, or NULL. */
static const char *obstacle(const struct peerlane_record *gpu)
{
    const char *driver = fact_text(gpu, PEERLANE_ATTR_DRIVER);

    if (fact_is(gpu, PEERLANE_ATTR_LOST, true))
        return "the GPU has fallen off the bus";
    if (driver && !*driver)
        return "no kernel driver is bound to the GPU";
    if (fact_contains(gpu, PEERLANE_ATTR_DRIVER, "vfio"))
        return "the GPU is bound to VFIO, for a virtual machine";
    if (fact_contains(gpu, PEERLANE_ATTR_DRIVER, "nouveau"))
        return "the GPU is bound to nouveau, and CUDA needs NVIDIA's own driver";
    return NULL;
}

static const char *runtime_status(const struct peerlane *system, const struct vendor *vendor)
{
    struct record_list runtimes = fact_list(&system->facts, PEERLANE_ATTR_RUNTIMES);

    for (size_t i = 0; i < runtimes.count; i++) {
        const char *id = fact_text(runtimes.items[i], PEERLANE_ATTR_RUNTIME_ID);
        const char *status = fact_text(runtimes.items[i], PEERLANE_ATTR_RUNTIME_STATUS);
        const char *detail = fact_text(runtimes.items[i], PEERLANE_ATTR_RUNTIME_DETAIL);

        if (!id || !status || strcmp(id, vendor->runtime) != 0)
            continue;
        if (!strcmp(status, "crashed") || !strcmp(status, "hung"))
            return vendor->broken;
        return detail && strcmp(status, "ok") != 0 ? detail : vendor->hidden;
    }
    return vendor->unasked;
}

static const char *status_of(const struct peerlane *system, const struct vendor *vendor)
{
    const char *blocked = NULL;
    bool reachable = false, unidentified = false;

    for (size_t i = 0; i < system->device_count; i++) {
        const struct peerlane_device *device = system->devices[i];

        if (device_kind(device) != PEERLANE_KIND_GPU)
            continue;
        unidentified = unidentified || !fact_known(&device->facts, PEERLANE_ATTR_VENDOR_ID);
        if (!device_is_vendor(device, vendor->id))
            continue;
        if (is_described(&device->facts))
            return "ok";
        blocked = obstacle(&device->facts);
        reachable = reachable || !blocked;
    }
    if (reachable)
        return runtime_status(system, vendor);
    if (blocked)
        return blocked;
    if (unidentified)
        return "not known: the evidence does not name the vendor of every GPU";
    return fact_known(&system->facts, PEERLANE_ATTR_DEVICES_MISSING) || !system->pci_count
               ? "no GPU of this vendor was found, but the evidence may lack devices"
               : "no GPU of this vendor is on the PCI bus";
}

const char *peerlane_vendor_status(const struct peerlane *system, unsigned vendor_id)
{
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (vendors[i].id == vendor_id)
            return status_of(system, &vendors[i]);
    return NULL;
}
