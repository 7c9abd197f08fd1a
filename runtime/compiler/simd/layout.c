/* Decides which units share a vector. */
#include "proto/device_limits.h"
#include "runtime/compiler/simd/plan.h"

enum {
    NARROWEST_ROW = 4, /* Below this, contiguous accesses no longer pay for the idle lanes. */
    FUSED_BELOW = 32,  /* A shorter block spends too much of its time starting. */
};

static bool has_loops(LLVMValueRef kernel)
{
    struct flow *flow = flow_new(kernel);
    bool found = false;
    FOR_EACH (struct node *, node, flow->nodes)
        found |= node->loop != NULL;
    flow_free(flow);
    return found;
}

/* Blocks can share a vector only if each needs nothing of its own. */
static bool can_fuse(const struct simd_plan *plan)
{
    return !plan->has_barriers && !plan->has_warp_operations && !plan->job->key->wide_range &&
           !LLVMGetFirstUse(LLVMGetParam(plan->job->kernel, KERNEL_SHARED));
}

static unsigned lanes_for(unsigned units, unsigned widest)
{
    unsigned lanes = 1;
    while (lanes < units && lanes < widest)
        lanes *= 2;
    return lanes;
}

static struct simd_layout choose(const struct simd_plan *plan, unsigned width, unsigned rows)
{
    unsigned lanes = plan->register_bytes / sizeof(float);
    if (plan->has_warp_operations) {
        bool rows_are_warps = width % KILN_WARP_UNITS == 0 && !plan->job->key->partial_blocks;
        return (struct simd_layout){ .lanes = KILN_WARP_UNITS, .flat = !rows_are_warps };
    }
    /* A lone unit with a loop is a serial program: there may be no other block to fill lanes. */
    if (width * rows == 1 && has_loops(plan->job->kernel))
        return (struct simd_layout){ .lanes = 1 };

    bool awkward = rows == 1 ? width % lanes || width < FUSED_BELOW : width % lanes && width > 1;
    if (awkward && can_fuse(plan))
        return (struct simd_layout){ .lanes = lanes, .fused = true };

    unsigned row_lanes = lanes_for(width, lanes);
    unsigned padded = (width + row_lanes - 1) / row_lanes * row_lanes;
    bool row_fills = width >= NARROWEST_ROW && 2 * row_lanes >= lanes && 3 * width >= 2 * padded;
    if (rows == 1 || row_fills)
        return (struct simd_layout){ .lanes = row_lanes };
    return (struct simd_layout){ .lanes = lanes_for(width * rows, lanes), .flat = true };
}

void simd_choose_layout(struct simd_plan *plan)
{
    const uint32_t *block = plan->job->key->block;
    unsigned width = block[0], rows = block[1] * block[2];
    struct simd_layout layout = choose(plan, width, rows);
    layout.flat &= rows > 1;
    layout.columns = layout.flat ? width * rows : width;
    layout.rows = layout.flat ? 1 : rows;
    simd_set_lanes(&layout, layout.lanes);
    plan->layout = layout;
}
