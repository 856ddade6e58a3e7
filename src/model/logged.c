#include "model/derive.h"

void derive_from_pair_lines(struct peerlane *system)
{
    (void)system;
}
