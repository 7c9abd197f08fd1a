#include "daemon/command.h"

#include "daemon/event.h"
#include "daemon/launch.h"
#include "daemon/server.h"
#include "daemon/transfer.h"
#include "daemon/variant.h"

static size_t payload_bytes(const struct context *context, const Kiln__Command *message)
{
    switch (message->kind_case) {
    case KILN__COMMAND__KIND_LAUNCH: {
        const struct variant *variant = variant_look_up(context, message->launch->variant);
        return variant ? variant->payload_bytes : 0;
    }
    case KILN__COMMAND__KIND_FILL:
        return message->fill->pattern.len;
    case KILN__COMMAND__KIND_WRITE:
        return message->write->data.len;
    default:
        return 0;
    }
}

size_t command_size(const struct context *context, const Kiln__Command *message)
{
    return sizeof(struct command) + payload_bytes(context, message);
}

bool command_is_awaited(const Kiln__Command *message)
{
    Kiln__Command__KindCase kind = message->kind_case;
    return kind == KILN__COMMAND__KIND_READ || kind == KILN__COMMAND__KIND_HOST_STEP ||
           kind == KILN__COMMAND__KIND_DRAIN || kind == KILN__COMMAND__KIND_RECORD_EVENT;
}

static void expect_outcome(struct command *command, enum command_kind kind, uint64_t tag,
                           bool drains)
{
    command->kind = kind;
    command->owes_outcome = true;
    command->tag = tag;
    command->drains = drains;
}

static int prepare(struct context *context, const Kiln__Command *message, struct command *command,
                   struct kiln_failure *failure)
{
    switch (message->kind_case) {
    case KILN__COMMAND__KIND_LAUNCH:
        return launch_prepare(context, message->launch, command, failure);
    case KILN__COMMAND__KIND_COPY:
        return transfer_prepare_copy(context, message->copy, command, failure);
    case KILN__COMMAND__KIND_FILL:
        return transfer_prepare_fill(context, message->fill, command, failure);
    case KILN__COMMAND__KIND_WRITE:
        return transfer_prepare_write(context, message->write, command, failure);
    case KILN__COMMAND__KIND_READ:
        expect_outcome(command, COMMAND_READ, message->read->tag, message->read->drain);
        return transfer_prepare_read(context, message->read, command, failure);
    case KILN__COMMAND__KIND_HOST_STEP:
        expect_outcome(command, COMMAND_HOST_STEP, message->host_step->tag,
                       message->host_step->drain);
        return transfer_check_host_step(context, message->host_step, failure);
    case KILN__COMMAND__KIND_DRAIN:
        expect_outcome(command, COMMAND_DRAIN, message->drain, true);
        return 0;
    case KILN__COMMAND__KIND_RECORD_EVENT:
        command->kind = COMMAND_MARK;
        return event_create_for_command(context, message->record_event, command, failure);
    case KILN__COMMAND__KIND_WAIT_EVENT:
        command->kind = COMMAND_WAIT;
        return event_acquire(context, message->wait_event, &command->event, failure);
    case KILN__COMMAND__KIND_REFUSE:
        command->error = error_copy(context_owner(context), message->refuse, KILN__CODE__INVALID);
        return 0;
    default:
        return KILN_FAIL(failure, UNSUPPORTED, "kilnd does not know this kind of command");
    }
}

static struct command *allocate(struct context *context, size_t payload)
{
    struct command *command = g_malloc(sizeof *command + payload);
    *command = (struct command){
        .era = memory_hold(context->memory),
        .charge = sizeof *command + payload,
        .workers = 1,
        .entry = { .kind = KILN_ENTRY_MARK, .payload_bytes = payload },
    };
    context_account(context)->used.queue_bytes += command->charge;
    context_account(context)->used.commands++;
    return command;
}

struct command *command_new(struct context *context, const Kiln__Command *message)
{
    struct command *command = allocate(context, payload_bytes(context, message));
    struct kiln_failure failure;
    if (prepare(context, message, command, &failure))
        command->error = error_from_failure(context_owner(context), &failure);
    return command;
}

struct command *command_new_refused(struct context *context, const struct kiln_failure *failure)
{
    struct command *command = allocate(context, 0);
    command->error = error_from_failure(context_owner(context), failure);
    return command;
}

void command_free(struct context *context, struct command *command)
{
    context_account(context)->used.queue_bytes -= command->charge;
    context_account(context)->used.commands--;
    error_unref(command->error);
    variant_unref(command->variant);
    event_unref(command->event);
    memory_release(context->memory, command->era);
    g_free(command);
}

const char *command_kernel(const struct command *command)
{
    return command->variant ? command->variant->kernel : NULL;
}
