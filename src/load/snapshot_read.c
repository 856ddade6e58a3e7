#include "load/load.h"

bool load_snapshot(struct load *load, const char *name, struct source *source)
{
    (void)load;
    (void)name;
    (void)source;
    return false;
}
