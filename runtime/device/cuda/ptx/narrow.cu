/* Reals of 16 and 8 bits, alone and in pairs. The registers hold their bits. */
#include "ptx.h"

#include <cuda_bf16.h>
#include <cuda_fp8.h>

using __kiln::bits_as;
typedef half f16;
typedef nv_bfloat16 bf16;
typedef __kiln::binary16 f16_format;
typedef __kiln::bfloat16 bf16_format;

template <class Function> static __device__ b32 on_halves(b32 pair, Function function)
{
    return (b32)function((b16)(pair >> 16)) << 16 | (b16)function((b16)pair);
}

/* What .ftz, .sat and .relu do. */
#define FINISH(name, type, ...)                                                                    \
    PTX(name " " #type, b16, (b16 a), __VA_ARGS__)                                                 \
    PTX(name " " #type "x2", b32, (b32 pair),                                                      \
        on_halves(pair, [](b16 a) -> b16 { return __VA_ARGS__; }))
#define FINISHES(type, exponent, one)                                                              \
    FINISH("flush", type, (a & exponent) ? a : a & 0x8000)                                         \
    FINISH("sat", type, a > exponent ? 0 : a > one ? one : a)                                      \
    FINISH("relu", type, (a & 0x7fff) > exponent ? 0x7fff : a >> 15 ? 0 : a)
FINISHES(f16, 0x7c00, 0x3c00)
FINISHES(bf16, 0x7f80, 0x3f80)

#define FORM(name, type, word, parameters, expression)                                             \
    PTX(name, word, parameters, bits_as<word>(type(expression)))
#define NARROW_UNARY(name, type, word, function)                                                   \
    FORM(name, type, word, (word a), function(bits_as<type>(a)))
#define NARROW_BINARY(name, type, word, function)                                                  \
    FORM(name, type, word, (word a, word b), function(bits_as<type>(a), bits_as<type>(b)))
#define ROUNDED(name, tag, type, word, function)                                                   \
    NARROW_BINARY(name tag, type, word, function)                                                  \
    NARROW_BINARY(name ".rn" tag, type, word, function)
#define ARITHMETIC(tag, type, word, two)                                                           \
    ROUNDED("add", tag, type, word, __hadd##two)                                                   \
    ROUNDED("sub", tag, type, word, __hsub##two)                                                   \
    ROUNDED("mul", tag, type, word, __hmul##two)                                                   \
    NARROW_BINARY("min" tag, type, word, __hmin##two)                                              \
    NARROW_BINARY("max" tag, type, word, __hmax##two)                                              \
    NARROW_BINARY("min.NaN" tag, type, word, __hmin##two##_nan)                                    \
    NARROW_BINARY("max.NaN" tag, type, word, __hmax##two##_nan)                                    \
    NARROW_UNARY("neg" tag, type, word, __hneg##two)                                               \
    NARROW_UNARY("abs" tag, type, word, __habs##two)                                               \
    NARROW_UNARY("ex2.approx" tag, type, word, h##two##exp2)                                       \
    NARROW_UNARY("tanh.approx" tag, type, word, h##two##tanh)                                      \
    FORM("fma.rn" tag, type, word, (word a, word b, word c),                                       \
         __hfma##two(bits_as<type>(a), bits_as<type>(b), bits_as<type>(c)))
ARITHMETIC(".f16", half, b16, )
ARITHMETIC(".f16x2", half2, b32, 2)
ARITHMETIC(".bf16", nv_bfloat16, b16, )
ARITHMETIC(".bf16x2", nv_bfloat162, b32, 2)

template <class Narrow> static __device__ f32 widen(b16 bits)
{
    return bits_as<Narrow>(bits);
}

/* Of a pair, the second predicate is that of the upper halves. */
#define TEST_FORM(name, type, word, shift, expression)                                             \
    PTX(name, pred, (word x, word y),                                                              \
        [](f32 a, f32 b) { return expression; }(widen<type>(x >> shift), widen<type>(y >> shift)))
#define TEST(type, name, expression)                                                               \
    TEST_FORM("setp." name "." #type, type, b16, 0, expression)                                    \
    TEST_FORM("setp." name "." #type "|p", type, b16, 0, !(expression))                            \
    TEST_FORM("setp." name "." #type "x2", type, b32, 0, expression)                               \
    TEST_FORM("setp." name "." #type "x2|p", type, b32, 16, expression)
REAL_TESTS(f16)
REAL_TESTS(bf16)

/* Conversions ---------------------------------------------------------------------------------- */

#define NARROWED(type, mode, value) __kiln::narrow<type##_format, __kiln::rounding::mode>(value)
#define WITH_INTEGER(integer, type, mode, name)                                                    \
    PTX("cvt." name "." #type "." #integer, b16, (integer a), NARROWED(type, mode, +a))            \
    PTX("cvt." name "i." #integer "." #type, integer, (b16 a),                                     \
        __kiln::to_integer<__kiln::rounding::mode, integer>(widen<type>(a)))
#define ROUNDING(type, mode, name, whole)                                                          \
    FOR_BYTES(WITH_INTEGER, type, mode, name)                                                      \
    FOR_INTEGERS(WITH_INTEGER, type, mode, name)                                                   \
    PTX("cvt." name "." #type ".f32", b16, (f32 a), NARROWED(type, mode, a))                       \
    PTX("cvt." name "." #type ".f64", b16, (f64 a), NARROWED(type, mode, a))                       \
    PTX("cvt." name "." #type "x2.f32", b32, (f32 high, f32 low),                                  \
        (b32)NARROWED(type, mode, high) << 16 | NARROWED(type, mode, low))                         \
    PTX("cvt." name "i." #type "." #type, b16, (b16 a), NARROWED(type, rn, whole(widen<type>(a))))
#define CONVERSIONS(type)                                                                          \
    ROUNDING(type, rn, "rn", rint)                                                                 \
    ROUNDING(type, rz, "rz", trunc)                                                                \
    ROUNDING(type, ru, "rp", ceil)                                                                 \
    ROUNDING(type, rd, "rm", floor)                                                                \
    PTX("cvt.f32." #type, f32, (b16 a), widen<type>(a))                                            \
    PTX("cvt.f64." #type, f64, (b16 a), widen<type>(a))                                            \
    PTX("cvt." #type "." #type, b16, (b16 a), a)
CONVERSIONS(f16)
CONVERSIONS(bf16)
PTX("cvt.rn.f16.bf16", b16, (b16 a), NARROWED(f16, rn, widen<bf16>(a)))
PTX("cvt.rn.bf16.f16", b16, (b16 a), NARROWED(bf16, rn, widen<f16>(a)))

#define BYTES(type, format)                                                                        \
    PTX("cvt.rn.satfinite." type ".f32", b16, (f32 high, f32 low),                                 \
        __nv_cvt_float2_to_fp8x2({ low, high }, __NV_SATFINITE, format))                           \
    PTX("cvt.rn.satfinite." type ".f16x2", b16, (b32 a),                                           \
        __nv_cvt_float2_to_fp8x2({ widen<f16>(a), widen<f16>(a >> 16) }, __NV_SATFINITE, format))  \
    PTX("cvt.rn.f16x2." type, b32, (b16 a), bits_as<b32>(__nv_cvt_fp8x2_to_halfraw2(a, format)))
BYTES("e4m3x2", __NV_E4M3)
BYTES("e5m2x2", __NV_E5M2)
