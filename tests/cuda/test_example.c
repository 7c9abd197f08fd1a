#include "tests/cuda/cuda_fixture.h"
#include "tests/kctl/shell.h"

CUDA_SUITE(gemv_example);

static struct run_result check(const char *file)
{
    output_of("kcc '%s/%s' -o gemv", source_path("examples/cuda-gemv"), file);
    return shell("kctl check -- ./gemv");
}

/* "FILE:LINE:" of the first line that holds `text`. */
static char *place_of(const char *file, const char *text)
{
    const char *line = output_of("grep -n -m1 -F '%s' '%s/%s' | cut -d: -f1", text,
                                 source_path("examples/cuda-gemv"), file);
    return g_strdup_printf("%s:%s:", file, line);
}

CUDA_TEST(gemv_example, the_checker_fails_the_missing_barrier_with_both_lines)
{
    g_autofree char *write = place_of("gemv-race.cu", "shares[threadIdx.x] = share");
    g_autofree char *read = place_of("gemv-race.cu", "total += shares[i]");
    expect_failure(check("gemv-race.cu"), 1, "race:", write, read);
}

CUDA_TEST(gemv_example, the_checker_passes_its_twin)
{
    struct run_result result = check("gemv.cu");
    cr_assert_eq(result.status, 0, "%s", result.err);
    expect_holds(result.out, "50 of 50 rows are right");
}
