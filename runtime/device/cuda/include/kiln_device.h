/* What every .cu file sees without an #include. It leaves out libc's and libstdc++'s large headers,
 * which take longer to parse than most kernels take to build, but lives beside them.
 *
 * Template parameters in CUDA's headers have reserved names, since programs are built with options
 * such as -DReal=double. */
#pragma once

#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 5
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1

/* CUB would otherwise find Kiln's small nvToolsExt.h, and expect the whole of NVTX. */
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX 1
#endif

/* With -rdc, CUB and Thrust would launch kernels from kernels. */
#ifndef CUB_DISABLE_CDP
#define CUB_DISABLE_CDP 1
#endif

#ifdef __CUDACC_RTC__
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#else
#include <assert.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

/* Programs count on these from <sys/types.h>, which nvcc includes for them. */
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#endif

#include <host_defines.h>
#include <kiln/dialect.h>
#include <vector_functions.h>
#include <vector_types.h>

#include <kiln/detail/atomics.h>
#include <kiln/detail/cache_hints.h>
#include <kiln/detail/indices.h>
#include <kiln/detail/intrinsics.h>
#include <kiln/detail/lambdas.h>
#include <kiln/detail/libc.h>
#include <kiln/detail/math.h>
#include <kiln/detail/sync.h>
#include <kiln/detail/textures.h>
