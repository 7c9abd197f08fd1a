#include "daemon/server.h"

#include "daemon/base/id_table.h"
#include "daemon/serve/client.h"
#include "daemon/work/executor.h"
#include "daemon/work/line.h"
#include "daemon/work/recorder.h"
#include "proto/paths.h"

#include <sys/resource.h>

static uint64_t raise_descriptor_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_max;
}

/* A context that has lost its cores, or must now share them, is to stop posting. */
static void wake_posters(const GPtrArray *tenants)
{
    for (guint i = 0; i < tenants->len; i++) {
        struct context *context = context_of(lessee_of(tenants->pdata[i]));
        if (context->executor && context->executor->takes_posts)
            context_wake(context);
    }
}

static void after_plan(struct pool *pool, uint64_t now)
{
    struct server *server = CONTAINER_OF(pool, struct server, pool);
    if (pool->scheduler.active->len > 0)
        auditor_wake(&server->auditor);
    if (pool->scheduler.changed->len > 1)
        wake_posters(pool->scheduler.changed);
    if (pool->scheduler.next_plan_at != 0)
        wake_posters(pool->scheduler.active);
    record_cores(server, now);
}

int server_init(struct server *server, const struct options *options, struct kiln_failure *failure)
{
    uint64_t memory = machine_memory_bytes(), descriptors = raise_descriptor_limit();
    *server = (struct server){
        .options = options,
        .socket = "",
        .uid = geteuid(),
        .since_us = g_get_real_time(),
        .facts.placement = options->placement,
        .facts.resident_bytes = MIN(options->working_bytes / 2, MAX(memory / 16, 1024 * KILN_MIB)),
        .max_variants = MIN(4 * KILN_MAX_VARIANTS, descriptors / 4),
    };
    if (machine_survey(&server->machine, options->cpus, options->workers, failure))
        return failure->code;
    server->facts.workers = server->machine.workers;
    g_autofree char *executor = kiln_installed_path("/proc/self/exe", KILN_PREFIX_FROM_BINDIR,
                                                    KILN_LIBEXECDIR "/kiln-exec");
    if (!executor)
        return KILN_FAIL(failure, SYSTEM, "cannot find the folder that holds kilnd: %m");
    int r = loop_init(&server->loop);
    if (r < 0)
        return KILN_FAIL(failure, SYSTEM, "cannot start the event loop: %s", uv_strerror(r));
    if (pool_init(&server->pool, &server->loop, server->machine.workers, failure)) {
        loop_done(&server->loop);
        return failure->code;
    }
    server->pool.planned = after_plan;
    auditor_init(&server->auditor, &server->loop);
    server->executor_path = g_canonicalize_filename(executor, NULL);
    server->accounts = id_table_new(g_free);
    return 0;
}

void server_done(struct server *server)
{
    struct kiln_failure failure;
    KILN_FAIL(&failure, DISCONNECTED, "kilnd has stopped");
    server->deserted = NULL;
    FOR_EACH (struct client, client, &server->clients)
        client_close(client, &failure);
    auditor_done(&server->auditor);
    pool_done(&server->pool);
    loop_done(&server->loop);
    history_done(&server->errors);
    history_done(&server->findings);
    g_hash_table_unref(server->accounts);
    g_free(server->executor_path);
}
