/* A PCI address as one number, which sorts as addresses do: domain, bus, device, function. */
#pragma once

#include <stdint.h>

typedef uint64_t pci_address;

#define PCI_ADDRESS_TEXT_SIZE sizeof("00000000:00:00.0")

static inline pci_address address_make(uint32_t domain, unsigned bus, unsigned devfn)
{
    return (uint64_t)domain << 16 | bus << 8 | devfn;
}

static inline uint32_t address_domain(pci_address address)
{
    return (uint32_t)(address >> 16);
}

static inline unsigned address_bus(pci_address address)
{
    return address >> 8 & 0xff;
}

static inline unsigned address_devfn(pci_address address)
{
    return address & 0xff;
}

/* The address of device 0, function 0 on the same bus. */
static inline pci_address address_bus_start(pci_address address)
{
    return address & ~0xffULL;
}

/* Reads [DOMAIN:]BUS:DEVICE.FUNCTION and returns the rest of the text, or NULL. */
const char *address_scan(const char *text, pci_address *out);
void address_format(pci_address address, char text[PCI_ADDRESS_TEXT_SIZE]);
