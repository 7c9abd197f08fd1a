/* __nv_bfloat16 and __nv_bfloat162: the upper half of a float. Also for plain C++. */
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__

#include "cuda_fp16.h"

#define __CUDA_BF16_TYPES_EXIST__

#define __KILN_ONE __nv_bfloat16
#define __KILN_TWO __nv_bfloat162
#define __KILN_ONE_RAW __nv_bfloat16_raw
#define __KILN_TWO_RAW __nv_bfloat162_raw
#define __KILN_NAMED(before, after) before##bfloat16##after
#define __KILN_FORMAT __kiln::bfloat16
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __KILN_IMPLICIT_CONVERSIONS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __KILN_OPERATORS_OF_ONE
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __KILN_OPERATORS_OF_TWO
#endif
#include "kiln/detail/narrow_type.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

__KILN_ANYWHERE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x)
{
    return { x, x };
}

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)

#endif
