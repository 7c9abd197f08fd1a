#include "daemon/audit.h"

#include "daemon/executor.h"
#include "daemon/server.h"

#include <inttypes.h>
#include <sys/stat.h>

/* Its private pages, and those of the context's memory that no buffer accounts for. */
static uint64_t working_bytes(const struct executor *executor)
{
    char text[256] = "", *rest = text;
    uint64_t pages[3] = { 0 }; /* All, resident, and resident but shared. */
    if (pread(executor->statm_fd, text, sizeof text - 1, 0) > 0)
        for (size_t i = 0; i < G_N_ELEMENTS(pages); i++)
            pages[i] = g_ascii_strtoull(rest, &rest, 10);

    const struct memory *memory = executor->context->memory;
    struct stat status = { 0 };
    fstat(memory->fd, &status);
    uint64_t backed = (uint64_t)status.st_blocks * S_BLKSIZE;
    /* Huge pages round a buffer up by less than half, and freed ones go with a delay. */
    uint64_t explained = memory_is_wiping(memory) ? backed : memory->buffer_bytes / 2 * 3;
    return (pages[1] - MIN(pages[1], pages[2])) * getpagesize() + backed - MIN(backed, explained);
}

static void audit_memory(struct executor *executor)
{
    struct account *account = context_account(executor->context);
    uint64_t bytes = working_bytes(executor), before = executor->working_bytes;
    uint64_t limit = executor->context->server->options->working_bytes;
    account->working_bytes += bytes - before;
    executor->working_bytes = bytes;
    if (bytes > before && account->working_bytes > limit)
        executor_kill(executor,
                      "the user's executors took %" PRIu64 " bytes of working memory, over the "
                      "quota of %" PRIu64,
                      account->working_bytes, limit);
}

void audit_executors(struct server *server)
{
    FOR_EACH (struct context, context, &server->contexts) {
        struct executor *executor = context->executor;
        if (!executor)
            continue;
        uint64_t cpu_ns = executor->lease.cpu_ns;
        if (lease_audit(&executor->lease, uv_hrtime()) && !executor->was_stopped) {
            executor->was_stopped = true;
            struct log_subject subject = identity_subject(context_owner(context));
            log_line(LOG_NOTICE, &subject, "its executor runs without a lease, and is paused");
        }
        if (executor->lease.cpu_ns != cpu_ns)
            audit_memory(executor);
    }
}
