#include "cli.h"

static int run(const struct request *request)
{
    return complain(EX_UNAVAILABLE, "%s is not built yet", request->command->name);
}

const struct command memory_command = {.name = "memory", .operands = "", .summary = "", .run = run};
