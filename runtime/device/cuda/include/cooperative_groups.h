/* Cooperative groups, after the CUDA C++ Programming Guide. */
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#ifdef __CUDA__
#include "kiln/detail/cg_levels.h"
#include "kiln/detail/cg_tiles.h"

namespace cooperative_groups
{

template <class Group> __KILN_DEVICE void sync(const Group &group)
{
    group.sync();
}

template <class Group> __KILN_DEVICE void synchronize(const Group &group)
{
    group.sync();
}

template <class Group>
__KILN_DEVICE auto thread_rank(const Group &group) -> decltype(group.thread_rank())
{
    return group.thread_rank();
}

template <class Group> __KILN_DEVICE auto group_size(const Group &group) -> decltype(group.size())
{
    return group.size();
}

template <class Group, class Function, class... Arguments>
__KILN_DEVICE void invoke_one(const Group &group, Function &&function, Arguments &&...arguments)
{
    if (group.thread_rank() == 0)
        function(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__KILN_DEVICE auto invoke_one_broadcast(const Group &group, Function &&function,
                                        Arguments &&...arguments)
    -> __decay(decltype(function(static_cast<Arguments &&>(arguments)...)))
{
    __decay(decltype(function(static_cast<Arguments &&>(arguments)...))) result{};
    if (group.thread_rank() == 0)
        result = function(static_cast<Arguments &&>(arguments)...);
    return group.shfl(result, 0);
}

} // namespace cooperative_groups
#endif

#endif
