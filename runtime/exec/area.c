#include "runtime/exec/area.h"

#include "runtime/exec/executor.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

enum {
    AREA_GUARD_BYTES = 1 << 20,
    SERVICE_STACK_BYTES = 64 << 10,
    /* Each costs two of the 65,530 mappings that a process may have by default. */
    MAX_PROTECTIONS = 8192,
};

static _Atomic size_t protections;

bool area_reserve(struct area *area, size_t size)
{
    if (area->data && size <= area->size)
        return true;
    area_release(area);
    if (size > SIZE_MAX / 2)
        return false;
    size = align_up(MAX(size, 1), executor.page_bytes);
    uint8_t *mapping = mmap(NULL, size + 2 * AREA_GUARD_BYTES, PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    *area = (struct area){ mapping + AREA_GUARD_BYTES, size };
    if (mprotect(area->data, size, PROT_READ | PROT_WRITE) < 0)
        area_release(area);
    return area->data;
}

void area_release(struct area *area)
{
    if (area->data)
        munmap(area->data - AREA_GUARD_BYTES, area->size + 2 * AREA_GUARD_BYTES);
    *area = (struct area){ 0 };
}

static size_t stack_guard_bytes(void)
{
    return MAX(executor.page_bytes, 16 << 10);
}

bool stacks_reserve(struct stacks *stacks, size_t count, size_t bytes)
{
    /* An odd number of pages spreads the stacks over the sets of the TLB. */
    size_t stride =
        align_up(stack_guard_bytes() + SERVICE_STACK_BYTES + bytes, executor.page_bytes) |
        executor.page_bytes;
    if (stride <= stacks->stride && count * stacks->stride <= stacks->area.size)
        return true;
    stacks_release(stacks);
    if (!area_reserve(&stacks->area, count * stride))
        return false;
    (void)madvise(stacks->area.data, stacks->area.size, MADV_NOHUGEPAGE);
    stacks->stride = stride;
    return true;
}

void stacks_release(struct stacks *stacks)
{
    /* Frames that never returned leave their red zones behind. */
    ASAN_UNPOISON_MEMORY_REGION(stacks->area.data, stacks->guarded * stacks->stride);
    area_release(&stacks->area);
    protections -= stacks->protections;
    *stacks = (struct stacks){ 0 };
}

/* Before Linux 6.13 a guard needs a mapping of its own, so the largest gangs get only some. */
static void install_guard(struct stacks *stacks, uint8_t *guard)
{
    if (madvise(guard, stack_guard_bytes(), MADV_GUARD_INSTALL) == 0 ||
        protections >= MAX_PROTECTIONS || mprotect(guard, stack_guard_bytes(), PROT_NONE) < 0)
        return;
    protections++;
    stacks->protections++;
}

void *stacks_top(struct stacks *stacks, size_t index)
{
    uint8_t *bottom = stacks->area.data + index * stacks->stride;
    if (index == stacks->guarded) {
        install_guard(stacks, bottom);
        stacks->guarded++;
    }
    /* Tops at one page offset would all compete for the same few sets of the cache. */
    return bottom + stacks->stride - index * 5 % 48 * 64;
}

const void *stacks_end_of(const struct stacks *stacks, uintptr_t address)
{
    size_t offset = address - (uintptr_t)stacks->area.data;
    if (offset >= stacks->guarded * stacks->stride)
        return NULL;
    return stacks->area.data + (offset / stacks->stride + 1) * stacks->stride;
}

bool stacks_guard_holds(const struct stacks *stacks, uintptr_t address)
{
    const void *end = stacks_end_of(stacks, address);
    return end && address < (uintptr_t)end - stacks->stride + stack_guard_bytes();
}
