/* Freed memory serves the next buffer, and buffers keep their distance. */
#include "tests/library/common.h"

#include <unistd.h>

static void start_small(void)
{
    fixture_start_daemon((const char *[]){ "--memory", "256M", NULL });
    fixture_open(NULL);
}

TestSuite(room, .init = start_small, .fini = fixture_stop, .timeout = 120);

static uint64_t over_half(void)
{
    return fixture.device->memory_bytes / 2 + 1;
}

static void *end_kernel_soon(void *flags)
{
    usleep(20000);
    *(volatile uint32_t *)flags = 1;
    return NULL;
}

Test(room, a_new_buffer_waits_for_a_freed_one_that_queued_commands_use)
{
    kiln_buffer *buffer = make_buffer(NULL, over_half()), *refused;
    volatile uint32_t *flags = start_endless_kernel(fixture.stream);
    uint32_t word = 0;
    add_to(fixture.stream, buffer, 42);
    assert_ok(kiln_transfer(fixture.stream, &(kiln_region){ .host = &word },
                            &(kiln_region){ buffer }, &(kiln_extent){ 4, 1, 1 }, false));
    kiln_buffer_free(buffer);
    assert_fails(kiln_buffer_create(fixture.context, fixture.device->memory_bytes, &refused),
                 KILN_ERROR_LIMIT);

    GThread *ender = g_thread_new("ender", end_kernel_soon, (void *)flags);
    cr_assert_eq(first_word(open_stream(), make_buffer(NULL, over_half())), 0);
    g_thread_join(ender);
    assert_ok(kiln_stream_sync(fixture.stream));
    cr_assert_eq(word, 42);
}

Test(room, a_new_buffer_waits_for_one_that_another_context_of_the_user_has_freed)
{
    kiln_context *other;
    assert_ok(kiln_context_open(NULL, &other));
    kiln_buffer *buffer = make_buffer(NULL, over_half());
    volatile uint32_t *flags = start_endless_kernel(fixture.stream);
    assert_ok(kiln_buffer_free_after(fixture.stream, buffer));
    GThread *ender = g_thread_new("ender", end_kernel_soon, (void *)flags);
    assert_ok(kiln_buffer_create(other, over_half(), &buffer));
    g_thread_join(ender);
    assert_ok(kiln_context_close(other));
}

Test(room, a_buffer_freed_in_stream_order_waits_for_no_other_stream)
{
    kiln_stream *held = open_stream();
    kiln_event *gate = hold(held);
    add_to(held, make_buffer(NULL, 4), 1);
    for (int round = 0; round < 4; round++) {
        kiln_buffer *buffer = make_buffer(NULL, over_half());
        add_to(fixture.stream, buffer, 1);
        assert_ok(kiln_buffer_free_after(fixture.stream, buffer));
    }
    assert_ok(kiln_event_complete(gate, NULL));
}

Test(room, a_wait_that_only_its_own_thread_could_end_is_an_error)
{
    kiln_buffer *buffer = make_buffer(NULL, over_half());
    kiln_event *gate = hold(fixture.stream);
    add_to(fixture.stream, buffer, 1);
    kiln_buffer_free(buffer);
    assert_fails(kiln_buffer_create(fixture.context, over_half(), &buffer), KILN_ERROR_LIMIT);
    assert_mentions(kiln_last_report()->text, "for an event");
    assert_ok(kiln_event_complete(gate, NULL));
    assert_ok(kiln_buffer_create(fixture.context, over_half(), &buffer));
}

Test(room, a_grid_that_is_rounded_up_reaches_no_other_buffer)
{
    static const struct {
        uint64_t bytes, reach;
    } shapes[] = {
        { 1025 * 4, 1280 * 4 },                 /* Blocks of 256 ints. */
        { 128, 1024 * 128 },                    /* One double16, in a block of 1,024. */
        { 3 * 8192 * 4, 32 * 8192 * 4 },        /* Three rows, in blocks of 32 by 32. */
        { 4 * 4096 * 4, 256 * 4096 * 4 },       /* Four units of a block, each with a row. */
        { 33 * (400 << 10), 64 * (400 << 10) }, /* One row more than a block. */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        kiln_buffer *buffer = make_buffer(NULL, shapes[i].bytes);
        kiln_buffer *neighbours[] = { make_buffer(NULL, 4), make_buffer(NULL, shapes[i].bytes) };
        assert_ok(submit_add(fixture.stream, test_kernel("add"), buffer, shapes[i].reach / 4, 1));
        for (int n = 0; n < 2; n++)
            cr_expect_eq(first_word(fixture.stream, neighbours[n]), 0, "shape %zu", i);
    }
}
