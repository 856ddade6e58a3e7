/*
 * Compares every copier with memcpy, for every small size and offset, between guard pages.
 * It needs only libc, so that it can be cross-built and run in a guest.
 * usage: check-copy                      on ordinary memory, the copiers of every mapping type
 *        check-copy MAPPING FILE COMMAND on a mapping of FILE; COMMAND runs while it is mapped
 */
#include <fcntl.h>
#include <peerlane.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    AREA = 64 * 1024, /* a multiple of any page size */
    MARGIN = 64,
    UNTOUCHED = 0xa5,
};

struct areas {
    unsigned char *mapped, *host;
    unsigned char pattern[AREA + 256];
    size_t most_size;
    unsigned long copies;
};

static unsigned char *map_guarded(int file)
{
    unsigned char *guards = mmap(NULL, 3 * AREA, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (guards == MAP_FAILED ||
        mmap(guards + AREA, AREA, PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_SHARED | (file < 0 ? MAP_ANONYMOUS : 0), file, 0) == MAP_FAILED) {
        perror("mmap");
        exit(2);
    }
    return guards + AREA;
}

static bool copies_exactly(struct areas *areas, const struct peerlane_copier *copier, bool write,
                           size_t mapped_at, size_t host_at, size_t size)
{
    static unsigned char expected[AREA];
    unsigned char *to = write ? areas->mapped : areas->host;
    unsigned char *from = write ? areas->host + host_at : areas->mapped + mapped_at;
    size_t at = write ? mapped_at : host_at;
    size_t first = at < MARGIN ? 0 : at - MARGIN;
    size_t length = (at + size + MARGIN > AREA ? AREA : at + size + MARGIN) - first;
    const unsigned char *pattern = areas->pattern + areas->copies++ % 251;

    memcpy(from, pattern, size);
    memset(to + first, UNTOUCHED, length);
    memset(expected + first, UNTOUCHED, length);
    memcpy(expected + at, pattern, size);
    if (write)
        peerlane_copy_to_mapping(copier, to + at, from, size);
    else
        peerlane_copy_from_mapping(copier, to + at, from, size);
    if (!memcmp(to + first, expected + first, length) && !memcmp(from, pattern, size))
        return true;
    printf("FAILED: %s %s of %zu bytes, mapped offset %zu, host offset %zu\n",
           peerlane_copier_name(copier), write ? "write" : "read", size, mapped_at, host_at);
    return false;
}

/* Each range is tried from the first guard and up to the second, where a stray read faults. */
static bool check_size(struct areas *areas, const struct peerlane_copier *copier, size_t size)
{
    for (int write = 0; write < 2; write++)
        for (size_t offset = 0; offset <= 64 && size + offset <= AREA; offset++) {
            size_t last = AREA - size;

            if (!copies_exactly(areas, copier, write, offset, last, size) ||
                !copies_exactly(areas, copier, write, last - offset, 0, size) ||
                !copies_exactly(areas, copier, write, last, offset, size))
                return false;
        }
    return true;
}

static bool check_mapping(struct areas *areas, enum peerlane_mapping mapping)
{
    static const size_t large[] = {1023, 4096, 4097 + 256, AREA};
    const struct peerlane_copier *copier;

    for (size_t i = 0; (copier = peerlane_copier_at(mapping, i)); i++) {
        for (size_t size = 0; size <= areas->most_size; size++)
            if (!check_size(areas, copier, size))
                return false;
        for (size_t j = 0; j < sizeof(large) / sizeof(large[0]); j++)
            if (!check_size(areas, copier, large[j]))
                return false;
        printf("ok %s %s%s\n", peerlane_mapping_name(mapping), peerlane_copier_name(copier),
               copier == peerlane_copier_for(mapping) ? " chosen" : "");
    }
    return true;
}

int main(int argc, char **argv)
{
    static struct areas areas;
    bool on_file = argc == 4;
    int file = on_file ? open(argv[2], O_RDWR) : -1;
    uint32_t state = 1;

    if (on_file && file < 0) {
        perror(argv[2]);
        return 2;
    }
    areas.mapped = map_guarded(file);
    areas.host = map_guarded(-1);
    areas.most_size = on_file ? 200 : 520;
    for (size_t i = 0; i < sizeof(areas.pattern); i++) {
        state = state * 1664525 + 1013904223;
        areas.pattern[i] = (unsigned char)(state >> 24);
    }
    for (enum peerlane_mapping mapping = 0; peerlane_mapping_name(mapping); mapping++)
        if ((!on_file || !strcmp(argv[1], peerlane_mapping_name(mapping))) &&
            !check_mapping(&areas, mapping))
            return 1;
    fflush(stdout);
    return !areas.copies || (on_file && system(argv[3]));
}
