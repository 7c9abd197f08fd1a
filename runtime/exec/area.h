/* Memory that kernels touch. It lies between guards, so that an overrun faults before it reaches
 * the executor's own data, and it is kept from one launch to the next. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Newer than the C library's headers. */
#define MADV_COLLAPSE 25
#define MADV_GUARD_INSTALL 102

/* All zero is an empty area. */
struct area {
    uint8_t *data;
    size_t size;
};

/* Loses the content if it must grow. False without memory. */
bool area_reserve(struct area *area, size_t size);
void area_release(struct area *area);

/* Stacks of one size, each above a guard. All zero is an empty pool. */
struct stacks {
    struct area area;
    size_t stride;
    size_t guarded;     /* The first so many have been used, and have their guard. */
    size_t protections; /* How many of those guards split the mapping. */
};

/* Each stack holds `bytes` of the kernel's, and what the services need. */
bool stacks_reserve(struct stacks *stacks, size_t count, size_t bytes);
void stacks_release(struct stacks *stacks);

/* Stacks must first be asked for in ascending order. */
void *stacks_top(struct stacks *stacks, size_t index);

/* The end of the stack that `address` is in, or NULL. */
const void *stacks_end_of(const struct stacks *stacks, uintptr_t address);
bool stacks_guard_holds(const struct stacks *stacks, uintptr_t address);

static inline bool stacks_hold(const struct stacks *stacks, uintptr_t address)
{
    return stacks_end_of(stacks, address) && !stacks_guard_holds(stacks, address);
}
