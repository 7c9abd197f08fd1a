#include "tests/compiler/helpers.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(cache, .init = enter_folder, .fini = fixture_stop, .timeout = 300);

#define NAMED_BY_HEADER "#include <name.h>\nkernel void NAME(global int *out) { *out = 1; }\n"

Test(cache, a_hit_starts_no_compiler_and_any_change_to_a_header_is_a_miss)
{
    kiln_source source = { .path = "k.cl", OPTIONS("-Inear", "-Ifar #1 $x") };
    write_file("k.cl", NAMED_BY_HEADER);
    write_file("far #1 $x/name.h", "#define NAME one\n");
    cr_assert(runs_compiler(source, "one"));
    cr_assert_not(runs_compiler(source, "one"));

    struct stat status;
    cr_assert_eq(stat("far #1 $x/name.h", &status), 0);
    write_file("far #1 $x/name.h", "#define NAME two\n");
    utimensat(AT_FDCWD, "far #1 $x/name.h", (struct timespec[]){ status.st_atim, status.st_mtim },
              0);
    cr_assert(runs_compiler(source, "two"), "a header of the same size and time");

    write_file("near/name.h", "#define NAME three\n");
    cr_assert(runs_compiler(source, "three"), "a new header that hides the old one");
    cr_assert_not(runs_compiler(source, "three"));
}

Test(cache, a_text_is_a_hit_too_until_a_header_in_the_working_folder_changes)
{
    kiln_source source = { .text = NAMED_BY_HEADER };
    write_file("name.h", "#define NAME one\n");
    cr_assert(runs_compiler(source, "one"));
    cr_assert_not(runs_compiler(source, "one"));
    write_file("other/name.h", "#define NAME two\n");
    cr_assert_eq(chdir("other"), 0);
    cr_assert(runs_compiler(source, "two"));
}

#define NAMED_KERNEL "#ifndef NAME\n#define NAME old\n#endif\nKERNEL void NAME() {}\n"

Test(cache, a_header_that_appears_wherever_one_was_looked_for_is_a_miss)
{
    static const struct {
        const char *lines, *appears, *option;
    } cases[] = {
        { "#if __has_include(\"x.h\")\n#include \"x.h\"\n#endif", "x.h" },
        { "#define H <sub/x.h>\n#if __has_include(H)\n#define NAME fresh\n#endif", "b/sub/x.h" },
        { "#include <next.h>", "b/next.h" },
        { "#include <probe.h>", "b/probe.h" },
        { "#include \"lib/top.h\"", "lib/empty.h" },
        { "#include <empty.h>", "later/empty.h" },
        { "#include <stdint.h>", "c/stdint.h" },
        { "", "empty.h", "-includeempty.h" },
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        bool cuda = i % 2;
        const typeof(*cases) *one = &cases[i / 2];
        if (cuda && strstr(one->lines, "stdint")) /* Kiln's own headers need the real one. */
            continue;
        g_autofree char *folder = g_strdup_printf("%s/%zu", fixture.folder, i);
        cr_assert(mkdir(folder, 0700) == 0 && chdir(folder) == 0);
        write_file("a/next.h", "#include_next <next.h>\n");
        write_file("a/probe.h", "#if __has_include_next(<probe.h>)\n#define NAME fresh\n#endif\n");
        write_file("c/next.h", "");
        write_file("c/empty.h", "");
        write_file("lib/top.h", "#include \"empty.h\"\n");
        g_autofree char *text = g_strconcat(one->lines, "\n" NAMED_KERNEL, NULL);
        write_file("k", text);
        kiln_source source = { .language = cuda ? KILN_LANGUAGE_CUDA : KILN_LANGUAGE_OPENCL,
                               .path = "k",
                               OPTIONS("-Ilater", "-Ia", "-Ib", "-isystemc", one->option ?: "-w",
                                       cuda ? "-DKERNEL=__global__" : "-DKERNEL=kernel") };
        cr_assert(runs_compiler(source, "old"), "case %zu", i);
        cr_assert_not(runs_compiler(source, "old"), "case %zu", i);
        write_file(one->appears, "#define NAME fresh\n");
        cr_assert(runs_compiler(source, "fresh"), "case %zu", i);
    }
}

Test(cache, relative_folders_follow_the_working_folder_and_links_their_target)
{
    kiln_source source = { .language = KILN_LANGUAGE_CUDA,
                           .text = "#include <name.h>\n__global__ void NAME() {}",
                           OPTIONS("-I../link") };
    write_file("one/name.h", "#define NAME one\n");
    write_file("two/name.h", "#define NAME two\n");
    write_file("far/link/name.h", "#define NAME three\n");
    cr_assert(mkdir("far/here", 0700) == 0 && symlink("one", "link") == 0 && chdir("one") == 0);
    cr_assert(runs_compiler(source, "one"));
    cr_assert_eq(chdir("../two"), 0);
    cr_assert_not(runs_compiler(source, "one"));
    cr_assert_eq(chdir("../far/here"), 0);
    cr_assert(runs_compiler(source, "three"));
    cr_assert_eq(chdir("../../one"), 0);
    cr_assert(runs_compiler(source, "one"));
    cr_assert(unlink("../link") == 0 && symlink("two", "../link") == 0);
    cr_assert(runs_compiler(source, "two"));
}

Test(cache, a_source_that_asks_for_the_time_is_never_a_hit)
{
    static const char *const options[] = { "-DNOW=__DATE__", "-DNOW=__TIME__",
                                           "-DNOW=__TIMESTAMP__" };
    write_file("k.cl", "constant char now[] = NOW;\nkernel void k() {}\n");
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        for (int round = 0; round < 2; round++)
            cr_assert(runs_compiler((kiln_source){ .path = "k.cl", OPTIONS(options[i]) }, "k"));
}

/* clang waits at the pipe until the header that it has read is no longer what it was. */
static void *change_header_and_replace_pipe(void *unused)
{
    int pipe = open("pipe.h", O_WRONLY | O_CLOEXEC);
    write_file("name.h", "#define NAME two\n");
    unlink("pipe.h");
    write_file("pipe.h", "");
    close(pipe);
    return unused;
}

Test(cache, a_header_that_changes_during_the_compile_leaves_no_entry)
{
    kiln_source source = { .text = NAMED_BY_HEADER "#include <pipe.h>\n" };
    write_file("name.h", "#define NAME one\n");
    cr_assert_eq(mkfifo("pipe.h", 0600), 0);
    GThread *editor = g_thread_new("editor", change_header_and_replace_pipe, NULL);
    cr_assert(runs_compiler(source, "one"));
    g_thread_join(editor);
    cr_assert(runs_compiler(source, "two"));
}

static int damaged;

static int damage(const char *path, const struct stat *status, int type)
{
    if (type != FTW_F)
        return 0;
    int fd = open(path, O_WRONLY);
    bool done = damaged++ % 2 ? ftruncate(fd, status->st_size / 2) == 0
                              : pwrite(fd, "damage", 6, status->st_size / 2) == 6;
    close(fd);
    return !done;
}

Test(cache, damaged_entries_are_built_again_and_replaced)
{
    kiln_source source = { .text = "kernel void k() {}" };
    cr_assert(runs_compiler(source, "k"));
    cr_assert_eq(ftw("cache", damage, 4), 0);
    cr_assert_eq(damaged, 2);
    cr_assert(runs_compiler(source, "k"));
    cr_assert_not(runs_compiler(source, "k"));
}

Test(cache, a_cache_that_cannot_be_written_only_costs_time)
{
    write_file("cache", "A file is in the way, which stops root too.");
    kiln_source source = { .text = "kernel void k() {}" };
    cr_assert(runs_compiler(source, "k"));
    cr_assert(runs_compiler(source, "k"));
}

Test(cache, a_full_shelf_loses_its_oldest_entries)
{
    for (unsigned shelf = 0; shelf < 256; shelf++) {
        g_autofree char *path = g_strdup_printf("cache/kiln/%02x/old", shelf);
        write_file(path, "");
        cr_assert_eq(truncate(path, 5 << 20), 0);
    }
    g_autoptr(kiln_module) module = compile((kiln_source){ .text = "" });
    unsigned left = 0;
    for (unsigned shelf = 0; shelf < 256; shelf++) {
        g_autofree char *path = g_strdup_printf("cache/kiln/%02x/old", shelf);
        left += access(path, F_OK) == 0;
    }
    cr_assert_eq(left, 255);
}
