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

template <class Value, class Operation>
__KILN_DEVICE Value reduce(const coalesced_group &group, Value value, Operation &&operation)
{
    return __kiln::reduce_lanes(group.__lanes, value, operation);
}

template <unsigned Size, class Value, class Operation>
__KILN_DEVICE Value reduce(const __tile<Size, true> &, Value value, Operation &&operation)
{
    return __kiln::reduce_segment<Size>(value, operation);
}

template <unsigned Size, class Value, class Operation>
__KILN_DEVICE Value reduce(const __tile<Size, false> &tile, Value value, Operation &&operation)
{
    return tile.__fold_warps(__kiln::reduce_segment<32>(value, operation), Size / 32, operation);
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
    value = reduce(group, value, operation);
    if (group.thread_rank() == 0)
        __update(atomic, value, operation);
}

template <class Group, class Atomic, class Value, class Operation>
__KILN_DEVICE __kiln::only_if<__is_class(__decay(Atomic)), void>
reduce_store_async(const Group &group, Atomic &&atomic, Value value, Operation &&operation)
{
    value = reduce(group, value, operation);
    if (group.thread_rank() == 0)
        atomic.store(value);
}

template <class Group, class Result, class Value, class Operation>
__KILN_DEVICE void reduce_store_async(const Group &group, Result *to, Value value,
                                      Operation &&operation)
{
    value = reduce(group, value, operation);
    if (group.thread_rank() == 0)
        *to = value;
}

} // namespace cooperative_groups
