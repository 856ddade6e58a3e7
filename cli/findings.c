#include "findings.h"

#include <stdlib.h>
#include <string.h>

int open_findings(const struct request *request, struct peerlane **system,
                  struct peerlane_findings **findings)
{
    int status = open_machine(request, PEERLANE_PARTS_OF_CHECK, 0, system);

    if (!status && peerlane_check(*system, request->paired, findings))
        out_of_memory();
    return status;
}

void print_advice(int indent, const char *text)
{
    static const char mark[] = "run: ";
    const char *command = strcasestr(text, mark);
    size_t length = command ? (size_t)(command - text) + strlen(mark) : strlen(text);
    char *prose = checked(strndup(text, length));

    printf("%*s", indent, "");
    print_wrapped(indent, prose);
    if (command)
        printf("%*s%s\n", indent + 4, "", text + length);
    free(prose);
}
