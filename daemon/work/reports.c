/* What an executor tells the daemon. A report that makes no sense is the end of the executor. */
#include "daemon/work/reports.h"

#include "daemon/server.h"
#include "daemon/work/direct.h"
#include "daemon/work/line.h"
#include "daemon/work/orders.h"
#include "daemon/work/stream.h"

#include <inttypes.h>

/* The executor stalls while its client reads nothing, or the daemon would have to keep it all. */
static void forward(struct executor *executor, const Kiln__Reply *reply)
{
    struct client *client = executor->context->client;
    client_send(client, reply);
    if (client_is_behind(client) && !executor->dying)
        channel_pause(&executor->channel, true);
}

static void hear_finding(struct executor *executor, const struct command *command,
                         const Kiln__Error *message)
{
    struct context *context = executor->context;
    struct error *finding = error_copy(context_owner(context), message, KILN__CODE__RACE);
    error_blame(finding, command->stream->id, command->number, command_kernel(command));
    context->findings++;
    history_add(&context->server->findings, finding);
    forward(executor, &REPLY(0, FINDING, .finding = &finding->message));
    error_unref(finding);
}

static void hear_long_wait(struct executor *executor, struct command *command,
                           const Kiln__Error *message)
{
    if (command->long_wait)
        return;
    command->long_wait = error_copy(context_owner(executor->context), message, KILN__CODE__TIMEOUT);
    error_blame(command->long_wait, command->stream->id, command->number, command_kernel(command));
    forward(executor, &REPLY(0, LONG_WAIT, .long_wait = &command->long_wait->message));
}

static void hear_fault(struct executor *executor, struct command *command,
                       const Kiln__Error *message)
{
    if (!command->error)
        command->error =
            error_copy(context_owner(executor->context), message, KILN__CODE__EXECUTOR_LOST);
    feed_hurry(command->stream->feed, command->sequence);
}

static bool hear(struct executor *executor, const Kiln__Report *report)
{
    if (report->kind_case == KILN__REPORT__KIND_WORKER_STARTED)
        return executor->dying || lease_enrol(&executor->lease, report->worker_started->worker,
                                              report->worker_started->thread_id);
    direct_adopt(executor->context);
    const struct feed *feed =
        report->queue < KILN_QUEUES ? executor->context->feeds[report->queue] : NULL;
    struct command *command = feed ? feed_command(feed, report->sequence) : NULL;
    /* A wait may have ended since, and a direct launch's success needs no report. */
    if (!command)
        return report->kind_case == KILN__REPORT__KIND_LONG_WAIT;
    switch (report->kind_case) {
    case KILN__REPORT__KIND_FAULT:
        hear_fault(executor, command, report->fault);
        return true;
    case KILN__REPORT__KIND_CRASH:
        hear_fault(executor, command, report->crash);
        executor_kill(executor, "command %" PRIu64 " of stream %" PRIu32 " had crashed it",
                      command->number, command->stream->id);
        return true;
    case KILN__REPORT__KIND_FINDING:
        hear_finding(executor, command, report->finding);
        return true;
    case KILN__REPORT__KIND_LONG_WAIT:
        hear_long_wait(executor, command, report->long_wait);
        return true;
    case KILN__REPORT__KIND_OUTPUT:
        if (report->output.len > KILN_MAX_CHUNK_BYTES)
            return false;
        forward(executor, &REPLY(0, OUTPUT, .output = report->output));
        return true;
    default:
        return false;
    }
}

void executor_hear(struct executor *executor, const Kiln__Report *report)
{
    executor->reports++;
    if (!hear(executor, report))
        executor_kill(executor, "it sent a report that makes no sense");
    context_wake(executor->context);
}
