/* Commands that use the program's memory after their call has returned.
 *
 * No mark stays with that memory, so the thread that asked for a result must hear if it was
 * skipped. The sink tells only the first call that drains it. If that was another thread's, this
 * thread's next wait fails too. */
#include "client/opencl/driver.h"

/* What this thread has asked of one lane since it last waited for it. */
struct claim {
    uint64_t lane_serial;   /* Zero if there is none. */
    uint64_t failed_drains; /* The stream's count before the first result was asked for. */
    uint64_t last_use;
    bool has_no_event; /* For some read. */
};

enum { CLAIMS = 64 };

static _Thread_local struct claim claims[CLAIMS];

static struct claim *find_claim(const struct lane *lane)
{
    if (lane->host_uses == 0)
        return NULL;
    struct claim *claim = &claims[lane->serial % CLAIMS];
    return claim->lane_serial == lane->serial ? claim : NULL;
}

static bool is_read(const struct command *command)
{
    return command->type == CL_COMMAND_READ_BUFFER || command->type == CL_COMMAND_READ_BUFFER_RECT;
}

static bool gives_result(const struct command *command)
{
    return !command->blocking &&
           (command->wraps_host || is_read(command) || command->type == CL_COMMAND_MAP_BUFFER);
}

static bool is_write(const struct command *command)
{
    return command->type == CL_COMMAND_WRITE_BUFFER ||
           command->type == CL_COMMAND_WRITE_BUFFER_RECT;
}

void host_use_begin(struct command *command)
{
    const struct lane *lane = command->lane;
    command->host_uses = lane->host_uses;
    if (!gives_result(command))
        return;
    struct claim *claim = &claims[lane->serial % CLAIMS];
    if (claim->lane_serial != lane->serial)
        *claim = (struct claim){ lane->serial, kiln_stream_failed_drains(lane->stream) };
    claim->has_no_event |= is_read(command) && !command->event_ret;
}

void host_use_end(struct command *command)
{
    if (gives_result(command))
        command->host_uses = claims[command->lane->serial % CLAIMS].last_use =
            ++command->lane->host_uses;
    else if (is_write(command) && !command->blocking)
        command->host_uses = ++command->lane->host_uses;
}

static void reach(struct lane *lane, uint64_t host_uses)
{
    if (lane->ended_host_uses < host_uses)
        lane->ended_host_uses = host_uses;
}

static bool may_be_lost(const struct lane *lane, const struct claim *claim)
{
    return claim->failed_drains != kiln_stream_failed_drains(lane->stream);
}

void host_use_after_event(cl_event event)
{
    reach(event->lane, event->host_uses);
    struct claim *claim = find_claim(event->lane);
    if (claim && claim->last_use <= event->host_uses &&
        (event->status != CL_COMPLETE || !may_be_lost(event->lane, claim)))
        claim->lane_serial = 0;
}

cl_int host_use_after_drain(const struct command *command, cl_int status)
{
    reach(command->lane, command->host_uses);
    struct claim *claim = find_claim(command->lane);
    /* A client repeats a transfer that failed, and takes its success for that of all before it. */
    if (!claim || (status != CL_SUCCESS && command->type && claim->has_no_event))
        return status;
    claim->lane_serial = 0;
    if (status != CL_SUCCESS || !may_be_lost(command->lane, claim))
        return status;
    context_report(command->queue->object.context,
                   "kiln: dependency: a result that this thread enqueued may not have reached the "
                   "program's memory: the queue has failed since, and another call was told why\n");
    return CL_OUT_OF_RESOURCES;
}
