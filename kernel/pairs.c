// SPDX-License-Identifier: MIT OR GPL-2.0
/* Hands two GPUs of a survey to the rules. */
#include "peerlane.h"

static enum verdict_bus bus_below(const struct function *function)
{
    if (!function->express)
        return BUS_CONVENTIONAL;
    switch (function->port_type) {
    case PCI_EXP_TYPE_ROOT_PORT:
    case PCI_EXP_TYPE_DOWNSTREAM:
    case PCI_EXP_TYPE_PCIE_BRIDGE:
        return BUS_LINK;
    case PCI_EXP_TYPE_UPSTREAM:
        return BUS_SWITCH;
    case PCI_EXP_TYPE_PCI_BRIDGE:
        return BUS_CONVENTIONAL;
    default:
        return BUS_UNKNOWN;
    }
}

static struct verdict_function describe(const struct function *function,
                                        const struct function *below)
{
    static const char *const unread[] = {
        [READ_ASLEEP] = VERDICT_ASLEEP,
        [READ_NO_EXTENDED_CONFIG] = VERDICT_NO_EXTENDED_CONFIG,
        [READ_ALL_ONES] = VERDICT_ALL_ONES,
    };

    return (struct verdict_function){
        .unread = unread[function->reading],
        .domain = function->identity.address >> 16,
        .bus = function->identity.address >> 8 & 0xff,
        .devfn = function->identity.address & 0xff,
        .below = bus_below(function),
        .acs_cap = function->acs_cap & ACS_BASIC_BITS,
        .acs_ctl = function->acs_ctl & ACS_BASIC_BITS,
        .isolated_at_boot =
            below && below->group >= 0 && function->group >= 0 && below->group != function->group,
    };
}

static void fill_end(struct judged_pair *judged, unsigned int side, const struct survey *survey,
                     unsigned int index)
{
    const struct function *hop = survey->gpus[index], *below = NULL;
    struct verdict_end *end = &judged->pair.ends[side];

    snprintf(judged->labels[side], sizeof(judged->labels[side]), "GPU%u", index);
    *end = (struct verdict_end){
        .label = judged->labels[side],
        .lost = hop->reading == READ_ALL_ONES,
        .ats = hop->ats,
        .iommu = hop->iommu,
    };
    for (; hop && end->length < VERDICT_MAX_DEPTH; below = hop, hop = hop->parent) {
        judged->functions[side][end->length] = describe(hop, below);
        end->chain[end->length] = &judged->functions[side][end->length];
        end->length++;
        end->rooted = hop->on_root_bus;
    }
}

void pair_judge(struct judged_pair *judged, const struct survey *survey, unsigned int first,
                unsigned int second)
{
    fill_end(judged, 0, survey, first);
    fill_end(judged, 1, survey, second);
    judged->pair.guest = survey->guest;
    judged->pair.platform = IS_ENABLED(CONFIG_X86)     ? PLATFORM_X86
                            : IS_ENABLED(CONFIG_ARM64) ? PLATFORM_ARM
                            : IS_ENABLED(CONFIG_PPC)   ? PLATFORM_POWER
                                                       : PLATFORM_UNKNOWN;
    verdict_judge(&judged->pair, &judged->verdict);
    verdict_write(&judged->pair, &judged->verdict, VERDICT_LINE, judged->line, LINE_SIZE);
}
