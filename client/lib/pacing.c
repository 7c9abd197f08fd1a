/* Keeps a fast producer from filling the daemon's memory, without ever making it wait for work
 * that only the producer itself can release. */
#include "client/lib/stream.h"

enum {
    /* A command weighs its bytes and this, so the backlog is looked at every 4,096 or sooner. */
    COMMAND_WEIGHT = 512,
    CHECK_WEIGHT = 4096 * COMMAND_WEIGHT,
    WINDOW_WEIGHT = 64 << 20,
    MAX_STAGED_BYTES = 1 << 30,
    PAUSE_US = 1000,
    STALLED_PAUSES = 4,
};

static bool query_backlog(kiln_context *context, uint64_t *ret_weight, bool *ret_full)
{
    KILN_AUTO_CALL struct kiln_call call = { 0 };
    if (kiln_channel_ask(&context->channel, KILN_REQUEST(QUERY_BACKLOG, query_backlog, 0),
                         KILN__REPLY__KIND_BACKLOG, &call))
        return false;
    const Kiln__Backlog *backlog = call.reply->backlog;
    uint64_t staged = context->staged_bytes;
    *ret_weight = backlog->commands * COMMAND_WEIGHT + backlog->bytes + staged;
    /* One large write is no backlog, and what other contexts have queued is not ours to await. */
    *ret_full = backlog->commands > 1 && (backlog->near_quota || staged > MAX_STAGED_BYTES);
    return true;
}

static void await_shorter_backlog(kiln_context *context)
{
    uint64_t weight, lowest = UINT64_MAX;
    bool full;
    for (int stalls = 0; query_backlog(context, &weight, &full); usleep(PAUSE_US)) {
        stalls = weight < lowest ? 0 : stalls + 1;
        lowest = weight < lowest ? weight : lowest;
        if (!full && weight <= WINDOW_WEIGHT)
            return;
        /* Stalled work may be waiting for this very thread. Only a refusal is worse than that
         * risk, and then only if no user event or host function is pending. */
        if (stalls >= STALLED_PAUSES && (!full || context->holds > 0))
            return;
    }
}

void kiln_pace(kiln_context *context, uint64_t bytes)
{
    if ((context->unpaced += COMMAND_WEIGHT + bytes) < CHECK_WEIGHT)
        return;
    context->unpaced = 0;
    struct kiln_saved_report saved;
    kiln_report_save(&saved);
    await_shorter_backlog(context);
    kiln_report_restore(&saved);
}
