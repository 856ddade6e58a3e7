#include "probe/probe.h"

void probe_nodes(struct peerlane *system, struct source *source)
{
    (void)system;
    (void)source;
}
