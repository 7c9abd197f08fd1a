/* CUDA's qualifiers. To a plain C or C++ compiler they mean nothing. */
#pragma once

#ifdef __CUDA__
/* On the device, a member for both sides is made only if it is used, and not because its class is
 * instantiated by name: with some types it calls the host's functions. */
#if defined(__CUDA_ARCH__) && !defined(__CUDACC_RDC__)
#define __host__ __attribute__((host, exclude_from_explicit_instantiation))
#else
#define __host__ __attribute__((host))
#endif
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
/* clang puts every `const` variable in constant memory, and nvcc only these. */
#define __constant__ __attribute__((constant, annotate("kiln.constant")))
#define __managed__ __attribute__((device))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...) __attribute__((annotate("kiln.cluster_dims", ##__VA_ARGS__)))
/* Without lines of its own, a function's faults are reported at the user's call. */
#define __KILN_FLAT __attribute__((always_inline, nodebug))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __KILN_FLAT
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

/* These only tune for a GPU. */
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(registers)

#define __KILN_DEVICE __device__ __KILN_FLAT __inline__
#define __KILN_ANYWHERE __host__ __device__ __KILN_FLAT __inline__
/* For a function that programs often define themselves. Theirs wins over a template. */
#define __KILN_REPLACEABLE template <int = 0>
#define __KILN_UNSUPPORTED(feature) __attribute__((unavailable("Kiln does not support " feature)))
