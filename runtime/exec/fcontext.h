/* Boost.Context's switch between stacks, which has no C header. */
#pragma once

#include <stddef.h>

struct fcontext;

struct fcontext_transfer {
    struct fcontext *from;
    struct fcontext **slot; /* Where the side that left wants `from` to be kept. */
};

struct fcontext_transfer jump_fcontext(struct fcontext *to, struct fcontext **slot);
struct fcontext_transfer
ontop_fcontext(struct fcontext *to, struct fcontext **slot,
               struct fcontext_transfer (*function)(struct fcontext_transfer));
struct fcontext *make_fcontext(void *top, size_t size, void (*start)(struct fcontext_transfer));

/* A new context's function begins with this, and never returns. */
static inline struct fcontext_transfer fcontext_arrive(struct fcontext_transfer transfer)
{
    if (transfer.slot)
        *transfer.slot = transfer.from;
    return (struct fcontext_transfer){ 0 };
}

/* These two leave the caller in `slot`. Without one, it is never resumed. */

static inline void fcontext_start(struct fcontext **slot, void *top,
                                  void (*function)(struct fcontext_transfer))
{
    jump_fcontext(make_fcontext(top, 0, function), slot);
}

/* The context goes on by a return and not by a jump, so the CPU keeps predicting the returns that
 * follow. As the last thing that a function does, this also leaves no frame behind. */
static inline void fcontext_resume(struct fcontext **slot, struct fcontext *to)
{
    ontop_fcontext(to, slot, fcontext_arrive);
}
