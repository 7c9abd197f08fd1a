/* What a forked child, and a tool that reads all memory, get of a context's memory. */
#include "tests/library/common.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

TestSuite(fork, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

enum { SMALL_WORDS = 1000, LARGE_WORDS = 20 << 20 }; /* The second is too large to be copied. */

struct family {
    kiln_buffer *buffers[2];
    uint32_t *small, *large;
};

static struct family make_family(bool with_large)
{
    struct family family = { 0 };
    if (with_large) {
        family.buffers[1] = make_buffer(NULL, LARGE_WORDS * sizeof(uint32_t));
        assert_ok(kiln_map(fixture.stream, family.buffers[1], (void **)&family.large));
        family.large[0] = family.large[LARGE_WORDS - 1] = 7;
    }
    family.buffers[0] = make_buffer(NULL, SMALL_WORDS * sizeof(uint32_t));
    assert_ok(submit_add(fixture.stream, test_kernel("add"), family.buffers[0], SMALL_WORDS, 5));
    assert_ok(kiln_map(fixture.stream, family.buffers[0], (void **)&family.small));
    return family;
}

static int read_small(void *data)
{
    const struct family *family = data;
    return family->small[0] != 5 || family->small[SMALL_WORDS - 1] != 5;
}

static int read_and_write_both(void *data)
{
    const struct family *family = data;
    if (read_small(data) || family->large[0] != 7 || family->large[LARGE_WORDS - 1] != 7)
        return 1;
    if (wait_for_exit(spawn_child(read_small, data)))
        return 2;
    family->small[0] = family->large[0] = 100;
    kiln_buffer_free(family->buffers[0]);
    kiln_context_close(fixture.context);
    return family->small[0] != 100 || family->large[0] != 100;
}

Test(fork, a_child_reads_what_was_mapped_and_its_writes_stay_its_own)
{
    struct family family = make_family(true);
    cr_assert_eq(wait_for_exit(spawn_child(read_and_write_both, &family)), 0);
    cr_assert_eq(first_word(fixture.stream, family.buffers[0]), 5);
    cr_assert_eq(first_word(fixture.stream, family.buffers[1]), 7);
}

static int stop_and_read_small(void *data)
{
    return raise(SIGSTOP) || read_small(data);
}

static pid_t spawn_stopped_reader(struct family *family)
{
    pid_t child = spawn_child(stop_and_read_small, family);
    cr_assert_eq(waitpid(child, NULL, WUNTRACED), child);
    return child;
}

/* A descriptor of the context's memory, by which to count its pages. */
static int open_memory(void)
{
    for (int fd = 0; fd < 1000; fd++) {
        g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
        g_autofree char *target = g_file_read_link(path, NULL);
        if (target && strstr(target, "kiln-memory"))
            return dup(fd);
    }
    cr_assert_fail("the memory is not open");
    return -1;
}

static uint64_t allocated_bytes(int fd)
{
    struct stat status;
    cr_assert_eq(fstat(fd, &status), 0);
    return status.st_blocks * UINT64_C(512);
}

static void close_fixture_context(void)
{
    fixture.stream = NULL;
    assert_ok(kiln_context_close(g_steal_pointer(&fixture.context)));
}

Test(fork, a_child_keeps_its_copy_whatever_the_parent_does_and_none_of_the_parents_pages)
{
    struct family family = make_family(false);
    pid_t child = spawn_stopped_reader(&family);
    add_to(fixture.stream, family.buffers[0], 1);
    kiln_buffer_free(family.buffers[0]);
    close_fixture_context();

    g_autofree char *path = g_strdup_printf("/proc/%d/maps", child), *maps = NULL;
    cr_assert(g_file_get_contents(path, &maps, NULL, NULL));
    cr_assert_null(strstr(maps, "kiln-memory"));
    kill(child, SIGCONT);
    cr_assert_eq(wait_for_exit(child), 0);
}

Test(fork, a_mapped_buffer_is_copied_although_smaller_ones_and_its_like_would_fill_the_budget)
{
    enum { BYTES = 1 << 20, COUNT = 65 };
    struct family family = { 0 };
    for (int i = 0; i < COUNT; i++) {
        make_buffer(NULL, BYTES - 1);
        void *mapped;
        assert_ok(kiln_map(fixture.stream, make_buffer(NULL, BYTES), &mapped));
        if (!family.small || mapped < (void *)family.small)
            family.small = mapped;
    }
    family.small[0] = family.small[SMALL_WORDS - 1] = 5;
    pid_t child = spawn_stopped_reader(&family);
    family.small[0] = 6;
    kill(child, SIGCONT);
    cr_assert_eq(wait_for_exit(child), 0);
}

Test(fork, closing_a_context_frees_the_pages_of_large_buffers_under_a_child)
{
    struct family family = make_family(true);
    pid_t child = spawn_stopped_reader(&family);
    int memory = open_memory();
    cr_assert_gt(allocated_bytes(memory), 0);
    close_fixture_context();
    cr_assert_eq(allocated_bytes(memory), 0);
    kill(child, SIGCONT);
    cr_assert_eq(wait_for_exit(child), 0);
}

/* As valgrind's search for leaks does. */
Test(fork, reading_all_that_is_readable_fills_little_more_than_the_buffers)
{
    uintptr_t base = kiln_buffer_address(make_buffer(NULL, 4));
    g_autofree char *maps = NULL;
    cr_assert(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
    uint64_t readable = 0;
    for (char **line = lines; *line; line++) {
        char *rest;
        uintptr_t start = strtoul(*line, &rest, 16);
        if (!strstr(*line, "kiln-memory"))
            continue;
        uintptr_t end = strtoul(rest + 1, &rest, 16);
        cr_assert(rest[1] == 'r' || base < start || base >= end);
        readable += rest[1] == 'r' ? end - start : 0;
    }
    cr_assert(readable > 0 && readable <= 4 << 20, "%" PRIu64 " bytes", readable);
}
