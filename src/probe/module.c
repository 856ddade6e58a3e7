#include "probe/probe.h"

void probe_module(struct peerlane *system, struct source *source)
{
    (void)system;
    (void)source;
}
