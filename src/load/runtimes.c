#include "load/load.h"

void load_runtimes(struct load *load)
{
    (void)load;
}

void load_second_opinion(struct load *load)
{
    (void)load;
}
