#include "model/derive.h"

void derive_memory(struct peerlane *system)
{
    (void)system;
}
