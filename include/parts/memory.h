
/* ---- Memory: peerlane_svm_capabilities(3) ---- */

enum peerlane_bar_role {
    PEERLANE_BAR_OTHER,
    PEERLANE_BAR_REGISTERS,
    PEERLANE_BAR_VRAM,
    PEERLANE_BAR_DOORBELLS,
    PEERLANE_BAR_APERTURE, /* an integrated GPU's window on host memory */
};

/* What keeps the CPU from seeing all of a GPU's memory. */
enum peerlane_limit {
    PEERLANE_LIMIT_NONE,
    PEERLANE_LIMIT_CARD,          /* it offers no larger BAR */
    PEERLANE_LIMIT_ADDRESS_SPACE, /* the BAR lies below 4 GiB, or has no address */
    PEERLANE_LIMIT_FIRMWARE,      /* the card offers a larger BAR than it was given */
    PEERLANE_LIMIT_HYPERVISOR,
    PEERLANE_LIMIT_DRIVER,
};

enum peerlane_prerequisite {
    PEERLANE_PREREQUISITE_UNKNOWN,
    PEERLANE_PREREQUISITE_MET,
    PEERLANE_PREREQUISITE_MISSING,     /* but could be supplied */
    PEERLANE_PREREQUISITE_UNSUPPORTED, /* by the hardware */
};

/* The bits of OpenCL's CL_DEVICE_SVM_CAPABILITIES. */
enum peerlane_svm {
    PEERLANE_SVM_COARSE_BUFFER = 1 << 0,
    PEERLANE_SVM_FINE_BUFFER = 1 << 1,
    PEERLANE_SVM_FINE_SYSTEM = 1 << 2,
    PEERLANE_SVM_ATOMICS = 1 << 3,
};

/* PEERLANE_SVM_FINE_SYSTEM for a driver that has both abilities; else 0. */
unsigned peerlane_svm_capabilities(bool resources_from_user_memory, bool system_svm);
