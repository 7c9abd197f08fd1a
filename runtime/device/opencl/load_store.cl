/* vload and vstore. Halves are converted by hand, since LLVM calls a run-time library for that on
 * some CPUs, and has no directed rounding. */
#include "overloads.clh"

#define EACH_READABLE_SPACE(F, ...) EACH_SPACE(F, __VA_ARGS__) F(__constant, __VA_ARGS__)

/* A three-element vector takes the room of four, so it goes by elements. */
#define LOAD_ELEMENT(i, ...) p[i]
#define STORE_ELEMENT(i, ...) p[i] = value[i]
#define LOAD(SPACE, N, T)                                                                          \
    BUILTIN T##N vload##N(size_t offset, const SPACE T *p)                                         \
    {                                                                                              \
        p += offset * N;                                                                           \
        return N == 3 ? (T##N)(ELEMENTS(N, LOAD_ELEMENT)) : *(const SPACE unaligned_##T##N *)p;    \
    }
#define STORE(SPACE, N, T)                                                                         \
    BUILTIN void vstore##N(T##N value, size_t offset, SPACE T *p)                                  \
    {                                                                                              \
        p += offset * N;                                                                           \
        if (N == 3)                                                                                \
            ELEMENTS(N, STORE_ELEMENT);                                                            \
        else                                                                                       \
            *(SPACE unaligned_##T##N *)p = value;                                                  \
    }
#define ACCESSES(N, T, ...)                                                                        \
    typedef T##N unaligned_##T##N __attribute__((aligned(sizeof(T))));                             \
    EACH_READABLE_SPACE(LOAD, N, T)                                                                \
    EACH_SPACE(STORE, N, T)
EACH_TYPE(EACH_VECTOR, ACCESSES)

enum { HALF_SIGN = 0x8000, HALF_SMALLEST_NORMAL = 0x400, HALF_INF = 0x7c00, HALF_NAN = 0x7e00 };
enum rounding { TO_EVEN, TO_ZERO, UP, DOWN };

#define HALF_CONVERSIONS(N, ...)                                                                   \
    static float##N from_half##N(ushort##N stored)                                                 \
    {                                                                                              \
        int##N bits = CAST(N, int, stored), size = bits & ~HALF_SIGN;                              \
        int##N bias = size < HALF_INF ? (int##N)((127 - 15) << 23) : (int##N)((255 - 31) << 23);   \
        int##N normal = (size << 13) + bias;                                                       \
        int##N small = as_int##N(CAST(N, float, size) * 0x1p-24f);                                 \
        return as_float##N((size < HALF_SMALLEST_NORMAL ? small : normal) | (bits ^ size) << 16);  \
    }                                                                                              \
                                                                                                   \
    /* Adding `grid`, whose last place is the half's, leaves the significand in the low bits. */   \
    static BUILTIN ushort##N to_half##N(float##N x, enum rounding rounding)                        \
    {                                                                                              \
        float##N size = __builtin_elementwise_abs(x), held = size < 0x1p16f ? size : 0x1p16f;      \
        int##N exponent = __builtin_elementwise_max(as_int##N(held) >> 23, (int##N)(127 - 14));    \
        float##N grid = as_float##N((exponent + 13) << 23), sum = held + grid;                     \
        int##N bits = ((exponent - (127 - 14)) << 10) + (as_int##N(sum) - as_int##N(grid));        \
        if (rounding != TO_EVEN) {                                                                 \
            int##N away = rounding == UP ? x > 0 : rounding == DOWN ? x < 0 : (int##N)0;           \
            int##N larger = bits + ((sum - grid < held) & 1);                                      \
            int##N smaller = bits - (((sum - grid > held) | (held == 0x1p16f)) & 1);               \
            bits = size == INFINITY ? bits : away ? larger : smaller;                              \
        }                                                                                          \
        bits = x == x ? bits : (int##N)HALF_NAN;                                                   \
        return CAST(N, ushort, bits | (as_int##N(x) >> 16 & HALF_SIGN));                           \
    }                                                                                              \
                                                                                                   \
    /* Rounds to odd first, which makes the second rounding right. */                              \
    static BUILTIN ushort##N to_half##N(double##N x, enum rounding rounding)                       \
    {                                                                                              \
        BUILTIN float##N convert_float##N##_rtz(double##N);                                        \
        float##N cut = convert_float##N##_rtz(x);                                                  \
        int##N inexact = CAST(N, int, CAST(N, double, cut) != x) & 1;                              \
        return to_half##N(as_float##N(as_int##N(cut) | inexact), rounding);                        \
    }
EACH_WIDTH(HALF_CONVERSIONS)

/* `stride` is in halves. */
#define LOAD_HALF(SPACE, N, name, stride)                                                          \
    BUILTIN float##N name(size_t offset, const SPACE half *p)                                      \
    {                                                                                              \
        const SPACE ushort *from = (const SPACE ushort *)p + offset * stride;                      \
        return from_half##N(BY_SHAPE(N, *from, vload##N(0, from)));                                \
    }
#define STORE_HALF(SPACE, N, T, name, stride, rounding)                                            \
    BUILTIN void name(T##N value, size_t offset, SPACE half *p)                                    \
    {                                                                                              \
        SPACE ushort *to = (SPACE ushort *)p + offset * stride;                                    \
        ushort##N bits = to_half##N(value, rounding);                                              \
        BY_SHAPE(N, *to = bits, vstore##N(bits, 0, to));                                           \
    }
#define STORE_HALVES(N, T, name, stride)                                                           \
    EACH_SPACE(STORE_HALF, N, T, name, stride, TO_EVEN)                                            \
    EACH_SPACE(STORE_HALF, N, T, name##_rte, stride, TO_EVEN)                                      \
    EACH_SPACE(STORE_HALF, N, T, name##_rtz, stride, TO_ZERO)                                      \
    EACH_SPACE(STORE_HALF, N, T, name##_rtp, stride, UP)                                           \
    EACH_SPACE(STORE_HALF, N, T, name##_rtn, stride, DOWN)
#define HALF_ACCESSES_AS(N, form, stride)                                                          \
    EACH_READABLE_SPACE(LOAD_HALF, N, vload##form##N, stride)                                      \
    STORE_HALVES(N, float, vstore##form##N, stride)                                                \
    STORE_HALVES(N, double, vstore##form##N, stride)
#define HALF_ACCESSES(N, ...)                                                                      \
    HALF_ACCESSES_AS(N, _half, BY_SHAPE(N, 1, N))                                                  \
    HALF_ACCESSES_AS(N, a_half, vec_step(float##N))
EACH_WIDTH(HALF_ACCESSES)
