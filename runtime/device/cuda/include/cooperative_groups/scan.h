/* Scans over a tile or a coalesced group, in the order of ranks. */
#pragma once

#include "reduce.h"

namespace cooperative_groups
{

template <class Value> struct __prefixes {
    Value inclusive;
    Value exclusive; /* Not meant for the first thread. */
};

template <class Group, class Value>
__KILN_DEVICE __prefixes<Value> __prefixes_from(const Group &group, Value inclusive)
{
    return { inclusive, group.shfl_up(inclusive, 1) };
}

template <class Value, class Operation>
__KILN_DEVICE __prefixes<Value> __scan(const coalesced_group &group, Value value,
                                       Operation &operation)
{
    return __prefixes_from(group, __scan_lanes<32>(group, value, operation));
}

template <unsigned Size, class Value, class Operation>
__KILN_DEVICE __prefixes<Value> __scan(const __tile<Size, true> &tile, Value value,
                                       Operation &operation)
{
    return __prefixes_from(tile, __scan_lanes<Size>(tile, value, operation));
}

template <unsigned Size, class Value, class Operation>
__KILN_DEVICE __prefixes<Value> __scan(const __tile<Size, false> &tile, Value value,
                                       Operation &operation)
{
    __prefixes<Value> own = __scan(__tile<32>(), value, operation);
    unsigned warp = tile.thread_rank() / 32;
    Value earlier = tile.__fold_warps(own.inclusive, warp, operation);
    if (warp == 0)
        return own;
    return { (Value)operation(own.inclusive, earlier),
             __kiln::lane() == 0 ? earlier : (Value)operation(own.exclusive, earlier) };
}

template <class Group, class Value, class Operation = plus<Value>>
__KILN_DEVICE Value inclusive_scan(const Group &group, Value value, Operation operation = {})
{
    return __scan(group, value, operation).inclusive;
}

/* The first thread gets a zero, whatever the operation. */
template <class Group, class Value, class Operation = plus<Value>>
__KILN_DEVICE Value exclusive_scan(const Group &group, Value value, Operation operation = {})
{
    value = __scan(group, value, operation).exclusive;
    return group.thread_rank() == 0 ? Value{} : value;
}

/* Folds the group's total into `atomic`, and gives every thread what that held before. */
template <class Group, class Atomic, class Value, class Operation>
__KILN_DEVICE Value __update_by_last(const Group &group, Atomic &atomic, Value inclusive,
                                     Operation &operation)
{
    if (group.thread_rank() == group.size() - 1)
        inclusive = __update(atomic, inclusive, operation);
    return group.shfl(inclusive, group.size() - 1);
}

template <class Group, class Atomic, class Value, class Operation = plus<Value>>
__KILN_DEVICE Value inclusive_scan_update(const Group &group, Atomic &&atomic, Value value,
                                          Operation operation = {})
{
    value = __scan(group, value, operation).inclusive;
    return operation(__update_by_last(group, atomic, value, operation), value);
}

template <class Group, class Atomic, class Value, class Operation = plus<Value>>
__KILN_DEVICE Value exclusive_scan_update(const Group &group, Atomic &&atomic, Value value,
                                          Operation operation = {})
{
    __prefixes<Value> own = __scan(group, value, operation);
    Value old = __update_by_last(group, atomic, own.inclusive, operation);
    if (group.thread_rank() > 0)
        return operation(old, own.exclusive);
    /* Within a warp, CUDA combines the old value with the first thread's zero. */
    return group.size() <= 32 ? (Value)operation(old, Value{}) : old;
}

} // namespace cooperative_groups
