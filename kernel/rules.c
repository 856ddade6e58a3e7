// SPDX-License-Identifier: MIT OR GPL-2.0
/* The library's own rules. They are included so that Kbuild writes nothing outside this directory.
 */
#include "verdict/identity.c"
#include "verdict/judge.c"
#include "verdict/line.c"
#include "verdict/records.c"
