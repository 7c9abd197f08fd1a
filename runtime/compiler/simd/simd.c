#include "runtime/compiler/simd/simd.h"

int kiln_simd_vectorize(const struct kiln_simd_job *job, uint64_t *ret_scratch_bytes,
                        struct kiln_failure *failure)
{
    (void)job;
    *ret_scratch_bytes = 0;
    return KILN_FAIL(failure, UNSUPPORTED, "the vectoriser takes no kernel yet");
}
