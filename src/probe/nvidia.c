#include "probe/probe.h"

void probe_nvidia(struct peerlane *system, struct source *source)
{
    (void)system;
    (void)source;
}
