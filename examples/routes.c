/*
 * Prints the route of every GPU pair, on this host or in the dump that is named.
 *
 *     cc routes.c $(pkg-config --cflags --libs peerlane)
 */
#include <peerlane.h>
#include <stdio.h>

static void print_message(void *data, enum peerlane_level level, const char *message)
{
    (void)level;
    fprintf(data, "%s\n", message);
}

static void print_route(const struct peerlane_device *a, const struct peerlane_device *b)
{
    struct peerlane_route *route;
    const char *from, *to;

    if (peerlane_device_kind(a) != PEERLANE_KIND_GPU ||
        peerlane_device_kind(b) != PEERLANE_KIND_GPU ||
        peerlane_get_str(a, PEERLANE_ATTR_LABEL, &from) ||
        peerlane_get_str(b, PEERLANE_ATTR_LABEL, &to) || peerlane_route_new(a, b, &route))
        return;
    printf("%s %s %s %s\n", from, to, peerlane_distance_name(peerlane_route_distance(route)),
           peerlane_way_name(peerlane_route_effective_way(route)));
    peerlane_route_free(route);
}

int main(int argc, char **argv)
{
    struct peerlane_options *options;
    struct peerlane *system;

    if (peerlane_options_new(&options))
        return 1;
    peerlane_options_set_log(options, print_message, stderr);

    int failed = (argc > 1 && peerlane_options_add_input(options, argv[1])) ||
                 peerlane_open(options, &system);
    peerlane_options_free(options);
    if (failed)
        return 1;
    for (size_t i = 0; i < peerlane_device_count(system); i++)
        for (size_t j = i + 1; j < peerlane_device_count(system); j++)
            print_route(peerlane_device_at(system, i), peerlane_device_at(system, j));
    peerlane_close(system);
    return 0;
}
