/* ---- Copying to and from mapped device memory: peerlane_copier_for(3) ---- */

enum peerlane_mapping {
    PEERLANE_MAPPING_UNKNOWN,
    PEERLANE_MAPPING_UNCACHED,        /* Device memory on arm64 */
    PEERLANE_MAPPING_WRITE_COMBINING, /* Normal non-cacheable on arm64 */
    PEERLANE_MAPPING_CACHED,
};

struct peerlane_copier; /* a constant set of routines; never freed */

/* The best for this CPU; never NULL. Asking the CPU is slow, so keep the answer. */
const struct peerlane_copier *peerlane_copier_for(enum peerlane_mapping mapping);
/* Every copier that this CPU can run on such a mapping. NULL past the end. */
const struct peerlane_copier *peerlane_copier_at(enum peerlane_mapping mapping, size_t index);
const char *peerlane_copier_name(const struct peerlane_copier *copier);

/* Any size and alignment, with fences. No byte outside the two ranges is read or written. */
void peerlane_copy_to_mapping(const struct peerlane_copier *copier, void *mapped,
                              const void *source, size_t size);
void peerlane_copy_from_mapping(const struct peerlane_copier *copier, void *destination,
                                const void *mapped, size_t size);

/* "unknown", "uncached", "write-combining" or "cached". */
const char *peerlane_mapping_name(enum peerlane_mapping mapping);
