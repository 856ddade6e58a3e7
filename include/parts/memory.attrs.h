
/* How the CPU and a GPU reach each other's memory. */
PEERLANE_ATTR_COHERENT = 0xa00,
