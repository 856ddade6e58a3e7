#include "probe/probe.h"

void probe_kernel(struct peerlane *system, struct source *source)
{
    (void)system;
    (void)source;
}
