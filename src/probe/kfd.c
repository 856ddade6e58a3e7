#include "probe/probe.h"

void probe_kfd(struct peerlane *system, struct source *source)
{
    (void)system;
    (void)source;
}
