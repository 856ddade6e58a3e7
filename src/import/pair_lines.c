#include "import/import.h"

static void take(struct import *import, void *state, const struct line *line)
{
    (void)import;
    (void)state;
    (void)line;
}

static void finish(struct import *import, void *state)
{
    (void)import;
    (void)state;
}

const struct importer pair_line_importer = {1, take, finish};
