#include "load/load.h"

void load_kernel_log(struct load *load)
{
    (void)load;
}
