/* The event loop, with two ways to put work off: until later in this turn, or onto a thread. */
#pragma once

#include "proto/frame.h"

#include <glib.h>
#include <uv.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

#define NS_PER_MS UINT64_C(1000000)

/* Zero if there is no such clock. */
static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec time = { 0 };
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000 * NS_PER_MS + time.tv_nsec;
}

/* Visits the data of each link of a GQueue. The body may unlink the current one. */
#define FOR_EACH(type, item, queue)                                                                \
    for (type *item##_link_ = (type *)(queue)->head, *item;                                        \
         item##_link_ && (item = ((GList *)item##_link_)->data,                                    \
                         item##_link_ = (type *)((GList *)item##_link_)->next, true);)

/* A link knows that it is in a queue by its data, so these two may be called in either state. */
void queue_join(GQueue *queue, GList *link, void *data);
void queue_leave(GQueue *queue, GList *link);

struct loop {
    uv_loop_t uv;
    struct kiln_frame_arena arena;
    uv_idle_t chore_runner;
    GQueue chores;
    /* Not libuv's pool, whose few threads some slow tasks could take from every other client. */
    GThreadPool *threads;
    GAsyncQueue *finished_tasks;
    uv_async_t task_bell;
    unsigned tasks;
};

/* Runs before the loop next sleeps, outside every other callback. */
struct chore {
    GList link;
    void (*run)(struct chore *chore);
};

/* `work` runs on a thread, then `done` on the loop. */
struct task {
    void (*work)(struct task *task);
    void (*done)(struct task *task);
};

/* Returns a libuv error. */
int loop_init(struct loop *loop);
/* Runs until the handles, which their owners have closed, and the tasks are gone. */
void loop_done(struct loop *loop);

/* uv_poll_init() for a descriptor of the daemon's own making. Like GLib's allocators, it gives up
 * if the kernel has no memory left. */
void loop_watch(struct loop *loop, uv_poll_t *poll, int fd);

void chore_schedule(struct loop *loop, struct chore *chore);
void chore_cancel(struct loop *loop, struct chore *chore);

void task_start(struct loop *loop, struct task *task);

/* The last close of a memfd frees its pages, which can take seconds. */
void close_in_background(struct loop *loop, int fd);
