/*
 * Prints a set of labels for each GPU that this process may open, as a metrics exporter in a
 * container needs them: the PCI address, and the device files under the host's names.
 *
 *     cc labels.c $(pkg-config --cflags --libs peerlane)
 */
#include <peerlane.h>
#include <stdio.h>

static void print_message(void *data, enum peerlane_level level, const char *message)
{
    (void)level;
    fprintf(data, "%s\n", message);
}

static void print_labels(const struct peerlane_device *gpu)
{
    static const enum peerlane_attr names[] = {PEERLANE_ATTR_LABEL,  PEERLANE_ATTR_BDF,
                                               PEERLANE_ATTR_CARD,   PEERLANE_ATTR_RENDER,
                                               PEERLANE_ATTR_NVIDIA, PEERLANE_ATTR_UUID};
    const char *value, *separator = "";

    for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
        if (peerlane_get_str(gpu, names[i], &value))
            continue; /* not every GPU has every name */
        printf("%s%s=\"%s\"", separator, peerlane_attr_name(names[i]), value);
        separator = ",";
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    struct peerlane_options *options;
    struct peerlane *system;

    if (peerlane_options_new(&options))
        return 1;
    peerlane_options_set_parts(options, PEERLANE_PART_DEVICES | PEERLANE_PART_NODES);
    peerlane_options_set_log(options, print_message, stderr);

    int failed = (argc > 1 && peerlane_options_add_input(options, argv[1])) ||
                 peerlane_open(options, &system);
    peerlane_options_free(options);
    if (failed)
        return 1;
    for (size_t i = 0; i < peerlane_device_count(system); i++) {
        const struct peerlane_device *device = peerlane_device_at(system, i);
        bool accessible;

        if (peerlane_device_kind(device) == PEERLANE_KIND_GPU &&
            !peerlane_get_bool(device, PEERLANE_ATTR_ACCESSIBLE, &accessible) && accessible)
            print_labels(device);
    }
    peerlane_close(system);
    return 0;
}
