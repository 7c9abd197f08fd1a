/* SIMD in a word. Each operation is written once, on ints that hold a byte or a half word. */

template <class Part> static __device__ int saturate(int x)
{
    constexpr int values = 1 << 8 * sizeof(Part), lowest = (Part)-1 < 0 ? -values / 2 : 0;
    return min(max(x, lowest), lowest + values - 1);
}

/* The results are added up if `Sum`, and otherwise put back in their places. */
template <class Part, bool Sum, class Operation>
static __device__ unsigned for_parts(unsigned x, unsigned y, Operation operation)
{
    constexpr unsigned bits = 8 * sizeof(Part);
    unsigned result = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        unsigned part = operation((Part)(x >> shift), (Part)(y >> shift));
        result += Sum ? part : (part & ((1u << bits) - 1)) << shift;
    }
    return result;
}

#define UNARY_OF(name, type, expression)                                                           \
    __device__ unsigned name(unsigned x)                                                           \
    {                                                                                              \
        using part = type;                                                                         \
        return for_parts<part, false>(x, 0, [](int a, int) { return expression; });                \
    }
#define BINARY_OF(name, type, sum, expression)                                                     \
    __device__ unsigned name(unsigned x, unsigned y)                                               \
    {                                                                                              \
        using part = type;                                                                         \
        return for_parts<part, sum>(x, y, [](int a, int b) { return expression; });                \
    }
#define UNARY(name, expression)                                                                    \
    UNARY_OF(__v##name##2, short, expression) UNARY_OF(__v##name##4, signed char, expression)
#define BINARY(name, sign, sum, expression)                                                        \
    BINARY_OF(__v##name##2, sign short, sum, expression)                                           \
    BINARY_OF(__v##name##4, sign char, sum, expression)
#define BY_SIGN(name, sum, expression)                                                             \
    BINARY(name##s, signed, sum, expression) BINARY(name##u, unsigned, sum, expression)
#define TESTS(name, truth)                                                                         \
    BINARY(name##eq, signed, false, a == b ? truth : 0)                                            \
    BINARY(name##ne, signed, false, a != b ? truth : 0)                                            \
    BY_SIGN(name##ge, false, a >= b ? truth : 0)                                                   \
    BY_SIGN(name##gt, false, a > b ? truth : 0)                                                    \
    BY_SIGN(name##le, false, a <= b ? truth : 0)                                                   \
    BY_SIGN(name##lt, false, a < b ? truth : 0)

UNARY(abs, abs(a))
UNARY(absss, saturate<part>(abs(a)))
UNARY(neg, -a)
UNARY(negss, saturate<part>(-a))
BINARY(add, signed, false, a + b)
BINARY(addss, signed, false, saturate<part>(a + b))
BINARY(addus, unsigned, false, saturate<part>(a + b))
BINARY(sub, signed, false, a - b)
BINARY(subss, signed, false, saturate<part>(a - b))
BINARY(subus, unsigned, false, saturate<part>(a - b))
BINARY(haddu, unsigned, false, (a + b) >> 1)
BY_SIGN(absdiff, false, abs(a - b))
BY_SIGN(avg, false, (a + b + (a + b >= 0)) >> 1)
BY_SIGN(max, false, max(a, b))
BY_SIGN(min, false, min(a, b))
BY_SIGN(sad, true, abs(a - b))
TESTS(cmp, -1)
TESTS(set, 1)

static __device__ unsigned add_words(unsigned a, unsigned b)
{
    return a + b;
}

#define EXTREMES(name, tag, word, pick, add)                                                       \
    __device__ word __vi##name##3_##tag(word a, word b, word c)                                    \
    {                                                                                              \
        return pick(pick(a, b), c);                                                                \
    }                                                                                              \
    __device__ word __viadd##name##_##tag(word a, word b, word c)                                  \
    {                                                                                              \
        return pick((word)add(a, b), c);                                                           \
    }
#define RECTIFIED(name, tag, word, pick, larger)                                                   \
    __device__ word __vi##name##_##tag##_relu(word a, word b)                                      \
    {                                                                                              \
        return larger(pick(a, b), 0);                                                              \
    }                                                                                              \
    __device__ word __vi##name##3_##tag##_relu(word a, word b, word c)                             \
    {                                                                                              \
        return larger(__vi##name##3_##tag(a, b, c), 0);                                            \
    }                                                                                              \
    __device__ word __viadd##name##_##tag##_relu(word a, word b, word c)                           \
    {                                                                                              \
        return larger(__viadd##name##_##tag(a, b, c), 0);                                          \
    }
/* The flags say where the first operand was chosen, as it is in a tie. */
#define EXTREMES_BY_SIGN(name, sign, word)                                                         \
    EXTREMES(name, sign##32, word, name, add_words)                                                \
    EXTREMES(name, sign##16x2, unsigned, __v##name##sign##2, __vadd2)                              \
    __device__ word __vib##name##_##sign##32(word a, word b, bool *first)                          \
    {                                                                                              \
        *first = name(a, b) == a;                                                                  \
        return name(a, b);                                                                         \
    }                                                                                              \
    __device__ unsigned __vib##name##_##sign##16x2(unsigned a, unsigned b, bool *high, bool *low)  \
    {                                                                                              \
        unsigned result = __v##name##sign##2(a, b);                                                \
        *high = (result ^ a) >> 16 == 0;                                                           \
        *low = (result ^ a) << 16 == 0;                                                            \
        return result;                                                                             \
    }
#define ALL_EXTREMES(name)                                                                         \
    EXTREMES_BY_SIGN(name, s, int)                                                                 \
    EXTREMES_BY_SIGN(name, u, unsigned)                                                            \
    RECTIFIED(name, s32, int, name, max)                                                           \
    RECTIFIED(name, s16x2, unsigned, __v##name##s2, __vmaxs2)
ALL_EXTREMES(max)
ALL_EXTREMES(min)
