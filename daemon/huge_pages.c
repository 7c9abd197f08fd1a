#include "daemon/huge_pages.h"

#include <linux/mman.h>
#include <sys/mman.h>

static uint64_t nearest_boundary(uint64_t offset)
{
    return (offset + HUGE_PAGE_BYTES / 2) & -HUGE_PAGE_BYTES;
}

/* Most systems give shared memory no huge pages at a fault, but collapse a range when asked to,
 * provided that it holds at least one small page. */
static bool commit_page(uint8_t *page)
{
    return madvise(page, 1, MADV_POPULATE_READ) == 0 &&
           (madvise(page, HUGE_PAGE_BYTES, MADV_COLLAPSE) == 0 || errno == EAGAIN);
}

void huge_pages_commit(int fd, struct span span)
{
    uint64_t start = nearest_boundary(span.offset);
    size_t size = nearest_boundary(span.offset + span.size) - start;
    uint8_t *room = mmap(NULL, size + HUGE_PAGE_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return;
    uint8_t *pages = room + -(uintptr_t)room % HUGE_PAGE_BYTES;
    if (mmap(pages, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, start) != MAP_FAILED)
        for (size_t done = 0; done < size && commit_page(pages + done);)
            done += HUGE_PAGE_BYTES;
    munmap(room, size + HUGE_PAGE_BYTES);
}
