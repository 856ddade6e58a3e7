/* PCI addresses as other tools print them. Some leave the domain out. */
#pragma once

#include <stdbool.h>

#include "model/address.h"

struct spelled_address {
    pci_address address;
    bool any_domain;
};

bool spelling_parse(const char *text, struct spelled_address *out);

static inline bool spelling_fits(const struct spelled_address *spelled, pci_address address)
{
    return spelled->address == (spelled->any_domain ? address & 0xffff : address);
}
