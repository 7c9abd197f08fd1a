/* Reductions over a tile or a coalesced group. Every thread gets the result. */
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups
{

#define __KILN_OPERATION(name, expression)                                                         \
    template <class Value> struct name {                                                           \
        __KILN_DEVICE Value operator()(Value x, Value y) const                                     \
        {                                                                                          \
            return expression;                                                                     \
        }                                                                                          \
    };
__KILN_OPERATION(plus, x + y)
__KILN_OPERATION(less, y < x ? y : x)
__KILN_OPERATION(greater, x < y ? y : x)
__KILN_OPERATION(bit_and, (x & y))
__KILN_OPERATION(bit_or, x | y)
__KILN_OPERATION(bit_xor, x ^ y)
#undef __KILN_OPERATION

/* Whether a GPU has an instruction for the reduction, which leaves out the lanes that do not exist
 * or have returned. */
template <class Operation> struct __skips_absent {
    static constexpr bool value = false;
};
#define __KILN_SKIPS_ABSENT(name)                                                                  \
    template <class Value> struct __skips_absent<name<Value>> {                                    \
        static constexpr bool value = __is_integral(Value) && sizeof(Value) <= 4;                  \
    };
__KILN_SKIPS_ABSENT(plus)
__KILN_SKIPS_ABSENT(less)
__KILN_SKIPS_ABSENT(greater)
__KILN_SKIPS_ABSENT(bit_and)
__KILN_SKIPS_ABSENT(bit_or)
__KILN_SKIPS_ABSENT(bit_xor)
#undef __KILN_SKIPS_ABSENT

/* As in CUDA, the first operand is what a thread has so far, and the second what came before. */
template <unsigned Most, class Group, class Value, class Operation>
__KILN_DEVICE Value __scan_lanes(const Group &group, Value value, Operation &operation)
{
#pragma unroll
    for (unsigned step = 1; step < Most; step *= 2) {
        Value earlier = group.shfl_up(value, step);
        if (group.thread_rank() >= step)
            value = operation(value, earlier);
    }
    return value;
}

/* The order is CUDA's, for it decides a float's last bits and which of two equal values wins. */
template <class Value, class Operation>
__KILN_DEVICE Value reduce(const coalesced_group &group, Value value, Operation &&operation)
{
    if (__skips_absent<__decay(Operation)>::value)
        return __kiln::reduce_lanes(group.__lanes, value, operation);
    if (group.__lanes == __kiln::all_lanes)
        return __kiln::reduce_segment<32>(value, operation);
    return group.shfl(__scan_lanes<32>(group, value, operation), group.size() - 1);
}

template <unsigned Size, class Value, class Operation>
__KILN_DEVICE Value reduce(const __tile<Size, true> &tile, Value value, Operation &&operation)
{
    if (__skips_absent<__decay(Operation)>::value)
        return __kiln::reduce_lanes<Size>(__kiln_warp_ballot(tile.__lanes, true), value, operation);
    return __kiln::reduce_segment<Size>(value, operation);
}

template <unsigned Size, class Value, class Operation>
__KILN_DEVICE Value reduce(const __tile<Size, false> &tile, Value value, Operation &&operation)
{
    return tile.__fold_warps(__kiln::reduce_segment<32>(value, operation), Size / 32,
                             [&](Value later, Value earlier)
                                 __KILN_FLAT { return operation(earlier, later); });
}

/* Applies an operation to a cuda::atomic or cuda::atomic_ref, and gives the old value. */
#define __KILN_UPDATE(name, member)                                                                \
    template <class Atomic, class Value, class Operand>                                            \
    __KILN_DEVICE Value __update(Atomic &atomic, Value value, name<Operand>)                       \
    {                                                                                              \
        return atomic.member(value);                                                               \
    }
__KILN_UPDATE(plus, fetch_add)
__KILN_UPDATE(less, fetch_min)
__KILN_UPDATE(greater, fetch_max)
__KILN_UPDATE(bit_and, fetch_and)
__KILN_UPDATE(bit_or, fetch_or)
__KILN_UPDATE(bit_xor, fetch_xor)
#undef __KILN_UPDATE

template <class Group, class Atomic, class Value, class Operation>
__KILN_DEVICE void reduce_update_async(const Group &group, Atomic &&atomic, Value value,
                                       Operation &&operation)
{
    value = cooperative_groups::reduce(group, value, operation);
    if (group.thread_rank() == 0)
        __update(atomic, value, operation);
}

template <class Group, class Atomic, class Value, class Operation>
__KILN_DEVICE __kiln::only_if<__is_class(__decay(Atomic)), void>
reduce_store_async(const Group &group, Atomic &&atomic, Value value, Operation &&operation)
{
    value = cooperative_groups::reduce(group, value, operation);
    if (group.thread_rank() == 0)
        atomic.store(value);
}

template <class Group, class Result, class Value, class Operation>
__KILN_DEVICE void reduce_store_async(const Group &group, Result *to, Value value,
                                      Operation &&operation)
{
    value = cooperative_groups::reduce(group, value, operation);
    if (group.thread_rank() == 0)
        *to = value;
}

} // namespace cooperative_groups
