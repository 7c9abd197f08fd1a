/* Buffers that the program has freed, kept so that the next ones need no word with the daemon and
 * no new pages. To the daemon they are live. One that is not taken within a second goes back. */
#pragma once

#include "client/lib/thread.h"

#include <stdatomic.h>

/* A buffer as the daemon knows it, which may outlast several handles. */
struct kiln_storage {
    uint64_t id, address, size;
    uint64_t capacity;    /* The size that it was created with. */
    bool is_dense;        /* It has asked for huge pages. */
    bool was_filled;      /* Its last owner is known to have used most of it. */
    bool was_emptied;     /* It has given up pages that its owners had not used. */
    uint8_t sparse_lives; /* How many owners in a row have left most of its pages zero. */
};

/* All zero is an empty store. */
struct kiln_spares {
    /* A launch has been submitted whose failure would spoil every buffer, and so a spare too. */
    atomic_bool may_spoil_all;

    pthread_mutex_t lock;
    bool refused;             /* None is kept any more. */
    struct kiln_spare *list;  /* The newest first. */
    struct kiln_spare *ready; /* This one's commands have ended, and so have the older ones'. */
    uint64_t count, bytes;
    pthread_cond_t changed;
    pthread_t sweeper;
    bool has_sweeper, sweeper_is_idle;
};

/* False if the caller must free it. With `stream`, it was freed in that stream's order. */
bool kiln_spares_keep(kiln_context *context, const struct kiln_storage *storage,
                      const kiln_stream *stream);
/* Finds one that no command can touch and that has no marks. It has `size` bytes, of any content.
 */
bool kiln_spares_take(kiln_context *context, uint64_t size, struct kiln_storage *ret);

/* Gives back all that would not then wait for later commands. Returns how many are left. */
uint64_t kiln_spares_drop(kiln_context *context);
/* Gives back all, and keeps none from now on. */
void kiln_spares_refuse(kiln_context *context);
/* For a context that is closing. */
void kiln_spares_done(kiln_context *context);
