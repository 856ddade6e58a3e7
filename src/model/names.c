#include "model/derive.h"

void derive_names(struct peerlane *system)
{
    (void)system;
}
