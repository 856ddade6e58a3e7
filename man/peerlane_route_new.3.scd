peerlane_route_new(3)

# NAME

peerlane_route_new - judge the path between two devices

# SYNOPSIS

```
#include <peerlane.h>

int peerlane_route_new(const struct peerlane_device *from,
                       const struct peerlane_device *to,
                       struct peerlane_route **out);
void peerlane_route_free(struct peerlane_route *route);

int peerlane_device_uplink(const struct peerlane_device *device,
                           unsigned *lanes, unsigned *speed,
                           uint64_t *bytes_per_second);
```

# DESCRIPTION

*peerlane_route_new* judges two different PCI functions of one machine; anything
else is *-EINVAL*. It reads nothing, so ACS is unknown unless both paths were
loaded (see *peerlane_open*(3)). Free a route before its machine.

These calls take the route, and give the fields that *peerlane-p2p*(1) defines:

[[ *Call*
:[ *Field*
|  peerlane_route_from, peerlane_route_to
:  a, b, in the caller's order
|  peerlane_route_line
:  The pair line, lower address first
|  peerlane_route_acs_status, peerlane_route_acs_details
:  acs
|  peerlane_route_iommu_status, peerlane_route_iommu_mode, peerlane_route_iommu_advice
:  iommu
|  peerlane_route_way
:  route
|  peerlane_route_direction
:  directions
|  peerlane_route_effective_way, peerlane_route_reason
:  effective_route, reason
|  peerlane_route_distance
:  distance
|  peerlane_route_p2pdma
:  kernel
|  peerlane_route_fabric
:  fabric
|  peerlane_route_permission
:  driver
|  peerlane_route_link
:  link; -ENODATA if it is not known
|  peerlane_route_hop_count, peerlane_route_hop, peerlane_route_hop_flags
:  hops, both ends included

A direction names who asks, and for what: *PEERLANE_DIRECTION_FROM_WRITES* is
_from_ writing to _to_.

The value 0 of each verdict means unknown. *peerlane_status_name*, *peerlane_way_name*,
*peerlane_iommu_mode_name*, *peerlane_distance_name*, *peerlane_p2pdma_name*,
*peerlane_fabric_name* and *peerlane_permission_name* give the words of the JSON.

*peerlane_device_uplink* describes the link above one device: its negotiated lanes,
and the lower of its ends' top speeds in MT/s. It fails with *-ENOLINK* inside a
switch, a card or the root complex, and with *-ENODATA* if the link is not known.

# SEE ALSO

*libpeerlane*(3), *peerlane-p2p*(1)
