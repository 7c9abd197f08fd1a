/* Makes ready the fibers whose wait is over. It switches to none of them. */
#pragma once

#include "runtime/exec/fiber.h"

static inline bool barrier_is_complete(const struct barrier *barrier)
{
    return barrier->arrived == barrier->live && barrier->live > 0;
}

void release_barrier(struct team *team, struct barrier *barrier);
void release_block(struct block *block);

/* A fiber that has returned counts as arrived. */
void barriers_leave(struct fiber *fiber);

/* Adds the fiber to its object's waiters, and returns them all if they are complete. */
struct queue objects_arrive(struct barrier_objects *objects, struct fiber *fiber);

/* Lanes meet if they ask for the same operation with the same live lanes. */
void warp_try_meeting(struct warp *warp, const struct fiber *fiber);

/* For when a lane has returned, for which others may be waiting. */
void warp_lose_lane(struct warp *warp);

/* For when nothing else can run: no more lanes can join those that gather. */
void warps_release_gathered(struct team *team);
