/* Turns a launch's options into a command. What is wrong with them goes to the sink, like all that
 * the daemon refuses, so that a caller who ignores the result still cannot read stale data. */
#include "client/lib/image_arguments.h"
#include "client/lib/launch_buffers.h"
#include "client/lib/program.h"
#include "client/lib/stream.h"
#include "client/lib/wrapped_launch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    ARGUMENTS_ON_STACK = 32,
    KNOWN_FLAGS = KILN_LAUNCH_CHECK | KILN_LAUNCH_BENIGN_RACES | KILN_LAUNCH_IF_BUILT
};

struct launch {
    kiln_kernel *kernel;
    kiln_launch_options options;
    struct kiln_plain_arguments *plain; /* Those of the options, if the kernel takes forms. */
    struct kiln_texture_forms textures;
    Kiln__Launch message;
    bool wraps; /* An argument wraps the program's memory. */
    bool is_declined;
    struct kiln_range range;
    struct kiln_code_key key;
};

static int check_options(const kiln_launch_options *options, struct kiln_failure *failure)
{
    if (options->dimensions < 1 || options->dimensions > 3)
        return KILN_FAIL(failure, INVALID, "a launch has 1 to 3 dimensions, not %" PRIu32,
                         options->dimensions);
    if ((unsigned)options->engine > KILN_ENGINE_FIBERS)
        return KILN_FAIL(failure, INVALID, "there is no engine %d", options->engine);
    if ((unsigned)options->placement > KILN_PLACEMENT_COOPERATIVE)
        return KILN_FAIL(failure, INVALID, "there is no placement %d", options->placement);
    if (options->flags & ~KNOWN_FLAGS)
        return KILN_FAIL(failure, INVALID, "there are no launch flags %#" PRIx32,
                         options->flags & ~KNOWN_FLAGS);
    if (options->argument_count > 0 && !options->arguments)
        return KILN_FAIL(failure, INVALID, "the list of %zu arguments is NULL",
                         options->argument_count);
    if (options->argument_count > KILN_MAX_ARGUMENTS)
        return KILN_FAIL(failure, LIMIT, "%zu arguments are over the limit of %d",
                         options->argument_count, KILN_MAX_ARGUMENTS);
    return 0;
}

static int make_plain(struct launch *launch, struct kiln_failure *failure)
{
    kiln_launch_options *options = &launch->options;
    if (!launch->kernel->takes_forms || (options->argument_count > 0 && !options->arguments))
        return 0;
    int code = kiln_make_plain(launch->kernel->signature, options, &launch->plain, failure);
    if (launch->plain) {
        options->arguments = launch->plain->list;
        options->argument_count = launch->plain->count;
    }
    return code;
}

static int describe(struct launch *launch, struct kiln_failure *failure)
{
    const kiln_launch_options *options = &launch->options;
    const kiln_program *program = launch->kernel->program;
    Kiln__Launch *message = &launch->message;
    *message = (Kiln__Launch)KILN__LAUNCH__INIT;
#define SET_EXTENTS(list)                                                                          \
    message->list = (uint64_t *)options->list,                                                     \
    message->n_##list = options->list ? options->dimensions : 0
    SET_EXTENTS(grid);
    SET_EXTENTS(global_size);
    SET_EXTENTS(global_offset);
    SET_EXTENTS(block);
    SET_EXTENTS(cluster);
#undef SET_EXTENTS
    message->dynamic_shared_bytes = options->dynamic_shared_bytes;
    message->placement = (Kiln__Placement)options->placement;
    message->globals = program->globals ? program->globals->id : 0;
    message->report_benign_races =
        (options->flags | program->context->settings.launch_flags) & KILN_LAUNCH_BENIGN_RACES;
    message->timeout_ns = program->context->settings.timeout_ns;
    if (options->timeout_seconds != 0 &&
        !kiln_timeout_ns(options->timeout_seconds, &message->timeout_ns))
        return KILN_FAIL(failure, INVALID, "a timeout cannot be %g seconds",
                         options->timeout_seconds);
    return 0;
}

static int resolve_range(struct launch *launch, struct kiln_failure *failure)
{
    const Kiln__Signature *signature = launch->kernel->signature;
    struct kiln_range_rules rules = KILN_RANGE_RULES(signature);
    rules.sees_blocks = signature->sees_blocks;
    return kiln_range_resolve(&launch->message, &rules, &launch->kernel->program->context->pool,
                              &launch->range, failure);
}

/* Better code can take over only between two blocks. */
static bool may_have_long_blocks(const struct launch *launch)
{
    enum { FEW_BLOCKS_PER_WORKER = 4 };
    const uint32_t *blocks = launch->range.blocks;
    return !launch->kernel->signature->is_loop_free &&
           (uint64_t)blocks[0] * blocks[1] * blocks[2] <
               (uint64_t)FEW_BLOCKS_PER_WORKER * launch->kernel->program->context->pool.workers;
}

static int choose_key(struct launch *launch, struct kiln_failure *failure)
{
    kiln_context *context = launch->kernel->program->context;
    const struct kiln_settings *settings = &context->settings;
    struct kiln_code_key *key = &launch->key;
    *key = (struct kiln_code_key){
        .engine = launch->options.engine ?: settings->engine,
        .checked = (launch->options.flags | settings->launch_flags) & KILN_LAUNCH_CHECK,
        .forms = launch->plain ? launch->plain->forms : NULL,
        .form_count = launch->plain ? launch->plain->form_count : 0,
    };
    if (launch->kernel->signature->uses_textures &&
        launch->options.argument_count == launch->kernel->signature->n_parameters) {
        kiln_find_texture_forms(context, launch->kernel->signature, &launch->options,
                                &launch->textures);
        key->forms = (uint32_t *)launch->textures.list;
        key->form_count = launch->textures.count * KILN_WORDS_PER_FORM;
    }
    if (key->engine == KILN_ENGINE_SIMD && (key->checked || launch->range.spread))
        return KILN_FAIL(failure, UNSUPPORTED, "the engine simd is forced, but %s needs fibers",
                         key->checked ? "the checker" : "the placement spread");
    /* An empty launch runs nothing, but its arguments are still held against a manifest. */
    if (key->checked || launch->range.spread || launch->range.empty)
        key->engine = KILN_ENGINE_FIBERS;
    if (key->engine == KILN_ENGINE_FIBERS)
        return 0;

    memcpy(key->block, launch->range.block_size, sizeof key->block);
    key->wide_range = launch->range.wide || context->wide_buffers > 0;
    key->partial_blocks = launch->range.partial_blocks;
    key->is_cooperative = launch->options.placement == KILN_PLACEMENT_COOPERATIVE;
    key->may_be_quick = !key->is_cooperative && !may_have_long_blocks(launch);
    return 0;
}

static int prepare(struct launch *launch, struct kiln_failure *failure)
{
    return check_options(&launch->options, failure)
               ?: describe(launch, failure)
               ?: resolve_range(launch, failure)
               ?: choose_key(launch, failure);
}

static int encode_buffer(struct launch *launch, size_t index, Kiln__Argument *ret,
                         struct kiln_failure *failure)
{
    const kiln_argument *argument = &launch->options.arguments[index];
    const kiln_context *context = launch->kernel->program->context;
    struct kiln_allocation *allocation = kiln_allocation_of(argument->buffer);
    if (allocation && allocation->context == context) {
        ret->kind_case = KILN__ARGUMENT__KIND_BUFFER;
        ret->buffer = allocation->id;
        ret->offset = argument->offset;
        ret->size = argument->kind == KILN_ARGUMENT_RANGE ? argument->size : 0;
        launch->wraps |= allocation->mirror != NULL;
        return 0;
    }
    const Kiln__Signature *signature = launch->kernel->signature;
    char role[128];
    (void)snprintf(role, sizeof role, "argument %zu ('%.64s')", index,
                   index < signature->n_parameters ? signature->parameters[index]->name : "");
    return kiln_allocation_for(context, argument->buffer, role, &allocation, failure);
}

static int encode_argument(struct launch *launch, size_t index, Kiln__Argument *ret,
                           struct kiln_failure *failure)
{
    const kiln_argument *argument = &launch->options.arguments[index];
    *ret = (Kiln__Argument)KILN__ARGUMENT__INIT;
    switch (argument->kind) {
    case KILN_ARGUMENT_VALUE:
        if (!argument->value && argument->size > 0)
            return KILN_FAIL(failure, INVALID, "the value of argument %zu is NULL", index);
        ret->kind_case = KILN__ARGUMENT__KIND_VALUE;
        ret->value = (ProtobufCBinaryData){ argument->size, (uint8_t *)(argument->value ?: "") };
        return 0;
    case KILN_ARGUMENT_BUFFER:
    case KILN_ARGUMENT_RANGE:
        ret->kind_case = KILN__ARGUMENT__KIND_ADDRESS;
        return argument->buffer ? encode_buffer(launch, index, ret, failure) : 0;
    case KILN_ARGUMENT_ADDRESS:
        ret->kind_case = KILN__ARGUMENT__KIND_ADDRESS;
        ret->address = argument->address;
        return 0;
    case KILN_ARGUMENT_SHARED:
        ret->kind_case = KILN__ARGUMENT__KIND_SHARED_BYTES;
        ret->shared_bytes = argument->size;
        return 0;
    case KILN_ARGUMENT_IMAGE:
    case KILN_ARGUMENT_SAMPLER:
        return KILN_FAIL(failure, INVALID, "argument %zu is %s, but the kernel takes none there",
                         index, argument->kind == KILN_ARGUMENT_IMAGE ? "an image" : "a sampler");
    }
    return KILN_FAIL(failure, INVALID, "argument %zu has the unknown kind %d", index,
                     argument->kind);
}

/* The messages, followed by the room for a list of them. */
static Kiln__Argument *new_arguments(size_t count)
{
    return calloc(count + 1, sizeof(Kiln__Argument) + sizeof(Kiln__Argument *));
}

static int encode_arguments(struct launch *launch, Kiln__Argument *arguments, Kiln__Argument **list,
                            struct kiln_failure *failure)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < launch->options.argument_count; i++) {
        if (encode_argument(launch, i, list[i] = &arguments[i], failure))
            return failure->code;
        if (arguments[i].kind_case == KILN__ARGUMENT__KIND_VALUE)
            bytes += MIN(arguments[i].value.len, UINT64_MAX - bytes);
    }
    if (bytes > KILN_MAX_ARGUMENT_BYTES)
        return KILN_FAIL(failure, LIMIT,
                         "arguments of %" PRIu64 " bytes are over the limit of %" PRIu64, bytes,
                         KILN_MAX_ARGUMENT_BYTES);
    launch->message.n_arguments = launch->options.argument_count;
    launch->message.arguments = list;
    return 0;
}

/* Any variant tells which arguments the kernel writes. Zero if there is none. */
static uint64_t any_variant(kiln_kernel *kernel, bool may_build)
{
    const struct kiln_loaded_variant *variant = kernel->variants;
    while (variant && !variant->manifest)
        variant = variant->next;
    if (!variant && may_build) {
        struct kiln_saved_report saved;
        kiln_report_save(&saved);
        kiln_kernel_variant(kernel, &(struct kiln_code_key){ KILN_ENGINE_FIBERS }, &variant);
        kiln_report_restore(&saved);
    }
    return variant ? variant->id : 0;
}

/* The daemon must spoil what the launch would have written, so it gets the valid pointers. */
static void refuse(kiln_stream *stream, struct launch *launch, kiln_code code, const char *sentence,
                   bool may_build)
{
    /* A compiler's messages and a template's name can be longer than a frame. */
    enum { MAX_SENTENCE_BYTES = 3000, MAX_NAME_BYTES = 500 };
    kiln_kernel *kernel = launch->kernel;
    Kiln__Error error = KILN__ERROR__INIT;
    error.code = (Kiln__Code)code;
    error.sentence = strndupa(sentence, MAX_SENTENCE_BYTES);
    error.kernel = strndupa(kernel->signature->name, MAX_NAME_BYTES);
    if (kernel->program->context != stream->context) {
        kiln_stream_submit(stream, KILN_COMMAND(REFUSE, refuse, &error), false);
        return;
    }

    const kiln_launch_options *options = &launch->options;
    size_t count = options->arguments ? MIN(options->argument_count, KILN_MAX_ARGUMENTS) : 0;
    KILN_AUTO_FREE Kiln__Argument *arguments = new_arguments(count);
    stream->context->spares.may_spoil_all = true;
    Kiln__Launch message = KILN__LAUNCH__INIT;
    message.refusal = &error;
    message.variant = any_variant(kernel, may_build);
    message.globals = kernel->program->globals ? kernel->program->globals->id : 0;
    message.n_arguments = arguments ? count : 0;
    message.arguments = arguments ? (Kiln__Argument **)(arguments + count) : NULL;
    for (size_t i = 0; i < message.n_arguments; i++) {
        struct kiln_failure ignored;
        if (encode_argument(launch, i, message.arguments[i] = &arguments[i], &ignored) ||
            arguments[i].kind_case == KILN__ARGUMENT__KIND_VALUE)
            arguments[i] = (Kiln__Argument)KILN__ARGUMENT__INIT;
        if (options->arguments[i].kind == KILN_ARGUMENT_IMAGE && options->arguments[i].buffer)
            encode_buffer(launch, i, &arguments[i], &ignored);
    }
    kiln_stream_submit(stream, KILN_COMMAND(LAUNCH, launch, &message), false);
}

/* NULL once the reason is in the sink. */
static const struct kiln_loaded_variant *code_for(kiln_stream *stream, struct launch *launch)
{
    kiln_kernel *kernel = launch->kernel;
    const struct kiln_loaded_variant *variant =
        launch->range.empty ? kernel->variants : kiln_kernel_find_variant(kernel, &launch->key);
    if (variant && variant->manifest)
        return variant;

    struct kiln_saved_report saved;
    kiln_report_save(&saved);
    kiln_code code = kiln_kernel_variant(kernel, &launch->key, &variant);
    if (code)
        refuse(stream, launch, code, kiln_last_report()->errors[0]->sentence,
               launch->key.engine == KILN_ENGINE_SIMD);
    kiln_report_restore(&saved);
    return code ? NULL : variant;
}

static struct kiln_code_key tracked_key(const struct launch *launch)
{
    return (struct kiln_code_key){ KILN_ENGINE_FIBERS, .tracked = true, .forms = launch->key.forms,
                                   .form_count = launch->key.form_count };
}

/* Whether the caller forbade a build, and this key needs one. */
static bool must_decline(const struct launch *launch, struct kiln_code_key key)
{
    return launch->options.flags & KILN_LAUNCH_IF_BUILT &&
           !kiln_kernel_find_variant(launch->kernel, &key);
}

static kiln_code report_declined(void)
{
    return kiln_report_fail(KILN_ERROR_NOT_FOUND, "the code for that launch is not built yet");
}

/* Only the daemon knows whether the launch needs it. Zero if it cannot be built. */
static uint64_t tracked_variant(const struct launch *launch)
{
    struct kiln_code_key key = tracked_key(launch);
    const struct kiln_loaded_variant *variant = NULL;
    struct kiln_saved_report saved;
    kiln_report_save(&saved);
    kiln_code code = kiln_kernel_variant(launch->kernel, &key, &variant);
    kiln_report_restore(&saved);
    return code ? 0 : variant->id;
}

static int submit(kiln_stream *stream, struct launch *launch, struct kiln_failure *failure)
{
    if (launch->kernel->program->context != stream->context)
        return KILN_FAIL(failure, INVALID, "the kernel belongs to another context");
    if (make_plain(launch, failure) || prepare(launch, failure))
        return failure->code;
    launch->is_declined =
        must_decline(launch, launch->key) ||
        (stream->context->has_lasting_marks && must_decline(launch, tracked_key(launch)));
    if (launch->is_declined)
        return 0;

    Kiln__Argument few[ARGUMENTS_ON_STACK], *few_listed[ARGUMENTS_ON_STACK];
    size_t count = launch->options.argument_count;
    KILN_AUTO_FREE Kiln__Argument *many = NULL;
    if (count > ARGUMENTS_ON_STACK && !(many = new_arguments(count)))
        return KILN_FAIL(failure, NO_MEMORY, "no memory for %zu arguments", count);
    if (encode_arguments(launch, many ?: few, many ? (Kiln__Argument **)(many + count) : few_listed,
                         failure))
        return failure->code;

    const struct kiln_loaded_variant *variant = code_for(stream, launch);
    if (!variant)
        return 0;
    if (variant->key.checked)
        kiln_context_note_checking(stream->context);
    kiln_prepare_buffers(stream->context, &launch->options, &launch->range, variant->manifest);
    launch->message.variant = variant->id;
    launch->message.has_separate_buffers =
        kiln_has_separate_buffers(stream->context, &launch->options, variant->manifest);
    if (stream->context->has_lasting_marks)
        launch->message.tracked_variant = tracked_variant(launch);
    Kiln__Command *command = KILN_COMMAND(LAUNCH, launch, &launch->message);
    bool noisy = variant->manifest->prints || variant->key.checked;
    if (!launch->wraps || count != variant->manifest->n_parameters) {
        const struct kiln_allocation *globals = launch->kernel->program->globals;
        if (launch->range.empty)
            kiln_stream_submit(stream, command, noisy);
        else if (!kiln_direct_post(stream, variant, &launch->message, launch->options.arguments,
                                   &launch->range, globals ? globals->address : 0))
            kiln_submit_precedent(stream, variant, command, noisy);
        return 0;
    }
    struct kiln_saved_report saved;
    kiln_report_save(&saved);
    kiln_code code = kiln_submit_wrapped_launch(stream, command, noisy, launch->options.arguments,
                                                variant->manifest);
    if (code)
        kiln_fail(failure, (Kiln__Code)code, "%s", kiln_last_report()->errors[0]->sentence);
    kiln_report_restore(&saved);
    return code;
}

static kiln_code begin(struct launch *launch, kiln_kernel *kernel,
                       const kiln_launch_options *options)
{
    launch->kernel = kernel;
    launch->wraps = launch->is_declined = false;
    launch->plain = NULL;
    return kiln_copy_options(&launch->options, sizeof launch->options, options,
                             "kiln_launch_options");
}

kiln_code kiln_launch(kiln_stream *stream, kiln_kernel *kernel, const kiln_launch_options *options)
{
    KILN_REQUIRE(stream);
    KILN_REQUIRE(kernel);
    struct launch launch;
    kiln_code code = kiln_stream_check(stream) ?: begin(&launch, kernel, options);
    if (code)
        return code;
    struct kiln_failure failure;
    if (submit(stream, &launch, &failure))
        refuse(stream, &launch, (kiln_code)failure.code, failure.sentence, true);
    free(launch.plain);
    return launch.is_declined ? report_declined() : KILN_OK;
}

static uint64_t shared_bytes(const struct launch *launch, const Kiln__Manifest *manifest)
{
    const kiln_launch_options *options = &launch->options;
    struct kiln_shared_layout layout = kiln_shared_begin(
        manifest->shared_bytes, manifest->reserved_shared_bytes, options->dynamic_shared_bytes);
    for (size_t i = 0; i < options->argument_count; i++)
        if (options->arguments[i].kind == KILN_ARGUMENT_SHARED)
            kiln_shared_add(&layout, options->arguments[i].size);
    return MIN(layout.bytes, UINT32_MAX);
}

kiln_code kiln_plan_launch(kiln_kernel *kernel, const kiln_launch_options *options,
                           kiln_launch_plan *plan)
{
    KILN_REQUIRE(kernel);
    KILN_REQUIRE(plan);
    if (plan->size < sizeof plan->size)
        return kiln_report_fail(KILN_ERROR_INVALID,
                                "set the plan's size to sizeof(kiln_launch_plan)");
    kiln_context *context = kernel->program->context;
    struct launch launch;
    kiln_code code = kiln_channel_check(&context->channel) ?: begin(&launch, kernel, options);
    if (code)
        return code;
    struct kiln_failure failure;
    /* A plan needs no arguments, but without them the code must take any format. */
    int refusal = launch.options.argument_count > 0 ? make_plain(&launch, &failure) : 0;
    KILN_AUTO_FREE struct kiln_plain_arguments *plain = launch.plain;
    if (refusal || prepare(&launch, &failure))
        return kiln_report_failure(&failure);
    /* Whoever has the code built ahead of a launch means to time that. */
    launch.key.may_be_quick = false;
    if (must_decline(&launch, launch.key))
        return report_declined();
    const struct kiln_loaded_variant *variant = NULL;
    if ((code = kiln_kernel_variant(kernel, &launch.key, &variant)))
        return code;

    const Kiln__Manifest *manifest = variant->manifest;
    const uint32_t *block = launch.range.block_size;
    kiln_launch_plan result = {
        .size = plan->size,
        .engine = (kiln_engine)manifest->key->engine,
        .block = { block[0], block[1], block[2] },
        .max_units_per_block = launch.range.max_units_per_block,
        .max_resident_blocks = kiln_resident_blocks(manifest, block[0] * block[1] * block[2],
                                                    shared_bytes(&launch, manifest),
                                                    context->hardware->resident_bytes),
        .polls = manifest->polls,
    };
    memcpy(plan, &result, MIN(plan->size, sizeof result));
    return KILN_OK;
}
