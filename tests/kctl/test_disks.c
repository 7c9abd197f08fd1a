/* kctl on a file system that is full or read-only, which each test mounts for itself alone. */
#include "tests/kctl/shell.h"

TestSuite(disks, .init = fixture_start, .fini = fixture_stop, .timeout = 120);

#define RUN "kctl run k.cl --global 2 out=zeros:2"

/* The command finds the file system in $DISK. */
static struct run_result with_disk(const char *options, const char *command)
{
    save_text("k.cl", "kernel void k(global int *out) { out[get_global_id(0)] = 7; }\n");
    if (shell("mkdir -p disk && unshare -rm mount -t tmpfs none disk").status != 0)
        cr_skip_test("this system gives no mount namespace");
    return shell("DISK=$PWD/disk unshare -rm sh -c 'mount -t tmpfs -o mode=700,%s none disk && "
                 "{ cat /dev/zero >disk/filler; } 2>/dev/null; %s'",
                 options, command);
}

Test(disks, a_cache_that_is_full_or_read_only_changes_no_result)
{
    const char *const options[] = { "size=4k", "size=4k,ro" };
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        struct run_result result =
            with_disk(options[i], "XDG_CACHE_HOME=$DISK TMPDIR=$DISK " RUN " --print out");
        cr_assert(result.status == 0 && g_regex_match_simple("^7\\s+7\\s*$", result.out, 0, 0),
                  "%s: %s%s", options[i], result.out, result.err);
    }
}

Test(disks, an_output_that_does_not_fit_is_named)
{
    expect_failure(with_disk("size=4k", RUN " --save out=$DISK/out.npy"), 1, "out.npy",
                   "No space left");
    expect_failure(with_disk("size=4k", "kctl build k.cl -o $DISK/k.kiln"), 1, "k.kiln",
                   "No space left");
}
