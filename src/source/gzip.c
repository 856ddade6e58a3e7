#include "source/gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/macros.h"

struct gzip {
    gzFile file;
    bool *broken;
    char buffer[64 * KIB];
};

static la_ssize_t read_gzip(struct archive *archive, void *context, const void **out)
{
    struct gzip *gzip = context;
    int got = gzread(gzip->file, gzip->buffer, sizeof(gzip->buffer)), error;

    (void)archive;
    gzerror(gzip->file, &error);
    *gzip->broken |= error != Z_OK;
    *out = gzip->buffer;
    return got < 0 ? 0 : got;
}

static int close_gzip(struct archive *archive, void *context)
{
    struct gzip *gzip = context;

    (void)archive;
    gzclose(gzip->file);
    free(gzip);
    return ARCHIVE_OK;
}

int gzip_open_archive(struct archive *archive, int descriptor, bool *broken)
{
    char magic[2];

    /* A zip file is best read from its end. What comes down a pipe, zlib passes on unchanged. */
    if (pread(descriptor, magic, sizeof(magic), 0) == 2 && !memcmp(magic, "PK", 2))
        return archive_read_open_fd(archive, descriptor, 64 * KIB);

    struct gzip *gzip = malloc(sizeof(*gzip));
    int copy = gzip ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0 || !(gzip->file = gzdopen(copy, "rb"))) {
        archive_set_error(archive, errno, "%s", strerror(errno));
        if (copy >= 0)
            close(copy);
        free(gzip);
        return ARCHIVE_FATAL;
    }
    gzip->broken = broken;
    return archive_read_open(archive, gzip, NULL, read_gzip, close_gzip);
}
