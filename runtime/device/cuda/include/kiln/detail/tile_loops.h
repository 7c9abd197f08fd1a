/* The serial loops behind the tile operations. Only one unit of a block runs them, so they bring
 * their own vectors. */
#pragma once

namespace __kiln
{

template <class Element>
constexpr bool fits_vectors = __is_arithmetic(Element) && !__is_same(Element, bool);

/* A cache line's worth, which is one to four of a CPU's registers. */
template <class Element> constexpr unsigned line_width = 64 / sizeof(Element);

template <class Element, unsigned Width>
using vector_of = Element __attribute__((ext_vector_type(Width)));

template <unsigned Width, class Element>
__KILN_DEVICE vector_of<Element, Width> load_vector(const Element *from)
{
    vector_of<Element, Width> vector = {};
    __builtin_memcpy(&vector, from, Width * sizeof(Element));
    return vector;
}

template <unsigned Width, class Element>
__KILN_DEVICE void store_vector(Element *to, vector_of<Element, Width> vector)
{
    __builtin_memcpy(to, &vector, Width * sizeof(Element));
}

/* These three take elements and vectors alike. Like fmin(), the last two ignore a NaN. */
struct add {
    template <class Value> __KILN_DEVICE Value operator()(Value x, Value y) const
    {
        return x + y;
    }
};

struct smaller {
    template <class Value> __KILN_DEVICE Value operator()(Value x, Value y) const
    {
        return y < x || x != x ? y : x;
    }
};

struct larger {
    template <class Value> __KILN_DEVICE Value operator()(Value x, Value y) const
    {
        return x < y || x != x ? y : x;
    }
};

template <class Element, class Operation>
__KILN_DEVICE Element fold_in_order(Element total, const Element *from, unsigned count,
                                    Operation &&operation)
{
    for (unsigned i = 0; i < count; i++)
        total = operation(total, from[i]);
    return total;
}

template <class Element, unsigned Width, class Operation>
__KILN_DEVICE Element fold_vector(vector_of<Element, Width> vector, Operation operation)
{
    if constexpr (Width == 2)
        return operation((Element)vector.x, (Element)vector.y);
    else
        return __kiln::fold_vector<Element, Width / 2>(operation(vector.lo, vector.hi), operation);
}

template <unsigned Count, class Element, class Operation>
__KILN_DEVICE Element fold_in_any_order(const Element *from, Operation operation)
{
    if constexpr (fits_vectors<Element> && Count >= line_width<Element>) {
        constexpr unsigned width = line_width<Element>, whole = Count / width * width;
        vector_of<Element, width> totals = __kiln::load_vector<width>(from);
        for (unsigned i = width; i < whole; i += width)
            totals = operation(totals, __kiln::load_vector<width>(from + i));
        return __kiln::fold_in_order(__kiln::fold_vector<Element, width>(totals, operation),
                                     from + whole, Count - whole, operation);
    } else {
        return __kiln::fold_in_order(from[0], from + 1, Count - 1, operation);
    }
}

/* Zero if nothing equals `value`, which is then a NaN. */
template <class Element>
__KILN_DEVICE unsigned first_index_of(Element value, const Element *from, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (from[i] == value)
            return i;
    return 0;
}

/* Adds to `Width` columns of the listed rows of c, which stay in registers meanwhile. */
template <unsigned Depth, unsigned Columns, unsigned Width, unsigned... Row, class Element>
__KILN_DEVICE void multiply_patch(Element *c, const Element *a, const Element *b)
{
    vector_of<Element, Width> sums[] = { __kiln::load_vector<Width>(c + Row * Columns)... };
#pragma unroll 4
    for (unsigned long k = 0; k < Depth; k++) {
        vector_of<Element, Width> row = __kiln::load_vector<Width>(b + k * Columns);
        ((sums[Row] += a[Row * Depth + k] * row), ...);
    }
    (__kiln::store_vector<Width>(c + Row * Columns, sums[Row]), ...);
}

template <unsigned Rows, unsigned Depth, unsigned Columns, unsigned Width, class Element>
__KILN_DEVICE void multiply_strip(Element *c, const Element *a, const Element *b)
{
#pragma nounroll
    for (unsigned long row = 0; row < Rows / 4 * 4; row += 4)
        __kiln::multiply_patch<Depth, Columns, Width, 0, 1, 2, 3>(c + row * Columns,
                                                                  a + row * Depth, b);
#pragma nounroll
    for (unsigned long row = Rows / 4 * 4; row < Rows; row++)
        __kiln::multiply_patch<Depth, Columns, Width, 0>(c + row * Columns, a + row * Depth, b);
}

template <unsigned Rows, unsigned Depth, unsigned Columns, class Sum, class Left, class Right>
__KILN_DEVICE void multiply(Sum *c, const Left *a, const Right *b)
{
    if constexpr (fits_vectors<Sum> && __is_same(Sum, Left) && __is_same(Sum, Right)) {
        constexpr unsigned width = line_width<Sum>, whole = Columns / width * width;
#pragma nounroll
        for (unsigned long column = 0; column < whole; column += width)
            __kiln::multiply_strip<Rows, Depth, Columns, width>(c + column, a, b + column);
        if constexpr (whole < Columns)
            __kiln::multiply_strip<Rows, Depth, Columns, Columns - whole>(c + whole, a, b + whole);
    } else {
        for (unsigned row = 0; row < Rows; row++)
            for (unsigned k = 0; k < Depth; k++)
                for (unsigned column = 0; column < Columns; column++)
                    c[row * Columns + column] +=
                        (Sum)a[row * Depth + k] * (Sum)b[k * Columns + column];
    }
}

template <class Value> __KILN_DEVICE void exchange(Value &x, Value &y)
{
    Value old = x;
    x = y;
    y = old;
}

/* A heapsort, since it needs no second array. NaNs go last. */
template <class Key, class Swap>
__KILN_DEVICE void sort(const Key *keys, unsigned count, Swap &&swap)
{
    auto precedes = [=](unsigned i, unsigned j) __KILN_FLAT {
        return keys[i] < keys[j] || (keys[j] != keys[j] && keys[i] == keys[i]);
    };
    for (unsigned start = count / 2, end = count; end > 1;) {
        if (start > 0)
            start--;
        else
            swap(0, --end);
        for (unsigned parent = start, child; (child = 2 * parent + 1) < end; parent = child) {
            child += child + 1 < end && precedes(child, child + 1);
            if (!precedes(parent, child))
                break;
            swap(parent, child);
        }
    }
}

} // namespace __kiln
