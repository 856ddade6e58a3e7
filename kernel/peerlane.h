/* SPDX-License-Identifier: MIT OR GPL-2.0 */
#pragma once

#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/pci.h>

#include "verdict/verdict.h"

#define MAX_FUNCTIONS 8192
/* Holds a pair line that names every bridge of two chains of VERDICT_MAX_DEPTH. */
#define LINE_SIZE 4096

enum log_choice {
    LOG_ALL,
    LOG_WARNINGS,
    LOG_OFF,
};

extern bool peerlane_assume_bare_metal;
extern enum log_choice peerlane_log;
bool peerlane_is_extra_gpu(const struct pci_dev *device);

enum reading {
    READ_NO_ACS,
    READ_ACS,
    READ_ASLEEP,
    READ_NO_EXTENDED_CONFIG,
    READ_ALL_ONES,
};

/* A copy of what matters of one physical function, so that a reader holds on to no device. */
struct function {
    struct verdict_identity identity;
    u64 parent_address;
    const struct function *parent; /* NULL on a root bus, or if the bridge has just gone */
    int group;                     /* -1 without one */
    u16 acs_cap, acs_ctl;
    u8 reading;   /* enum reading */
    u8 iommu;     /* enum verdict_iommu */
    u8 port_type; /* PCI_EXP_TYPE_*, if `express` */
    bool express, on_root_bus, ats, gpu;
    bool has_driver;
    bool settled; /* `iommu` is not about to change */
};

/* The machine at one moment. */
struct survey {
    bool guest;
    unsigned int count, gpu_count;
    const struct function *gpus[VERDICT_MAX_GPUS]; /* by address */
    struct function functions[];                   /* by address */
};

/* Returns a survey for kvfree, or an error pointer. */
struct survey *survey_take(void);
/* Returns once no survey uses a device that has already left the bus. */
void survey_wait(void);
bool survey_is_gpu(const struct pci_dev *device);

/* Too large for the stack. */
struct judged_pair {
    struct verdict_function functions[2][VERDICT_MAX_DEPTH];
    char labels[2][16];
    struct verdict_pair pair;
    struct verdict verdict;
    char line[LINE_SIZE];
};

/* For the GPUs with these indexes, the lower first. */
void pair_judge(struct judged_pair *judged, const struct survey *survey, unsigned int first,
                unsigned int second);

int peerlane_proc_create(void);
void peerlane_proc_remove(void);
