/* The parts of probe_kernel that text evidence needs whichever parts are asked for. */
#pragma once

#include "probe/probe.h"

/* The release and the command line, which tell one boot from another. */
void probe_kernel_identity(struct peerlane *system, struct source *source);
/* Whether the kernel has IOMMU support. The release must be known first. */
void probe_kernel_configuration(struct peerlane *system, struct source *source);
