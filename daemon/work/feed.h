/* The daemon's end of one queue of the ring. The client and the executor can write all of that, so
 * every position is kept here too, and what they say there is only ever checked against these. */
#pragma once

#include "daemon/pool/scheduler.h"
#include "daemon/work/command.h"

struct feed {
    GList link; /* In the context's open feeds. */
    struct kiln_queue *queue;
    uint32_t index;
    struct stream *stream; /* NULL while nobody has it. */
    bool is_granted;       /* The present executor looks at it. */
    uint64_t executor;     /* The number of the last that did. */

    uint64_t collected, published, submitted;
    uint64_t payload_start, payload_end; /* In all the bytes ever put there. */
    struct {
        struct command *command;
        uint64_t payload_end;
        bool urgent;
    } slots[KILN_QUEUE_ENTRIES];

    /* The executor's last claim: so many entries have ended, after so many reports. */
    uint64_t claimed, claimed_reports;
    uint64_t aborted_until, slow_to_abort;

    uint64_t first_urgent, last_urgent;
    /* The most workers that an entry can use, and that one needs at once; and the last such. */
    struct peak {
        unsigned workers;
        uint64_t sequence;
    } widest, largest_gang;
};

/* The first takes the stream's own direct queue. The second lends it one for the daemon to feed,
 * and is NULL if all are taken. */
struct feed *feed_open_direct(struct stream *stream);
struct feed *feed_open(struct stream *stream);
/* It must be empty. */
void feed_close(struct feed *feed);

/* Lets the executor look at the queue, from the next entry on. */
void feed_grant(struct feed *feed);

bool feed_has_room(const struct feed *feed, const struct command *command);
/* `orders` is how many the executor must have obeyed first. */
void feed_push(struct feed *feed, struct command *command, uint64_t orders);
/* Takes a command that stands for the next entry, which the client has posted. */
void feed_adopt(struct feed *feed, struct command *command);
/* Forgets its entries, and goes on after this one. */
void feed_skip_to(struct feed *feed, uint64_t sequence);
/* Lets the executor see what was pushed. Returns whether there was any. */
bool feed_publish(struct feed *feed);

/* The daemon must hear at once when this entry, which is in the queue, has ended. */
void feed_hurry(struct feed *feed, uint64_t sequence);
/* Asks the executor for that. Returns false if it is too late, and the entry must be collected. */
bool feed_ask_for_notice(struct feed *feed);

/* NULL unless that entry is in the queue. */
struct command *feed_command(const struct feed *feed, uint64_t sequence);
/* Adds what its entries need. */
void feed_add_demand(struct feed *feed, struct demand *demand);

static inline struct command *feed_first(const struct feed *feed)
{
    return feed_command(feed, feed->collected + 1);
}

static inline bool feed_is_direct(const struct feed *feed)
{
    return feed->index < KILN_DIRECT_QUEUES;
}

/* The first command of the context that is in a queue, or NULL. */
struct command *feeds_first(const struct context *context);
