/* The text of the memory command. */
#pragma once

#include "records.h"

/* The record with a GPU's SVM claims: a runtime that sees only partitions makes them of those. */
const struct peerlane_record *claimant(const struct peerlane_record *gpu);
/* Leaves out the explanations that `previous`, which may be NULL, has just had. */
void print_memory(const struct peerlane_device *device, const struct peerlane_device *previous);
