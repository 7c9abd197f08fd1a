/* Ends the commands that the executor has finished. */
#pragma once

#include "daemon/work/feed.h"

void collect_feeds(struct context *context);

/* Ends the first of a feed, finished or not. The last closes the feed, unless that is direct. */
void collect_first(struct feed *feed, uint64_t time_ns);
/* Of an entry that the executor has ended. */
uint64_t feed_end_time(const struct feed *feed, uint64_t sequence);
