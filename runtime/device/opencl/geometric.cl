/* Geometric functions, and hypot. */
#include "overloads.clh"

#define EACH_POINT(F, ...) SCALAR(F, __VA_ARGS__) EACH_SHORT_VECTOR(F, __VA_ARGS__)

/* A sum of squares below this may have lost bits to underflow. */
#define FEW_BITS(T) BY_PRECISION(T, 0x1p-100, 0x1p-900)

#define DOTS(N, T, ...)                                                                            \
    BUILTIN T dot(T p, T q)                                                                        \
    {                                                                                              \
        return p * q;                                                                              \
    }                                                                                              \
    BUILTIN T dot(T##2 p, T##2 q)                                                                  \
    {                                                                                              \
        return multiply_add(p.y, q.y, p.x * q.x);                                                  \
    }                                                                                              \
    BUILTIN T dot(T##3 p, T##3 q)                                                                  \
    {                                                                                              \
        return multiply_add(p.z, q.z, dot(p.xy, q.xy));                                            \
    }                                                                                              \
    BUILTIN T dot(T##4 p, T##4 q)                                                                  \
    {                                                                                              \
        return multiply_add(p.w, q.w, dot(p.xyz, q.xyz));                                          \
    }                                                                                              \
    BUILTIN T##3 cross(T##3 p, T##3 q)                                                             \
    {                                                                                              \
        return p.yzx * q.zxy - p.zxy * q.yzx;                                                      \
    }                                                                                              \
    BUILTIN T##4 cross(T##4 p, T##4 q)                                                             \
    {                                                                                              \
        return (T##4)(cross(p.xyz, q.xyz), (T)0);                                                  \
    }                                                                                              \
                                                                                                   \
    /* A power of two to scale by, if a sum of squares overflowed or may have lost bits. */        \
    HELPER T rescue(T squares, T if_small, T if_large)                                             \
    {                                                                                              \
        T other = squares == INFINITY ? if_large : 1;                                              \
        return squares < FEW_BITS(T) ? if_small : other;                                           \
    }
EACH_REAL(SCALAR, DOTS)

#define ENLARGE(T) BY_PRECISION(T, 0x1p100, 0x1p700)
#define SHRINK(T) BY_PRECISION(T, 0x1p-100, 0x1p-700)

#define LENGTHS(N, T, ...)                                                                         \
    BUILTIN T length(T##N p)                                                                       \
    {                                                                                              \
        T squares = dot(p, p);                                                                     \
        p *= rescue(squares, ENLARGE(T), SHRINK(T));                                               \
        return __builtin_elementwise_sqrt(dot(p, p)) * rescue(squares, SHRINK(T), ENLARGE(T));     \
    }                                                                                              \
    BUILTIN T distance(T##N p, T##N q)                                                             \
    {                                                                                              \
        return length(p - q);                                                                      \
    }                                                                                              \
    HELPER T inverse_length(T##N p)                                                                \
    {                                                                                              \
        T squares = dot(p, p), factor = 1 / __builtin_elementwise_sqrt(squares);                   \
        return squares == 0 ? 1 : factor;                                                          \
    }                                                                                              \
    /* Shrinking comes last, or small elements beside a large one would lose their bits. */        \
    HELPER T##N normalize_extreme(T##N p)                                                          \
    {                                                                                              \
        T shrink = rescue(dot(p, p), (T)1, SHRINK(T));                                             \
        p *= rescue(dot(p, p), ENLARGE(T), (T)1);                                                  \
        T##N infinite = __builtin_elementwise_abs(p) == (T)INFINITY ? (T##N)1 : (T##N)0;           \
        bool has_infinity = dot(p * shrink, p * shrink) == INFINITY;                               \
        p = has_infinity ? __builtin_elementwise_copysign(infinite, p) / shrink : p;               \
        return p * inverse_length(p * shrink) * shrink;                                            \
    }                                                                                              \
    BUILTIN T##N normalize(T##N p)                                                                 \
    {                                                                                              \
        T squares = dot(p, p);                                                                     \
        T##N unit = p * (1 / __builtin_elementwise_sqrt(squares));                                 \
        if (RARELY((squares < FEW_BITS(T)) | (squares == INFINITY)))                               \
            unit = normalize_extreme(p);                                                           \
        return unit;                                                                               \
    }
EACH_REAL(EACH_POINT, LENGTHS)

#define FAST_LENGTHS(N, ...)                                                                       \
    BUILTIN float fast_length(float##N p)                                                          \
    {                                                                                              \
        return __builtin_elementwise_sqrt(dot(p, p));                                              \
    }                                                                                              \
    BUILTIN float fast_distance(float##N p, float##N q)                                            \
    {                                                                                              \
        return fast_length(p - q);                                                                 \
    }                                                                                              \
    BUILTIN float##N fast_normalize(float##N p)                                                    \
    {                                                                                              \
        return p * inverse_length(p);                                                             \
    }
EACH_POINT(FAST_LENGTHS)

/* An infinity wins over a NaN. */
#define HYPOT(N, T, ...)                                                                           \
    BUILTIN T hypot(T x, T y)                                                                      \
    {                                                                                              \
        T finite = length((T##2)(x, y));                                                           \
        return __builtin_isinf(x) | __builtin_isinf(y) ? INFINITY : finite;                        \
    }
EACH_REAL(SCALAR, HYPOT)
