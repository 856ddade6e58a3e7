// SPDX-License-Identifier: MIT OR GPL-2.0
/* Reads each physical function once. Nothing here writes to a device or wakes one. */
#include "peerlane.h"

#include <linux/bsearch.h>
#include <linux/dmi.h>
#include <linux/iommu.h>
#include <linux/of.h>
#include <linux/pm_runtime.h>
#include <linux/slab.h>
#include <linux/sort.h>

/* Room for functions that arrive between counting and reading. */
#define SPARE_FUNCTIONS 32

static DEFINE_MUTEX(survey_lock);

static u64 address_of(const struct pci_dev *device)
{
    return (u64)(u32)pci_domain_nr(device->bus) << 16 | device->bus->number << 8 | device->devfn;
}

static struct verdict_identity identity_of(const struct pci_dev *device)
{
    return (struct verdict_identity){
        .address = address_of(device),
        .class = device->class >> 8,
        .vendor = device->vendor,
        .device = device->device,
        .subsystem_vendor = device->subsystem_vendor,
        .subsystem = device->subsystem_device,
    };
}

bool survey_is_gpu(const struct pci_dev *device)
{
    struct verdict_identity identity = identity_of(device);

    return !device->is_virtfn && (verdict_is_gpu(&identity) || peerlane_is_extra_gpu(device));
}

/* Keeps a device that is awake from falling asleep, until pm_runtime_put. */
static bool hold_awake(struct pci_dev *device)
{
    unsigned long flags;
    bool active;

    pm_runtime_get_noresume(&device->dev);
    spin_lock_irqsave(&device->dev.power.lock, flags);
    active = pm_runtime_active(&device->dev);
    spin_unlock_irqrestore(&device->dev.power.lock, flags);
    return active && device->current_state != PCI_D3hot && device->current_state != PCI_D3cold;
}

static enum reading read_registers(struct pci_dev *device, struct function *function)
{
    bool wide = verdict_acs_control_offset(device->vendor, device->device) == 8;
    u32 word, control;

    /* Without ACS, one read still shows whether the device answers. */
    if (pci_read_config_dword(device, device->acs_cap ? device->acs_cap + PCI_ACS_CAP : 0, &word) ||
        word == U32_MAX)
        return READ_ALL_ONES;
    if (!device->acs_cap)
        return function->reading;
    control = word >> 16;
    if (wide &&
        (pci_read_config_dword(device, device->acs_cap + 8, &control) || control == U32_MAX))
        return READ_ALL_ONES;
    function->acs_cap = word;
    function->acs_ctl = control;
    return READ_ACS;
}

static void read_acs(struct pci_dev *device, struct function *function)
{
    struct pci_dev *bridge = pci_upstream_bridge(device);

    function->reading = pci_is_pcie(device) && device->cfg_size <= PCI_CFG_SPACE_SIZE
                            ? READ_NO_EXTENDED_CONFIG
                            : READ_NO_ACS;
    if (!device->acs_cap && !function->gpu && !pci_is_bridge(device))
        return;

    bool reachable = !bridge || hold_awake(bridge);
    /* In D3hot a device still answers config reads. */
    bool answers = hold_awake(device) || (device->current_state == PCI_D3hot &&
                                          pm_runtime_status_suspended(&device->dev));
    if (reachable && answers)
        function->reading = read_registers(device, function);
    else if (device->acs_cap)
        function->reading = READ_ASLEEP;
    pm_runtime_put(&device->dev);
    if (bridge)
        pm_runtime_put(&bridge->dev);
}

static enum verdict_iommu mode_of(const struct iommu_domain *domain)
{
    switch (domain->type) {
    case IOMMU_DOMAIN_IDENTITY:
        return MODE_IDENTITY;
    case IOMMU_DOMAIN_DMA:
    case IOMMU_DOMAIN_DMA_FQ:
        return MODE_TRANSLATED_DMA;
    case IOMMU_DOMAIN_BLOCKED:
        return MODE_BLOCKED;
    case IOMMU_DOMAIN_UNMANAGED:
#ifdef IOMMU_DOMAIN_NESTED
    case IOMMU_DOMAIN_NESTED:
#endif
        return MODE_TRANSLATED;
    default:
        return MODE_UNKNOWN;
    }
}

/* Runs under the group's lock, which keeps VFIO from freeing the domain. Any member will do. */
static int read_domain(struct device *member, void *data)
{
    const struct iommu_domain *domain = iommu_get_domain_for_dev(member);
    struct function *function = data;

    function->settled = domain;
    if (domain)
        function->iommu = mode_of(domain);
    return 1;
}

static void read_iommu(struct pci_dev *device, struct function *function)
{
    struct device *above_root = pci_find_host_bridge(device->bus)->dev.parent;
    struct iommu_group *group = iommu_group_get(&device->dev);

    /* DMA from behind VMD carries the VMD endpoint's identity. */
    if (!group && above_root && dev_is_pci(above_root))
        group = iommu_group_get(above_root);
    function->group = group ? iommu_group_id(group) : -1;
    if (group)
        iommu_group_for_each_dev(group, function, read_domain);
    iommu_group_put(group);
}

struct walk {
    struct survey *survey;
    unsigned int room;
};

static int count_function(struct device *generic, void *data)
{
    struct walk *walk = data;

    walk->room += !to_pci_dev(generic)->is_virtfn;
    return 0;
}

static int read_function(struct device *generic, void *data)
{
    struct pci_dev *device = to_pci_dev(generic), *bridge = pci_upstream_bridge(device);
    struct walk *walk = data;

    if (device->is_virtfn)
        return 0;
    if (walk->survey->count == walk->room)
        return -EAGAIN;

    struct function *function = &walk->survey->functions[walk->survey->count++];
    *function = (struct function){
        .identity = identity_of(device),
        .parent_address = bridge ? address_of(bridge) : 0,
        .on_root_bus = !bridge,
        .express = pci_is_pcie(device),
        .port_type = pci_pcie_type(device),
        .ats = device->ats_enabled,
        .gpu = survey_is_gpu(device),
        .has_driver = READ_ONCE(generic->links.status) == DL_DEV_DRIVER_BOUND,
    };
    read_acs(device, function);
    read_iommu(device, function);
    cond_resched();
    return 0;
}

/* The address is a function's first member, so this also compares a bare address with one. */
static int compare_addresses(const void *a, const void *b)
{
    u64 first = *(const u64 *)a, second = *(const u64 *)b;

    return (first > second) - (first < second);
}

static bool firmware_shows_guest(void)
{
#ifdef CONFIG_X86
    if (boot_cpu_has(X86_FEATURE_HYPERVISOR))
        return true;
#endif
    return verdict_names_hypervisor(dmi_get_system_info(DMI_SYS_VENDOR) ?: "",
                                    dmi_get_system_info(DMI_PRODUCT_NAME) ?: "") ||
           of_machine_is_compatible("linux,dummy-virt") || of_machine_is_compatible("qemu,pseries");
}

static bool function_shows_guest(const struct function *function)
{
    u64 address = function->identity.address;

    /* Hyper-V puts each device that it passes through alone in a domain of its own. */
    return verdict_is_emulated(&function->identity) ||
           (function->gpu && address && !(address & 0xffff));
}

/* A new device joins its group a moment after it appears, and on Arm only when a driver binds. */
static void settle_groupless(struct survey *survey)
{
    bool any_group = false;

    for (unsigned int i = 0; i < survey->count; i++)
        any_group |= survey->functions[i].group >= 0;
    for (unsigned int i = 0; i < survey->count; i++) {
        struct function *function = &survey->functions[i];

        if (function->group < 0 && (!any_group || function->has_driver)) {
            function->iommu = IS_ENABLED(CONFIG_IOMMU_API) ? MODE_NONE : MODE_UNAVAILABLE;
            function->settled = true;
        }
    }
}

static int conclude(struct survey *survey)
{
    sort(survey->functions, survey->count, sizeof(struct function), compare_addresses, NULL);
    settle_groupless(survey);
    survey->guest = firmware_shows_guest();
    for (unsigned int i = 0; i < survey->count; i++) {
        struct function *function = &survey->functions[i];

        if (!function->on_root_bus)
            function->parent = bsearch(&function->parent_address, survey->functions, i,
                                       sizeof(struct function), compare_addresses);
        survey->guest |= function_shows_guest(function);
        if (!function->gpu)
            continue;
        /* It left and came back while the bus was being walked. */
        if (i && !compare_addresses(function, function - 1))
            continue;
        if (survey->gpu_count == VERDICT_MAX_GPUS)
            return -E2BIG;
        survey->gpus[survey->gpu_count++] = function;
    }
    survey->guest &= !peerlane_assume_bare_metal;
    return 0;
}

struct survey *survey_take(void)
{
    struct walk walk = {};
    int error;

    bus_for_each_dev(&pci_bus_type, NULL, &walk, count_function);
    if (walk.room > MAX_FUNCTIONS)
        return ERR_PTR(-E2BIG);
    walk.room += SPARE_FUNCTIONS;
    walk.survey = kvzalloc(struct_size(walk.survey, functions, walk.room), GFP_KERNEL_ACCOUNT);
    if (!walk.survey)
        return ERR_PTR(-ENOMEM);

    error = mutex_lock_killable(&survey_lock);
    if (!error) {
        error = bus_for_each_dev(&pci_bus_type, NULL, &walk, read_function);
        mutex_unlock(&survey_lock);
    }
    error = error ?: conclude(walk.survey);
    if (error)
        kvfree(walk.survey);
    return error ? ERR_PTR(error) : walk.survey;
}

void survey_wait(void)
{
    mutex_lock(&survey_lock);
    mutex_unlock(&survey_lock);
}
