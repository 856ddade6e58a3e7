#include "probe/probe.h"

void probe_memory(struct peerlane *system, struct source *source)
{
    (void)system;
    (void)source;
}
