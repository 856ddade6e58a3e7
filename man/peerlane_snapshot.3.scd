peerlane_snapshot(3)

# NAME

peerlane_snapshot - capture a machine as an archive in memory

# SYNOPSIS

```
#include <peerlane.h>

int peerlane_snapshot(const struct peerlane_options *options,
                      unsigned flags, void **data, size_t *size);
```

# DESCRIPTION

Records what *peerlane_open*(3) would read with these options and all parts. Saved
to a file, the bytes are an input for *peerlane_options_add_input*(). The caller
frees _\*data_ with *free*(3).

Vendor libraries' answers are included under *PEERLANE_RUNTIMES_ALL*. _flags_ is 0, or
*PEERLANE_SNAPSHOT_NO_REDACT* to keep identifiers.

# RETURN VALUE

0, an error of *peerlane_open*(3), or *-EINVAL* for an unknown flag.

# SEE ALSO

*peerlane-snapshot*(1), *libpeerlane*(3)
