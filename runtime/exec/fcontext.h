/* Boost.Context's switch between stacks, which has no C header. */
#pragma once

#include <stddef.h>

struct fcontext;

struct fcontext_transfer {
    struct fcontext *from;
    struct fcontext **slot; /* Where the side that left wants `from` to be kept. */
};

struct fcontext_transfer jump_fcontext(struct fcontext *to, struct fcontext **slot);
struct fcontext *make_fcontext(void *top, size_t size, void (*start)(struct fcontext_transfer));

/* A new context's function begins with this, and never returns. */
static inline void fcontext_arrive(struct fcontext_transfer transfer)
{
    if (transfer.slot)
        *transfer.slot = transfer.from;
}

/* With no `slot`, the caller is never resumed. */
static inline void fcontext_switch(struct fcontext **slot, struct fcontext *to)
{
    fcontext_arrive(jump_fcontext(to, slot));
}
