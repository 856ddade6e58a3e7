/* The entries of a sosreport that are read. Most of one is logs, and its sysfs has holes. */
#pragma once

#include "source/source.h"

#define SOS_COMMANDS "sos_commands"
#define SOS_SNAPSHOT SOS_COMMANDS "/peerlane/snapshot.tar.gz"
#define SOS_CONFIG_SPACE "proc/bus/pci"

/* The starts of the paths of commands' output, in the order in which to import them; then NULL. */
extern const char *const sos_texts[];

/* `path` is relative to the report's top folder. */
bool sos_is_read(const char *path);
/* A source with only the files that the probes may take at face value. -EFBIG past the limits. */
int sos_copy_files(struct source *report, struct source **out);
