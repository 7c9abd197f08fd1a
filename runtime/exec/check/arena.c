#include "runtime/exec/check/arena.h"

#include "runtime/exec/runner.h"

#include <sys/mman.h>

enum { MIN_CHUNK_BYTES = 16 << 20, ALIGNMENT = 16 };

/* Their pages would otherwise add to those of the launch that has outgrown them. */
static void release_unused(struct arena *arena)
{
    size_t kept = 0;
    for (size_t i = 0; i < arena->count; i++)
        if (arena->chunks[i].used)
            arena->chunks[kept++] = arena->chunks[i];
        else
            area_release(&arena->chunks[i].area);
    arena->count = kept;
}

static struct chunk *add_chunk(struct arena *arena, size_t bytes)
{
    runner_shield(this_runner);
    release_unused(arena);
    struct area area = { 0 };
    size_t least = (size_t)MIN_CHUNK_BYTES << arena->count / 16;
    if (arena->count == ARENA_CHUNKS || !area_reserve(&area, MAX(bytes, least))) {
        struct fault fault = { 0 };
        KILN_FAIL(&fault.failure, NO_MEMORY, "the checker cannot get %zu more bytes of memory",
                  bytes);
        runner_fail(&fault);
    }
    /* A kernel that touches a word here and there must not cost a huge page for each. */
    (void)madvise(area.data, area.size, MADV_NOHUGEPAGE);
    struct chunk *chunk = &arena->chunks[arena->count++];
    *chunk = (struct chunk){ area };
    runner_expose(this_runner);
    return chunk;
}

void *arena_take(struct arena *arena, size_t bytes)
{
    bytes = align_up(MAX(bytes, 1), ALIGNMENT);
    struct chunk *chunk = arena->chunks, *end = chunk + arena->count;
    while (chunk < end && bytes > chunk->area.size - chunk->used)
        chunk++;
    if (chunk == end)
        chunk = add_chunk(arena, bytes);
    chunk->used += bytes;
    return chunk->area.data + chunk->used - bytes;
}

void *scratch_take(size_t bytes)
{
    return memset(arena_take(&this_runner->check_memory->scratch, bytes), 0, bytes);
}

static void reset(struct arena *arena)
{
    for (size_t i = 0; i < arena->count; i++)
        arena->chunks[i].used = 0;
}

void check_memory_release(struct check_memory *memory)
{
    if (!memory)
        return;
    reset(&memory->records);
    reset(&memory->scratch);
    release_unused(&memory->records);
    release_unused(&memory->scratch);
    free(memory);
}

struct check_memory *check_memory_renew(struct check_memory *memory)
{
    /* Each launch gets most of the range of times. */
    if (!memory || memory->time > UINT64_MAX / 16) {
        check_memory_release(memory);
        return calloc(1, sizeof *memory);
    }
    reset(&memory->records);
    reset(&memory->scratch);
    return memory;
}
