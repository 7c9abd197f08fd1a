/* The formats of C++'s types, for CUDA arrays and textures. */
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus
inline cudaChannelFormatDesc __kiln_channels(int count, int bits, cudaChannelFormatKind kind)
{
    cudaChannelFormatDesc format = { bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                                     count > 3 ? bits : 0, kind };
    return format;
}

template <class _Texel> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
    return __kiln_channels(0, 0, cudaChannelFormatKindNone);
}

#define __KILN_CHANNELS(type, count, kind)                                                         \
    template <> inline cudaChannelFormatDesc cudaCreateChannelDesc<type>()                         \
    {                                                                                              \
        return __kiln_channels(count, 8 * sizeof(type) / count, kind);                             \
    }
#define __KILN_FAMILY(scalar, name, kind)                                                          \
    __KILN_CHANNELS(scalar, 1, cudaChannelFormatKind##kind)                                        \
    __KILN_CHANNELS(name##1, 1, cudaChannelFormatKind##kind)                                       \
    __KILN_CHANNELS(name##2, 2, cudaChannelFormatKind##kind)                                       \
    __KILN_CHANNELS(name##4, 4, cudaChannelFormatKind##kind)
__KILN_CHANNELS(char, 1, (char)-1 < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned)
__KILN_FAMILY(signed char, char, Signed)
__KILN_FAMILY(unsigned char, uchar, Unsigned)
__KILN_FAMILY(short, short, Signed)
__KILN_FAMILY(unsigned short, ushort, Unsigned)
__KILN_FAMILY(int, int, Signed)
__KILN_FAMILY(unsigned int, uint, Unsigned)
__KILN_FAMILY(float, float, Float)
#undef __KILN_FAMILY
#undef __KILN_CHANNELS

#define __KILN_HALVES(suffix, count)                                                               \
    inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix()                               \
    {                                                                                              \
        return __kiln_channels(count, 16, cudaChannelFormatKindFloat);                             \
    }
__KILN_HALVES(, 1)
__KILN_HALVES(1, 1)
__KILN_HALVES(2, 2)
__KILN_HALVES(4, 4)
#undef __KILN_HALVES

/* The normalized kinds stand in threes, for 1, 2 and 4 channels, and by turns for 8 and 16 bits. */
template <cudaChannelFormatKind _Kind> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
    int rank = _Kind - cudaChannelFormatKindUnsignedNormalized8X1;
    if (rank < 0 || _Kind > cudaChannelFormatKindSignedNormalized16X4)
        return __kiln_channels(0, 0, _Kind);
    return __kiln_channels(1 << rank % 3, 8 << rank / 3 % 2, _Kind);
}
#endif

#endif
