/* Shuffles and reductions of any trivially copyable value among a warp's lanes.
 * A source lane is plain arithmetic on the caller's, which the simd engine folds to constants. */
#pragma once

namespace __kiln
{

__KILN_DEVICE unsigned lanes_below(unsigned limit)
{
    return (unsigned)((1ull << limit) - 1);
}

/* The lanes of the caller's aligned segment of `width`, a power of two. */
__KILN_DEVICE unsigned segment_lanes(unsigned width)
{
    return width == 32 ? all_lanes : lanes_below(width) << (lane() & -width);
}

/* The lanes of the caller's warp that the block has. */
__KILN_DEVICE unsigned existing_lanes()
{
    return lanes_below(
        __builtin_elementwise_min(block_units() - __kiln_unit_rank() / 32 * 32, 32u));
}

__KILN_DEVICE unsigned rank_among(unsigned lanes)
{
    return __builtin_popcount(lanes & lanes_below(lane()));
}

/* The lane with `rank` others of `lanes` below it; `lanes` must have that many more. */
__KILN_DEVICE unsigned lane_of_rank(unsigned lanes, unsigned rank)
{
    unsigned found = 0;
#pragma unroll
    for (unsigned step = 16; step > 0; step /= 2)
        found += (unsigned)__builtin_popcount(lanes & lanes_below(found + step)) <= rank ? step : 0;
    return found;
}

/* The first `count` of `lanes`, or all of them if they are fewer. */
__KILN_DEVICE unsigned first_lanes(unsigned lanes, unsigned long count)
{
    return count >= (unsigned)__builtin_popcount(lanes)
               ? lanes
               : lanes & lanes_below(lane_of_rank(lanes, count));
}

/* Those of `lanes` whose ranks among them are `first` and the `count` - 1 after it. */
__KILN_DEVICE unsigned lanes_of_ranks(unsigned lanes, unsigned long first, unsigned long count)
{
    return first_lanes(lanes & ~first_lanes(lanes, first), count);
}

__KILN_DEVICE unsigned source_at(unsigned index, unsigned width)
{
    return (lane() & -width) | (index & (width - 1));
}

/* Like a GPU, the next three look at five bits of their operand. */
__KILN_DEVICE unsigned source_up(unsigned delta, unsigned width)
{
    return (lane() & (width - 1)) >= delta % 32 ? lane() - delta % 32 : lane();
}

__KILN_DEVICE unsigned source_down(unsigned delta, unsigned width)
{
    return (lane() & (width - 1)) + delta % 32 < width ? lane() + delta % 32 : lane();
}

__KILN_DEVICE unsigned source_xor(unsigned bits, unsigned width)
{
    return (lane() ^ bits % 32) <= (lane() | (width - 1)) ? lane() ^ bits % 32 : lane();
}

/* Recursion in place of a loop, so that the words are in registers before any unrolling. */
template <unsigned _Count>
__KILN_DEVICE only_if<_Count == 0, void> shuffle_words(unsigned, unsigned *, unsigned)
{
}

template <unsigned _Count>
__KILN_DEVICE only_if<_Count != 0, void> shuffle_words(unsigned lanes, unsigned *words,
                                                       unsigned source)
{
    words[0] = __kiln_warp_shuffle(lanes, words[0], source);
    shuffle_words<_Count - 1>(lanes, words + 1, source);
}

template <class _Value> __KILN_DEVICE _Value shuffle(unsigned lanes, _Value value, unsigned source)
{
    unsigned words[(sizeof(_Value) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    shuffle_words<sizeof words / 4>(lanes, words, source);
    __builtin_memcpy((void *)&value, words, sizeof value);
    return value;
}

template <class _Value> __KILN_DEVICE unsigned match_any(unsigned lanes, _Value value)
{
    static_assert(sizeof(_Value) <= 8, "only values of up to 64 bits can be matched");
    unsigned long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return __kiln_warp_match(lanes, bits);
}

/* Reduces over the caller's segment of `_Width` lanes, all of which take part. */
template <unsigned _Width, class _Value, class _Operation>
__KILN_DEVICE _Value reduce_segment(_Value value, _Operation &&operation)
{
#pragma unroll
    for (unsigned step = _Width / 2; step > 0; step /= 2)
        value = operation(value, __kiln::shuffle(segment_lanes(_Width), value, lane() ^ step));
    return value;
}

/* The same in the same order, where only the `present` lanes of the segment take part. After a
 * step, lanes whose distance is a multiple of it hold the same values, so any of them will do. */
template <unsigned _Width, class _Value, class _Operation>
__KILN_DEVICE _Value reduce_present(unsigned present, _Value value, _Operation &&operation)
{
#pragma unroll
    for (unsigned step = _Width / 2; step > 0; step /= 2) {
        unsigned direct = lane() ^ step;
        unsigned partners = present & all_lanes / lanes_below(2 * step) << direct % (2 * step);
        unsigned source = present >> direct & 1 ? direct
                          : partners            ? __builtin_ctz(partners)
                                                : lane();
        _Value other = __kiln::shuffle(segment_lanes(_Width), value, source);
        if (partners)
            value = operation(value, other);
    }
    return value;
}

/* Reduces over any set of lanes. It is a butterfly too: after each step the lanes of a segment
 * agree, so any one of the neighbouring segment will do as a partner. */
template <class _Value, class _Operation>
__KILN_DEVICE _Value reduce_lanes(unsigned lanes, _Value value, _Operation &&operation)
{
    if (lanes == all_lanes)
        return __kiln::reduce_segment<32>(value, operation);
    for (unsigned step = 1; step < 32; step *= 2) {
        unsigned partners = lanes & lanes_below(step) << ((lane() ^ step) & -step);
        _Value other = __kiln::shuffle(lanes, value, partners ? __builtin_ctz(partners) : lane());
        if (partners)
            value = operation(value, other);
    }
    return value;
}

} // namespace __kiln

/* The four shuffles for one type. `width_parameter` declares `width`, with or without a
 * default. */
#define __KILN_DEFINE_SHUFFLES(specifiers, type, width_parameter)                                  \
    specifiers type __shfl_sync(unsigned lanes, type value, int index, width_parameter)            \
    {                                                                                              \
        return __kiln::shuffle(lanes, value, __kiln::source_at(index, width));                     \
    }                                                                                              \
    specifiers type __shfl_up_sync(unsigned lanes, type value, unsigned delta, width_parameter)    \
    {                                                                                              \
        return __kiln::shuffle(lanes, value, __kiln::source_up(delta, width));                     \
    }                                                                                              \
    specifiers type __shfl_down_sync(unsigned lanes, type value, unsigned delta, width_parameter)  \
    {                                                                                              \
        return __kiln::shuffle(lanes, value, __kiln::source_down(delta, width));                   \
    }                                                                                              \
    specifiers type __shfl_xor_sync(unsigned lanes, type value, int bits, width_parameter)         \
    {                                                                                              \
        return __kiln::shuffle(lanes, value, __kiln::source_xor(bits, width));                     \
    }
