peerlane_find_record(3)

# NAME

peerlane_find_record - find a device, or one of its partitions, by name

# SYNOPSIS

```
#include <peerlane.h>

int peerlane_find_record(const struct peerlane *system, const char *name,
                         const struct peerlane_device **device,
                         const struct peerlane_record **record);
```

# DESCRIPTION

Finds _device_ as *peerlane_find*(3) does. If _name_ belongs to just one AMD
partition or MIG instance, _record_ is that item of *PEERLANE_ATTR_PARTITIONS*, with
its own nodes, UUID and ordinals. Otherwise it is the device's record.

Names other than addresses and labels need *PEERLANE_PART_NODES*, and ordinals need
the runtimes. Give *peerlane_options_add_device* each name that only the file system
can resolve: a link, a file outside _/dev_, or a virtual function's interface. With
such a name and no *PEERLANE_PART_DEVICES*, the load skips the scan of PCI functions,
and no device has a label.

# RETURN VALUE

0, *-ENODEV* if nothing has the name, or *-ENOTUNIQ* if several things do. When those
are all partitions of one device, _device_ is still set.

# SEE ALSO

*peerlane-list*(1), *peerlane_find*(3), *peerlane_open*(3)
