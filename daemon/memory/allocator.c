#include "daemon/memory/allocator.h"

static int compare_offsets(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct span *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static int compare_sizes(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return compare_offsets(a, b, NULL);
}

static void add_hole(struct allocator *allocator, uint64_t start, uint64_t end)
{
    if (start == end)
        return;
    struct span *hole = g_new(struct span, 1);
    *hole = (struct span){ start, end - start };
    g_tree_insert(allocator->by_offset, hole, NULL);
    g_tree_insert(allocator->by_size, hole, NULL);
}

static void remove_hole(struct allocator *allocator, struct span hole)
{
    g_tree_remove(allocator->by_size, &hole);
    g_tree_remove(allocator->by_offset, &hole);
}

void allocator_init(struct allocator *allocator, uint64_t size)
{
    allocator->by_offset = g_tree_new_full(compare_offsets, NULL, g_free, NULL);
    allocator->by_size = g_tree_new(compare_sizes);
    add_hole(allocator, 0, size);
}

void allocator_done(struct allocator *allocator)
{
    g_tree_destroy(allocator->by_size);
    g_tree_destroy(allocator->by_offset);
}

bool allocator_take(struct allocator *allocator, uint64_t size, uint64_t alignment, uint64_t phase,
                    uint64_t *ret_offset)
{
    /* The tightest hole may be badly aligned; the second try leaves room for any alignment. */
    const uint64_t tries[] = { size, size + alignment - 1 };
    for (size_t i = 0; i < G_N_ELEMENTS(tries); i++) {
        GTreeNode *node = g_tree_lower_bound(allocator->by_size, &(struct span){ 0, tries[i] });
        if (!node)
            return false;
        struct span hole = *(struct span *)g_tree_node_key(node);
        uint64_t padding = (phase - hole.offset) & (alignment - 1);
        if (padding > hole.size - size)
            continue;
        *ret_offset = hole.offset + padding;
        remove_hole(allocator, hole);
        add_hole(allocator, hole.offset, *ret_offset);
        add_hole(allocator, *ret_offset + size, hole.offset + hole.size);
        return true;
    }
    return false;
}

static struct span hole_at(GTreeNode *node)
{
    return node ? *(struct span *)g_tree_node_key(node) : (struct span){ UINT64_MAX, 0 };
}

void allocator_give(struct allocator *allocator, struct span span)
{
    add_hole(allocator, span.offset, span.offset + span.size);
    GTreeNode *node = g_tree_lookup_node(allocator->by_offset, &span);
    const struct span neighbours[] = { hole_at(g_tree_node_previous(node)),
                                       hole_at(g_tree_node_next(node)) };
    uint64_t start = span.offset, end = span.offset + span.size;
    remove_hole(allocator, span);
    if (neighbours[0].offset + neighbours[0].size == start) {
        start = neighbours[0].offset;
        remove_hole(allocator, neighbours[0]);
    }
    if (neighbours[1].offset == end) {
        end += neighbours[1].size;
        remove_hole(allocator, neighbours[1]);
    }
    add_hole(allocator, start, end);
}
