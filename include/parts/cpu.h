
/* ---- CPUs and vendors: peerlane_cpu_node(3) ---- */

enum peerlane_cache_type {
    PEERLANE_CACHE_DATA,
    PEERLANE_CACHE_INSTRUCTION,
    PEERLANE_CACHE_UNIFIED,
};

/* The NUMA node of a hardware thread. -ERANGE if no such thread is online; -ENODATA. */
int peerlane_cpu_node(const struct peerlane *system, unsigned cpu, unsigned *out);
/*
 * 0 and "ok" if some GPU of this PCI vendor has its compute attributes; else -ENODEV and the reason
 * in plain words, cut to fit. -EINVAL for a vendor other than NVIDIA, AMD and Intel.
 */
int peerlane_vendor_status(const struct peerlane *system, unsigned vendor_id, char *text,
                           size_t size);
