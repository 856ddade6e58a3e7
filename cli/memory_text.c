#include "memory_text.h"

enum {
    MARGIN = 15 /* where the text beside a topic starts */
};

static const enum peerlane_attr svm_bits[] = {
    PEERLANE_ATTR_RUNTIME_ID,      PEERLANE_ATTR_SVM_COARSE_BUFFER, PEERLANE_ATTR_SVM_FINE_BUFFER,
    PEERLANE_ATTR_SVM_FINE_SYSTEM, PEERLANE_ATTR_SVM_ATOMICS,
};

const struct peerlane_record *claimant(const struct peerlane_record *gpu)
{
    const struct peerlane_record *partition;

    for (size_t i = 0; !is_known(gpu, PEERLANE_ATTR_SVM) &&
                       !peerlane_record_item(gpu, PEERLANE_ATTR_PARTITIONS, i, &partition);
         i++)
        if (is_known(partition, PEERLANE_ATTR_SVM))
            return partition;
    return gpu;
}

/* One line, and below it the sentences of `detail` if the record has them. */
static void print_topic(const char *topic, const char *answer, const struct peerlane_record *record,
                        enum peerlane_attr detail)
{
    const char *text;

    print_tinted(TINT_FAINT, "  %-*s", MARGIN - 2, topic);
    print_wrapped(MARGIN, answer);
    if (record && !peerlane_record_str(record, detail, &text)) {
        printf("%*s", MARGIN, "");
        print_wrapped(MARGIN, text);
    }
}

static struct phrase phrase_of_sizes(const struct peerlane_record *bar)
{
    uint64_t sizes;

    if (peerlane_record_u64(bar, PEERLANE_ATTR_BAR_POSSIBLE_SIZES, &sizes) ||
        !(sizes & (sizes - 1)))
        return phrase("%s", "");
    return phrase("resizable, %s to %s", phrase_of_size(sizes & -sizes).text,
                  phrase_of_size(1ULL << (63 - __builtin_clzll(sizes))).text);
}

static void print_bars(const struct peerlane_record *record)
{
    struct table table = {.columns = 5};
    const struct peerlane_record *bar;
    bool prefetchable;

    if (!is_known(record, PEERLANE_ATTR_BARS))
        print_topic("BARs",
                    phrase("unknown: %s",
                           peerlane_origin_text(peerlane_record_origin(record, PEERLANE_ATTR_BARS)))
                        .text,
                    NULL, 0);
    for (size_t i = 0; !peerlane_record_item(record, PEERLANE_ATTR_BARS, i, &bar); i++) {
        bool numbered = is_known(bar, PEERLANE_ATTR_BAR_INDEX);

        table_add(&table, TINT_FAINT, "BAR %-*s", MARGIN - 8,
                  numbered ? TEXT_OF_ATTR(bar, PEERLANE_ATTR_BAR_INDEX) : "");
        table_add(&table, TINT_NONE, "%s",
                  is_known(bar, PEERLANE_ATTR_BAR_SIZE) ? TEXT_OF_ATTR(bar, PEERLANE_ATTR_BAR_SIZE)
                                                        : "size unknown");
        table_add(&table, TINT_NONE, "%s",
                  is_known(bar, PEERLANE_ATTR_BAR_ROLE) ? TEXT_OF_ATTR(bar, PEERLANE_ATTR_BAR_ROLE)
                                                        : "");
        table_add(&table, TINT_NONE, "%s",
                  peerlane_record_bool(bar, PEERLANE_ATTR_BAR_PREFETCHABLE, &prefetchable) ? ""
                  : prefetchable ? "prefetchable"
                                 : "non-prefetchable");
        table_add(&table, TINT_NONE, "%s", phrase_of_sizes(bar).text);
    }
    table_print(&table, 2);
}

static struct phrase phrase_of_visible(const struct peerlane_record *record)
{
    const struct peerlane_record *bar;
    uint64_t value;

    if (is_known(record, PEERLANE_ATTR_VISIBLE_MEMORY))
        return phrase("%s of %s", TEXT_OF_ATTR(record, PEERLANE_ATTR_VISIBLE_MEMORY),
                      TEXT_OF_ATTR(record, PEERLANE_ATTR_MEMORY_SIZE));
    if (!peerlane_record_u64(record, PEERLANE_ATTR_VISIBLE_LIMIT, &value) &&
        value == PEERLANE_LIMIT_NONE)
        return phrase("all of its memory");
    for (size_t i = 0; !peerlane_record_item(record, PEERLANE_ATTR_BARS, i, &bar); i++)
        if (!peerlane_record_u64(bar, PEERLANE_ATTR_BAR_ROLE, &value) &&
            value == PEERLANE_BAR_VRAM && is_known(bar, PEERLANE_ATTR_BAR_SIZE))
            return phrase("at most %s", TEXT_OF_ATTR(bar, PEERLANE_ATTR_BAR_SIZE));
    return phrase("unknown");
}

static void print_mapping(const struct peerlane_device *device)
{
    const struct peerlane_record *record = peerlane_device_record(device);
    const char *sign = text_of(device, PEERLANE_ATTR_COHERENT_SIGN, NULL);

    if (is_known(record, PEERLANE_ATTR_VISIBLE_DETAIL))
        print_topic("CPU sees", phrase_of_visible(record).text, record,
                    PEERLANE_ATTR_VISIBLE_DETAIL);
    print_topic("CPU mapping", TEXT_OF_ATTR(record, PEERLANE_ATTR_CPU_MAPPING), record,
                PEERLANE_ATTR_CPU_ACCESS);
    print_topic("Coherent",
                sign ? phrase("yes: %s", sign).text : TEXT_OF_ATTR(record, PEERLANE_ATTR_COHERENT),
                NULL, 0);
    if (flag_of(device, PEERLANE_ATTR_SHARES_DRAM))
        print_topic("Shares DRAM", "yes", NULL, 0);
    if (is_known(record, PEERLANE_ATTR_MEMORY_NODE))
        print_topic("Memory node", TEXT_OF_ATTR(record, PEERLANE_ATTR_MEMORY_NODE), NULL, 0);
}

static void print_claims(const struct peerlane_record *record)
{
    struct table table = {.columns = 1 + COUNT_OF(svm_bits)};
    const struct peerlane_record *claim;
    const char *conflict;

    if (peerlane_record_item(record, PEERLANE_ATTR_SVM, 0, &claim)) {
        print_topic("SVM", "unknown: no runtime has answered for this device", NULL, 0);
        return;
    }
    table_add(&table, TINT_FAINT, "%-*s", MARGIN - 4, "SVM");
    for (size_t i = 0; i < COUNT_OF(svm_bits); i++)
        table_add(&table, TINT_FAINT, "%s", peerlane_attr_name(svm_bits[i]));
    for (size_t row = 0; !peerlane_record_item(record, PEERLANE_ATTR_SVM, row, &claim); row++) {
        table_add(&table, TINT_NONE, "%s", "");
        for (size_t i = 0; i < COUNT_OF(svm_bits); i++)
            table_add(&table, TINT_NONE, "%s", TEXT_OF_ATTR(claim, svm_bits[i]));
    }
    table_print(&table, 2);
    for (size_t row = 0; !peerlane_record_item(record, PEERLANE_ATTR_SVM, row, &claim); row++)
        if (!peerlane_record_str(claim, PEERLANE_ATTR_SVM_CONFLICT, &conflict))
            print_topic(
                "Conflict",
                phrase("%s %s", TEXT_OF_ATTR(claim, PEERLANE_ATTR_RUNTIME_ID), conflict).text, NULL,
                0);
}

static void print_prerequisites(const struct peerlane_record *record)
{
    static const enum tint tints[] = {TINT_FAINT, TINT_GOOD, TINT_WARNING, TINT_WARNING};
    const struct peerlane_record *need;
    const char *advice;
    uint64_t state;

    for (size_t i = 0; !peerlane_record_item(record, PEERLANE_ATTR_SVM_PREREQUISITES, i, &need) &&
                       !peerlane_record_u64(need, PEERLANE_ATTR_PREREQUISITE_STATE, &state);
         i++) {
        const char *name = TEXT_OF_ATTR(need, PEERLANE_ATTR_PREREQUISITE_NAME);

        print_tinted(TINT_FAINT, "  %-*s", MARGIN - 2, i ? "" : "malloc needs");
        print_tinted(tints[state], "%-13s", TEXT_OF_ATTR(need, PEERLANE_ATTR_PREREQUISITE_STATE));
        /* Where to look for what is not known is left to JSON, since offline that is most of it. */
        if (state == PEERLANE_PREREQUISITE_MISSING &&
            !peerlane_record_str(need, PEERLANE_ATTR_PREREQUISITE_ADVICE, &advice))
            print_wrapped(MARGIN + 13, phrase("%s: %s", name, advice).text);
        else
            print_wrapped(MARGIN + 13, name);
    }
}

void print_memory(const struct peerlane_device *device)
{
    const struct peerlane_record *record = peerlane_device_record(device);
    bool on_pci = is_known(record, PEERLANE_ATTR_BDF);

    print_device_heading(device);
    if (on_pci)
        print_bars(record);
    if (peerlane_device_kind(device) == PEERLANE_KIND_GPU ||
        is_known(record, PEERLANE_ATTR_CPU_MAPPING))
        print_mapping(device);
    print_claims(claimant(record));
    print_prerequisites(record);
    if (on_pci)
        print_topic("PCIe",
                    phrase("ATS %s, PRI %s, PASID %s", TEXT_OF_ATTR(record, PEERLANE_ATTR_ATS),
                           TEXT_OF_ATTR(record, PEERLANE_ATTR_PRI),
                           TEXT_OF_ATTR(record, PEERLANE_ATTR_PASID))
                        .text,
                    NULL, 0);
}
