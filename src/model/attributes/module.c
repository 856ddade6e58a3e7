#include "model/attributes.h"

static const struct attribute rows[] = {
    FLAG(MODULE_LOADED, "module_loaded", "Peerlane's kernel module supplied facts"),
};

const struct attribute_block module_attributes = {rows, COUNT_OF(rows)};
