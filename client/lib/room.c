#include "client/lib/room.h"

#include <inttypes.h>
#include <stdio.h>

enum { PAUSE_US = 500, PATIENCE_SECONDS = 10 };

struct vigil {
    uint64_t size;
    uint64_t began_ns, moved_ns;
    uint64_t commands;
    bool has_spoken;
};

enum outlook { OUTLOOK_HOPEFUL, OUTLOOK_SETTLED, OUTLOOK_STALLED };

static kiln_code ask(kiln_context *context, Kiln__CreateBuffer *wish, struct kiln_storage *ret)
{
    KILN_AUTO_CALL struct kiln_call call = { 0 };
    kiln_code code =
        kiln_channel_ask(&context->channel, KILN_REQUEST(CREATE_BUFFER, create_buffer, wish),
                         KILN__REPLY__KIND_BUFFER, &call);
    if (!code)
        *ret = (struct kiln_storage){ call.reply->buffer->id, call.reply->buffer->address,
                                      wish->size, wish->size };
    return code;
}

static bool is_overdue(uint64_t since_ns)
{
    return kiln_now_ns() - since_ns > PATIENCE_SECONDS * UINT64_C(1000000000);
}

/* Commands that do not move may be waiting for this very thread. So may a kernel that polls, but
 * that cannot be told from one that is slow. */
static enum outlook look(kiln_context *context, struct vigil *vigil)
{
    uint64_t own_spares = kiln_spares_drop(context);
    KILN_AUTO_CALL struct kiln_call call = { 0 };
    if (kiln_channel_ask(&context->channel, KILN_REQUEST(QUERY_BACKLOG, query_backlog, 0),
                         KILN__REPLY__KIND_BACKLOG, &call))
        return OUTLOOK_SETTLED;
    const Kiln__Backlog *backlog = call.reply->backlog;
    bool needs_spares = backlog->room_bytes < vigil->size;
    if (needs_spares ? backlog->room_bytes + backlog->spare_bytes < vigil->size
                     : backlog->freed_buffers + own_spares == 0)
        return OUTLOOK_SETTLED;
    if (KILN_EXCHANGE(vigil->commands, backlog->commands) != backlog->commands || backlog->running)
        vigil->moved_ns = kiln_now_ns();
    if (is_overdue(vigil->moved_ns))
        return OUTLOOK_STALLED;
    if (backlog->running && is_overdue(vigil->began_ns) && !KILN_EXCHANGE(vigil->has_spoken, true))
        (void)fprintf(stderr,
                      "kiln: note: a new buffer of %" PRIu64 " bytes has waited %d s for freed "
                      "memory that running commands still use\n",
                      vigil->size, PATIENCE_SECONDS);
    return OUTLOOK_HOPEFUL;
}

static bool is_shortage(kiln_code code)
{
    return code == KILN_ERROR_LIMIT || code == KILN_ERROR_NO_MEMORY;
}

kiln_code kiln_room_create_buffer(kiln_context *context, uint64_t size, uint64_t alignment,
                                  struct kiln_storage *ret)
{
    Kiln__CreateBuffer wish = KILN__CREATE_BUFFER__INIT;
    wish.size = size;
    wish.alignment = alignment;
    wish.sparse = context->device.shares_memory;
    struct kiln_saved_report saved;
    kiln_report_save(&saved);
    struct vigil vigil = { size, kiln_now_ns(), kiln_now_ns() };
    enum outlook outlook = OUTLOOK_HOPEFUL;
    kiln_code code = ask(context, &wish, ret);
    /* Another context may have freed a buffer, and not told the daemon yet. */
    if (is_shortage(code))
        kiln_flush_contexts();
    while (is_shortage(code) && is_shortage(code = ask(context, &wish, ret)) &&
           outlook == OUTLOOK_HOPEFUL)
        if ((outlook = look(context, &vigil)) == OUTLOOK_HOPEFUL)
            usleep(PAUSE_US);

    char sentence[KILN_MAX_SENTENCE_BYTES] = "";
    if (code)
        (void)snprintf(sentence, sizeof sentence, "%s", kiln_last_report()->errors[0]->sentence);
    kiln_report_restore(&saved);
    if (code && outlook == OUTLOOK_STALLED)
        return kiln_report_fail(
            code,
            "%s; freed buffers would make room, but their commands have "
            "waited %d s for an event or a host function, or their program is stopped",
            sentence, PATIENCE_SECONDS);
    return code ? kiln_report_fail(code, "%s", sentence) : KILN_OK;
}
