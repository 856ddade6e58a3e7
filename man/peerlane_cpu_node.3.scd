peerlane_cpu_node(3)

# NAME

peerlane_cpu_node, peerlane_vendor_status - ask about threads and GPU vendors

# SYNOPSIS

```
#include <peerlane.h>

int peerlane_cpu_node(const struct peerlane *system, unsigned cpu,
                      unsigned *out);
int peerlane_vendor_status(const struct peerlane *system,
                           unsigned vendor_id, char *text, size_t size);
```

# DESCRIPTION

*PEERLANE_PART_CPU* loads the CPU's attributes into the machine's record, with the
lists *PEERLANE_ATTR_CACHES* and *PEERLANE_ATTR_NUMA*. *peerlane_cpu_node*() gives the
number of the NUMA node that holds the hardware thread _cpu_.

*peerlane_vendor_status*() takes the PCI vendor ID of NVIDIA (0x10de), AMD (0x1002)
or Intel (0x8086). It writes "ok" to _text_ if some GPU of that vendor has its compute
attributes. Otherwise it says why none has: there is no such GPU, it has no
driver or the wrong one, or its runtime was not asked, is not installed or
failed. The text is cut to _size_ bytes; 512 are enough. It needs *PEERLANE_PART_DEVICES* and
*PEERLANE_PART_GPU_DETAILS*.

# RETURN VALUE

*peerlane_cpu_node*() returns 0, *-ERANGE* if no such thread is online, or *-ENODATA*.
*peerlane_vendor_status*() returns 0 for "ok", *-ENODEV* with a reason, or *-EINVAL*
for another vendor.

# SEE ALSO

*libpeerlane*(3), *peerlane_get_u64*(3), *peerlane-attributes*(7), *peerlane-info*(1)
