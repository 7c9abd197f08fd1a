/* Groups of units: the five levels of a launch, and groups carved from them. See docs/groups.md. */
#pragma once

#include "detail/collective.h"
#include "detail/lanes.h"

namespace kiln
{

using group_size_t = unsigned long long;

/* Levels --------------------------------------------------------------------------------------- */

/* Every group also tells carved groups its `__lanes()` in the caller's warp, a `__key()` that sets
 * it apart from its siblings, and the `__scope` of a barrier that covers it. */
template <class Level> struct __level {
    static __KILN_DEVICE bool is_root_rank()
    {
        return Level::rank() == 0;
    }

    static __KILN_DEVICE bool is_member()
    {
        return true;
    }

    static __KILN_DEVICE void sync_aligned()
    {
        Level::sync();
    }

    static __KILN_DEVICE unsigned __lanes()
    {
        return __kiln::existing_lanes();
    }

    static __KILN_DEVICE unsigned long __key()
    {
        return 0;
    }

    static constexpr unsigned __scope = __kiln::block_level;
};

struct this_grid : __level<this_grid> {
    static __KILN_DEVICE void sync()
    {
        __kiln_sync_grid();
    }

    static __KILN_DEVICE group_size_t rank()
    {
        return __block_rank() * __kiln::block_units() + __kiln_unit_rank();
    }

    static __KILN_DEVICE group_size_t count()
    {
        return __blocks() * __kiln::block_units();
    }

    static __KILN_DEVICE group_size_t __block_rank()
    {
        return __kiln::rank_of(blockIdx, gridDim);
    }

    static __KILN_DEVICE group_size_t __blocks()
    {
        return __kiln::volume_of(gridDim);
    }

    static constexpr unsigned __scope = __kiln::grid_level;
};

struct this_cluster : __level<this_cluster> {
    static __KILN_DEVICE void sync()
    {
        __kiln_sync_cluster();
    }

    static __KILN_DEVICE unsigned rank()
    {
        return __block_rank() * __kiln::block_units() + __kiln_unit_rank();
    }

    static __KILN_DEVICE unsigned count()
    {
        return __blocks() * __kiln::block_units();
    }

    static __KILN_DEVICE group_size_t rank(this_grid)
    {
        return __kiln::rank_of(__clusterIdx(), __clusterGridDimInClusters());
    }

    static __KILN_DEVICE group_size_t count(this_grid)
    {
        return __kiln::volume_of(__clusterGridDimInClusters());
    }

    static __KILN_DEVICE unsigned __block_rank()
    {
        return __clusterRelativeBlockRank();
    }

    static __KILN_DEVICE unsigned __blocks()
    {
        return __clusterSizeInBlocks();
    }

    static constexpr unsigned __scope = __kiln::cluster_level;
};

struct this_block : __level<this_block> {
    static __KILN_DEVICE void sync()
    {
        __kiln_sync_block_any();
    }

    static __KILN_DEVICE void sync_aligned()
    {
        __kiln_sync_block();
    }

    static __KILN_DEVICE unsigned rank()
    {
        return __kiln_unit_rank();
    }

    static __KILN_DEVICE unsigned count()
    {
        return __kiln::block_units();
    }

    template <class Parent> static __KILN_DEVICE auto rank(Parent)
    {
        return Parent::__block_rank();
    }

    template <class Parent> static __KILN_DEVICE auto count(Parent)
    {
        return Parent::__blocks();
    }

    static __KILN_DEVICE unsigned __block_rank()
    {
        return 0;
    }

    static __KILN_DEVICE unsigned __blocks()
    {
        return 1;
    }
};

struct this_warp : __level<this_warp> {
    static __KILN_DEVICE void sync()
    {
        __kiln_warp_sync(__kiln::all_lanes);
    }

    static __KILN_DEVICE unsigned rank()
    {
        return __kiln::lane();
    }

    static __KILN_DEVICE unsigned count()
    {
        return __builtin_popcount(__lanes());
    }

    template <class Parent> static __KILN_DEVICE auto rank(Parent)
    {
        return Parent::__block_rank() * __per_block() + __kiln_unit_rank() / 32;
    }

    template <class Parent> static __KILN_DEVICE auto count(Parent)
    {
        return Parent::__blocks() * __per_block();
    }

    static __KILN_DEVICE unsigned long __key()
    {
        return 1 + __kiln_unit_rank() / 32;
    }

    static __KILN_DEVICE unsigned __per_block()
    {
        return (__kiln::block_units() + 31) / 32;
    }
};

struct this_thread : __level<this_thread> {
    static __KILN_DEVICE void sync()
    {
    }

    static __KILN_DEVICE unsigned rank()
    {
        return 0;
    }

    static __KILN_DEVICE unsigned count()
    {
        return 1;
    }

    template <class Parent> static __KILN_DEVICE auto rank(const Parent &parent)
    {
        return parent.rank();
    }

    template <class Parent> static __KILN_DEVICE auto count(const Parent &parent)
    {
        return parent.count();
    }

    static __KILN_DEVICE unsigned __lanes()
    {
        return 1u << __kiln::lane();
    }

    static __KILN_DEVICE unsigned long __key()
    {
        return 64 + __kiln_unit_rank();
    }
};

/* Mappings ------------------------------------------------------------------------------------- */

/* What a mapping makes of the caller. */
struct __part {
    group_size_t rank, count;  /* In its group; both zero if it is left out. */
    group_size_t index, parts; /* Of that group among the parent's. */
    group_size_t covered;      /* The units of all the parts. */
    unsigned lanes;
};

/* Part `index` of `parts` has the parent's ranks from `first` on. */
template <class Parent>
__KILN_DEVICE __part __run_of_ranks(const Parent &parent, group_size_t first, group_size_t count,
                                    group_size_t index, group_size_t parts, group_size_t covered)
{
    if (parent.rank() >= covered)
        return { 0, 0, 0, parts, covered, 0 };
    group_size_t warp_first = parent.rank() - __kiln::rank_among(parent.__lanes());
    group_size_t start = first > warp_first ? first : warp_first;
    return { parent.rank() - first,
             count,
             index,
             parts,
             covered,
             __kiln::lanes_of_ranks(parent.__lanes(), start - warp_first, first + count - start) };
}

enum coverage { exhaustive, non_exhaustive };

/* Equal parts of `size` units. */
struct group_by {
    group_size_t size;
    kiln::coverage coverage = exhaustive;

    template <class Parent> __KILN_DEVICE __part __map(const Parent &parent) const
    {
        if (size == 0 || (coverage == exhaustive && parent.count() % size != 0))
            __kiln_assert_failed("group_by's size divides its parent's count");
        group_size_t index = parent.rank() / size, parts = parent.count() / size;
        return __run_of_ranks(parent, index * size, size, index, parts, parts * size);
    }
};

/* Parts of the listed sizes, in order. */
template <size_t Parts> class group_as
{
  public:
    __KILN_DEVICE group_as(const unsigned (&sizes)[Parts], coverage cover = exhaustive)
        : __coverage(cover)
    {
        __builtin_memcpy(__sizes, sizes, sizeof sizes);
    }

    template <class Parent> __KILN_DEVICE __part __map(const Parent &parent) const
    {
        group_size_t first = 0, count = 0, index = 0, covered = 0;
#pragma unroll
        for (size_t part = 0; part < Parts; covered += __sizes[part++]) {
            if (covered <= parent.rank()) {
                first = covered;
                count = __sizes[part];
                index = part;
            }
        }
        if (covered > parent.count() || (__coverage == exhaustive && covered < parent.count()))
            __kiln_assert_failed("group_as's sizes add up to its parent's count");
        return __run_of_ranks(parent, first, count, index, Parts, covered);
    }

  private:
    unsigned __sizes[Parts];
    coverage __coverage;
};

/* One group of the first `count` units. */
struct take {
    group_size_t count;

    template <class Parent> __KILN_DEVICE __part __map(const Parent &parent) const
    {
        if (count > parent.count())
            __kiln_assert_failed("take's count is at most its parent's");
        return __run_of_ranks(parent, 0, count, 0, 1, count);
    }
};

/* Group 1 has the units whose predicate holds, and group 0 the others. */
struct binary_partition {
    bool predicate;

    template <class Parent> __KILN_DEVICE __part __map(const Parent &parent) const
    {
        if (parent.count() != (unsigned)__builtin_popcount(parent.__lanes()))
            __kiln_assert_failed("binary_partition's parent lies within one warp");
        unsigned ayes = __kiln_warp_ballot(parent.__lanes(), predicate);
        unsigned lanes = predicate ? ayes : parent.__lanes() & ~ayes;
        return { __kiln::rank_among(lanes),
                 (unsigned)__builtin_popcount(lanes),
                 predicate,
                 2,
                 parent.count(),
                 lanes };
    }
};

/* Synchronisers -------------------------------------------------------------------------------- */

/* By a mask of lanes, for groups that lie within one warp. */
struct lane_synchronizer {
    __KILN_DEVICE void __check(const __part &part) const
    {
        if (part.count != (unsigned)__builtin_popcount(part.lanes))
            __kiln_assert_failed("a group with a lane_synchronizer lies within one warp");
    }

    template <bool Aligned, class Parent>
    __KILN_DEVICE void __sync(const Parent &, const __part &part) const
    {
        __kiln_warp_sync(part.lanes);
    }
};

/* Its address is its identity, so it needs no initial value. */
struct barrier {
};

/* By a barrier object for each group, in memory that the whole parent sees at one address. */
class barrier_synchronizer
{
  public:
    __KILN_DEVICE barrier_synchronizer(barrier *barriers, size_t count)
        : __barriers(barriers), __count(count)
    {
    }

    template <size_t Count>
    __KILN_DEVICE barrier_synchronizer(barrier (&barriers)[Count])
        : barrier_synchronizer(barriers, Count)
    {
    }

    __KILN_DEVICE void __check(const __part &part) const
    {
        if (part.parts > __count)
            __kiln_assert_failed("a barrier_synchronizer has a barrier for each group");
    }

    template <bool Aligned, class Parent>
    __KILN_DEVICE void __sync(const Parent &parent, const __part &part) const
    {
        __kiln_sync_object(
            Parent::__scope,
            __kiln::private_key(parent.__key(), (unsigned long)&__barriers[part.index]),
            part.count);
    }

  private:
    barrier *__barriers;
    size_t __count;
};

/* By the parent's own barrier, so that all its groups wait together. */
struct level_synchronizer {
    __KILN_DEVICE void __check(const __part &) const
    {
    }

    template <bool Aligned, class Parent>
    __KILN_DEVICE void __sync(const Parent &parent, const __part &part) const
    {
        /* The parent's barrier would also wait for the units that were left out. */
        if (part.covered < parent.count())
            __kiln_sync_object(Parent::__scope, __kiln::private_key(~parent.__key(), part.covered),
                               part.covered);
        else if (Aligned)
            parent.sync_aligned();
        else
            parent.sync();
    }
};

/* Carved groups -------------------------------------------------------------------------------- */

template <class Parent, class Synchronizer> class group
{
  public:
    template <class Mapping>
    __KILN_DEVICE group(const Parent &parent, const Mapping &mapping,
                        const Synchronizer &synchronizer)
        : __parent(parent), __synchronizer(synchronizer),
          __own(parent.is_member() ? mapping.__map(parent) : __part{})
    {
        __synchronizer.__check(__own);
    }

    __KILN_DEVICE bool is_member() const
    {
        return __own.count > 0;
    }

    __KILN_DEVICE void sync() const
    {
        if (is_member())
            __synchronizer.template __sync<false>(__parent, __own);
    }

    __KILN_DEVICE void sync_aligned() const
    {
        if (is_member())
            __synchronizer.template __sync<true>(__parent, __own);
    }

    __KILN_DEVICE group_size_t rank() const
    {
        return __own.rank;
    }

    __KILN_DEVICE group_size_t count() const
    {
        return __own.count;
    }

    __KILN_DEVICE bool is_root_rank() const
    {
        return is_member() && rank() == 0;
    }

    __KILN_DEVICE group_size_t rank(const Parent &) const
    {
        return __own.index;
    }

    __KILN_DEVICE group_size_t count(const Parent &) const
    {
        return __own.parts;
    }

    __KILN_DEVICE unsigned __lanes() const
    {
        return __own.lanes;
    }

    __KILN_DEVICE unsigned long __key() const
    {
        return __kiln::private_key(
            __kiln::private_key(__kiln::private_key(__parent.__key(), __own.index), __own.count),
            __own.covered);
    }

    static constexpr unsigned __scope = Parent::__scope;

  private:
    Parent __parent;
    Synchronizer __synchronizer;
    __part __own;
};

template <class Parent, class Mapping, class Synchronizer>
group(Parent, Mapping, Synchronizer) -> group<Parent, Synchronizer>;

} // namespace kiln
