/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * The ACS and IOMMU rules and the pair line. The library and the kernel module both compile this
 * directory, so it uses no libc, heap or floating point.
 */
#pragma once

#ifdef __KERNEL__
#include <linux/stddef.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

/* A device and the bridges above it. Real machines stay under 16. */
#define VERDICT_MAX_DEPTH 32

enum {
    ACS_SOURCE_VALIDATION = 0x01,
    ACS_TRANSLATION_BLOCKING = 0x02,
    ACS_REQUEST_REDIRECT = 0x04,
    ACS_COMPLETION_REDIRECT = 0x08,
    ACS_UPSTREAM_FORWARDING = 0x10,
    ACS_EGRESS_CONTROL = 0x20,
    ACS_DIRECT_TRANSLATED = 0x40,
    ACS_REDIRECT = ACS_REQUEST_REDIRECT | ACS_COMPLETION_REDIRECT,
    ACS_BASIC_BITS = 0x7f,
};

/* These three have the values of their namesakes in peerlane.h. */
enum verdict_status {
    VERDICT_UNKNOWN,
    VERDICT_OK,
    VERDICT_WARNING,
};

enum verdict_way {
    WAY_UNKNOWN,
    WAY_DIRECT,
    WAY_REDIRECTED,
    WAY_ROOT_COMPLEX,
};

enum verdict_iommu {
    MODE_UNKNOWN,
    MODE_IDENTITY,
    MODE_NONE,
    MODE_TRANSLATED_DMA,
    MODE_TRANSLATED,
    MODE_BLOCKED,
    MODE_UNAVAILABLE,
};

/* What lies on a bridge's secondary bus. */
enum verdict_bus {
    BUS_UNKNOWN,
    BUS_LINK,         /* one device: below a root or downstream port */
    BUS_SWITCH,       /* a switch's ports: below its upstream port */
    BUS_CONVENTIONAL, /* a shared PCI bus */
};

enum verdict_platform {
    PLATFORM_UNKNOWN,
    PLATFORM_X86,
    PLATFORM_ARM,
    PLATFORM_POWER,
};

enum verdict_meeting {
    MEET_UNKNOWN,
    MEET_ROOT_COMPLEX,
    MEET_SWITCH,
    MEET_SHARED_BUS,
    MEET_ONE_DEVICE, /* they are, or lie below, functions of one device */
    MEET_NESTED,     /* one is a bridge above the other */
};

struct verdict_function {
    /* Why the ACS words are not known and what would settle it; NULL if they are known. */
    const char *unread;
    uint32_t domain;
    uint8_t bus, devfn;
    uint8_t below;            /* enum verdict_bus */
    uint8_t acs_cap, acs_ctl; /* both 0 without the capability */
    bool cap_unseen;          /* the evidence has the control word alone */
    bool isolated_at_boot;    /* by its IOMMU groups */
};

struct verdict_end {
    const char *label;
    /* The device first, then each bridge above it. */
    const struct verdict_function *chain[VERDICT_MAX_DEPTH];
    unsigned length;
    bool rooted; /* the chain ends on a root bus */
    bool lost;   /* the device does not answer */
    bool ats;
    enum verdict_iommu iommu;
};

struct verdict_pair {
    struct verdict_end ends[2];
    enum verdict_platform platform;
    bool guest;
};

struct verdict {
    enum verdict_meeting meeting;
    /* chain[0] to chain[own - 1] belong to one end alone; chain[own] is `shared`, if there is one.
     */
    unsigned own[2];
    const struct verdict_function *shared;
    enum verdict_status acs, iommu;
    enum verdict_way directions[4]; /* 0 writes, 0 reads, 1 writes, 1 reads */
    enum verdict_way way, effective;
};

void verdict_judge(const struct verdict_pair *pair, struct verdict *verdict);

/* The path runs from end 0 over `shared` to end 1. Returns NULL past its last hop. */
const struct verdict_function *verdict_hop(const struct verdict_pair *pair,
                                           const struct verdict *verdict, unsigned index);
unsigned verdict_hop_count(const struct verdict *verdict);
/* The function where one end's path parts from the other's, if its ACS bits decide; else NULL. */
const struct verdict_function *verdict_decider(const struct verdict_pair *pair,
                                               const struct verdict *verdict, unsigned end);
/* The ACS controls in force: those both advertised and enabled. */
unsigned verdict_acs_bits(const struct verdict_function *function);
bool verdict_translates(enum verdict_iommu mode);
/* Where the ACS control word lies in its capability: 6, or 8 on some Intel chipset root ports. */
unsigned verdict_acs_control_offset(uint16_t vendor, uint16_t device);

enum verdict_part {
    VERDICT_LINE,
    VERDICT_ACS_DETAILS,
    VERDICT_IOMMU_ADVICE,
    VERDICT_REASON,
};

/* Works like snprintf. The line names end 0 first, so callers put the lower address there. */
size_t verdict_write(const struct verdict_pair *pair, const struct verdict *verdict,
                     enum verdict_part part, char *text, size_t size);
const char *verdict_way_name(enum verdict_way way);
const char *verdict_iommu_name(enum verdict_iommu mode);
