
/* The CPUs, in the machine's record. */
PEERLANE_ATTR_CPU_NAME = 0x500,
