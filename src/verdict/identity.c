// SPDX-License-Identifier: MIT OR GPL-2.0
/* Which functions are GPUs, and what gives a guest away. */
#include "verdict.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define ANY_DEVICE 0x10000

bool verdict_is_plain_display(const struct verdict_identity *identity)
{
    static const uint16_t makers[] = {
        0x1013, /* Cirrus Logic */
        0x102b, /* Matrox */
        0x1234, /* QEMU */
        0x126f, /* Silicon Motion */
        0x1414, /* Microsoft */
        0x15ad, /* VMware */
        0x18ca, /* XGI */
        0x19e5, /* Huawei */
        0x1a03, /* ASPEED */
        0x1ab8, /* Parallels */
        0x1ae0, /* Google */
        0x1af4, /* virtio */
        0x1b36, /* Red Hat */
        0x1d0f, /* Amazon */
        0x5333, /* S3 */
        0x80ee, /* VirtualBox */
    };

    if (identity->class >> 8 != 0x03)
        return false;
    for (size_t i = 0; i < LENGTH(makers); i++)
        if (identity->vendor == makers[i])
            return true;
    /* ATI's ES1000 and Rage XL drive the consoles of older servers. */
    return identity->vendor == 0x1002 && (identity->device == 0x515e || identity->device == 0x4752);
}

bool verdict_is_gpu(const struct verdict_identity *identity)
{
    /* AMD Instinct cards call themselves processing accelerators. */
    if (identity->class == 0x1200)
        return identity->vendor == 0x1002;
    /* Old Intel graphics show their second display head as a function of its own, 00:02.1. */
    if (identity->vendor == 0x8086 && identity->address == (2 << 3 | 1))
        return false;
    return identity->class >> 8 == 0x03 && !verdict_is_plain_display(identity);
}

bool verdict_is_emulated(const struct verdict_identity *identity)
{
    /* Plain virtio and Amazon devices are left out: real servers get those from their DPUs. */
    static const uint32_t emulated[][2] = {
        {0x1013, 0x00b8},     {0x1234, 0x1111}, {0x1414, ANY_DEVICE}, {0x15ad, ANY_DEVICE},
        {0x1ab8, ANY_DEVICE}, {0x1af4, 0x1002}, {0x1af4, 0x1050},     {0x1b36, ANY_DEVICE},
        {0x1d0f, 0x1111},     {0x8086, 0x1237}, {0x5853, ANY_DEVICE}, {0x80ee, ANY_DEVICE},
        {0x8086, 0x0d57},
    };

    /* Microsoft also makes real NICs and drives. */
    if (identity->vendor == 0x1414 && identity->class >> 8 != 0x03)
        return false;
    for (size_t i = 0; i < LENGTH(emulated); i++)
        if (identity->vendor == emulated[i][0] &&
            (emulated[i][1] == ANY_DEVICE || identity->device == emulated[i][1]))
            return true;
    return identity->subsystem_vendor == 0x1af4 && identity->subsystem == 0x1100;
}

const char *verdict_find(const char *text, const char *part)
{
    for (; *text; text++) {
        size_t same = 0;

        while (part[same] && part[same] == text[same])
            same++;
        if (!part[same])
            return text;
    }
    return NULL;
}

bool verdict_names_hypervisor(const char *vendor, const char *product)
{
    static const char *const marks[] = {
        "QEMU", "KVM",       "VMware",    "VirtualBox", "Virtual Machine",  "HVM domU",
        "Xen",  "Parallels", "OpenStack", "Bochs",      "Cloud Hypervisor", "Google Compute Engine",
    };

    for (size_t i = 0; i < LENGTH(marks); i++)
        if (verdict_find(vendor, marks[i]) || verdict_find(product, marks[i]))
            return true;
    return verdict_find(vendor, "Amazon EC2") && *product && !verdict_find(product, ".metal");
}
