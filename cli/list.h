/* The two forms of list. The fields of id are the keys of its JSON. */
#pragma once

#include "names.h"

/* Besides the listed devices, the physical functions of the kinds that --with named. */
bool list_shows(const struct request *request, const struct peerlane_device *device);
/* One entry of "devices". */
struct json_object *list_json_of(const struct peerlane_record *record);
void list_print_text(const struct request *request, const struct peerlane *system);
