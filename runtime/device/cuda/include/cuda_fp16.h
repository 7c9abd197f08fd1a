/* __half and __half2: IEEE binary16. Also for plain C++. */
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#include "kiln/detail/narrow_formats.h"

#define __CUDA_FP16_TYPES_EXIST__

#define __KILN_ONE __half
#define __KILN_TWO __half2
#define __KILN_ONE_RAW __half_raw
#define __KILN_TWO_RAW __half2_raw
#define __KILN_NAMED(before, after) before##half##after
#define __KILN_FORMAT __kiln::binary16
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __KILN_IMPLICIT_CONVERSIONS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __KILN_OPERATORS_OF_ONE
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __KILN_OPERATORS_OF_TWO
#endif
#include "kiln/detail/narrow_type.h"

#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif
typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;

__KILN_ANYWHERE __half2 __half2half2(__half x)
{
    return { x, x };
}

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)

#endif
