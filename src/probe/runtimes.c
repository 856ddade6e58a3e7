#include "probe/probe.h"

void probe_runtimes(struct peerlane *system, struct source *source)
{
    (void)system;
    (void)source;
}
