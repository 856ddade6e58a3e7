#include "model/attributes.h"

static const struct attribute rows[] = {
    STRING(CPU_NAME, "name", "The CPU's model name"),
};

const struct attribute_block cpu_attributes = {rows, COUNT_OF(rows)};
