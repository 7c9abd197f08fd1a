/* A warp's matrix product, on the fragments that the PTX ISA manual gives for mma.sync.
 *
 * All of them are made of tiles with eight rows, of which lane 4 g + t holds the t-th quarter of
 * row g. A tile of A is one register, with rows along M; so is a tile of B, with rows along N. A
 * tile of the sums has eight columns, and is two registers. Tiles follow each other down a matrix
 * and then across it. */
#pragma once

#include "warp_work.h"

namespace __kiln
{

/* A register of half a warp: four rows of a tile. */
typedef several<unsigned, 16> row_words;
typedef several<float, 16> row_floats;
typedef several<int, 16> row_pairs;

/* The formats of A and B. factor() takes one of so many `factors` out of each register. All reals
 * but doubles are floats exactly, and so are their products. */
template <int _Bits> struct packed_format {
    typedef unsigned word;
    typedef float number;
    static constexpr int per_word = 32 / _Bits, factors = per_word;
    static constexpr bool is_real = true;
};

struct f16_format : packed_format<16> {
    static __KILN_DEVICE row_floats widened(row_halves bits)
    {
        return __builtin_convertvector((several<_Float16, 16>)bits, row_floats);
    }

    static __KILN_DEVICE row_floats factor(row_words words, int index)
    {
        return widened(__builtin_convertvector(words >> 16 * index, row_halves));
    }
};

/* Without AVX-512 it is slow to take a half out of each register, so here a factor is four adjacent
 * halves of each row. */
struct adjacent_f16_format : packed_format<16> {
    static __KILN_DEVICE row_floats factor(row_words words, int index)
    {
        auto halves = (several<unsigned short, 32>)words;
        return f16_format::widened(index ? picked<16, 4, 8, 1, 4>(halves, halves)
                                         : picked<16, 4, 8, 1>(halves, halves));
    }
};

template <class _Format> struct for_narrow_vectors : identity<_Format> {
};
template <> struct for_narrow_vectors<f16_format> : identity<adjacent_f16_format> {
};

struct bf16_format : packed_format<16> {
    static __KILN_DEVICE row_floats factor(row_words words, int index)
    {
        return (row_floats)(words >> 16 * index << 16);
    }
};

struct tf32_format : packed_format<32> {
    static constexpr unsigned ignored_bits = 0x1fff;

    static __KILN_DEVICE row_floats factor(row_words words, int)
    {
        return (row_floats)(words & ~ignored_bits);
    }

    /* Ties go away from zero. */
    static __KILN_DEVICE float nearest(float x)
    {
        unsigned rounded = (bits_as<unsigned>(x) + ignored_bits / 2 + 1) & ~ignored_bits;
        return bits_as<float>(x != x ? __INT_MAX__ & ~ignored_bits : rounded);
    }
};

struct e5m2_format : packed_format<8> {
    static __KILN_DEVICE row_floats factor(row_words words, int index)
    {
        return f16_format::factor(words >> 8 * index << 8, 0);
    }
};

/* A half, but for the exponent's width and bias. Only the NaN carries into the spare bit. */
struct e4m3_format : packed_format<8> {
    static __KILN_DEVICE row_floats factor(row_words words, int index)
    {
        row_words sign = words >> 8 * index & 0x80, size = words >> 8 * index & 0x7f;
        return 256 * f16_format::factor(sign << 8 | (size | ((size + 1) & 0x80)) << 7, 0);
    }
};

/* A factor is a pair of shorts, since CPUs multiply and add those in one instruction. */
template <class _Short, int _Bits> struct integer_format : packed_format<_Bits> {
    typedef int number;
    static constexpr int factors = 16 / _Bits;
    static constexpr bool is_real = false;

    static __KILN_DEVICE row_pairs factor(row_words words, int index)
    {
        auto shorts = (several<unsigned short, 32>)words << (16 - _Bits * (index + 1));
        return (row_pairs)((several<_Short, 32>)shorts >> (16 - _Bits));
    }
};
typedef integer_format<short, 8> s8_format;
typedef integer_format<unsigned short, 8> u8_format;
typedef integer_format<short, 4> s4_format;
typedef integer_format<unsigned short, 4> u4_format;
typedef packed_format<1> b1_format;

struct f64_format {
    typedef double word, number;
    static constexpr int per_word = 1, factors = 1;
    static constexpr bool is_real = true;

    static __KILN_DEVICE several<double, 16> factor(several<double, 16> words, int)
    {
        return words;
    }
};

/* The n-th tile across B gives each factor two vectors, of its even and its odd columns. Each has
 * four columns for each of the factor's four k. */
template <class _Format, class _Factor>
__KILN_DEVICE void unpack_tile(_Format, _Factor *to, int n, const void *tile)
{
    typedef several<typename _Format::word, 16> words;
    words low = read_as<words>(tile, 0), high = read_as<words>(tile, 1);
    words even = picked<16, 4, 1, 8>(low, high), odd = picked<16, 4, 1, 8, 4>(low, high);
#pragma unroll
    for (int e = 0; e < _Format::factors; e++) {
        write_as(to[e], 2 * n, _Format::factor(even, e));
        write_as(to[e], 2 * n + 1, _Format::factor(odd, e));
    }
}

template <class _Factor>
__KILN_DEVICE void unpack_tile(adjacent_f16_format, _Factor *to, int n, const void *tile)
{
    row_halves rows[] = { read_as<row_halves>(tile, 0), read_as<row_halves>(tile, 1),
                          read_as<row_halves>(tile, 2), read_as<row_halves>(tile, 3) };
#pragma unroll
    for (int e = 0; e < 2; e++) {
        row_halves first = e ? two_columns<2>(rows) : two_columns<0>(rows);
        row_halves last = e ? two_columns<3>(rows) : two_columns<1>(rows);
        write_as(to[e], 2 * n, f16_format::widened(picked<16, 8, 16, 1>(first, last)));
        write_as(to[e], 2 * n + 1, f16_format::widened(picked<16, 8, 16, 1, 8>(first, last)));
    }
}

/* A product that is exact needs no fused operation, which some CPUs lack. */
__KILN_DEVICE row_floats multiply_add(row_floats a, row_floats b, row_floats sum)
{
#pragma clang fp contract(on)
    return a * b + sum;
}

__KILN_DEVICE several<double, 16> multiply_add(several<double, 16> a, several<double, 16> b,
                                               several<double, 16> sum)
{
    return __builtin_elementwise_fma(a, b, sum);
}

__KILN_DEVICE several<int, 16> multiply_add(row_pairs a, row_pairs b, several<int, 16> sum)
{
    return sum + __kiln_multiply_pairs(a, b);
}

template <class _Reals> __KILN_DEVICE _Reals add_sums(_Reals a, _Reals b, bool)
{
    return a + b;
}

template <int _Count>
__KILN_DEVICE several<int, _Count> add_sums(several<int, _Count> a, several<int, _Count> b,
                                            bool saturates)
{
    typedef several<unsigned, _Count> wrapping;
    return saturates ? __builtin_elementwise_add_sat(a, b)
                     : (several<int, _Count>)((wrapping)a + (wrapping)b);
}

/* sums += A B, where A has _Rows rows and _Depth columns, and B has _Columns columns.
 *
 * A vector is a register of half a warp: a band of four rows, with four columns of each. So the
 * sums stay as the lanes hold them. For each k, a band's elements of A are spread over their rows,
 * and four elements of B are repeated for each row. */
template <class _Left, class _Right, int _Rows, int _Columns, int _Depth> struct warp_product {
    typedef typename _Left::word word;
    typedef typename _Left::number number;
    typedef several<word, 16> words;
    typedef several<number, 16> numbers;

    static constexpr bool is_real = _Left::is_real;
    /* Doubles are one chain of fused operations. Other sums meet only the finished product, which
     * saves moving them. */
    static constexpr bool is_chain = sizeof(number) == 8;

    /* In tiles. */
    static constexpr int per_word = _Left::per_word, down = _Rows / 8, across = _Columns / 8,
                         deep = _Depth / (4 * per_word);
    static constexpr int factors = _Left::factors;
    static constexpr int bands = 2 * down, quarters = 2 * across; /* Of the sums. */

    typedef several<word, down * deep> left_fragment;
    typedef several<word, deep * across> right_fragment;
    typedef several<number, 2 * down * across> sum_fragment;

    typedef number right_values[deep][factors][quarters][4][4];

    struct workspace {
        right_values unpacked;
        word left[down * deep][32], right[deep * across][32];
        number sums[2 * down * across][32];
    };
    static_assert(sizeof(workspace) <= warp_memory_bytes, "the product is too large");

    /* Registers side by side. Without `from`, `to` gets the product alone. */
    struct operands {
        void *to;
        const void *from, *left;
        right_values &right;
    };

    static __KILN_DEVICE void unpack_right(right_values &to, const void *right)
    {
#pragma unroll
        for (int i = 0; i < deep * across; i++) {
            int k = i / across, n = i % across;
            __kiln::unpack_tile(_Right(), to[k], n, (const word *)right + 32 * (n * deep + k));
        }
    }

    /* Halves take their factors in turns: k then ascends, as for adjacent_f16_format, and every CPU
     * gives the same bits. */
    static constexpr int together = __is_same(_Left, f16_format) ? factors : 1;

    template <int _Member, int _Bands>
    static __KILN_DEVICE void add_step(numbers *sums, const numbers (&left)[together][_Bands],
                                       const number (*right)[quarters][4][4])
    {
#pragma unroll
        for (int i = 0; i < together * _Bands * quarters; i++) {
            int e = i / quarters / _Bands, band = i / quarters % _Bands, quarter = i % quarters;
            auto four = read_as<several<number, 4>>(right[e][quarter], _Member);
            numbers &sum = sums[band * quarters + quarter];
            sum = multiply_add(picked<16, 4, 4, 0, _Member>(left[e][band], left[e][band]),
                               picked<16, 4, 0, 1>(four, four), sum);
        }
    }

    /* Where the i-th vector of the bands from `top` on lies among the sums. */
    static __KILN_DEVICE unsigned place_of(unsigned top, int i)
    {
        unsigned band = top + i / quarters, quarter = i % quarters;
        return (quarter / 2 * down + band / 2) * 4 + quarter % 2 * 2 + band % 2;
    }

    template <int _Bands> static __KILN_DEVICE void multiply_bands(operands at, unsigned top)
    {
        numbers sums[_Bands * quarters], left[together][_Bands];
#pragma unroll
        for (int i = 0; i < _Bands * quarters; i++)
            sums[i] = is_chain ? read_as<numbers>(at.from, place_of(top, i)) : -numbers();
#pragma unroll
        for (int k = 0; k < deep; k++) {
#pragma unroll
            for (int e = 0; e < factors; e += together) {
#pragma unroll
                for (int i = 0; i < together * _Bands; i++)
                    left[i / _Bands][i % _Bands] = _Left::factor(
                        read_as<words>(at.left, k * bands + top + i % _Bands), e + i / _Bands);
                add_step<0>(sums, left, at.right[k] + e);
                add_step<1>(sums, left, at.right[k] + e);
                add_step<2>(sums, left, at.right[k] + e);
                add_step<3>(sums, left, at.right[k] + e);
            }
        }
        if (!is_chain && at.from) {
#pragma unroll
            for (int i = 0; i < _Bands * quarters; i++)
                sums[i] = add_sums(read_as<numbers>(at.from, place_of(top, i)), sums[i], false);
        }
#pragma unroll
        for (int i = 0; i < _Bands * quarters; i++)
            write_as(at.to, place_of(top, i), sums[i]);
    }

    /* With `_Bytes` of sums at a time, which should be half of the CPU's registers. */
    template <int _Bytes> static __KILN_DEVICE void multiply(operands at, const void *right)
    {
        unpack_right(at.right, right);
        constexpr int fitting = _Bytes / sizeof(numbers) / quarters;
        constexpr int at_once = fitting > bands ? bands : fitting > 0 ? fitting : 1;
#pragma nounroll
        for (unsigned top = 0; top < bands; top += at_once)
            multiply_bands<at_once>(at, top);
    }

    static __KILN_DEVICE void run(workspace *memory, void *to, void *from, void *left, void *right)
    {
        typedef warp_product<typename for_narrow_vectors<_Left>::type,
                             typename for_narrow_vectors<_Right>::type, _Rows, _Columns, _Depth>
            narrow;
        if (__kiln_vector_bytes() >= 64)
            multiply<16 * 64>({ to, from, left, memory->unpacked }, right);
        else
            narrow::template multiply<8 * 32>({ to, from, left, memory->unpacked }, right);
    }

    static __KILN_DEVICE sum_fragment added_to(sum_fragment sums, left_fragment left,
                                               right_fragment right, bool saturates = false)
    {
        workspace *at = (workspace *)begin_warp_work();
        put_registers<word, down * deep>(at->left, left);
        put_registers<word, deep * across>(at->right, right);
        if (is_chain)
            put_registers<number, 2 * down * across>(at->sums, sums);
        once_for_warp<warp_product>(at, (void *)at->sums, (void *)(is_chain ? at->sums : nullptr),
                                    (void *)at->left, (void *)at->right);
        sum_fragment result = get_registers<number, 2 * down * across>(at->sums);
        return is_chain ? result : add_sums(sums, result, saturates);
    }

    /* The same on fragments in private memory, with no copies. Fails unless the engine keeps all of
     * them side by side. */
    static __KILN_DEVICE bool add_in_place(void *to, const void *from, const void *left,
                                           const void *right)
    {
        if (!is_in_place<word>(to) || !is_in_place<word>(from) || !is_in_place<word>(left) ||
            !is_in_place<word>(right))
            return false;
        once_for_warp<warp_product>((workspace *)begin_warp_work(), __kiln_interleaved(to),
                                    __kiln_interleaved(from), __kiln_interleaved(left),
                                    __kiln_interleaved(right));
        return true;
    }
};

/* For single bits, with eight columns: sums += the count of a & b, or of a ^ b. */
template <int _Down, int _Deep>
__KILN_DEVICE several<unsigned, 2 * _Down>
add_bit_counts(several<unsigned, 2 * _Down> sums, several<unsigned, _Down * _Deep> left,
               several<unsigned, _Deep> right, bool is_and)
{
    require_whole_warp();
#pragma unroll
    for (int j = 0; j < 4 * _Deep; j++) {
#pragma unroll
        for (int i = 0; i < 2 * _Down; i++) {
            unsigned row = lane() / 4, column = lane() % 4 * 2 + i % 2;
            unsigned a =
                __kiln_warp_shuffle(all_lanes, left[j / 4 * _Down + i / 2], 4 * row + j % 4);
            unsigned b = __kiln_warp_shuffle(all_lanes, right[j / 4], 4 * column + j % 4);
            sums[i] += __builtin_popcount(is_and ? a & b : a ^ b);
        }
    }
    return sums;
}

} // namespace __kiln
