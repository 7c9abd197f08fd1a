/* The meaning of PTX instructions, after the PTX ISA manual, for runtime/compiler/ptx.
 *
 * A function is named after its instruction. It takes the source operands and returns the target.
 * - A pointer is an [address], except the first parameter of those that use the carry flag.
 * - A name may end in "/N" for the form with N operands, in "/Np" if the last of them is a
 *   predicate, or in "|p" for a second target. */
#pragma once

typedef unsigned char b8, u8;
typedef unsigned short b16, u16;
typedef unsigned int b32, u32;
typedef unsigned long long b64, u64;
typedef signed char s8;
typedef short s16;
typedef int s32;
typedef long long s64;
typedef float f32;
typedef double f64;
typedef bool pred;

#define PTX(name, result, parameters, ...)                                                         \
    PTX_NUMBERED(__COUNTER__, name, result, parameters, __VA_ARGS__)
#define PTX_NUMBERED(number, ...) PTX_DEFINE(number, __VA_ARGS__)
#define PTX_DEFINE(number, name, result, parameters, ...)                                          \
    __device__ result instruction_##number parameters __asm__("ptx " name);                        \
    __device__ result instruction_##number parameters                                              \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

#define FOR_BITS(each, ...) each(b16, __VA_ARGS__) each(b32, __VA_ARGS__) each(b64, __VA_ARGS__)
#define FOR_UNSIGNED(each, ...) each(u16, __VA_ARGS__) each(u32, __VA_ARGS__) each(u64, __VA_ARGS__)
#define FOR_SIGNED(each, ...) each(s16, __VA_ARGS__) each(s32, __VA_ARGS__) each(s64, __VA_ARGS__)
#define FOR_INTEGERS(each, ...) FOR_UNSIGNED(each, __VA_ARGS__) FOR_SIGNED(each, __VA_ARGS__)
#define FOR_BYTES(each, ...) each(u8, __VA_ARGS__) each(s8, __VA_ARGS__)
#define FOR_REALS(each, ...) each(f32, __VA_ARGS__) each(f64, __VA_ARGS__)

/* For those: an instruction on values of one type, which are a, b and c. */
#define UNARY(type, name, ...) PTX(name "." #type, type, (type a), __VA_ARGS__)
#define BINARY(type, name, ...) PTX(name "." #type, type, (type a, type b), __VA_ARGS__)
#define TERNARY(type, name, ...) PTX(name "." #type, type, (type a, type b, type c), __VA_ARGS__)

/* The comparisons, for a file that defines TEST. */
#define EQUALITIES(type, ...) TEST(type, "eq", a == b) TEST(type, "ne", a < b || b < a)
#define ORDERS(type, lt, le, gt, ge)                                                               \
    TEST(type, lt, a < b) TEST(type, le, a <= b) TEST(type, gt, a > b) TEST(type, ge, a >= b)
#define ORDERS_OR_NAN(type, ...)                                                                   \
    TEST(type, "equ", !(a < b || b < a))                                                           \
    TEST(type, "neu", a != b)                                                                      \
    TEST(type, "ltu", !(a >= b))                                                                   \
    TEST(type, "leu", !(a > b)) TEST(type, "gtu", !(a <= b)) TEST(type, "geu", !(a < b))
#define REAL_TESTS(type, ...)                                                                      \
    EQUALITIES(type)                                                                               \
    ORDERS(type, "lt", "le", "gt", "ge")                                                           \
    ORDERS_OR_NAN(type)                                                                            \
    TEST(type, "num", a == a && b == b) TEST(type, "nan", a != a || b != b)
