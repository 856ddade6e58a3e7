peerlane_fix_new(3)

# NAME

peerlane_fix_new - work out the smallest change that helps

# SYNOPSIS

```
#include <peerlane.h>

int peerlane_fix_new(const struct peerlane_findings *findings,
                     struct peerlane_fix **out);
void peerlane_fix_free(struct peerlane_fix *fix);

const char *peerlane_fix_text(const struct peerlane_fix *fix,
                              enum peerlane_fix_list list, size_t index);
int peerlane_fix_route_new(const struct peerlane_fix *fix,
                           const struct peerlane_device *from,
                           const struct peerlane_device *to,
                           struct peerlane_route **out);
```

# DESCRIPTION

*peerlane_fix_new* works out the change that *peerlane-fix*(1) prints, and fails only
with *-ENOMEM*. Nothing is applied. Free a fix before its findings.

*peerlane_fix_text* walks one list, and gives NULL past its end:

[[ *List*
:[ *Holds*
|  PEERLANE_FIX_COMMANDS
:  Commands for root's shell
|  PEERLANE_FIX_UNDO
:  The commands that take those back
|  PEERLANE_FIX_BOOT_OPTIONS
:  Options, unquoted, for the end of the kernel's command line
|  PEERLANE_FIX_REPLACED
:  The names of present options to remove
|  PEERLANE_FIX_COSTS
:  What the change gives up
|  PEERLANE_FIX_LIMITS
:  What it does not settle, and what can

*peerlane_fix_route_new* is *peerlane_route_new*(3) for the machine as it would be after
the whole change. The devices' own attributes stay as they were read.

# SEE ALSO

*peerlane_check*(3), *peerlane_route_new*(3), *peerlane-fix*(1)
