/* Checks, for every two functions of a machine, that swapping them mirrors the route. */
#include <peerlane.h>
#include <stdio.h>
#include <string.h>

static bool same_link(const struct peerlane_route *there, const struct peerlane_route *back)
{
    const struct peerlane_device *ports[2] = {0};
    uint64_t rates[2] = {0};

    return peerlane_route_link(there, &rates[0], &ports[0]) ==
               peerlane_route_link(back, &rates[1], &ports[1]) &&
           rates[0] == rates[1] && ports[0] == ports[1];
}

static bool mirrors(const struct peerlane_route *there, const struct peerlane_route *back)
{
    size_t hops = peerlane_route_hop_count(there);

    for (size_t i = 0; i < hops; i++)
        if (peerlane_route_hop(there, i) != peerlane_route_hop(back, hops - 1 - i) ||
            (peerlane_route_hop_flags(there, i) ^ peerlane_route_hop_flags(back, hops - 1 - i)) &
                ~(unsigned)PEERLANE_HOP_DESCENDS)
            return false;
    for (unsigned i = 0; i < 4; i++)
        if (peerlane_route_direction(there, i) != peerlane_route_direction(back, (i + 2) % 4))
            return false;
    return hops == peerlane_route_hop_count(back) && same_link(there, back) &&
           !strcmp(peerlane_route_line(there), peerlane_route_line(back)) &&
           peerlane_route_iommu_mode(there, 0) == peerlane_route_iommu_mode(back, 1) &&
           peerlane_route_acs_status(there) == peerlane_route_acs_status(back) &&
           peerlane_route_effective_way(there) == peerlane_route_effective_way(back) &&
           peerlane_route_distance(there) == peerlane_route_distance(back) &&
           peerlane_route_p2pdma(there) == peerlane_route_p2pdma(back);
}

int main(int argc, char **argv)
{
    struct peerlane_options *options;
    struct peerlane *system;
    int failures = 0;

    if (argc != 2 || peerlane_options_new(&options) ||
        peerlane_options_add_input(options, argv[1]) || peerlane_open(options, &system) ||
        peerlane_device_count(system) < 2)
        return 2;
    for (size_t i = 0; i < peerlane_device_count(system); i++) {
        for (size_t j = 0; j < i; j++) {
            const struct peerlane_device *a = peerlane_device_at(system, i);
            const struct peerlane_device *b = peerlane_device_at(system, j);
            struct peerlane_route *there, *back;

            if (peerlane_route_new(a, b, &there) || peerlane_route_new(b, a, &back))
                return 2;
            if (!mirrors(there, back))
                failures += puts(peerlane_route_line(there)) >= 0;
            peerlane_route_free(there);
            peerlane_route_free(back);
        }
    }
    peerlane_close(system);
    peerlane_options_free(options);
    return failures > 0;
}
