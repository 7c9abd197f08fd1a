/* What a pointer is. Device, managed and pinned host memory are all buffers, at the same address in
 * the program and in kernels. */
#pragma once

#include "client/cuda/cudart/session.h"

struct place {
    enum cudaMemoryType type;
    kiln_buffer *buffer; /* NULL in memory that only the program can reach. */
    uint64_t offset;
    unsigned flags; /* Those that it was allocated or registered with. */
};

struct place memory_locate(const void *pointer);

/* For a reset of the device. */
void memory_free_all(void);

/* The program's own memory that the runtime knows: registered ranges and managed variables. */
struct host_range {
    char *start;
    size_t size;
    enum cudaMemoryType type;
    unsigned flags;
    char *mirror; /* The same pages in a buffer, or NULL. */
    struct host_range *prev, *next;
};

const struct host_range *host_range_at(const void *pointer);

/* Maps a managed variable's pages from a buffer over those that the program knows it by. */
cudaError_t host_range_manage(char *variable, size_t size, char *mirror);
void host_range_forget(const void *variable);
void host_ranges_unregister(void);

/* If a kernel faulted in one of these ranges, says what it should have been given. */
void host_range_explain_fault(const void *address);

/* The address by which a kernel reaches `pointer`. */
const void *kernel_address(const void *pointer);

/* The same for a launch's argument, which may also point just past the end. */
uintptr_t argument_address(uintptr_t pointer);
