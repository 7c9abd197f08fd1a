/* For tests that hold on both engines. */
#pragma once

#include "tests/support/fixture.h"

#include <glib.h>

#define FOR_EACH_ENGINE(engine)                                                                    \
    for (kiln_engine engine = KILN_ENGINE_SIMD; engine <= KILN_ENGINE_FIBERS; engine++)

static inline kiln_kernel *opencl_kernel(const char *source)
{
    return build_kernel(KILN_LANGUAGE_OPENCL, source, "k");
}

/* Drains the fixture's stream, which must hold this one error. */
static inline const kiln_error *take_error(kiln_code code)
{
    kiln_code got = kiln_stream_sync(fixture.stream);
    cr_assert_eq(got, code, "%s", got ? kiln_last_report()->text : "there was no error");
    cr_assert_eq(kiln_last_report()->error_count, 1, "%s", kiln_last_report()->text);
    return kiln_last_report()->errors[0];
}
