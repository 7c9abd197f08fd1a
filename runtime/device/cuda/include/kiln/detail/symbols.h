/* How the symbols of the math functions start. */
#pragma once

/* Before the mangled name of one of OpenCL's built-ins, which alone would also be the symbol of a
 * user's function of that name. runtime/compiler/module/builtins.c takes it off. */
#define __KILN_OPENCL "__kiln_opencl"

/* Before the name of an approximate function. With --use_fast_math these flush denormals. */
#if defined(__USE_FAST_MATH__) && !defined(__KILN_KEEP_DENORMALS)
#define __KILN_FAST "__kiln_flushing_"
#else
#define __KILN_FAST "__kiln_fast_"
#endif
