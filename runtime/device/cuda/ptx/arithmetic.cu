/* Instructions that compute on registers. */
#include "ptx.h"

#include <kiln/detail/directed.h>

template <class Integer> constexpr bool is_signed = (Integer)-1 < 0;
template <class Integer> constexpr unsigned width_of = 8 * sizeof(Integer);
/* Twice as wide. */
template <class Integer>
using wide = __kiln::either<sizeof(Integer) == 8,
                            __kiln::either<is_signed<Integer>, __int128, unsigned __int128>,
                            __kiln::either<is_signed<Integer>, s64, u64>>;

template <class Integer> static __device__ Integer high_product(Integer a, Integer b)
{
    return (wide<Integer>)a * b >> width_of<Integer>;
}

/* Moves and choices ---------------------------------------------------------------------------- */

#define SELECT(type, ...)                                                                          \
    PTX("selp." #type, type, (type a, type b, pred c), c ? a : b) UNARY(type, "mov", a)
FOR_BITS(SELECT)
FOR_INTEGERS(SELECT)
FOR_REALS(SELECT)
UNARY(pred, "mov", a)
PTX("mov.b128", unsigned __int128, (unsigned __int128 a), a)

#define TEST(type, name, expression)                                                               \
    PTX("setp." name "." #type, pred, (type a, type b), expression)                                \
    PTX("setp." name "." #type "|p", pred, (type a, type b), !(expression))
FOR_BITS(EQUALITIES)
FOR_INTEGERS(EQUALITIES)
FOR_INTEGERS(ORDERS, "lt", "le", "gt", "ge")
FOR_UNSIGNED(ORDERS, "lo", "ls", "hi", "hs")
FOR_REALS(REAL_TESTS)

#define SELECT_BY_SIGN(type, ...)                                                                  \
    PTX("slct." #type ".s32", type, (type a, type b, s32 c), c >= 0 ? a : b)                       \
    PTX("slct." #type ".f32", type, (type a, type b, f32 c), c >= 0 ? a : b)                       \
    PTX("slct.ftz." #type ".f32", type, (type a, type b, f32 c), __kiln::flush(c) >= 0 ? a : b)
FOR_BITS(SELECT_BY_SIGN)
FOR_INTEGERS(SELECT_BY_SIGN)
FOR_REALS(SELECT_BY_SIGN)

#define CLASS(type, name, ...) PTX("testp." name "." #type, pred, (type a), __VA_ARGS__)
FOR_REALS(CLASS, "finite", __builtin_isfinite(a))
FOR_REALS(CLASS, "infinite", __builtin_isinf(a))
FOR_REALS(CLASS, "number", a == a)
FOR_REALS(CLASS, "notanumber", a != a)
FOR_REALS(CLASS, "normal", __builtin_isnormal(a) || a == 0)
FOR_REALS(CLASS, "subnormal", __builtin_issubnormal(a))

/* Integers ------------------------------------------------------------------------------------- */

FOR_INTEGERS(BINARY, "add", (u64)a + b)
FOR_INTEGERS(BINARY, "sub", (u64)a - b)
FOR_INTEGERS(BINARY, "mul.lo", ((u64)a * b))
FOR_INTEGERS(BINARY, "mul.hi", high_product(a, b))
FOR_INTEGERS(TERNARY, "mad.lo", ((u64)a * b + c))
FOR_INTEGERS(TERNARY, "mad.hi", (u64)high_product(a, b) + c)
FOR_INTEGERS(BINARY, "div", a / b)
FOR_INTEGERS(BINARY, "rem", a % b)
FOR_INTEGERS(BINARY, "min", a < b ? a : b)
FOR_INTEGERS(BINARY, "max", a > b ? a : b)
FOR_SIGNED(UNARY, "neg", -(u64)a)
FOR_SIGNED(UNARY, "abs", a < 0 ? -(u64)a : a)

#define WIDENING(type, result)                                                                     \
    PTX("mul.wide." #type, result, (type a, type b), ((result)a * b))                              \
    PTX("mad.wide." #type, result, (type a, type b, result c), (u64)((result)a * b) + c)
WIDENING(u16, u32)
WIDENING(s16, s32)
WIDENING(u32, u64)
WIDENING(s32, s64)
BINARY(s32, "mul24.lo", __mul24(a, b))
BINARY(u32, "mul24.lo", __umul24(a, b))
BINARY(s32, "mul24.hi", (s64)(a << 8 >> 8) * (b << 8 >> 8) >> 16)
BINARY(u32, "mul24.hi", (u64)(a << 8 >> 8) * (b << 8 >> 8) >> 16)
TERNARY(s32, "mad24.lo", (u32)__mul24(a, b) + c)
TERNARY(u32, "mad24.lo", __umul24(a, b) + c)
TERNARY(s32, "sad", __sad(a, b, c))
TERNARY(u32, "sad", __usad(a, b, c))

/* Of all the parts of `a`, and as many bytes of `b`. */
template <class Part, class Byte> static __device__ u32 dot(u32 a, u32 b, u32 sum)
{
#pragma unroll
    for (unsigned i = 0; i < sizeof a / sizeof(Part); i++)
        sum += (Part)(a >> width_of<Part> * i) * (Byte)(b >> 8 * i);
    return sum;
}
#define DOTS(x, y)                                                                                 \
    TERNARY(y##32, "dp4a." #x "32", dot<x##8, y##8>(a, b, c))                                      \
    TERNARY(y##32, "dp2a.lo." #x "32", dot<x##16, y##8>(a, b, c))                                  \
    TERNARY(y##32, "dp2a.hi." #x "32", dot<x##16, y##8>(a, b >> 16, c))
DOTS(u, u)
DOTS(u, s)
DOTS(s, u)
DOTS(s, s)

#define ON_HALVES(name, function)                                                                  \
    PTX(name ".u16x2", u32, (u32 a, u32 b), function##u2(a, b))                                    \
    PTX(name ".s16x2", u32, (u32 a, u32 b), function##s2(a, b))
ON_HALVES("min", __vmin)
ON_HALVES("max", __vmax)
PTX("add.u16x2", u32, (u32 a, u32 b), __vadd2(a, b))
PTX("add.s16x2", u32, (u32 a, u32 b), __vadd2(a, b))

/* The video instructions on all parts of a word, for operands of one sign. */
#define VIDEO(name, parts, sign, ending, ...)                                                      \
    PTX("v" #name #parts "." #sign "32." #sign "32." #sign "32" ending, u32,                       \
        (u32 a, u32 b, [[maybe_unused]] u32 c), __VA_ARGS__)
#define VIDEOS(parts, sign)                                                                        \
    VIDEO(add, parts, sign, "", __vadd##parts(a, b))                                               \
    VIDEO(add, parts, sign, ".sat", __vadd##sign##s##parts(a, b))                                  \
    VIDEO(sub, parts, sign, "", __vsub##parts(a, b))                                               \
    VIDEO(sub, parts, sign, ".sat", __vsub##sign##s##parts(a, b))                                  \
    VIDEO(avrg, parts, sign, "", __vavg##sign##parts(a, b))                                        \
    VIDEO(min, parts, sign, "", __vmin##sign##parts(a, b))                                         \
    VIDEO(max, parts, sign, "", __vmax##sign##parts(a, b))                                         \
    VIDEO(absdiff, parts, sign, "", __vabsdiff##sign##parts(a, b))                                 \
    VIDEO(absdiff, parts, sign, ".add", __vsad##sign##parts(a, b) + c)
VIDEOS(2, u)
VIDEOS(2, s)
VIDEOS(4, u)
VIDEOS(4, s)

/* As in the hardware, a subtraction adds the complement and one. So after it the flag means that
 * nothing was borrowed, which shows where a chain mixes the two. */
template <bool Subtracts, bool Reads, bool Writes, class Word>
static __device__ Word with_carry(bool *carry, Word a, Word b)
{
    wide<Word> exact = (wide<Word>)a + (Subtracts ? ~b : b) + (Reads ? *carry : Subtracts);
    if (Writes)
        *carry = exact >> width_of<Word> != 0;
    return exact;
}

#define CARRY_FORM(type, word, c, cc, reads, writes)                                               \
    PTX("add" c cc "." #type, word, (bool *carry, word a, word b),                                 \
        with_carry<false, reads, writes>(carry, a, b))                                             \
    PTX("sub" c cc "." #type, word, (bool *carry, word a, word b),                                 \
        with_carry<true, reads, writes>(carry, a, b))                                              \
    PTX("mad" c ".lo" cc "." #type, word, (bool *carry, word a, word b, word sum),                 \
        with_carry<false, reads, writes>(carry, a * b, sum))                                       \
    PTX("mad" c ".hi" cc "." #type, word, (bool *carry, type a, type b, word sum),                 \
        with_carry<false, reads, writes>(carry, (word)high_product(a, b), sum))
#define CARRY_FORMS(type, word)                                                                    \
    CARRY_FORM(type, word, "", ".cc", false, true)                                                 \
    CARRY_FORM(type, word, "c", "", true, false)                                                   \
    CARRY_FORM(type, word, "c", ".cc", true, true)
CARRY_FORMS(u32, u32)
CARRY_FORMS(s32, u32)
CARRY_FORMS(u64, u64)
CARRY_FORMS(s64, u64)

/* Bits ----------------------------------------------------------------------------------------- */

#define LOGIC(type, ...)                                                                           \
    BINARY(type, "and", (a & b)) BINARY(type, "or", a | b) BINARY(type, "xor", a ^ b)
FOR_BITS(LOGIC)
FOR_BITS(UNARY, "not", ~a)
FOR_BITS(UNARY, "cnot", !a)
LOGIC(pred)
UNARY(pred, "not", !a)

/* A shift by the width or more leaves only zeros, or the sign. */
template <class Integer> static __device__ Integer shift_left(Integer a, u32 count)
{
    return count < width_of<Integer> ? a << count : 0;
}

template <class Integer> static __device__ Integer shift_right(Integer a, u32 count)
{
    return count < width_of<Integer> ? a >> count : a >> (width_of<Integer> - 1) >> 1;
}

#define SHIFT(type, name, function)                                                                \
    PTX(name "." #type, type, (type a, u32 count), function(a, count))
FOR_BITS(SHIFT, "shl", shift_left)
FOR_BITS(SHIFT, "shr", shift_right)
FOR_INTEGERS(SHIFT, "shr", shift_right)
TERNARY(b32, "shf.l.wrap", __funnelshift_l(a, b, c))
TERNARY(b32, "shf.l.clamp", __funnelshift_lc(a, b, c))
TERNARY(b32, "shf.r.wrap", __funnelshift_r(a, b, c))
TERNARY(b32, "shf.r.clamp", __funnelshift_rc(a, b, c))
PTX("vadd.u32.u32.u32.add", u32, (u32 a, u32 b, u32 c), a + b + c)
PTX("vshl.u32.u32.u32.clamp.add", u32, (u32 a, u32 count, u32 c), shift_left(a, count) + c)
PTX("vshr.u32.u32.u32.clamp.add", u32, (u32 a, u32 count, u32 c), shift_right(a, count) + c)

template <class Word> static __device__ Word low_bits(u32 count)
{
    return ~shift_left(~Word(0), count);
}

template <class Word, class Integer>
static __device__ Word extract(Integer a, u32 start, u32 length)
{
    Word field = shift_right(a, start), kept = low_bits<Word>(length);
    bool negative = is_signed<Integer> && (field & (kept ^ kept >> 1)) != 0;
    return negative ? field | ~kept : field & kept;
}

template <class Word> static __device__ Word insert(Word field, Word into, u32 start, u32 length)
{
    Word place = shift_left(low_bits<Word>(length), start);
    return (into & ~place) | (shift_left(field, start) & place);
}

/* The forms for 32 bits see only the lowest byte of a field's start and length. */
#define FIELDS(bits, bound)                                                                        \
    PTX("bfe.u" #bits, u##bits, (u##bits a, u32 start, u32 length),                                \
        extract<u##bits>(a, (bound)start, (bound)length))                                          \
    PTX("bfe.s" #bits, u##bits, (s##bits a, u32 start, u32 length),                                \
        extract<u##bits>(a, (bound)start, (bound)length))                                          \
    PTX("bfi.b" #bits, u##bits, (u##bits a, u##bits b, u32 start, u32 length),                     \
        insert(a, b, (bound)start, (bound)length))                                                 \
    PTX("bfind.u" #bits, u32, (u##bits a), bits - 1 - __builtin_clzg(a, bits))                     \
    PTX("bfind.s" #bits, u32, (s##bits a),                                                         \
        bits - 1 - __builtin_clzg((u##bits)(a < 0 ? ~a : a), bits))                                \
    PTX("bfind.shiftamt.u" #bits, u32, (u##bits a), __builtin_clzg(a, -1))                         \
    PTX("bfind.shiftamt.s" #bits, u32, (s##bits a), __builtin_clzg((u##bits)(a < 0 ? ~a : a), -1)) \
    PTX("clz.b" #bits, u32, (u##bits a), __builtin_clzg(a, bits))                                  \
    PTX("popc.b" #bits, u32, (u##bits a), __builtin_popcountg(a))                                  \
    UNARY(b##bits, "brev", __builtin_bitreverse##bits(a))
FIELDS(32, u8)
FIELDS(64, u32)
BINARY(b32, "bmsk.clamp", shift_left(low_bits<u32>(b), a))
BINARY(b32, "bmsk.wrap", low_bits<u32>(b % 32) << a % 32)
BINARY(u32, "szext.clamp", extract<u32>(a, 0, b))
BINARY(u32, "szext.wrap", extract<u32>(a, 0, b % 32))
BINARY(s32, "szext.clamp", extract<u32>(a, 0, b))
BINARY(s32, "szext.wrap", extract<u32>(a, 0, (u32)b % 32))
TERNARY(b32, "fns", __fns(a, b, c))

/* The top bit of a byte's selector asks for its sign in place of the byte. */
static __device__ u32 permute(u32 low, u32 high, u32 selectors)
{
    u32 bytes = __byte_perm(low, high, selectors), signs = (bytes >> 7 & 0x01010101) * 0xff,
        wanted = 0;
    for (int i = 0; i < 4; i++)
        wanted |= (selectors >> (4 * i + 3) & 1) * 0xff << 8 * i;
    return (bytes & ~wanted) | (signs & wanted);
}
TERNARY(b32, "prmt", permute(a, b, c))

static __device__ u32 look_up(u32 a, u32 b, u32 c, u32 table)
{
    u32 result = 0;
#pragma unroll
    for (int row = 0; row < 8; row++)
        result |=
            -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}
PTX("lop3.b32", u32, (u32 a, u32 b, u32 c, u32 table), look_up(a, b, c, table))

/* Floating point ------------------------------------------------------------------------------- */

/* PTX's rp and rm are CUDA's ru and rd. */
#define FOR_ROUNDINGS(each, ...)                                                                   \
    each(rn, "rn", __VA_ARGS__) each(rz, "rz", __VA_ARGS__) each(ru, "rp", __VA_ARGS__)            \
        each(rd, "rm", __VA_ARGS__)

#define ROUNDED(mode, name, type, letter, fused)                                                   \
    BINARY(type, "add." name, __##letter##add_##mode(a, b))                                        \
    BINARY(type, "sub." name, __##letter##sub_##mode(a, b))                                        \
    BINARY(type, "mul." name, __##letter##mul_##mode(a, b))                                        \
    BINARY(type, "div." name, __##letter##div_##mode(a, b))                                        \
    UNARY(type, "rcp." name, __##letter##rcp_##mode(a))                                            \
    UNARY(type, "sqrt." name, __##letter##sqrt_##mode(a))                                          \
    TERNARY(type, "fma." name, fused##_##mode(a, b, c))                                            \
    TERNARY(type, "mad." name, fused##_##mode(a, b, c))
FOR_ROUNDINGS(ROUNDED, f32, f, __fmaf)
FOR_ROUNDINGS(ROUNDED, f64, d, __fma)
FOR_REALS(BINARY, "add", a + b)
FOR_REALS(BINARY, "sub", a - b)
FOR_REALS(BINARY, "mul", (a * b))
FOR_REALS(BINARY, "min", min(a, b))
FOR_REALS(BINARY, "max", max(a, b))
BINARY(f32, "min.NaN", a != a || b != b ? __uint_as_float(0x7fffffff) : min(a, b))
BINARY(f32, "max.NaN", a != a || b != b ? __uint_as_float(0x7fffffff) : max(a, b))
FOR_REALS(BINARY, "copysign", copysign(b, a))
FOR_REALS(UNARY, "neg", -a)
FOR_REALS(UNARY, "abs", abs(a))
FOR_REALS(UNARY, "rcp.approx", 1 / a)
FOR_REALS(UNARY, "rsqrt.approx", rsqrt(a))
BINARY(f32, "div.approx", __fdividef(a, b))
BINARY(f32, "div.full", a / b)
UNARY(f32, "sqrt.approx", sqrtf(a))
UNARY(f32, "ex2.approx", exp2f(a))
UNARY(f32, "lg2.approx", __log2f(a))
UNARY(f32, "sin.approx", __sinf(a))
UNARY(f32, "cos.approx", __cosf(a))
UNARY(f32, "tanh.approx", tanhf(a))

/* What .ftz does to operands and results, and .sat and .relu to results. */
PTX("flush f32", f32, (f32 a), __kiln::flush(a))
PTX("flush f64", f64, (f64 a), abs(a) < __DBL_MIN__ ? copysign(0.0, a) : a)
PTX("sat f32", f32, (f32 a), __saturatef(a))
PTX("sat f64", f64, (f64 a), a > 1 ? 1 : a > 0 ? a : 0)

/* Conversions ---------------------------------------------------------------------------------- */

template <class To, class From> static __device__ To saturate(From value)
{
    constexpr To lowest = (To)-1 < 0 ? (To)(1ull << (width_of<To> - 1)) : 0, highest = ~lowest;
    if (value < 0)
        return (s64)value < (s64)lowest ? lowest : value;
    return (u64)value > (u64)highest ? highest : value;
}
BINARY(s32, "add.sat", __builtin_elementwise_add_sat(a, b))
BINARY(s32, "sub.sat", __builtin_elementwise_sub_sat(a, b))

#define RESIZE(from, to) PTX("cvt." #to "." #from, to, (from a), (to)a)
#define RESIZES(from, to)                                                                          \
    RESIZE(from, to) PTX("cvt.sat." #to "." #from, to, (from a), saturate<to>(a))
#define RESIZE_TO(to) RESIZES(u8, to) RESIZES(s8, to) FOR_INTEGERS(RESIZES, to)
RESIZE_TO(u8)
RESIZE_TO(s8)
RESIZE_TO(u16)
RESIZE_TO(s16)
RESIZE_TO(u32)
RESIZE_TO(s32)
RESIZE_TO(u64)
RESIZE_TO(s64)
RESIZE(f32, f64)

#define BETWEEN(integer, real, mode, name)                                                         \
    PTX("cvt." name "i." #integer "." #real, integer, (real a),                                    \
        __kiln::to_integer<__kiln::rounding::mode, integer>(a))                                    \
    PTX("cvt." name "i.sat." #integer "." #real, integer, (real a),                                \
        __kiln::to_integer<__kiln::rounding::mode, integer>(a))                                    \
    PTX("cvt." name "." #real "." #integer, real, (integer a),                                     \
        __kiln::from_integer<__kiln::rounding::mode, real>(a))
#define CONVERSIONS(mode, name, whole)                                                             \
    FOR_BYTES(BETWEEN, f32, mode, name)                                                            \
    FOR_BYTES(BETWEEN, f64, mode, name)                                                            \
    FOR_INTEGERS(BETWEEN, f32, mode, name)                                                         \
    FOR_INTEGERS(BETWEEN, f64, mode, name)                                                         \
    PTX("cvt." name "i.f32.f32", f32, (f32 a), whole(a))                                           \
    PTX("cvt." name "i.f64.f64", f64, (f64 a), whole(a))                                           \
    PTX("cvt." name ".f32.f64", f32, (f64 a), __double2float_##mode(a))
CONVERSIONS(rn, "rn", rint)
CONVERSIONS(rz, "rz", trunc)
CONVERSIONS(ru, "rp", ceil)
CONVERSIONS(rd, "rm", floor)
PTX("cvt.f32.f32", f32, (f32 a), a)
PTX("cvt.f64.f64", f64, (f64 a), a)

#define PACK(type)                                                                                 \
    PTX("cvt.pack.sat." #type "16.s32", u32, (s32 a, s32 b),                                       \
        (u32)saturate<type##16>(a) << 16 | (u16)saturate<type##16>(b))                             \
    PTX("cvt.pack.sat." #type "8.s32.b32", u32, (s32 a, s32 b, u32 c),                             \
        c << 16 | (u8)saturate<type##8>(a) << 8 | (u8)saturate<type##8>(b))
PACK(u)
PACK(s)
