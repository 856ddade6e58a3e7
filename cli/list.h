/* The two forms of list. */
#pragma once

#include "names.h"

/* Besides the listed devices, the physical functions of the kinds that --with named. */
bool list_shows(const struct request *request, const struct peerlane_device *device);
void list_print_text(const struct request *request, const struct peerlane *system);
