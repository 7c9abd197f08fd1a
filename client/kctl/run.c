/* kctl run: one launch, from the command line to its results. */
#include "client/kctl/image.h"
#include "client/kctl/source.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct usage usage = {
    "FILE PARAMETER=VALUE...",
    "Runs one kernel of a .cl, .cu, .ptx or .spv FILE, or of a module. Give --grid or --global.",
    "Values, by each parameter's name in the kernel; N counts elements:\n"
    "  3  0.5  1,2,3     A number, or a list for a vector or a buffer\n"
    "  @file.npy         A NumPy array of the parameter's type\n"
    "  zeros:N  iota:N   A buffer of zeros, or of 0, 1, 2 and so on\n"
    "  random:N[:BOUND]  From 0 to below BOUND (default: 1, or any value of an integer)\n"
    "  shared:N          Shared memory for a __local pointer\n"
    "  int:3,float:0.5   The fields of a struct\n"
    "  null              The null pointer\n"
    "  zeros:640x480     An image; also iota:, random: or @file.npy. A format may follow:\n"
    "                    :r :rg :rgba :bgra :srgba, and :float32 :unorm8 :uint8 and the like\n"
    "  linear,clamp      A sampler: nearest or linear; none, clamp-to-edge, clamp, repeat or\n"
    "                    mirrored-repeat; normalized\n\n" COMPILER_OPTIONS_HELP "\nExample:\n"
    "  kctl run saxpy.cl --global 8 a=2 x=iota:8 y=zeros:8 n=8 --print y\n",
};

static struct {
    char *kernel, *grid, *global, *block, *offset, *cluster, *shared;
    char *placement, *engine, *timeout, *seed, *repeat, *socket;
    char **prints, **saves;
    gboolean check, benign_races, time;
} flags;

static const GOptionEntry entries[] = {
    { "kernel", 0, 0, G_OPTION_ARG_FILENAME, &flags.kernel, "The kernel, if FILE has several",
      "NAME" },
    { "grid", 0, 0, G_OPTION_ARG_FILENAME, &flags.grid, "Blocks in the grid, as in CUDA",
      "X[,Y[,Z]]" },
    { "global", 0, 0, G_OPTION_ARG_FILENAME, &flags.global, "Units in all, as in OpenCL",
      "X[,Y[,Z]]" },
    { "block", 0, 0, G_OPTION_ARG_FILENAME, &flags.block, "Units in a block", "X[,Y[,Z]]" },
    { "offset", 0, 0, G_OPTION_ARG_FILENAME, &flags.offset, "The first global id, with --global",
      "X[,Y[,Z]]" },
    { "cluster", 0, 0, G_OPTION_ARG_FILENAME, &flags.cluster, "Blocks in a cluster", "X[,Y[,Z]]" },
    { "shared", 0, 0, G_OPTION_ARG_FILENAME, &flags.shared, "CUDA's dynamic shared memory",
      "BYTES" },
    { "placement", 0, 0, G_OPTION_ARG_FILENAME, &flags.placement,
      "A unit on each worker, or all blocks live at once", "spread|cooperative" },
    { "engine", 0, 0, G_OPTION_ARG_FILENAME, &flags.engine, "Insist on an engine", "simd|fibers" },
    { "timeout", 0, 0, G_OPTION_ARG_FILENAME, &flags.timeout, "End the kernel after this long",
      "SECONDS" },
    { "check", 0, 0, G_OPTION_ARG_NONE, &flags.check, "Look for races and memory faults", NULL },
    { "benign-races", 0, 0, G_OPTION_ARG_NONE, &flags.benign_races,
      "Check, and report races that store equal values too", NULL },
    { "seed", 0, 0, G_OPTION_ARG_FILENAME, &flags.seed, "For random:N (default: 0)", "NUMBER" },
    { "repeat", 0, 0, G_OPTION_ARG_FILENAME, &flags.repeat,
      "Launch this often, each time on what the last launch left", "COUNT" },
    { "time", 0, 0, G_OPTION_ARG_NONE, &flags.time, "Report the time, engine and block", NULL },
    { "print", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.prints,
      "Write a buffer to standard output afterwards", "PARAMETER" },
    { "save", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.saves,
      "Write a buffer to a file afterwards", "PARAMETER=FILE.npy" },
    SOCKET_OPTION(&flags.socket),
    { NULL },
};

/* A --print, or with a path a --save. */
struct output {
    size_t parameter;
    const char *path;
};

typedef struct run {
    struct extents grid, global, block, offset, cluster;
    kiln_launch_options options;
    uint64_t seed, launches;
    kiln_module *module;
    const kiln_signature *signature;
    struct value *values;
    kiln_argument *arguments;
    GArray *outputs;
    kiln_context *context;
    kiln_stream *stream;
} run_t;

static void run_clear(struct run *run)
{
    kiln_context_close(run->context);
    for (size_t i = 0; run->values && i < run->signature->parameter_count; i++)
        value_clear(&run->values[i]);
    g_free(run->values);
    g_free(run->arguments);
    g_clear_pointer(&run->outputs, g_array_unref);
    kiln_module_release(run->module);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_t, run_clear)

static const uint64_t *take_extents(struct run *run, const struct extents *extents)
{
    run->options.dimensions = MAX(run->options.dimensions, extents->count);
    return extents->count ? extents->sizes : NULL;
}

static int parse_launch(struct run *run)
{
    kiln_launch_options *options = &run->options;
    run->grid = run->global = run->block = run->cluster = (struct extents){ .sizes = { 1, 1, 1 } };
    run->launches = 1;
    if (!parse_extents("--grid", flags.grid, &run->grid) ||
        !parse_extents("--global", flags.global, &run->global) ||
        !parse_extents("--block", flags.block, &run->block) ||
        !parse_extents("--offset", flags.offset, &run->offset) ||
        !parse_extents("--cluster", flags.cluster, &run->cluster) ||
        !parse_count("--shared", flags.shared, &options->dynamic_shared_bytes) ||
        !parse_count("--seed", flags.seed, &run->seed) ||
        !parse_count("--repeat", flags.repeat, &run->launches) ||
        !parse_seconds("--timeout", flags.timeout, &options->timeout_seconds) ||
        !parse_engine(flags.engine, &options->engine))
        return EXIT_USAGE;
    if (run->launches == 0)
        return complain(EXIT_USAGE, "--repeat takes a count of 1 or more");
    if (!flags.grid == !flags.global)
        return complain(EXIT_USAGE, "give either --grid, in blocks, or --global, in units");
    if (flags.offset && flags.grid)
        return complain(EXIT_USAGE, "--offset goes with --global, not with --grid");

    if (g_strcmp0(flags.placement, "spread") == 0)
        options->placement = KILN_PLACEMENT_SPREAD;
    else if (g_strcmp0(flags.placement, "cooperative") == 0)
        options->placement = KILN_PLACEMENT_COOPERATIVE;
    else if (flags.placement)
        return complain(EXIT_USAGE, "--placement takes spread or cooperative, not '%s'",
                        flags.placement);

    options->size = sizeof *options;
    options->grid = take_extents(run, &run->grid);
    options->global_size = take_extents(run, &run->global);
    options->global_offset = take_extents(run, &run->offset);
    options->block = take_extents(run, &run->block);
    options->cluster = take_extents(run, &run->cluster);
    options->flags = flags.benign_races ? KILN_LAUNCH_CHECK | KILN_LAUNCH_BENIGN_RACES
                     : flags.check      ? KILN_LAUNCH_CHECK
                                        : 0;
    return EXIT_SUCCESS;
}

/* The name ends at any '='. */
static bool find_parameter(const struct run *run, const char *text, size_t *ret)
{
    g_autofree char *name = g_strndup(text, strcspn(text, "="));
    size_t count = run->signature->parameter_count;
    for (*ret = 0; *ret < count; ++*ret)
        if (g_str_equal(run->signature->parameters[*ret]->name, name))
            return true;
    g_autofree char *signature = signature_text(run->signature);
    complain(EXIT_USAGE, "there is no parameter '%s' in %s", name, signature);
    return false;
}

static int parse_values(struct run *run, char **words)
{
    size_t count = run->signature->parameter_count, index;
    run->values = g_new0(struct value, count);
    for (; *words; words++) {
        const char *equals = strchr(*words, '=');
        if (!equals)
            return complain(EXIT_USAGE, "'%s' is not of the form PARAMETER=VALUE", *words);
        if (!find_parameter(run, *words, &index))
            return EXIT_USAGE;
        const kiln_parameter *parameter = run->signature->parameters[index];
        if (run->values[index].parameter)
            return complain(EXIT_USAGE, "%s is given twice", parameter->name);
        g_autoptr(GError) error = NULL;
        __auto_type parse = parameter->kind == KILN_PARAMETER_IMAGE     ? image_parse
                            : parameter->kind == KILN_PARAMETER_SAMPLER ? sampler_parse
                                                                        : value_parse;
        if (!parse(parameter, equals + 1, &run->values[index], &error))
            return complain(EXIT_USAGE, "%s (%s): %s", parameter->name, parameter->type_name,
                            error->message);
    }

    g_autoptr(GString) missing = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        if (!run->values[i].parameter)
            g_string_append_printf(missing, ", %s", run->signature->parameters[i]->name);
    g_autofree char *signature = signature_text(run->signature);
    if (missing->len)
        return complain(EXIT_USAGE, "no value for %s in %s", missing->str + 2, signature);
    return EXIT_SUCCESS;
}

/* 640,480 is a range of two dimensions. So is 65,536, but not beside a buffer of 65536 elements. */
static int check_thousands(const struct run *run, const char *option, const char *text)
{
    if (!text || !*number_advice(text))
        return EXIT_SUCCESS;
    g_autoptr(GString) digits = g_string_new(text);
    g_string_replace(digits, ",", "", 0);
    uint64_t whole = g_ascii_strtoull(digits->str, NULL, 10);
    uint64_t block = flags.grid ? run->block.sizes[0] : 1;
    for (size_t i = 0; i < run->signature->parameter_count; i++) {
        uint64_t count = element_count(&run->values[i]);
        if (count == whole || count == whole * block)
            return complain(EXIT_USAGE,
                            "%s %s is ambiguous, since %s has %" PRIu64 " elements%s, "
                            "and a range with a space after each comma",
                            option, text, run->signature->parameters[i]->name, count,
                            number_advice(text));
    }
    return EXIT_SUCCESS;
}

static bool takes_buffer(const kiln_parameter *parameter)
{
    return parameter->kind == KILN_PARAMETER_POINTER || parameter->kind == KILN_PARAMETER_IMAGE;
}

static int parse_outputs(struct run *run, char **words, bool to_file)
{
    for (; words && *words; words++) {
        const char *equals = strchr(*words, '=');
        if (to_file && (!equals || !equals[1]))
            return complain(EXIT_USAGE, "--save takes PARAMETER=FILE.npy, not '%s'", *words);
        if (!to_file && equals)
            return complain(EXIT_USAGE, "--print takes a PARAMETER, not '%s'", *words);
        struct output output = { .path = to_file ? equals + 1 : NULL };
        if (!find_parameter(run, *words, &output.parameter))
            return EXIT_USAGE;
        const kiln_parameter *parameter = run->signature->parameters[output.parameter];
        if (!takes_buffer(parameter))
            return complain(EXIT_USAGE, "%s is not a buffer, so it holds no result",
                            parameter->name);
        if (!check_output(output.path))
            return EXIT_USAGE;
        g_array_append_val(run->outputs, output);
    }
    return EXIT_SUCCESS;
}

static int prepare(struct run *run, char **operands, char **compiler_options)
{
    size_t index;
    int status;
    if ((status = parse_launch(run)) ||
        (status = source_open(operands[0], compiler_options, &run->module)) ||
        (status = source_find_kernel(run->module, flags.kernel, &index)))
        return status;
    run->signature = kiln_module_describe(run->module)->kernels[index];
    run->outputs = g_array_new(FALSE, FALSE, sizeof(struct output));
    if ((status = parse_values(run, operands + 1)) ||
        (status = check_thousands(run, flags.grid ? "--grid" : "--global",
                                  flags.grid ?: flags.global)) ||
        (status = parse_outputs(run, flags.saves, true)))
        return status;
    return parse_outputs(run, flags.prints, false);
}

static int bind_argument(struct run *run, size_t index)
{
    struct value *value = &run->values[index];
    kiln_argument *argument = &run->arguments[index];
    if (value->source == VALUE_SHARED) {
        *argument = (kiln_argument){ .kind = KILN_ARGUMENT_SHARED, .size = value->size };
        return EXIT_SUCCESS;
    }
    if (value->parameter->kind == KILN_PARAMETER_SAMPLER) {
        *argument = (kiln_argument){ KILN_ARGUMENT_SAMPLER, &value->sampler };
        return EXIT_SUCCESS;
    }
    if (takes_buffer(value->parameter)) {
        /* An empty array is the null pointer, so that any access to it faults. */
        *argument = value->image.type ? (kiln_argument){ KILN_ARGUMENT_IMAGE, &value->image }
                                      : (kiln_argument){ KILN_ARGUMENT_BUFFER };
        if (value->size && kiln_buffer_create(run->context, value->size, &argument->buffer))
            return complain_of_kiln();
        if (!value->size || value->source == VALUE_ZEROS)
            return EXIT_SUCCESS;
    }
    g_autoptr(GError) error = NULL;
    if (!value_generate(value, run->seed * run->signature->parameter_count + index, &error))
        return complain(EXIT_FAILURE, "%s: %s", value->parameter->name, error->message);
    if (!argument->buffer)
        *argument = (kiln_argument){ .value = value->data, .size = value->size };
    else if (kiln_write(run->stream, argument->buffer, 0, value->data, value->size))
        return complain_of_kiln();
    return EXIT_SUCCESS;
}

/* A context's first work waits for its executor to start, which is no part of a kernel's time. */
static kiln_code await_executor(struct run *run)
{
    kiln_region byte = { 0 };
    return kiln_buffer_create(run->context, 1, &byte.buffer)
               ?: kiln_fill(run->stream, &byte, &(kiln_extent){ 1, 1, 1 }, "", 1)
               ?: kiln_stream_sync(run->stream);
}

/* Syncs now and then, since what follows a failure is only skipped. */
static kiln_code submit(struct run *run, kiln_kernel *kernel)
{
    enum { LAUNCHES_PER_SYNC = 1024 };
    kiln_code code = KILN_OK;
    for (uint64_t done = 0; !code && done < run->launches;) {
        code = kiln_launch(run->stream, kernel, &run->options);
        if (!code && ++done % LAUNCHES_PER_SYNC == 0)
            code = kiln_stream_sync(run->stream);
    }
    return code;
}

static int launch_and_time(struct run *run, kiln_kernel *kernel)
{
    /* Planning builds the code ahead of the clock. What it refuses, the launch refuses too. */
    kiln_launch_plan plan = { .size = sizeof plan };
    bool planned = kiln_plan_launch(kernel, &run->options, &plan) == KILN_OK;
    kiln_event *start, *end;
    uint64_t start_ns, end_ns;
    if (await_executor(run) || kiln_event_record(run->stream, &start) || submit(run, kernel) ||
        kiln_event_record(run->stream, &end) || kiln_stream_sync(run->stream) ||
        kiln_event_time(start, &start_ns) || kiln_event_time(end, &end_ns))
        return complain_of_kiln();
    g_autofree char *name = plain_text(run->signature->name);
    fprintf(stderr, "%s: %.3f ms", name, (double)(end_ns - start_ns) / 1e6 / (double)run->launches);
    if (planned)
        fprintf(stderr, " on %s, in blocks of %u x %u x %u", engine_name(plan.engine),
                plan.block[0], plan.block[1], plan.block[2]);
    fputc('\n', stderr);
    return EXIT_SUCCESS;
}

static int launch(struct run *run)
{
    kiln_program *program;
    kiln_kernel *kernel;
    kiln_context_options daemon = { .size = sizeof daemon, .socket = flags.socket };
    if (kiln_context_open(&daemon, &run->context) || kiln_stream_open(run->context, &run->stream) ||
        kiln_program_load(run->context, run->module, &program) ||
        kiln_program_kernel(program, run->signature->symbol, &kernel))
        return complain_of_kiln();

    run->options.argument_count = run->signature->parameter_count;
    run->options.arguments = run->arguments = g_new0(kiln_argument, run->options.argument_count);
    for (size_t i = 0; i < run->options.argument_count; i++)
        if (bind_argument(run, i) != EXIT_SUCCESS)
            return EXIT_FAILURE;
    if (flags.time)
        return launch_and_time(run, kernel);
    if (submit(run, kernel) || kiln_stream_sync(run->stream))
        return complain_of_kiln();
    return EXIT_SUCCESS;
}

static int deliver(struct run *run, const struct output *output)
{
    struct value *value = &run->values[output->parameter];
    kiln_buffer *buffer = run->arguments[output->parameter].buffer;
    g_autoptr(GError) error = NULL;
    if (!value_generate(value, 0, &error))
        return complain(EXIT_FAILURE, "%s: %s", value->parameter->name, error->message);
    if (buffer && kiln_read(run->stream, buffer, 0, value->data, value->size))
        return complain_of_kiln();
    if (!output->path)
        value_print(value, stdout);
    else if (!value_save(value, output->path, &error))
        return complain(EXIT_FAILURE, "%s", error->message);
    return EXIT_SUCCESS;
}

int command_run(char **words)
{
    g_auto(GStrv) operands = NULL;
    g_auto(GStrv) compiler_options = NULL;
    split_compiler_options(words, &operands, &compiler_options);
    if (!parse_options(&operands, &usage, entries))
        return EXIT_USAGE;
    if (!operands[1])
        return complain(EXIT_USAGE, "run needs a FILE; see 'kctl run --help'");

    g_auto(run_t) run = { 0 };
    int status;
    if ((status = prepare(&run, operands + 1, compiler_options)) || (status = launch(&run)))
        return status;
    for (guint i = 0; i < run.outputs->len; i++)
        if (deliver(&run, &g_array_index(run.outputs, struct output, i)) != EXIT_SUCCESS)
            status = EXIT_FAILURE;
    return kiln_context_finding_count(run.context) ? EXIT_FAILURE : status;
}
