/* The range of addresses that a context's memory has, here and in its executor. */
#pragma once

#include "proto/failure.h"
#include "proto/progress.h"

#include <stdbool.h>

struct kiln_memory {
    uint8_t *base;
    uint64_t size;
    struct kiln_progress_page *progress; /* NULL unless the memory is mapped. */
};

/* Reserves `wanted` bytes, or less where the address space is capped. */
int kiln_memory_reserve(struct kiln_memory *memory, uint64_t wanted, struct kiln_failure *failure);
int kiln_memory_map(struct kiln_memory *memory, int memory_fd, int progress_fd,
                    struct kiln_failure *failure);
void kiln_memory_release(struct kiln_memory *memory);
