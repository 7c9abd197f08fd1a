/* Tiles: small arrays that a block shares and works on as a whole. See docs/tiles.md.
 *
 * An operation is a block barrier at which one unit does all the work, so it costs no further
 * synchronisation and its result does not depend on the block's size. */
#pragma once

#include "detail/collective.h"
#include "detail/tile_loops.h"

namespace kiln
{

/* tile<float, 256> is one row; tile<float, 16, 32> is 16 rows of 32. Declare it __shared__. */
template <class Element, unsigned First, unsigned Second = 0> struct alignas(64) tile {
    static_assert(First > 0, "a tile has at least one element");

    using element = Element;
    static constexpr unsigned rows = Second ? First : 1, columns = Second ? Second : First;
    static constexpr unsigned size = rows * columns;

    __KILN_DEVICE Element &operator[](unsigned index)
    {
        return data[index];
    }

    __KILN_DEVICE const Element &operator[](unsigned index) const
    {
        return data[index];
    }

    __KILN_DEVICE Element &operator()(unsigned row, unsigned column)
    {
        return data[row * columns + column];
    }

    __KILN_DEVICE const Element &operator()(unsigned row, unsigned column) const
    {
        return data[row * columns + column];
    }

    Element data[size];
};

/* An array in global memory, with the bounds that loads and stores keep to. */
template <class Element> struct view {
    __KILN_DEVICE view(Element *first, long count) : view(first, 1, count)
    {
    }

    __KILN_DEVICE view(Element *first, long row_count, long column_count)
        : view(first, row_count, column_count, column_count)
    {
    }

    __KILN_DEVICE view(Element *first, long row_count, long column_count, long row_pitch)
        : data(first), rows(row_count), columns(column_count), pitch(row_pitch)
    {
    }

    Element *data;
    long rows, columns;
    long pitch; /* In elements. */
};

template <class Element, class... Extents> view(Element *, Extents...) -> view<Element>;

/* The place of a tile's first element in a view: `column`, or `{ row, column }`. */
struct offset {
    __KILN_DEVICE offset(long at = 0) : offset(0, at)
    {
    }

    template <class Row, class Column>
    __KILN_DEVICE offset(Row at_row, Column at_column) : row(at_row), column(at_column)
    {
    }

    long row, column;
};

/* Running once --------------------------------------------------------------------------------- */

template <class Element, unsigned First, unsigned Second>
__KILN_DEVICE unsigned long __digest(const tile<Element, First, Second> &t)
{
    return (unsigned long)&t;
}

template <class Element> __KILN_DEVICE unsigned long __digest(const view<Element> &array)
{
    return (unsigned long)array.data + ((array.rows << 42) ^ (array.columns << 21) ^ array.pitch);
}

__KILN_DEVICE unsigned long __digest(offset at)
{
    return ((unsigned long)at.row << 32) + at.column;
}

/* One unit's operands stand for all, so a difference must not pass unnoticed. A tile that is not
 * shared shows as one too: each unit's has another address. */
template <class Body, class... Operands>
__KILN_DEVICE auto __ask_once(Body &&body, const Operands &...operands)
{
    struct outcome {
        decltype(body()) result;
        unsigned long digest;
    };
    unsigned long digest = 0;
    ((digest = digest * 33 + __digest(operands)), ...);
    outcome common =
        __kiln::once_for_all<outcome>([&]() __KILN_FLAT { return outcome{ body(), digest }; });
    if (common.digest != digest)
        __kiln_assert_failed(
            "tiles are __shared__, and all units pass the same tiles, views and offsets");
    return common.result;
}

template <class Body, class... Operands>
__KILN_DEVICE void __do_once(Body &&body, const Operands &...operands)
{
    __ask_once([&]() __KILN_FLAT { return body(), false; }, operands...);
}

/* Calls `inside(index, element)` where the tile at `at` covers the view, and `outside(index)` for
 * the rest of the tile. */
template <class Tile, class Element, class Inside, class Outside>
__KILN_DEVICE void __overlay(const view<Element> &array, offset at, Inside &&inside,
                             Outside &&outside)
{
    for (long row = 0; row < Tile::rows; row++) {
        bool covers = at.row + row >= 0 && at.row + row < array.rows;
        long first = (at.row + row) * array.pitch + at.column;
        for (long column = 0; column < Tile::columns; column++) {
            if (covers && at.column + column >= 0 && at.column + column < array.columns)
                inside(row * Tile::columns + column, array.data[first + column]);
            else
                outside(row * Tile::columns + column);
        }
    }
}

template <class Tile, class Element>
__KILN_DEVICE bool __copies_whole_rows(const view<Element> &array, offset at)
{
    return __is_same(const Element, const typename Tile::element) && at.row >= 0 &&
           at.column >= 0 && at.row <= array.rows - Tile::rows &&
           at.column <= array.columns - Tile::columns;
}

template <class Tile>
__KILN_DEVICE void __copy_rows(void *to, long to_pitch, const void *from, long from_pitch)
{
    using element = typename Tile::element;
    for (long row = 0; row < Tile::rows; row++)
        __builtin_memcpy((element *)to + row * to_pitch, (const element *)from + row * from_pitch,
                         Tile::columns * sizeof(element));
}

/* Loads and stores ----------------------------------------------------------------------------- */

/* Elements that lie outside the view become `padding`. */
template <class Tile, class Element>
__KILN_DEVICE void tile_load(Tile &to, const view<Element> &from, offset at = {},
                             typename Tile::element padding = {})
{
    __do_once(
        [&]() __KILN_FLAT {
            if (__copies_whole_rows<Tile>(from, at))
                __copy_rows<Tile>(to.data, Tile::columns,
                                  from.data + at.row * from.pitch + at.column, from.pitch);
            else
                __overlay<Tile>(
                    from, at, [&](long i, Element &value) __KILN_FLAT { to.data[i] = value; },
                    [&](long i) __KILN_FLAT { to.data[i] = padding; });
        },
        to, from, at);
}

/* Elements that lie outside the view are left out. */
template <class Element, class Tile>
__KILN_DEVICE void tile_store(const view<Element> &to, const Tile &from, offset at = {})
{
    __do_once(
        [&]() __KILN_FLAT {
            if (__copies_whole_rows<Tile>(to, at))
                __copy_rows<Tile>(to.data + at.row * to.pitch + at.column, to.pitch, from.data,
                                  Tile::columns);
            else
                __overlay<Tile>(
                    to, at, [&](long i, Element &value) __KILN_FLAT { value = from.data[i]; },
                    [](long) __KILN_FLAT {});
        },
        to, from, at);
}

template <class Element, class Tile>
__KILN_DEVICE void tile_atomic_add(const view<Element> &to, const Tile &from, offset at = {})
{
    __do_once(
        [&]() __KILN_FLAT {
            __overlay<Tile>(
                to, at,
                [&](long i, Element &sum) __KILN_FLAT { atomicAdd(&sum, (Element)from.data[i]); },
                [](long) __KILN_FLAT {});
        },
        to, from, at);
}

/* Element by element --------------------------------------------------------------------------- */

/* to[i] = function(from[i]...). `to` may be one of the others. */
template <class Tile, class Function, class... Sources>
__KILN_DEVICE void tile_map(Tile &to, Function &&function, const Sources &...from)
{
    static_assert(((Sources::rows == Tile::rows && Sources::columns == Tile::columns) && ...),
                  "the tiles differ in shape");
    __do_once(
        [&]() __KILN_FLAT {
            for (long i = 0; i < Tile::size; i++)
                to.data[i] = function(from.data[i]...);
        },
        to, from...);
}

template <class Tile> __KILN_DEVICE void tile_fill(Tile &to, typename Tile::element value)
{
    kiln::tile_map(to, [&]() __KILN_FLAT { return value; });
}

template <class Tile> __KILN_DEVICE unsigned __own_index()
{
    if (__kiln::block_units() > Tile::size)
        __kiln_assert_failed("the tile has an element for each unit");
    return __kiln_unit_rank();
}

/* Each unit gives the element at its rank. Those of units that have returned, or that the block
 * does not have, become `padding`. */
template <class Tile>
__KILN_DEVICE void tile_from_units(Tile &to, typename Tile::element value,
                                   typename Tile::element padding = {})
{
    kiln::tile_fill(to, padding);
    to.data[__own_index<Tile>()] = value;
}

/* The element at the caller's rank. This alone is no barrier. */
template <class Tile> __KILN_DEVICE typename Tile::element tile_to_units(const Tile &from)
{
    return from.data[__own_index<Tile>()];
}

/* A square tile may be its own source. */
template <class Tile, class Source> __KILN_DEVICE void tile_transpose(Tile &to, const Source &from)
{
    static_assert(Tile::rows == Source::columns && Tile::columns == Source::rows,
                  "the shapes are not each other's transpose");
    __do_once(
        [&]() __KILN_FLAT {
            bool in_place = (const void *)&to == &from;
            for (long row = 0; row < Tile::rows; row++)
                for (long column = 0; column < (in_place ? row : Tile::columns); column++)
                    if (in_place)
                        __kiln::exchange(to(row, column), to(column, row));
                    else
                        to(row, column) = from(column, row);
        },
        to, from);
}

/* Reductions ----------------------------------------------------------------------------------- */

/* Folds the elements from first to last. */
template <class Tile, class Operation>
__KILN_DEVICE typename Tile::element tile_reduce(const Tile &from, Operation &&operation)
{
    return __ask_once(
        [&]() __KILN_FLAT {
            return __kiln::fold_in_order(from[0], from.data + 1, Tile::size - 1, operation);
        },
        from);
}

#define __KILN_REDUCTION(name, operation)                                                          \
    template <class Tile> __KILN_DEVICE typename Tile::element name(const Tile &from)              \
    {                                                                                              \
        return __ask_once(                                                                         \
            [&]() __KILN_FLAT {                                                                    \
                return __kiln::fold_in_any_order<Tile::size>(from.data, operation);                \
            },                                                                                     \
            from);                                                                                 \
    }
__KILN_REDUCTION(tile_sum, __kiln::add{})
__KILN_REDUCTION(tile_min, __kiln::smaller{})
__KILN_REDUCTION(tile_max, __kiln::larger{})
#undef __KILN_REDUCTION

template <class Tile, class Choice>
__KILN_DEVICE unsigned __index_of_extreme(const Tile &from, Choice choice)
{
    return __ask_once(
        [&]() __KILN_FLAT {
            return __kiln::first_index_of(__kiln::fold_in_any_order<Tile::size>(from.data, choice),
                                          from.data, Tile::size);
        },
        from);
}

/* Of equal elements, the first. */
template <class Tile> __KILN_DEVICE unsigned tile_argmin(const Tile &from)
{
    return __index_of_extreme(from, __kiln::smaller{});
}

template <class Tile> __KILN_DEVICE unsigned tile_argmax(const Tile &from)
{
    return __index_of_extreme(from, __kiln::larger{});
}

/* Scans and sorts, in place -------------------------------------------------------------------- */

/* Both scans return the total. */
template <class Tile, class Operation = __kiln::add>
__KILN_DEVICE typename Tile::element tile_scan_inclusive(Tile &t, Operation operation = {})
{
    return __ask_once(
        [&]() __KILN_FLAT {
            typename Tile::element total = t[0];
            for (long i = 1; i < Tile::size; i++)
                t.data[i] = total = operation(total, t.data[i]);
            return total;
        },
        t);
}

template <class Tile, class Operation = __kiln::add>
__KILN_DEVICE typename Tile::element tile_scan_exclusive(Tile &t, typename Tile::element first = {},
                                                         Operation operation = {})
{
    return __ask_once(
        [&]() __KILN_FLAT {
            typename Tile::element total = first;
            for (long i = 0; i < Tile::size; i++) {
                typename Tile::element next = operation(total, t.data[i]);
                t.data[i] = total;
                total = next;
            }
            return total;
        },
        t);
}

/* Into ascending order of `keys`, with NaNs last. Each tile of `values` is permuted likewise. */
template <class Keys, class... Values> __KILN_DEVICE void tile_sort(Keys &keys, Values &...values)
{
    static_assert(((Values::size == Keys::size) && ...), "the tiles differ in size");
    __do_once(
        [&]() __KILN_FLAT {
            __kiln::sort(keys.data, Keys::size, [&](unsigned i, unsigned j) __KILN_FLAT {
                __kiln::exchange(keys[i], keys[j]);
                (__kiln::exchange(values[i], values[j]), ...);
            });
        },
        keys, values...);
}

/* Matrices ------------------------------------------------------------------------------------- */

/* c += a b, computed in c's type. */
template <class Sum, class Left, class Right>
__KILN_DEVICE void tile_matmul(Sum &c, const Left &a, const Right &b)
{
    static_assert(Left::columns == Right::rows && Sum::rows == Left::rows &&
                      Sum::columns == Right::columns,
                  "the shapes do not fit c += a b");
    if ((const void *)&c == &a || (const void *)&c == &b)
        __kiln_assert_failed("tile_matmul's sum is not one of its factors");
    __do_once(
        [&]() __KILN_FLAT {
            __kiln::multiply<Sum::rows, Left::columns, Sum::columns>(c.data, a.data, b.data);
        },
        c, a, b);
}

} // namespace kiln
