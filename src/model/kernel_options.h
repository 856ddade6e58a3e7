/* The kernel's build options that bear on shared virtual memory. */
#pragma once

#include "model/model.h"

/* Whether a line of a kernel's configuration is one that kernel_options_take looks at. */
bool kernel_options_need(const char *line);
/* Takes a whole configuration, or only those lines of it. */
void kernel_options_take(struct peerlane *system, const char *configuration);
