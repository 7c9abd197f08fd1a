/* vload and vstore, also of halves. */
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

enum rounding { TO_EVEN, TO_ZERO, UP, DOWN };

#define HALF_CONVERSIONS(N, ...)                                                                   \
    typedef _Float16 binary16_##N BY_SHAPE(N, , __attribute__((ext_vector_type(N))));              \
    /* The last bit is zero anyway. Clearing it keeps LLVM from moving later work to halves, */    \
    /* which x86 does one lane at a time. */                                                       \
    static float##N from_half##N(ushort##N stored)                                                 \
    {                                                                                              \
        return as_float##N(as_int##N(CAST(N, float, AS(binary16_##N, stored))) & ~1);              \
    }                                                                                              \
                                                                                                   \
    /* A directed rounding takes one step from the nearest half if that lies the wrong way. */     \
    static BUILTIN ushort##N to_half##N(float##N x, enum rounding rounding)                        \
    {                                                                                              \
        ushort##N nearest = AS(ushort##N, CAST(N, binary16_, x));                                  \
        if (rounding == TO_EVEN)                                                                   \
            return nearest;                                                                        \
        float##N size = __builtin_elementwise_abs(x);                                              \
        float##N reached = __builtin_elementwise_abs(from_half##N(nearest));                       \
        int##N away = rounding == UP ? x > 0 : rounding == DOWN ? x < 0 : (int##N)0;               \
        int##N step = away ? (reached < size) & 1 : -((reached > size) & 1);                       \
        return nearest + CAST(N, ushort, step);                                                    \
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
