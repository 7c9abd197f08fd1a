/* char1 to double4 with CUDA's alignments, and dim3. Also for plain C and C++. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "host_defines.h"

#define __KILN_FOR_EACH_VECTOR(each)                                                               \
    each(char, signed char) each(uchar, unsigned char) each(short, short)                          \
        each(ushort, unsigned short) each(int, int) each(uint, unsigned int) each(long, long)      \
            each(ulong, unsigned long) each(longlong, long long)                                   \
                each(ulonglong, unsigned long long) each(float, float) each(double, double)

#define __KILN_VECTOR_TYPES(name, scalar)                                                          \
    typedef struct name##1                                                                         \
    {                                                                                              \
        scalar x;                                                                                  \
    }                                                                                              \
    name##1;                                                                                       \
    typedef struct __align__(2 * sizeof(scalar)) name##2                                           \
    {                                                                                              \
        scalar x, y;                                                                               \
    }                                                                                              \
    name##2;                                                                                       \
    typedef struct name##3                                                                         \
    {                                                                                              \
        scalar x, y, z;                                                                            \
    }                                                                                              \
    name##3;                                                                                       \
    typedef struct __align__(sizeof(scalar) < 4 ? 4 * sizeof(scalar) : 16) name##4                 \
    {                                                                                              \
        scalar x, y, z, w;                                                                         \
    }                                                                                              \
    name##4;
__KILN_FOR_EACH_VECTOR(__KILN_VECTOR_TYPES)
#undef __KILN_VECTOR_TYPES

typedef struct dim3 {
    unsigned int x, y, z;
#ifdef __cplusplus
    __KILN_ANYWHERE constexpr dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1)
        : x(vx), y(vy), z(vz)
    {
    }
    __KILN_ANYWHERE constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z)
    {
    }
    __KILN_ANYWHERE constexpr operator uint3() const
    {
        return uint3{ x, y, z };
    }
#endif
} dim3;

#endif
