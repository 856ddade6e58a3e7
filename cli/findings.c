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

void print_advice(const char *lead, const char *text)
{
    static const char mark[] = "run: ";
    const char *command = strcasestr(text, mark);
    size_t length = command ? (size_t)(command - text) + strlen(mark) : strlen(text);
    char *prose = checked(strndup(text, length));
    int indent = printf("%s", lead);

    print_wrapped(indent, prose);
    if (command)
        printf("%*s%s\n", indent + 2, "", text + length);
    free(prose);
}

const char *route_in_words(const struct peerlane_route *route)
{
    static const char *const ways[] = {"unknown", "direct", "redirected",
                                       "through the root complex"};

    if (peerlane_route_fabric(route) == PEERLANE_FABRIC_NVLINK)
        return "over NVLink";
    if (peerlane_route_fabric(route) == PEERLANE_FABRIC_XGMI)
        return "over XGMI";
    if (peerlane_route_permission(route) == PEERLANE_PERMISSION_REFUSED)
        return "refused by the driver";
    if (peerlane_route_way(route) == PEERLANE_WAY_DIRECT &&
        peerlane_route_effective_way(route) == PEERLANE_WAY_UNKNOWN)
        return "direct unless the IOMMU translates";
    return ways[peerlane_route_effective_way(route)];
}
