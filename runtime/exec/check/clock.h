/* Vector clocks: for each key, the time before which all its accesses are known to have happened.
 *
 * A lock that a million units take in turn gives each a clock of a million entries, which differs
 * from the one before in a few. So a clock is an immutable Patricia tree that shares its unchanged
 * parts, and a join costs only as much as the two differ (Okasaki and Gill, "Fast Mergeable
 * Integer Maps", 1998). NULL is the empty clock. */
#pragma once

#include <stdint.h>

struct clock;

/* Forgets all clocks, whose memory was the scratch of an earlier launch. */
void clocks_begin(void);

/* Zero if the clock lacks the key. */
uint64_t clock_time(const struct clock *clock, uint64_t key);

/* These replace the reference in `*clock`. */
void clock_set(struct clock **clock, struct clock *other);
void clock_join(struct clock **clock, struct clock *other);
void clock_raise(struct clock **clock, uint64_t key, uint64_t time);
