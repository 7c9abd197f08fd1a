/* The integer intrinsics. */
#include <kiln/detail/lanes.h>

using u64 = unsigned long long;

__device__ unsigned __brev(unsigned x)
{
    return __builtin_bitreverse32(x);
}

__device__ u64 __brevll(u64 x)
{
    return __builtin_bitreverse64(x);
}

__device__ int __clz(int x)
{
    return __builtin_clzg((unsigned)x, 32);
}

__device__ int __clzll(long long x)
{
    return __builtin_clzg((u64)x, 64);
}

__device__ int __ffs(int x)
{
    return __builtin_ffs(x);
}

__device__ int __ffsll(long long x)
{
    return __builtin_ffsll(x);
}

__device__ int __popc(unsigned x)
{
    return __builtin_popcount(x);
}

__device__ int __popcll(u64 x)
{
    return __builtin_popcountll(x);
}

/* The place of the `offset`th set bit from `base` on, going down if `offset` is negative. */
__device__ unsigned __fns(unsigned bits, unsigned base, int offset)
{
    base %= 32;
    if (offset == 0)
        return bits >> base & 1 ? base : UINT_MAX;
    unsigned candidates =
        bits & (offset > 0 ? ~__kiln::lanes_below(base) : __kiln::lanes_below(base + 1));
    unsigned count = __popc(candidates), rank = offset > 0 ? offset - 1 : count + offset;
    return rank < count ? __kiln::lane_of_rank(candidates, rank) : UINT_MAX;
}

static __device__ u64 join(unsigned low, unsigned high)
{
    return (u64)high << 32 | low;
}

__device__ unsigned __byte_perm(unsigned low, unsigned high, unsigned selector)
{
    unsigned result = 0;
    for (int i = 0; i < 4; i++) {
        unsigned choice = selector >> 4 * i;
        result |= ((choice & 4 ? high : low) >> 8 * (choice & 3) & 0xff) << 8 * i;
    }
    return result;
}

__device__ unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift)
{
    return __funnelshift_lc(low, high, shift % 32);
}

__device__ unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift)
{
    return join(low, high) << min(shift, 32u) >> 32;
}

__device__ unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift)
{
    return __funnelshift_rc(low, high, shift % 32);
}

__device__ unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift)
{
    return join(low, high) >> min(shift, 32u);
}

__device__ int __hadd(int x, int y)
{
    return (x & y) + ((x ^ y) >> 1);
}

__device__ int __rhadd(int x, int y)
{
    return (x | y) - ((x ^ y) >> 1);
}

__device__ unsigned __uhadd(unsigned x, unsigned y)
{
    return (x & y) + ((x ^ y) >> 1);
}

__device__ unsigned __urhadd(unsigned x, unsigned y)
{
    return (x | y) - ((x ^ y) >> 1);
}

static __device__ unsigned extend_24(unsigned x)
{
    return (int)(x << 8) >> 8;
}

__device__ int __mul24(int x, int y)
{
    return extend_24(x) * extend_24(y);
}

__device__ unsigned __umul24(unsigned x, unsigned y)
{
    return (x & 0xffffff) * (y & 0xffffff);
}

__device__ int __mulhi(int x, int y)
{
    return (long long)x * y >> 32;
}

__device__ unsigned __umulhi(unsigned x, unsigned y)
{
    return (u64)x * y >> 32;
}

__device__ long long __mul64hi(long long x, long long y)
{
    return (__int128)x * y >> 64;
}

__device__ u64 __umul64hi(u64 x, u64 y)
{
    return (unsigned __int128)x * y >> 64;
}

__device__ unsigned __sad(int x, int y, unsigned sum)
{
    return sum + max(x, y) - min(x, y);
}

__device__ unsigned __usad(unsigned x, unsigned y, unsigned sum)
{
    return sum + max(x, y) - min(x, y);
}

#define DOT_PRODUCTS(word, bytes, shorts)                                                          \
    __device__ word __dp4a(bytes a, bytes b, word sum)                                             \
    {                                                                                              \
        return (unsigned)sum + (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);                    \
    }                                                                                              \
    __device__ word __dp2a_lo(shorts a, bytes b, word sum)                                         \
    {                                                                                              \
        return (unsigned)sum + (a.x * b.x + a.y * b.y);                                            \
    }                                                                                              \
    __device__ word __dp2a_hi(shorts a, bytes b, word sum)                                         \
    {                                                                                              \
        return (unsigned)sum + (a.x * b.z + a.y * b.w);                                            \
    }                                                                                              \
    DOT_OF_WORDS(__dp4a, word, bytes, bytes)                                                       \
    DOT_OF_WORDS(__dp2a_lo, word, shorts, bytes)                                                   \
    DOT_OF_WORDS(__dp2a_hi, word, shorts, bytes)
#define DOT_OF_WORDS(name, word, left, right)                                                      \
    __device__ word name(word a, word b, word sum)                                                 \
    {                                                                                              \
        return name(__kiln::bits_as<left>(a), __kiln::bits_as<right>(b), sum);                     \
    }
DOT_PRODUCTS(int, char4, short2)
DOT_PRODUCTS(unsigned, uchar4, ushort2)
