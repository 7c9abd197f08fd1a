/* The short cut for repeated launches: a stream posts them to its queue in the executor, and the
 * daemon hears nothing. Whatever is in doubt goes through the socket. */
#pragma once

#include "client/lib/kiln.h"
#include "proto/launch.h"

/* A launch of a variant that a stream has sent through the socket. If it has succeeded, that
 * executor has the code. Under the stream's lock. */
struct kiln_precedent {
    uint64_t generation, command, executor;
};

/* An event that the daemon does not know, unless `is_named`. Changed under the stream's lock. */
struct kiln_moment {
    uint64_t id;
    uint64_t sequence;        /* Of the posted launch whose end it is. */
    _Atomic uint64_t time_ns; /* Set once it is known to have succeeded. */
    atomic_bool is_named;
    struct kiln_moment *prev, *next;
};

/* Under the stream's lock. */
struct kiln_direct {
    struct kiln_queue *queue; /* NULL if the stream has none. */
    uint64_t posted, ended;   /* Sequences. The slots up to `ended` may be used again. */
    uint64_t payload_end;
    bool has_pages;
    struct kiln_moment *moments; /* Those that wait for a launch, in order. */
};

struct kiln_loaded_variant;

/* Numbers and posts a launch that is not empty, or does nothing and returns false. */
bool kiln_direct_post(kiln_stream *stream, const struct kiln_loaded_variant *variant,
                      const Kiln__Launch *launch, const kiln_argument *arguments,
                      const struct kiln_range *range, uint64_t globals_address);
/* Submits it through the socket instead, which may let the next be posted. */
void kiln_submit_precedent(kiln_stream *stream, const struct kiln_loaded_variant *variant,
                           const Kiln__Command *command, bool noisy);

/* Takes a number for the moment at which the stream's commands so far have ended, or returns false.
 * `moment` may be NULL. It has come once progress has reached `ret_command`. */
bool kiln_direct_mark(kiln_stream *stream, struct kiln_moment *moment, uint64_t *ret_command);
/* Afterwards it has either a time or a name. With `only_if_over`, it may have neither. */
void kiln_direct_settle(kiln_stream *stream, struct kiln_moment *moment, bool only_if_over);
void kiln_direct_forget(kiln_stream *stream, struct kiln_moment *moment);
/* Under the stream's lock, before any command goes through the socket: a drain would hide from the
 * daemon which of the moments have failed. */
void kiln_direct_name_all(kiln_stream *stream);
