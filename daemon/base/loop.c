#include "daemon/base/loop.h"

void queue_join(GQueue *queue, GList *link, void *data)
{
    if (link->data)
        return;
    link->data = data;
    g_queue_push_tail_link(queue, link);
}

void queue_leave(GQueue *queue, GList *link)
{
    if (!link->data)
        return;
    g_queue_unlink(queue, link);
    link->data = NULL;
}

void loop_watch(struct loop *loop, uv_poll_t *poll, int fd)
{
    int r = uv_poll_init(&loop->uv, poll, fd);
    if (r < 0)
        g_error("cannot watch a descriptor: %s", uv_strerror(r));
}

static void run_chores(uv_idle_t *runner)
{
    struct loop *loop = CONTAINER_OF(runner, struct loop, chore_runner);
    /* A chore that schedules itself again lets the sockets have their turn first. */
    for (guint left = loop->chores.length; left > 0 && loop->chores.head; left--) {
        struct chore *chore = loop->chores.head->data;
        chore_cancel(loop, chore);
        chore->run(chore);
    }
    if (!loop->chores.head)
        uv_idle_stop(runner);
}

void chore_schedule(struct loop *loop, struct chore *chore)
{
    queue_join(&loop->chores, &chore->link, chore);
    uv_idle_start(&loop->chore_runner, run_chores);
}

void chore_cancel(struct loop *loop, struct chore *chore)
{
    queue_leave(&loop->chores, &chore->link);
}

static void work_on_task(void *data, void *loop_data)
{
    struct task *task = data;
    struct loop *loop = loop_data;
    task->work(task);
    g_async_queue_push(loop->finished_tasks, task);
    uv_async_send(&loop->task_bell);
}

static void finish_tasks(uv_async_t *bell)
{
    struct loop *loop = CONTAINER_OF(bell, struct loop, task_bell);
    for (struct task *task; (task = g_async_queue_try_pop(loop->finished_tasks)); loop->tasks--)
        task->done(task);
    if (loop->tasks == 0)
        uv_unref((uv_handle_t *)bell);
}

void task_start(struct loop *loop, struct task *task)
{
    loop->tasks++;
    uv_ref((uv_handle_t *)&loop->task_bell);
    /* If no new thread can be had, the task stays queued for one that exists. */
    g_thread_pool_push(loop->threads, task, NULL);
}

struct closing {
    struct task task;
    int fd;
};

static void close_descriptor(struct task *task)
{
    close(CONTAINER_OF(task, struct closing, task)->fd);
}

static void free_closing(struct task *task)
{
    g_free(CONTAINER_OF(task, struct closing, task));
}

void close_in_background(struct loop *loop, int fd)
{
    struct closing *closing = g_new(struct closing, 1);
    *closing = (struct closing){ { close_descriptor, free_closing }, fd };
    task_start(loop, &closing->task);
}

int loop_init(struct loop *loop)
{
    *loop = (struct loop){ 0 };
    int r = uv_loop_init(&loop->uv);
    if (r < 0 || (r = uv_async_init(&loop->uv, &loop->task_bell, finish_tasks)) < 0)
        return r;
    uv_unref((uv_handle_t *)&loop->task_bell);
    uv_idle_init(&loop->uv, &loop->chore_runner);
    loop->finished_tasks = g_async_queue_new();
    loop->threads = g_thread_pool_new(work_on_task, loop, -1, false, NULL);
    return 0;
}

void loop_done(struct loop *loop)
{
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    g_thread_pool_free(loop->threads, false, true);
    uv_close((uv_handle_t *)&loop->task_bell, NULL);
    uv_close((uv_handle_t *)&loop->chore_runner, NULL);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    uv_loop_close(&loop->uv);
    g_async_queue_unref(loop->finished_tasks);
    kiln_frame_arena_done(&loop->arena);
}
