/* Scope cleanup, so that every early return releases what the function holds. */
#pragma once

#include <stdlib.h>
#include <unistd.h>

/* Lets KILN_AUTO(name) call `release`, which must accept NULL, on a variable of type `type *`. */
#define KILN_DEFINE_AUTO(name, type, release)                                                      \
    static inline void name##_cleanup(type **variable)                                             \
    {                                                                                              \
        (void)release(*variable);                                                                  \
    }

#define KILN_AUTO(name) __attribute__((cleanup(name##_cleanup)))
#define KILN_AUTO_FREE __attribute__((cleanup(kiln_free_cleanup)))
#define KILN_AUTO_CLOSE __attribute__((cleanup(kiln_close_cleanup)))

/* Hands a value over to a new owner. */
#define KILN_STEAL(variable) KILN_EXCHANGE(variable, NULL)
#define KILN_STEAL_FD(variable) KILN_EXCHANGE(variable, -1)
#define KILN_EXCHANGE(variable, value)                                                             \
    ({                                                                                             \
        __typeof__(variable) previous_ = (variable);                                               \
        (variable) = (value);                                                                      \
        previous_;                                                                                 \
    })

static inline void kiln_free_cleanup(void *variable)
{
    free(*(void **)variable);
}

static inline void kiln_close_cleanup(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}
