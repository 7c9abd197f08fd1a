/* Runs the workers under ThreadSanitizer. kilnd finds its executor beside itself, so a copy of it
 * gets a prefix of its own; what the sanitizer reports then ends up in the daemon's log. */
#include "config.h"
#include "tests/exec/engines.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char *place_in_folder(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(fixture.folder, folder, NULL);
    cr_assert_eq(g_mkdir_with_parents(path, 0700), 0);
    return g_build_filename(path, name, NULL);
}

static void start_with_sanitized_executor(void)
{
    fixture_make_folder();
    g_autofree char *daemon = place_in_folder(KILN_BINDIR, "kilnd"), *program = NULL;
    g_autofree char *executor = place_in_folder(KILN_LIBEXECDIR, "kiln-exec");
    size_t bytes;
    cr_assert(g_file_get_contents(installed_path(KILN_BINDIR "/kilnd"), &program, &bytes, NULL));
    cr_assert(g_file_set_contents(daemon, program, bytes, NULL) && chmod(daemon, 0700) == 0);
    cr_assert_eq(symlink(SANITIZED_EXECUTOR, executor), 0);
    g_setenv("KILN_TEST_PREFIX", fixture.folder, true);

    /* The sanitizer keeps its shadow where contexts like to be, so they must look elsewhere. */
    void *quiet_stretch = (void *)(UINT64_C(0x20) << 40);
    cr_assert_neq(mmap(quiet_stretch, UINT64_C(1) << 40, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                  MAP_FAILED);
    fixture_start_daemon((const char *[]){ "--memory", "64M", NULL });
    fixture_open(NULL);
}

static const char source[] =
    "#include <cooperative_groups.h>\n"
    "__global__ void add(int *sum, int level)\n"
    "{\n"
    "    if (level > 0) __syncthreads();\n"
    "    atomicAdd(sum, 1);\n"
    "}\n"
    "__global__ void add_together(int *sum)\n"
    "{\n"
    "    for (int round = 0; round < 5; round++) cooperative_groups::this_grid().sync();\n"
    "    atomicAdd(sum, 1);\n"
    "}\n";

struct client {
    kiln_context *context;
    kiln_stream *stream;
    kiln_kernel *add, *add_together;
    kiln_buffer *sum, *large;
    int expected;
};

enum { LARGE_BYTES = 1 << 20 };

static struct client open_client(kiln_module *module)
{
    struct client client = { 0 };
    kiln_program *program;
    assert_ok(kiln_context_open(NULL, &client.context));
    assert_ok(kiln_stream_open(client.context, &client.stream));
    assert_ok(kiln_program_load(client.context, module, &program));
    assert_ok(kiln_program_kernel(program, "add", &client.add));
    assert_ok(kiln_program_kernel(program, "add_together", &client.add_together));
    assert_ok(kiln_buffer_create(client.context, sizeof(int), &client.sum));
    assert_ok(kiln_buffer_create(client.context, LARGE_BYTES, &client.large));
    return client;
}

static void submit(struct client *client, kiln_kernel *kernel, uint64_t blocks, uint64_t units,
                   kiln_launch_options options)
{
    options.size = sizeof options;
    options.dimensions = 1;
    options.grid = &blocks;
    options.block = &units;
    options.arguments = (kiln_argument[]){ BUFFER(client->sum), VALUE(int, 1) };
    options.argument_count = kiln_kernel_signature(kernel)->parameter_count;
    options.timeout_seconds = 100;
    assert_ok(kiln_launch(client->stream, kernel, &options));
    client->expected += blocks * units;
}

static void submit_every_kind(struct client *client)
{
    const kiln_launch_options fibers = { .engine = KILN_ENGINE_FIBERS };
    uint64_t workers = fixture.device->workers;
    submit(client, client->add, 1, 1, fibers);
    submit(client, client->add, 3000, 1, fibers);
    submit(client, client->add, 100, 32, fibers);
    submit(client, client->add, 5, workers,
           (kiln_launch_options){ .placement = KILN_PLACEMENT_SPREAD });
    submit(client, client->add, 5, 8, (kiln_launch_options){ .flags = KILN_LAUNCH_CHECK });
    submit(client, client->add_together, 7, 8, fibers);
    assert_ok(kiln_fill(client->stream, &(kiln_region){ client->large },
                        &(kiln_extent){ LARGE_BYTES, 1, 1 }, "ab", 2));
}

static void fault(struct client *client)
{
    kiln_launch_options options = {
        sizeof options,
        1,
        EXTENTS(1000),
        ARGUMENTS(BUFFER(NULL), VALUE(int, 1)),
        .engine = KILN_ENGINE_FIBERS,
    };
    assert_ok(kiln_launch(client->stream, client->add, &options));
    cr_assert_eq(kiln_stream_sync(client->stream), KILN_ERROR_MEMORY_FAULT, "%s",
                 kiln_last_report()->text);
}

static void close_client(struct client *client)
{
    int sum;
    assert_ok(kiln_read(client->stream, client->sum, 0, &sum, sizeof sum));
    cr_assert_eq(sum, client->expected);
    assert_ok(kiln_context_close(client->context));
}

static kiln_module *compile(void)
{
    kiln_module *module;
    assert_ok(kiln_module_compile(
        &(kiln_source){ sizeof(kiln_source), KILN_LANGUAGE_CUDA, .text = source }, &module));
    return module;
}

/* With the pool to itself, the client posts its repeated launches. */
Test(threads, streams_of_one_client_have_no_race, .init = start_with_sanitized_executor,
     .fini = fixture_stop, .timeout = 300)
{
    kiln_module *module = compile();
    struct client client = open_client(module);
    kiln_module_release(module);
    kiln_stream *streams[3];
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        assert_ok(kiln_stream_open(client.context, &streams[i]));

    for (int round = 0; round < 20; round++) {
        client.stream = streams[0];
        submit_every_kind(&client);
        for (int i = 0; i < 40; i++) {
            client.stream = streams[1 + i % 2];
            submit(&client, client.add, 1 + i * i, 2,
                   (kiln_launch_options){ .engine = KILN_ENGINE_FIBERS });
        }
        if (round % 7 == 0)
            fault(&client);
        for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
            assert_ok(kiln_stream_sync(streams[i]));
    }
    close_client(&client);
}

Test(threads, workers_of_two_clients_have_no_race, .init = start_with_sanitized_executor,
     .fini = fixture_stop, .timeout = 300)
{
    kiln_module *module = compile();
    struct client clients[] = { open_client(module), open_client(module) };
    kiln_module_release(module);

    for (int round = 0; round < 40; round++) {
        submit_every_kind(&clients[round % 2]);
        if (round % 7 == 0)
            fault(&clients[round % 2]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++)
        close_client(&clients[i]);
}
