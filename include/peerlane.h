/* SPDX-License-Identifier: MIT */
/*
 * Peerlane: which GPUs a Linux machine has, and how data moves between them.
 *
 * Calls that can fail return 0 or a negative errno value. A loaded system never changes, so
 * threads may share it. Devices, records and strings live as long as the object they came from.
 * Strings are valid UTF-8 without control codes. Enums only grow.
 */
#ifndef PEERLANE_H
#define PEERLANE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct peerlane;         /* one machine */
struct peerlane_options; /* what to load, and from where */
struct peerlane_device;  /* a PCI function, or a GPU that has no PCI address */
struct peerlane_record;  /* typed attributes of the machine, a device, or a part of either */
struct peerlane_route;   /* how two devices reach each other */

const char *peerlane_version(void);
/* Gives other text, such as a path, the same guarantee in place: what is unsafe becomes "?". */
void peerlane_make_printable(char *text);

/* ---- Loading: peerlane_open(3) ---- */

/* Loading costs only what is asked for. Text evidence is always read whole. */
enum peerlane_part {
    PEERLANE_PART_DEVICES = 1 << 0,    /* every PCI function, its kind and its label */
    PEERLANE_PART_GPU_ROUTES = 1 << 1, /* registers and IOMMU modes on the GPUs' paths */
    PEERLANE_PART_NIC_ROUTES = 1 << 2,
    PEERLANE_PART_SSD_ROUTES = 1 << 3,
    PEERLANE_PART_PRODUCTS = 1 << 4,    /* product names, from the system's pci.ids */
    PEERLANE_PART_NODES = 1 << 5,       /* device files, interface names, UUIDs and partitions */
    PEERLANE_PART_CPU = 1 << 6,         /* CPUs, caches and NUMA nodes */
    PEERLANE_PART_GPU_DETAILS = 1 << 7, /* what the kernel's drivers say of each GPU */
    PEERLANE_PART_KERNEL = 1 << 8,      /* the command line, the modules and the log */
    PEERLANE_PART_MEMORY = 1 << 9,      /* mappings, coherence and shared virtual memory */
    PEERLANE_PART_PACKAGES = 1 << 10,   /* the cores of each socket; needs the CPU part */
    PEERLANE_PART_ALL = 0xffff,         /* the default */
};

enum peerlane_level {
    PEERLANE_LEVEL_ERROR,   /* why a call failed */
    PEERLANE_LEVEL_WARNING, /* something about the evidence that the user should know */
};

/* Vendor libraries. They are asked in a child process with a time limit. */
enum peerlane_runtimes {
    PEERLANE_RUNTIMES_NONE,      /* the default */
    PEERLANE_RUNTIMES_IF_NEEDED, /* for a device's name, or to clear an NVIDIA pair of a finding */
    PEERLANE_RUNTIMES_ALL,
};

typedef void peerlane_log_fn(void *data, enum peerlane_level level, const char *message);

int peerlane_options_new(struct peerlane_options **out);
void peerlane_options_free(struct peerlane_options *options);
/* A root directory, an archive or text; "-" is standard input. With any, the host is not read. */
int peerlane_options_add_input(struct peerlane_options *options, const char *path);
/* "bare-metal", "iommu=MODE" or "gpu=VVVV:DDDD"; -EINVAL for anything else. */
int peerlane_options_assume(struct peerlane_options *options, const char *assumption);
/* Also loads the path of the device with this name, whatever its kind. */
int peerlane_options_add_device(struct peerlane_options *options, const char *name);
void peerlane_options_set_parts(struct peerlane_options *options, unsigned parts);
/* Also reads devices that a read wakes from suspend. */
void peerlane_options_set_wake(struct peerlane_options *options, bool wake);
void peerlane_options_set_runtimes(struct peerlane_options *options,
                                   enum peerlane_runtimes runtimes);
void peerlane_options_set_log(struct peerlane_options *options, peerlane_log_fn *log, void *data);

/*
 * NULL options load this host. Fails with -EBADMSG for input that is not understood, -EFBIG for
 * input over a limit, -ENOMEM, or the error of opening an input; the log function gets the cause.
 */
int peerlane_open(const struct peerlane_options *options, struct peerlane **out);
void peerlane_close(struct peerlane *system);

/* ---- Devices: peerlane_find(3) ---- */

enum peerlane_kind {
    PEERLANE_KIND_OTHER,
    PEERLANE_KIND_GPU,
    PEERLANE_KIND_DISPLAY, /* a BMC or emulated adapter */
    PEERLANE_KIND_ACCELERATOR,
    PEERLANE_KIND_NIC,
    PEERLANE_KIND_SSD,
};

/* In order of PCI address; devices without one come last. NULL past the end. */
size_t peerlane_device_count(const struct peerlane *system);
const struct peerlane_device *peerlane_device_at(const struct peerlane *system, size_t index);
/* -ENODEV if nothing has this name, -ENOTUNIQ if several devices do. */
int peerlane_find(const struct peerlane *system, const char *name,
                  const struct peerlane_device **out);
bool peerlane_device_has_name(const struct peerlane_device *device, const char *name);
enum peerlane_kind peerlane_device_kind(const struct peerlane_device *device);
/* The bridge above; NULL on a root bus or where it is not known (see PEERLANE_ATTR_ROOT_BUS). */
const struct peerlane_device *peerlane_device_parent(const struct peerlane_device *device);

/* ---- Attributes: peerlane_get_u64(3), peerlane-attributes(7) ---- */

enum peerlane_attr {
    /* The machine. */
    PEERLANE_ATTR_LIVE = 0x000,
    PEERLANE_ATTR_PLATFORM,
    PEERLANE_ATTR_ZEN,
    PEERLANE_ATTR_GUEST,
    PEERLANE_ATTR_GUEST_SIGN,
    PEERLANE_ATTR_DEVICES_MISSING,
    PEERLANE_ATTR_NUMA_NODE_COUNT,
    PEERLANE_ATTR_ASSUMPTIONS,
    PEERLANE_ATTR_ASSUMPTION,
    PEERLANE_ATTR_CPU_PACKAGES,

    /* Any device. */
    PEERLANE_ATTR_KIND = 0x100,
    PEERLANE_ATTR_LABEL,
    PEERLANE_ATTR_BDF,
    PEERLANE_ATTR_VENDOR_ID,
    PEERLANE_ATTR_DEVICE_ID,
    PEERLANE_ATTR_SUBSYSTEM_VENDOR_ID,
    PEERLANE_ATTR_SUBSYSTEM_ID,
    PEERLANE_ATTR_CLASS,
    PEERLANE_ATTR_NAME,
    PEERLANE_ATTR_DRIVER,
    PEERLANE_ATTR_NUMA_NODE,
    PEERLANE_ATTR_LOCAL_CPUS,
    PEERLANE_ATTR_INTEGRATED,
    PEERLANE_ATTR_PHYSICAL_FUNCTION,
    PEERLANE_ATTR_LOST,
    PEERLANE_ATTR_IOMMU_GROUP,
    PEERLANE_ATTR_IOMMU_MODE,
    PEERLANE_ATTR_NVSWITCH,

    /* PCI Express registers. */
    PEERLANE_ATTR_ROOT_BUS = 0x200,
    PEERLANE_ATTR_SECONDARY_BUS,
    PEERLANE_ATTR_SUBORDINATE_BUS,
    PEERLANE_ATTR_PORT_TYPE,
    PEERLANE_ATTR_ON_CARD,
    PEERLANE_ATTR_ACS,
    PEERLANE_ATTR_ACS_CAP,
    PEERLANE_ATTR_ACS_CTL,
    PEERLANE_ATTR_ACS_CTL_OFFSET,
    PEERLANE_ATTR_ATS,
    PEERLANE_ATTR_PRI,
    PEERLANE_ATTR_PASID,
    PEERLANE_ATTR_LINK_SPEED,
    PEERLANE_ATTR_LINK_WIDTH,
    PEERLANE_ATTR_LINK_MAX_SPEED,
    PEERLANE_ATTR_LINK_MAX_WIDTH,
    PEERLANE_ATTR_MAX_PAYLOAD,
    PEERLANE_ATTR_ATOMICS_ROUTING,
    PEERLANE_ATTR_ATOMICS_COMPLETER,
    PEERLANE_ATTR_ATOMICS_BLOCKED,
    PEERLANE_ATTR_VF_COUNT,
    PEERLANE_ATTR_VF_OFFSET,
    PEERLANE_ATTR_VF_STRIDE,
    PEERLANE_ATTR_BARS,
    PEERLANE_ATTR_BAR_INDEX,
    PEERLANE_ATTR_BAR_ADDRESS,
    PEERLANE_ATTR_BAR_SIZE,
    PEERLANE_ATTR_BAR_PREFETCHABLE,
    PEERLANE_ATTR_BAR_POSSIBLE_SIZES,

    /* What a driver or a log says about a device's peers. */
    PEERLANE_ATTR_PEERS = 0x300,
    PEERLANE_ATTR_PEER_BDF,
    PEERLANE_ATTR_PEER_FABRIC,
    PEERLANE_ATTR_PEER_PERMISSION,
    PEERLANE_ATTR_PEER_DISTANCE,
#include "parts/cpu.attrs.h"
#include "parts/evidence.attrs.h"
#include "parts/memory.attrs.h"
#include "parts/module.attrs.h"
#include "parts/names.attrs.h"
#include "parts/runtimes.attrs.h"
};

enum peerlane_type {
    PEERLANE_TYPE_U64,
    PEERLANE_TYPE_STR,
    PEERLANE_TYPE_BOOL,
    PEERLANE_TYPE_WORD, /* an enum: _u64 gives its value, _str its name */
    PEERLANE_TYPE_LIST, /* of records */
};

/* Where a value came from, or why there is none. */
enum peerlane_origin {
    PEERLANE_MISSING_NO_EVIDENCE,
    PEERLANE_MISSING_DENIED,
    PEERLANE_MISSING_ASLEEP,
    PEERLANE_MISSING_NOT_SHOWN,
    PEERLANE_MISSING_NO_EXTENDED_CONFIG,
    PEERLANE_MISSING_MISREAD,
    PEERLANE_MISSING_GARBLED,
    PEERLANE_MISSING_LOST,
    PEERLANE_FROM_ASSUMPTION = 0x40,
    PEERLANE_FROM_INFERENCE,
    PEERLANE_FROM_LOG,
    PEERLANE_FROM_TEXT,
    PEERLANE_FROM_DATABASE,
    PEERLANE_FROM_FILE,
    PEERLANE_FROM_CONFIG,
    PEERLANE_FROM_RUNTIME,
    PEERLANE_FROM_MODULE,
};

enum peerlane_port_type {
    PEERLANE_PORT_CONVENTIONAL, /* not PCI Express */
    PEERLANE_PORT_ENDPOINT,
    PEERLANE_PORT_INTEGRATED,
    PEERLANE_PORT_ROOT,
    PEERLANE_PORT_UPSTREAM,
    PEERLANE_PORT_DOWNSTREAM,
    PEERLANE_PORT_PCI_BRIDGE,
};

enum peerlane_feature {
    PEERLANE_FEATURE_ABSENT,
    PEERLANE_FEATURE_DISABLED,
    PEERLANE_FEATURE_ENABLED,
};

enum peerlane_platform {
    PEERLANE_PLATFORM_OTHER,
    PEERLANE_PLATFORM_INTEL,
    PEERLANE_PLATFORM_AMD,
    PEERLANE_PLATFORM_ARM,
    PEERLANE_PLATFORM_POWER,
};

enum peerlane_iommu_mode {
    PEERLANE_IOMMU_UNKNOWN,
    PEERLANE_IOMMU_IDENTITY,
    PEERLANE_IOMMU_NONE,
    PEERLANE_IOMMU_TRANSLATED_DMA,
    PEERLANE_IOMMU_TRANSLATED,
    PEERLANE_IOMMU_BLOCKED,
    PEERLANE_IOMMU_UNAVAILABLE,
};

/* Walks the attribute table; -ERANGE past its end. */
int peerlane_attr_at(size_t index, enum peerlane_attr *out);
/* NULL, or -EINVAL, for a number that is no attribute. The unit is "" where there is none. */
const char *peerlane_attr_name(enum peerlane_attr attr);
const char *peerlane_attr_symbol(enum peerlane_attr attr); /* its name in this header */
const char *peerlane_attr_unit(enum peerlane_attr attr);
const char *peerlane_attr_description(enum peerlane_attr attr);
int peerlane_attr_type(enum peerlane_attr attr, enum peerlane_type *out);
/* The name of one value of a WORD attribute; NULL past the last. */
const char *peerlane_attr_word(enum peerlane_attr attr, uint64_t value);

const struct peerlane_record *peerlane_system_record(const struct peerlane *system);
const struct peerlane_record *peerlane_device_record(const struct peerlane_device *device);

/* -EINVAL: wrong type. -ERANGE: wrong index. -ENODATA: not known. -EACCES: needs privilege. */
int peerlane_record_u64(const struct peerlane_record *record, enum peerlane_attr attr,
                        uint64_t *out);
int peerlane_record_str(const struct peerlane_record *record, enum peerlane_attr attr,
                        const char **out);
int peerlane_record_bool(const struct peerlane_record *record, enum peerlane_attr attr, bool *out);
int peerlane_record_count(const struct peerlane_record *record, enum peerlane_attr attr,
                          size_t *out);
int peerlane_record_item(const struct peerlane_record *record, enum peerlane_attr attr,
                         size_t index, const struct peerlane_record **out);
enum peerlane_origin peerlane_record_origin(const struct peerlane_record *record,
                                            enum peerlane_attr attr);

/* The same, on a device's own record. */
int peerlane_get_u64(const struct peerlane_device *device, enum peerlane_attr attr, uint64_t *out);
int peerlane_get_str(const struct peerlane_device *device, enum peerlane_attr attr,
                     const char **out);
int peerlane_get_bool(const struct peerlane_device *device, enum peerlane_attr attr, bool *out);

/* One word, and a phrase for people. NULL for a number that is no origin. */
const char *peerlane_origin_name(enum peerlane_origin origin);
const char *peerlane_origin_text(enum peerlane_origin origin);

/* ---- Routes: peerlane_route_new(3) ---- */

enum peerlane_status {
    PEERLANE_STATUS_UNKNOWN,
    PEERLANE_STATUS_OK,
    PEERLANE_STATUS_WARNING,
};

enum peerlane_way {
    PEERLANE_WAY_UNKNOWN,
    PEERLANE_WAY_DIRECT,
    PEERLANE_WAY_REDIRECTED,
    PEERLANE_WAY_ROOT_COMPLEX,
};

enum peerlane_direction {
    PEERLANE_FROM_WRITES,
    PEERLANE_FROM_READS,
    PEERLANE_TO_WRITES,
    PEERLANE_TO_READS,
};

enum peerlane_distance {
    PEERLANE_DISTANCE_UNKNOWN,
    PEERLANE_DISTANCE_PIX,
    PEERLANE_DISTANCE_PXB,
    PEERLANE_DISTANCE_PHB,
    PEERLANE_DISTANCE_NODE,
    PEERLANE_DISTANCE_SYS,
};

enum peerlane_p2pdma {
    PEERLANE_P2PDMA_UNKNOWN,
    PEERLANE_P2PDMA_DIRECT,
    PEERLANE_P2PDMA_HOST_BRIDGE,
    PEERLANE_P2PDMA_REFUSED,
};

enum peerlane_fabric {
    PEERLANE_FABRIC_UNKNOWN,
    PEERLANE_FABRIC_NONE,
    PEERLANE_FABRIC_NVLINK,
    PEERLANE_FABRIC_XGMI,
};

enum peerlane_permission {
    PEERLANE_PERMISSION_UNKNOWN,
    PEERLANE_PERMISSION_ALLOWED,
    PEERLANE_PERMISSION_REFUSED,
};

enum peerlane_hop_flag {
    PEERLANE_HOP_REDIRECTS = 1 << 0, /* has request or completion redirect on */
    PEERLANE_HOP_DECISIVE = 1 << 1,  /* its ACS bits decide the route */
    PEERLANE_HOP_UNREAD = 1 << 2,    /* its ACS state is not known */
    PEERLANE_HOP_SHARED = 1 << 3,    /* the lowest bridge above both devices */
    PEERLANE_HOP_DESCENDS = 1 << 4,  /* on the side of `to` */
    PEERLANE_HOP_ISOLATED = 1 << 5,  /* unread, but IOMMU groups show redirect on at boot */
};

/* -EINVAL unless the devices differ, belong to one system and both have a PCI address. */
int peerlane_route_new(const struct peerlane_device *from, const struct peerlane_device *to,
                       struct peerlane_route **out);
void peerlane_route_free(struct peerlane_route *route);

const struct peerlane_device *peerlane_route_from(const struct peerlane_route *route);
const struct peerlane_device *peerlane_route_to(const struct peerlane_route *route);
/* The pair line, lower address first, and the three explanations in it. */
const char *peerlane_route_line(const struct peerlane_route *route);
const char *peerlane_route_acs_details(const struct peerlane_route *route);
const char *peerlane_route_iommu_advice(const struct peerlane_route *route);
const char *peerlane_route_reason(const struct peerlane_route *route);

enum peerlane_status peerlane_route_acs_status(const struct peerlane_route *route);
enum peerlane_status peerlane_route_iommu_status(const struct peerlane_route *route);
/* `end` is 0 for `from`, 1 for `to`. */
enum peerlane_iommu_mode peerlane_route_iommu_mode(const struct peerlane_route *route, size_t end);
/* What the PCIe fabric does, from topology and ACS alone: overall, and for one direction. */
enum peerlane_way peerlane_route_way(const struct peerlane_route *route);
enum peerlane_way peerlane_route_direction(const struct peerlane_route *route,
                                           enum peerlane_direction direction);
/* Where a GPU driver's traffic goes once the IOMMU is counted. */
enum peerlane_way peerlane_route_effective_way(const struct peerlane_route *route);
enum peerlane_distance peerlane_route_distance(const struct peerlane_route *route);
enum peerlane_p2pdma peerlane_route_p2pdma(const struct peerlane_route *route);
enum peerlane_fabric peerlane_route_fabric(const struct peerlane_route *route);
enum peerlane_permission peerlane_route_permission(const struct peerlane_route *route);
/* The slowest link, one way, and the port above it. -ENODATA if any link is not known. */
int peerlane_route_link(const struct peerlane_route *route, uint64_t *bytes_per_second,
                        const struct peerlane_device **port);

/* The path from `from` to `to`, both included. NULL, or 0, past the end. */
size_t peerlane_route_hop_count(const struct peerlane_route *route);
const struct peerlane_device *peerlane_route_hop(const struct peerlane_route *route, size_t index);
unsigned peerlane_route_hop_flags(const struct peerlane_route *route, size_t index);

/*
 * The link between a device and the bridge above it: lanes in use, and the lower of the two ends'
 * top speeds in MT/s. -ENOLINK inside a switch, a card or the root complex; -ENODATA if not known.
 */
int peerlane_device_uplink(const struct peerlane_device *device, unsigned *lanes, unsigned *speed,
                           uint64_t *bytes_per_second);

/* The words that JSON uses. */
const char *peerlane_status_name(enum peerlane_status status);
const char *peerlane_way_name(enum peerlane_way way);
const char *peerlane_iommu_mode_name(enum peerlane_iommu_mode mode);
const char *peerlane_distance_name(enum peerlane_distance distance);
const char *peerlane_p2pdma_name(enum peerlane_p2pdma verdict);
const char *peerlane_fabric_name(enum peerlane_fabric fabric);
const char *peerlane_permission_name(enum peerlane_permission permission);

// clang-format off
#include "parts/names.h"
#include "parts/cpu.h"
#include "parts/runtimes.h"
#include "parts/evidence.h"
#include "parts/findings.h"
#include "parts/snapshot.h"
#include "parts/module.h"
#include "parts/memory.h"
#include "parts/measure.h"
#include "parts/fleet.h"
#include "parts/export.h"
// clang-format on

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
