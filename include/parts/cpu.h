
/* ---- CPUs and vendors: peerlane_cpu_node(3) ---- */

enum peerlane_cache_type {
    PEERLANE_CACHE_DATA,
    PEERLANE_CACHE_INSTRUCTION,
    PEERLANE_CACHE_UNIFIED,
};

/* The NUMA node of a hardware thread. -ERANGE if no such thread is online; -ENODATA. */
int peerlane_cpu_node(const struct peerlane *system, unsigned cpu, unsigned *out);
/*
 * "ok" if some GPU of this PCI vendor has its compute attributes, or else why none has, in plain
 * words. NULL for a vendor other than NVIDIA (0x10de), AMD (0x1002) and Intel (0x8086).
 */
const char *peerlane_vendor_status(const struct peerlane *system, unsigned vendor_id);
