/* The daemon's end of an executor's ring. The executor can write all of the ring, so every position
 * is kept here too, and what it says there is only ever checked against these. */
#pragma once

#include "daemon/command.h"

struct feed {
    struct kiln_ring *ring;
    uint64_t collected, published, submitted;
    uint64_t payload_start, payload_end; /* In all the bytes ever put there. */
    struct {
        struct command *command;
        uint64_t payload_end;
        bool urgent;
    } slots[KILN_RING_ENTRIES];

    /* The executor's last claim: so many entries have ended, after so many reports. */
    uint64_t claimed, claimed_reports;
    uint64_t reports;

    uint64_t first_urgent, last_urgent;
    /* The most workers that an entry can use, and that one needs at once; and the last such. */
    struct peak {
        unsigned workers;
        uint64_t sequence;
    } widest, largest_gang;
};

bool feed_has_room(const struct feed *feed, const struct command *command);
/* `orders` is how many the executor must have obeyed first. */
void feed_push(struct feed *feed, struct command *command, uint64_t orders);
/* Lets the executor see what was pushed. Returns whether there was any. */
bool feed_publish(struct feed *feed);

/* The daemon must hear at once when this entry, which is in the ring, has ended. */
void feed_hurry(struct feed *feed, uint64_t sequence);
/* Asks the executor for that. Returns false if it is too late, and the entry must be collected. */
bool feed_ask_for_notice(struct feed *feed);

/* Ends the commands that the executor has finished. */
void feed_collect(struct feed *feed);
/* Ends the first, finished or not. */
void feed_end_first(struct feed *feed, uint64_t time_ns);

/* NULL unless that entry is in the ring. */
struct command *feed_command(const struct feed *feed, uint64_t sequence);
struct demand feed_demand(struct feed *feed);

static inline struct command *feed_first(const struct feed *feed)
{
    return feed_command(feed, feed->collected + 1);
}

/* Whether all that was published has ended, and more is about to be. */
static inline bool feed_begins_burst(const struct feed *feed)
{
    return feed->collected == feed->published && feed->submitted > feed->published;
}
