
/* What the kernel module, or its lines in a log, add. */
PEERLANE_ATTR_MODULE_LOADED = 0x900,
