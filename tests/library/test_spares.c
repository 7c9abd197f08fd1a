/* A freed buffer serves the next one, and nothing of its past shows. */
#include "tests/library/common.h"

#include <sys/mman.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

static void start_small(void)
{
    fixture_start_daemon((const char *[]){ "--memory", "256M", NULL });
    fixture_open(NULL);
}

TestSuite(spares, .init = start_small, .fini = fixture_stop, .timeout = 120);

static uint8_t *bytes_of(const kiln_buffer *buffer)
{
    return (uint8_t *)kiln_buffer_address(buffer);
}

static size_t resident_bytes(const kiln_buffer *buffer)
{
    size_t page = getpagesize(), head = kiln_buffer_address(buffer) % page, bytes = 0;
    size_t pages = (head + kiln_buffer_size(buffer) + page - 1) / page;
    g_autofree uint8_t *present = g_malloc(pages);
    cr_assert_eq(mincore(bytes_of(buffer) - head, pages * page, present), 0);
    for (size_t i = 0; i < pages; i++)
        bytes += present[i] % 2 * page;
    return bytes;
}

static void store_at(kiln_stream *stream, kiln_buffer *buffer, uint32_t index)
{
    assert_ok(
        kiln_launch(stream, test_kernel("store"),
                    &(kiln_launch_options){ sizeof(kiln_launch_options), .dimensions = 1,
                                            .global_size = EXTENTS(1),
                                            ARGUMENTS(BUFFER(buffer), VALUE(uint32_t, index)) }));
}

static void use_somehow(GRand *random, kiln_buffer *buffer, const uint8_t *ones)
{
    int32_t size = (int32_t)kiln_buffer_size(buffer), at = g_rand_int_range(random, 0, size);
    kiln_region rest = { buffer, .offset = at };
    switch (g_rand_int_range(random, 0, 7)) {
    case 0:
        assert_ok(submit_add(fixture.stream, test_kernel("add"), buffer, size / 4, 1));
        break;
    case 1:
        store_at(fixture.stream, buffer, MIN(at, size - 4) / 4);
        break;
    case 2:
        assert_ok(kiln_write(fixture.stream, buffer, at, ones, size - at));
        break;
    case 3:
        assert_ok(kiln_fill(fixture.stream, &rest, &(kiln_extent){ size - at, 1, 1 }, ones, 1));
        break;
    case 4:
        bytes_of(buffer)[at] = bytes_of(buffer)[size - 1] = 1;
        break;
    case 5:
        memset(bytes_of(buffer), 1, size);
        break;
    default:
        break;
    }
}

Test(spares, a_new_buffer_reads_as_zero_after_every_kind_of_use)
{
    enum { ROUNDS = 400, MOST = 9 * MIB };
    static const int32_t sizes[] = { 64, 5000, 100 * KIB, 100 * KIB, 3 * MIB, MOST };
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autofree uint8_t *zeros = g_malloc0(MOST), *ones = memset(g_malloc(MOST), 1, MOST);
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    int reused = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int32_t size = sizes[g_rand_int_range(random, 0, G_N_ELEMENTS(sizes))];
        size -= g_rand_int_range(random, 0, 3) * (size / 20);
        kiln_buffer *buffer;
        int kind = g_rand_int_range(random, 0, 8);
        assert_ok(kind == 0   ? kiln_buffer_create_from(fixture.context, ones, size, &buffer)
                  : kind == 1 ? kiln_buffer_wrap(fixture.context, ones, size, &buffer)
                              : kiln_buffer_create(fixture.context, size, &buffer));
        reused += !g_hash_table_add(addresses, bytes_of(buffer));
        /* A look gives it all its pages, so some stay sparse for a later owner. */
        if (kind == 0 || (kind > 1 && g_rand_boolean(random)))
            cr_assert_eq(memcmp(bytes_of(buffer), kind ? zeros : ones, size), 0, "round %d", round);
        if (kind == 1)
            assert_ok(submit_add(fixture.stream, test_kernel("add"), buffer, 1, 0));
        else
            use_somehow(random, buffer, ones);
        if (g_rand_boolean(random))
            kiln_buffer_free(buffer);
        else
            assert_ok(kiln_buffer_free_after(fixture.stream, buffer));
        if (g_rand_int_range(random, 0, 4) > 0)
            assert_ok(kiln_stream_sync(fixture.stream));
    }
    assert_ok(kiln_stream_sync(fixture.stream));
    cr_assert_gt(reused, ROUNDS / 2);
}

Test(spares, a_buffer_is_made_and_freed_while_the_daemon_stands_still)
{
    kiln_buffer *first = make_buffer(NULL, MIB), *second;
    kill(fixture.daemon, SIGSTOP);
    kiln_buffer_free(first);
    kiln_code code = kiln_buffer_create(fixture.context, MIB - 100, &second);
    kill(fixture.daemon, SIGCONT);
    assert_ok(code);
    cr_assert_eq(kiln_buffer_size(first), 0);

    store_at(fixture.stream, second, 0);
    cr_assert_eq(first_word(fixture.stream, second), 7);
    kiln_argument past = { KILN_ARGUMENT_BUFFER, .buffer = second, .offset = MIB - 4 };
    launch(test_kernel("store"),
           (kiln_launch_options){ .global_size = EXTENTS(1), ARGUMENTS(past, VALUE(uint32_t, 0)) });
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_INVALID);
}

Test(spares, none_is_used_again_while_a_command_may_touch_it)
{
    for (int count = 1; count <= 12; count += 11) {
        kiln_buffer *buffer = make_buffer(NULL, 64);
        uint8_t *address = bytes_of(buffer);
        kiln_stream *streams[12];
        kiln_event *gates[12];
        for (int i = 0; i < count; i++) {
            gates[i] = hold(streams[i] = open_stream());
            add_to(streams[i], buffer, 1);
        }
        kiln_buffer_free(buffer);
        for (int i = 0; i < count; i++) {
            kiln_buffer *other = make_buffer(NULL, 64);
            cr_assert_neq(bytes_of(other), address);
            assert_ok(kiln_event_complete(gates[i], NULL));
            assert_ok(kiln_stream_close(streams[i]));
            cr_assert_eq(first_word(fixture.stream, other), 0);
        }
        cr_assert_eq(first_word(fixture.stream, make_buffer(NULL, 64)), 0);
    }
}

Test(spares, marks_do_not_pass_to_the_next_owner)
{
    kiln_buffer *buffer = make_buffer(NULL, 64);
    kiln_event *gate = hold(fixture.stream);
    submit_refusal(fixture.stream);
    add_to(fixture.stream, buffer, 1);
    kiln_buffer_free(buffer);
    assert_ok(kiln_event_complete(gate, NULL));
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_LIMIT);
    cr_assert_eq(first_word(fixture.stream, make_buffer(NULL, 64)), 0);
}

Test(spares, a_failure_that_spoils_all_buffers_spares_one_that_was_made_later)
{
    kiln_kernel *strays = build_kernel(KILN_LANGUAGE_OPENCL,
                                       "kernel void k(ulong at) { *(global int *)at = 1; }", "k");
    launch(strays,
           (kiln_launch_options){ .global_size = EXTENTS(0), ARGUMENTS(VALUE(uint64_t, 8)) });
    assert_ok(kiln_stream_sync(fixture.stream));
    kiln_buffer_free(make_buffer(NULL, 64));
    kiln_event *gate = hold(fixture.stream);
    launch(strays,
           (kiln_launch_options){ .global_size = EXTENTS(1), ARGUMENTS(VALUE(uint64_t, 8)) });
    kiln_buffer *later = make_buffer(NULL, 64);
    assert_ok(kiln_event_complete(gate, NULL));
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_MEMORY_FAULT);
    cr_assert_eq(first_word(fixture.stream, later), 0);
}

static json_int_t status_number(const char *path)
{
    json_auto_t *status = daemon_status();
    return json_integer_value(json_at(status, path));
}

Test(spares, they_are_not_in_the_status_and_stand_in_no_buffers_way)
{
    kiln_context *other;
    assert_ok(kiln_context_open(NULL, &other));
    kiln_context *const wanting[] = { fixture.context, other };
    for (size_t i = 0; i < G_N_ELEMENTS(wanting); i++) {
        kiln_buffer_free(make_buffer(NULL, MIB));
        cr_assert_eq(status_number("clients.0.buffers"), 0);
        cr_assert_eq(status_number("clients.0.memory_bytes"), 0);
        kiln_buffer *all, *refused;
        assert_ok(kiln_buffer_create(wanting[i], fixture.device->memory_bytes, &all));
        assert_fails(kiln_buffer_create(fixture.context, MIB, &refused), KILN_ERROR_LIMIT);
        kiln_buffer_free(all);
    }
    assert_ok(kiln_context_close(other));
}

Test(spares, one_that_is_not_taken_gives_its_pages_back)
{
    kiln_buffer *buffer = make_buffer(NULL, MIB);
    uint8_t *page = memset(bytes_of(buffer), 1, MIB), present = 1;
    page += -(uintptr_t)page % getpagesize();
    kiln_buffer_free(buffer);
    AWAIT(mincore(page, 1, &present) == 0 && present % 2 == 0);
    cr_assert_eq(status_number("clients.0.buffers"), 0);
}

Test(spares, pages_follow_the_use)
{
    enum { BYTES = 12 * MIB };
    kiln_buffer *buffer = make_buffer(NULL, BYTES);
    cr_assert_eq(resident_bytes(buffer), 0);
    assert_ok(submit_add(fixture.stream, test_kernel("add"), buffer, BYTES / 4, 1));
    int rounds = 0;
    do {
        assert_ok(kiln_stream_sync(fixture.stream));
        kiln_buffer_free(buffer);
        buffer = make_buffer(NULL, BYTES);
        assert_ok(submit_add(fixture.stream, test_kernel("add"), buffer, 1024, 1));
    } while (resident_bytes(buffer) > BYTES / 4 && ++rounds < 20);
    cr_assert_lt(rounds, 20);
}
