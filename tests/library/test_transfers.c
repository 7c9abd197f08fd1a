/* Random transfers and launches against a model in plain memory, with shared memory and through a
 * relay that passes only bytes, as a socket forwarded by ssh does. */
#include "tests/library/common.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { BYTES = 600 << 10, STEPS = 400 };

static pid_t relay;

static struct sockaddr_un address_of(const char *path)
{
    struct sockaddr_un address = { AF_UNIX };
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    return address;
}

static void *pump(void *data)
{
    const int *ends = data;
    char bytes[4093]; /* Cuts frames at odd places. */
    for (ssize_t count; (count = read(ends[0], bytes, sizeof bytes)) > 0;)
        if (send(ends[1], bytes, count, MSG_NOSIGNAL) != count)
            break;
    shutdown(ends[1], SHUT_WR);
    return NULL;
}

static int relay_one_client(void *listener)
{
    int client = accept(*(int *)listener, NULL, NULL), daemon = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = address_of(fixture.socket);
    if (connect(daemon, (struct sockaddr *)&address, sizeof address) < 0)
        return 1;
    int back[] = { daemon, client };
    GThread *thread = g_thread_new("relay", pump, back);
    pump((int[]){ client, daemon });
    g_thread_join(thread);
    return 0;
}

static void start_relayed(void)
{
    fixture_start_daemon(NULL);
    g_autofree char *path = g_build_filename(fixture.folder, "relay", NULL);
    struct sockaddr_un address = address_of(path);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    cr_assert(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
              listen(listener, 1) == 0);
    relay = spawn_child(relay_one_client, &listener);
    close(listener);
    fixture_open(&(kiln_context_options){ sizeof(kiln_context_options), .socket = path });
    cr_assert_not(fixture.device->shares_memory);
}

static void stop_relayed(void)
{
    fixture_stop();
    wait_for_exit(relay);
}

TestSuite(transfers, .init = fixture_start, .fini = fixture_stop, .timeout = 60);
TestSuite(relayed, .init = start_relayed, .fini = stop_relayed, .timeout = 60);

/* Two buffers and some of the program's memory, each with what it should come to hold. */
struct world {
    GRand *random;
    kiln_buffer *buffers[2];
    uint8_t host[BYTES], models[3][BYTES];
};

static uint32_t below(struct world *world, uint32_t limit)
{
    return g_rand_int_range(world->random, 0, limit);
}

static kiln_extent pick_extent(struct world *world)
{
    if (below(world, 3) == 0)
        return (kiln_extent){ below(world, BYTES / 2) >> below(world, 16), 1, 1 };
    return (kiln_extent){ below(world, 300), below(world, 20), 1 + below(world, 3) };
}

static kiln_region pick_region(struct world *world, int which, const kiln_extent *extent)
{
    kiln_region region = { which < 2 ? world->buffers[which] : NULL, world->host };
    region.row_pitch = extent->row_bytes + below(world, 2) * below(world, 50);
    region.slice_pitch = region.row_pitch * extent->rows + below(world, 2) * below(world, 50);
    region.offset = below(world, BYTES - region.slice_pitch * extent->slices + 1);
    return region;
}

static uint8_t *model_row(struct world *world, int which, const kiln_region *region,
                          const kiln_extent *extent, uint64_t row)
{
    return world->models[which] + region->offset + row / extent->rows * region->slice_pitch +
           row % extent->rows * region->row_pitch;
}

static void copy_somewhere(struct world *world)
{
    int target = below(world, 3), source = (target + 1 + below(world, 2)) % 3;
    kiln_extent extent = pick_extent(world);
    kiln_region to = pick_region(world, target, &extent),
                from = pick_region(world, source, &extent);
    assert_ok(kiln_transfer(fixture.stream, &to, &from, &extent, below(world, 4) == 0));
    for (uint64_t row = 0; row < extent.rows * extent.slices; row++)
        memcpy(model_row(world, target, &to, &extent, row),
               model_row(world, source, &from, &extent, row), extent.row_bytes);
}

static void fill_somewhere(struct world *world)
{
    int target = below(world, 2);
    uint32_t pattern = g_rand_int(world->random), period = 1 << below(world, 3);
    kiln_extent extent = pick_extent(world);
    extent.row_bytes -= extent.row_bytes % period;
    kiln_region to = pick_region(world, target, &extent);
    assert_ok(kiln_fill(fixture.stream, &to, &extent, &pattern, period));
    for (uint64_t row = 0; row < extent.rows * extent.slices; row++)
        for (uint64_t i = 0; i < extent.row_bytes; i += period)
            memcpy(model_row(world, target, &to, &extent, row) + i, &pattern, period);
}

static void write_somewhere(struct world *world)
{
    int target = below(world, 2);
    size_t size = below(world, BYTES) >> below(world, 12), offset = below(world, BYTES - size);
    g_autofree uint8_t *data = g_malloc(size + 1);
    for (size_t i = 0, first = below(world, 256); i < size; i++)
        data[i] = first + i % 251;
    assert_ok(kiln_write(fixture.stream, world->buffers[target], offset, data, size));
    memcpy(world->models[target] + offset, data, size);
    memset(data, 0, size);
}

static void add_somewhere(struct world *world)
{
    enum { WORDS = 4096 };
    int target = below(world, 2);
    uint32_t amount = g_rand_int(world->random), words[WORDS];
    assert_ok(
        submit_add(fixture.stream, test_kernel("add"), world->buffers[target], WORDS, amount));
    memcpy(words, world->models[target], sizeof words);
    for (size_t i = 0; i < WORDS; i++)
        words[i] += amount;
    memcpy(world->models[target], words, sizeof words);
}

static void follow_the_model(void)
{
    static void (*const steps[])(struct world *) = {
        copy_somewhere, copy_somewhere, fill_somewhere, write_somewhere, add_somewhere,
    };
    static struct world world;
    static uint8_t found[BYTES];
    g_autoptr(GRand) random = world.random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2; i++)
        world.buffers[i] = make_buffer(NULL, BYTES);
    for (int step = 1; step <= STEPS; step++) {
        steps[below(&world, G_N_ELEMENTS(steps))](&world);
        for (int i = 0; i < 2 && step % 50 == 0; i++) {
            read_buffer(world.buffers[i], found, BYTES);
            cr_assert_arr_eq(found, world.models[i], BYTES, "buffer %d at step %d", i, step);
            cr_assert_arr_eq(world.host, world.models[2], BYTES, "the host at step %d", step);
        }
    }
}

Test(transfers, follow_the_model)
{
    follow_the_model();
}

Test(relayed, transfers_follow_the_model)
{
    follow_the_model();
}

Test(transfers, one_that_threads_share_loses_no_byte)
{
    enum { WORDS = (33 << 20) / 4 + 3 };
    g_autofree uint32_t *sent = g_new(uint32_t, WORDS), *found = g_new0(uint32_t, WORDS);
    for (uint32_t i = 0; i < WORDS; i++)
        sent[i] = i + 1;
    read_buffer(make_buffer(sent, WORDS * sizeof *sent), found, WORDS * sizeof *found);
    cr_assert_arr_eq(found, sent, WORDS * sizeof *found);
}

Test(relayed, a_read_after_an_error_brings_no_data)
{
    kiln_buffer *buffer = make_buffer(&(uint32_t){ 42 }, 4);
    submit_refusal(fixture.stream);
    uint32_t word = 1;
    assert_fails(kiln_read(fixture.stream, buffer, 0, &word, 4), KILN_ERROR_LIMIT);
    cr_assert_eq(word, 1);
    cr_assert_eq(first_word(fixture.stream, buffer), 42);
    void *mapped;
    assert_fails(kiln_map(fixture.stream, buffer, &mapped), KILN_ERROR_UNSUPPORTED);
}

Test(relayed, closing_the_context_finishes_its_reads)
{
    kiln_buffer *buffer = make_buffer(NULL, 4);
    uint32_t word = 0;
    add_to(fixture.stream, buffer, 42);
    assert_ok(kiln_transfer(g_steal_pointer(&fixture.stream), &(kiln_region){ .host = &word },
                            &(kiln_region){ buffer }, &(kiln_extent){ 4, 1, 1 }, false));
    assert_ok(kiln_context_close(g_steal_pointer(&fixture.context)));
    cr_assert_eq(word, 42);
}
