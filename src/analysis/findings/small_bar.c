#include "analysis/findings/check.h"
#include "analysis/findings/hardware.h"

static const struct peerlane_record *largest_bar(const struct peerlane_device *gpu)
{
    struct record_list bars = fact_list(&gpu->facts, PEERLANE_ATTR_BARS);
    const struct peerlane_record *largest = NULL;

    for (size_t i = 0; i < bars.count; i++)
        if (fact_or(bars.items[i], PEERLANE_ATTR_BAR_SIZE, 0) >
            fact_or(largest, PEERLANE_ATTR_BAR_SIZE, 0))
            largest = bars.items[i];
    return largest;
}

/* NVIDIA's mailbox protocol needs no large BAR; the other drivers map all of a peer's memory. */
static bool blocks_a_path(const struct peerlane_findings *check, const struct peerlane_device *gpu)
{
    for (size_t i = 0; gpu_obeys_p2pdma(gpu) && i < check->pair_count; i++) {
        const struct pair *pair = &check->pairs[i];

        if ((pair->ends[0] == gpu || pair->ends[1] == gpu) && pair_could_peer(pair) &&
            pair->permission != PEERLANE_PERMISSION_ALLOWED)
            return true;
    }
    return false;
}

static const char *say_limit(struct arena *arena, uint64_t limit, uint64_t memory)
{
    if (!limit)
        return "nothing shows that the card can resize it";
    if (limit < memory)
        return say(arena, "the card allows no more than %s", say_size(arena, limit));
    return say(arena, "the card allows %s, so the firmware or a bridge window is the limit",
               say_size(arena, limit));
}

static void judge_gpu(struct peerlane_findings *check, const struct peerlane_device *gpu)
{
    const struct peerlane_record *bar = largest_bar(gpu);
    uint64_t size = fact_or(bar, PEERLANE_ATTR_BAR_SIZE, 0);
    uint64_t memory = fact_or(&gpu->facts, PEERLANE_ATTR_MEMORY_SIZE, 0);
    uint64_t possible = fact_or(bar, PEERLANE_ATTR_BAR_POSSIBLE_SIZES, 0);
    uint64_t limit = possible ? 1ULL << (63 - __builtin_clzll(possible)) : 0;
    struct arena *arena = &check->arena;

    /* Without the size of VRAM, only the old 256 MiB window on a card that offers more is sure. */
    if (!size || (memory ? size >= memory : size > 256 * MIB || limit <= size))
        return;

    struct peerlane_finding *finding = finding_raise(
        check, blocks_a_path(check, gpu) ? PEERLANE_SEVERITY_WARNING : PEERLANE_SEVERITY_INFO);
    finding_add_device(finding, gpu);
    finding_add_evidence(finding, "%s: BAR %u is %s%s%s; %s", say_name(gpu),
                         (unsigned)fact_or(bar, PEERLANE_ATTR_BAR_INDEX, 0), say_size(arena, size),
                         memory ? " of " : "", memory ? say_size(arena, memory) : "",
                         say_limit(arena, limit, memory));
    if (limit && limit >= memory)
        finding_set_remedy(finding, "Turn on Above 4G Decoding and Resizable BAR in the firmware. "
                                    "If they are on, the bridge windows lack room: look in sudo "
                                    "dmesg for BARs that could not be assigned.");
    else if (limit)
        finding_set_remedy(finding, "No setting of this machine helps: only other firmware on the "
                                    "card can offer a larger BAR.");
}

static void judge(struct peerlane_findings *check)
{
    for (size_t i = 0; i < check->gpus.count; i++) {
        const struct peerlane_device *gpu = check->gpus.items[i];

        if (!gpu_is_integrated(gpu) && !gpu_is_on_superchip(gpu) && !device_is_lost(gpu))
            judge_gpu(check, gpu);
    }

    struct peerlane_finding *finding = finding_raised(check);
    if (finding)
        finding_set_summary(finding, "The BAR of %s shows only part of VRAM%s",
                            say_names(&check->arena, &finding->devices),
                            finding->severity == PEERLANE_SEVERITY_INFO
                                ? ", which blocks no path here"
                                : ", so the driver gives peers no access to it");
}

const struct rule small_bar_rule = {
    .id = "small-bar",
    .at_most = PEERLANE_SEVERITY_WARNING,
    .title = "The VRAM BAR is smaller than VRAM",
    .meaning = "The CPU and peers see the GPU's memory through a window, the BAR, that does not "
               "cover all of it. The limit is the card's own firmware, the machine's, or the room "
               "in a bridge's window. It is a warning only where it blocks a path.",
    .impact =
        "AMD's and Intel's drivers need all of a peer's memory in the BAR for P2P over PCIe. "
        "NVIDIA's usual P2P does not, though a small BAR limits how much memory RDMA can pin.",
    .confirmation = "peerlane memory shows the BARs. In sudo lspci -vv, the Resizable BAR "
                    "capability lists the sizes that the card allows.",
    .remedy = "Where the card allows a larger size, turn on Above 4G Decoding and Resizable BAR in "
              "the firmware. Where it does not, only other firmware on the card helps.",
    .judge = judge,
};
