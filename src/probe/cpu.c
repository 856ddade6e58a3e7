#include "probe/probe.h"

void probe_cpu(struct peerlane *system, struct source *source)
{
    (void)system;
    (void)source;
}
