/* ---- Comparing machines: peerlane_diff_new(3) ---- */

struct peerlane_profile; /* the few kilobytes of a machine that comparisons need */
struct peerlane_diff;    /* how one profile differs from another */
struct peerlane_fleet;   /* profiles, in groups of like hardware */

enum peerlane_difference {
    PEERLANE_DIFFERENCE_CHANGE,      /* of hardware or of a setting */
    PEERLANE_DIFFERENCE_VERDICT,     /* of a route or a finding */
    PEERLANE_DIFFERENCE_UNDECIDED,   /* from a group's norm, on a point without a majority */
    PEERLANE_DIFFERENCE_FIRST_LACKS, /* evidence that only the other has, which is no change */
    PEERLANE_DIFFERENCE_SECOND_LACKS,
};

enum peerlane_diff_field {
    PEERLANE_DIFF_TEXT,   /* a sentence about the second machine */
    PEERLANE_DIFF_ASPECT, /* a stable word, such as "link_width" */
    PEERLANE_DIFF_FIRST,  /* the two values; NULL where evidence is lacking */
    PEERLANE_DIFF_SECOND,
};

/*
 * The system needs PEERLANE_PARTS_OF_CHECK, and may be closed afterwards. `with` is as for
 * peerlane_check. -EFBIG for more than 2,048 devices and bridges.
 */
int peerlane_profile_new(const struct peerlane *system, unsigned with,
                         struct peerlane_profile **out);
void peerlane_profile_free(struct peerlane_profile *profile);
/* Its GPUs and NICs, in a line. */
const char *peerlane_profile_hardware(const struct peerlane_profile *profile);
/* OK if the machine does not have this finding. */
enum peerlane_severity peerlane_profile_severity(const struct peerlane_profile *profile,
                                                 const char *id);

/* Devices are matched by their place in the tree, not by bus number. */
int peerlane_diff_new(const struct peerlane_profile *first, const struct peerlane_profile *second,
                      struct peerlane_diff **out);
void peerlane_diff_free(struct peerlane_diff *diff);
/* Walks the differences, in the order of their kinds; -ERANGE, or NULL, past the end. */
int peerlane_diff_kind(const struct peerlane_diff *diff, size_t index,
                       enum peerlane_difference *out);
const char *peerlane_diff_text(const struct peerlane_diff *diff, size_t index,
                               enum peerlane_diff_field field);
/* The PCI addresses that one difference concerns; both ends in turn, for pairs. */
const char *peerlane_diff_device(const struct peerlane_diff *diff, size_t index, size_t device);

/* The profiles need not outlive the call. */
int peerlane_fleet_new(const struct peerlane_profile *const *profiles, size_t count,
                       struct peerlane_fleet **out);
void peerlane_fleet_free(struct peerlane_fleet *fleet);
/* The group of the profile at this index. Groups are numbered from 0, largest first. */
size_t peerlane_fleet_group(const struct peerlane_fleet *fleet, size_t index);
/* What most of a group have, to be the first of a diff. NULL past the last group. */
const struct peerlane_profile *peerlane_fleet_norm(const struct peerlane_fleet *fleet,
                                                   size_t group);
