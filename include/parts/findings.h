/* ---- Findings: peerlane_check(3), peerlane-findings(7) ---- */

struct peerlane_findings; /* what is wrong with one machine */
struct peerlane_finding;  /* one cause, however many devices it touches */

/* Each outranks those before it. */
enum peerlane_severity {
    PEERLANE_SEVERITY_OK,
    PEERLANE_SEVERITY_INFO,     /* true, but harmless here */
    PEERLANE_SEVERITY_UNKNOWN,  /* could not be judged */
    PEERLANE_SEVERITY_WARNING,  /* slower than the hardware allows */
    PEERLANE_SEVERITY_CRITICAL, /* known to hang, fail or corrupt data */
};

enum peerlane_topic {
    PEERLANE_TOPIC_TITLE, /* one line */
    PEERLANE_TOPIC_MEANING,
    PEERLANE_TOPIC_IMPACT,
    PEERLANE_TOPIC_CONFIRMATION,
    PEERLANE_TOPIC_REMEDY,
};

/* The parts that a check reads. What was not loaded counts as unknown. */
#define PEERLANE_PARTS_OF_CHECK                                                                    \
    (PEERLANE_PART_DEVICES | PEERLANE_PART_GPU_ROUTES | PEERLANE_PART_NIC_ROUTES |                 \
     PEERLANE_PART_PRODUCTS | PEERLANE_PART_NODES | PEERLANE_PART_GPU_DETAILS |                    \
     PEERLANE_PART_KERNEL | PEERLANE_PART_MEMORY)

const char *peerlane_severity_name(enum peerlane_severity severity);

/* Walks the IDs of all possible findings; NULL past the end. */
const char *peerlane_rule_id(size_t index);
/* NULL, or OK, for an ID that is no finding's. The severity is the worst that it can have. */
const char *peerlane_rule_text(const char *id, enum peerlane_topic topic);
enum peerlane_severity peerlane_rule_severity(const char *id);

/*
 * Judges each GPU with every other and with its nearest RDMA NIC. `with` has the bit 1 << kind for
 * each further kind of device to pair it with, or is 0. The system must outlive the findings.
 */
int peerlane_check(const struct peerlane *system, unsigned with, struct peerlane_findings **out);
void peerlane_findings_free(struct peerlane_findings *findings);
/* The worst severity above INFO, or OK. */
enum peerlane_severity peerlane_findings_status(const struct peerlane_findings *findings);
/* Worst first, and each ID at most once. NULL past the end. */
const struct peerlane_finding *peerlane_findings_at(const struct peerlane_findings *findings,
                                                    size_t index);
/* Walks the pairs that were judged; `gpu` is always one. -ERANGE past the end. */
int peerlane_findings_pair(const struct peerlane_findings *findings, size_t index,
                           const struct peerlane_device **gpu, const struct peerlane_device **peer);

const char *peerlane_finding_id(const struct peerlane_finding *finding);
enum peerlane_severity peerlane_finding_severity(const struct peerlane_finding *finding);
const char *peerlane_finding_summary(const struct peerlane_finding *finding);
const char *peerlane_finding_remedy(const struct peerlane_finding *finding);
/* NULL past the end. Devices come in order of address. */
const char *peerlane_finding_evidence(const struct peerlane_finding *finding, size_t index);
const struct peerlane_device *peerlane_finding_device(const struct peerlane_finding *finding,
                                                      size_t index);

/* ---- Fixes: peerlane_fix_new(3) ---- */

struct peerlane_fix; /* the smallest change that helps; nothing applies it */

enum peerlane_fix_list {
    PEERLANE_FIX_COMMANDS,     /* for root's shell; they change ACS alone, until the next reset */
    PEERLANE_FIX_UNDO,         /* the commands that take those back */
    PEERLANE_FIX_BOOT_OPTIONS, /* as the kernel must see them, at the end of its command line */
    PEERLANE_FIX_REPLACED,     /* the names of present boot options that those replace */
    PEERLANE_FIX_COSTS,
    PEERLANE_FIX_LIMITS, /* what the change does not settle, and what can */
};

/* The findings must outlive the fix. */
int peerlane_fix_new(const struct peerlane_findings *findings, struct peerlane_fix **out);
void peerlane_fix_free(struct peerlane_fix *fix);
/* NULL past the end of the list. */
const char *peerlane_fix_text(const struct peerlane_fix *fix, enum peerlane_fix_list list,
                              size_t index);
/* As peerlane_route_new, but the route as it would be after the whole change. */
int peerlane_fix_route_new(const struct peerlane_fix *fix, const struct peerlane_device *from,
                           const struct peerlane_device *to, struct peerlane_route **out);
