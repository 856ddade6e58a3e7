/* One name of one device, bare. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "json.h"
#include "names.h"

static const struct field {
    enum peerlane_attr attr;
    bool inherited; /* a partition has its GPU's */
} fields[] = {
    {PEERLANE_ATTR_KIND, true},
    {PEERLANE_ATTR_LABEL, true},
    {PEERLANE_ATTR_BDF, true},
    {PEERLANE_ATTR_VENDOR_ID, true},
    {PEERLANE_ATTR_DEVICE_ID, true},
    {PEERLANE_ATTR_NAME, true},
    {PEERLANE_ATTR_DRIVER, true},
    {PEERLANE_ATTR_NUMA_NODE, true},
    {PEERLANE_ATTR_LOCAL_CPUS, true},
    {PEERLANE_ATTR_PHYSICAL_FUNCTION, true},
    {PEERLANE_ATTR_CARD, false},
    {PEERLANE_ATTR_RENDER, false},
    {PEERLANE_ATTR_ACCEL, false},
    {PEERLANE_ATTR_NVIDIA, true},
    {PEERLANE_ATTR_NVIDIA_MINOR, true},
    {PEERLANE_ATTR_UUID, false},
    {PEERLANE_ATTR_KFD_NODE, false},
    {PEERLANE_ATTR_NETDEV, false},
    {PEERLANE_ATTR_RDMA, false},
    {PEERLANE_ATTR_NVME, false},
    {PEERLANE_ATTR_HAS_NODE, false},
    {PEERLANE_ATTR_ACCESSIBLE, false},
    {PEERLANE_ATTR_ORDINAL_CUDA, false},
    {PEERLANE_ATTR_ORDINAL_NVML, false},
    {PEERLANE_ATTR_ORDINAL_HSA, false},
    {PEERLANE_ATTR_ORDINAL_HIP, false},
    {PEERLANE_ATTR_ORDINAL_ZE, false},
    {PEERLANE_ATTR_ORDINAL_OPENCL, false},
    {PEERLANE_ATTR_ORDINAL_VULKAN, false},
};

struct lookup {
    const struct request *request;
    const struct field *field;
    struct peerlane *system;
    const struct peerlane_device *device;
    const struct peerlane_record *record; /* that holds the answer */
    int error;                            /* of finding the name */
};

static bool is_ordinal(enum peerlane_attr attr)
{
    return attr >= FIRST_ORDINAL && attr <= LAST_ORDINAL;
}

static const struct field *find_field(const char *name)
{
    char known[512];
    size_t length = 0;

    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!strcmp(name, peerlane_attr_name(fields[i].attr)))
            return &fields[i];
        length += (size_t)snprintf(known + length, sizeof(known) - length, "%s%s", i ? ", " : "",
                                   peerlane_attr_name(fields[i].attr));
    }
    complain(0, "unknown field '%s'; the fields are %s", name, known);
    return NULL;
}

static bool can_read_again(const struct request *request)
{
    struct stat input;

    for (size_t i = 0; i < request->input_count; i++)
        if (!strcmp(request->inputs[i], "-") || stat(request->inputs[i], &input) ||
            !S_ISDIR(input.st_mode))
            return false;
    return true;
}

static int look_up(struct lookup *lookup, unsigned parts, enum peerlane_runtimes runtimes)
{
    struct command command = *lookup->request->command;
    struct request request = *lookup->request;

    command.runtimes = runtimes;
    request.command = &command;
    if (lookup->field->attr == PEERLANE_ATTR_NAME)
        parts |= PEERLANE_PART_PRODUCTS;
    peerlane_close(lookup->system);

    int status = open_machine(&request, PEERLANE_PART_NODES | parts, 1, &lookup->system);
    if (status)
        return status;
    lookup->error =
        peerlane_find_record(lookup->system, request.operands[0], &lookup->device, &lookup->record);
    if (lookup->device && lookup->field->inherited &&
        (lookup->error || !is_known(lookup->record, lookup->field->attr))) {
        lookup->record = peerlane_device_record(lookup->device);
        lookup->error = 0;
    }
    return 0;
}

static bool is_answered(const struct lookup *lookup)
{
    return !lookup->error && is_known(lookup->record, lookup->field->attr);
}

/* Only a runtime knows the UUID of a MIG instance or an Intel GPU. */
static bool needs_runtimes(const struct lookup *lookup)
{
    const char *name = lookup->request->operands[0];

    return is_ordinal(lookup->field->attr) || lookup->field->attr == PEERLANE_ATTR_UUID ||
           (lookup->error == -ENODEV &&
            (!strncasecmp(name, "GPU-", 4) || !strncasecmp(name, "MIG-", 4) ||
             strspn(name, "0123456789abcdefABCDEF-") >= 8));
}

/* Most names lead straight to their device, so the rest of the machine is read only if need be. */
static int load(struct lookup *lookup)
{
    const struct request *request = lookup->request;
    enum peerlane_attr attr = lookup->field->attr;

    if (can_read_again(request) && !is_ordinal(attr) && attr != PEERLANE_ATTR_LABEL &&
        !(request->given & OPTION_RUNTIMES)) {
        struct request without_runtimes = *request;

        without_runtimes.given |= OPTION_NO_RUNTIMES;
        lookup->request = &without_runtimes;
        int status = look_up(lookup, 0, PEERLANE_RUNTIMES_NONE);
        lookup->request = request;
        if (status || is_answered(lookup))
            return status;
    }
    return look_up(lookup, PEERLANE_PART_DEVICES,
                   needs_runtimes(lookup) ? PEERLANE_RUNTIMES_ALL : PEERLANE_RUNTIMES_IF_NEEDED);
}

static int report_unknown(const struct lookup *lookup)
{
    const struct peerlane_record *partition;
    enum peerlane_attr attr = lookup->field->attr;
    enum peerlane_origin why = peerlane_record_origin(lookup->record, attr);
    const char *name = lookup->request->operands[0], *field = peerlane_attr_name(attr);

    for (size_t i = 0; (partition = item_of(lookup->record, PEERLANE_ATTR_PARTITIONS, i)); i++)
        if (is_known(partition, attr))
            return complain(EX_UNAVAILABLE,
                            "%s is partitioned, and each part has its own %s; name one that "
                            "peerlane list shows",
                            name, field);
    if (is_ordinal(attr))
        return complain(EX_UNAVAILABLE, "%s has no %s ordinal in this process (%s: %s)", name,
                        field, field, runtime_answer(lookup->system, attr));
    if (why != PEERLANE_MISSING_NO_EVIDENCE)
        return complain(EX_UNAVAILABLE, "the %s of %s is not known: %s", field, name,
                        peerlane_origin_text(why));
    if (attr == PEERLANE_ATTR_HAS_NODE || attr == PEERLANE_ATTR_ACCESSIBLE)
        return complain(EX_UNAVAILABLE, "the evidence does not show whether /dev has a node for %s",
                        name);
    return complain(EX_UNAVAILABLE,
                    "%s has no %s%s, as far as the evidence shows; see peerlane list", name, field,
                    attr >= PEERLANE_ATTR_CARD && attr <= PEERLANE_ATTR_NVIDIA ? " node" : "");
}

static void print_answer(const struct lookup *lookup)
{
    enum peerlane_attr attr = lookup->field->attr;
    struct phrase buffer;

    if (lookup->request->given & OPTION_JSON) {
        struct json_object *report = json_new_report(lookup->request, NULL);

        json_put_attrs(report, lookup->record, &attr, 1);
        json_print(report);
    } else {
        puts(value_of(lookup->record, attr, &buffer));
    }
    /* The answer is the kernel's name, which a script may be about to open. */
    const struct peerlane_record *node;
    const char *value = value_of(lookup->record, attr, &buffer), *usual, *here;
    for (size_t i = 0; (node = item_of(lookup->record, PEERLANE_ATTR_NODES, i)); i++) {
        if (peerlane_record_str(node, PEERLANE_ATTR_NODE_NAME, &usual) || strcmp(usual, value) != 0)
            continue;
        if (!peerlane_record_str(node, PEERLANE_ATTR_NODE_PATH, &here) && strcmp(here, usual) != 0)
            complain(0, "warning: %s is at %s here", usual, here);
        else if (is_known(node, PEERLANE_ATTR_NODE_DISPLACED))
            complain(0, "warning: the file %s here is another device", usual);
    }
}

static int run(const struct request *request)
{
    struct lookup lookup = {.request = request, .error = -ENODEV};

    if (!(lookup.field = find_field(request->operands[1])))
        return EX_USAGE;

    int status = load(&lookup);
    if (status)
        return status;
    if (lookup.error)
        status = find_record(lookup.system, request->operands[0], &lookup.device, &lookup.record);
    else if (!is_answered(&lookup))
        status = report_unknown(&lookup);
    else
        print_answer(&lookup);
    peerlane_close(lookup.system);
    return status;
}

const struct command id_command = {
    .name = "id",
    .operands = "DEV FIELD",
    .summary = "One name of a device, bare, such as its bdf or cuda",
    .least_operands = 2,
    .most_operands = 2,
    .options = OPTIONS_OF_REPORTS,
    .runtimes = PEERLANE_RUNTIMES_IF_NEEDED,
    .run = run,
};
