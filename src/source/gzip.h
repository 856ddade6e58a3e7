/* libarchive drops its last buffer when gzip data ends early, so zlib unpacks that instead. */
#pragma once

#include <archive.h>
#include <stdbool.h>

/* As archive_read_open_fd. Where gzip data breaks off, the archive ends and `broken` is set. */
int gzip_open_archive(struct archive *archive, int descriptor, bool *broken);
