/* What a pointer is. Device, managed and pinned host memory are all buffers, at the same address in
 * the program and in kernels. */
#pragma once

#include "client/cuda/cudart/session.h"

struct place {
    enum cudaMemoryType type;
    kiln_buffer *buffer; /* NULL in memory that only the program can reach. */
    uint64_t offset;
    uint64_t room;  /* The bytes from there to the end of its allocation, variable or range. */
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
    char *mirror;    /* The same pages in a buffer, or NULL. */
    bool read_only;  /* Then the buffer has only a copy. */
    char *for_child; /* During a fork. */
    struct host_range *prev, *next;
};

/* By the host's address or by the kernels'. */
const struct host_range *host_range_at(const void *pointer, size_t *ret_offset);

/* Maps a managed variable's pages from a buffer over those that the program knows it by. */
cudaError_t host_range_manage(char *variable, size_t size, char *mirror);
void host_range_forget(const void *variable);
void host_ranges_unregister(void);

/* To the program these pages are private, so a child gets a copy of them as they were. */
void host_ranges_prepare_fork(void);
void host_ranges_finish_fork(bool in_child);

/* If a kernel faulted in one of these ranges, says what it should have been given. */
void host_range_explain_fault(const void *address);

/* The address by which a kernel reaches `pointer`. */
const void *kernel_address(const void *pointer);

/* The same for a launch's argument, which may also point just past the end. kcc leaves a gap after
 * each managed variable, but registered ranges can touch. Their border is refused if it
 * `may_be_end`, and is otherwise a start. */
cudaError_t translate_argument(uintptr_t *pointer, bool may_be_end);

/* Whether these two host addresses bound a part of one range that kernels can reach. */
bool host_range_spans(uintptr_t first, uintptr_t end);
