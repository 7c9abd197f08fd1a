/* The errors of a stream that nobody has read yet. All zero is an empty sink. */
#pragma once

#include "daemon/peer/error.h"

struct client;

struct sink {
    GQueue errors; /* The first KILN_MAX_SINK_ERRORS. */
    uint64_t more_errors, skipped;
};

/* The first cause, or NULL if the sink is empty. */
static inline struct error *sink_cause(const struct sink *sink)
{
    return sink->errors.head ? sink->errors.head->data : NULL;
}

/* Takes the reference. */
void sink_add(struct sink *sink, struct error *error);
/* Empties `from` into `to`. */
void sink_merge(struct sink *to, struct sink *from);
/* Empties the sink into an Outcome. Returns whether that held an error. */
bool sink_drain(struct sink *sink, struct client *client, uint64_t tag);
/* Empties it unread. */
void sink_discard(struct sink *sink);
