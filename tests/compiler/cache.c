#include "tests/compiler/helpers.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(cache, .init = enter_folder, .fini = fixture_stop, .timeout = 60);

#define NAMED_BY_HEADER "#include <name.h>\nkernel void NAME(global int *out) { *out = 1; }\n"

/* Builds a module and a variant, and says whether that started any program. */
static bool runs_compiler(kiln_source source, const char *name)
{
    struct rusage before, after;
    getrusage(RUSAGE_CHILDREN, &before);
    g_autoptr(kiln_module) module = compile(source);
    kiln__manifest__free_unpacked(manifest_of(module, name), NULL);
    getrusage(RUSAGE_CHILDREN, &after);
    return after.ru_minflt != before.ru_minflt;
}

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

Test(cache, a_missing_linker_is_named_and_not_remembered)
{
    g_autoptr(kiln_module) module = compile((kiln_source){ .text = "kernel void k() {}" });
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_setenv("PATH", fixture.folder, true);
    g_autofree kiln_variant *variant = NULL;
    cr_assert_eq(kiln_module_build_variant(module, 0, NULL, &variant), KILN_ERROR_SYSTEM);
    assert_report_has("ld.bfd");
    g_setenv("PATH", path, true);
    assert_ok(kiln_module_build_variant(module, 0, NULL, &variant));
}

Test(cache, a_vectoriser_that_runs_out_of_time_leaves_the_kernel_to_fibers_for_good)
{
    /* This linker ends the first compiler that runs it, as the compiler's own timer would. */
    g_autofree char *linker = g_find_program_in_path("ld.bfd");
    g_autofree char *script = g_strdup_printf("#!/bin/sh\necho >>runs\n[ -e ended ] || { : >ended; "
                                              "kill -VTALRM $PPID; }\nexec %s \"$@\"\n",
                                              linker);
    write_file("ld.bfd", script);
    cr_assert_eq(chmod("ld.bfd", 0700), 0);
    g_autoptr(kiln_module) module = compile((kiln_source){ .text = "kernel void k() {}" });
    g_setenv("PATH", fixture.folder, true);
    for (int round = 0; round < 2; round++) {
        g_autofree kiln_variant *variant = NULL;
        assert_ok(kiln_module_build_variant(module, 0, NULL, &variant));
        cr_assert_eq(variant->engine, KILN_ENGINE_FIBERS);
        cr_assert(strstr(variant->explanation, "too long"), "%s", variant->explanation);
    }
    struct stat runs;
    cr_assert(stat("runs", &runs) == 0 && runs.st_size == 2);
}

Test(cache, a_missing_compiler_is_named)
{
    /* A copy of the library looks for the compiler beside itself. */
    const char *copy[] = { "cp", "-a", installed_path("lib"), ".", NULL };
    cr_assert_eq(run_program(copy).status, 0);
    write_file("k.cl", "kernel void k() {}");
    g_setenv("LD_LIBRARY_PATH", "lib", true);
    struct run_result result =
        run_program((const char *[]){ installed_path("bin/kctl"), "build", "k.cl", NULL });
    cr_assert_eq(result.status, 1);
    cr_assert(strstr(result.err, "cannot run the compiler") && strstr(result.err, "kiln-compile"),
              "%s", result.err);
}

Test(cache, a_program_that_ignores_its_children_can_compile)
{
    (void)signal(SIGCHLD, SIG_IGN);
    g_autoptr(kiln_module) module = compile((kiln_source){ .text = "kernel void k() {}" });
    signature_of(module, "k");
}
