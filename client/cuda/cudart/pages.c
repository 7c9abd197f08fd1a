#include "client/cuda/cudart/pages.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A line of /proc/self/maps. */
struct mapping {
    uintptr_t start, end;
    char permissions[4];
    uint64_t offset, inode;
};

static bool read_mapping(FILE *maps, struct mapping *ret)
{
    char *line = NULL, *at;
    bool found = getline(&line, &(size_t){ 0 }, maps) > 0;
    if (found) {
        ret->start = strtoul(line, &at, 16);
        ret->end = strtoul(at + 1, &at, 16);
        memcpy(ret->permissions, at + 1, sizeof ret->permissions);
        ret->offset = strtoul(at + 1 + sizeof ret->permissions, &at, 16);
        ret->inode = strtoul(strchr(at + 1, ' '), NULL, 10);
    }
    free(line);
    return found;
}

/* `lent` is where the start of the range would be if it were lent. */
static enum page_kind kind_of(const struct mapping *mapping, const struct mapping *lent)
{
    if (mapping->permissions[0] != 'r')
        return PAGE_ABSENT;
    if (mapping->permissions[3] == 'p')
        return mapping->permissions[1] == 'w' ? PAGE_PRIVATE : PAGE_READ_ONLY;
    bool same = lent->inode && mapping->inode == lent->inode &&
                mapping->offset - mapping->start == lent->offset - lent->start;
    return same ? PAGE_LENT : PAGE_SHARED;
}

unsigned pages_survey(const char *start, size_t size, const char *mirror)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return 0;
    uintptr_t next = (uintptr_t)start, end = next + size, other = (uintptr_t)mirror;
    struct mapping mapping, lent = { .start = next };
    while (mirror && !lent.inode && read_mapping(maps, &mapping))
        if (mapping.start <= other && other < mapping.end) {
            lent.inode = mapping.inode;
            lent.offset = mapping.offset + (other - mapping.start);
        }
    (void)fseek(maps, 0, SEEK_SET);

    unsigned kinds = 0;
    while (next < end && read_mapping(maps, &mapping) && mapping.start <= next)
        if (mapping.end > next) {
            kinds |= kind_of(&mapping, &lent);
            next = mapping.end;
        }
    (void)fclose(maps);
    return next < end ? kinds | PAGE_ABSENT : kinds;
}

/* With an old size of zero, mremap() makes a second mapping of shared pages. */
bool pages_lend(char *start, size_t size, char *mirror)
{
    return mremap(mirror, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED;
}

char *pages_copy(const char *start, size_t size)
{
    char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return copy == MAP_FAILED ? NULL : memcpy(copy, start, size);
}

bool pages_replace(char *start, size_t size, char *copy)
{
    if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED)
        return true;
    munmap(copy, size);
    return false;
}
