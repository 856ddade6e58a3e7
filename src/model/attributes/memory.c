#include "model/attributes.h"

static const struct attribute rows[] = {
    FLAG(COHERENT, "coherent", "The CPU caches the GPU's memory coherently"),
};

const struct attribute_block memory_attributes = {rows, COUNT_OF(rows)};
