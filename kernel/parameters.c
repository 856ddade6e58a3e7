// SPDX-License-Identifier: MIT OR GPL-2.0
#include "peerlane.h"

#include <linux/ctype.h>
#include <linux/moduleparam.h>
#include <linux/string.h>

#define MAX_EXTRA_GPUS 32

bool peerlane_assume_bare_metal;
enum log_choice peerlane_log = LOG_ALL;

static const char *const log_words[] = {"all", "warnings", "off"};
static u32 extra_gpus[MAX_EXTRA_GPUS];
static unsigned int extra_gpu_count;

bool peerlane_is_extra_gpu(const struct pci_dev *device)
{
    for (unsigned int i = 0; i < extra_gpu_count; i++)
        if (extra_gpus[i] == ((u32)device->vendor << 16 | device->device))
            return true;
    return false;
}

/* The kernel's own parser looks at the first letter alone, and would take "yesterday". */
static int set_bare_metal(const char *text, const struct kernel_param *parameter)
{
    if (text && (strlen(text) != 1 || !strchr("01ynYN", *text))) {
        pr_err("assume_bare_metal takes 0 or 1\n");
        return -EINVAL;
    }
    return param_set_bool(text, parameter);
}

/* Reads VVVV:DDDD and returns the rest of the text, or NULL. */
static const char *scan_id(const char *text, u32 *id)
{
    *id = 0;
    for (unsigned int i = 0; i < 9; i++) {
        if (i == 4 ? text[i] != ':' : !isxdigit(text[i]))
            return NULL;
        if (i != 4)
            *id = *id << 4 | hex_to_bin(text[i]);
    }
    return text + 9;
}

static int set_extra_gpus(const char *text, const struct kernel_param *parameter)
{
    extra_gpu_count = 0;
    if (!*text)
        return 0;
    while (extra_gpu_count < MAX_EXTRA_GPUS &&
           (text = scan_id(text, &extra_gpus[extra_gpu_count++]))) {
        if (!*text)
            return 0;
        if (*text++ != ',')
            break;
    }
    pr_err("extra_gpus takes up to %d PCI IDs, as in 1234:1111,1af4:1050\n", MAX_EXTRA_GPUS);
    return -EINVAL;
}

static int get_extra_gpus(char *text, const struct kernel_param *parameter)
{
    int length = 0;

    for (unsigned int i = 0; i < extra_gpu_count; i++)
        length += sysfs_emit_at(text, length, "%s%04x:%04x", i ? "," : "", extra_gpus[i] >> 16,
                                extra_gpus[i] & 0xffff);
    return length + sysfs_emit_at(text, length, "\n");
}

static int set_log(const char *text, const struct kernel_param *parameter)
{
    int choice = match_string(log_words, ARRAY_SIZE(log_words), text);

    if (choice < 0) {
        pr_err("log takes all, warnings or off\n");
        return -EINVAL;
    }
    peerlane_log = choice;
    return 0;
}

static int get_log(char *text, const struct kernel_param *parameter)
{
    return sysfs_emit(text, "%s\n", log_words[peerlane_log]);
}

static const struct kernel_param_ops bare_metal_ops = {
    .flags = KERNEL_PARAM_OPS_FL_NOARG, .set = set_bare_metal, .get = param_get_bool};
static const struct kernel_param_ops extra_gpus_ops = {.set = set_extra_gpus,
                                                       .get = get_extra_gpus};
static const struct kernel_param_ops log_ops = {.set = set_log, .get = get_log};

module_param_cb(assume_bare_metal, &bare_metal_ops, &peerlane_assume_bare_metal, 0444);
MODULE_PARM_DESC(assume_bare_metal, "Judge a guest's PCI tree as if it were real (0 or 1)");
module_param_cb(extra_gpus, &extra_gpus_ops, NULL, 0444);
MODULE_PARM_DESC(extra_gpus, "Also count these PCI IDs as GPUs (VVVV:DDDD,...)");
module_param_cb(log, &log_ops, NULL, 0444);
MODULE_PARM_DESC(log, "Which pairs go to the kernel log (all, warnings or off)");
