/* Moves fragments between memory and a warp's registers. matrix_product.h describes their tiles.
 *
 * One lane moves whole rows, in a function that has no lines. So under the checker the lanes move
 * the rows themselves, at the user's line, and that function works on their copy. */
#pragma once

#include "warp_work.h"

namespace __kiln
{

/* _Rows rows, one after another. Row i is at row_at(first + i). */
template <class _Element, int _Rows, int _Columns> struct joined_rows {
    template <class _RowAt>
    static __KILN_DEVICE several<_Element, _Rows * _Columns> of(_RowAt row_at, int first = 0)
    {
        typedef joined_rows<_Element, _Rows / 2, _Columns> half;
        return picked<_Rows * _Columns, 1, 1, 0>(half::of(row_at, first),
                                                 half::of(row_at, first + _Rows / 2));
    }
};

template <class _Element, int _Columns> struct joined_rows<_Element, 1, _Columns> {
    template <class _RowAt>
    static __KILN_DEVICE several<_Element, _Columns> of(_RowAt row_at, int first)
    {
        return read_as<several<_Element, _Columns>>(row_at(first));
    }
};

template <class _Element> struct pitched_rows {
    _Element *first;
    size_t pitch;

    __KILN_DEVICE _Element *operator()(int row) const
    {
        return first + row * pitch;
    }
};

/* _Rows rows of eight become eight of _Rows. */
template <int _Rows, class _Element>
__KILN_DEVICE several<_Element, 8 * _Rows> transposed(several<_Element, 8 * _Rows> whole)
{
    return picked<8 * _Rows, _Rows, 1, 8>(whole, whole);
}

template <>
__KILN_DEVICE several<__UINT16_TYPE__, 64>
transposed<8, __UINT16_TYPE__>(several<__UINT16_TYPE__, 64> whole)
{
    if (__kiln_vector_bytes() >= 64)
        return picked<64, 8, 1, 8>(whole, whole);
    row_halves rows[] = { picked<16, 8, 32, 1, 0>(whole, whole),
                          picked<16, 8, 32, 1, 8>(whole, whole),
                          picked<16, 8, 32, 1, 16>(whole, whole),
                          picked<16, 8, 32, 1, 24>(whole, whole) };
    auto left = picked<32, 1, 1, 0>(two_columns<0>(rows), two_columns<1>(rows));
    auto right = picked<32, 1, 1, 0>(two_columns<2>(rows), two_columns<3>(rows));
    typedef several<__UINT64_TYPE__, 8> fours;
    return (several<__UINT16_TYPE__, 64>)__builtin_shufflevector(
        (fours)left, (fours)right, 0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15);
}

/* A tile's rows have _Width elements. In memory they are rows too, or else columns. */
template <class _Element, int _Width, bool _Transposed> struct tile_moves {
    typedef several<_Element, _Width> row;

    template <class _RowAt> static __KILN_DEVICE several<_Element, 8 * _Width> load(_RowAt row_at)
    {
        constexpr int rows = _Transposed ? _Width : 8, columns = _Transposed ? 8 : _Width;
        auto whole = joined_rows<_Element, rows, columns>::of(row_at);
        return _Transposed ? transposed<_Width, _Element>(whole) : whole;
    }

    template <class _RowAt> static __KILN_DEVICE void store(_Element *tile, _RowAt row_at)
    {
        static_assert(_Width == 8, "only square tiles are stored");
        if (_Transposed)
            write_as(tile, 0, load(pitched_rows<_Element>{ tile, 8 }));
#pragma unroll
        for (int i = 0; i < 8; i++)
            write_as(row_at(i), 0, read_as<row>(tile, i));
    }
};

/* Where the checker's copy of the rows lies in the warp's memory, after any fragment. */
constexpr int checked_rows_offset = 2048;

/* A matrix of _Rows by _Columns elements, which in memory has rows, or else columns, `pitch` apart.
 * Its tiles are _Width elements wide. A tile of B has its rows along the matrix's columns.
 * Its fragment holds it _Copies times. */
template <class _Element, int _Rows, int _Columns, int _Width, bool _IsRight, bool _ByColumns,
          int _Copies>
struct matrix_moves {
    typedef tile_moves<_Element, _Width, _IsRight != _ByColumns> tile;
    typedef decltype(_Element() | 0u) word; /* Of 32 bits or more. */
    static constexpr int words =
        _Width * sizeof(_Element) / 4 / sizeof(word); /* A lane's words of a tile. */
    static constexpr int tile_rows = _IsRight ? _Width : 8, tile_columns = _IsRight ? 8 : _Width;
    static constexpr int down = _Rows / tile_rows, tiles = down * _Columns / tile_columns;
    static constexpr int line = _ByColumns ? _Rows : _Columns; /* What is contiguous in memory. */
    typedef several<word, tiles * words> fragment;

    static __KILN_DEVICE pitched_rows<_Element> rows_of(int index, _Element *matrix, size_t pitch)
    {
        size_t row = index % down * tile_rows, column = index / down * tile_columns;
        return { matrix + (_ByColumns ? column * pitch + row : row * pitch + column), pitch };
    }

    struct loading {
        static __KILN_DEVICE void run(_Element *registers, _Element *matrix, size_t pitch)
        {
#pragma unroll
            for (int i = 0; i < tiles; i++) {
                auto whole = tile::load(rows_of(i, matrix, pitch));
#pragma unroll
                for (int copy = 0; copy < _Copies; copy++)
                    write_as(registers, copy * tiles + i, whole);
            }
        }
    };

    struct storing {
        static __KILN_DEVICE void run(_Element *registers, _Element *matrix, size_t pitch)
        {
            for (int i = 0; i < tiles; i++)
                tile::store(registers + i * 8 * _Width, rows_of(i, matrix, pitch));
        }
    };

    static __KILN_DEVICE void copy(_Element *to, size_t to_pitch, const _Element *from,
                                   size_t from_pitch)
    {
        for (unsigned i = lane(); i < _Rows * _Columns; i += 32)
            __builtin_memcpy(to + i / line * to_pitch + i % line,
                             from + i / line * from_pitch + i % line, sizeof(_Element));
    }

    static __KILN_DEVICE void load(void *to, const void *matrix, size_t pitch)
    {
        char *memory = begin_warp_work();
        _Element *rows = (_Element *)matrix;
        if (words == 1 && is_in_place<word>(to))
            return once_for_warp<loading>((_Element *)__kiln_interleaved(to), rows, pitch);
        if (__kiln_is_checked()) {
            copy((_Element *)(memory + checked_rows_offset), line, rows, pitch);
            rows = (_Element *)(memory + checked_rows_offset), pitch = line;
        }
        once_for_warp<loading>((_Element *)memory, rows, pitch);
        write_as(to, 0, get_registers<word, _Copies * tiles * words, words>(memory));
    }

    static __KILN_DEVICE void store(void *matrix, size_t pitch, const void *from)
    {
        char *memory = begin_warp_work();
        _Element *rows = (_Element *)(memory + checked_rows_offset);
        put_registers<word, tiles * words, words>(memory, read_as<fragment>(from));
        if (!__kiln_is_checked())
            return once_for_warp<storing>((_Element *)memory, (_Element *)matrix, pitch);
        once_for_warp<storing>((_Element *)memory, rows, (size_t)line);
        copy((_Element *)matrix, pitch, rows, line);
        __kiln_warp_sync(all_lanes);
    }
};

} // namespace __kiln
