/* Included first by `make coverage`, since a child that ends with _exit would write no counters. */
#include <unistd.h>

void __gcov_dump(void);
#define _exit(status) (__gcov_dump(), _exit(status))
