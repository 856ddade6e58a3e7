#include "model/derive.h"

void derive_from_evidence(struct peerlane *system)
{
    (void)system;
}
