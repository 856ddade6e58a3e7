/* The kernel command line, read as the kernel reads it. It says what was asked, never what is. */
#pragma once

#include "analysis/findings/check.h"

struct boot_line {
    struct string_list words;       /* without quotes, and without what goes to init */
    struct string_list pci_options; /* the words after pci=, split at commas */
    /* The values that are in force, since each repeat replaces the last; or NULL. */
    const char *disable_acs_redir, *config_acs;
    const char *default_domain; /* the last word that chooses the default IOMMU domain, or NULL */
    bool asks_passthrough;
};

/* Empty if the command line is not known. */
struct boot_line boot_line_of(struct arena *arena, const struct peerlane *system);
/* The value of `word` if it sets `name`, in which - and _ are the same; else NULL. */
const char *boot_value(const char *word, const char *name);
/* 1 if the word asks for passthrough on this machine, -1 if for translation, else 0. */
int boot_domain_request(const struct peerlane *system, const char *word);
struct string_list boot_split(struct arena *arena, const char *text, char separator);
/* True if the text names devices as the ACS options want them, and holds nothing else. */
bool boot_is_device(const char *text);
/* A function that one of those texts names by its plain address; else false. */
bool boot_address(const char *text, pci_address *out);

/* How this machine gets an identity domain. */
struct passthrough {
    const char *option; /* NULL if no boot option should be given */
    const char *advice; /* a sentence */
};

struct passthrough passthrough_for(const struct peerlane_findings *check,
                                   const struct boot_line *line);
/* What translation means for a pair; OK if neither device is translated. */
enum peerlane_severity translation_severity(const struct pair *pair);
