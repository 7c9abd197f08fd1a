#include "tests/library/common.h"

#include <sys/personality.h>
#include <unistd.h>

/* The program holds its own copy of the library, which looks for the compiler beside itself. */
static char *place_in_prefix(const char *program)
{
    g_autofree char *bytes = NULL, *folder = g_build_filename(fixture.folder, "lib", NULL);
    char *copy = g_build_filename(folder, "threads", NULL);
    size_t size;
    cr_assert(g_mkdir_with_parents(folder, 0700) == 0 &&
              g_file_get_contents(program, &bytes, &size, NULL) &&
              g_file_set_contents_full(copy, bytes, size, G_FILE_SET_CONTENTS_NONE, 0700, NULL));
    for (const char *const *name = (const char *[]){ "libexec", "share", NULL }; *name; name++) {
        g_autofree char *link = g_build_filename(fixture.folder, *name, NULL);
        cr_assert_eq(symlink(installed_path(*name), link), 0);
    }
    return copy;
}

Test(threads, eight_share_a_context_without_a_race, .init = fixture_start, .fini = fixture_stop,
     .timeout = 120)
{
    /* GCC 12's ThreadSanitizer cannot cope with the widest address randomisation. */
    personality(ADDR_NO_RANDOMIZE);
    g_autofree char *program = place_in_prefix(THREADS_PROGRAM);
    struct run_result result =
        run_program((const char *[]){ program, source_path("tests/library/kernels.cl"), NULL });
    cr_assert_eq(result.status, 0, "%s", result.err);
}
