/* nvcuda::wmma: matrices that a warp holds in its registers, and their products. */
#pragma once

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#ifdef __CUDA__
#include "kiln/detail/matrix_moves.h"
#include "kiln/detail/matrix_product.h"

namespace nvcuda
{
namespace wmma
{

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision
{
struct tf32;
}

namespace experimental
{
namespace precision
{
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

} // namespace wmma
} // namespace nvcuda

namespace __kiln
{

/* How a fragment stores its elements, what fills it, what it is loaded from, and the integer that
 * moves an element, or several that share a byte. */
template <class _Format, class _Stored, class _Moved, class _Fill = _Stored,
          class _Loaded = _Stored>
struct fragment_types {
    typedef _Format format;
    typedef _Stored stored;
    typedef _Moved moved;
    typedef _Fill fill;
    typedef _Loaded loaded;
    static constexpr int bits = 8 * sizeof(typename _Format::word) / _Format::per_word;
};

template <class _Element> struct fragment_element;
#define __KILN_ELEMENT(element, ...)                                                               \
    template <> struct fragment_element<element> : fragment_types<__VA_ARGS__> {                   \
    }
__KILN_ELEMENT(__half, f16_format, __half, __UINT16_TYPE__);
__KILN_ELEMENT(__nv_bfloat16, bf16_format, __nv_bfloat16, __UINT16_TYPE__);
__KILN_ELEMENT(nvcuda::wmma::precision::tf32, tf32_format, float, __UINT32_TYPE__);
__KILN_ELEMENT(float, packed_format<32>, float, __UINT32_TYPE__);
__KILN_ELEMENT(int, packed_format<32>, int, __UINT32_TYPE__);
__KILN_ELEMENT(double, f64_format, double, __UINT64_TYPE__);
__KILN_ELEMENT(signed char, s8_format, signed char, __UINT8_TYPE__);
__KILN_ELEMENT(unsigned char, u8_format, unsigned char, __UINT8_TYPE__);
__KILN_ELEMENT(nvcuda::wmma::experimental::precision::s4, s4_format, int, __UINT8_TYPE__, int,
               void);
__KILN_ELEMENT(nvcuda::wmma::experimental::precision::u4, u4_format, unsigned, __UINT8_TYPE__,
               unsigned, void);
__KILN_ELEMENT(nvcuda::wmma::experimental::precision::b1, b1_format, unsigned, __UINT8_TYPE__, bool,
               void);
#undef __KILN_ELEMENT

template <class _Use, int _M, int _N, int _K, class _Element>
struct fragment_shape : fragment_element<_Element> {
    typedef fragment_element<_Element> types;
    static constexpr bool is_left = __is_same(_Use, nvcuda::wmma::matrix_a),
                          is_right = __is_same(_Use, nvcuda::wmma::matrix_b),
                          is_sum = !is_left && !is_right;
    static constexpr bool has_depth_16 =
        _K == 16 && _M * _N == 256 && (_M == 8 || _M == 16 || _M == 32);
    static constexpr bool has_depth_8 = _M == 16 && _N == 16 && _K == 8;
    static constexpr bool is_one_tile = _M == 8 && _N == 8;
    static constexpr bool exists =
        __is_same(_Element, double)  ? is_one_tile && _K == 4
        : __is_same(_Element, float) ? is_sum && (has_depth_16 || has_depth_8)
        : __is_same(_Element, int)
            ? is_sum && (has_depth_16 || (is_one_tile && (_K == 32 || _K == 128)))
        : __is_same(_Element, __half) ? has_depth_16
        : types::bits < 8             ? !is_sum && is_one_tile && _K * types::bits == 128
                                      : !is_sum && (types::bits == 32 ? has_depth_8 : has_depth_16);
    static_assert(exists, "there is no fragment of this use, shape and type");

    static constexpr int rows = is_right ? _K : _M, columns = is_left ? _K : _N;
    static constexpr int distinct = rows * columns / 32; /* Elements in a lane. */
    /* A GPU repeats halves of A and B up to sixteen. */
    static constexpr int elements = __is_same(_Element, __half) && !is_sum ? 16 : distinct;
    static constexpr int per_stored = 8 * sizeof(typename types::stored) / types::bits,
                         per_moved = 8 * sizeof(typename types::moved) / types::bits;

    template <bool _ByColumns>
    using moves = matrix_moves<typename types::moved, rows / (is_right ? per_moved : 1),
                               columns / (is_right ? 1 : per_moved),
                               is_sum ? 8 : 4 * types::format::per_word / per_moved, is_right,
                               _ByColumns, elements / distinct>;
};

/* `satf` makes a result finite. */
__KILN_DEVICE float finite_up_to(float largest, float x)
{
    return x != x ? 0 : x > largest ? largest : x < -largest ? -largest : x;
}

__KILN_DEVICE float widen_sum(const __half &x)
{
    return read_as<_Float16>(&x);
}

template <class _Real> __KILN_DEVICE _Real widen_sum(const _Real &x)
{
    return x;
}

__KILN_DEVICE void narrow_sum(__half &to, float x, bool is_finite)
{
    write_as(&to, 0, binary16::nearest(is_finite ? finite_up_to(65504, x) : x));
}

__KILN_DEVICE void narrow_sum(float &to, float x, bool is_finite)
{
    to = is_finite ? finite_up_to(__FLT_MAX__, x) : x;
}

__KILN_DEVICE void narrow_sum(double &to, double x, bool)
{
    to = x;
}

template <class _Product, int _Count, class _To, class _From>
__KILN_DEVICE void add_product(_To (&to)[_Count], const void *left, const void *right,
                               const _From (&from)[_Count], bool is_finite)
{
    static_assert(_Product::is_real && !__is_same(_To, int) && !__is_same(_From, int),
                  "the accumulator's type does not suit these matrices");
    typename _Product::sum_fragment sums = {};
#pragma unroll
    for (int i = 0; i < _Count; i++)
        sums[i] = __kiln::widen_sum(from[i]);
    sums = _Product::added_to(sums, read_as<typename _Product::left_fragment>(left),
                              read_as<typename _Product::right_fragment>(right));
#pragma unroll
    for (int i = 0; i < _Count; i++)
        __kiln::narrow_sum(to[i], sums[i], is_finite);
}

template <class _Product, int _Count>
__KILN_DEVICE void add_product(int (&to)[_Count], const void *left, const void *right,
                               const int (&from)[_Count], bool saturates)
{
    static_assert(!_Product::is_real, "the accumulator's type does not suit these matrices");
    write_as(to, 0,
             _Product::added_to(read_as<several<int, _Count>>(from),
                                read_as<typename _Product::left_fragment>(left),
                                read_as<typename _Product::right_fragment>(right), saturates));
}

template <int _PerStored, class _Stored, class _Fill>
__KILN_DEVICE only_if<_PerStored == 1, _Stored> repeated(const _Fill &value)
{
    return value;
}

template <int _PerStored, class _Stored, class _Fill>
__KILN_DEVICE only_if<_PerStored != 1, _Stored> repeated(const _Fill &value)
{
    constexpr unsigned mask = (1u << 32 / _PerStored) - 1;
    return (value & mask) * (~0u / mask);
}

} // namespace __kiln

namespace nvcuda
{
namespace wmma
{

template <class _Use, int _M, int _N, int _K, class _Element, class _Layout = void>
struct fragment {
    typedef __kiln::fragment_shape<_Use, _M, _N, _K, _Element> __shape;
    static_assert(__shape::is_sum == __is_same(_Layout, void),
                  "A and B have a layout, and an accumulator has none");
    static_assert(__shape::bits >= 8 || __shape::is_right == __is_same(_Layout, col_major),
                  "with elements under a byte, A is row_major and B is col_major");

    typedef _Element element_type;
    typedef typename __shape::stored storage_element_type;
    enum {
        num_elements = __shape::elements,
        num_storage_elements = __shape::elements / __shape::per_stored
    };

    alignas(__kiln::cell<char[num_storage_elements * sizeof(storage_element_type)]>)
        storage_element_type x[num_storage_elements];
};

template <class _Use, int _M, int _N, int _K, class _Element, class _Layout>
__KILN_DEVICE void fill_fragment(fragment<_Use, _M, _N, _K, _Element, _Layout> &to,
                                 const typename __kiln::fragment_element<_Element>::fill &value)
{
    typedef __kiln::fragment_shape<_Use, _M, _N, _K, _Element> shape;
#pragma unroll
    for (int i = 0; i < shape::elements / shape::per_stored; i++)
        to.x[i] = __kiln::repeated<shape::per_stored, typename shape::stored>(value);
}

template <class _Use, int _M, int _N, int _K, class _Element, class _Layout>
__KILN_DEVICE __kiln::only_if<!__is_same(_Use, accumulator), void>
load_matrix_sync(fragment<_Use, _M, _N, _K, _Element, _Layout> &to,
                 const typename __kiln::fragment_element<_Element>::loaded *matrix, unsigned pitch)
{
    typedef __kiln::fragment_shape<_Use, _M, _N, _K, _Element> shape;
    shape::template moves<__is_same(_Layout, col_major)>::load(to.x, matrix,
                                                               pitch / shape::per_moved);
}

template <int _M, int _N, int _K, class _Element>
__KILN_DEVICE void load_matrix_sync(fragment<accumulator, _M, _N, _K, _Element> &to,
                                    const __kiln::exactly<_Element> *matrix, unsigned pitch,
                                    layout_t layout)
{
    typedef __kiln::fragment_shape<accumulator, _M, _N, _K, _Element> shape;
    if (layout == mem_col_major)
        shape::template moves<true>::load(to.x, matrix, pitch);
    else
        shape::template moves<false>::load(to.x, matrix, pitch);
}

template <int _M, int _N, int _K, class _Element>
__KILN_DEVICE void store_matrix_sync(__kiln::exactly<_Element> *matrix,
                                     const fragment<accumulator, _M, _N, _K, _Element> &from,
                                     unsigned pitch, layout_t layout)
{
    typedef __kiln::fragment_shape<accumulator, _M, _N, _K, _Element> shape;
    if (layout == mem_col_major)
        shape::template moves<true>::store(matrix, pitch, from.x);
    else
        shape::template moves<false>::store(matrix, pitch, from.x);
}

template <int _M, int _N, int _K, class _To, class _From, class _Element, class _LayoutA,
          class _LayoutB>
__KILN_DEVICE void mma_sync(fragment<accumulator, _M, _N, _K, _To> &d,
                            const fragment<matrix_a, _M, _N, _K, _Element, _LayoutA> &a,
                            const fragment<matrix_b, _M, _N, _K, _Element, _LayoutB> &b,
                            const fragment<accumulator, _M, _N, _K, _From> &c, bool satf = false)
{
    typedef typename __kiln::fragment_element<_Element>::format format;
    typedef __kiln::warp_product<format, format, _M, _N, _K> product;
    if (satf || sizeof(_To) < 4 || sizeof(_From) < 4 || !product::add_in_place(d.x, c.x, a.x, b.x))
        __kiln::add_product<product>(d.x, a.x, b.x, c.x, satf);
}

__KILN_DEVICE void
bmma_sync(fragment<accumulator, 8, 8, 128, int> &d,
          const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> &a,
          const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major> &b,
          const fragment<accumulator, 8, 8, 128, int> &c,
          experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
          experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC)
{
    __kiln::write_as(
        d.x, 0,
        __kiln::add_bit_counts<1, 1>(__kiln::read_as<__kiln::several<unsigned, 2>>(c.x), a.x[0],
                                     b.x[0], operation == experimental::bmmaBitOpAND));
}

__KILN_DEVICE float __float_to_tf32(float x)
{
    return __kiln::tf32_format::nearest(x);
}

} // namespace wmma
} // namespace nvcuda
#endif
