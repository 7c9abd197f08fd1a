#include "tests/cuda/cuda_fixture.h"

#include <glib.h>
#include <inttypes.h>
#include <stdatomic.h>

#define BARRIERS(...) ((struct cuda_case){ "barriers.cu", __VA_ARGS__ })

CUDA_SUITE(barriers);

CUDA_TEST(barriers, count_a_returned_unit_as_arrived)
{
    assert_passes(BARRIERS("early_return", .grid = { 3 }, .block = { 128 }));
}

CUDA_TEST(barriers, let_a_cluster_share_its_shared_memory)
{
    assert_passes(BARRIERS("clusters", .grid = { 6, 4 }, .block = { 32 }, .cluster = { 3, 2 }));
}

CUDA_TEST(barriers, of_a_generic_group_may_span_the_grid)
{
    assert_passes(BARRIERS("generic_grid", .grid = { 8 }, .block = { 16 }));
}

CUDA_TEST(barriers, of_a_group_may_be_reached_from_two_places)
{
    assert_passes(
        BARRIERS("group_sync_from_two_branches", .block = { 64 }, .engines = FIBERS_WILL_DO));
}

CUDA_TEST(barriers, that_cannot_complete_are_errors_with_their_lines)
{
    assert_fails(BARRIERS("two_barriers", .block = { 64 }), KILN_ERROR_DIVERGENCE, "");
    assert_fails(BARRIERS("lane_waits_elsewhere", .block = { 64 }), KILN_ERROR_DIVERGENCE, "");
    assert_fails(BARRIERS("block_and_grid_barriers", .grid = { 4 }, .block = { 64 }),
                 KILN_ERROR_DIVERGENCE, "");
}

/* The grid barrier ----------------------------------------------------------------------------- */

enum { UNITS = 256, BLOCKS = 64, ROUNDS = 1000, ROUNDS_ON_FIBERS = 40 };
enum { RIVAL_BLOCKS = 4, RIVAL_ROUNDS = 10 };

TestSuite(grid, .fini = fixture_stop);

static void relax_on_host(uint32_t *cells, uint32_t count, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        uint32_t first = cells[0], left = cells[count - 1];
        for (uint32_t i = 0; i < count; i++) {
            uint32_t own = cells[i];
            cells[i] = (left + (i + 1 < count ? cells[i + 1] : first)) / 2 + round;
            left = own;
        }
    }
}

struct client {
    kiln_context *context;
    kiln_stream *stream;
    kiln_kernel *jacobi, *increment;
    kiln_buffer *now, *next;
};

static struct client open_client(void)
{
    struct client client;
    assert_ok(kiln_context_open(NULL, &client.context));
    assert_ok(kiln_stream_open(client.context, &client.stream));
    assert_ok(kiln_buffer_create(client.context, BLOCKS * UNITS * sizeof(uint32_t), &client.now));
    assert_ok(kiln_buffer_create(client.context, BLOCKS * UNITS * sizeof(uint32_t), &client.next));
    kiln_program *program = load_program(client.context, "barriers.cu");
    client.jacobi = find_kernel(program, "jacobi");
    client.increment = find_kernel(program, "increment");
    return client;
}

/* Asserts nothing, since rivals call it from threads of their own. `rounds` is even. */
static bool relaxes_rightly(const struct client *client, uint64_t blocks, int rounds,
                            kiln_engine engine)
{
    uint32_t count = blocks * UNITS;
    size_t bytes = count * sizeof(uint32_t);
    g_autofree uint32_t *expected = g_malloc(bytes);
    g_autofree uint32_t *found = g_malloc(bytes);
    for (uint32_t i = 0; i < count; i++)
        expected[i] = i * 2654435761U >> 4;
    kiln_launch_options options = {
        .size = sizeof options,
        .dimensions = 1,
        .grid = &blocks,
        .block = EXTENTS(UNITS),
        .engine = engine,
        ARGUMENTS(BUFFER(client->now), BUFFER(client->next), VALUE(int, rounds)),
    };
    if (kiln_write(client->stream, client->now, 0, expected, bytes) != KILN_OK ||
        kiln_launch(client->stream, client->jacobi, &options) != KILN_OK ||
        kiln_read(client->stream, client->now, 0, found, bytes) != KILN_OK)
        return false;
    relax_on_host(expected, count, rounds);
    return memcmp(found, expected, bytes) == 0;
}

struct rival {
    struct client client;
    GThread *thread;
    atomic_bool stop, failed;
    atomic_int turns;
};

static void *compete(void *data)
{
    struct rival *rival = data;
    const struct client *client = &rival->client;
    kiln_launch_options small = { .size = sizeof small,
                                  .dimensions = 1,
                                  .grid = EXTENTS(1),
                                  .block = EXTENTS(UNITS),
                                  ARGUMENTS(BUFFER(client->next)) };
    for (; !rival->stop; rival->turns++)
        if (kiln_launch(client->stream, client->increment, &small) != KILN_OK ||
            !relaxes_rightly(client, RIVAL_BLOCKS, RIVAL_ROUNDS, KILN_ENGINE_DEFAULT))
            rival->failed = true;
    return NULL;
}

static void relax_beside_rivals(void)
{
    struct client client = open_client();
    struct rival rivals[] = { { open_client() }, { open_client() } };
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++) {
        rivals[i].thread = g_thread_new("rival", compete, &rivals[i]);
        while (rivals[i].turns == 0)
            g_usleep(1000);
    }
    cr_expect(relaxes_rightly(&client, BLOCKS, ROUNDS, KILN_ENGINE_SIMD), "on simd: %s",
              kiln_last_report()->text);
    cr_expect(relaxes_rightly(&client, BLOCKS, ROUNDS_ON_FIBERS, KILN_ENGINE_FIBERS),
              "on fibers: %s", kiln_last_report()->text);
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++) {
        rivals[i].stop = true;
        g_thread_join(rivals[i].thread);
        cr_expect_not(rivals[i].failed);
        assert_ok(kiln_context_close(rivals[i].client.context));
    }
    assert_ok(kiln_context_close(client.context));
}

CUDA_TEST(grid, a_barrier_in_a_loop_holds_beside_rivals_on_one_worker)
{
    fixture_start_daemon((const char *[]){ "--workers", "1", NULL });
    relax_beside_rivals();
}

CUDA_TEST(grid, a_barrier_in_a_loop_holds_beside_rivals_on_all_workers)
{
    fixture_start_daemon(NULL);
    relax_beside_rivals();
}

CUDA_TEST(grid, one_block_too_many_is_refused_with_both_numbers)
{
    fixture_start();
    kiln_kernel *jacobi = find_kernel(load_program(fixture.context, "barriers.cu"), "jacobi");
    FOR_EACH_ENGINE (engine) {
        uint64_t blocks = 1;
        kiln_launch_options options = { .size = sizeof options,
                                        .dimensions = 1,
                                        .grid = &blocks,
                                        .block = EXTENTS(UNITS),
                                        .engine = engine,
                                        ARGUMENTS(BUFFER(NULL), BUFFER(NULL), VALUE(int, 0)) };
        kiln_launch_plan plan = { .size = sizeof plan };
        assert_ok(kiln_plan_launch(jacobi, &options, &plan));
        cr_assert_geq(plan.max_resident_blocks, BLOCKS);
        blocks = plan.max_resident_blocks + 1;
        launch(jacobi, options);
        cr_assert_eq(kiln_stream_sync(fixture.stream), KILN_ERROR_PLACEMENT);

        const char *sentence = kiln_last_report()->errors[0]->sentence;
        g_autofree char *asked = g_strdup_printf("%" PRIu64, blocks);
        g_autofree char *limit = g_strdup_printf("%" PRIu64, plan.max_resident_blocks);
        cr_assert(strstr(sentence, asked) && strstr(sentence, limit), "%s", sentence);
    }
}
