#include "daemon/memory/huge_pages.h"

void huge_pages_commit(int fd, struct span span)
{
    uint64_t start = kiln_nearest_huge_page(span.offset);
    size_t size = kiln_nearest_huge_page(span.offset + span.size) - start;
    uint8_t *room = mmap(NULL, size + HUGE_PAGE_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return;
    uint8_t *pages = room + -(uintptr_t)room % HUGE_PAGE_BYTES;
    if (mmap(pages, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, start) != MAP_FAILED)
        for (size_t done = 0; done < size && kiln_commit_huge_page(pages + done);)
            done += HUGE_PAGE_BYTES;
    munmap(room, size + HUGE_PAGE_BYTES);
}
