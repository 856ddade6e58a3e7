/* Small parsers. Each returns the rest of the text, or NULL; NULL in gives NULL, so they chain. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

const char *skip_prefix(const char *text, const char *prefix);
const char *skip_blanks(const char *text);
/* The text after the first occurrence of `marker`. */
const char *skip_past(const char *text, const char *marker);
const char *scan_decimal(const char *text, uint64_t *out);
/* Takes an optional 0x. */
const char *scan_hex(const char *text, uint64_t *out);
/* Exactly `digits` hex digits. */
const char *scan_hex_digits(const char *text, size_t digits, uint64_t *out);

/* True if the whole text is one number. */
bool parse_decimal(const char *text, uint64_t *out);
bool parse_hex(const char *text, uint64_t *out);

/* The value of a hex digit, or -1. */
int hex_value(char digit);
const char *base_name(const char *path);
