/* Loads the files in kernels/ and runs their kernels on both engines. */
#pragma once

#include "tests/support/fixture.h"

#define CUDA_SUITE(name) TestSuite(name, .init = fixture_start, .fini = fixture_stop)
#define CUDA_TEST(suite, name) Test(suite, name, .timeout = 120)

#define FOR_EACH_ENGINE(engine)                                                                    \
    for (kiln_engine engine = KILN_ENGINE_FIBERS, done_ = 0; !done_;                               \
         done_ = engine == KILN_ENGINE_DEFAULT, engine = KILN_ENGINE_DEFAULT)

kiln_program *load_program(kiln_context *context, const char *file);
kiln_kernel *find_kernel(kiln_program *program, const char *name);

/* A launch of a kernel that checks itself: see kernels/case.h. */
struct cuda_case {
    const char *file, *kernel;
    uint64_t grid[3], block[3], cluster[3]; /* An extent that is left out is one. */
    uint64_t dynamic_shared_bytes;
    kiln_placement placement;
    enum { SIMD_BY_DEFAULT, SIMD_IF_FORCED, FIBERS_WILL_DO } engines;
    const char *option; /* For the compiler. */
};

/* Every unit must get to the kernel's end without failing an assertion. */
void assert_passes(struct cuda_case what);

/* The kernel must fail with `code` and a sentence that holds `words`. Each of its lines that ends
 * in "Blamed." must be the place of the error or of one of its notes. */
void assert_fails(struct cuda_case what, kiln_code code, const char *words);

/* The messages of a source that must not compile. They last until the next failed call. */
const char *build_errors_of(const char *text);
void assert_error_at(const char *log, size_t line, const char *words);
