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

/* ---- Timing loads and stores: peerlane_bench_run(3) ---- */

struct peerlane_bench;
struct peerlane_area;  /* one kind of memory, or the reason why it could not be had */
struct peerlane_curve; /* one routine and direction on one area, by size */

/* Called on the caller's thread. `done` runs from 0 to 1. */
typedef void peerlane_progress_fn(void *data, double done, const char *doing);

/*
 * These end within `limit_ms` (0: 20 seconds), or 5 seconds if that is more. They measure in child
 * processes. A NULL device is the runtimes' first choice. -EINVAL unless the system is this host.
 */
int peerlane_bench_run(const struct peerlane *system, const struct peerlane_device *device,
                       unsigned limit_ms, peerlane_progress_fn *progress, void *data,
                       struct peerlane_bench **out);
int peerlane_bench_run_host(const struct peerlane *system, unsigned limit_ms,
                            peerlane_progress_fn *progress, void *data,
                            struct peerlane_bench **out);
void peerlane_bench_free(struct peerlane_bench *bench);

/* NULL past the end. */
const struct peerlane_area *peerlane_bench_area(const struct peerlane_bench *bench, size_t index);
const char *peerlane_area_name(const struct peerlane_area *area);
/* These four are NULL where there is none. An area with a problem may still have some curves. */
const char *peerlane_area_problem(const struct peerlane_area *area);
const char *peerlane_area_description(const struct peerlane_area *area);
const char *peerlane_area_bdf(const struct peerlane_area *area);
const char *peerlane_area_device_name(const struct peerlane_area *area);
enum peerlane_mapping peerlane_area_mapping(const struct peerlane_area *area);
bool peerlane_area_in_vram(const struct peerlane_area *area);
/* The size from which DMA stays faster. -ERANGE if it never does; -ENODATA without both. */
int peerlane_area_crossover(const struct peerlane_area *area, bool write, uint64_t *size);

const struct peerlane_curve *peerlane_area_curve(const struct peerlane_area *area, size_t index);
const char *peerlane_curve_routine(const struct peerlane_curve *curve);
bool peerlane_curve_writes(const struct peerlane_curve *curve);
/* Where the CPU ran. -ENODATA if the memory's node is not known. */
int peerlane_curve_node(const struct peerlane_curve *curve, unsigned *node, bool *is_far);
/* The time of one copy. Sizes double from 16 bytes; -ERANGE past the end. */
int peerlane_curve_point(const struct peerlane_curve *curve, size_t index, uint64_t *size,
                         double *seconds);

/* ---- Trying peer copies: peerlane_verify_run(3) ---- */

struct peerlane_verify;
struct peerlane_trial; /* the copies from one device to another */

enum peerlane_outcome {
    PEERLANE_OUTCOME_UNTESTED,
    PEERLANE_OUTCOME_DELIVERED,
    PEERLANE_OUTCOME_WRONG_DATA,
    PEERLANE_OUTCOME_HUNG,
    PEERLANE_OUTCOME_REFUSED,
    PEERLANE_OUTCOME_FAILED,
};

enum peerlane_carriage {
    PEERLANE_CARRIAGE_UNKNOWN,
    PEERLANE_CARRIAGE_PEER,
    PEERLANE_CARRIAGE_STAGED, /* through host memory */
};

/*
 * Tries every ordered pair, or only the two of `a` and `b`, each within `limit_ms` (0: 30
 * seconds). `runtime` is "cuda", "hip", "opencl", or NULL for the first that has both devices.
 * -ENOENT for another name; -EINVAL unless the system is this host, or for devices that have no
 * route.
 */
int peerlane_verify_run(const struct peerlane *system, const struct peerlane_device *a,
                        const struct peerlane_device *b, const char *runtime, unsigned limit_ms,
                        peerlane_progress_fn *progress, void *data, struct peerlane_verify **out);
void peerlane_verify_free(struct peerlane_verify *verify);

/* The runtimes that were asked: a name, or NULL past the end. `problem` is NULL if it answered. */
const char *peerlane_verify_runtime(const struct peerlane_verify *verify, size_t index,
                                    size_t *device_count, const char **problem);
/* The worst of the trials. Never OK while a pair of GPUs is untested, or may be hidden. */
enum peerlane_severity peerlane_verify_severity(const struct peerlane_verify *verify);
const struct peerlane_trial *peerlane_verify_trial(const struct peerlane_verify *verify,
                                                   size_t index);
/* A PCI address or, where that does not tell the device, a name such as "opencl:1". */
const char *peerlane_trial_from(const struct peerlane_trial *trial);
const char *peerlane_trial_to(const struct peerlane_trial *trial);
/* These two are NULL where there is none. */
const char *peerlane_trial_runtime(const struct peerlane_trial *trial);
const char *peerlane_trial_detail(const struct peerlane_trial *trial);
enum peerlane_outcome peerlane_trial_outcome(const struct peerlane_trial *trial);
enum peerlane_carriage peerlane_trial_carriage(const struct peerlane_trial *trial);
enum peerlane_severity peerlane_trial_severity(const struct peerlane_trial *trial);
/* -ENODATA unless the data was delivered. */
int peerlane_trial_rate(const struct peerlane_trial *trial, uint64_t *bytes_per_second);

const char *peerlane_outcome_name(enum peerlane_outcome outcome);
const char *peerlane_carriage_name(enum peerlane_carriage carriage);
